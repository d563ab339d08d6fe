"""The serials seen so far, as the judge asks about them."""

from sqlalchemy import Connection, func, select

from edge_app.label.inspection import SerialNumber
from edge_app.messages.message import Message
from edge_app.records.queries import Filter, latest
from edge_app.records.tables import inspections, outcomes, serials

NEVER_LEFT = ("reject_confirmed",)
"""Not `late`: the PLC may have taken that pass, and only its reply been lost."""


class StoredHistory:
    """Lives inside the transaction of the record that is being admitted."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def passed_as(self, serial: SerialNumber) -> str | None:
        record_id = self._connection.scalar(
            select(inspections.c.id)
            .join(serials)
            .where(serials.c.scope == serial.scope, serials.c.value == serial.value)
            .where(*Filter(verdict="pass").clauses())
            .where(func.coalesce(latest(outcomes.c.outcome), "").not_in(NEVER_LEFT))
            .limit(1)
        )
        return None if record_id is None else Message("record {}", record_id)

    def nearest_seen(self, serial: SerialNumber) -> int | None:
        if serial.number is None:
            return None
        nearest: int | None = self._connection.scalar(
            select(func.max(serials.c.number)).where(
                serials.c.sequence == serial.sequence, serials.c.number <= serial.number
            )
        )
        return nearest
