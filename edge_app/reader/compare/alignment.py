"""How a label's print lies and looks on the whole: its last fraction of shift, blur and darkness.

All three change slowly across the label, so none can mend a letter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.compare.planes import logarithm
from edge_app.reader.geometry import Points, crop, lattice
from edge_app.reader.ink import above, shrunk
from edge_app.reader.register.golden import CELL_PX
from edge_app.reader.register.layout import Layout

_OVER_CELLS = 2.0
_FAINTEST = 0.4
"""Glare takes up to this much less than all of the ink's usual darkness."""
_DARKEST = 1.3
"""What is darker than this is a blot, and must not pass for strong print."""

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Alignment:
    flow: Points
    """For each cell, how far the seen print lies from the expected."""
    darkness: float
    """Of the whole label's print, against the reference's."""
    variances: Points
    """By how much the picture is more blurred than the reference, in x and in y."""

    @property
    def blur_px(self) -> float:
        return float(np.sqrt(max(0, *self.variances)))

    def moved(self, expected: Image) -> Image:
        return _moved(expected, self.flow)

    def blurred(self, picture: Image, sign: int = 1) -> Image:
        """An expected picture as blurred as the seen one, or with a `sign` of -1 the reverse."""
        return _blurred(picture, sign * self.variances)


def align(layout: Layout, picture: Image, varying: Sequence[Box]) -> Alignment:
    """`picture` is the expected one, in grey.

    What is printed in the `varying` places, and outside the label, must not pull the fixed print.
    """
    level = layout.golden.level
    steady, near = np.zeros_like(layout.ink), above(layout.expected, level / 8)
    crop(steady, layout.known)[:] = 255
    for box in varying:
        crop(steady, box)[:] = crop(near, box)
    flow = np.zeros((*np.array(steady.shape) // CELL_PX, 2), np.float32)
    shown = shrunk(steady & layout.in_view, 2).astype(np.float32) / 255
    seen, expected = (_detail(each, shown) for each in (layout.as_seen, picture))
    # From coarse to fine: a thin rule is lost at the finer size if it lies two pixels off.
    flow += 2 * _flow(_coarse(seen), _coarse(expected), flow.shape)
    flow += _flow(seen, _moved(expected, flow), flow.shape)
    seen = _coarse(_without_mottle(layout.ink, level) & steady)
    expected = _moved(_coarse(layout.expected), flow)
    variances = _blur(seen, expected, flow.shape)
    darkness = _gain(_blurred(seen, -variances / 4), _blurred(expected, variances / 4), flow.shape)[
        1
    ]
    return Alignment(2 * flow, darkness, variances)


def _detail(grey: Image, shown: Image) -> Image:
    """At half the size: the brightness against that round it, where `shown`."""
    log, window = logarithm(shrunk(grey, 2)), (11, 11)
    light = cv2.blur(log * shown, window) / (cv2.blur(shown, window) + 1e-4)
    return np.asarray(cv2.GaussianBlur((log - light) * shown * 100, (5, 5), 0.8))


def _without_mottle(ink: Image, level: float) -> Image:
    """Remove the dark patches of board, which would look like blur round the print on them."""
    floor = cv2.blur(cv2.erode(shrunk(ink, CELL_PX), np.ones((3, 3), np.uint8)), (3, 3))
    return cv2.subtract(ink, cv2.resize(np.minimum(floor, round(level / 6)), ink.shape[::-1]))


def _coarse(ink: Image) -> Image:
    return cv2.GaussianBlur(shrunk(ink, 2).astype(np.float32), (5, 5), 0.8)


def _pooled(coarse: Image, cells: Shape) -> Image:
    return cv2.GaussianBlur(shrunk(coarse, len(coarse) // cells[0]), (0, 0), _OVER_CELLS)


def _gain(seen: Image, expected: Image, cells: Shape) -> tuple[Image, float]:
    """How dark the print is in each cell, and on the whole."""
    both, power = _pooled(seen * expected, cells), _pooled(expected * expected, cells)
    overall = max(float(both.sum() / (power.sum() + 1)), 0.05)
    prior = power.mean() / 20 + 1
    local = (both + prior * overall) / (power + prior)
    return local.clip(_FAINTEST * overall, _DARKEST * overall), overall


def _flow(seen: Image, expected: Image, cells: Shape) -> Points:
    """One Lucas-Kanade step for each cell, in coarse pixels."""
    gain = _gain(seen, expected, cells)[0]
    error = expected * cv2.resize(gain, seen.shape[::-1]) - seen
    x, y = (cv2.Sobel(expected, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    xx, xy, yy, ex, ey = (
        _pooled(each, cells) for each in (x * x, x * y, y * y, x * error, y * error)
    )
    xx, yy = (each + each.mean() / 20 + 1e-3 for each in (xx, yy))
    steps = np.dstack([yy * ex - xy * ey, xx * ey - xy * ex])
    return np.asarray(steps / (gain * (xx * yy - xy * xy))[..., None]).clip(-1, 1)


def _moved(plane: Image, flow: Points) -> Image:
    """Shift a plane by a flow of one vector a cell. This is exact except in the canvas's margin."""
    step = len(plane) / len(flow)
    rows, columns = (
        (np.arange(side, dtype=np.float32) + 0.5) * step - 0.5 for side in flow.shape[:2]
    )
    sources = cv2.resize(lattice(columns, rows) - flow, plane.shape[::-1])
    return cv2.remap(plane, sources, None, cv2.INTER_LINEAR)


def _blur(seen: Image, expected: Image, cells: Shape) -> Points:
    """The variance in x and y by which `seen` is the more blurred, in fine pixels.

    To first order, blurring adds half the variance times the second derivative.
    """
    expected = expected * cv2.resize(_gain(seen, expected, cells)[0], seen.shape[::-1])
    bends = [cv2.Sobel(expected, cv2.CV_32F, 2 * x, 2 - 2 * x, ksize=1) / 2 for x in (1, 0)]
    terms = np.stack([expected, *bends]).reshape(3, -1)
    gain, *variances = np.linalg.solve(terms @ terms.T + np.eye(3), terms @ seen.ravel())
    # Print that lies elsewhere looks like blur to that fit, and is as sharp as ever.
    near = cv2.blur((expected > expected.mean()).astype(np.float32), (7, 7))
    most = 1.5 * (_softness(seen, near) - _softness(expected, near))
    return np.asarray(4 * np.minimum(np.array(variances) / max(gain, 0.5), most.clip(0) + 0.15))


def _softness(ink: Image, weights: Image) -> Points:
    """In x and in y, about the variance of a stroke's profile."""
    slopes, bends = (
        [
            cv2.norm(cv2.Sobel(ink, cv2.CV_32F, order * x, order * (1 - x), ksize=1) * weights) + 1
            for x in (1, 0)
        ]
        for order in (1, 2)
    )
    return np.square(np.divide(slopes, bends) / 2)


def _blurred(ink: Image, variances: Points) -> Image:
    x, y = np.sqrt(variances.clip(0.01, 16)).tolist()
    return cv2.GaussianBlur(ink, (0, 0), x, sigmaY=y) if max(x, y) > 0.3 else ink
