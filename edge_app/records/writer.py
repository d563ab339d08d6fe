"""The one writer of a station's database. It only ever adds rows."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from datetime import datetime, timedelta, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from sqlalchemy import Connection, Table, func, select

from edge_app.label.base import View
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.messages.message import Message, as_json
from edge_app.records import chain, database, loss, opening, queries, tables
from edge_app.records.history import StoredHistory
from edge_app.records.lookups import lookups
from edge_app.records.reader import Reader
from edge_app.records.rows import NewRecord, Origin, Outcome, Record, Step, StoredJob
from edge_app.records.state import Numbering, State

log = logging.getLogger(__name__)

RESCUED = "backups/records-rescued-{}.db"
Admit = Callable[[Inspection, StoredHistory], Inspection]
_NEWEST_MODEL_SET = select(tables.model_sets).order_by(tables.model_sets.c.id.desc()).limit(1)


class Writer(AbstractContextManager["Writer"]):
    """Each method is one transaction, on the disk when it returns, and safe from any thread."""

    def __init__(self, station: Path, despite_loss: bool = False) -> None:
        self.path = station / database.FILE_NAME
        self._turn = threading.RLock()
        self._connection: Connection | None = None
        self._rescue: threading.Thread | None = None
        with ExitStack() as resources:
            resources.enter_context(opening.only_writer(self.path))
            revision = database.examine(self.path)
            if not despite_loss:
                opening.require_no_loss(self.path, revision)
            opening.bring_up_to_date(self.path, revision)
            self._engine = database.connect(self.path, writable=True)
            resources.callback(self._engine.dispose)
            with database.transaction(self._engine, self.path):
                self._files = loss.OpenFiles(self.path, opening.lock_file(self.path))
            self.reader = resources.enter_context(Reader(station))
            self._resources = resources.pop_all()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._rescue:
            self._rescue.join()
        with self._turn:
            self._resources.close()

    def check_files(self) -> None:
        """Raises RecordsLost if a commit would not be in the station's folder."""
        if (lost := self._files.first_lost()) is None:
            return
        if self._rescue is None:
            self._rescue = threading.Thread(target=self._copy_what_is_open)
            self._rescue.start()
        raise loss.RecordsLost(
            "{} was deleted or replaced while in use. Stop the station and start it again", lost
        )

    def _copy_what_is_open(self) -> None:
        """A deleted file lasts for as long as it is open."""
        copy = self.path.parent / RESCUED.format(f"{datetime.now():%Y%m%d-%H%M%S}")
        with self._turn, closing(self._engine.raw_connection()) as held:
            try:
                copy.parent.mkdir(exist_ok=True)
                database.copy_open_file(cast(sqlite3.Connection, held.driver_connection), copy)
                log.warning("The records were rescued to %s", copy)
            except (OSError, sqlite3.Error) as error:
                log.warning("The records could not be rescued: %s", error)

    @contextmanager
    def together(self) -> Iterator[Connection]:
        """Make the writes inside one transaction. The reader sees them only after it."""
        if self._rescue:  # It may hold the turn for minutes.
            self.check_files()
        with self._turn:
            if self._connection is not None:
                yield self._connection
                return
            try:
                self.check_files()
                with database.transaction(self._engine, self.path) as self._connection:
                    yield self._connection
                    head = chain.head(self._connection)
                loss.write_mark(self.path.parent, head)
            finally:
                self._connection = None

    def append(self, table: Table, **values: Any) -> int:
        """Add an event to the chain, timed now unless it has a time, and return its key."""
        with self.together() as connection:
            result = connection.execute(
                table.insert(), {"time": datetime.now(timezone.utc), **values}
            )
            chain.extend(connection, table.name, result.lastrowid)
            return result.lastrowid

    def start_run(self, station_name: str) -> int:
        with self.together():
            software = version("labelgate")
            run_id = self.append(tables.runs, station=station_name, software_version=software)
            self.restart_sequence("The station started")
            return run_id

    def restart_sequence(self, why: str) -> None:
        """Note that the next carton's ID need not follow the last one."""
        with self.together() as connection:
            self.append(tables.sequences, run_id=_newest(connection, tables.runs), why=why)

    def add(self, record: NewRecord, admit: Admit | None = None) -> Record:
        with self.together() as connection:
            inspection = record.inspection
            if admit is not None:
                inspection = admit(inspection, StoredHistory(connection))
            key = self.append(
                tables.inspections,
                **record.model_dump(exclude={"id", "inspection", "model_hashes"}),
                model_set_id=self._model_set(connection, record.model_hashes),
                utc_offset_s=int((record.time.utcoffset() or timedelta()).total_seconds()),
                sequence_id=_newest(connection, tables.sequences),
                verdict=inspection.verdict,
                kind=inspection.kind,
                label_type=inspection.reading.label_type,
                recipe_version=inspection.recipe_version,
                inspection=inspection.model_dump(mode="json"),
            )
            for table, rows in lookups(inspection, record.is_test).items():
                if rows:
                    connection.execute(table.insert().values(inspection_id=key), rows)
            return Record(**{**dict(record), "id": key, "inspection": inspection})

    def _model_set(self, connection: Connection, hashes: dict[str, str]) -> int | None:
        """The key of these model hashes. A new row is stored only when a model changes."""
        if not hashes:
            return None
        newest = connection.execute(_NEWEST_MODEL_SET).first()
        if newest and newest.hashes == hashes:
            return int(newest.id)
        return self.append(tables.model_sets, hashes=hashes)

    def add_outcome(self, inspection_id: int, outcome: Outcome) -> None:
        self.append(tables.outcomes, inspection_id=inspection_id, outcome=outcome)

    def add_image(self, inspection_id: int, path: str, sha256: str, view: View = None) -> None:
        """`path` is relative to the station."""
        self.append(tables.images, inspection_id=inspection_id, path=path, sha256=sha256, view=view)

    def start_job(
        self,
        job: Job,
        who: str,
        order: str | None = None,
        number: int | None = None,
        origin: Origin = "command_line",
        why: str = "",
    ) -> StoredJob:
        """Ends the job before it."""
        with self.together() as connection:
            before = queries.active_job(connection)
            if before is not None:
                self.append(tables.job_steps, job_id=before.id, who=who, step="ended")
            values = {"job": job.model_dump(mode="json"), "order": order, "number": number}
            key = self.append(tables.jobs, who=who, origin=origin, **values)
            started = queries.jobs(connection, limit=1)[0]
            old = None if before is None else _summary(before)
            self.audit(who, "job_started", f"job {key}", old, _summary(started), why)
            return started

    def add_job_step(
        self, job_id: int, step: Step, who: str, inspection_id: int | None = None, why: str = ""
    ) -> None:
        with self.together():
            self.append(
                tables.job_steps, job_id=job_id, who=who, step=step, inspection_id=inspection_id
            )
            new = None if inspection_id is None else {"record": inspection_id}
            self.audit(
                who, "job_ended" if step == "ended" else step, f"job {job_id}", None, new, why
            )

    def reset_job_and_numbering(self, who: str, why: str) -> None:
        """End the job and restart the numbering, after an older copy of the database is put
        back."""
        with self.together() as connection:
            if job := queries.active_job(connection):
                self.add_job_step(job.id, "ended", who, why=why)
            self.store(Numbering())

    def store(self, state: State) -> None:
        self.append(tables.states, name=state.NAME, value=state.model_dump(mode="json"))

    def audit(
        self,
        who: str,
        action: str,
        subject: str = "",
        old: Any = None,
        new: Any = None,
        why: str = "",
    ) -> None:
        """`old` and `new` are anything that JSON can hold. With no `new`, a `why` that is a
        message keeps its ID there."""
        new = as_json(why) if new is None and isinstance(why, Message) else new
        entry = {"who": who, "action": action, "subject": subject, "why": why}
        self.append(tables.audit, old=old, new=new, **entry)


def _newest(connection: Connection, table: Table) -> int | None:
    return connection.execute(select(func.max(table.c.id))).scalar()


def _summary(stored: StoredJob) -> dict[str, Any]:
    return {**stored.job.model_dump(mode="json"), "order": stored.order}
