"""Inspecting a dataset's images as the station would, but with no history of serials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from edge_app.errors import UserError, raising
from edge_app.evaluation.baselines import Baselines
from edge_app.evaluation.branches import try_methods
from edge_app.evaluation.dataset import TRUTH_NAME, Truth
from edge_app.evaluation.marking import Marked, mark, named_values
from edge_app.inspector import Inspector
from edge_app.judge.jobs import make_job
from edge_app.judge.values import describe, typed_value
from edge_app.label.formats import normalise
from edge_app.label.job import Job
from edge_app.label.recipe import Recipe
from edge_app.naming.naming import Namer
from edge_app.reader.images import BadImage, load_or_fault
from edge_app.reader.stopwatch import Stopwatch


def try_dataset(
    folder: Path,
    rows: Sequence[Truth],
    inspector: Inspector,
    namer: Namer | None = None,
    baselines: Baselines | None = None,
    only: str | None = None,
) -> Iterator[Marked]:
    """Inspect each image, and mark it against its truth.

    With a `namer`, each sound label is also read as though it had no recipe. With `only`, the job
    is for that recipe, and a label of another is a wrong one.
    """
    recipes = {only: inspector.recipes[only]} if only else inspector.recipes
    for row, job in with_jobs(folder, rows, recipes):
        frame, job = load_or_fault(folder / row.image), job.model_copy(update={"recipe": only})
        inspection, findings = inspector.inspect(frame, job, row.time or "now"), None
        if namer and row.defect is None and not isinstance(frame, BadImage):
            watch = Stopwatch()
            findings = namer.find(frame, watch)
            inspection = inspection if recipes else inspector.named(inspection, findings, watch)
        marked = mark(row, inspection, recipes)
        if namer and row.defect is None:
            outcome = try_methods(findings, row.true_values, namer.matrix, baselines)
            named = named_values(row, marked.inspection, namer.tagger.spec.fields)
            marked = replace(marked, naming=outcome, values=marked.values if recipes else named)
        yield marked


def with_jobs(
    folder: Path, rows: Sequence[Truth], recipes: Mapping[str, Recipe]
) -> list[tuple[Truth, Job]]:
    """Each row with its label type as it was taught, and its job. A faulty row stops them all."""
    return [(row, _checked_job(folder, row, recipes)) for row in _under_taught_names(rows, recipes)]


def _under_taught_names(rows: Sequence[Truth], recipes: Mapping[str, Recipe]) -> list[Truth]:
    spellings = {name.casefold(): name for name in recipes} | {name: name for name in recipes}
    typed = [normalise(row.label_type or "") for row in rows]
    names = [spellings.get(name) or spellings.get(name.casefold(), name) for name in typed]
    if recipes.keys().isdisjoint(names):
        # The labels were taught under other names than the dataset's.
        names = [""] * len(rows)
    return [
        row.model_copy(update={"label_type": name or None})
        for row, name in zip(rows, names, strict=True)
    ]


def _checked_job(folder: Path, row: Truth, recipes: Mapping[str, Recipe]) -> Job:
    """A value that the recipe does not read is left out, as it is from the scores."""
    possible = [recipe for name, recipe in recipes.items() if row.label_type in (None, name)]
    unread = row.fields.keys() - {field for recipe in possible for field in recipe.fields}
    expected = {name: value for name, value in row.expected.items() if name not in unread}
    with raising(UserError, UserError, "{}, {!r}: {}", folder / TRUTH_NAME, row.image):
        if row.defect is None:
            _check_spellings(row, possible)
        return make_job(possible, None, expected if possible else {})


def _check_spellings(row: Truth, possible: list[Recipe]) -> None:
    """A date or number in a third spelling would be scored as a misread."""
    for name, true in row.fields.items():
        formats = [recipe.fields[name].format for recipe in possible if name in recipe.fields]
        if true and formats and not any(f.type == "code" or typed_value(f, true) for f in formats):
            iso = ", nor YYYY-MM-DD" if formats[0].type == "date" else ""
            raise UserError(f"{name}: {true!r} is not {describe(formats[0])}{iso}")
