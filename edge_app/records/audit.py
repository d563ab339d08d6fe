"""Searching the audit trail."""

from collections.abc import Iterator

from pydantic import AwareDatetime
from sqlalchemy import ColumnElement, select

from edge_app.label.base import Frozen
from edge_app.records.reader import Reader
from edge_app.records.rows import AuditEntry
from edge_app.records.tables import audit


class AuditFilter(Frozen):
    since: AwareDatetime | None = None
    before: AwareDatetime | None = None
    who: str | None = None
    action: str | None = None

    def clauses(self) -> Iterator[ColumnElement[bool]]:
        if self.since:
            yield audit.c.time >= self.since
        if self.before:
            yield audit.c.time < self.before
        for name in ("who", "action"):
            if value := getattr(self, name):
                yield audit.c[name] == value


class AuditChoices(Frozen):
    people: list[str]
    actions: list[str]


def audit_page(
    reader: Reader, matching: AuditFilter, limit: int, before_id: int | None
) -> list[AuditEntry]:
    """Newest first."""
    earlier = [] if before_id is None else [audit.c.id < before_id]
    return reader.audit_trail(limit, *matching.clauses(), *earlier)


def audit_choices(reader: Reader) -> AuditChoices:
    # Anybody can type any name at the sign-in, and those must not crowd out the people.
    people = select(audit.c.who).where(audit.c.action != "sign_in_refused").distinct()
    with reader.reading() as connection:
        return AuditChoices(
            people=sorted(connection.scalars(people)),
            actions=sorted(connection.scalars(select(audit.c.action).distinct())),
        )
