"""A running station's state, moved on one step at a time by the supervisor's loop."""

import logging
import math
import time
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime
from functools import partial

from edge_app.errors import UserError
from edge_app.judge.any_layout import STAND_IN
from edge_app.label.base import View
from edge_app.label.reasons import Code
from edge_app.messages.message import Message, as_json
from edge_app.plc.registers import PlcBit
from edge_app.records.database import StorageError
from edge_app.records.rows import Record
from edge_app.station import readiness
from edge_app.station.barcode_trend import BarcodeTrends
from edge_app.station.cameras import views_of
from edge_app.station.carton_flow import CartonFlow
from edge_app.station.carton_queue import Carton, Trace
from edge_app.station.catalogs import Catalogs
from edge_app.station.clock import distrust_clock, resume_clock
from edge_app.station.commands import StartBypass
from edge_app.station.frames import SharedFrame
from edge_app.station.jobs import Jobs
from edge_app.station.modes import STATION, Modes
from edge_app.station.plc_dialogue import PlcDialogue
from edge_app.station.plc_side import PlcSide, note_numbering
from edge_app.station.quality import challenge
from edge_app.station.quality.procedures import FIRST_CARTON, Procedures, read_procedures
from edge_app.station.quality.unchecked import AcceptedTexts, Texts, described, open_texts
from edge_app.station.readers import Workload
from edge_app.station.readiness import Facts
from edge_app.station.set_up import SetUp
from edge_app.station.shared import Shared
from edge_app.station.status import AlarmCode, Hold, Status

log = logging.getLogger(__name__)

_LOOK_EVERY_S = 1.0
_LINK_GRACE_S = 3
_UNSEEN = "The station heard of this carton only after it had passed the camera"
_UNTAUGHT = "No label has been taught yet: teach one"


