"""What a search, a trace or a recall asks for."""

import re
from typing import Literal

from pydantic import AwareDatetime

from edge_app.errors import UserError
from edge_app.label.reasons import Code
from edge_app.records.queries import Filter, Listing, ReviewState
from edge_app.records.rows import RecordDetail

Span = tuple[int, int]
"""Both ends are included."""
Doubt = Literal["unsure_reading", "by_job", "other_label", "by_neighbours", "other_field"]
_SSCC_DIGITS = 18
_RANGE = re.compile(r"\s*([0-9]{1,18})\s*(?:\.\.\s*([0-9]{1,18})\s*)?")


class Question(Listing):
    """Every condition that is given must hold. Gaps count cartons that the `Listing` leaves out."""

    batch: str | None = None
    serial: str | None = None
    numbers: Span | None = None
    since: AwareDatetime | None = None
    before: AwareDatetime | None = None
    records: Span | None = None

    @property
    def names_cartons(self) -> bool:
        """Whether it asks for something on the label, which may not have been read."""
        return bool(self.batch or self.serial or self.numbers)

    @property
    def sees_gaps(self) -> bool:
        """A search by verdict alone reads no other cartons, so it cannot tell."""
        return self.names_cartons or self.stretch() == self.listed()

    @property
    def counted(self) -> Span | None:
        """The box numbers that it asks for."""
        is_number = self.serial and re.fullmatch("[0-9]{1,18}", self.serial)
        return (int(is_number[0]),) * 2 if is_number else self.numbers

    @property
    def by_number(self) -> Span | None:
        """The numbers to look up, whatever zeros lead them. None for an SSCC and its check."""
        return self.counted if len(self.serial or "") < _SSCC_DIGITS else None

    def stretch(self) -> Filter:
        """The part of the history that it is about."""
        after_id, up_to_id = (self.records[0] - 1, self.records[1]) if self.records else (None,) * 2
        return Filter(since=self.since, before=self.before, after_id=after_id, up_to_id=up_to_id)

    def listed(self) -> Filter:
        """All but what it asks of the label."""
        listing = self.model_dump(include=set(Listing.model_fields) - {"verdict"})
        # A recall of what passed must hold the bypassed cartons too: they left the line.
        through = None if self.verdict is None else self.verdict == "pass"
        return self.stretch().model_copy(update=listing | {"was_let_through": through})

    def is_in_stretch(self, detail: RecordDetail) -> bool:
        record = detail.record
        first, last = self.records or (record.id, record.id)
        is_early = self.since is not None and record.time < self.since
        is_late = self.before is not None and record.time >= self.before
        return first <= record.id <= last and not (is_early or is_late)

    def lists(self, detail: RecordDetail) -> bool:
        inspection = detail.record.inspection
        return (
            self.verdict in (None, "pass" if is_bypassed(detail) else inspection.verdict)
            and self.reason in (None, *(reason.code for reason in inspection.reasons))
            and self.is_test in (None, detail.record.is_test)
            and self.is_reviewed in (None, detail.review is not None)
            and self.outcome in (None, detail.outcome or "unknown")
            and self.review in (None, review_state(detail))
        )


def review_state(detail: RecordDetail) -> ReviewState | None:
    """Where a reject's review stands. None for a pass or a bypassed carton."""
    if detail.review:
        return detail.review.decision
    is_a_reject = detail.record.inspection.verdict == "reject" and not is_bypassed(detail)
    return "unreviewed" if is_a_reject else None


def is_bypassed(detail: RecordDetail) -> bool:
    return any(reason.code == Code.BYPASSED for reason in detail.record.inspection.reasons)


def ask(batch: str | None, serial: str | None, record: str | None, **others: object) -> Question:
    """Build a query from typed text. A serial and a record number may be ranges."""
    serial = (serial or "").strip()
    typed = {
        "batch": (batch or "").strip() or None,
        "serial": None if ".." in serial else serial or None,
        "numbers": _span(serial) if ".." in serial else None,
        "records": _span(record) if record else None,
    }
    return Question.model_validate(typed | others)


def _span(text: str) -> Span:
    ends = _RANGE.fullmatch(text)
    if ends is None or int(ends[1]) > int(ends[2] or ends[1]):
        raise UserError("Write a number, or a rising range of numbers such as 400..900")
    return int(ends[1]), int(ends[2] or ends[1])
