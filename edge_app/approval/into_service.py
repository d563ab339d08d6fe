"""The one way into service for a recipe: it is assessed, a person approves, and it is saved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Literal

from edge_app.approval import pictures
from edge_app.approval.cases import Case, good_photos, kept_cases, stored_cases
from edge_app.approval.clashes import CatalogCheck, numbered_jobs
from edge_app.approval.commands import ApproveRecipe, UseRecipe, conflict_with
from edge_app.approval.differences import ESCAPES
from edge_app.approval.proof import Progress, Proof, prove
from edge_app.approval.replay import Outcome, inspections, replay
from edge_app.catalog.editions import Recorded
from edge_app.errors import Refusal, UserError
from edge_app.inspector import Inspector
from edge_app.label.base import Image
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.reasons import Reason
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.learning.stored import Group, Stored, cartons_of, records_of
from edge_app.messages.message import Message
from edge_app.reader.models import Models
from edge_app.reader.template import on_a_carton
from edge_app.records.database import FILE_NAME
from edge_app.records.reader import Reader
from edge_app.settings import recipes
from edge_app.settings.config import load_config
from edge_app.station.commands import Command, Done
from edge_app.station.recipe_edits import accepted_label, accepted_versions, needs_approval
from edge_app.teaching.changes import (
    Change,
    changes,
    describe,
    has_same_picture,
    renamed_fields,
)
from edge_app.teaching.report import picture_of
from edge_app.teaching.upgrade import upgraded
from edge_app.teaching.widen import Photos

Origin = Literal["taught", "edited", "widened", "restored"]
_REPLAYED: dict[Group, int] = {"reviewed": 30, "reject": 20, "pass": 10}


@dataclass(frozen=True)
class Assessment:
    label: TaughtLabel
    photos: list[bytes]
    """The good ones that it would keep."""
    missing: list[str]
    """The kept pictures that could not be replayed."""
    changes: list[Change]
    """Against the version in service, the losses first."""
    objections: list[str]
    """Why it cannot go into service."""
    warnings: list[str]
    own_picture: Inspection
    outcome: Outcome
    proof: Proof
    earlier: Recipe | None
    file_digest: str | None
    is_the_file: bool
    """Whether the recipe's file already says just this."""

    @property
    def to_accept(self) -> list[str]:
        """All that a person must say yes to."""
        return [
            *(describe(each) for each in self.changes if each.is_loss),
            *dict.fromkeys(f"it would now pass {each}" for each in self.proof.new_misses),
            *(f"it would now pass {each.name}" for each in self.outcome.of(*ESCAPES)),
            *self.warnings,
        ]

    def counts(self) -> dict[str, int]:
        return {
            "stored": len(self.outcome.replayed),
            "spoiled": self.proof.tried.total(),
            "missed": self.proof.missed.total(),
            "new_escapes": self.outcome.new_escapes + len(self.proof.new_misses),
            "new_false_rejects": len(self.outcome.of("false_reject")),
        }


def in_service(station: Path, name: str, reader: Reader | None) -> TaughtLabel | None:
    """The version that was last accepted. With no record of one, the newest that was kept."""
    newest = {name: max(recipes.kept_versions(station, name), default=0)}
    return accepted_label(station, name, newest | (accepted_versions(reader) if reader else {}))


def unapproved_edit(station: Path, name: str, reader: Reader | None) -> list[Change]:
    """How the recipe's file differs from the version in service."""
    file, accepted = recipes.peek_label(station, name), in_service(station, name, reader)
    is_kept = accepted is None or recipes.is_unedited(station, name, accepted.recipe.version)
    return [] if is_kept else changes(accepted, file)


@dataclass(frozen=True)
class _Standing:
    """What the station has in service and on record, as far as it bears on one recipe."""

    label: TaughtLabel | None
    job: Job | None
    catalog: Recorded
    cartons: list[Stored]
    stoppers: list[str]
    """Why another recipe would stop the line."""


def _standing(station: Path, name: str, is_new: bool) -> _Standing:
    with records_of(station) as reader:
        label = None if is_new else in_service(station, name, reader)
        if reader is None:
            return _Standing(label, None, None, [], [])
        job = active.job if (active := reader.active_job()) else None
        groups = (cartons_of(station, reader, name, *each) for each in _REPLAYED.items())
        stoppers = [*_blocking_recipes(station, name, job, reader)] if job else []
        return _Standing(label, job, reader.catalog_in_force(), [*chain(*groups)], stoppers)


