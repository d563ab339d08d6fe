"""The station's cameras together, and those of them that a job needs."""

from collections.abc import Callable, Collection
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from edge_app.errors import UserError
from edge_app.label.base import View
from edge_app.label.job import Job
from edge_app.reader.lens import Lenses
from edge_app.settings.config import Config
from edge_app.station.capture import Capture
from edge_app.station.carton_queue import Carton, CartonQueue, Timing
from edge_app.station.frames import SharedFrame
from edge_app.station.shared import Shared


def views_of(job: Job, config: Config) -> dict[View, View]:
    """Each camera that the job needs, with its view's name. Raises UserError if one is lacking."""
    return {config.camera_named(view): view for view in job.due or [None]}


def timings_of(config: Config, has_belt: bool) -> dict[View, Timing]:
    scan_s = config.line.plc_scan_ms / 1000
    return {
        name: Timing(has_belt * each.delay_ms / 1000, scan_s * (each.trigger == "hardware"))
        for name, each in config.all_cameras.items()
    }


class Cameras:
    def __init__(
        self,
        shared: Shared,
        lenses: Lenses,
        queue: CartonQueue,
        number_carton: Callable[[float], Carton],
    ) -> None:
        self._config, self._number_carton = shared.run.config, number_carton
        self.all: dict[View, Capture] = {}
        for name in self._config.all_cameras:
            self.all[name] = Capture(shared, name, lenses[name], queue, partial(self._found, name))
            shared.resources.callback(self.all[name].worker.close)

    def _found(self, finder: View, seen_at: float) -> Carton:
        """Of several cameras, only folders number cartons, and each has a file for every one."""
        carton = self._number_carton(seen_at)
        for other in self.all.keys() - {finder}:
            self.all[other].owed.append(carton)
        return carton

    def needed_by(self, job: Job) -> Collection[Capture]:
        """All of them, while no job says which."""
        with suppress(UserError):
            return [self.all[name] for name in views_of(job, self._config)]
        return self.all.values()

    def step(self, now: float, may_grab: bool, job: Job) -> None:
        needed = self.needed_by(job)
        for capture in self.all.values():
            capture.step(now, may_grab, capture in needed)

    def preview(self, camera: View, reply: Future[SharedFrame]) -> None:
        """With none named, the first."""
        try:
            self.all[self._config.camera_named(camera or next(iter(self.all)))].preview(reply)
        except UserError as error:
            reply.set_exception(error)

    @property
    def has_ended(self) -> bool:
        return all(each.has_ended for each in self.all.values())

    @property
    def is_grabbing(self) -> bool:
        return any(each.is_grabbing for each in self.all.values())

    @property
    def failure(self) -> str | None:
        down = (each for each in self.all.values() if each.worker.health == "down")
        return next((each.said(each.worker.problem) for each in down), None)
