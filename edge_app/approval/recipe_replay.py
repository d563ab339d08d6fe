"""Inspecting a recipe's own cartons with the version in service and with its successor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from random import Random

from edge_app.approval.cases import Case, spoiled_cases, stored_case
from edge_app.approval.differences import ESCAPES, TITLES, Kind, difference, values_of
from edge_app.approval.spoiling import spoiled
from edge_app.errors import UserError
from edge_app.judge.verdict import judge
from edge_app.label.base import Box, Frozen, Image
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.match import Catalog
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.label.rules import element_named
from edge_app.learning.collect import recipe_lookup
from edge_app.learning.stored import Stored
from edge_app.reader.models import Models
from edge_app.reader.pipeline import read
from edge_app.reader.template import Template, on_a_carton
from edge_app.teaching.changes import has_same_picture, renamed_fields
from edge_app.teaching.widen import taught_lines

_SPOILED_CARTONS = 3
_SPOILED_WORDS = 4
_NOT_OF_A_PHOTO = (Code.CLOCK_UNTRUSTED, Code.MISPLACED)
"""A taught picture has no time, and no place on a carton."""


class Replayed(Frozen):
    name: str
    record_id: int | None
    """None for the taught picture."""
    painted: tuple[str, str] | None
    """A defect that was painted on to it, and where."""
    difference: Kind | None
    inspection: Inspection
    """By the new recipe."""

    @property
    def is_escape(self) -> bool:
        return self.difference in ESCAPES


class _Version:
    def __init__(self, label: TaughtLabel, catalog: Catalog | None, models: Models) -> None:
        self.template, self.recipe = Template(label), label.recipe
        self._catalog, self._models = catalog, models

    def inspect(self, case: Case, is_taught_picture: bool) -> list[Inspection]:
        """Judge with and without the catalog: a row that was since removed would hide an escape."""
        recipe = self.recipe
        reading = read(case.frame, [self.template], self._models, recipe.name)
        # A job's value for a field that is gone would reject every carton, and so hide one too.
        known = {
            name: value
            for name, value in case.job.expected.items()
            if name in recipe.fields or (element_named(name) and recipe.barcodes)
        }
        job = case.job.model_copy(update={"expected": known})
        if is_taught_picture:
            found = judge(reading, recipe, job, None)
            reasons = tuple(each for each in found.reasons if each.code not in _NOT_OF_A_PHOTO)
            return [found.model_copy(update={"reasons": reasons})] * 2
        return [judge(reading, recipe, job, case.now, each) for each in (self._catalog, None)]


@dataclass
class RecipeReplay:
    station: Path
    old: TaughtLabel | None
    new: TaughtLabel
    catalogs: tuple[Catalog | None, Catalog | None]
    """As tied to the old recipe, and to the new one."""
    models: Models

    def __post_init__(self) -> None:
        self._before = _Version(self.old, self.catalogs[0], self.models) if self.old else None
        self._after = _Version(self.new, self.catalogs[1], self.models)
        self._names = renamed_fields(self.old.recipe, self.new.recipe) if self.old else {}
        self._is_same_picture = self.old is not None and has_same_picture(self.old, self.new)

    def own_picture(self) -> tuple[Inspection, list[Reason]]:
        """The new recipe on its taught picture, and what the recipe is to blame for."""
        case = _taught_case(on_a_carton(self.new))
        trial = self._after.inspect(case, True)[0]
        if self._before and self._is_same_picture:
            earlier = self._before.inspect(case, True)[0].reasons
            known = {(r.code, self._names.get(r.field or "", r.field)) for r in earlier}
            return trial, [r for r in trial.reasons if (r.code, r.field) not in known]
        # A picture that was flattened once may not read as well as the photo that teaching tried.
        return trial, [r for r in trial.reasons if r.field and r.code.kind == "wrong"]

    def run(self, cartons: Sequence[Stored]) -> list[Replayed]:
        """The gravest first."""
        found = [self._replayed(case, key) for case, key in self._cases(cartons)]
        gravity = [*TITLES, None]
        return sorted(found, key=lambda each: gravity.index(each.difference))

    def _cases(self, cartons: Sequence[Stored]) -> Iterator[tuple[Case, int | None]]:
        recipe_of, turn = recipe_lookup(self.station), 0
        for carton in cartons:
            record, frame = carton.record, carton.frame()
            try:
                recipe = recipe_of(carton)
            except UserError:  # Its version is lost, so nothing proves it sound.
                recipe = None
            if frame is None:
                continue
            case = stored_case(carton, frame, recipe)
            yield case, record.id
            if self.old and recipe and case.standing == "sound" and turn < _SPOILED_CARTONS:
                turn += 1
                painted = spoiled_cases(case, record.inspection.reading, recipe, turn)
                yield from ((each, record.id) for each in painted)
        yield from ((each, None) for each in self._spoiled_reference())

    def _spoiled_reference(self) -> Iterator[Case]:
        """A recipe that has never run is tried too."""
        if not (self.old and self._before):
            return
        case = _taught_case(on_a_carton(self.old))
        trial = self._before.inspect(case, True)[0]
        values = {name: value for name, value in values_of(trial).items() if value}
        case = replace(case, values=values)
        for turn in range(min(2, len(values))):
            yield from spoiled_cases(case, trial.reading, self.old.recipe, turn)
        if self._is_same_picture and _compares_less(self.old.recipe, self.new.recipe):
            yield from self._spoiled_fixed_print(case)

    def _spoiled_fixed_print(self, case: Case) -> Iterator[Case]:
        """Cases with defects painted on the fixed print that the new recipe still checks."""
        recipe, random = self.new.recipe, Random(0)
        free = [*self._after.template.variable_boxes, *(each.box for each in recipe.tolerances)]
        words = [word for line in taught_lines(self.new, self.models) for word in line.words]
        fixed = [w for w in words if len(w.text) > 2 and not any(_meet(w.box, b) for b in free)]
        rim = (len(case.frame) - len(self.new.reference)) // 2
        for word in random.sample(fixed, min(_SPOILED_WORDS, len(fixed))):
            kind = random.choice(("dropped_digit", "blot"))
            frame = spoiled(case.frame, word.box.moved(rim, rim).corners, kind, random)
            if frame is not None:
                yield replace(
                    case,
                    source="spoiled",
                    name=f"{case.name}, with {kind} painted in {word.text}",
                    frame=frame,
                    standing="defective",
                    painted=(kind, word.text),
                )

    def _replayed(self, case: Case, record_id: int | None) -> Replayed:
        renamed = replace(
            case,
            job=case.job.model_copy(update={"expected": self._renamed(case.job.expected)}),
            values=self._renamed(case.values),
        )
        later, kinds = self._after.inspect(renamed, record_id is None), []
        if self._before is None:
            # A new label's cartons were all unknown, so only a reviewer's word counts against it.
            is_escape = case.standing == "defective" and later[-1].verdict == "pass"
            kinds = ["escape"] if is_escape else []
        elif later[-1].verdict == "pass" or not case.painted:
            earlier = self._before.inspect(case, record_id is None)
            pairs = zip(earlier, later, strict=True)
            kinds = [
                kind for pair in pairs if (kind := difference(renamed, *pair, self.new.recipe))
            ]
        return Replayed(
            name=case.name,
            record_id=record_id,
            painted=case.painted,
            difference=next((kind for kind in TITLES if kind in kinds), None),
            inspection=later[0],
        )

    def _renamed(self, values: Mapping[str, str]) -> dict[str, str]:
        return {self._names.get(name, name): value for name, value in values.items()}


def _taught_case(frame: Image) -> Case:
    return Case("stored", "the taught picture", frame, Job(), datetime.now().astimezone(), "sound")


def _compares_less(old: Recipe, new: Recipe) -> bool:
    """Whether anything differs that the comparison of fixed print depends on."""
    parts = {"limits", "tolerances", "zones", "text_height_px"}
    return new.code is None and old.model_dump(include=parts) != new.model_dump(include=parts)


def _meet(first: Box, second: Box) -> bool:
    return min(first.overlap_x(second), first.overlap_y(second)) > 0
