"""The --since and --until options."""

import re
from datetime import datetime, timedelta
from typing import Annotated

import typer

from edge_app.errors import UserError

SinceOption = Annotated[
    str | None, typer.Option(help="From this day or time, as 2026-03-01 or 2026-03-01T06:00.")
]
UntilOption = Annotated[
    str | None, typer.Option(help="To the end of this day, or until this time.")
]


def parse_span(since: str | None, until: str | None) -> tuple[datetime | None, datetime | None]:
    start, end = _moment("--since", since, False), _moment("--until", until, True)
    if start and end and start >= end:
        raise UserError(f"--since {since} is not before --until {until}")
    return start, end


def _moment(option: str, text: str | None, is_end: bool) -> datetime | None:
    """Parse a day or a time, in this machine's time zone unless the text has an offset."""
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(re.sub("Z$", "+00:00", text.strip()))
        if ":" not in text and "T" not in text:
            moment += timedelta(days=is_end)
        # An hour that comes twice is taken in both times.
        return max(moment.replace(fold=f).astimezone() for f in (0, is_end))
    except (ValueError, OverflowError):
        raise UserError(
            f"{option} {text!r} is not a day or time such as 2026-03-01 or 2026-03-01T06:00"
        ) from None
