"""A cluster of marks that may be a label's print, and boxes round it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge_app.label.base import Box
from edge_app.reader.geometry import Matrix, Points, bounds

CROWD_PX = 12
"""Marks up to twice this far apart, in the scene's pixels, belong together."""
_ANGLES = np.radians(np.arange(0, 180, 1.5))
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
_MOST_MARKS = 1200
_FILLED = 0.45


@dataclass(frozen=True, eq=False)
class Cluster:
    marks: Points
    """Where its ink is, in the frame."""
    pixel_px: float
    """The size of one of the scene's pixels."""

    @cached_property
    def box(self) -> Box:
        return bounds(self.marks).grown(CROWD_PX * self.pixel_px, CROWD_PX * self.pixel_px)

    @cached_property
    def corners(self) -> Points:
        """The corners of its box, aligned with its lines of print, clockwise from any corner."""
        upright = np.sort(self.marks @ self._axes.T, axis=0)
        strays = len(upright) // 500
        box = bounds(upright[[strays, -1 - strays]]).grown(self.pixel_px, self.pixel_px)
        return np.asarray(box.corners @ self._axes, np.float32)

    def box_filled_by(self, area: Points) -> Points:
        """Corners square to the print, round an area less whatever narrow part sticks out of it."""
        step = 2.5 * self.pixel_px
        upright = area @ self._axes.T
        origin = upright.min(axis=0)
        spans = []
        for places in ((upright - origin) / step).astype(np.intp).T:
            counts = np.convolve(np.bincount(places), np.ones(3), "same")
            spans.append(np.flatnonzero(counts >= _FILLED * np.sort(counts)[-1 - len(counts) // 8]))
        box = Box(spans[0][0], spans[1][0], spans[0][-1] + 1, spans[1][-1] + 1).scaled(step)
        return np.asarray((box.corners + origin) @ self._axes, np.float32)

    def lies_in(self, other: "Cluster") -> bool:
        """Whether most of its marks lie in the other's box."""
        box = other.box
        return bool(((self.marks > box[:2]) & (self.marks < box[2:])).all(axis=1).mean() > 0.8)

    @cached_property
    def _axes(self) -> Matrix:
        """The rotation that aligns with its lines: that with the sharpest projection profile."""
        marks = self.marks[:: 1 + len(self.marks) // _MOST_MARKS] / self.pixel_px
        across = marks.astype(np.float32) @ _DIRECTIONS
        bins = ((across - across.min()) / 2).astype(np.intp)
        size = int(bins.max()) + 2
        bins += size * np.arange(len(_ANGLES))
        counts = np.bincount(bins.ravel(), minlength=size * len(_ANGLES)).reshape(-1, size)
        cosine, sine = _DIRECTIONS[:, np.square(np.diff(counts)).sum(axis=1).argmax()]
        return np.array([[cosine, sine], [-sine, cosine]])
