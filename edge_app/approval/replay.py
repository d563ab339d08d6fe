"""Inspecting the same cartons with what is in service and with what would follow it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace

from edge_app.approval.cases import Case, Source
from edge_app.approval.differences import ESCAPES, TITLES, Kind, difference, values_of
from edge_app.inspector import Inspector
from edge_app.label.base import View
from edge_app.label.inspection import Inspection
from edge_app.label.reading import Reading
from edge_app.label.reasons import Code
from edge_app.label.rules import element_named
from edge_app.reader.images import encode_jpeg
from edge_app.teaching.changes import renamed_fields

# Naming a label with no recipe takes ten times as long as inspecting it.
_NAMED_A_SOURCE = 20
_PICTURED_A_KIND = 40
_GRAVITY = [*TITLES, None]


@dataclass(frozen=True)
class Replayed:
    kind: Kind | None
    """None where nothing differs."""
    source: Source
    name: str
    record_id: int | None
    view: View
    before: Inspection
    after: Inspection
    known: dict[str, str]
    jpeg: bytes | None


@dataclass
class Outcome:
    replayed: list[Replayed] = field(default_factory=list)
    """The gravest first."""
    still_passed: list[str] = field(default_factory=list)
    """Cartons that people called bad, and that pass before and after."""

    @property
    def cartons(self) -> Counter[Source]:
        return Counter(each.source for each in self.replayed)

    def of(self, *kinds: Kind) -> list[Replayed]:
        """By default, all that differ."""
        return [each for each in self.replayed if each.kind in (kinds or TITLES)]

    @property
    def new_escapes(self) -> int:
        return len(self.of(*ESCAPES))

    def note(self, kind: Kind | None, case: Case, before: Inspection, after: Inspection) -> None:
        jpeg = encode_jpeg(case.frame) if kind and len(self.of(kind)) < _PICTURED_A_KIND else None
        about = case.source, case.name, case.record_id, case.view
        self.replayed.append(Replayed(kind, *about, before, after, dict(case.values), jpeg))
        self.replayed.sort(key=lambda each: _GRAVITY.index(each.kind))


def replay(
    cases: Iterable[Case], in_service: Inspector, successor: Inspector, with_naming: bool = False
) -> Outcome:
    """`with_naming` is for a change in how fields are named with no recipe."""
    outcome, named = Outcome(), Counter[Source]()
    names: dict[str, str] = {}
    for name in in_service.recipes.keys() & successor.recipes.keys():
        names |= renamed_fields(in_service.recipes[name], successor.recipes[name])
    for case in cases:
        job = case.job.model_copy(update={"expected": _renamed(case.job.expected, names)})
        renamed = replace(case, job=job, values=_renamed(case.values, names))
        earlier, later = inspections(in_service, case), inspections(successor, renamed)
        recipe = (case.own_label or successor).recipes.get(later[0].label_type or "")
        found = [(difference(renamed, *e, recipe), *e) for e in zip(earlier, later, strict=True)]
        kind, before, after = min(found, key=lambda each: _GRAVITY.index(each[0]))
        if not (in_service.recipes or case.own_label or case.job.any_layout or kind == "escape"):
            kind = None  # A new label's cartons were all unknown.
        if with_naming and case.standing == "sound" and named[case.source] < _NAMED_A_SOURCE:
            named[case.source] += 1
            was, now = _named(in_service, case), _named(successor, case)
            if kind is None and values_of(was) != values_of(now):
                kind, before, after = "renamed", was, now
        outcome.note(kind, case, before, after)
        if case.standing == "defective" and kind is None and later[-1].verdict == "pass":
            outcome.still_passed.append(case.name)
    return outcome


def inspections(inspector: Inspector, case: Case) -> list[Inspection]:
    """With the catalog and without, as a row that has since left it would hide an escape."""
    if own := case.own_label:
        # A rendered label did not come through the station's lens, and is not in its catalog.
        inspector = Inspector(own.templates, replace(inspector.models, lens=None), inspector.depth)
    elif case.view:
        inspector = copy(inspector)
        inspector.models = inspector.models.through(case.view)
    # A job's value for a field that is gone would reject every carton, and so hide one too.
    recipes, job = inspector.recipes.values(), case.job
    known = {
        name: value
        for name, value in job.expected.items()
        if job.any_layout
        or any(name in r.fields or (element_named(name) and r.barcodes) for r in recipes)
    }
    job = job.model_copy(update={"expected": known})
    seen = inspector.read(case.frame, job)
    first = inspector.judge(seen, job, case.now, inspector.catalog)
    bare = first if inspector.catalog is None else inspector.judge(seen, job, case.now, None)
    # A photo belongs to no order.
    return [of_a_photo(bare)] * 2 if case.now is None else [first, bare]


def of_a_photo(inspection: Inspection) -> Inspection:
    """A photo has no time, so the lack of a clock is no fault of its label."""
    reasons = tuple(each for each in inspection.reasons if each.code is not Code.CLOCK_UNTRUSTED)
    return inspection.model_copy(update={"reasons": reasons})


def _named(inspector: Inspector, case: Case) -> Inspection:
    findings = inspector.namer.find(case.frame)
    fields = findings.fields(inspector.namer.matrix) if findings else {}
    return Inspection(reading=Reading(fields=fields), reasons=())


def _renamed(values: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    return {names.get(name, name): value for name, value in values.items()}
