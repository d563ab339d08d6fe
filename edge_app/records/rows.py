"""What is stored, as typed values."""

from datetime import datetime
from typing import Any, Literal

from pydantic import AwareDatetime, JsonValue, computed_field, field_serializer, model_validator

from edge_app.label.base import Frozen, View, unless
from edge_app.label.inspection import Inspection, Label
from edge_app.label.job import Job
from edge_app.label.wording import WORDING, Said
from edge_app.messages.message import from_json, without_id
from edge_app.records.picture_files import SMALL_FOLDER

Outcome = Literal["passed_exit", "reject_confirmed", "reject_failed", "lost", "late"]
"""What became of the carton. `late` is a pass that the PLC did not acknowledge in time."""
Decision = Literal["confirmed", "overturned", "wrong_pass"]
Step = Literal["line_cleared", "first_carton_approved", "ended"]
Origin = Literal["screen", "plc", "command_line", "token"]
CheckResult = Literal[
    "ok", "bad_carton_passed", "good_carton_rejected", "wrong_reason", "wrong_place", "abandoned"
]
Role = Literal["operator", "quality", "admin"]


class NewRecord(Frozen):
    carton_id: int
    time: AwareDatetime
    """Of the trigger, with the station's offset from UTC."""
    inspection: Inspection
    job_id: int | None = None
    is_test: bool = False
    source: str | None = None
    """The file that the frame came from, if any."""
    latency_ms: float | None = None
    model_hashes: dict[str, str] = {}
    """The SHA-256 of each model that was loaded, by name."""
    recipe_hash: str | None = None
    """Of the kept version of the recipe that judged it."""


class Record(NewRecord):
    id: int


class Review(Frozen):
    time: datetime
    who: str
    decision: Decision
    why: str


class KeptPicture(Frozen):
    path: str
    """From the station's folder."""
    sha256: str


class RecordDetail(Frozen):
    """A record with where it was made, and the latest of each later event."""

    record: Record
    hash: str
    """The record's, in the chain."""
    station: str
    run_id: int
    software_version: str
    job: Job | None
    order: str | None
    outcome: Outcome | None
    image: str | None
    image_sha256: str | None
    small_image: str | None = None
    """Of the flattened label, for a pass with no `image` of the whole frame."""
    review: Review | None
    pictures: dict[str, KeptPicture] = unless({})
    """Of a carton with views. `image` or `small_image` is then that of its main view."""

    def of_view(self, view: View) -> "RecordDetail":
        """With that view's picture as its own."""
        return self.showing(self.pictures.get(view)) if view else self

    def of_label(self, label: Label) -> "RecordDetail":
        """As if the carton had had this label alone."""
        record = self.record.model_copy(
            update={"inspection": label, "recipe_hash": label.recipe_hash}
        )
        return self.of_view(label.view).model_copy(update={"record": record})

    def showing(self, picture: KeptPicture | None) -> "RecordDetail":
        path, digest = (picture.path, picture.sha256) if picture else (None, None)
        own = {"image": path, "image_sha256": digest, "small_image": None}
        if path and path.startswith(SMALL_FOLDER):
            own = dict.fromkeys(own) | {"small_image": path}
        return self.model_copy(update=own)


class Mark(Frozen):
    """A point in a station's history: a link of the chain, and the last row of some tables."""

    position: int = 0
    hash: str = ""
    inspections: int = 0
    audit: int = 0
    outcomes: int = 0
    images: int = 0
    reviews: int = 0


class Restore(Frozen):
    """The backup that a station was restored from."""

    made: datetime
    head: Mark
    has_pictures: bool


class SignedStep(Frozen):
    time: datetime
    who: str
    inspection_id: int | None


class StoredJob(Frozen):
    id: int
    time: datetime
    who: str
    job: Job
    order: str | None
    number: int | None
    """The PLC's number for it."""
    origin: Origin
    steps: dict[Step, SignedStep]

    @property
    def needs_sign_off(self) -> bool:
        """Whatever the config says: a program can start a job, but a person clears the line."""
        return self.origin in ("screen", "token")


class ChallengeCheck(Frozen):
    time: datetime
    who: str
    inspection_id: int | None
    result: CheckResult
    """`wrong_place` too if the PLC has said so since."""
    outcome: Outcome | None = None


def is_misplaced(kind: str, outcome: Outcome | None) -> bool:
    """Whether the PLC's word on a test carton contradicts where it belongs."""
    return outcome not in (None, "late", "passed_exit" if kind == "good" else "reject_confirmed")


class Challenge(Frozen):
    id: int
    time: datetime
    who: str
    job_id: int | None
    plan: tuple[str, ...]
    """The kinds of test carton, in the order that they are sent."""
    after_id: int
    """The last record made before it began."""
    awaits_plc: bool | None = None
    """Whether it passes only once the PLC has confirmed each bad carton in the bin."""
    checks: tuple[ChallengeCheck, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def result(self) -> Literal["passed", "failed", "abandoned", "unfinished"]:
        if faults := {check.result for check in self.checks} - {"ok"}:
            return "abandoned" if faults == {"abandoned"} else "failed"
        checked = zip(self.plan, self.checks, strict=False)
        in_bin = all(check.outcome for kind, check in checked if kind != "good")
        is_complete = len(self.checks) == len(self.plan) and (in_bin or not self.awaits_plc)
        return "passed" if is_complete else "unfinished"


class User(Frozen):
    name: str
    role: Role
    pin_hash: str
    is_active: bool = True


MACHINES = {"station": "The station", "PLC": "PLC"}
"""What those who are no person are called, by their names in the audit trail."""


class AuditEntry(Frozen):
    id: int
    time: datetime
    who: str
    action: str
    subject: str
    old: JsonValue
    new: JsonValue
    why: Said

    @model_validator(mode="before")
    @classmethod
    def _restore(cls, given: Any) -> Any:
        """The station's own reason for a change has its ID in `new`, unless it is an old one."""
        if _is_message(given["new"]) and given["new"]["message"] == given["why"]:
            return {**given, "new": None, "why": from_json(given["new"])}
        return {**given, "why": without_id(given["why"])} if given["who"] in MACHINES else given

    @field_serializer("old", when_used="json")
    def _worded(self, old: Any) -> Any:
        """A reload of the recipes names the doubt that it settled."""
        if self.action != "recipes_reloaded" or old is None:
            return old
        return WORDING.get()(from_json(old) if _is_message(old) else without_id(old))


def _is_message(stored: JsonValue) -> bool:
    return isinstance(stored, dict) and stored.keys() == {"message", "message_id", "arguments"}
