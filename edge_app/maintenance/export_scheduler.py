"""Starting the night's work when it falls due, in a process that ends with it."""

import shutil
import threading
import time
from datetime import datetime, timedelta
from functools import partial

from edge_app.maintenance.services import ExportService
from edge_app.messages.message import Message
from edge_app.records.export import nights
from edge_app.records.retention import GB, RESERVE_BYTES, has_room, limit_bytes
from edge_app.station.shared import Shared
from edge_app.station.worker import PATIENT_S, Failure, Worker

SETTLE = timedelta(seconds=20)
"""For the night's last cartons to leave the belt, so that their outcomes go out with them."""
RETRY_AFTER_S = (10, 60, 300)
_LOOK_EVERY_S = 2
_PURGE_EVERY_S = 900
_FINISH_WITHIN_S = 2 * 3600


class ExportScheduler:
    def __init__(self, shared: Shared) -> None:
        run, reader = shared.run, shared.records.reader
        self._run, self._reader, self._alarms, self._post = run, reader, shared.alarms, shared.post
        self._done = nights.last_done(reader, run.config.export.at, datetime.now().astimezone())
        self._worker: Worker[ExportService] | None = None
        self._closer: threading.Thread | None = None
        self._due: datetime | None = None
        self._pauses_s = iter(RETRY_AFTER_S)
        self._look_at = self._retry_at = self._purge_at = 0.0

    @property
    def is_working(self) -> bool:
        return self._worker is not None

    def step(self, now: float) -> None:
        if self._worker and self._worker.is_idle:
            call = partial(ExportService.run, due=self._due)
            self._worker.ask(call, _FINISH_WITHIN_S, self._finished)
        elif self._worker and self._worker.health == "down":
            self._finished(Failure(self._worker.problem))
        if now >= self._look_at:
            self._look_at = now + _LOOK_EVERY_S
            self._look(now)

    def close(self) -> None:
        """Work that is cut short is taken up at the next start."""
        if self._worker:
            self._worker.close()
        if self._closer:
            self._closer.join()

    def _look(self, now: float) -> None:
        folder, config = self._run.folder, self._run.config
        disk = shutil.disk_usage(folder)
        limit = limit_bytes(config.pictures.alarm_below_gb, disk.total)
        self._alarms.follow("disk_low", disk_warning(disk.free, limit))
        if self._worker or now < self._retry_at:
            return
        night = nights.last_night(datetime.now().astimezone() - SETTLE, config.export.at)
        # A night that was done far in the future, by a clock that ran ahead, must stop nothing.
        is_new = not timedelta() <= self._done - night <= timedelta(hours=25)
        self._due = night if config.export.nightly and is_new else None
        if self._due or self._should_purge(now):
            service = partial(ExportService, folder, config.export, config.pictures)
            self._worker = Worker("export", service, self._post, PATIENT_S)

    def _should_purge(self, now: float) -> bool:
        if now < self._purge_at or has_room(self._run.folder, self._run.config.pictures):
            return False
        self._purge_at = now + _PURGE_EVERY_S
        return self._reader.mark().images > 0

    def _finished(self, answer: Failure | None) -> None:
        assert self._worker is not None
        # Closing waits for the process, which the loop must not.
        self._closer = threading.Thread(target=self._worker.close)
        self._closer.start()
        self._worker = None
        if answer is None:
            self._done, self._pauses_s = self._due or self._done, iter(RETRY_AFTER_S)
        else:
            self._retry_at = time.monotonic() + next(self._pauses_s, RETRY_AFTER_S[-1])
        work = "The nightly export" if self._due else "The purge"
        self._alarms.follow(
            "export", Message("{} failed: {}", work, answer.message) if answer else None
        )


def disk_warning(free_bytes: int, alarm_below_bytes: float) -> str | None:
    if free_bytes <= RESERVE_BYTES:
        return "The disk is nearly full, and pictures are no longer saved: make room"
    if free_bytes < alarm_below_bytes:
        limit_gb = round(alarm_below_bytes / GB, 1)
        return Message("Less than {:g} GB of the disk is free: move old exports away", limit_gb)
    return None
