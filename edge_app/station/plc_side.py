"""The supervisor's dealings with the PLC: results out, dispositions in, and the latched stop."""

import random
import time
from collections.abc import Callable
from functools import partial

from edge_app.errors import UserError
from edge_app.judge.causes import likeliest_first
from edge_app.label.inspection import Inspection
from edge_app.label.reasons import Code
from edge_app.messages.message import Message
from edge_app.plc.handshake import Disposed, Event, Handshake, Restarted, Result, Undelivered
from edge_app.plc.interlock import Interlock, Stop
from edge_app.plc.link import Link
from edge_app.plc.registers import MAX_ID, Disposition, StationBlock, Verdict, next_id
from edge_app.plc.transport import PortBusy, Report
from edge_app.records.queries import Filter
from edge_app.records.rows import Record
from edge_app.records.state import Numbering
from edge_app.records.writer import Writer
from edge_app.station.carton_queue import Carton
from edge_app.station.modes import STATION
from edge_app.station.outcomes import OUTCOMES, Outcomes, is_reject, plc_verdict, reason_bits
from edge_app.station.read_back import values_read
from edge_app.station.shared import Shared
from edge_app.station.state import LatchedStop, PurgedTracking
from edge_app.station.worker import Post

_REJECT_OFFERED_S = 1.0
_BEATS_A_SECOND = 10
_RECALLED = 100
_STOP_ACTION = "line_stop"
_AGAINST_THE_JOB = (Code.UNEXPECTED_VALUE, Code.WRONG_LABEL)


