"""A running station's state, moved on one step at a time by the supervisor's loop."""

import math
import time
from collections import Counter, deque
from contextlib import ExitStack
from datetime import datetime
from functools import partial

from edge_app.label.reasons import Code
from edge_app.plc.registers import PlcBit, next_id
from edge_app.records.rows import Record
from edge_app.records.writer import Writer
from edge_app.station.alarms import Alarms
from edge_app.station.capture import Capture
from edge_app.station.catalogs import Catalogs
from edge_app.station.clock import CLOCK_ACTION, resume_clock
from edge_app.station.flight import Carton, Flight, Trace
from edge_app.station.inspector import Inspector
from edge_app.station.jobs import Jobs
from edge_app.station.keeping.forwarding import Forwarding
from edge_app.station.keeping.night_watch import NightWatch
from edge_app.station.keeping.right_of_way import RightOfWay
from edge_app.station.modes import STATION, Modes
from edge_app.station.pictures import Pictures
from edge_app.station.plan import Plan
from edge_app.station.plc_side import PlcSide, note_numbering
from edge_app.station.procedures import ProcedureWatch
from edge_app.station.recorder import Recorder
from edge_app.station.status import AlarmCode, Hold
from edge_app.station.worker import Post

_PREFETCH_BELOW_BYTES = 16 * 2**20
_ALARMS: dict[Code, AlarmCode] = {
    Code.OVERLOAD: "overload",
    Code.LATE: "late",
    Code.MISSED_TRIGGER: "missed_trigger",
    Code.NO_IMAGE: "no_image",
}


