"""Whether the wall clock can be believed. Deadlines never use it; date checks do."""

import time

from edge_app.records.reader import Reader
from edge_app.records.writer import Writer

CLOCK_ACTION = "clock_trusted"
"""In the audit trail, which is how doubt survives a restart."""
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
    entry = reader.latest_audit(CLOCK_ACTION) if reader else None
    latest = reader.latest_records(1) if reader else []
    was_trusted = entry is None or entry.new is True
    # A person's word outweighs a record that was made while the clock ran ahead.
    is_vouched_for = bool(entry and latest and entry.subject == f"after record {latest[0].id}")
    floor = latest[0].time.timestamp() if latest and not is_vouched_for else 0.0
    return ClockWatch(time.time(), time.monotonic(), floor, was_trusted)


def confirm_clock(records: Writer, who: str, why: str) -> None:
    subject = f"after record {records.reader.last_id()}"
    records.audit(who, CLOCK_ACTION, subject, new=True, why=why)