class Line:
    """Its parts are its own: others ask it for a change, or for its status."""

    _plc_side: type[PlcSide] = PlcSide

    def __init__(self, shared: Shared) -> None:
        run, records, recorder = shared.run, shared.records, shared.recorder
        self._run, self._records, self._recorder = run, records, recorder
        self._alarms = shared.alarms
        self._started_at = time.monotonic()
        self._is_shutting_down = False
        # First, so that the reader's process loads the models while this one loads the recipes.
        self._flow = CartonFlow(shared, self._arrive, self._decided, self._recorded)
        self._jobs = Jobs(records, recorder, run.job)
        self._set_up = SetUp(run.folder, records, self._jobs.job)
        recipes = [label.recipe for label in self._set_up.labels]
        self._catalogs = Catalogs(run, records, recipes + [STAND_IN] * self._is_any_layout)
        self._modes = Modes(records, recorder, run.config.line.max_bypass_minutes)
        self._clock, self._clock_was_trusted = resume_clock(records.reader), True
        self._procedures, self._accepted = Procedures(), AcceptedTexts()
        self._barcodes = BarcodeTrends()
        self._unreadable: str | None = None
        self._look_at = self._ask_at = 0.0
        self._announced: str | None = "starting"
        self._dialogue = PlcDialogue(shared, self._flow, self._jobs, self._arrive, self.refresh)
        self._plc = self._plc_side(shared) if run.has_plc else None
        if self._plc:
            shared.resources.callback(self._plc.close)
        records.start_run(run.config.name)
        if not run.plc_numbers_cartons:
            note_numbering(records, None)
        if self._plc:
            self._plc.start(shared.post, self._dialogue.hear)

    # Readiness

    def _facts(self, now: float) -> Facts:
        flow, plc, procedures = self._flow, self._plc, self._procedures
        camera, reader = flow.worst_camera(self._jobs.job, now), flow.reader(now)
        return Facts(
            is_shutting_down=self._is_shutting_down,
            is_starting="starting" in (camera.health, reader.health),
            is_enabled=self._plc_signals(PlcBit.ENABLE),
            is_bypassed=self._modes.bypass is not None,
            is_testing=self._modes.is_testing,
            is_changing_job=not flow.readers.has_loaded(self._workload),
            is_clock_trusted=self._clock.is_trusted,
            storage=self._recorder.fault or self._unreadable,
            camera=camera.problem,
            reader=reader.problem,
            link=plc.problem(now) if plc else None,
            stop=(plc.stop if plc else None) or procedures.stop,
            no_job=self._no_job() if self._set_up.labels or self._is_any_layout else _UNTAUGHT,
            recipe=self._set_up.problem,
            set_up=self._set_up.doubt,
            catalog=self._catalogs.problem or flow.readers.loaded.catalog_problem,
            sign_off=self._awaited_choice() or procedures.sign_off,
            has_all_test_cartons=procedures.has_all_test_cartons,
        )

    def _hold(self, facts: Facts) -> Hold | None:
        return readiness.hold(facts)

    def _no_job(self) -> str | None:
        return self._jobs.problem or self._misfit()

    def _misfit(self) -> str | None:
        """The config may have changed since the job was started."""
        try:
            views_of(self._jobs.job, self._run.config)
        except UserError as error:
            return Message("The job does not fit the cameras. {}", error)
        return None

    def _unchecked(self) -> Texts:
        readers, jobs = self._flow.readers, self._jobs
        if jobs.problem or not readers.has_loaded(self._workload):
            return {}
        recipes = (label.recipe for label in self._set_up.labels)
        by_catalog = readers.loaded.settled_by_catalog
        return open_texts(jobs.job, recipes, by_catalog, self._accepted.of(jobs.stored))

    def _awaited_choice(self) -> Hold | None:
        if not (texts := self._unchecked()):
            return None
        template = "{}. Accept that at the screen or with `labelgate job accept`"
        return Hold(code="unchecked_text", message=Message(template, described(texts)))

    def _plc_signals(self, bit: PlcBit) -> bool:
        return self._plc is None or self._plc.handshake.signals(bit)

    @property
    def _is_any_layout(self) -> bool:
        return self._jobs.job.any_layout is not None

    @property
    def _workload(self) -> Workload:
        set_up = self._set_up
        return Workload(
            set_up.generation,
            self._catalogs.wanted,
            self._is_any_layout,
            len(self._jobs.job.recipes),
            set_up.labels,
            set_up.applied,
        )

    def publish(self, now: float) -> Hold | None:
        """Tell the PLC and the alarm list how things stand. Returns why Ready is low."""
        facts = self._facts(now)
        held = self._hold(facts)
        lasting = readiness.lasting_alarms(facts)
        lasting["catalog"] = lasting["catalog"] or self._catalogs.refusal
        lasting["gpu"] = self._flow.readers.loaded.lost_gpu
        lasting["barcode_quality"] = self._barcodes.warning
        if now - self._started_at < _LINK_GRACE_S:
            lasting["plc"] = None
        for code, message in lasting.items():
            self._alarms.follow(code, message)
        if self._plc:
            self._dialogue.tell(self._plc, facts, held, self._procedures.test_due, now)
        self._announce(held)
        return held

    def _announce(self, held: Hold | None) -> None:
        if (code := held.code if held else None) != self._announced:
            self._announced = code
            log.info("%s", Message("Not ready. {}", held.message) if held else "Ready")

    def status(self, now: float) -> Status:
        facts, flow, plc, stored = self._facts(now), self._flow, self._plc, self._jobs.stored
        held, deadline_s = self._hold(facts), self._run.pace.deadline_s
        return Status(
            state=readiness.state(facts, held),
            ready=held is None,
            hold=held,
            job=None if facts.no_job else self._jobs.job,
            job_id=stored.id if stored else None,
            job_pending=facts.is_changing_job,
            recipes=tuple(self._set_up.applied),
            edited_recipes=self._set_up.edited,
            unchecked=self._unchecked(),
            camera=flow.worst_camera(self._jobs.job, now).health,
            cameras={n: flow.camera(e, now).health for n, e in flow.cameras.all.items() if n},
            reader=flow.reader(now).health,
            plc="down" if facts.link else "ok" if plc else "unused",
            storage="down" if facts.storage else "ok",
            alarms=self._alarms.listed,
            stop=facts.stop,
            bypass=self._modes.bypass,
            test_mode=facts.is_testing,
            test_due=self._procedures.test_due,
            counts=flow.counts,
            consecutive_rejects=plc.rejects_in_a_row if plc else 0,
            queue_depth=len(flow),
            deadline_ms=round(1000 * deadline_s) if math.isfinite(deadline_s) else None,
            latency_p99_ms=flow.latency_p99_ms,
            last_record_id=flow.last_record_id,
            last_pictured_id=flow.pictures.last_saved_id,
            undelivered=plc.undelivered if plc else 0,
            from_plc=plc.handshake.plc._asdict() if plc else {},
            to_plc=plc.block._asdict() if plc else {},
            barcode_quality=self._barcodes.weakest(),
            simulated=self._run.simulated,
        )

    # The loop

    def step(self, now: float) -> None:
        self._watch_clock()
        self._modes.step(now, self._plc_signals(PlcBit.BYPASS_KEY))
        self._recorder.watch_files()
        self._flow.step(now, self._workload, self._jobs.job, self._may_grab(now))
        if self._plc:
            self._plc.step(time.monotonic())
        if now >= self._look_at:
            self._look_at = now + _LOOK_EVERY_S
            self._set_up.watch()
            self._catalogs.refresh()
        if now >= self._ask_at:
            self._follow_database(now)

    def _watch_clock(self) -> None:
        self._clock.watch(time.time(), time.monotonic())
        if self._clock_was_trusted and not self._clock.is_trusted:
            self._clock_was_trusted = False
            self._recorder.add(partial(distrust_clock, self._records))

    def _may_grab(self, now: float) -> bool:
        """A live camera waits for nobody."""
        return not self._is_shutting_down

    def refresh(self) -> None:
        """After a command, which may have changed the job, its sign-off or the catalog."""
        self._catalogs.refresh()
        self._follow_database(time.monotonic())

    def _follow_database(self, now: float) -> None:
        self._ask_at = now + _LOOK_EVERY_S
        try:
            if self._jobs.refresh():
                self.end_test(STATION, "The job changed")
                self._set_up.reload(self._jobs.job)
            self._procedures = self._follow_procedures()
            self._accepted = self._records.reader.state(AcceptedTexts)
            self._unreadable = None
        except StorageError as error:
            self._unreadable = str(error)

    def _follow_procedures(self) -> Procedures:
        if not challenge.settle(self._records, self._modes.is_testing):
            self._modes.end_test(STATION, "The challenge test is over")
        signs_all = self._run.config.line.sign_off_all_jobs
        return read_procedures(self._records.reader, self._jobs.stored, signs_all)

    @property
    def has_started(self) -> bool:
        return self._flow.reader(time.monotonic()).health == "ok"

    @property
    def is_inspecting(self) -> bool:
        """Whether a carton on a belt awaits its verdict."""
        return bool(len(self._flow))

    @property
    def is_finished(self) -> bool:
        """Whether it has been told to stop or has no more cartons, and none is under way."""
        is_told = self._plc is None or not self._plc.handshake.results_waiting
        is_ending = self._is_shutting_down or self._flow.cameras.has_ended
        return is_ending and self._flow.is_drained and is_told

    def raise_if_fatal(self) -> None:
        """A live station waits for any fault to be mended, except models that never worked."""
        if not self._is_shutting_down and (
            why := self._flow.reader_failure(self._run.pace.patience_s)
        ):
            raise UserError("The reader cannot start: {}", why)

    def begin_shutdown(self) -> None:
        self._is_shutting_down = True

    def shut_down(self) -> None:
        """However the loop ended, every trigger gets its record and the PLC sees Ready fall."""
        self._is_shutting_down = True
        self._modes.end_all("The station stopped")
        self._flow.abandon("The station stopped")
        if self._plc:
            self._plc.flush()
        self.publish(time.monotonic())
        self._flow.write_backlog()

    # Cartons

    def _arrive(self, carton_id: int, triggered_at: float, is_missed: bool = False) -> Carton:
        """Every trigger comes through here, as a reject until it is proved good (rules 1 and 3)."""
        stored = self._jobs.stored
        carton = Carton(
            id=carton_id,
            triggered_at=triggered_at,
            deadline=triggered_at + self._run.pace.deadline_s,
            time=datetime.now().astimezone(),
            job=self._jobs.job,
            job_id=stored.id if stored else None,
            trace=Trace(),
            views={} if self._misfit() else views_of(self._jobs.job, self._run.config),
            heard_at=time.monotonic(),
            is_test=self._modes.is_testing,
            is_clock_trusted=self._clock.is_trusted,
        )
        if is_missed:
            carton.give_up(Code.MISSED_TRIGGER, _UNSEEN)
        elif held := self._refusal():
            carton.give_up(Code.NOT_READY, held.message)
        elif bypass := self._modes.bypass:
            carton.give_up(Code.BYPASSED, Message("Bypassed by {}: {}", bypass.who, bypass.why))
        if self._plc:
            self._plc.track(carton)
        self._flow.add(carton)
        return carton

    def _refusal(self) -> Hold | None:
        """Why a carton that arrives now is not inspected."""
        return self._hold(self._facts(time.monotonic()))

    def _may_be_first(self, carton: Carton) -> bool:
        stored = self._jobs.stored
        is_of_job = stored is not None and carton.job_id == stored.id
        return self._procedures.awaits_first_carton and is_of_job and carton.is_production_pass

    def _decided(self, carton: Carton) -> None:
        """A carton close behind the job's first good one must not leave before its approval."""
        if self._may_be_first(carton) and (
            self._procedures.sign_off or any(map(self._may_be_first, self._recorder.cartons))
        ):
            carton.reject(Code.NOT_READY, FIRST_CARTON.message)

    def _recorded(self, carton: Carton, record: Record) -> None:
        if self._may_be_first(carton) and record.inspection.verdict == "pass":
            self._procedures = replace(self._procedures, sign_off=FIRST_CARTON)
        if self._plc:
            self._plc.signal(carton, record, time.monotonic())
        if record.is_test or self._procedures.awaits_first_carton:
            self._ask_at = 0.0
        self._barcodes.add(record, (label.recipe for label in self._set_up.labels))
        self._run.on_record(record)

    # Commands

    def preview(self, camera: View, reply: Future[SharedFrame]) -> None:
        self._flow.cameras.preview(camera, reply)

    def reload(self, models_too: bool = False) -> None:
        self._set_up.reload(self._jobs.job, models_too)

    def take_up_recipes(self, who: str, why: str, confirm: bool) -> None:
        """With `confirm`, the person vouches for whatever could not be proved."""
        self.reload()
        if problem := self._set_up.problem:
            raise UserError(problem)
        doubt = self._set_up.doubt if confirm else None
        versions = {name: applied.version for name, applied in self._set_up.applied.items()}
        self._records.audit(
            who, "recipes_reloaded", old=doubt and as_json(doubt), new=versions, why=why
        )
        if confirm:
            self._set_up.confirm()

    def reset_stop(self, who: str, why: str) -> None:
        if self._plc and self._plc.stop:
            self._plc.reset_stop(who, why)
        else:
            challenge.release(self._records, who, why)
        if not challenge.unreleased_failure(self._records.reader):
            self._alarms.acknowledge("stop")

    def acknowledge(self, code: AlarmCode, who: str, why: str) -> None:
        self._alarms.acknowledge(code)
        # By way of the backlog, so that a full disk's alarm can be acknowledged too.
        self._recorder.add(partial(self._records.audit, who, "alarm_acknowledged", code, why=why))

    def trust_clock(self) -> None:
        self._clock.is_trusted = self._clock_was_trusted = True
        self._alarms.acknowledge("clock")

    def start_bypass(self, command: StartBypass) -> None:
        self._modes.start_bypass(command, self._plc_signals(PlcBit.BYPASS_KEY))

    def end_bypass(self, who: str, why: str) -> None:
        self._modes.end_bypass(who, why)

    @property
    def plc_confirms_rejects(self) -> bool:
        return self._plc is not None and self._run.config.line.confirm_rejects_s is not None

    def start_test(self, who: str, why: str) -> None:
        if problem := readiness.bars_a_test(self._facts(time.monotonic())):
            raise UserError(problem)
        self._modes.start_test(who, why)

    def end_test(self, who: str, why: str) -> None:
        """No test carton is left in flight, where it could pass with nobody to notice."""
        if self._modes.is_testing:
            self._modes.end_test(who, why)
            self._flow.reject_test_cartons("The challenge test ended")
            self._flow.write_backlog()