class PlcSide:
    def __init__(self, shared: Shared) -> None:
        run, records, recorder, alarms = shared.run, shared.records, shared.recorder, shared.alarms
        self._run, self._records, self._recorder, self._alarms = run, records, recorder, alarms
        self._outcomes = Outcomes(records, recorder)
        line, latched = run.config.line, records.reader.state(LatchedStop)
        self._saved_stop = latched.stop
        self._interlock = Interlock(
            line.stop_after_rejects, line.confirm_rejects_s, self._saved_stop
        )
        self.handshake = self._resume(latched.after_record)
        self.undelivered = 0
        self.received_at = 0.0
        """When the link got the block that is being acted on."""
        self.block = StationBlock()
        self._on_event: Callable[[PlcSide, Event], None] = lambda *_: None
        self._stepped_at: float | None = None
        self._link = Link(run.config.plc)
        if self._link.error and not self._is_worth_waiting_for():
            self._link.close()
            raise UserError(
                "The PLC cannot be reached: {}. Check the plc section of the config, or run with "
                "--no-plc",
                self._link.error,
            )

    def _is_worth_waiting_for(self) -> bool:
        """A missing adapter is outwaited, but not another station."""
        return not isinstance(self._link.error, PortBusy)

    def _resume(self, counted_after: int) -> Handshake:
        """Pick up the PLC's numbering where the last record left it, so that no ID goes amiss."""
        reader, follows = self._records.reader, self._run.plc_numbers_cartons
        numbering = reader.state(Numbering) if follows else Numbering()
        last_id = numbering.last_id
        if numbering.plc_boot_id is not None and reader.last_id() > numbering.after_record:
            last_id = reader.last_carton_id()
            latest = reader.search(Filter(after_id=numbering.after_record), _RECALLED)
            settled = max(counted_after, reader.state(PurgedTracking).up_to_record)
            for detail in reversed(latest):
                self._outcomes.recall(detail)
                if detail.record.id > counted_after and not detail.record.is_test:
                    self._count(detail.record.inspection)
                is_bad = detail.record.inspection.kind in ("wrong", "unreadable")
                if is_bad and detail.outcome is None and detail.record.id > settled:
                    self._interlock.expect_reject(detail.record.carton_id)
        timeout_s = self._run.config.plc.heartbeat_timeout_ms / 1000
        session_id = random.randint(1, MAX_ID)
        return Handshake(session_id, timeout_s, follows, numbering.plc_boot_id, last_id)

    def start(self, post: Post, on_event: Callable[["PlcSide", Event], None]) -> None:
        self._on_event = on_event
        self._link.start(lambda report: post(partial(self._receive, report, time.monotonic())))

    def close(self) -> None:
        self._link.close()

    @property
    def stop(self) -> Stop | None:
        return self._interlock.stop

    @property
    def rejects_in_a_row(self) -> int:
        return self._interlock.rejects_in_a_row

    def problem(self, now: float) -> str | None:
        if not self.handshake.is_up(now):
            why = self._link.error or "its heartbeat does not change: check that its program runs"
            return Message("The link to the PLC is down: {}", why)
        if self._run.plc_numbers_cartons and self.handshake.plc.trigger_id > MAX_ID:
            return Message(
                "The PLC's trigger_id has run past {}: its program must wrap it to 1", MAX_ID
            )
        return None

    def track(self, carton: Carton) -> None:
        self._outcomes.track(carton.id, carton.trace)

    def _receive(self, report: Report, received_at: float) -> None:
        self.received_at = received_at
        self._handle(self.handshake.receive(report))

    def _handle(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Undelivered):
                self._undelivered(event.result)
            elif isinstance(event, Disposed):
                self._disposed(event.carton_id, event.disposition)
            else:
                self._on_event(self, event)

    def restarted(self, event: Restarted) -> None:
        self._interlock.forget_cartons()
        if self._run.plc_numbers_cartons:
            self._outcomes.forget()
            self._recorder.add(partial(note_numbering, self._records, event))

    def flush(self) -> None:
        self._handle(self.handshake.flush())
        self._interlock.forget_cartons()

    def purged(self) -> None:
        self.flush()
        self._recorder.add(partial(_store_purge, self._records))

    def signal(self, carton: Carton, record: Record, now: float) -> None:
        """Takes the committed record, so nothing else can be signalled (rule 6)."""
        verdict = plc_verdict(record.inspection)
        carton.trace.was_rejected = is_reject(verdict)
        self._outcomes.write(carton.trace)
        if not record.is_test:
            self._count(record.inspection)
        if not carton.is_known_to_plc:
            return
        expires_at = carton.deadline
        if is_reject(verdict):
            expires_at = max(expires_at, now + _REJECT_OFFERED_S)
            if carton.trace.outcome is None:
                self._interlock.expect_reject(carton.id)
        bits = reason_bits(record.inspection)
        values = values_read(record.inspection) if self._run.config.plc.read_back else {}
        result = Result(record.carton_id, verdict, bits, expires_at, values)
        self._handle(self.handshake.submit(result))

    def _count(self, inspection: Inspection) -> None:
        differences = (why.message for why in inspection.reasons if why.code in _AGAINST_THE_JOB)
        cause = next((reason.code for reason in likeliest_first(inspection)), None)
        self._interlock.judged(plc_verdict(inspection), frozenset(differences), cause)

    def _undelivered(self, result: Result) -> None:
        self.undelivered += 1
        if not self._run.plc_numbers_cartons:
            self._interlock.forget_carton(result.carton_id)
        trace = self._outcomes.of(result.carton_id)
        if result.verdict == Verdict.PASS and trace and trace.outcome is None:
            self._outcomes.note(result.carton_id, "late")
            self._alarms.note(
                "late", Message("The PLC did not confirm carton {}'s pass", result.carton_id)
            )

    def _disposed(self, carton_id: int, disposition: int) -> None:
        if not self._outcomes.is_news(carton_id, disposition):
            return
        trace = self._outcomes.of(carton_id)
        self._interlock.disposed(carton_id, disposition, trace is not None and trace.was_rejected)
        # First: once the outcome is stored, a restart would not hear of it again.
        self._save_stop()
        self._outcomes.note(carton_id, OUTCOMES[disposition])
        if disposition == Disposition.LOST:
            self._alarms.note(
                "carton_lost", Message("Carton {} left the belt unseen: find it", carton_id)
            )

    def step(self, now: float) -> None:
        self._handle(self.handshake.expire(now))
        if self.handshake.is_up(now):
            self._interlock.watch(
                self.handshake.plc.bits, min(now - (self._stepped_at or now), 0.1)
            )
        self._stepped_at = now
        self._save_stop()

    def _save_stop(self) -> None:
        if self.stop is not None and self._saved_stop is None:
            self._saved_stop = self.stop
            self._recorder.add(partial(_store_stop, self._records, None, self.stop, STATION, ""))

    def reset_stop(self, who: str, why: str) -> None:
        stop = self.stop
        if stop is None:
            raise UserError("The line is not stopped")
        if len(self._recorder) and self._recorder.problem:
            raise UserError("The reset cannot be recorded: {}", self._recorder.problem)
        self._interlock.reset()
        self._saved_stop = None
        self._recorder.add(partial(_store_stop, self._records, stop, None, who, why))

    def publish(self, beat_at: float | None, **words: int) -> None:
        """Send the station's block to the PLC. With no `beat_at`, the heartbeat does not change."""
        beats = self.block.heartbeat if beat_at is None else next_id(int(beat_at * _BEATS_A_SECOND))
        rejects = min(self.rejects_in_a_row, MAX_ID)
        state = StationBlock(heartbeat=beats, consecutive_rejects=rejects, **words)
        self.block = self.handshake.block(state)
        result = self.handshake.result or Result(0, Verdict.NONE)
        self._link.offer(self.block, result.expires_at, result.values)


def _store_stop(records: Writer, old: Stop | None, new: Stop | None, who: str, why: str) -> None:
    before, after = (stop and stop.model_dump() for stop in (old, new))
    with records.together():
        records.audit(who, _STOP_ACTION, old=before, new=after, why=why)
        records.store(LatchedStop(stop=new, after_record=records.reader.last_id()))


def _store_purge(records: Writer) -> None:
    records.store(PurgedTracking(up_to_record=records.reader.last_id()))


def note_numbering(records: Writer, restart: Restarted | None) -> None:
    """Later records are numbered by this start of the PLC, or with None by the station."""
    boot_id, last_id = (restart.boot_id, restart.last_id) if restart else (None, 0)
    if restart or records.reader.state(Numbering).plc_boot_id is not None:
        new = Numbering(plc_boot_id=boot_id, last_id=last_id, after_record=records.reader.last_id())
        with records.together():
            records.store(new)
            records.restart_sequence(
                "The PLC started" if restart else "The station numbers cartons"
            )
