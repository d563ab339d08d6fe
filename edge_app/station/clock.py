"""Whether the wall clock can be believed. Deadlines never use it; date checks do."""

import time

from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.writer import Writer
from edge_app.station.modes import STATION
from edge_app.station.state import ClockTrust

_ACTION = "clock_trusted"
JUMP_S = 30.0
# A box with no clock battery starts in 1970, or on the day that its system was built.
_EARLIEST = 1_767_225_600  # 2026-01-01 UTC


class ClockWatch:
    """All arguments are seconds: `wall` since 1970, `now` on the monotonic clock."""

    def __init__(self, wall: float, now: float, latest_record: float, was_trusted: bool) -> None:
        self._offset = wall - now
        self.is_trusted = was_trusted and wall >= max(_EARLIEST, latest_record - JUMP_S)

    def watch(self, wall: float, now: float) -> None:
        if abs(wall - now - self._offset) > JUMP_S:
            self.is_trusted = False
        self._offset = wall - now


def resume_clock(reader: Reader | None) -> ClockWatch:
    trust = reader.state(ClockTrust) if reader else ClockTrust()
    latest = reader.search(Filter(), 1) if reader else []
    # A person's word outweighs a record that was made while the clock ran ahead.
    counts = latest and latest[0].record.id != trust.confirmed_after_record
    floor = latest[0].record.time.timestamp() if counts else 0.0
    return ClockWatch(time.time(), time.monotonic(), floor, trust.is_trusted)


def distrust_clock(records: Writer) -> None:
    with records.together():
        records.audit(STATION, _ACTION, old=True, new=False)
        records.store(ClockTrust(is_trusted=False))


def confirm_clock(records: Writer, who: str, why: str) -> None:
    last_id = records.reader.last_id()
    with records.together():
        records.audit(who, _ACTION, f"after record {last_id}", new=True, why=why)
        records.store(ClockTrust(confirmed_after_record=last_id))
