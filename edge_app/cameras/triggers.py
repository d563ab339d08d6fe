"""The three ways to get one frame for each carton."""

import time
from collections import deque

import numpy as np

from edge_app.cameras import clock
from edge_app.cameras.camera import CameraError, EndOfSource, Frame
from edge_app.cameras.device import Device, Shot, Stream
from edge_app.cameras.follower import CartonFollower, Sighting
from edge_app.label.base import Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.messages.message import Message
from edge_app.settings.camera_config import CameraConfig

_INCOMPLETE = Flaw(
    code=Code.NO_IMAGE, detail="the camera's frame arrived incomplete or out of turn"
)
_FROZEN = Flaw(code=Code.NO_IMAGE, detail="the camera is frozen: it repeats one picture")
_UNDATED = Flaw(code=Code.NO_IMAGE, detail="the frame waited too long to tell whose it is")
_MAX_SPARE = 100
_MAX_TIMEOUTS = 3
_MAX_REPEATS = 3
_FROZEN_AFTER_S = 5.0
_LOOK_EVERY_S = 0.01
_LONGEST_UNSEEN_S = 0.1
# GigE Vision counts frames from 1 to 65535, and then starts again at 1.
_GIGE_COUNTER_TOP = 65535


class _FreezeCheck:
    """A sensor's noise makes any two exposures differ, so the same picture again is an old one."""

    def __init__(self) -> None:
        self.latest: Image | None = None
        self._repeats = 0

    def is_repeat(self, shot: Shot) -> bool:
        if shot.image is None:
            return False
        previous, self.latest = self.latest, shot.image
        return shot.is_repeat or (previous is not None and np.array_equal(previous, shot.image))

    def fault_of(self, shot: Shot) -> Flaw | None:
        """Gives a camera up that stays frozen: opening it again may mend it."""
        self._repeats = self._repeats + 1 if self.is_repeat(shot) else 0
        if self._repeats >= _MAX_REPEATS:
            raise CameraError("The camera is frozen: {} cartons got one picture", _MAX_REPEATS)
        return _INCOMPLETE if shot.image is None else _FROZEN if self._repeats else None


class SoftwareTriggered:
    """Takes a picture when asked."""

    def __init__(self, device: Device, config: CameraConfig) -> None:
        self._device = device
        self._timeout_ms = config.timeout_ms
        self._timeouts = 0
        self._freeze = _FreezeCheck()

    def grab(self, wait_s: float = 0.1) -> Frame:
        spare = self._discard_spare_frames()
        fired_at = time.monotonic()
        self._device.fire()
        shot = self._device.fetch(self._timeout_ms / 1000)
        now = time.monotonic()
        if shot is None:
            return Frame(None, now, fault=self._give_up(), spare=spare)
        self._timeouts = 0
        if extra := self._discard_spare_frames():
            fault = Flaw(code=Code.NO_IMAGE, detail="several frames came for one trigger")
            return Frame(None, now, fault=fault, spare=spare + extra)
        if shot.exposed_at is not None and shot.exposed_at < fired_at - clock.ERROR_S:
            self._device.flush()  # The frame that was asked for is still to come.
            return Frame(None, now, fault=_INCOMPLETE, spare=spare + 1)
        if flaw := self._freeze.fault_of(shot):
            return Frame(None, now, fault=flaw, spare=spare)
        return Frame(shot.image, max(shot.exposed_at or now, fired_at), spare=spare)

    def _discard_spare_frames(self) -> int:
        for spare in range(_MAX_SPARE):
            if self._device.fetch(0) is None:
                return spare
        raise CameraError("The camera sends frames without being triggered")

    def _give_up(self) -> Flaw:
        self._timeouts += 1
        if self._timeouts >= _MAX_TIMEOUTS:
            raise CameraError("The camera gave no frame for {} triggers in a row", _MAX_TIMEOUTS)
        # Otherwise the late frame would answer the next carton's trigger.
        self._device.flush()
        return Flaw(
            code=Code.NO_IMAGE, detail=Message("no frame came within {} ms", self._timeout_ms)
        )

    def preview(self) -> Image | None:
        """Take a picture. A repeated one is allowed, as a capped lens gives during set-up."""
        self._discard_spare_frames()
        self._device.fire()
        shot = self._device.fetch(self._timeout_ms / 1000)
        if shot is None:
            self._give_up()
        return shot.image if shot else None

    def close(self) -> None:
        self._device.close()


class HardwareTriggered:
    """Passes on the frames that the photo-eye's wire sets off, and counts those that are lost."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._counter: int | None = None
        self._freeze = _FreezeCheck()
        self._empty_at = time.monotonic()
        """No frame that is still to be fetched had arrived by then."""

    def grab(self, wait_s: float = 0.1) -> Frame | None:
        shot = self._fetch(wait_s)
        if shot is None:
            return None
        now, missed = time.monotonic(), self._count(shot)
        fault = self._freeze.fault_of(shot)
        # With no stamp, only a frame that was fetched as it came can be dated.
        if shot.exposed_at is None and now - self._empty_at > _LONGEST_UNSEEN_S:
            return Frame(None, self._empty_at, fault=fault or _UNDATED, missed=missed)
        image, taken_at = None if fault else shot.image, shot.exposed_at or now
        is_unstamped = shot.exposed_at is None
        return Frame(image, taken_at, fault=fault, missed=missed, is_dated_by_arrival=is_unstamped)

    def _fetch(self, wait_s: float) -> Shot | None:
        give_up = time.monotonic() + wait_s
        while True:
            asked_at = time.monotonic()
            if shot := self._stream.fetch(_LOOK_EVERY_S):
                return shot
            self._empty_at = asked_at
            if time.monotonic() >= give_up:
                return None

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
        return self._freeze.latest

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
        self._freeze = None if config.finite else _FreezeCheck()
        self._changed_at = time.monotonic()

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
            raise CameraError("The camera sent no frame for {:g} s", self._timeout_s)
        if not (self._freeze and self._freeze.is_repeat(shot)):
            self._changed_at = time.monotonic()
        elif time.monotonic() - self._changed_at > _FROZEN_AFTER_S:
            raise CameraError("The camera is frozen: one picture for {:g} s", _FROZEN_AFTER_S)
        if shot.image is not None:
            self._latest = shot.image
            self._found.extend(self._follower.see(shot.image))

    def preview(self) -> Image | None:
        return self._latest

    def close(self) -> None:
        self._stream.close()
