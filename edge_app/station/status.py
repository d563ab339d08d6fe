"""What a running station says about itself."""

from datetime import datetime
from typing import Literal

from edge_app.label.base import Frozen
from edge_app.label.job import Job
from edge_app.label.wording import Worded
from edge_app.plc.interlock import Stop

State = Literal["starting", "ready", "not_ready", "fault", "stopped", "bypass", "shutting_down"]
Health = Literal["ok", "starting", "down", "unused"]
AlarmCode = Literal[
    "camera", "reader", "storage", "plc", "disk_low", "overload", "late", "missed_trigger",
    "no_image", "spare_frame", "carton_lost", "clock", "job", "stop", "export", "plant_database",
    "catalog", "recipe", "set_up", "barcode_quality", "gpu", "mqtt",
]  # fmt: skip


class Hold(Worded):
    """Why Ready is low."""

    code: str
    """starting, camera, reader, storage, link, disabled, job_change, no_job, recipe, set_up,
    catalog, test_cartons, stopped or shutting_down; or the code of a sign-off that is awaited."""


class Alarm(Worded):
    """It stays until its cause has ended and somebody has acknowledged it."""

    code: AlarmCode
    since: datetime
    active: bool
    """Whether the cause lasts."""
    acknowledged: bool = False


class Bypass(Frozen):
    who: str
    why: str
    seconds_left: float


class Counts(Frozen):
    """Since the station started. The three kinds add up to the committed production records."""

    triggers: int = 0
    passed: int = 0
    rejected: int = 0
    not_inspected: int = 0
    test: int = 0
    """Cartons of challenge tests, which are in no other count."""


class Trend(Frozen):
    points: list[float]
    """Percentages, or a barcode's grades from 0 to 4, oldest first. The last is the present one."""
    limit: float
    warning: bool


class Status(Frozen):
    state: State
    ready: bool
    hold: Hold | None = None
    job: Job | None = None
    job_id: int | None = None
    job_pending: bool = False
    recipes: tuple[str, ...] = ()
    edited_recipes: tuple[str, ...] = ()
    """Their files were changed, and wait for an approval."""
    unchecked: dict[str, tuple[str, ...]] = {}
    """By recipe, the job's text fields that nothing confirms, until a person accepts that."""
    camera: Health = "starting"
    """The worst of those that the job needs."""
    cameras: dict[str, Health] = {}
    """Each one that has a name."""
    reader: Health = "starting"
    plc: Health = "unused"
    storage: Health = "ok"
    alarms: tuple[Alarm, ...] = ()
    stop: Stop | None = None
    bypass: Bypass | None = None
    test_mode: bool = False
    test_due: bool = False
    counts: Counts = Counts()
    consecutive_rejects: int = 0
    queue_depth: int = 0
    deadline_ms: float | None = None
    latency_p99_ms: float | None = None
    """From trigger to committed verdict, over the latest thousand inspected cartons."""
    last_record_id: int | None = None
    last_pictured_id: int | None = None
    undelivered: int = 0
    """Verdicts that the PLC is not known to have received."""
    from_plc: dict[str, int] = {}
    """The raw registers by name, in address order; empty with no PLC."""
    to_plc: dict[str, int] = {}
    barcode_quality: Trend | None = None
    simulated: bool = False
