"""A reference and a picture as the comparison network is shown them."""

from typing import Literal

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.reader.ink import quantile, spread

STEP_PX = 4
"""The network gives one answer for a square of this side."""
SIDE_STEP_PX = 16
"""It takes pictures whose sides are multiples of this."""
Change = Literal["missing", "added", "changed"]
_BLACK = 8
_LOG = np.log(np.arange(256, dtype=np.float32) + _BLACK)
_LIGHT_PX = 31
_LEAST_CONTRAST = 0.03
_DEEPEST = 1.8
"""How black the blackest ink seems depends on the least stray light, and says nothing."""


def logarithm(grey: Image) -> Image:
    """Brightness on a scale on which light adds the same to ink and to stock."""
    return cv2.LUT(grey, _LOG)


def change_between(expected: Image, seen: Image, is_light_print: bool) -> Change:
    """Whether ink was mostly lost or gained between two planes of detail, or both."""
    # Only ink counts: round a blot the stock seems lighter too.
    before, after = ((each if is_light_print else -each).clip(0) for each in (expected, seen))
    darker = after - before
    lost, gained = ((each - 0.4).clip(0).sum() for each in (-darker, darker))
    return "missing" if lost >= 4 * gained else "added" if gained > 4 * lost else "changed"


def grey_of(log: Image) -> Image:
    return cv2.convertScaleAbs(cv2.exp(log), beta=-_BLACK)


def evened(planes: Image, lettered: Image) -> Image:
    """The planes with pale or thin text raised toward full contrast, in both pictures alike.

    `lettered` has a value for each answer.
    """
    window, weights = (9, 9), lettered.astype(np.float32)
    peaks = spread(np.abs(planes[0]), STEP_PX)[2::STEP_PX, 2::STEP_PX] * weights
    usual = cv2.blur(spread(peaks, 5) * weights, window) + 0.03 * _DEEPEST
    gain = (_DEEPEST * (cv2.blur(weights, window) + 0.03) / usual).clip(1, 2.5)
    planes[:2] *= cv2.resize(gain, planes.shape[:0:-1])
    return planes.clip(-_DEEPEST, _DEEPEST, out=planes)


def planes_of(expected: Image, seen: Image, mask: Image, strokes: Image, least: float = 0) -> Image:
    """Four planes from two logarithms: the detail of each, how much brighter the light on the seen
    one is, and the mask. All are 0 outside the mask.

    Detail is measured in the contrast of that picture's `strokes`, which are flat indices, or in
    the `least` contrast.
    """
    planes, window = np.empty((4, *mask.shape), np.float32), (_LIGHT_PX, _LIGHT_PX)
    shown = np.not_equal(mask, 0, out=planes[3], casting="unsafe")
    share, lights = shown / np.maximum(cv2.blur(shown, window), 1e-4), []
    for plane, log in zip(planes, (expected, seen), strict=False):
        lights.append(cv2.blur(np.multiply(log, shown, out=plane), window) * share)
        plane -= lights[-1]
        plane /= max(quantile(np.abs(plane.take(strokes)), 0.75), least, _LEAST_CONTRAST)
    brighter = np.subtract(lights[1], lights[0], out=planes[2])
    brighter -= quantile(brighter[::8, ::8][mask[::8, ::8] > 0], 0.5) * shown
    return planes.clip(-_DEEPEST, _DEEPEST, out=planes)
