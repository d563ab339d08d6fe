"""A table from CSV, with commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from edge_app.catalog.table import ROWS_SEARCHED, Line, Table, find_headings, from_grid, tidy
from edge_app.errors import UserError

_DELIMITERS = ",;\t|"
_CHARACTERS_SEARCHED = 200_000


def read_delimited(name: str, data: bytes, encoding: str, known: Collection[str]) -> Table:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise UserError(f"There is no encoding {encoding!r}; try gb18030 or cp1252") from None
    except UnicodeError as error:
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(
            f"{name}: row {row} is not {encoding.upper()} text. "
            "Save it as CSV UTF-8 or XLSX, or name its encoding"
        ) from None
    if "\0" in text:
        raise UserError(f"{name} is not {encoding.upper()} text. Save it as CSV UTF-8 or XLSX")
    start = text[:_CHARACTERS_SEARCHED]
    delimiter = max(_DELIMITERS, key=lambda each: _fit(_lines(name, start, each), known))
    return from_grid(name, tidy(_lines(name, text, delimiter)), known)


def _lines(name: str, text: str, delimiter: str) -> Iterator[Line]:
    # Strict, or a quote that is never closed would swallow the rows after it.
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, cells in enumerate(rows, start=1):
            yield number, cells
    except csv.Error as error:
        raise UserError(f"{name}: row {number + 1} has a stray quote mark ({error})") from None


def _fit(lines: Iterator[Line], known: Collection[str]) -> tuple[int, int, int]:
    """The right delimiter shows the known headings, and rows as wide as they are."""
    top: list[Line] = []
    with suppress(UserError):
        top.extend(islice(tidy(lines), ROWS_SEARCHED))
    if not top:
        return 0, 0, 0
    place, named = find_headings(top, known)
    width = len(top[place][1])
    return named, sum(len(cells) == width > 1 for _, cells in top[place:]), width
