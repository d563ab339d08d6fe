"""A camera's lens distortion, and measuring it from photos of a checkerboard."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field, model_validator

from edge_app.errors import UserError
from edge_app.label.base import Box, Frozen, Image, View
from edge_app.reader.geometry import Points, Pyramid, Size, bounds, lattice
from edge_app.reader.images import to_grey

MIN_PHOTOS = 5
_MIN_COVERAGE = 0.5
_MOST_ERROR = 1 / 1500
"""Of the frame's diagonal: a pixel at 1280x1024."""
_SEARCH_PX = 1400
_WIDEST = 1.6
"""The farthest out that a frame's corner can belong, as a multiple of where it is."""

Coefficient = Annotated[float, Field(ge=-100, le=100)]
Side = Annotated[int, Field(ge=32, le=20_000)]


class Lens(Frozen):
    """OpenCV's model. The straightened plane has the scale of the frame's middle, and starts at
    the top left of all that the frame shows."""

    format_version: Literal[1] = 1
    frame_px: tuple[Side, Side]
    centre_px: tuple[float, float]
    focal_px: float = Field(ge=32)
    radial: tuple[Coefficient, Coefficient]
    tangential: tuple[Coefficient, Coefficient] = (0, 0)

    @model_validator(mode="after")
    def _is_centred_in_the_frame(self) -> "Lens":
        if not Box(0, 0, *self.frame_px).contains(self.centre_px):
            raise ValueError("centre_px is outside frame_px")
        return self

    def distorted(self, points: Points) -> Points:
        """Map points from the undistorted plane to the frame."""
        return self._from_axis(points + self._view[:2])

    def straightened(self, frame: Image) -> Image:
        """A quick, rough undistorted picture for locating. Print is read through `distorted`."""
        return cv2.remap(frame, self._sources, None, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)

    def largest_shift_px(self) -> float:
        return float(
            np.linalg.norm(self._rim - (self._straight_rim + self.centre_px), axis=1).max()
        )

    def _from_axis(self, offsets: Points) -> Points:
        x, y = np.moveaxis(offsets / self.focal_px, -1, 0)
        square = x * x + y * y
        held = np.minimum(square, self._reach**2)
        (k1, k2), (p1, p2) = self.radial, self.tangential
        gain = 1 + held * (k1 + held * k2) + 2 * (p1 * y + p2 * x)
        seen = np.stack([x * gain + p2 * square, y * gain + p1 * square], axis=-1)
        return np.asarray(seen * self.focal_px + self.centre_px)

    @cached_property
    def _reach(self) -> float:
        """The radius up to which the model holds. Beyond it the polynomial turns back."""
        corner = np.linalg.norm(self._rim - self.centre_px, axis=1).max() / self.focal_px
        radii = np.linspace(0, _WIDEST * corner, 200)
        is_rising = 1 + 3 * self.radial[0] * radii**2 + 5 * self.radial[1] * radii**4 > 0.3
        return float(radii[np.logical_and.accumulate(is_rising)][-1])

    @cached_property
    def _rim(self) -> Points:
        return lattice(*(np.linspace(0, side, 3) for side in self.frame_px)).reshape(-1, 2)

    @cached_property
    def _straight_rim(self) -> Points:
        offsets = self._rim - self.centre_px
        limit = _WIDEST * np.abs(offsets).max(axis=0)
        for _ in range(30):
            offsets = (offsets + 0.7 * (self._rim - self._from_axis(offsets))).clip(-limit, limit)
        return np.asarray(offsets)

    @cached_property
    def _view(self) -> Box:
        return bounds(self._straight_rim)

    @cached_property
    def _sources(self) -> Points:
        xs = np.arange(round(self._view.width)) + 0.5
        rows = np.arange(round(self._view.height)) + 0.5
        # In bands, as a large frame's coordinates would not fit in memory as doubles.
        bands = (self.distorted(lattice(xs, ys)) for ys in np.array_split(rows, 16))
        return np.concatenate([np.floor(band).clip(-1, 32_000).astype(np.int16) for band in bands])


