"""Registering a flat label: the exact map from its reference to a frame, by its fixed print."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Corners, Image, Point
from edge_app.reader.geometry import Matrix, Points, Pyramid, crop, project, scaling
from edge_app.reader.register.golden import golden_of
from edge_app.reader.template import Level, Template

MIN_ANCHORS = 4
GOOD_SCORE = 0.45
# A hand may hide much of a label, and rows may have moved.
_MIN_SHARE = 0.2
_MIN_CORRELATION = 0.65
_ROUGH_MATCH = 0.8
_COARSE_REACH = 0.05
_FINE_REACH_PX = 5
_TOLERANCE_PX = 2.0
_FLAT_SHARE = 0.85
_ENOUGH_FOR_PERSPECTIVE = 10


@dataclass(frozen=True)
class Registration:
    template: Template
    frame: Pyramid
    """Seen through the lens and any bend, so that the label is flat in it."""
    to_frame: Matrix
    """From the reference's pixels."""
    score: float = 0
    """The share of the anchors found in their places, each counted by how well it matches."""
    is_flat: bool = False
    """Whether one perspective accounts for nearly all the anchors."""
    rows_have_moved: bool = False
    """Whether some lie a line or more up or down, as overprint may on printed stock."""

    def corners(self, box: Box) -> Corners:
        """The corners of a box on the label, in the picture's pixels."""
        return self.frame.corners(self.to_frame, box)

    @cached_property
    def outline(self) -> Points:
        """The stock's outline, or for a label with no edge its print's: another may lie beside
        it."""
        template, rim = self.template, self.template.text_height
        own = template.extent if template.recipe.has_edge else template.printed.grown(rim, rim)
        return project(self.to_frame, own.corners).astype(np.float32)

    @property
    def is_in_view(self) -> bool:
        """Whether all of the print is in the picture. The stock's blank rim need not be."""
        return self.frame.shows(project(self.to_frame, golden_of(self.template).corners), 0.005)


class _Fit(NamedTuple):
    to_frame: Matrix
    score: float
    errors: Points
    """How far each anchor that was found lies from where the map has it, in x and in y."""


def register(frame: Pyramid, template: Template, guess: Matrix) -> Registration | None:
    """Refine a rough map from reference to frame. None if this is another label."""
    closing_px = sum(zone.closes_up_px for zone in template.recipe.zones)
    wander_px = max(_COARSE_REACH * max(template.extent), 2 * template.text_height)
    reach = round((wander_px + closing_px) * template.coarse.zoom)
    coarse = _fit(frame, template, template.coarse, guess, reach)
    # A guess from a steep angle fits only a part at first, which brings the rest into reach.
    if coarse and not _is_level(coarse, template):
        coarse = _fit(frame, template, template.coarse, coarse.to_frame, reach)
    fine = coarse and _fit(frame, template, template.fine, coarse.to_frame, _FINE_REACH_PX)
    if not (coarse and fine):
        return None
    is_flat, has_moved = _is_level(coarse, template), _moved(coarse, template).sum() > 1
    return Registration(template, frame, fine.to_frame, fine.score, is_flat, bool(has_moved))


def _moved(coarse: _Fit, template: Template) -> Points:
    """Which anchors lie a line or more up or down, in rows that have closed up or drifted."""
    across, down = coarse.errors.T
    return np.asarray(
        (across < _TOLERANCE_PX / 2) & (down > template.text_height * template.coarse.zoom)
    )


def _is_level(coarse: _Fit, template: Template) -> bool:
    fits = (coarse.errors < _TOLERANCE_PX / 2).all(axis=1) | _moved(coarse, template)
    return bool(fits.sum() >= _FLAT_SHARE * len(template.coarse.boxes))


def find_patch(picture: Image, patch: Image, window: Box) -> tuple[Point, float]:
    """The top left corner at which a patch best matches inside a window, and the correlation."""
    searched = crop(picture, window)
    if searched.shape[0] < patch.shape[0] or searched.shape[1] < patch.shape[1]:
        return (window.left, window.top), 0
    scores = cv2.matchTemplate(searched, patch, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    left, top = max(0, round(window.left)), max(0, round(window.top))
    return (left + _peak(scores[y], x), top + _peak(scores[:, x], y)), best


def _peak(scores: Image, index: int) -> float:
    """The top of the parabola through a maximum and its neighbours."""
    if not 0 < index < len(scores) - 1:
        return index
    before, at, after = scores[index - 1 : index + 2].tolist()
    return float(index + 0.5 * (after - before) / max(2 * at - before - after, 1e-6))


def _fit(
    frame: Pyramid, template: Template, level: Level, to_frame: Matrix, reach: int
) -> _Fit | None:
    border = reach / level.zoom
    ink = template.ink(frame, to_frame, template.extent.grown(border, border), level.zoom)
    taught, seen, correlations = [], [], []
    for box, patch in zip(level.boxes, level.patches, strict=True):
        (x, y), correlation = find_patch(ink, patch, box.moved(reach, reach).grown(reach, reach))
        if correlation >= _MIN_CORRELATION:
            correlations.append(correlation)
            taught.append(box.centre)
            seen.append((x - reach + box.width / 2, y - reach + box.height / 2))
    if len(taught) < MIN_ANCHORS:
        return None
    corners = np.array(template.extent.scaled(level.zoom).corners)
    correction = _correction(np.array(taught), np.array(seen), corners)
    if correction is None:
        return None
    errors = np.abs(project(correction, taught) - seen)
    agree = np.hypot(*errors.T) <= 1.5 * _TOLERANCE_PX
    moved_px = float(np.abs(project(correction, corners) - corners).max())
    if agree.sum() < max(MIN_ANCHORS, _MIN_SHARE * len(level.boxes)) or moved_px > 4 * reach:
        return None
    surplus = (np.array(correlations) - _ROUGH_MATCH).clip(0) / (1 - _ROUGH_MATCH)
    refined = to_frame @ scaling(1 / level.zoom) @ correction @ scaling(level.zoom)
    return _Fit(refined, float(surplus[agree].sum()) / len(level.boxes), errors)


def _correction(taught: Points, seen: Points, corners: Points) -> Matrix | None:
    """The map that most anchors agree on, kept near the guess where there are no anchors."""
    similarity, rigid = cv2.estimateAffinePartial2D(
        taught, seen, ransacReprojThreshold=_TOLERANCE_PX
    )
    if similarity is None:
        return None
    correction: Matrix = np.vstack([similarity, (0, 0, 1)])
    if len(taught) >= _ENOUGH_FOR_PERSPECTIVE:
        free, inliers = cv2.findHomography(taught, seen, cv2.RANSAC, _TOLERANCE_PX, maxIters=200)
        if free is not None and inliers.sum() >= max(_ENOUGH_FOR_PERSPECTIVE, 1.25 * rigid.sum()):
            correction = free
    held = project(correction, corners)
    for slack in (2, 1.5, 1):
        agree = np.linalg.norm(project(correction, taught) - seen, axis=1) <= slack * _TOLERANCE_PX
        if agree.sum() < MIN_ANCHORS:
            return None
        # Each anchor outweighs a corner, which only stops a few anchors bending the far side.
        correction, _ = cv2.findHomography(
            np.vstack([*[taught[agree]] * 8, corners]), np.vstack([*[seen[agree]] * 8, held])
        )
        if correction is None:
            return None
    return correction
