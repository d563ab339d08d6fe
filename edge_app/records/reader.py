"""Read-only access, for any number of processes and threads beside the writer.

A file of an older format is migrated first, as the writer would.
"""

import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, func, select

from edge_app.errors import raising
from edge_app.records import chain, database, opening, queries, tables
from edge_app.records.database import StorageError
from edge_app.records.queries import Filter
from edge_app.records.rows import (
    AuditEntry,
    Challenge,
    Mark,
    Record,
    RecordDetail,
    StoredJob,
    User,
)
from edge_app.records.state import CatalogInForce, State

AnyState = TypeVar("AnyState", bound=State)
Value = TypeVar("Value")

# A long read would stop the WAL from being checkpointed, so big ones are made in pieces.
CHUNK = 200


class Reader(AbstractContextManager["Reader"]):
    def __init__(self, station: Path) -> None:
        self.path = station / database.FILE_NAME
        if not (self.path.is_file() and self.path.stat().st_size):
            opening.require_no_loss(self.path, None)
            raise StorageError(f"{station} has no {database.FILE_NAME}: no station has run there")
        with database.visit(self.path) as connection:
            revision = database.stored_revision(connection, self.path)
        if revision is None:
            raise StorageError(f"{self.path} is empty")
        if revision != database.REVISIONS[-1]:
            with opening.only_writer(self.path):
                opening.bring_up_to_date(self.path, database.examine(self.path))
        self._engine = database.connect(self.path, writable=False)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view."""
        return database.transaction(self._engine, self.path)

    def scalar(self, query: Select[Value]) -> Value | None:
        with self.reading() as connection:
            return connection.scalar(query)

    def count(self, matching: Filter | None = None) -> int:
        query = select(func.count()).select_from(tables.inspections)
        return self.scalar(query.where(*(matching or Filter()).clauses())) or 0

    def last_id(self) -> int:
        return self.scalar(select(func.max(tables.inspections.c.id))) or 0

    def last_carton_id(self) -> int:
        return next((detail.record.carton_id for detail in self.search(Filter(), 1)), 0)

    def record(self, inspection_id: int) -> Record | None:
        detail = self.detail(inspection_id)
        return detail.record if detail else None

    def detail(self, inspection_id: int) -> RecordDetail | None:
        return next(self.details([inspection_id]), None)

    def search(self, matching: Filter, limit: int, newest_first: bool = True) -> list[RecordDetail]:
        with self.reading() as connection:
            return queries.details(connection, matching, limit, newest_first)

    def stream(
        self, matching: Filter | None = None, as_of: Mark | None = None
    ) -> Iterator[RecordDetail]:
        """Oldest first, in flat memory. The filter runs once, so the time is linear too."""
        return self.details(itertools.chain.from_iterable(self.keys(matching or Filter())), as_of)

    def keys(self, matching: Filter) -> list[range]:
        """The IDs of the matching records, as runs of consecutive ones."""
        key = tables.inspections.c.id
        with self.reading() as connection:
            if matching == Filter(after_id=matching.after_id, up_to_id=matching.up_to_id):
                # Keys have no gaps, so this spares a long read.
                last = connection.scalar(select(func.max(key)).where(*matching.clauses()))
                return [range((matching.after_id or 0) + 1, last + 1)] if last else []
            return queries.runs(
                connection.scalars(select(key).where(*matching.clauses()).order_by(key))
            )

    def details(self, keys: Iterable[int], as_of: Mark | None = None) -> Iterator[RecordDetail]:
        remaining = iter(keys)
        while chunk := list(itertools.islice(remaining, CHUNK)):
            with self.reading() as connection:
                found = queries.details_of(connection, chunk, as_of)
            yield from found

    def rows(
        self, table: Table, after: int, up_to: int, *conditions: ColumnElement[bool]
    ) -> Iterator[Row[Any]]:
        """A range of a table's events, by key."""
        query = select(table).where(table.c.id <= up_to, *conditions).order_by(table.c.id)
        while True:
            with self.reading() as connection:
                chunk = connection.execute(query.where(table.c.id > after).limit(CHUNK)).all()
            if not chunk:
                return
            yield from chunk
            after = chunk[-1].id

    def mark(self) -> Mark:
        """Where the history stands now."""
        with self.reading() as connection:
            return chain.mark(connection)

    def chain_start(self) -> str:
        with self.reading() as connection:
            return chain.hash_at(connection, 1) or ""

    def station_name(self) -> str:
        newest = select(tables.runs.c.station).order_by(tables.runs.c.id.desc()).limit(1)
        return self.scalar(newest) or "station"

    def active_job(self) -> StoredJob | None:
        with self.reading() as connection:
            return queries.active_job(connection)

    def latest_job(self) -> StoredJob | None:
        """The last one started, even if it has ended."""
        with self.reading() as connection:
            return next(iter(queries.jobs(connection, limit=1)), None)

    def challenges(self, limit: int) -> list[Challenge]:
        """Newest first."""
        with self.reading() as connection:
            return queries.challenges(connection, limit=limit)

    def last_completed_challenge(self) -> Challenge | None:
        """The latest that passed or failed. Abandoning later ones does not hide it."""
        older: list[ColumnElement[bool]] = []
        with self.reading() as connection:
            while found := queries.challenges(connection, *older, limit=1):
                if found[0].result in ("passed", "failed"):
                    return found[0]
                older = [tables.challenges.c.id < found[0].id]
        return None

    def state(self, kind: type[AnyState]) -> AnyState:
        table = tables.states
        newest = select(table.c.value).filter_by(name=kind.NAME).order_by(table.c.id.desc())
        with raising(StorageError, ValueError, "The stored state {!r} is damaged: {}", kind.NAME):
            return kind.model_validate_json(json.dumps(self.scalar(newest.limit(1)) or {}))

    def catalog_in_force(self) -> dict[str, Any] | None:
        return self.state(CatalogInForce).edition

    def users(self) -> list[User]:
        """Each as last changed."""
        table = tables.users
        latest = select(func.max(table.c.id)).group_by(table.c.name)
        query = select(*(table.c[name] for name in User.model_fields)).where(table.c.id.in_(latest))
        with self.reading() as connection:
            rows = connection.execute(query.order_by(table.c.name)).mappings()
            return [User(**row) for row in rows]

    def user_version(self, name: str) -> int:
        """It rises with every change of that user."""
        query = select(func.count()).where(tables.users.c.name == name)
        return self.scalar(query) or 0

    def audit_trail(
        self, limit: int, *where: ColumnElement[bool], **equal: str
    ) -> list[AuditEntry]:
        """Newest first. Keywords pick entries by a column, such as `action` or `subject`."""
        table = tables.audit
        query = select(table).where(*where).filter_by(**equal).order_by(table.c.id.desc())
        with self.reading() as connection:
            return [AuditEntry(**row) for row in connection.execute(query.limit(limit)).mappings()]
