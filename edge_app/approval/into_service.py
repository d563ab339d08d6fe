"""The one way into service for a recipe: it is assessed, a person approves, and it is saved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from edge_app.approval.commands import ApproveRecipe, UseRecipe, conflict_with
from edge_app.approval.recipe_replay import RecipeReplay, Replayed
from edge_app.catalog import editions
from edge_app.catalog.index import Index
from edge_app.catalog.shelf import Shelf
from edge_app.errors import Refusal, UserError
from edge_app.label.base import Frozen
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.learning.stored import Group, Stored, cartons_of
from edge_app.reader.models import Models
from edge_app.records.database import FILE_NAME
from edge_app.records.loss import had_records
from edge_app.records.reader import Reader
from edge_app.settings import recipes
from edge_app.settings.config import Config, load_config
from edge_app.station.commands import Command, Done
from edge_app.station.recipe_edits import accepted_label, accepted_versions, needs_approval
from edge_app.teaching.changes import Change, changes, describe, has_same_picture
from edge_app.teaching.report import picture_of

Origin = Literal["taught", "edited", "widened", "restored", "upgraded"]
_REPLAYED: dict[Group, int] = {"reviewed": 30, "reject": 20, "pass": 10}


class Assessment(Frozen):
    changes: list[Change]
    """Against the version in service, the losses first."""
    objections: list[str]
    """Why it cannot go into service."""
    warnings: list[str]
    """With the losses and the new escapes, what a person must accept."""
    needs_consent: bool
    own_picture: Inspection
    replayed: list[Replayed]
    """The gravest first."""
    earlier: Recipe | None
    file_digest: str | None
    is_the_file: bool
    """Whether the recipe's file already says just this."""

    def counts(self) -> dict[str, int]:
        return {
            "stored": sum(not each.painted for each in self.replayed),
            "spoiled": sum(bool(each.painted) for each in self.replayed),
            "new_escapes": sum(each.is_escape for each in self.replayed),
            "new_false_rejects": sum(each.difference == "false_reject" for each in self.replayed),
        }


@contextmanager
def records_of(station: Path) -> Iterator[Reader | None]:
    """Open the station's records, or yield None in a folder where nothing has run yet."""
    if (station / FILE_NAME).exists() or had_records(station):
        with Reader(station) as reader:
            yield reader
    else:
        yield None


def in_service(station: Path, name: str, reader: Reader | None) -> TaughtLabel | None:
    """The version that was last accepted. With no record of one, the newest that was kept."""
    newest = {name: max(recipes.kept_versions(station, name), default=0)}
    return accepted_label(station, name, newest | (accepted_versions(reader) if reader else {}))


def unapproved_edit(station: Path, name: str, reader: Reader | None) -> list[Change]:
    """How the recipe's file differs from the version in service."""
    file, accepted = recipes.peek_label(station, name), in_service(station, name, reader)
    is_kept = accepted is None or recipes.is_unedited(station, name, accepted.recipe.version)
    return [] if is_kept else changes(accepted, file)


def assess(station: Path, new: TaughtLabel, origin: Origin, models: Models) -> Assessment:
    """Changes nothing."""
    name, config = new.recipe.name, load_config(station)
    digest = recipes.file_digest(station, name)
    with records_of(station) as reader:
        is_new = digest is None and origin == "taught"  # Or retired, which ended its checks.
        old = None if is_new else in_service(station, name, reader)
        active = reader.active_job() if reader else None
        recorded = reader.catalog_in_force() if reader else None
        # Its losses would otherwise go in with the widening's, which need no consent.
        pending = unapproved_edit(station, name, reader) if origin == "widened" else []
        stoppers = [*_blocking_recipes(station, name, active.job, reader)] if active else []
        cartons: list[Stored] = []
        for group, most in _REPLAYED.items():
            cartons += cartons_of(station, reader, name, group, most) if reader else []
    earlier, found = old.recipe if old else None, changes(old, new, origin == "taught")
    catalog = _CatalogCheck(station, config, recorded, earlier, new.recipe)
    replay = RecipeReplay(station, old, new, catalog.indexes, models)
    (own_picture, own_faults), replayed = replay.own_picture(), replay.run(cartons)

    objections = [f"The recipe would reject its own photo: {r.message}" for r in own_faults[:1]]
    if conflict := active and conflict_with(active.job, earlier, new.recipe):
        objections.append(f"The running job could not continue: {conflict}")
    objections += catalog.objections
    kinds = [each.difference for each in replayed]
    if origin == "widened" and {"escape", "wrong_value"}.intersection(kinds):
        objections.append("The widened recipe would pass defects that it now rejects")

    warnings = [*stoppers, *catalog.warnings, *_numbered_jobs(config, earlier, new.recipe)]
    if origin == "taught":
        warnings += _overwritten(station, new, found)
    elif any(each.is_loss for each in pending):
        warnings.append("The recipe's file has an edit that checks less, which would go in too")
    if active and active.job.recipe in (None, name) and "false_reject" in kinds:
        warnings.append("Good cartons like the running job's would now be rejected")
    # Widening is asked for in order to check less closely, and a kept version was chosen before.
    has_losses = origin in ("taught", "edited") and any(each.is_loss for each in found)
    has_escapes = any(r.is_escape and not (r.painted and origin == "restored") for r in replayed)
    return Assessment(
        changes=found,
        objections=objections,
        warnings=warnings,
        needs_consent=has_losses or has_escapes or bool(warnings),
        own_picture=own_picture,
        replayed=replayed,
        earlier=earlier,
        file_digest=digest,
        is_the_file=origin == "edited" and _is_the_file(station, new),
    )


