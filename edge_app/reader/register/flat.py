"""Registering a flat label: the exact map from its reference to a frame, by its fixed print."""

from dataclasses import dataclass
from functools import cached_property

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
_ENOUGH_FOR_PERSPECTIVE = 10


@dataclass(frozen=True)
class Registration:
    template: Template
    frame: Pyramid
    """Seen through the lens and any bend, so that the label is flat in it."""
    to_frame: Matrix
    """From the reference's pixels."""
    score: float
    """The share of the anchors found in their places, each counted by how well it matches."""
    bend_px: float = 0
    """The most by which unbending moved any of it, in the reference's pixels."""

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


def register(frame: Pyramid, template: Template, to_frame: Matrix) -> Registration | None:
    """Refine a rough map from reference to frame. None if this is another label, or much bent."""
    closing_px = sum(zone.closes_up_px for zone in template.recipe.zones)
    reach = round((_COARSE_REACH * max(template.extent) + closing_px) * template.coarse.zoom)
    for level, level_reach in ((template.coarse, reach), (template.fine, _FINE_REACH_PX)):
        # A poor guess fits only part of the label at first; each round brings more into reach.
        for _ in range(3):
            fit = _fit(frame, template, level, to_frame, level_reach)
            if fit is None:
                return None
            to_frame, score, moved_px = fit
            if moved_px < level_reach / 2:
                break
    return Registration(template, frame, to_frame, score)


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
) -> tuple[Matrix, float, float] | None:
    """A better map, its score, and how far it moved the label's corners."""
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
    agree = np.linalg.norm(project(correction, taught) - seen, axis=1) <= 1.5 * _TOLERANCE_PX
    moved_px = float(np.abs(project(correction, corners) - corners).max())
    if agree.sum() < max(MIN_ANCHORS, _MIN_SHARE * len(level.boxes)) or moved_px > 4 * reach:
        return None
    surplus = (np.array(correlations) - _ROUGH_MATCH).clip(0) / (1 - _ROUGH_MATCH)
    refined = to_frame @ scaling(1 / level.zoom) @ correction @ scaling(level.zoom)
    return refined, float(surplus[agree].sum()) / len(level.boxes), moved_px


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
