"""How a table differs from the catalog in force, for the audit trail."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edge_app.catalog import editions
from edge_app.catalog.editions import Edition
from edge_app.catalog.table import Table
from edge_app.errors import UserError
from edge_app.judge.catalog import summary
from edge_app.label.base import Frozen

_ROWS_NAMED = 3


class Rows(Frozen):
    count: int
    first: list[str]


class RowChanges(Frozen):
    """A row with one cell changed is both removed and added."""

    added: Rows
    removed: Rows


def row_changes(station: Path, edition: Edition | None) -> RowChanges | None:
    """It reads both tables, so a running line leaves it to whoever asks for the change."""
    with suppress(UserError):  # A lost catalog is mended by loading another.
        if edition and (before := editions.in_force(station)):
            old, new = (editions.kept_table(station, each) for each in (before, edition))
            return RowChanges(added=_only_in(new, old), removed=_only_in(old, new))
    return None


def _only_in(table: Table, other: Table) -> Rows:
    known = set(_row_hashes(other))
    found = [index for index, row in enumerate(_row_hashes(table)) if row not in known]
    return Rows(count=len(found), first=[summary(table.row(i)) for i in found[:_ROWS_NAMED]])


def _row_hashes(table: Table) -> Iterator[int]:
    """The order of the columns is no change."""
    return map(hash, zip(*(table.columns[name] for name in sorted(table.columns)), strict=True))
