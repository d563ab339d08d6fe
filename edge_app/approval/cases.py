"""The cartons that a candidate is replayed on, each with what is known of it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Literal

from edge_app.approval.spoiling import SPOILERS, spoiled
from edge_app.evaluation.dataset import Truth, load_photo
from edge_app.judge.jobs import make_job
from edge_app.judge.values import typed_value
from edge_app.label.base import Image
from edge_app.label.job import Job
from edge_app.label.reading import Reading
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.learning.collect import recipe_lookup
from edge_app.learning.confirmed import UNSURE, agreeing_with_barcodes, known_values
from edge_app.learning.stored import Stored, stored_cartons
from edge_app.records.database import FILE_NAME
from edge_app.records.reader import Reader

Source = Literal["stored", "spoiled", "rendered", "dataset"]
Standing = Literal["sound", "defective", "unreviewed"]

_SPOILED_A_RECIPE = 10
_PASSES_A_RECIPE = 3 * _SPOILED_A_RECIPE
# These can leave a plausible value, as 2 for 12, so the job is told the true one.
_FLAWLESS = ("misprint", "dropped_digit")


@dataclass(frozen=True)
class Case:
    source: Source
    name: str
    frame: Image
    job: Job
    now: datetime
    standing: Standing
    values: Mapping[str, str] = field(default_factory=dict)
    """Those that are known, canonical."""
    own_label: TaughtLabel | None = None
    """To read it with, in place of the station's recipes."""
    painted: tuple[str, str] | None = None
    """The defect that was painted, and the field or the fixed print that has it."""


def recent_cartons(station: Path, count: int) -> list[Stored]:
    """The newest `count` each of reviewed cartons, other rejects and passes; and beyond those,
    a few passes of every recipe, so that one that has not run lately is tried as well."""
    if not (station / FILE_NAME).exists():
        return []
    groups: dict[str, list[Stored]] = {}
    with Reader(station) as reader:
        for carton in stored_cartons(station, reader):
            inspection = carton.record.inspection
            is_reviewed = carton.detail.review or carton.printed
            group: str = "reviewed" if is_reviewed else inspection.verdict
            room = count
            if group == "pass" and len(groups.get(group, ())) >= count:
                group, room = f"recipe {inspection.reading.label_type}", _PASSES_A_RECIPE
            if len(groups.setdefault(group, [])) < room:
                groups[group].append(carton)
    return [carton for group in groups.values() for carton in group]


def stored_cases(station: Path, cartons: Sequence[Stored]) -> Iterator[Case]:
    """Each as it was, and some sound passes and rejects of each recipe with each painted defect."""
    recipe_of, taken = recipe_lookup(station), Counter[tuple[str, str]]()
    for carton in cartons:
        frame, recipe = carton.frame(), recipe_of(carton)
        if frame is None:
            continue
        case = stored_case(carton, frame, recipe)
        yield case
        if recipe and case.standing == "sound":
            group = recipe.name, carton.record.inspection.verdict
            taken[group] += 1
            if taken[group] <= _SPOILED_A_RECIPE:
                yield from spoiled_cases(
                    case, carton.record.inspection.reading, recipe, taken[group]
                )


def stored_case(carton: Stored, frame: Image, recipe: Recipe | None) -> Case:
    record = carton.record
    reading, reasons = record.inspection.reading, record.inspection.reasons
    agreed = agreeing_with_barcodes(reading, recipe) if recipe else set()
    # A reject for nothing but doubts that its own barcode settles needs no reviewer.
    was_judged = recipe is not None or record.inspection.any_layout is not None
    is_proved = was_judged and all(r.code in UNSURE and r.field in agreed for r in reasons)
    standing: Standing = "sound" if is_proved or carton.is_confirmed_good else "unreviewed"
    blamed = {reason.field for reason in reasons} - agreed
    values = {n: f.value for n, f in reading.fields.items() if f.value and n not in blamed}
    values |= known_values(carton, recipe) if recipe else {}
    return Case(
        "stored",
        f"record {record.id}",
        frame,
        carton.detail.job or Job(any_layout=record.inspection.any_layout),
        record.time,
        "defective" if carton.is_confirmed_bad else standing,
        values,
    )


def spoiled_cases(case: Case, reading: Reading, recipe: Recipe, turn: int) -> Iterator[Case]:
    """Each painted defect once. With each `turn` they move on to the next fields."""
    fields = reading.fields
    names, random = sorted(case.values.keys() & fields.keys()), Random(case.name)
    told = Job(recipe=case.job.recipe, expected={**case.job.expected, **case.values})
    for index, kind in enumerate([*SPOILERS, "misprint"] if names else []):
        name = names[(turn + index) % len(names)]
        corners = fields[name].corners
        if corners and (frame := spoiled(case.frame, corners, kind, random)) is not None:
            is_fixed = recipe.fields[name].link is not None or name in case.job.expected
            yield replace(
                case,
                source="spoiled",
                name=f"{case.name}, with {kind} painted in {name}",
                frame=frame,
                job=told if kind in _FLAWLESS and not is_fixed else case.job,
                standing="defective",
                painted=(kind, name),
            )


def dataset_cases(folder: Path, rows: Sequence[Truth], recipes: Sequence[Recipe]) -> Iterator[Case]:
    """A plant's own samples, as `evaluate` takes them."""
    for row in rows:
        possible = [recipe for recipe in recipes if recipe.name == row.label_type] or recipes
        formats = {name: spec.format for each in possible for name, spec in each.fields.items()}
        values = {
            name: typed_value(formats[name], true) or true
            for name, true in row.true_values.items()
            if name in formats
        }
        unread = row.fields.keys() - formats.keys()
        job = make_job(possible, None, {n: v for n, v in row.expected.items() if n not in unread})
        now = row.time or datetime.now().astimezone()
        standing: Standing = "defective" if row.defect else "sound"
        yield Case("dataset", row.image, load_photo(folder, row), job, now, standing, values)
