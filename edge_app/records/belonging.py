"""Which cartons belong to a batch or a range of boxes, or may do. No I/O.

A carton that was not read is placed by its job, and by the passes on either side of it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from edge_app.label.inspection import Inspection
from edge_app.label.reasons import Code
from edge_app.records.lookups import BATCH_SOURCES, BOX_SOURCES, Names, box_numbers, names_of
from edge_app.records.question import Doubt, Question, Span
from edge_app.records.rows import RecordDetail

Doubts = tuple[Doubt, ...]
"""Why a carton is not certain to belong. None in its place says that it does not."""


@dataclass(frozen=True)
class Found:
    detail: RecordDetail
    names: Names
    doubts: Doubts


def _is_sure_of(label: Inspection, field: str) -> bool:
    return not label.reading.flaws and not any(
        why.field == field and (why.code.kind == "unreadable" or why.code == Code.FORMAT)
        for why in label.reasons
    )


class _Carton:
    def __init__(self, detail: RecordDetail) -> None:
        self.detail, self.record, self.names = detail, detail.record, names_of(detail)
        self.inspection = detail.record.inspection
        self._labels = self.inspection.labels or (self.inspection,)

    def follows(self, other: "_Carton") -> bool:
        return (self.record.id, self.record.job_id) == (other.record.id + 1, other.record.job_id)

    def is_sure_of(self, source: str) -> bool:
        if self.inspection.is_tray and self.is_partly_unread:  # A pack may not have been found.
            return False
        labels = [each for each in self._labels if source in each.fields]
        # A barcode has its own checksum.
        return not labels or any(_is_sure_of(label, source) for label in labels)

    @property
    def has_box(self) -> bool:
        return any(name in label.fields for label in self._labels for name in BOX_SOURCES)

    @property
    def is_partly_unread(self) -> bool:
        is_misshapen = any(why.code == Code.FORMAT for why in self.inspection.reasons)
        return is_misshapen or self.inspection.kind in ("unreadable", "not_inspected")

    @cached_property
    def sure_batches(self) -> set[str]:
        return {
            v.lower() for s, v in self.names.values if s in BATCH_SOURCES and self.is_sure_of(s)
        }

    @cached_property
    def numbers(self) -> dict[str, set[int]]:
        return box_numbers(self.inspection, self.names)

    @cached_property
    def sure_numbers(self) -> dict[str, set[int]]:
        return {source: n for source, n in self.numbers.items() if self.is_sure_of(source)}


def belonging(question: Question, candidates: Iterable[RecordDetail]) -> Iterator[Found]:
    """`candidates` are in order, with whole runs of rejects and the passes at their ends."""
    if not question.names_cartons:
        yield from (Found(detail, names_of(detail), ()) for detail in candidates)
        return
    for run in _runs(map(_Carton, candidates)):
        for carton in run.cartons:
            batch = _by_batch(question.batch.lower(), carton, run) if question.batch else ()
            box = _by_box(question, carton, run) if question.serial or question.numbers else ()
            if batch is not None and box is not None:
                yield Found(carton.detail, carton.names, tuple(dict.fromkeys(batch + box)))


@dataclass(frozen=True)
class _Run:
    """Consecutive rejects of one job, with the passes before and after them. Or one pass."""

    cartons: Sequence[_Carton]
    before: _Carton | None = None
    after: _Carton | None = None

    @cached_property
    def witnesses(self) -> list[_Carton]:
        """A test carton is out of turn, so it says nothing of those next to it."""
        around = (self.before, *self.cartons, self.after)
        return [carton for carton in around if carton and not carton.record.is_test]

    @cached_property
    def batches(self) -> set[str]:
        """A label that has no field named batch may have it in any field."""
        return {
            batch.lower()
            for carton in self.witnesses
            for batch in (carton.sure_batches if carton.names.batches else _any_value(carton))
        }

    @cached_property
    def spans(self) -> list[Span]:
        """The box numbers that its unread cartons can have had."""
        first, last = (
            carton.sure_numbers if carton in self.witnesses and carton else {}
            for carton in (self.before, self.after)
        )
        read = [numbers for carton in self.witnesses for numbers in carton.sure_numbers.values()]
        # A tray has a number for each pack.
        length = len(self.cartons) * max(map(len, read), default=1)
        if not (first or last):
            return [(min(numbers) - length + 1, max(numbers) + length - 1) for numbers in read]
        ends = (
            (max(first.get(source, ()), default=None), min(last.get(source, ()), default=None))
            for source in first.keys() | last.keys()
        )
        return [span for low, high in ends for span in _between(low, high, length)]


def _between(first: int | None, last: int | None, length: int) -> Iterator[Span]:
    if first is not None and last is not None and first <= last:
        # With too few numbers between them, some of the cartons came round twice.
        yield (first + 1, last - 1) if last - first > length else (first, last)
        return
    if first is not None:
        yield first + 1, first + length
    if last is not None:
        yield last - length, last - 1


def _runs(cartons: Iterable[_Carton]) -> Iterator[_Run]:
    previous: dict[str, _Carton] = {}
    rejects: defaultdict[str, list[_Carton]] = defaultdict(list)
    pass_before: dict[str, _Carton | None] = {}
    for carton in cartons:
        station, is_pass = carton.detail.station, carton.inspection.verdict == "pass"
        follows = station in previous and carton.follows(previous[station])
        if rejects[station] and (is_pass or not follows):
            yield _Run(rejects.pop(station), pass_before[station], carton if follows else None)
        if is_pass:
            yield _Run([carton])
        else:
            if not rejects[station]:
                pass_before[station] = previous[station] if follows else None
            rejects[station].append(carton)
        previous[station] = carton
    yield from (_Run(run, pass_before[station]) for station, run in rejects.items() if run)


def _any_value(carton: _Carton) -> list[str]:
    return [value.lower() for _, value in carton.names.values]


def _by_batch(wanted: str, carton: _Carton, run: _Run) -> Doubts | None:
    names, job = carton.names, carton.detail.job
    if wanted in map(str.lower, names.batches):
        is_sure = carton.sure_batches == {wanted} or (
            carton.inspection.is_tray and wanted in carton.sure_batches
        )
        return () if is_sure else ("unsure_reading",)
    if names.job_batch and names.job_batch.lower() == wanted:
        return ("other_label",) if carton.sure_batches else ("by_job",)
    if not (names.batches or names.job_batch):
        if wanted in _any_value(carton):
            return ()
        if job and wanted in map(str.lower, job.expected.values()):
            return ("by_job",)
    is_open = carton.is_partly_unread and not (carton.sure_batches or carton.record.is_test)
    return ("by_neighbours",) if is_open and wanted in run.batches else None


def _plain(serial: str) -> str:
    """People leave out the zeros before a number."""
    return serial.lstrip("0") if serial.isdecimal() else serial.lower()


def _by_box(question: Question, carton: _Carton, run: _Run) -> Doubts | None:
    values, counted = carton.names.values, question.counted
    first, last = counted or (0, -1)
    if question.serial:
        wanted = _plain(question.serial)
        fitting = [s.source for s in carton.inspection.serials if _plain(s.value) == wanted]
        fitting += [
            source
            for source, value in values
            if _plain(value) == wanted and (source in BOX_SOURCES or not carton.names.serials)
        ]
    else:
        fitting = [s for s, own in carton.numbers.items() if any(first <= n <= last for n in own)]
    if fitting:
        return () if any(map(carton.is_sure_of, fitting)) else ("unsure_reading",)
    if counted and carton.is_partly_unread and not (carton.sure_numbers or carton.record.is_test):
        if any(low <= last and first <= high for low, high in run.spans):
            return ("by_neighbours",)
        if question.batch and not run.spans:  # Nothing says which of the batch's boxes it is.
            return ("by_neighbours",)
    if question.numbers and not (carton.numbers or carton.has_box):
        digits = (v for _, v in values if v.isascii() and v.isdigit() and len(v) <= 18)
        if any(first <= int(value) <= last for value in digits):
            return ("other_field",)
    return None
