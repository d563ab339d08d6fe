"""What the line must still know after a restart, beside its job and its records."""

from edge_app.label.base import Frozen
from edge_app.label.wording import Said, Worded
from edge_app.plc.interlock import Stop
from edge_app.records.state import State
from edge_app.station.status import Alarm


class LatchedStop(State):
    NAME = "stop"
    stop: Stop | None = None
    after_record: int = 0
    """Rejects in a row are counted from here."""


class ClockTrust(State):
    NAME = "clock"
    is_trusted: bool = True
    confirmed_after_record: int | None = None


class UnacknowledgedAlarms(State):
    NAME = "alarms"
    alarms: tuple[Alarm, ...] = ()


class LastPlcCommand(State):
    """The latest that the station has seen."""

    NAME = "plc_command"
    boot_id: int | None = None
    sequence: int = 0


class JobRefusal(State, Worded):
    """Why the line has moved on from a job to none. It lapses when another job starts."""

    NAME = "job_refusal"
    after_job: int = 0
    message: Said = ""


class AppliedRecipe(Frozen):
    version: int
    hash: str | None = None
    """None for one that was last applied before hashes were kept."""


class KnownSetUp(State):
    """What the line last ran with, so that a loss cannot pass for a station that never had it."""

    NAME = "set_up"
    recipes: dict[str, AppliedRecipe] = {}
    files: tuple[str, ...] = ()
    """The station's own models and calibrations."""
    unproved: tuple[str, ...] = ()
    """Recipes whose kept versions were lost, and that nobody has confirmed since."""


class ReleasedTest(State):
    """The latest failed challenge test after which quality released the line."""

    NAME = "released_test"
    challenge_id: int = 0


class PurgedTracking(State):
    """The PLC will not report what became of the cartons up to this record."""

    NAME = "purged_tracking"
    up_to_record: int = 0
