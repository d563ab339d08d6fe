"""Counting records."""

from sqlalchemy import Connection, func, select

from edge_app.label.base import Frozen
from edge_app.label.reasons import Kind
from edge_app.records.queries import Filter
from edge_app.records.tables import inspections


class Tally(Frozen):
    """Every record is in exactly one of these."""

    passed: int = 0
    wrong: int = 0
    unreadable: int = 0
    not_inspected: int = 0
    test: int = 0

    def plus(self, kind: Kind | None, is_test: bool, count: int = 1) -> "Tally":
        name = "test" if is_test else kind or "passed"
        return self.model_copy(update={name: getattr(self, name) + count})


def tally(connection: Connection, matching: Filter) -> Tally:
    groups = (inspections.c.kind, inspections.c.is_test)
    query = select(*groups, func.count()).where(*matching.clauses()).group_by(*groups)
    counted = Tally()
    for kind, is_test, count in connection.execute(query):
        counted = counted.plus(kind, is_test, count)
    return counted
