"""A label's departure from flatness, as a smooth field of offsets over its reference."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_app.label.base import Box
from edge_app.reader.geometry import Matrix, Points, Warp, lattice, project

Field = NDArray[Any]
"""Rows x columns x 2: an x and a y for the middle of each cell of a box."""


def cell_centres(box: Box, rows: int, columns: int) -> Points:
    xs = box.left + (np.arange(columns) + 0.5) * box.width / columns
    return lattice(xs, box.top + (np.arange(rows) + 0.5) * box.height / rows)


def look_up(field: Field, box: Box, points: Points) -> Field:
    """Interpolate the field at some points. Outside the box it keeps its value at the border."""
    per_px = np.array(field.shape[1::-1]) / (box.width, box.height)
    cells = ((points - (box.left, box.top)) * per_px - 0.5).astype(np.float32)
    rows = cells.reshape(-1, *np.atleast_2d(cells).shape[-2:])
    found = cv2.remap(field, rows, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found, np.float32).reshape(points.shape)


@dataclass(frozen=True)
class Bend:
    """A warp that moves each point of the label by an offset, then applies the warp `behind`."""

    to_frame: Matrix
    box: Box
    offsets: Field
    """In the reference's pixels, as the box is."""
    behind: Warp | None = None

    def __call__(self, points: Points) -> Points:
        flat = project(self._to_label, points).reshape(points.shape)
        moved = flat + look_up(self.offsets, self.box, flat)
        bent = project(self.to_frame, moved).reshape(points.shape)
        return self.behind(bent) if self.behind else bent

    def stretch_over(self, region: Box) -> tuple[float, float]:
        """The least and the most by which lengths along x or y are multiplied in a region."""
        rows, columns = self.offsets.shape[:2]
        along_x = np.gradient(self.offsets[..., 0], self.box.width / columns, axis=1)
        along_y = np.gradient(self.offsets[..., 1], self.box.height / rows, axis=0)
        slopes = look_up(np.dstack([along_x, along_y]), self.box, cell_centres(region, 32, 32))
        return 1 + float(slopes.min()), 1 + float(slopes.max())

    @cached_property
    def _to_label(self) -> Matrix:
        return np.linalg.inv(self.to_frame)
