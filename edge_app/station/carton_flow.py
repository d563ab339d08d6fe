"""Each carton's way from its trigger, by the cameras and the reader, to its committed record."""

import math
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from edge_app.label.job import Job
from edge_app.label.reasons import Code
from edge_app.messages.message import Message
from edge_app.plc.registers import next_id
from edge_app.records.rows import Record
from edge_app.settings.lens import load_lenses
from edge_app.station.cameras import Cameras, timings_of
from edge_app.station.capture import Capture
from edge_app.station.carton_queue import Carton, CartonQueue
from edge_app.station.pictures import Pictures
from edge_app.station.readers import Readers, Workload
from edge_app.station.shared import Shared
from edge_app.station.status import AlarmCode, Counts, Health
from edge_app.station.worker import Worker

_ALARMS: dict[Code, AlarmCode] = {
    Code.OVERLOAD: "overload",
    Code.LATE: "late",
    Code.MISSED_TRIGGER: "missed_trigger",
    Code.NO_IMAGE: "no_image",
}


class Part(NamedTuple):
    health: Health
    problem: str | None


class CartonFlow:
    def __init__(
        self,
        shared: Shared,
        on_seen: Callable[[int, float], Carton],
        on_decided: Callable[[Carton], None],
        on_recorded: Callable[[Carton, Record], None],
    ) -> None:
        """`on_seen` starts a carton that the camera found, from its number and time."""
        run, records, resources = shared.run, shared.records, shared.resources
        self._recorder, self._alarms, self._pace = shared.recorder, shared.alarms, run.pace
        self._on_seen, self._on_decided, self._on_recorded = on_seen, on_decided, on_recorded
        self._counts: Counter[str] = Counter()
        self._latencies_ms: deque[float] = deque(maxlen=1000)
        self._last_carton_id = records.reader.last_carton_id()
        self.last_record_id = records.reader.last_id() or None
        self.queue = CartonQueue(
            capacity=run.pace.queue_size,
            picture_window_s=run.config.line.picture_window_ms / 1000,
            cameras=timings_of(run.config, run.plc_numbers_cartons),
        )
        # Loaded here, so that a broken lens file stops the start.
        lenses = load_lenses(run.folder, run.config.cameras)
        self.readers = Readers(run, lenses, self.queue, shared.post)
        resources.callback(self.readers.close)
        self.pictures = Pictures(shared)
        resources.callback(self.pictures.close)
        self.cameras = Cameras(shared, lenses, self.queue, self._number_carton)

    def __len__(self) -> int:
        """The cartons that await a verdict."""
        return len(self.queue)

    def _number_carton(self, seen_at: float) -> Carton:
        self._last_carton_id = next_id(self._last_carton_id)
        return self._on_seen(self._last_carton_id, seen_at)

    def add(self, carton: Carton) -> None:
        self._counts["test" if carton.is_test else "triggers"] += 1
        self.queue.add(carton)

    def abandon(self, message: str) -> None:
        """Every carton that has no record yet becomes a reject."""
        self.queue.abandon(message)
        self._recorder.abandon(message)
        self._queue_records()

    def reject_test_cartons(self, message: str) -> None:
        for carton in (*self.queue, *self._recorder.cartons):
            if carton.is_test:
                carton.reject(Code.NOT_READY, message)
        self._queue_records()

    def step(self, now: float, workload: Workload, job: Job, may_grab: bool) -> None:
        """The cameras and the readers get their next cartons first, and work during the commit."""
        self.queue.expire(now)
        self.cameras.step(now, may_grab, job)
        self.readers.step(now, workload)
        self._queue_records()
        self._write_some(now)

    def write_backlog(self) -> None:
        """All of it, or up to the first write that fails."""
        while waiting := len(self._recorder):
            self._write_some(math.inf)
            if len(self._recorder) == waiting:
                return

    def _queue_records(self) -> None:
        for carton in self.queue.take_decided():
            carton.model_hashes = self.readers.loaded.model_hashes
            self._on_decided(carton)
            self._recorder.add(carton)

    def _write_some(self, now: float) -> None:
        for carton, record in self._recorder.write_some(now):
            self._on_recorded(carton, record)
            self._recorded(carton, record)

    def _recorded(self, carton: Carton, record: Record) -> None:
        inspection = record.inspection
        if carton.frames:
            self.pictures.save(record, carton.frames)
        self.last_record_id = record.id
        if not record.is_test:
            self._counts[inspection.kind or "passed"] += 1
        if record.latency_ms is not None:
            self._latencies_ms.append(record.latency_ms)
        for reason in inspection.reasons:
            if reason.code in _ALARMS:
                message = Message("{}. {}", reason.message, reason.code.remedy)
                self._alarms.note(_ALARMS[reason.code], message)

    def camera(self, capture: Capture, now: float) -> Part:
        problem = self._problem("camera", capture.worker, now) or capture.problem
        return Part("down", capture.said(problem)) if problem else Part(capture.worker.health, None)

    def worst_camera(self, job: Job, now: float) -> Part:
        parts = (self.camera(each, now) for each in self.cameras.needed_by(job))
        return min(parts, key=lambda part: ("down", "starting", "ok").index(part.health))

    def reader(self, now: float) -> Part:
        # Loading takes as long as it takes.
        problems = (
            self._problem("reader", each.worker, 0 if each.is_loading else now)
            for each in self.readers.readers
        )
        problem = next(filter(None, problems), None)
        return Part("down" if problem else "ok" if self.readers.is_warm else "starting", problem)

    def _problem(self, name: str, worker: Worker[Any], now: float) -> str | None:
        if worker.health == "down":
            return Message("The {} is down: {}", name, worker.problem)
        has_stalled = worker.health == "ok" and now - worker.answered_at > self._pace.stall_after_s
        return Message("The {} has stalled", name) if has_stalled else None

    def reader_failure(self, patience_s: float) -> str | None:
        """Why it never started, or has been down for so long."""
        is_long = time.monotonic() - self.readers.warm_at > patience_s
        for worker in (reader.worker for reader in self.readers.readers):
            if worker.health == "down" and (is_long or not worker.starts):
                return worker.problem
        return None

    @property
    def is_drained(self) -> bool:
        waiting = (len(self.queue), len(self._recorder), self.pictures.waiting_bytes)
        return not (any(waiting) or self.cameras.is_grabbing)

    @property
    def held_bytes(self) -> int:
        return self.queue.frame_bytes + self.pictures.waiting_bytes

    @property
    def counts(self) -> Counts:
        counts = self._counts
        return Counts(
            triggers=counts["triggers"],
            passed=counts["passed"],
            rejected=counts["wrong"] + counts["unreadable"],
            not_inspected=counts["not_inspected"],
            test=counts["test"],
        )

    @property
    def latency_p99_ms(self) -> float | None:
        latencies = sorted(self._latencies_ms)
        return latencies[int(0.99 * len(latencies))] if latencies else None
