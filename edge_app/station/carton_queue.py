"""The cartons between trigger and verdict: which picture is whose, and who is out of time.

No I/O. Times are seconds on the monotonic clock. Rule numbers are those of docs/fail-safe.md.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from edge_app.label.base import View
from edge_app.label.inspection import Inspection, not_inspected
from edge_app.label.job import Job
from edge_app.label.reasons import Code, Reason
from edge_app.records.rows import Outcome
from edge_app.station.frames import SharedFrame

Stage = Literal["awaits_picture", "awaits_reader", "being_read", "decided"]

_NEXT_IN_VIEW = "The next carton came before the picture was taken"


class Timing(NamedTuple):
    """When a camera sees a carton, from the trigger."""

    delay_s: float = 0
    lead_s: float = 0
    """A photo-eye that is wired to the camera fires it so long before the PLC counts it."""

    @property
    def earliest_s(self) -> float:
        return self.delay_s - self.lead_s


@dataclass(eq=False)
class Trace:
    """What is kept of a carton after its record, to match the PLC's later report of it."""

    record_id: int | None = None
    was_rejected: bool = True
    outcome: Outcome | None = None


@dataclass(eq=False)
class Carton:
    id: int
    triggered_at: float
    deadline: float
    time: datetime
    job: Job
    job_id: int | None
    trace: Trace
    views: Mapping[View, View] = field(default_factory=lambda: {None: None})
    """The cameras that must see it, each with its view's name in the job."""
    heard_at: float = -math.inf
    """When the station heard of it, by which time it had surely passed the trigger."""
    is_test: bool = False
    is_clock_trusted: bool = True
    grams: int | None = None
    is_known_to_plc: bool = True
    """False when its verdict would be of no use, or could be taken for another carton's."""
    stage: Stage = "awaits_picture"
    frames: dict[View, SharedFrame] = field(default_factory=dict)
    """By view."""
    pictured_at: dict[View, float] = field(default_factory=dict)
    """By camera."""
    followed_at: float = math.inf
    """When the next carton may have reached the trigger."""
    source: str | None = None
    inspection: Inspection | None = None
    model_hashes: dict[str, str] | None = None
    recipe_hash: str | None = None

    @property
    def is_production_pass(self) -> bool:
        return (
            self.inspection is not None and self.inspection.verdict == "pass" and not self.is_test
        )

    def decide(self, inspection: Inspection) -> None:
        """The first decision stands: an answer that comes after the deadline changes nothing."""
        if self.stage != "decided":
            self.stage, self.inspection = "decided", inspection

    def give_up(self, code: Code, message: str) -> None:
        self.decide(not_inspected(code, message))

    def awaits(self, camera: View) -> bool:
        is_due = camera in self.views and camera not in self.pictured_at
        return is_due and self.stage == "awaits_picture"

    def lacks_picture(self, camera: View, message: str) -> None:
        """A camera that its job does not use is of no concern to it."""
        if camera in self.views:
            self.decide(not_inspected(Code.NO_IMAGE, message, self.views[camera]))

    def abandon(self, message: str) -> None:
        """The PLC will hear nothing of it and so reject it, which the record must say too."""
        self.is_known_to_plc = False
        self.reject(Code.STATION_FAULT, message)

    def reject(self, code: Code, message: str) -> None:
        """Reject the carton, even if it has already been found good."""
        self.give_up(code, message)
        if self.inspection is not None and self.inspection.verdict == "pass":
            self.inspection = self.inspection.rejected(Reason(code=code, message=message))


