"""What quality staff say of a recorded carton."""

from pathlib import Path

from edge_app.approval.pictures import keep_wrong_pass
from edge_app.errors import UserError
from edge_app.label.inspection import Inspection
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
    view: str | None = None
    """Of a wrong pass with several: the one that shows the fault."""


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
        _keep_picture(context.folder, inspection, command)
    with context.records.together():
        review = command.model_dump(include={"who", "decision", "why"})
        context.records.append(tables.reviews, inspection_id=command.record_id, **review)
        subject = f"record {command.record_id}"
        context.records.audit(command.who, "reviewed", subject, old, command.decision, command.why)


def _keep_picture(station: Path, carton: Inspection, review: ReviewCarton) -> None:
    """A recipe keeps the picture of a wrong pass, if that shows its label alone."""
    key, blamed = review.record_id, [each for each in carton.parts if each.view == review.view]
    if review.decision != "wrong_pass":
        blamed, picture = [*carton.parts], None
    elif len(blamed) == 1:
        picture = find_picture(station, key, review.view)
    else:
        return
    for label in blamed:
        if label.label_type and label.recipe_version:
            keep_wrong_pass(station, label.label_type, key, picture)


def confirm_values(context: CommandContext, command: ConfirmValues) -> None:
    subject = f"record {command.record_id}"
    context.records.audit(command.who, CONFIRMED, subject, new=command.printed, why=command.why)
