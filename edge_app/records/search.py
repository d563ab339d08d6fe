"""Asking a station's own records: the few that a question needs to see, and a page of answers."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from sqlalchemy import select, union_all

from edge_app.records import tables
from edge_app.records.belonging import Doubts
from edge_app.records.lookups import BOX_SOURCES, number_in
from edge_app.records.queries import Filter
from edge_app.records.question import Question, Span
from edge_app.records.reader import Reader
from edge_app.records.rows import RecordDetail
from edge_app.records.trace import Trace


def trace_of(reader: Reader, question: Question) -> Trace:
    return Trace(question, _candidates(reader, question))


@dataclass(frozen=True)
class Page:
    total: int
    uncertain: int
    cartons: list[tuple[RecordDetail, Doubts]]
    """Newest first."""


def page_of(reader: Reader, question: Question, limit: int, up_to_id: int | None = None) -> Page:
    if not question.names_cartons:  # Then nothing is uncertain, and an index can answer.
        listed = question.listed()
        ends = [end for end in (listed.up_to_id, up_to_id) if end is not None]
        details = reader.search(
            listed.model_copy(update={"up_to_id": min(ends, default=None)}), limit
        )
        return Page(reader.count(listed), 0, [(detail, ()) for detail in details])
    doubts = {found.detail.record.id: found.doubts for found in trace_of(reader, question)}
    keys = sorted(key for key in doubts if up_to_id is None or key <= up_to_id)[-limit:]
    cartons = [(detail, doubts[detail.record.id]) for detail in reader.details(keys)]
    return Page(len(doubts), sum(map(bool, doubts.values())), cartons[::-1])


def _candidates(reader: Reader, question: Question) -> Iterator[RecordDetail]:
    """The records that show what is asked for, and the runs of rejects that may hide it."""
    if not question.names_cartons:
        return reader.stream(question.stretch() if question.sees_gaps else question.listed())
    numbers = question.by_number
    shown = Filter(numbers=numbers) if numbers else Filter(serial=question.serial)
    if question.batch:
        shown = Filter(made_as=question.batch)
    showing, stretch = reader.keys(shown), reader.keys(question.stretch())
    may_hide = None if question.batch or not question.counted else _hiding(reader, question.counted)
    keys = {key for key in chain.from_iterable(showing) if _meets(stretch, range(key, key + 1))}
    for rejects in reader.keys(Filter(verdict="reject")):
        run = range(rejects.start - 1, rejects.stop + 1)
        if _meets(stretch, rejects) and (_meets(showing, run) or (may_hide and may_hide(run))):
            keys.update(run)
    return reader.details(sorted(keys))


def _meets(ranges: Sequence[range], other: range) -> bool:
    """`ranges` rise."""
    place = bisect_right(ranges, other.start, key=lambda each: each.stop)
    return place < len(ranges) and ranges[place].start < other.stop and len(ranges[place]) > 0


def _hiding(reader: Reader, wanted: Span) -> Callable[[range], bool]:
    """Whether the box numbers in a run of records come near those wanted."""
    key, serials, values = tables.inspections.c.id, tables.serials.c, tables.field_values.c
    is_reject = tables.inspections.c.verdict == "reject"
    near = union_all(*(select(key + step).where(is_reject) for step in (-1, 0, 1)))
    counted = select(serials.inspection_id, serials.number).where(serials.inspection_id.in_(near))
    printed = select(values.inspection_id, values.name, values.value).where(
        values.inspection_id.in_(near), values.name.in_(BOX_SOURCES)
    )
    numbers: defaultdict[int, list[int | None]] = defaultdict(list)
    with reader.reading() as connection:
        for record_id, number in connection.execute(counted):
            numbers[record_id].append(number)
        for record_id, name, value in connection.execute(printed):
            numbers[record_id].append(number_in(name, value or ""))

    def may_hide(run: range) -> bool:
        seen = [n for record_id in run for n in numbers.get(record_id, ()) if n is not None]
        reach = len(run) * max(len(set(numbers.get(record_id, ()))) for record_id in run)
        return bool(seen) and min(seen) - reach <= wanted[1] and wanted[0] <= max(seen) + reach

    return may_hide