def put_into_service(
    station: Path,
    new: TaughtLabel,
    assessment: Assessment,
    who: str,
    why: str,
    send: Callable[[Command[Done]], Done],
) -> int:
    """Returns its version.

    The files are written here, because on the supervisor's loop that would delay a verdict.
    A folder with no records gets none: its first run logs its recipes.
    """
    if assessment.objections:
        raise Refusal(assessment.objections[0])
    recipe, has_records = new.recipe, (station / FILE_NAME).exists()
    approval = ApproveRecipe(
        who=who,
        why=why,
        recipe=recipe,
        earlier=assessment.earlier,
        differences=tuple(assessment.changes),
        replayed=assessment.counts(),
        file_digest=assessment.file_digest,
    )
    if has_records:
        send(approval)
    if assessment.is_the_file:  # It keeps its comments.
        (saved,) = recipes.load_recipes(station, recipe.name)
    else:
        saved = recipes.save_recipe(station, new, picture_of(new))
    if has_records:
        send(UseRecipe(who=who, why=why, name=recipe.name, version=saved.recipe.version))
    return saved.recipe.version


def _is_the_file(station: Path, label: TaughtLabel) -> bool:
    with suppress(UserError):
        file = recipes.peek_label(station, label.recipe.name)
        is_same = file.recipe == label.recipe.model_copy(update={"version": file.recipe.version})
        return is_same and has_same_picture(file, label)
    return False


def _overwritten(station: Path, new: TaughtLabel, listed: list[Change]) -> Iterator[str]:
    """What was edited in the file, and is lost before it ever was in service."""
    name, paths = new.recipe.name, {each.path for each in listed if each.is_loss}
    try:
        if name in recipes.recipe_names(station):
            for each in changes(recipes.peek_label(station, name), new, taught_again=True):
                if each.is_loss and each.path not in paths:
                    yield f"An edit of the recipe's file would be lost: {describe(each)}"
    except UserError as error:
        yield f"The recipe's file is faulty, so its edits would be lost: {error}"


def _blocking_recipes(station: Path, name: str, job: Job, reader: Reader | None) -> Iterator[str]:
    """The line loads every recipe again when it takes one up."""
    for other in recipes.recipe_names(station):
        try:
            if other != name and job.recipe in (None, other):
                if needs_approval(unapproved_edit(station, other, reader)):
                    yield f"The line would stop until the edit of {other} is approved or undone"
            elif other != name:
                recipes.peek_recipe(station, other)
        except UserError as error:
            yield f"The line would stop until another recipe is fixed: {error}"


def _numbered_jobs(config: Config, old: Recipe | None, new: Recipe) -> Iterator[str]:
    for number, each in config.jobs.items():
        if conflict := conflict_with(Job(recipe=each.recipe, expected=each.expected), old, new):
            yield f"The PLC's job {number} could not be loaded: {conflict}"
    for name in (*config.plc.expected, *config.plc.read_back):
        if old and name in old.fields and name not in new.fields:
            yield f"The PLC's link names the field {name}"


class _CatalogCheck:
    """The catalog in force, tied to the recipes as they are and as they would be."""

    def __init__(
        self,
        station: Path,
        config: Config,
        recorded: editions.Recorded,
        old: Recipe | None,
        new: Recipe,
    ) -> None:
        self.objections: list[str] = []
        self.warnings: list[str] = []
        self.indexes: tuple[Index | None, Index | None] = None, None
        edition = None
        with suppress(UserError):  # A lost catalog has its own alarm.
            edition = editions.check_in_force(station, recorded)
        if edition is None:
            return
        others = []
        for name in recipes.recipe_names(station):
            with suppress(UserError):
                others += [recipes.peek_recipe(station, name)] * (name != new.name)
        before = None
        with suppress(UserError):  # A change may be what mends it.
            before = Shelf(station, config.catalog, [*others, *filter(None, [old])]).open(edition)
        try:
            after = Shelf(station, config.catalog, [*others, new]).open(edition)
        except UserError as error:
            # A first recipe must be taught before a catalog's columns can be tied to it.
            faults = self.objections if before and (old or others) else self.warnings
            faults.append(f"The catalog cannot be used. {error}")
            return
        self.indexes = before, after
        was, now = (
            {tie.column for tie in index.tying.by_recipe.get(new.name, ())} if index else set()
            for index in self.indexes
        )
        if not now:
            faults = self.objections if was else self.warnings
            faults.append("No column of the catalog fits this label, so it would be rejected")
        elif lost := ", ".join(sorted(was - now)):
            self.warnings.append(f"It would no longer be compared with the catalog's {lost}")
