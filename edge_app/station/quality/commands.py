"""The changes that operators and quality staff make at the screen. Each is audited."""

from pydantic import Field

from edge_app.errors import UserError
from edge_app.records import tables
from edge_app.records.rows import Step, StoredJob
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Done, Text
from edge_app.station.quality import challenge
from edge_app.station.quality.challenge import TestCarton
from edge_app.station.quality.procedures import first_carton
from edge_app.station.quality.unchecked import Texts, accept_texts

_WHY = "Challenge test"


class AcceptUnchecked(Change[Done]):
    """The job may run although nothing confirms these `texts`, which the status has listed."""

    job_id: int | None
    """None for the job of `run --recipe`."""
    texts: Texts = Field(min_length=1)


class SignLineClearance(Change[Done]):
    job_id: int


class ApproveFirstCarton(Change[Done]):
    job_id: int
    record_id: int


class RefuseFirstCarton(Change[Done]):
    """It is wrong, and has been taken off the line. That ends the job."""

    job_id: int
    record_id: int
    why: Text


class StartChallenge(Change[Done]):
    plan: tuple[TestCarton, ...] = Field(min_length=1, max_length=16)


class CheckTestCarton(Change[Done]):
    record_id: int
    in_reject_bin: bool


class AbandonChallenge(Change[Done]):
    pass


def accept_unchecked(context: CommandContext, command: AcceptUnchecked) -> None:
    job = None if command.job_id is None else _job_awaiting(context, command.job_id, "ended")
    accept_texts(context.records, job, command.texts, command.who, command.why)


def sign_line_clearance(context: CommandContext, command: SignLineClearance) -> None:
    job = _job_awaiting(context, command.job_id, "line_cleared")
    context.records.add_job_step(job.id, "line_cleared", command.who, why=command.why)


def approve_first_carton(context: CommandContext, command: ApproveFirstCarton) -> None:
    _check_first(context, command.job_id, command.record_id)
    step: Step = "first_carton_approved"
    context.records.add_job_step(command.job_id, step, command.who, command.record_id, command.why)


def refuse_first_carton(context: CommandContext, command: RefuseFirstCarton) -> None:
    _check_first(context, command.job_id, command.record_id)
    records, who, why, key = context.records, command.who, command.why, command.record_id
    with records.together():
        records.append(tables.reviews, inspection_id=key, who=who, decision="wrong_pass", why=why)
        subject = f"job {command.job_id}"
        records.audit(who, "first_carton_refused", subject, new={"record": key}, why=why)
        records.add_job_step(command.job_id, "ended", who, why=why)


def _check_first(context: CommandContext, job_id: int, record_id: int) -> None:
    job = _job_awaiting(context, job_id, "first_carton_approved")
    carton = first_carton(context.records.reader, job.id)
    if carton is None or carton.record.id != record_id:
        raise UserError("That is not the job's first good carton")


def _job_awaiting(context: CommandContext, job_id: int, step: Step) -> StoredJob:
    job = context.records.reader.active_job()
    if job is None or job.id != job_id:
        raise UserError("The job has changed in the meantime")
    if step in job.steps:
        raise UserError("That has already been signed")
    return job


def start_challenge(context: CommandContext, command: StartChallenge) -> None:
    if set(command.plan) == {"good"}:
        raise UserError("A challenge test needs at least one bad carton")
    records = context.records
    _abandon(context, command.who)
    if challenge.unreleased_failure(records.reader):
        raise UserError("Quality must release the line after the failed test first")
    job, after_id = records.reader.active_job(), records.reader.last_id()
    details = {"job_id": job and job.id, "plan": command.plan, "after_id": after_id}
    with records.together():
        awaits_plc = context.line.plc_confirms_rejects
        key = records.append(tables.challenges, who=command.who, awaits_plc=awaits_plc, **details)
        records.audit(command.who, "challenge_started", f"test {key}", new=command.plan)
        context.line.start_test(command.who, _WHY)


def check_test_carton(context: CommandContext, command: CheckTestCarton) -> None:
    reader = context.records.reader
    failed = challenge.unreleased_failure(reader)
    if failed and command.record_id in (check.inspection_id for check in failed.checks):
        return  # The station has failed the test before the answer came.
    test = challenge.open_challenge(reader)
    carton = next(iter(challenge.unchecked(reader, test)), None) if test else None
    if test is None or carton is None or carton.record.id != command.record_id:
        raise UserError("That carton is not the one to check now")
    result = challenge.check_result(test.plan[len(test.checks)], carton, command.in_reject_bin)
    challenge.add_checks(context.records, test, command.who, [(carton.record.id, result)])
    if challenge.open_challenge(reader) is None:
        context.line.end_test(command.who, _WHY)


def abandon_challenge(context: CommandContext, command: AbandonChallenge) -> None:
    _abandon(context, command.who)


def _abandon(context: CommandContext, who: str) -> None:
    context.line.end_test(who, _WHY)
    challenge.settle(context.records, is_testing=False, who=who)