class CartonQueue:
    def __init__(
        self, capacity: int, picture_window_s: float, cameras: Mapping[View, Timing]
    ) -> None:
        self._capacity, self._window_s, self._cameras = capacity, picture_window_s, cameras
        self._cartons: deque[Carton] = deque()

    def __len__(self) -> int:
        return len(self._cartons)

    def __iter__(self) -> Iterator[Carton]:
        return iter(self._cartons)

    def at(self, stage: Stage) -> list[Carton]:
        return [carton for carton in self._cartons if carton.stage == stage]

    @property
    def frame_bytes(self) -> int:
        return sum(frame.size for carton in self._cartons for frame in carton.frames.values())

    def add(self, carton: Carton) -> None:
        """Rule 4: past the bound a carton is rejected, never dropped."""
        if carton.stage != "decided" and len(self) - len(self.at("decided")) >= self._capacity:
            carton.give_up(Code.OVERLOAD, "Cartons came faster than they could be read")
        self._cartons.append(carton)

    def note_trigger(self, earliest: float) -> None:
        """Rule 5: a picture taken after the next carton came could show that one."""
        for carton in self._cartons:
            carton.followed_at = min(carton.followed_at, earliest)
            for camera, taken_at in carton.pictured_at.items():
                if taken_at > earliest + self._cameras[camera].earliest_s:
                    carton.lacks_picture(camera, _NEXT_IN_VIEW)

    def awaiting(self, camera: View) -> list[Carton]:
        return [carton for carton in self._cartons if carton.awaits(camera)]

    def _misfit(self, carton: Carton, camera: View, taken_at: float) -> str | None:
        """Why a picture of that time may not show this carton."""
        timing = self._cameras[camera]
        if taken_at < carton.triggered_at + timing.earliest_s:
            return "The picture is older than the trigger"
        if taken_at > carton.triggered_at + timing.delay_s + self._window_s:
            return "The picture was taken after the carton had gone"
        return _NEXT_IN_VIEW if taken_at > carton.followed_at + timing.earliest_s else None

    def owner_of(self, camera: View, taken_at: float) -> Carton | None:
        """The carton that a frame from the camera's own trigger input shows, if it is here yet."""
        fitting = (e for e in self.awaiting(camera) if not self._misfit(e, camera, taken_at))
        return next(fitting, None)

    def pictured(self, carton: Carton, camera: View, frame: SharedFrame, taken_at: float) -> None:
        if why := self._misfit(carton, camera, taken_at):
            carton.lacks_picture(camera, why)
        elif carton.awaits(camera):
            carton.frames[carton.views[camera]], carton.pictured_at[camera] = frame, taken_at
            if len(carton.frames) == len(carton.views):
                carton.stage = "awaits_reader"

    def next_for_camera(self, camera: View, now: float) -> tuple[Carton, float] | None:
        """The carton, and when it is in front of the camera."""
        for carton in self.awaiting(camera):
            due_at = max(carton.triggered_at, carton.heard_at) + self._cameras[camera].delay_s
            if not self._misfit(carton, camera, max(now, due_at)):
                return carton, due_at
            carton.lacks_picture(camera, "The camera was busy until the carton had gone")
        return None

    def next_for_reader(self, now: float, usual_read_s: float) -> Carton | None:
        """Under overload, reading a carton that will be late anyway makes the next one late too."""
        waiting = self.at("awaits_reader")
        while len(waiting) > 1 and now + usual_read_s > waiting[0].deadline:
            waiting.pop(0).give_up(Code.OVERLOAD, "Cartons came faster than they could be read")
        return next(iter(waiting), None)

    def expire(self, now: float) -> None:
        """Rule 2."""
        for carton in self._cartons:
            if now < carton.deadline:
                continue
            if carton.stage == "awaits_picture":
                camera = next(filter(carton.awaits, carton.views))
                carton.lacks_picture(camera, "The camera gave no picture in time")
            elif carton.stage == "awaits_reader":
                carton.give_up(Code.OVERLOAD, "The reader was busy until the deadline")
            elif carton.stage == "being_read":
                carton.give_up(Code.LATE, "The reading was not finished by the deadline")

    def abandon(self, message: str) -> None:
        """Rules 9 and 12: the PLC no longer tracks these cartons."""
        for carton in self._cartons:
            carton.abandon(message)

    def take_decided(self) -> list[Carton]:
        """Remove the decided cartons, in trigger order, so that records and results are too."""
        taken = []
        while self._cartons and self._cartons[0].stage == "decided":
            taken.append(self._cartons.popleft())
        return taken
