"""What quality staff say of a recorded carton."""

from edge_app.errors import UserError
from edge_app.learning.stored import CONFIRMED
from edge_app.records import tables
from edge_app.records.rows import Decision
from edge_app.station.command_context import CommandContext, Handlers
from edge_app.station.commands import Change, Done, Text


class ReviewCarton(Change[Done]):
    """Confirms or overturns a verdict. An overturned pass is a bad carton that left the line."""

    record_id: int
    decision: Decision
    why: Text


class ConfirmValues(Change[Done]):
    """A person has looked at the carton, and these fields are printed so."""

    record_id: int
    printed: dict[str, Text]


def review_carton(context: CommandContext, command: ReviewCarton) -> Done:
    carton = context.records.reader.detail(command.record_id)
    if carton is None:
        raise UserError(f"There is no record {command.record_id}")
    old = carton.review.decision if carton.review else None
    with context.records.together():
        review = command.model_dump(include={"who", "decision", "why"})
        context.records.append(tables.reviews, inspection_id=command.record_id, **review)
        subject = f"record {command.record_id}"
        context.records.audit(command.who, "reviewed", subject, old, command.decision, command.why)
    return Done()


def confirm_values(context: CommandContext, command: ConfirmValues) -> Done:
    subject = f"record {command.record_id}"
    context.records.audit(command.who, CONFIRMED, subject, new=command.printed, why=command.why)
    return Done()


HANDLERS: Handlers = {ReviewCarton: review_carton, ConfirmValues: confirm_values}
