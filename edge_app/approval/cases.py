"""The cartons that a candidate is replayed on, each with what is known of it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from edge_app.approval.pictures import Quality, kept
from edge_app.errors import UserError
from edge_app.evaluation.dataset import Truth, load_photo
from edge_app.evaluation.marking import canonical, role_of
from edge_app.evaluation.trial import with_jobs
from edge_app.inspector import Inspector
from edge_app.label.base import Image, View
from edge_app.label.job import Job
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.learning.collect import recipe_lookup
from edge_app.learning.confirmed import UNSURE, agreeing_with_barcodes, known_values
from edge_app.learning.stored import Stored, records_of, stored_cartons
from edge_app.reader.template import on_a_carton

Source = Literal["stored", "kept", "rendered", "dataset"]
Standing = Literal["sound", "defective", "unreviewed"]

_PASSES_A_RECIPE = 30


@dataclass(frozen=True)
class Case:
    source: Source
    name: str
    frame: Image
    job: Job
    now: datetime | None
    """None for a photo, which has no time."""
    standing: Standing
    values: Mapping[str, str] = field(default_factory=dict)
    """Those that are known, canonical."""
    own_label: Inspector | None = None
    """With the recipe to read it by, in place of the station's."""
    record_id: int | None = None
    view: View = None
    """The camera that took it."""


def kept_cases(station: Path, name: str) -> Iterator[Case]:
    standings: dict[Quality, Standing] = {"bad": "defective", "good": "sound"}
    for quality, standing in standings.items():
        for file, frame in kept(station, name, quality):
            yield Case("kept", f"{name}/{file}", frame, Job(recipe=name), None, standing)


def good_photos(station: Path, *labels: TaughtLabel | None) -> Iterator[Image]:
    """A recipe's own good pictures, and after them the references of these versions of it."""
    versions = [label for label in labels if label]
    yield from (frame for _, frame in kept(station, versions[0].recipe.name, "good"))
    yield from map(on_a_carton, versions)


def recent_cartons(station: Path, count: int) -> list[Stored]:
    """The newest `count` each of reviewed cartons, other rejects and passes; and beyond those,
    a few passes of every recipe, so that one that has not run lately is tried as well."""
    groups: dict[str, list[Stored]] = {}
    with records_of(station) as reader:
        for carton in stored_cartons(station, reader) if reader else ():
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
    recipe_of = recipe_lookup(station)
    for carton in cartons:
        recipe = None
        with suppress(UserError):  # Its version is lost, so nothing proves it sound.
            recipe = recipe_of(carton)
        if (frame := carton.frame()) is not None:
            yield _stored_case(carton, frame, recipe)


def _stored_case(carton: Stored, frame: Image, recipe: Recipe | None) -> Case:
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
        f"record {carton.name}",
        frame,
        carton.detail.job or Job(any_layout=record.inspection.any_layout),
        record.time,
        "defective" if carton.is_confirmed_bad else standing,
        values,
        record_id=record.id,
        view=record.inspection.parts[0].view,
    )


def dataset_cases(
    folder: Path, rows: Sequence[Truth], recipes: Mapping[str, Recipe]
) -> Iterator[Case]:
    """A plant's own samples, as `evaluate` takes them. A label that is not taught must not pass."""
    for row, job in with_jobs(folder, rows, recipes):
        now = row.time or datetime.now().astimezone()
        values = canonical(row, recipes, row.label_type)
        standing: Standing = "sound" if role_of(row, recipes) == "sound" else "defective"
        yield Case("dataset", row.image, load_photo(folder, row), job, now, standing, values)
