"""Records in trigger order, with a backlog for when the disk fails (rules 3 and 6)."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, takewhile

from edge_app.judge.serials import admit
from edge_app.label.reasons import Code, Reason
from edge_app.messages.message import Message
from edge_app.records.database import StorageError
from edge_app.records.rows import NewRecord, Record
from edge_app.records.writer import Writer
from edge_app.station.carton_queue import Carton

MAX_BACKLOG = 50_000
_A_COMMIT = 100
_RETRY_AFTER_S = 0.5
_LATE = Reason(code=Code.LATE, message="The verdict was ready only after the deadline")
_UNSAVED = "The record could not be saved in time"

Note = Callable[[], object]
"""Any other write, which must keep its place among the records. It sees all before it."""


@dataclass(frozen=True)
class Addition:
    """A write that reads nothing, and so can share the commit of those before it."""

    write: Note
    waits_until: float = 0
    """For another commit to share, by the monotonic clock."""


Entry = Carton | Addition | Note


class Recorder:
    def __init__(self, records: Writer) -> None:
        self.problem: str | None = None
        self.lost = 0
        self._records = records
        self._backlog: deque[Entry] = deque()
        self._retry_at = 0.0

    def __len__(self) -> int:
        return len(self._backlog)

    @property
    def cartons(self) -> list[Carton]:
        return [entry for entry in self._backlog if isinstance(entry, Carton)]

    @property
    def fault(self) -> str | None:
        if self.problem and self.lost:
            return Message(
                "Records cannot be saved ({} records are lost): {}", self.lost, self.problem
            )
        return self.problem and Message("Records cannot be saved: {}", self.problem)

    def watch_files(self) -> None:
        """A lost database lowers Ready at once, and not only at the next write."""
        if not (self.problem or self.is_due(time.monotonic())):
            try:
                self._records.check_files()
            except StorageError:
                self.add(self._records.check_files)

    def add(self, entry: Entry) -> None:
        if len(self._backlog) >= MAX_BACKLOG:
            self.lost += 1
            return
        self._backlog.append(entry)
        if self.problem:
            _abandon(entry, _UNSAVED)

    def abandon(self, message: str) -> None:
        for entry in self._backlog:
            _abandon(entry, message)

    def is_due(self, now: float) -> bool:
        return now >= self._retry_at and any(
            not isinstance(entry, Addition) or now >= entry.waits_until for entry in self._backlog
        )

    def write_some(self, now: float) -> list[tuple[Carton, Record]]:
        """One commit, so that a long backlog does not hold up the loop."""
        if not self.is_due(now):
            return []
        try:
            written = self._write_next()
        except StorageError as error:
            if self.problem is None:
                self.abandon(_UNSAVED)
            self.problem, self._retry_at = str(error), now + _RETRY_AFTER_S
            return []
        if not self._backlog:
            self.problem = None
        return written

    def _write_next(self) -> list[tuple[Carton, Record]]:
        later = islice(self._backlog, 1, _A_COMMIT)
        entries = [self._backlog[0], *takewhile(lambda e: isinstance(e, Carton | Addition), later)]
        written = []
        with self._records.together():
            for entry in entries:
                if isinstance(entry, Carton):
                    written.append((entry, self._records.add(_new_record(entry), admit)))
                else:
                    (entry.write if isinstance(entry, Addition) else entry)()
        for _ in entries:
            self._backlog.popleft()
        for carton, record in written:
            carton.trace.record_id = record.id
        return written


def _abandon(entry: Entry, message: str) -> None:
    if isinstance(entry, Carton):
        entry.abandon(message)
        entry.frames = {}


def _new_record(carton: Carton) -> NewRecord:
    inspection, now = carton.inspection, time.monotonic()
    assert inspection is not None, "only decided cartons are recorded"
    if inspection.verdict == "pass" and now >= carton.deadline:
        inspection = inspection.rejected(_LATE)
    was_read = inspection.kind != "not_inspected"
    return NewRecord(
        carton_id=carton.id,
        time=carton.time,
        inspection=inspection.model_copy(update={"views": tuple(carton.job.views)}),
        job_id=carton.job_id,
        is_test=carton.is_test,
        source=carton.source,
        latency_ms=round(1000 * (now - carton.triggered_at), 1) if was_read else None,
        model_hashes=carton.model_hashes or {},
        recipe_hash=carton.recipe_hash if inspection.recipe_version else None,
    )
