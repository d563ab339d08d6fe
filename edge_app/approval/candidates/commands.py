"""Replays, approvals and rollbacks, each by way of the audit trail."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path

from edge_app.approval.candidates import files
from edge_app.approval.candidates.files import Digests
from edge_app.approval.candidates.history import Approval, Candidates, Replayed, objection_to
from edge_app.approval.commands import conflict_with
from edge_app.errors import ConsentNeeded, UserError
from edge_app.label.base import Frozen
from edge_app.settings.recipes import RecipeFile, as_recipe, load_recipes, peek_label, recipe_names
from edge_app.settings.yaml_file import load_yaml
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Done, Text
from edge_app.station.recipe_edits import accept, accepted_label, accepted_versions
from edge_app.station.set_up import forget_files
from edge_app.teaching.changes import as_audited, changes, describe


class NoteReplay(Change[Done]):
    number: int
    outcome: Replayed


class ApproveCandidate(Change[Done]):
    why: Text
    number: int
    accepts_losses: bool = False


class RolledBack(Frozen):
    number: int


class RollBack(Change[RolledBack]):
    why: Text
    number: int | None = None
    """None is the last that was approved."""
    accepts_losses: bool = False


def note_replay(context: CommandContext, command: NoteReplay) -> None:
    records, number, outcome = context.records, command.number, command.outcome
    known = records.reader.state(Candidates)
    with records.together():
        subject = f"candidate {number}"
        records.audit(command.who, "candidate_replayed", subject, new=outcome.model_dump())
        records.store(known.model_copy(update={"replays": {**known.replays, number: outcome}}))


def approve_candidate(context: CommandContext, command: ApproveCandidate) -> None:
    station, records, number = context.folder, context.records, command.number
    folder, known = files.candidate_folder(station, number), records.reader.state(Candidates)
    if known.approval_of(number):
        raise UserError(f"Candidate {number} has already been approved")
    new = files.digests(folder, files.parts_of(folder))
    if objection := objection_to(known.replays.get(number), new, files.in_service_digest(station)):
        raise UserError(f"Candidate {number} cannot be approved: {objection}")
    _hold_against_job(context, folder)
    old = files.digests(station, list(new))
    files.keep(station, station, old)
    files.keep(folder, station, new)
    replayed = known.replays[number]
    listed = [*_losses(station, new), *replayed.new_misses, *replayed.warnings]
    if listed and not command.accepts_losses:
        raise ConsentNeeded(listed)
    signed = command.model_dump(exclude={"accepts_losses"})
    approval = Approval(**signed, time=datetime.now().astimezone(), old=old, new=new)
    # First, so that nothing is in service unapproved. A rollback undoes a change cut short.
    with records.together():
        subject = f"candidate {number}"
        records.audit(command.who, "candidate_approved", subject, old, new, command.why)
        records.store(known.model_copy(update={"approvals": (*known.approvals, approval)}))
    _switch(context, new, command)


def roll_back(context: CommandContext, command: RollBack) -> RolledBack:
    records, number = context.records, command.number
    known = records.reader.state(Candidates)
    approval = next((a for a in reversed(known.approvals) if number in (None, a.number)), None)
    if approval is None:
        which = "No candidate is" if number is None else f"Candidate {number} is not"
        raise UserError(f"{which} in service")
    old, new = approval.old, approval.new
    for later in known.approvals[known.approvals.index(approval) + 1 :]:
        if new.keys() & later.new.keys():
            raise UserError(f"Candidate {later.number} has replaced it since; roll that back first")
    now = files.digests(context.folder, list(new))
    for part in new:
        if fnmatch(part, files.RECIPES) and now[part] not in (old[part], new[part]):
            raise UserError(f"{part} has been changed since, and a rollback would undo that too")
    files.check_kept(context.folder, old)
    if (listed := [*_losses(context.folder, old)]) and not command.accepts_losses:
        raise ConsentNeeded(listed)
    # The database comes last here, so that a rollback that was cut short can be repeated.
    _switch(context, old, command)
    standing = tuple(each for each in known.approvals if each != approval)
    with records.together():
        subject = f"candidate {approval.number}"
        records.audit(command.who, "candidate_withdrawn", subject, now, old, command.why)
        records.store(known.model_copy(update={"approvals": standing}))
    return RolledBack(number=approval.number)


def _losses(station: Path, wanted: Digests) -> Iterator[str]:
    """How the recipes among these kept files check less than those in service."""
    for part, digest in wanted.items():
        if digest and fnmatch(part, files.RECIPES) and (station / part).exists():
            old = peek_label(station, Path(part).parent.name)
            file = load_yaml(files.kept_path(station, digest), RecipeFile)
            new = replace(old, recipe=as_recipe(file))
            is_other = file.reference != load_yaml(station / part, RecipeFile).reference
            lost = [describe(each) for each in changes(old, new, is_other) if each.is_loss]
            lost += ["the taught picture is another"] * is_other
            yield from (f"{file.name}: {each}" for each in lost)


def _hold_against_job(context: CommandContext, candidate: Path) -> None:
    active = context.records.reader.active_job()
    for name in set(recipe_names(candidate)) & set(recipe_names(context.folder)):
        old, new = (peek_label(folder, name).recipe for folder in (context.folder, candidate))
        if conflict := active and conflict_with(active.job, old, new):
            raise UserError("The running job could not continue: {}", conflict)


def _switch(context: CommandContext, wanted: Digests, command: ApproveCandidate | RollBack) -> None:
    station, records = context.folder, context.records
    versions = accepted_versions(records.reader)
    files.put_in_service(station, wanted)
    for part, digest in wanted.items():
        if digest and fnmatch(part, files.RECIPES):
            name = Path(part).parent.name
            (label,) = load_recipes(station, name)
            old, new = as_audited(changes(accepted_label(station, name, versions), label))
            new["version"] = label.recipe.version
            with records.together():
                records.audit(command.who, "recipe_saved", f"recipe {name}", old, new, command.why)
                accept(records, name, label.recipe.version)
    forget_files(context.records, [part for part, digest in wanted.items() if digest is None])
    if context.running:
        context.running.reload(models_too=True)