Lenses = Mapping[View, Lens | None]
"""By camera. None is a lens that was not calibrated."""


def through_lens(frame: Image, lens: Lens | None) -> tuple[Pyramid, Image]:
    """The frame to read from, and a picture to find labels in. Their coordinates agree.

    A picture of another size than the calibrated one is from another camera, and is left alone.
    """
    if lens is None or frame.shape[1::-1] != lens.frame_px:
        return Pyramid(to_grey(frame)), frame
    return Pyramid(to_grey(frame), lens.distorted), lens.straightened(frame)


def find_board(photo: Image, corners: Size) -> Points | None:
    """The inner corners of a checkerboard, row by row."""
    grey = to_grey(photo)
    zoom = min(1.0, _SEARCH_PX / max(grey.shape))
    small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    # Without the flag, part of a larger board is taken for the whole, a different part each time.
    is_found, rough, found = cv2.findChessboardCornersSBWithMeta(
        small, corners, cv2.CALIB_CB_LARGER
    )
    if not is_found or sorted(found.shape) != sorted(corners):
        return None
    rows = (rough.reshape(*found.shape, 2) + 0.5) / zoom - 0.5
    rows = rows if found.shape[::-1] == corners else rows.transpose(1, 0, 2)
    square_px = min(np.linalg.norm(np.diff(rows, axis=axis), axis=2).min() for axis in (0, 1))
    window = (max(2, round(0.25 * square_px)),) * 2
    until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01)
    exact = cv2.cornerSubPix(
        grey, rows.reshape(-1, 1, 2).astype(np.float32), window, (-1, -1), until
    )
    return np.asarray(exact.reshape(-1, 2) + 0.5)


def fit_lens(boards: Sequence[Points], corners: Size, frame_px: Size) -> tuple[Lens, float]:
    """The lens, and by how many pixels (RMS) the corners that were found still miss it."""
    if len(boards) < MIN_PHOTOS:
        raise UserError(
            f"A whole board of {corners[0]}x{corners[1]} inner corners is in {len(boards)} of the "
            f"photos, and {MIN_PHOTOS} are needed. Count the points where four squares meet, and "
            "give them with --corners."
        )
    coverage = cv2.contourArea(cv2.convexHull(np.concatenate(boards))) / np.prod(frame_px)
    if coverage < _MIN_COVERAGE:
        raise UserError(
            f"The boards cover {coverage:.0%} of the frame, and {_MIN_COVERAGE:.0%} is needed. "
            "Add photos with the board near each corner."
        )
    flat = lattice(range(corners[0]), range(corners[1])).reshape(-1, 2)
    board = np.pad(flat, ((0, 0), (0, 1))).astype(np.float32)
    # Boards that lie on the belt all face one way, which leaves the focal length open. Any will
    # do, as the coefficients scale with it, so the search starts from a usual one.
    diagonal = float(np.hypot(*frame_px))
    usual = np.array([[diagonal, 0, frame_px[0] / 2], [0, diagonal, frame_px[1] / 2], [0, 0, 1]])
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_FIX_ASPECT_RATIO | cv2.CALIB_FIX_K3
    error_px, camera, coefficients, _, _ = cv2.calibrateCamera(
        [board] * len(boards), boards, frame_px, usual, np.zeros(5), flags=flags
    )
    centre = (float(camera[0, 2]), float(camera[1, 2]))
    if not (error_px <= _MOST_ERROR * diagonal and Box(0, 0, *frame_px).contains(centre)):
        raise UserError(
            f"No one lens fits these photos: corners are off by {error_px:.1f} px. Use a stiff, "
            "flat board, hold it still, and leave the zoom and focus alone."
        )
    # Kept for the usual focal length, so that the numbers are of a usual size.
    ratio = diagonal / float(camera[0, 0])
    k1, k2, p1, p2 = coefficients.ravel()[:4].tolist()
    radial, tangential = (k1 * ratio**2, k2 * ratio**4), (p1 * ratio, p2 * ratio)
    lens = Lens(
        frame_px=frame_px, centre_px=centre, focal_px=diagonal, radial=radial, tangential=tangential
    )
    return lens, float(error_px)
