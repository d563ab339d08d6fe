"""The two blocks of 16-bit words that the station and the PLC exchange (docs/registers.md).

Every value lies in 0..32767, so a PLC may declare the words signed. Zero never means "good".
"""

from enum import IntEnum, IntFlag
from typing import NamedTuple

MAP_VERSION = 1
MAX_ID = 32767


class PlcBit(IntFlag):
    ENABLE = 1
    LINE_RUNNING = 2
    BIN_FULL = 4
    AIR_LOW = 8
    BYPASS_KEY = 16


class StationBit(IntFlag):
    ONLINE = 1
    READY = 2
    BUSY = 4
    RESULT_VALID = 8
    FAULT = 16
    WARNING = 32
    STOP_REQUEST = 64
    TEST_MODE = 128
    TEST_DUE = 256
    BYPASS = 512
    OWN_IDS = 1024


class Verdict(IntEnum):
    NONE = 0
    PASS = 1
    FAIL = 2
    UNREADABLE = 3
    NOT_INSPECTED = 4
    BYPASSED = 5


class ReasonBit(IntFlag):
    UNREADABLE = 1
    WRONG = 2
    NO_IMAGE = 4
    OVERLOAD = 8
    LATE = 16
    MISSED_TRIGGER = 32
    NOT_READY = 64
    STATION_FAULT = 128


class PlcCommand(IntEnum):
    LOAD_JOB = 1
    END_JOB = 2
    RESET_STOP = 3
    FLUSH = 4


class CommandStatus(IntEnum):
    NONE = 0
    BUSY = 1
    DONE = 2
    FAILED = 3


class Disposition(IntEnum):
    PASSED_EXIT = 1
    REJECT_CONFIRMED = 2
    REJECT_FAILED = 3
    LOST = 4


class Offline(IntEnum):
    """Why Ready is low."""

    NONE = 0
    STARTING = 1
    CAMERA = 2
    READER = 3
    STORAGE = 4
    LINK = 5
    DISABLED = 6
    JOB_CHANGE = 7
    NO_JOB = 8
    SIGN_OFF = 9
    STOPPED = 10
    SHUTTING_DOWN = 11


class PlcBlock(NamedTuple):
    heartbeat: int = 0
    bits: int = 0
    trigger_id: int = 0
    acknowledged_id: int = 0
    command_sequence: int = 0
    command: int = 0
    argument: int = 0
    disposition_id: int = 0
    disposition: int = 0
    boot_id: int = 0


class StationBlock(NamedTuple):
    map_version: int = MAP_VERSION
    session_id: int = 0
    heartbeat: int = 0
    bits: int = 0
    accepted_id: int = 0
    verdict: int = 0
    reason_bits: int = 0
    result_id: int = 0
    job_number: int = 0
    command_sequence: int = 0
    command_status: int = 0
    offline_reason: int = 0
    queue_depth: int = 0
    missed_triggers: int = 0
    consecutive_rejects: int = 0
    disposition_id: int = 0
    plc_boot_id: int = 0


def next_id(value: int, steps: int = 1) -> int:
    """IDs and counters run from 1 to 32767 and wrap to 1. Zero means "none yet"."""
    return (value + steps - 1) % MAX_ID + 1


def steps_between(earlier: int, later: int) -> int:
    """How far a counter has moved; negative when it has gone back."""
    half = MAX_ID // 2
    return (later - earlier + half) % MAX_ID - half
