"""What quality staff say of a recorded carton."""

from edge_app.approval.pictures import keep_wrong_pass
from edge_app.errors import UserError
from edge_app.learning.stored import CONFIRMED
from edge_app.records import tables
from edge_app.records.picture_files import find_picture
from edge_app.records.rows import Decision
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Done, Text


class ReviewCarton(Change[Done]):
    """Confirms or overturns a reject, or marks a pass as wrong. That mark too can be overturned."""

    record_id: int
    decision: Decision
    why: Text


class ConfirmValues(Change[Done]):
    """A person has looked at the carton, and these fields are printed so."""

    record_id: int
    printed: dict[str, Text]


def review_carton(context: CommandContext, command: ReviewCarton) -> None:
    carton = context.records.reader.detail(command.record_id)
    if carton is None:
        raise UserError(f"There is no record {command.record_id}")
    old = carton.review.decision if carton.review else None
    inspection, is_wrong = carton.record.inspection, command.decision == "wrong_pass"
    if inspection.verdict == "reject" and is_wrong:
        raise UserError("Only a pass can be marked as wrong")
    if inspection.verdict == "pass":
        if not (is_wrong or (old, command.decision) == ("wrong_pass", "overturned")):
            raise UserError("Only a reject can be confirmed or overturned")
        if inspection.label_type and inspection.recipe_version:
            picture = find_picture(context.folder, command.record_id) if is_wrong else None
            keep_wrong_pass(context.folder, inspection.label_type, command.record_id, picture)
    with context.records.together():
        review = command.model_dump(include={"who", "decision", "why"})
        context.records.append(tables.reviews, inspection_id=command.record_id, **review)
        subject = f"record {command.record_id}"
        context.records.audit(command.who, "reviewed", subject, old, command.decision, command.why)


def confirm_values(context: CommandContext, command: ConfirmValues) -> None:
    subject = f"record {command.record_id}"
    context.records.audit(command.who, CONFIRMED, subject, new=command.printed, why=command.why)