def assess(
    station: Path,
    new: TaughtLabel,
    origin: Origin,
    models: Models,
    photos: Photos | None = None,
    progress: Progress = lambda done, total: None,
    upgrade: TaughtLabel | None = None,
) -> Assessment:
    """Changes nothing. `photos` are the good ones that the change has learned from, and `upgrade`
    is what `upgraded` has already made of a kept version."""
    name, config, given = new.recipe.name, load_config(station), [*(photos or {}).values()]
    digest = recipes.file_digest(station, name)
    is_new = digest is None and origin == "taught"  # Or retired, which ended its checks.
    now, missing = _standing(station, name, is_new), pictures.missing(station, name)
    earlier = now.label.recipe if now.label else None
    old, found = _measure(now.label, new, origin, models, upgrade)
    catalog = CatalogCheck(station, config, now.catalog, earlier, new.recipe)
    before, after = (
        Inspector(filter(None, [label]), models, config.reading, index, station)
        for label, index in zip((old, new), catalog.indexes, strict=True)
    )
    cases = chain(kept_cases(station, name), stored_cases(station, now.cartons))
    outcome = replay(cases, before, after)
    sound = (case.frame for case in stored_cases(station, now.cartons) if case.standing == "sound")
    good = chain(given, good_photos(station, new, old), sound)
    proof = prove((new, models), (old, models) if old else None, good, progress=progress)
    own_picture, own_faults = _on_its_own_picture(old, new, models)

    objections: list[str] = [
        Message("The recipe would reject its own photo: {}", r.message) for r in own_faults[:1]
    ]
    if conflict := now.job and conflict_with(now.job, earlier, new.recipe):
        objections.append(Message("The running job could not continue: {}", conflict))
    objections += catalog.objections
    if origin == "widened" and outcome.of("escape", "wrong_value"):
        objections.append("The widened recipe would pass defects that it now rejects")

    warnings = [*now.stoppers, *catalog.warnings, *numbered_jobs(config, earlier, new.recipe)]
    warnings += [*proof.warnings, *pictures.warnings_of([] if is_new else missing)]
    if origin == "taught":
        warnings += _overwritten(station, new, found)
    warnings += [*_other_label(old, new, given, models), *_false_rejects(outcome, name, now.job)]
    return Assessment(
        label=new,
        photos=[*map(pictures.as_kept, given)],
        missing=missing,
        changes=found,
        objections=objections,
        warnings=warnings,
        own_picture=own_picture,
        outcome=outcome,
        proof=proof,
        earlier=earlier,
        file_digest=digest,
        is_the_file=origin == "edited" and _is_the_file(station, new),
    )


def _measure(
    old: TaughtLabel | None,
    new: TaughtLabel,
    origin: Origin,
    models: Models,
    upgrade: TaughtLabel | None,
) -> tuple[TaughtLabel | None, list[Change]]:
    """What the new recipe is held against, and how it differs."""
    found = changes(old, new, origin == "taught")
    if not (old and old.recipe.awaits_upgrade) or new.recipe.awaits_upgrade:
        return old, found
    # The old one passes nothing, so the measure is what its own reference teaches.
    if upgrade is None or upgrade.recipe.version != old.recipe.version:
        upgrade = upgraded(old, models)
    lost = [each for each in changes(upgrade, new, origin == "taught") if each.is_loss]
    gains = [each for each in found if all(each.new != loss.new for loss in lost)]
    return upgrade, lost + [each.model_copy(update={"is_loss": False}) for each in gains]


def _other_label(
    old: TaughtLabel | None, new: TaughtLabel, photos: list[Image], models: Models
) -> Iterator[str]:
    if old and not has_same_picture(old, new):
        # A reference has been flattened once, and may not read as well as its photo.
        case = Case("kept", "", photos[0] if photos else on_a_carton(new), Job(), None, "sound")
        if inspections(Inspector([old.anywhere()], models), case)[0].reasons:
            yield "The version in service rejects this label, which would now pass"


def _false_rejects(outcome: Outcome, name: str, job: Job | None) -> Iterator[str]:
    sources = {each.source for each in outcome.of("false_reject")}
    if "kept" in sources:
        yield "Good pictures that the recipe keeps would now be rejected"
    if job and job.admits(name) and "stored" in sources:
        yield "Good cartons like the running job's would now be rejected"


def _on_its_reference(label: TaughtLabel, models: Models) -> Inspection:
    case = Case("kept", "", on_a_carton(label), Job(), None, "sound")
    return inspections(Inspector([label.anywhere()], replace(models, lens=None)), case)[0]


def _on_its_own_picture(
    old: TaughtLabel | None, new: TaughtLabel, models: Models
) -> tuple[Inspection, list[Reason]]:
    """The new recipe on its reference, and what the recipe is to blame for."""
    trial = _on_its_reference(new, models)
    if old and has_same_picture(old, new):
        names = renamed_fields(old.recipe, new.recipe)
        earlier = _on_its_reference(old, models).reasons
        known = {(r.code, names.get(r.field or "", r.field)) for r in earlier}
        return trial, [r for r in trial.reasons if (r.code, r.field) not in known]
    # A picture that was flattened once may not read as well as the photo that teaching tried.
    is_old = new.recipe.awaits_upgrade
    return trial, [r for r in trial.reasons if is_old or (r.field and r.code.kind == "wrong")]


def put_into_service(
    station: Path,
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
    new, has_records = assessment.label, (station / FILE_NAME).exists()
    recipe = new.recipe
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
    pictures.take_stock(station, recipe.name, assessment.missing)
    for jpeg in reversed(assessment.photos):
        pictures.keep(station, recipe.name, "good", jpeg)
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
                    yield Message("An edit of the recipe's file would be lost: {}", describe(each))
    except UserError as error:
        yield Message("The recipe's file is faulty, so its edits would be lost: {}", error)


def _blocking_recipes(station: Path, name: str, job: Job, reader: Reader | None) -> Iterator[str]:
    """The line loads every recipe again when it takes one up."""
    for other in recipes.recipe_names(station):
        try:
            if other != name and job.admits(other):
                if needs_approval(unapproved_edit(station, other, reader)):
                    yield Message(
                        "The line would stop until the edit of {} is approved or undone", other
                    )
            elif other != name:
                recipes.peek_recipe(station, other)
        except UserError as error:
            yield Message("The line would stop until another recipe is fixed: {}", error)
