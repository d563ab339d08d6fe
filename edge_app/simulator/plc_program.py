"""The PLC's half of the handshake, as in installer/labelgate_plc.st. It does no I/O."""

import math
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from edge_app.plc.registers import (
    MAP_VERSION,
    MAX_ID,
    Disposition,
    PlcBit,
    PlcBlock,
    StationBit,
    StationBlock,
    Verdict,
    next_id,
)

STATION_WATCHDOG_S = 2.0
_BEAT_EVERY_S = 0.02


@dataclass
class Tracked:
    """A carton between the camera and the rejector."""

    id: int
    triggered_at: float
    name: str = ""
    is_bad: bool | None = None
    """The truth, where the belt knows it."""
    verdict: Verdict = Verdict.NONE
    answered_at: float | None = None
    is_answerable: bool = True
    disposition: Disposition | None = None

    @property
    def has_escaped(self) -> bool:
        went_on = self.disposition in (Disposition.PASSED_EXIT, Disposition.REJECT_FAILED)
        return bool(self.is_bad) and went_on


class PlcProgram:
    def __init__(
        self, travel_s: float, on_exit: Callable[[Tracked], None], last_id: int = 0
    ) -> None:
        """`travel_s` is the time from the camera to the rejector."""
        self.bits = PlcBit.ENABLE | PlcBit.LINE_RUNNING | PlcBit.BYPASS_KEY
        self.rejector_works = True
        self.on_belt: list[Tracked] = []
        self._travel_s, self._on_exit = travel_s, on_exit
        self._own = PlcBlock()
        self.restart(last_id)

    def restart(self, last_id: int = 0) -> None:
        """Cartons on the belt are forgotten, and so rejected."""
        boot_id = next_id(self._own.boot_id) if self._own.boot_id else random.randint(1, MAX_ID)
        self._own = PlcBlock(boot_id=boot_id, trigger_id=last_id)
        self.station = StationBlock(map_version=0)
        self._beat_at = self._station_beat_at = -math.inf
        self._dispositions: deque[tuple[int, Disposition]] = deque(maxlen=512)
        for carton in self.on_belt:
            self._on_exit(replace(carton, disposition=Disposition.REJECT_CONFIRMED))
        self.on_belt = []

    def is_alive(self, now: float) -> bool:
        is_ours = (self.station.map_version, self.station.plc_boot_id) == (
            MAP_VERSION,
            self._own.boot_id,
        )
        return is_ours and now - self._station_beat_at < STATION_WATCHDOG_S

    def signals(self, bit: StationBit) -> bool:
        return bool(self.station.bits & bit)

    def may_feed(self, now: float) -> bool:
        is_ready = self.signals(StationBit.READY) and not self.signals(StationBit.OWN_IDS)
        return is_ready and self.is_alive(now)

    def trigger(self, now: float, name: str = "", is_bad: bool | None = None) -> Tracked:
        self._own = self._own._replace(trigger_id=next_id(self._own.trigger_id))
        self.on_belt.append(Tracked(self._own.trigger_id, now, name, is_bad))
        return self.on_belt[-1]

    def command(self, command: int, argument: int = 0) -> int:
        """Returns the sequence number that the station will echo."""
        sequence = next_id(self._own.command_sequence)
        self._own = self._own._replace(
            command_sequence=sequence, command=command, argument=argument
        )
        return sequence

    def lose(self, carton: Tracked) -> None:
        """Somebody lifts it off the belt."""
        self._leave(carton, Disposition.LOST)

    def receive(self, block: StationBlock, now: float) -> None:
        self.scan(now)
        if block.session_id != self.station.session_id:
            self._own = self._own._replace(acknowledged_id=0)
            for carton in self.on_belt:
                carton.verdict, carton.is_answerable = Verdict.NONE, False
        elif block.heartbeat != self.station.heartbeat:
            self._station_beat_at = now
        self.station = block
        if self._dispositions and block.disposition_id == self._dispositions[0][0]:
            self._dispositions.popleft()
        is_offered = (
            self.signals(StationBit.RESULT_VALID) and block.plc_boot_id == self._own.boot_id
        )
        if is_offered and block.result_id != self._own.acknowledged_id:
            self._take_result(block, now)

    def _take_result(self, block: StationBlock, now: float) -> None:
        if block.verdict == Verdict.PASS and not self.is_alive(now):
            return
        self._own = self._own._replace(acknowledged_id=block.result_id)
        if self.signals(StationBit.OWN_IDS):
            self.on_belt.append(Tracked(block.result_id, now))
        for carton in self.on_belt:
            if carton.id == block.result_id and carton.is_answerable:
                carton.verdict, carton.answered_at = Verdict(block.verdict), now
                carton.is_answerable = False

    def scan(self, now: float) -> None:
        if now - self._beat_at >= _BEAT_EVERY_S:
            self._own, self._beat_at = (
                self._own._replace(heartbeat=next_id(self._own.heartbeat)),
                now,
            )
        while self.on_belt and now - self.on_belt[0].triggered_at >= self._travel_s:
            self._leave(self.on_belt[0], self._at_rejector(self.on_belt[0]))

    def _at_rejector(self, carton: Tracked) -> Disposition:
        is_bypassed = carton.verdict == Verdict.BYPASSED and PlcBit.BYPASS_KEY in self.bits
        if carton.verdict == Verdict.PASS or is_bypassed:
            return Disposition.PASSED_EXIT
        return Disposition.REJECT_CONFIRMED if self.rejector_works else Disposition.REJECT_FAILED

    def _leave(self, carton: Tracked, disposition: Disposition) -> None:
        self.on_belt.remove(carton)
        carton.disposition = disposition
        self._dispositions.append((carton.id, disposition))
        self._on_exit(carton)

    def block(self) -> PlcBlock:
        carton_id, disposition = self._dispositions[0] if self._dispositions else (0, 0)
        return self._own._replace(
            bits=int(self.bits), disposition_id=carton_id, disposition=int(disposition)
        )
