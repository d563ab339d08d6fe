"""Carrying out the screen's commands. Each goes into the audit trail."""

from edge_app.errors import UserError
from edge_app.label.recipe import Recipe
from edge_app.records import tables
from edge_app.records.rows import Challenge, CheckResult, Step, StoredJob, User
from edge_app.station.commands import HANDLERS, Change, Done, ReloadRecipes, SetTestMode, handles
from edge_app.station.desk import Desk
from edge_app.station.quality import challenge, commands
from edge_app.station.quality.procedures import first_carton
from edge_app.station.quality.users import find_user, store_user, subject_of


@handles(commands.AddUser)
def add_user(desk: Desk, command: commands.AddUser) -> Done:
    if find_user(desk.records.reader, command.name):
        raise UserError("There is already a user of that name")
    user = User(name=command.name, role=command.role, pin_hash=command.pin_hash)
    store_user(desk.records, user, None, command.who, command.why)
    return Done()


@handles(commands.ChangeUser)
def change_user(desk: Desk, command: commands.ChangeUser) -> Done:
    before = find_user(desk.records.reader, command.name)
    if before is None:
        raise UserError("There is no user of that name")
    changes = command.model_dump(include={"role", "pin_hash", "is_active"}, exclude_none=True)
    user = before.model_copy(update=changes)
    admins = [each for each in desk.records.reader.users() if _is_admin(each)]
    if admins == [before] and not _is_admin(user):
        raise UserError("The last admin must stay an admin")
    store_user(desk.records, user, before, command.who, command.why)
    return Done()


def _is_admin(user: User) -> bool:
    return user.role == "admin" and user.is_active


@handles(commands.NoteSignIn)
def note_sign_in(desk: Desk, command: commands.NoteSignIn) -> Done:
    action = "signed_in" if command.succeeded else "sign_in_failed"
    desk.records.audit(command.who, action, subject_of(command.who))
    return Done()


@handles(commands.SignLineClearance)
def sign_line_clearance(desk: Desk, command: commands.SignLineClearance) -> Done:
    job = _job_awaiting(desk, command.job_id, "line_cleared")
    desk.records.add_job_step(job.id, "line_cleared", command.who, why=command.why)
    return Done()


@handles(commands.ApproveFirstCarton)
def approve_first_carton(desk: Desk, command: commands.ApproveFirstCarton) -> Done:
    job = _job_awaiting(desk, command.job_id, "first_carton_approved")
    carton = first_carton(desk.records.reader, job.id)
    if carton is None or carton.record.id != command.record_id:
        raise UserError("That is not the job's first good carton")
    step: Step = "first_carton_approved"
    desk.records.add_job_step(job.id, step, command.who, command.record_id, command.why)
    return Done()


def _job_awaiting(desk: Desk, job_id: int, step: Step) -> StoredJob:
    job = desk.records.reader.active_job()
    if job is None or job.id != job_id:
        raise UserError("The job has changed in the meantime")
    if step in job.steps:
        raise UserError("That has already been signed")
    return job


@handles(commands.ReviewReject)
def review_reject(desk: Desk, command: commands.ReviewReject) -> Done:
    carton = desk.records.reader.dossier(command.record_id)
    if carton is None or carton.record.inspection.verdict != "reject":
        raise UserError("Only a reject can be reviewed")
    old = carton.review.decision if carton.review else None
    with desk.records.together():
        review = command.model_dump(include={"who", "decision", "why"})
        desk.records.append(tables.reviews, inspection_id=command.record_id, **review)
        subject = f"record {command.record_id}"
        desk.records.audit(command.who, "reviewed", subject, old, command.decision, command.why)
    return Done()


@handles(commands.StartChallenge)
def start_challenge(desk: Desk, command: commands.StartChallenge) -> Done:
    if set(command.plan) == {"good"}:
        raise UserError("A challenge test needs at least one bad carton")
    _abandon(desk, command)
    reader = desk.records.reader
    job, after_id = reader.active_job(), reader.last_id()
    _set_test_mode(desk, command, on=True)
    with desk.records.together():
        details = {"job_id": job and job.id, "plan": command.plan, "after_id": after_id}
        key = desk.records.append(tables.challenges, who=command.who, **details)
        desk.records.audit(command.who, "challenge_started", f"test {key}", new=command.plan)
    return Done()


@handles(commands.CheckTestCarton)
def check_test_carton(desk: Desk, command: commands.CheckTestCarton) -> Done:
    test = challenge.unfinished_challenge(desk.records.reader)
    carton = challenge.carton_to_check(desk.records.reader, test) if test else None
    if test is None or carton is None or carton.record.id != command.record_id:
        raise UserError("That carton is not the one to check now")
    result = challenge.check_result(test.plan[len(test.checks)], carton, command.in_reject_bin)
    _add_check(desk, command, test, carton.record.id, result)
    if challenge.unfinished_challenge(desk.records.reader) is None:
        _set_test_mode(desk, command, on=False)
    return Done()


@handles(commands.AbandonChallenge)
def abandon_challenge(desk: Desk, command: commands.AbandonChallenge) -> Done:
    _abandon(desk, command)
    _set_test_mode(desk, command, on=False)
    return Done()


def _abandon(desk: Desk, command: Change[Done]) -> None:
    """A carton that has already been misjudged fails the test; walking away does not hide it."""
    test = challenge.unfinished_challenge(desk.records.reader)
    if test is None:
        return
    carton = challenge.carton_to_check(desk.records.reader, test)
    if carton and (result := challenge.verdict_result(test.plan[len(test.checks)], carton)) != "ok":
        _add_check(desk, command, test, carton.record.id, result)
    else:
        _add_check(desk, command, test, None, "abandoned")


def _add_check(
    desk: Desk, command: Change[Done], test: Challenge, record_id: int | None, result: CheckResult
) -> None:
    with desk.records.together():
        check = {"challenge_id": test.id, "inspection_id": record_id, "result": result}
        desk.records.append(tables.challenge_checks, who=command.who, **check)
        new = {"carton": test.plan[len(test.checks)], "record": record_id, "result": result}
        desk.records.audit(command.who, "challenge_checked", f"test {test.id}", new=new)


def _set_test_mode(desk: Desk, command: Change[Done], on: bool) -> None:
    HANDLERS[SetTestMode](desk, SetTestMode(who=command.who, on=on, why="Challenge test"))


@handles(commands.ApproveRecipe)
def approve_recipe(desk: Desk, command: commands.ApproveRecipe) -> Done:
    old, new = command.earlier and _outline(command.earlier), _outline(command.recipe)
    subject = f"recipe {command.recipe.name}"
    desk.records.audit(command.who, "recipe_approved", subject, old, new, command.why)
    return Done()


@handles(commands.UseRecipe)
def use_recipe(desk: Desk, command: commands.UseRecipe) -> Done:
    new = {"version": command.version}
    desk.records.audit(command.who, "recipe_saved", f"recipe {command.name}", new=new)
    HANDLERS[ReloadRecipes](desk, ReloadRecipes(who=command.who))
    return Done()


def _outline(recipe: Recipe) -> dict[str, object]:
    """Enough to see what changed. The kept versions hold the rest."""
    rules = [rule.model_dump(mode="json", exclude_none=True) for rule in recipe.rules]
    return {"fields": list(recipe.fields), "rules": rules}
