"""The three ways to get one frame for each carton."""

import time
from collections import deque

from edge_app.cameras.camera import CameraError, EndOfSource, Frame
from edge_app.cameras.device import Device, Shot, Stream
from edge_app.cameras.follower import CartonFollower, Sighting
from edge_app.label.base import Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.settings.camera_config import CameraConfig

_INCOMPLETE = Flaw(
    code=Code.NO_IMAGE, detail="the camera's frame arrived incomplete or out of turn"
)
_MAX_SPARE = 100
_MAX_TIMEOUTS = 3
# GigE Vision counts frames from 1 to 65535, and then starts again at 1.
_GIGE_COUNTER_TOP = 65535


class SoftwareTriggered:
    """Takes a picture when asked."""

    def __init__(self, device: Device, config: CameraConfig) -> None:
        self._device = device
        self._timeout_ms = config.timeout_ms
        self._timeouts = 0

    def grab(self, wait_s: float = 0.1) -> Frame:
        spare = self._discard_spare_frames()
        self._device.fire()
        shot = self._device.fetch(self._timeout_ms / 1000)
        now = time.monotonic()
        if shot is None:
            return Frame(None, now, fault=self._give_up(), spare=spare)
        self._timeouts = 0
        if extra := self._discard_spare_frames():
            fault = Flaw(code=Code.NO_IMAGE, detail="several frames came for one trigger")
            return Frame(None, now, fault=fault, spare=spare + extra)
        fault_in_shot = _INCOMPLETE if shot.image is None else None
        return Frame(shot.image, now, fault=fault_in_shot, spare=spare)

    def _discard_spare_frames(self) -> int:
        for spare in range(_MAX_SPARE):
            if self._device.fetch(0) is None:
                return spare
        raise CameraError("The camera sends frames without being triggered")

    def _give_up(self) -> Flaw:
        self._timeouts += 1
        if self._timeouts >= _MAX_TIMEOUTS:
            raise CameraError(f"The camera gave no frame for {_MAX_TIMEOUTS} triggers in a row")
        # Otherwise the late frame would answer the next carton's trigger.
        self._device.flush()
        return Flaw(code=Code.NO_IMAGE, detail=f"no frame came within {self._timeout_ms} ms")

    def preview(self) -> Image | None:
        return self.grab().image

    def close(self) -> None:
        self._device.close()


class HardwareTriggered:
    """Passes on the frames that the photo-eye's wire sets off, and counts those that are lost."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._counter: int | None = None
        self._latest: Image | None = None

    def grab(self, wait_s: float = 0.1) -> Frame | None:
        shot = self._stream.fetch(wait_s)
        if shot is None:
            return None
        missed = self._count(shot)
        if shot.image is None:
            return Frame(None, time.monotonic(), fault=_INCOMPLETE, missed=missed)
        self._latest = shot.image
        return Frame(shot.image, time.monotonic(), missed=missed)

    def _count(self, shot: Shot) -> int:
        last = self._counter
        if shot.counter is None:
            self._counter = None if last is None else last + 1
            return 0
        self._counter = shot.counter
        if last is None:
            return 0
        has_wrapped = 0 < shot.counter < last and abs(_GIGE_COUNTER_TOP - last) < 1000
        return max(0, shot.counter + (_GIGE_COUNTER_TOP if has_wrapped else 0) - last - 1)

    def preview(self) -> Image | None:
        return self._latest

    def close(self) -> None:
        self._stream.close()


class MotionTriggered:
    """Watches a stream, and gives the best frame of each carton that passes."""

    def __init__(self, stream: Stream, config: CameraConfig, name: str = "") -> None:
        self._stream = stream
        self._name = name
        self._timeout_s = config.timeout_ms / 1000
        self._follower = CartonFollower(config.motion)
        self._found: deque[Sighting] = deque()
        self._latest: Image | None = None
        self._has_ended = False

    def grab(self, wait_s: float = 0.1) -> Frame | None:
        deadline = time.monotonic() + wait_s
        while not self._found:
            if self._has_ended:
                raise EndOfSource
            self._watch()
            if not self._found and time.monotonic() >= deadline:
                return None
        best = self._found.popleft()
        name = f"{self._name}#{best.index}" if self._name else ""
        return Frame(best.image, time.monotonic(), name)

    def _watch(self) -> None:
        try:
            shot = self._stream.fetch(self._timeout_s)
        except EndOfSource:
            self._has_ended = True
            self._found.extend(self._follower.finish())
            return
        if shot is None:
            raise CameraError(f"The camera sent no frame for {self._timeout_s:g} s")
        if shot.image is not None:
            self._latest = shot.image
            self._found.extend(self._follower.see(shot.image))

    def preview(self) -> Image | None:
        return self._latest

    def close(self) -> None:
        self._stream.close()
