"""Giving each carton its picture from one camera, under each kind of trigger."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from edge_app.cameras.camera import EndOfSource
from edge_app.errors import UserError
from edge_app.judge.verdict import judge
from edge_app.label.base import View
from edge_app.label.reading import Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.messages.message import Message, verbatim
from edge_app.reader.lens import Lens
from edge_app.station.camera_service import CameraService, Shot
from edge_app.station.carton_queue import Carton, CartonQueue
from edge_app.station.frames import SharedFrame
from edge_app.station.shared import Shared
from edge_app.station.worker import Failure, Worker

_OPEN_WITHIN_S = 30
_BELT_IS_QUIET_AFTER_S = 1.5
_ASK_AHEAD_S = 0.1
_SPARE = "The camera took a picture with no carton: check the trigger wire for noise"


class Capture:
    def __init__(
        self,
        shared: Shared,
        name: View,
        lens: Lens | None,
        queue: CartonQueue,
        number_carton: Callable[[float], Carton],
    ) -> None:
        """`number_carton` starts a carton that the camera saw at a time, where no PLC does."""
        run, self.name = shared.run, name
        self._config = run.config.all_cameras[name]
        service = partial(CameraService, run.open_cameras[name])
        self.worker = Worker("camera", service, shared.post, _OPEN_WITHIN_S, name)
        self.owed: deque[Carton] = deque()
        """In a replay, the cartons that another camera's folder has already given."""
        self.has_ended = False
        self.is_grabbing = False
        self._is_needed = True
        self._run, self._queue, self._alarms = run, queue, shared.alarms
        self._number_carton = number_carton
        self._hang_s = run.pace.hang_timeout_s + self._config.timeout_ms / 1000
        self._on_demand = run.plc_numbers_cartons and self._config.trigger == "plc"
        self._unclaimed: deque[Shot] = deque(maxlen=4)
        self._previews: list[Future[SharedFrame]] = []
        self._latest: SharedFrame | None = None
        self._latest_at = -math.inf
        self._lens = lens
        self._misfit: tuple[str | None, int] = (None, 0)

    @property
    def problem(self) -> str | None:
        """Why its latest picture was of no use. Opening the camera again may have mended that."""
        message, start = self._misfit
        return message if start == self.worker.starts else None

    def _fits_lens(self, frame: SharedFrame) -> bool:
        height, width = frame.shape[:2]
        if self._lens is None or self._lens.frame_px == (width, height):
            self._misfit = (None, 0)
            return True
        message = Message(
            "The picture is {}, but the lens was calibrated at {}: "
            "set the camera back, or calibrate again",
            *("{}x{}".format(*size) for size in ((width, height), self._lens.frame_px)),
        )
        self._misfit = (message, self.worker.starts)
        return False

    def step(self, now: float, may_grab: bool, is_needed: bool) -> None:
        self._is_needed = is_needed
        self._bind(now)
        if self.worker.health != "ok":
            self._show(None)
        if not self.worker.is_idle:
            return
        coming = self._queue.next_for_camera(self.name, now) if self._on_demand else None
        carton, due_at = coming or (None, math.inf)
        if carton and due_at - now < _ASK_AHEAD_S:
            grab = partial(CameraService.grab, at=due_at)
            self.worker.ask(grab, self._hang_s, partial(self._triggered, carton))
        elif self._previews and (carton or now - self._latest_at < _BELT_IS_QUIET_AFTER_S):
            # The camera could be busy with a preview just when the next carton needs it.
            self._show(self._latest)
        elif self._previews:
            self.worker.ask(CameraService.preview, self._hang_s, self._show)
        elif (may_grab or self.owed) and not self._on_demand and not self.has_ended:
            self.is_grabbing = True
            self.worker.ask(CameraService.grab, self._hang_s, self._streamed)
        else:
            self.worker.ping_if_due(now, self._hang_s)

    def preview(self, reply: Future[SharedFrame]) -> None:
        self._previews.append(reply)

    def _show(self, frame: SharedFrame | Failure | None) -> None:
        if frame is None and self.worker.health == "ok":
            frame = self._latest
        while self._previews:
            if isinstance(frame, SharedFrame):
                self._previews.pop().set_result(frame)
            else:
                self._previews.pop().set_exception(UserError("The camera gives no picture now"))

    def _triggered(self, carton: Carton, answer: Shot | EndOfSource | Failure | None) -> None:
        if not isinstance(answer, Shot):
            why = answer.message if isinstance(answer, Failure) else "it gave no picture"
            carton.lacks_picture(self.name, Message("The camera failed: {}", why))
            return
        if answer.frame.spare:
            self._note_spare()
        self._give(carton, answer, answer.frame.taken_at)

    def _streamed(self, answer: Shot | EndOfSource | Failure | None) -> None:
        self.is_grabbing = False
        self.has_ended = isinstance(answer, EndOfSource)
        if not isinstance(answer, Shot):
            return
        if self._run.plc_numbers_cartons:
            self._unclaimed.append(answer)
            return
        if self.owed:
            self._give(carton := self.owed.popleft(), answer, carton.triggered_at)
            return
        # A followed carton's best frame is known only once it has left the picture.
        is_timed = self._config.trigger == "hardware"
        seen_at = answer.frame.taken_at if is_timed else time.monotonic()
        for _ in range(answer.frame.missed):
            self._number_carton(seen_at).lacks_picture(self.name, "The camera lost this picture")
        self._give(self._number_carton(seen_at), answer, seen_at)

    def _bind(self, now: float) -> None:
        """Rule 5. Time binds, not order, so a spare or lost frame cannot shift later cartons."""
        for shot in list(self._unclaimed):
            taken_at = shot.frame.taken_at
            if carton := self._queue.owner_of(self.name, taken_at):
                self._give(carton, shot, taken_at)
            elif now - taken_at > self._run.config.line.deadline_ms / 1000:
                self._note_spare()
            else:
                continue
            self._unclaimed.remove(shot)

    def _give(self, carton: Carton, shot: Shot, taken_at: float) -> None:
        carton.source = shot.frame.name or None
        if shot.pixels is not None and not self._fits_lens(shot.pixels):
            self._reject(carton, Flaw(code=Code.BAD_IMAGE, detail=str(self.problem)))
        elif shot.pixels is not None:
            self._queue.pictured(carton, self.name, shot.pixels, taken_at)
            if self._run.pace.keeps_preview:
                self._latest, self._latest_at = shot.pixels, time.monotonic()
        elif shot.frame.fault is not None:
            self._reject(carton, shot.frame.fault)
        else:
            carton.lacks_picture(self.name, "The camera gave no picture")

    def _reject(self, carton: Carton, flaw: Flaw) -> None:
        if self.name in carton.views:
            found = judge(Reading(flaws=(flaw,)), None, carton.job, None)
            reasons = tuple(each.of(carton.views[self.name]) for each in found.reasons)
            carton.decide(found.model_copy(update={"reasons": reasons}))

    def _note_spare(self) -> None:
        if self._is_needed:
            self._alarms.note("spare_frame", self.said(_SPARE))

    def said(self, message: str) -> str:
        return Message("{}: {}", verbatim(self.name), message) if self.name else message