class Line:
    def __init__(self, plan: Plan, records: Writer, post: Post, resources: ExitStack) -> None:
        self.plan, self.records = plan, records
        limits = plan.config.line
        self.hold: Hold | None = Hold(code="starting", message="The station is starting")
        self.is_shutting_down = False
        self.counts: Counter[str] = Counter()
        self.latencies_ms: deque[float] = deque(maxlen=1000)
        self.last_record_id = records.reader.last_id() or None
        self._last_carton_id = records.reader.last_carton_id() or 0
        self.alarms = Alarms()
        self.recorder = Recorder(records)
        self.flight = Flight(
            capacity=2 if plan.finite else limits.queue_size,
            picture_window_s=limits.picture_window_ms / 1000,
            is_wired=plan.config.camera.trigger == "hardware",
        )
        # First, so that its process loads the models while this one loads the recipes.
        self.inspector = Inspector(plan, self.flight, post)
        resources.callback(self.inspector.worker.close)
        self.jobs = Jobs(plan, records)
        self.catalogs = Catalogs(plan, records, [label.recipe for label in self.jobs.labels])
        self.procedures = ProcedureWatch(plan, records)
        self.modes = Modes(records, self.recorder, limits.max_bypass_minutes)
        self.clock = resume_clock(records.reader)
        self._clock_was_trusted = True
        self.plc = PlcSide(plan, records, self.recorder, self.alarms) if plan.has_plc else None
        if self.plc:
            resources.callback(self.plc.link.close)
        records.start_run(plan.config.name)
        if not plan.plc_numbers_cartons:
            note_numbering(records, None)
        self.pictures = Pictures(plan, records, self.recorder, post)
        resources.callback(self.pictures.close)
        self.capture = Capture(plan, self.flight, self.alarms, post, self._number_carton)
        resources.callback(self.capture.worker.close)
        self._right_of_way = RightOfWay(plan.folder)
        resources.callback(self._right_of_way.close)
        self.night_watch = NightWatch(plan, records.reader, self.alarms, post)
        resources.callback(self.night_watch.close)
        url = plan.config.plant_database.url
        self.forwarding = Forwarding(plan, url, self.alarms, post) if url else None
        if self.forwarding:
            resources.callback(self.forwarding.worker.close)

    @property
    def bypass_key_is_on(self) -> bool:
        return self.plc is None or self.plc.handshake.signals(PlcBit.BYPASS_KEY)

    @property
    def is_loaded(self) -> bool:
        """Whether the reader has the job's recipes, and the catalog."""
        return self.inspector.has_loaded(self.jobs.labels, self.catalogs.wanted)

    def arrive(self, carton_id: int, triggered_at: float) -> Carton:
        """Every trigger comes through here, as a reject until it is proved good (rules 1 and 3)."""
        allowed_s = math.inf if self.plan.finite else self.plan.config.line.deadline_ms / 1000
        carton = Carton(
            id=carton_id,
            triggered_at=triggered_at,
            deadline=triggered_at + allowed_s,
            time=datetime.now().astimezone(),
            job=self.jobs.job,
            job_id=self.jobs.stored.id if self.jobs.stored else None,
            trace=Trace(),
            is_test=self.modes.is_testing,
            is_clock_trusted=self.clock.is_trusted,
        )
        self.counts["triggers"] += 1
        if self.plc:
            self.plc.outcomes.track(carton_id, carton.trace)
        return carton

    def take_on(self, carton: Carton) -> None:
        if self.hold and not self.plan.finite:
            carton.give_up(Code.NOT_READY, self.hold.message)
        elif bypass := self.modes.bypass:
            carton.give_up(Code.BYPASSED, f"Bypassed by {bypass.who}: {bypass.why}")
        self.flight.add(carton)

    def _number_carton(self, seen_at: float) -> Carton:
        self._last_carton_id = next_id(self._last_carton_id)
        carton = self.arrive(self._last_carton_id, seen_at)
        self.take_on(carton)
        return carton

    def abandon_cartons(self, message: str) -> None:
        self.flight.abandon(message)
        self.recorder.abandon(message)
        self._queue_records()

    def refresh(self) -> None:
        """After a command, which may have changed the job, its sign-off or the catalog."""
        self.jobs.refresh()
        self.catalogs.refresh()
        self.procedures.ask_again()
        self.procedures.step(time.monotonic(), self.jobs.stored)

    def trust_clock(self) -> None:
        self.clock.is_trusted = self._clock_was_trusted = True
        self.alarms.acknowledge("clock")

    def step(self, now: float) -> None:
        self._watch_clock()
        self.modes.step(now, self.bypass_key_is_on)
        self.flight.expire(now)
        self.capture.step(now, self._may_grab())
        self.inspector.step(now, self.jobs.labels, self.catalogs.wanted)
        self._queue_records()
        self._write_some(now)
        if self.plc:
            self.plc.step(time.monotonic())
        self.procedures.step(now, self.jobs.stored)
        self._right_of_way.claim(bool(len(self.flight)) and not self.plan.finite)
        self.night_watch.step(now)
        if self.forwarding:
            self.forwarding.step(now)

    def _watch_clock(self) -> None:
        self.clock.watch(time.time(), time.monotonic())
        if self._clock_was_trusted and not self.clock.is_trusted:
            self._clock_was_trusted = False
            self.recorder.add(
                partial(self.records.audit, STATION, CLOCK_ACTION, old=True, new=False)
            )

    def _may_grab(self) -> bool:
        """A live camera waits for nobody. A finite source waits for every stage after it."""
        if not self.plan.finite:
            return not self.is_shutting_down
        held_bytes = self.flight.frame_bytes + self.pictures.waiting_bytes
        results = self.plc.handshake.results_waiting if self.plc else 0
        has_room = len(self.flight) < 2 and held_bytes < _PREFETCH_BELOW_BYTES and results < 4
        return self.hold is None and has_room

    def _queue_records(self) -> None:
        for carton in self.flight.take_decided():
            carton.model_hashes = self.inspector.model_hashes
            self.recorder.add(carton)

    def _write_some(self, now: float) -> None:
        for carton, record in self.recorder.write_some(now):
            self._recorded(carton, record)

    def write_backlog(self) -> None:
        """All of it, or up to the first write that fails."""
        while waiting := len(self.recorder):
            self._write_some(math.inf)
            if len(self.recorder) == waiting:
                return

    def _recorded(self, carton: Carton, record: Record) -> None:
        inspection = record.inspection
        if self.plc:
            self.plc.signal(carton, record, time.monotonic())
        if carton.frame is not None:
            self.pictures.save(record.id, carton.frame, inspection.verdict != "pass")
        self.last_record_id = record.id
        self.counts[inspection.kind or "passed"] += 1
        if record.latency_ms is not None:
            self.latencies_ms.append(record.latency_ms)
        for reason in inspection.reasons:
            if reason.code in _ALARMS:
                self.alarms.note(_ALARMS[reason.code], f"{reason.message}. {reason.code.remedy}")
        self.procedures.ask_again()
        self.plan.on_record(record)
