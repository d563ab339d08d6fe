"""A recipe's approval, as the supervisor logs it and takes it up."""

from edge_app.errors import UserError
from edge_app.judge.jobs import make_job
from edge_app.judge.rules import rule_reasons
from edge_app.label.base import Name
from edge_app.label.job import Job
from edge_app.label.reasons import Code
from edge_app.label.recipe import Recipe
from edge_app.settings.recipes import file_digest, kept_versions, recipe_names, retire_recipe
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Done
from edge_app.station.recipe_edits import accept, note_retired
from edge_app.teaching import changes


class ApproveRecipe(Change[Done]):
    """Comes before the recipe's files are written, so that none is saved without an approval."""

    recipe: Recipe
    earlier: Recipe | None
    differences: tuple[changes.Change, ...]
    replayed: dict[str, int]
    """How many cartons were replayed, and the new escapes and false rejects among them."""
    file_digest: str | None
    """Of the recipe's file when it was assessed."""


class UseRecipe(Change[Done]):
    """The approved recipe has been saved as this version."""

    name: Name
    version: int


class RetireRecipe(Change[Done]):
    name: Name


class NotePublished(Change[Done]):
    """That a version was offered to the other lines, under the plant's number."""

    name: Name
    version: int
    published: int


def note_published(context: CommandContext, command: NotePublished) -> None:
    subject, new = f"recipe {command.name}", command.model_dump(include={"version", "published"})
    context.records.audit(command.who, "recipe_published", subject, new=new, why=command.why)


def approve_recipe(context: CommandContext, command: ApproveRecipe) -> None:
    name, active = command.recipe.name, context.records.reader.active_job()
    if file_digest(context.folder, name) != command.file_digest:
        raise UserError("The recipe has been changed in the meantime. Check it again")
    if conflict := active and conflict_with(active.job, command.earlier, command.recipe):
        raise UserError("The running job could not continue: {}", conflict)
    old, new = changes.as_audited(command.differences)
    new["replayed"] = {**command.replayed}
    context.records.audit(command.who, "recipe_approved", f"recipe {name}", old, new, command.why)


def use_recipe(context: CommandContext, command: UseRecipe) -> None:
    subject, new = f"recipe {command.name}", {"version": command.version}
    with context.records.together():
        context.records.audit(command.who, "recipe_saved", subject, new=new, why=command.why)
        accept(context.records, command.name, command.version)
    if context.running:
        context.running.reload()


def retire(context: CommandContext, command: RetireRecipe) -> None:
    name, records = command.name, context.records
    if name not in recipe_names(context.folder):
        raise UserError("There is no recipe {!r}", name)
    if (active := records.reader.active_job()) and name in active.job.recipes:
        raise UserError("The running job is for {}. End it first", name)
    old = {"version": max(kept_versions(context.folder, name), default=None)}
    with records.together():
        records.audit(command.who, "recipe_retired", f"recipe {name}", old, None, command.why)
        note_retired(records, name)
    # Only after the commit. If the folder then stays, the line logs that it took it up again.
    try:
        retire_recipe(context.folder, name)
    finally:
        if context.running:
            context.running.reload()


def conflict_with(job: Job, old: Recipe | None, new: Recipe) -> str | None:
    """Why no carton of this job could pass by the new recipe, if one could by the old."""
    if old is None or not job.admits(new.name):
        return None
    if job.views:  # Some of its values are for other labels.
        own = {k: v for k, v in job.expected.items() if not _job_fault(Job(expected={k: v}), old)}
        job = Job(expected=own)
    return None if _job_fault(job, old) else _job_fault(job, new)


def _job_fault(job: Job, recipe: Recipe) -> str | None:
    try:
        expected = make_job([recipe], recipe.name, job.expected).expected
    except UserError as error:
        return str(error)
    reasons = rule_reasons(expected, recipe, None)
    return next((each.message for each in reasons if each.code is not Code.CLOCK_UNTRUSTED), None)
