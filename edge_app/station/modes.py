"""Bypass (rule 13) and test mode. Each ends by itself, and neither survives a restart."""

import time
from functools import partial

from edge_app.errors import UserError
from edge_app.records.writer import Writer
from edge_app.station.commands import StartBypass
from edge_app.station.recorder import Recorder
from edge_app.station.status import Bypass

TEST_MODE_S = 30 * 60
STATION = "station"
"""Who did what nobody asked for."""


class Modes:
    """A mode starts only once its audit entry is on the disk, but ends whatever the disk does."""

    def __init__(self, records: Writer, recorder: Recorder, max_bypass_minutes: float) -> None:
        self._records, self._recorder = records, recorder
        self._max_bypass_minutes = max_bypass_minutes
        self._bypass: StartBypass | None = None
        self._bypass_until = 0.0
        self._test_until: float | None = None

    @property
    def is_testing(self) -> bool:
        return self._test_until is not None

    @property
    def bypass(self) -> Bypass | None:
        if self._bypass is None:
            return None
        left = max(0.0, self._bypass_until - time.monotonic())
        return Bypass(who=self._bypass.who, why=self._bypass.why, seconds_left=round(left, 1))

    def start_bypass(self, command: StartBypass, key_is_on: bool) -> None:
        if command.minutes > self._max_bypass_minutes:
            raise UserError("A bypass lasts at most {:g} minutes", self._max_bypass_minutes)
        if not key_is_on:
            raise UserError("Turn the bypass key at the PLC first")
        if self.is_testing:
            raise UserError("End the challenge test first")
        new = {"minutes": command.minutes}
        self._records.audit(command.who, "bypass_started", new=new, why=command.why)
        self._bypass, self._bypass_until = command, time.monotonic() + 60 * command.minutes

    def end_bypass(self, who: str, why: str) -> None:
        if self._bypass is not None:
            self._bypass = None
            self._recorder.add(partial(self._records.audit, who, "bypass_ended", why=why))

    def start_test(self, who: str, why: str) -> None:
        if self._bypass is not None:
            raise UserError("End the bypass first")
        self._records.audit(who, "test_mode_started", why=why)
        self._test_until = time.monotonic() + TEST_MODE_S

    def end_test(self, who: str, why: str) -> None:
        if self.is_testing:
            self._test_until = None
            self._recorder.add(partial(self._records.audit, who, "test_mode_ended", why=why))

    def end_all(self, why: str) -> None:
        self.end_bypass(STATION, why)
        self.end_test(STATION, why)

    def step(self, now: float, key_is_on: bool) -> None:
        if now >= self._bypass_until:
            self.end_bypass(STATION, "Its time ran out")
        elif not key_is_on:
            self.end_bypass(STATION, "The key was turned off")
        if self._test_until is not None and now >= self._test_until:
            self.end_test(STATION, "Its time ran out")
