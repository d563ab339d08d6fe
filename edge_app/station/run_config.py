"""What a station is started with."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from edge_app.cameras.camera import Openers
from edge_app.engines.weights import Weights
from edge_app.label.job import Job
from edge_app.records.rows import Record
from edge_app.settings.catalog_config import CatalogConfig
from edge_app.settings.config import Config
from edge_app.station.worker import PATIENT_S


@dataclass(frozen=True)
class Pace:
    deadline_s: float
    queue_size: int
    stall_after_s: float
    """A worker that is silent for so long lowers Ready."""
    hang_timeout_s: float
    """A worker that is silent for so long is killed."""
    patience_s: float
    """A reader that is down for so long ends the run."""
    keeps_preview: bool


@dataclass(frozen=True)
class RunConfig:
    folder: Path
    config: Config
    weights: Weights
    open_cameras: Openers
    on_record: Callable[[Record], None]
    """Called on the supervisor's loop, so it must not block."""
    job: Job | None = None
    """With no values. It stands in for a job of another kind that the station was left with."""
    simulated: bool = False
    catalog: CatalogConfig | None = None
    """For this run, in place of the station's."""

    @property
    def is_replay(self) -> bool:
        """Whether a folder or a video takes the place of a belt."""
        return self.config.first_camera.finite

    @cached_property
    def pace(self) -> Pace:
        if self.is_replay:
            # A folder may hold photos that take many seconds, and nothing waits on them.
            places = self.config.readers_and_threads()[0] + 1
            return Pace(math.inf, places, math.inf, PATIENT_S, PATIENT_S, keeps_preview=False)
        limits = self.config.line
        deadline_s = limits.deadline_ms / 1000
        return Pace(
            deadline_s=deadline_s,
            queue_size=limits.queue_size,
            stall_after_s=deadline_s + 1,
            hang_timeout_s=deadline_s + limits.hang_timeout_s,
            patience_s=math.inf,
            keeps_preview=True,
        )

    @property
    def has_plc(self) -> bool:
        return self.config.plc.link != "none"

    @property
    def plc_numbers_cartons(self) -> bool:
        return self.has_plc and not self.is_replay and self.config.first_camera.trigger != "motion"

    @property
    def is_camera_wired(self) -> bool:
        return any(each.trigger == "hardware" for each in self.config.all_cameras.values())
