"""Finding cartons, and the gaps and duplicates among their serials. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from edge_app.label.base import Frozen
from edge_app.label.inspection import Verdict
from edge_app.label.reasons import Code
from edge_app.messages.message import Message, listed
from edge_app.records.belonging import Found, belonging
from edge_app.records.history import NEVER_LEFT
from edge_app.records.lookups import box_numbers
from edge_app.records.queries import runs
from edge_app.records.question import Question
from edge_app.records.rows import RecordDetail

_STRAY = 100


class Gap(Frozen):
    """Both ends are included."""

    sequence: str
    first: int
    last: int
    kind: Literal["never_seen", "never_passed"]


class Sighting(NamedTuple):
    station: str
    record_id: int
    verdict: Verdict
    holds_serial: bool
    was_refused_as_copy: bool


class Duplicate(Frozen):
    scope: str
    serial: str
    passed: int
    """More than one means that a copy got through, as it can on another line."""
    cartons: list[dict[str, str | int]]


class Trace:
    """Iterate over it for the cartons. Then it knows their gaps and duplicates."""

    def __init__(self, question: Question, candidates: Iterable[RecordDetail]) -> None:
        self.question, self._candidates = question, candidates
        self._has_passed: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        self._uncounted: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        """By source, as `_has_passed`: box numbers that were read, but are in no sequence."""
        self._sightings: defaultdict[tuple[str, str], list[Sighting]] = defaultdict(list)

    def __iter__(self) -> Iterator[Found]:
        for found in belonging(self.question, self._candidates):
            if self.question.is_in_stretch(found.detail):
                is_listed = self.question.lists(found.detail)
                is_another_batchs = "other_label" in found.doubts
                if (is_listed or self.question.sees_gaps) and not is_another_batchs:
                    self._note(found)
                if is_listed:
                    yield found

    def _note(self, found: Found) -> None:
        detail = found.detail
        record, inspection = detail.record, detail.record.inspection
        holds = inspection.verdict == "pass" and detail.outcome not in NEVER_LEFT
        copied = {
            (why.field, why.read) for why in inspection.reasons if why.code == Code.DUPLICATE_SERIAL
        }
        first, last = self.question.numbers or (0, 10**18)
        for serial in () if record.is_test else inspection.serials:
            is_copy = (serial.source, serial.value) in copied
            sighting = Sighting(detail.station, record.id, inspection.verdict, holds, is_copy)
            self._sightings[serial.scope, serial.value].append(sighting)
            is_counted = serial.gaps != "ignore" and self.question.serial is None
            if is_counted and serial.number is not None and first <= serial.number <= last:
                known = self._has_passed[serial.sequence]
                # A copy is refused because its number has passed, perhaps outside the search.
                known[serial.number] = known.get(serial.number, False) or holds or is_copy
        counted = {serial.source for serial in inspection.serials}
        numbers = box_numbers(inspection, found.names)
        for source, number in ((name, n) for name, own in numbers.items() for n in own):
            if source not in counted and first <= number <= last and not record.is_test:
                read = self._uncounted[source]
                read[number] = read.get(number, False) or holds

    def _sequences(self) -> dict[str, dict[int, bool]]:
        """A number that was read has been seen, even where no serial rule counted it."""
        if not self._has_passed:
            return self._uncounted if self.question.numbers else {}
        sequences = {}
        for sequence, has_passed in self._has_passed.items():
            lowest, highest = self.question.numbers or (min(has_passed), max(has_passed))
            read = self._uncounted.get(sequence.partition(" ")[0], {})
            sequences[sequence] = has_passed | {
                number: passed or has_passed.get(number, False)
                for number, passed in read.items()
                if lowest <= number <= highest
            }
        return sequences

    def gaps(self) -> list[Gap] | None:
        if not self.question.sees_gaps:
            return None
        sequences = self._sequences()
        # Without a batch, each sequence would lack whatever the others have of the range.
        is_one = self.question.batch is not None or len(sequences) == 1
        ends = self.question.numbers if is_one else None
        return [
            gap
            for sequence, has_passed in sequences.items()
            for gap in gaps_in(sequence, has_passed, ends)
        ]

    def duplicates(self) -> list[Duplicate]:
        """A reject that came again and passed is rework, not a duplicate."""
        return [
            Duplicate(
                scope=scope,
                serial=serial,
                passed=passed,
                cartons=[
                    {"station": each.station, "record_id": each.record_id, "verdict": each.verdict}
                    for each in sightings
                ],
            )
            for (scope, serial), sightings in self._sightings.items()
            if (passed := sum(each.holds_serial for each in sightings)) > 1
            or any(each.was_refused_as_copy for each in sightings)
        ]

    def findings(self) -> Iterator[str]:
        gaps, duplicates = self.gaps(), self.duplicates()
        for gap in gaps or ():
            numbers = (
                gap.first if gap.first == gap.last else Message("{} to {}", gap.first, gap.last)
            )
            yield Message("Gap in {}: {} {}", gap.sequence, numbers, gap.kind.replace("_", " "))
        for duplicate in duplicates:
            seen = [Message("{} record {} ({})", *each.values()) for each in duplicate.cartons]
            cartons = listed("{}, {}", seen)
            yield Message("Duplicate {} in {}: {}", duplicate.serial, duplicate.scope, cartons)
        if gaps == []:
            yield "No gaps"
        if not duplicates:
            yield "No duplicates"


def gaps_in(sequence: str, has_passed: dict[int, bool], ends: tuple[int, int] | None) -> list[Gap]:
    numbers = sorted(has_passed)
    bounded = [ends[0] - 1, *numbers, ends[1] + 1] if ends else numbers
    sequence = sequence.removesuffix(" #")
    passed = [number for number in numbers if has_passed[number]] or numbers

    def is_to_a_stray(low: int, high: int) -> bool:
        """One reject with a wrong number, far beyond the passes, says nothing of those between."""
        return not ends and high - low > _STRAY and not passed[0] <= low < high <= passed[-1]

    gaps = [
        Gap(sequence=sequence, first=low + 1, last=high - 1, kind="never_seen")
        for low, high in pairwise(bounded)
        if high - low > 1 and not is_to_a_stray(low, high)
    ]
    for run in runs(number for number in numbers if not has_passed[number]):
        gaps.append(Gap(sequence=sequence, first=run[0], last=run[-1], kind="never_passed"))
    return sorted(gaps, key=lambda gap: gap.first)
