"""What the line does on the PLC's triggers and commands, and what it tells the PLC of itself."""

import time
from collections.abc import Callable

from edge_app.errors import UserError
from edge_app.messages.message import Message
from edge_app.plc.handshake import Commanded, Event, Missed, Restarted, Triggered
from edge_app.plc.registers import PlcCommand, StationBit
from edge_app.station import readiness
from edge_app.station.carton_flow import CartonFlow
from edge_app.station.carton_queue import Carton
from edge_app.station.jobs import Jobs
from edge_app.station.plc_jobs import PLC, PlcJobs
from edge_app.station.plc_side import PlcSide
from edge_app.station.quality import challenge
from edge_app.station.readiness import Facts
from edge_app.station.shared import Shared
from edge_app.station.status import Hold


class PlcDialogue:
    def __init__(
        self,
        shared: Shared,
        flow: CartonFlow,
        jobs: Jobs,
        arrive: Callable[[int, float, bool], Carton],
        on_command: Callable[[], None],
    ) -> None:
        """`arrive` starts a carton from its ID, its time and whether it has already gone by."""
        self._run, self._records, self._alarms = shared.run, shared.records, shared.alarms
        self._flow, self._jobs, self._plc_jobs = flow, jobs, PlcJobs(shared, jobs)
        self._arrive, self._on_command = arrive, on_command
        self._is_loading_job = False

    def hear(self, plc: PlcSide, event: Event) -> None:
        now = time.monotonic()
        if isinstance(event, Triggered):
            self._flow.queue.note_trigger(event.earliest)
            # A wired camera has its picture already, however long the loop took to hear of it.
            heard_at = plc.received_at if self._run.is_camera_wired else now
            is_gone = heard_at - event.earliest > self._run.config.line.picture_window_ms / 1000
            self._arrive(event.carton_id, event.earliest, is_gone).grams = event.grams
        elif isinstance(event, Missed):
            for carton_id in event.carton_ids:
                self._arrive(carton_id, now, True).is_known_to_plc = False
        elif isinstance(event, Restarted):
            self._flow.abandon("The PLC restarted")
            plc.restarted(event)
        elif isinstance(event, Commanded):
            if not event.was_standing:
                self._obey(plc, event)
            self._plc_jobs.account_for(event, plc.handshake.plc.boot_id)
            self._on_command()

    def _obey(self, plc: PlcSide, event: Commanded) -> None:
        try:
            if event.command == PlcCommand.LOAD_JOB:
                self._plc_jobs.load(event.argument, event.expected)
                self._is_loading_job = True
                return
            if event.command == PlcCommand.END_JOB:
                self._plc_jobs.end()
            elif event.command == PlcCommand.RESET_STOP:
                if not plc.stop and challenge.unreleased_failure(self._records.reader):
                    raise UserError("only a person releases the line after a failed test")
                plc.reset_stop(PLC, "Reset at the PLC")
            elif event.command == PlcCommand.FLUSH:
                self._flow.abandon("The PLC purged its tracking")
                plc.purged()
            else:
                raise UserError("there is no command {}", event.command)
            plc.handshake.finish_command(True)
        except UserError as error:
            self._alarms.note("job", Message("The PLC's command failed: {}", error))
            plc.handshake.finish_command(False)

    def tell(
        self, plc: PlcSide, facts: Facts, held: Hold | None, is_test_due: bool, now: float
    ) -> None:
        has_failed = bool(facts.no_job or facts.recipe)
        is_loaded, stored = not (has_failed or facts.is_changing_job), self._jobs.stored
        if self._is_loading_job and (has_failed or is_loaded):  # Rule 10.
            self._is_loading_job = False
            plc.handshake.finish_command(is_loaded)
        bits = readiness.station_bits(facts, held) | {
            StationBit.BUSY: bool(len(self._flow)),
            StationBit.WARNING: any(not alarm.acknowledged for alarm in self._alarms.listed),
            StationBit.TEST_DUE: is_test_due,
            StationBit.OWN_IDS: not self._run.plc_numbers_cartons,
        }
        plc.publish(
            now if readiness.is_beating(facts) else None,
            bits=sum(int(bit) for bit, is_set in bits.items() if is_set),
            job_number=(stored.number or 0) if stored and is_loaded else 0,
            offline_reason=int(readiness.offline_reason(held)),
            queue_depth=len(self._flow) % 32768,
        )
