"""Measuring how old a free-running camera's frames are, by flashing a screen in its view."""

import math
import random
import time
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_app.cameras.camera import CameraError
from edge_app.cameras.device import Stream
from edge_app.reader.images import to_grey
from edge_app.settings.camera_config import MAX_LATENCY_MS

_FLASHES = 12
_SMALL = (80, 60)
"""Shrinking averages the sensor's noise away."""
_LEVELS = 40
_LEAST_SHARE = 0.01
"""So much of the picture must change by `_LEVELS` of 255."""
_STILL_S = (0.3, 0.5)
"""The pause varies, so that the flashes fall on every part of a frame's period."""
_PATIENCE_S = MAX_LATENCY_MS / 1000
_MARGIN = 1.25
_UNSEEN = (
    f"The camera saw no flash within {_PATIENCE_S:g} s. Lay this screen in its view, so that it "
    "fills a tenth of the picture or more, and turn off a lamp that outshines it"
)
_MOVING = "Something else changes in the picture. Stop the belt, and hold nothing in your hand"

Picture = NDArray[np.int16]


def measure_delays_ms(stream: Stream, show: Callable[[bool], None]) -> list[float]:
    """For each flash, the time until the first frame that has it. `show(True)` lights the screen.

    The screen's own delay and the wait for an exposure count too, which errs on the safe side.
    """
    delays_ms: list[float] = []
    screen: NDArray[np.bool_] = np.ones(_SMALL[::-1], bool)
    show(False)
    for _ in _pictures(stream):  # Until even the slowest camera shows the dark screen.
        pass
    for is_light in [True, False] * (_FLASHES // 2):
        before = _still_picture(stream)
        shown_at = time.monotonic()
        show(is_light)
        changed = _flash(stream, before, 1 if is_light else -1)
        delays_ms.append(1000 * (time.monotonic() - shown_at))
        # A hand or a carton may be taken for one flash, but not for all of them.
        screen &= changed
        if not screen.any():
            raise CameraError(_MOVING)
    return delays_ms


def safe_latency_ms(delays_ms: list[float]) -> int:
    """The longest, with room for a busier network."""
    return min(MAX_LATENCY_MS, 10 * math.ceil(_MARGIN * max(delays_ms) / 10))


def _still_picture(stream: Stream) -> Picture:
    first, until = None, 0.0
    for picture in _pictures(stream):
        if first is None or np.mean(abs(picture - first) > _LEVELS) >= _LEAST_SHARE:
            first, until = picture, time.monotonic() + random.uniform(*_STILL_S)
        elif time.monotonic() >= until:
            return picture
    raise CameraError(_MOVING)


def _flash(stream: Stream, before: Picture, sign: int) -> NDArray[np.bool_]:
    """Wait for places that grow lighter, or with a `sign` of -1 darker, and return them."""
    for picture in _pictures(stream):
        if (changed := sign * (picture - before) > _LEVELS).mean() >= _LEAST_SHARE:
            return changed
    raise CameraError(_UNSEEN)


def _pictures(stream: Stream) -> Iterator[Picture]:
    give_up = time.monotonic() + _PATIENCE_S
    while time.monotonic() < give_up:
        if (shot := stream.fetch(_PATIENCE_S)) is None:
            raise CameraError("The camera sent no frame for {:g} s", _PATIENCE_S)
        if shot.image is not None:
            small = cv2.resize(to_grey(shot.image), _SMALL, interpolation=cv2.INTER_AREA)
            yield small.astype(np.int16)
