"""Where in a frame a label might be: a bright, four-sided patch, or a cluster of print."""

import math
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.reader.geometry import Points, crop, side_lengths
from edge_app.reader.ink import runs_of, shrunk
from edge_app.reader.locate.cluster import CROWD_PX, Cluster

_SEARCH_PX = 480
_MIN_FRAME_SHARE = 0.006
_CELL_PX = 4
_MOST_FRAME_SHARE = 0.55
_SIDE_SAMPLES = 160
_NEXT = [1, 2, 3, 0]
_ALONG_A_SIDE = np.linspace(0.1, 0.9, 15)[:, None]
_LEAST_STEP = 0.03
_MIN_FILL = 0.88
_STRAIGHT_FILL, _SMALL = 0.94, 0.04
"""A large label may curl. A patch of less of the frame whose sides bulge is a badge or a logo."""
_MIN_INK_SHARE = 0.015
_LEAST_INK = 20
_DENT_PX = 8


class _Patch(NamedTuple):
    """A bright patch with four sides."""

    inked: float
    """The share of it that is."""
    outline: Points
    may_be_artwork: bool


class Scene:
    """A small view of a frame, for finding things in it."""

    def __init__(self, frame: Image, parts_touching: bool = False) -> None:
        """`parts_touching` also finds stock that a hand or a sticker touches, and takes longer."""
        frame, self._zoom = _small(frame)
        self._parts_touching = parts_touching
        small = _whiteness(frame)
        self._paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        darkening = cv2.subtract(self._paper, small)
        self._faint_ink = (darkening > self._paper // 12).astype(np.uint8)
        self._ink = ((darkening > self._paper // 5) & (darkening > 14)).astype(np.uint8)
        if frame.ndim == 3:
            # A band of vivid colour is part of the label; no board is that pure.
            most, least = reduce(cv2.max, cv2.split(frame)), reduce(cv2.min, cv2.split(frame))
            self._paper = cv2.max(self._paper, cv2.addWeighted(most, 1.5, least, -4.5, 0))

    def stock(self) -> list[Points]:
        """Outlines of likely labels, clockwise from any corner, the most heavily printed first."""
        return [outline for share, outline, _ in self._printed if share > _MIN_INK_SHARE]

    def whole_labels(self) -> list[Points]:
        """The outlines that are wholly in view, with however little print in them."""
        return [
            outline
            for _, outline, may_be_artwork in self._printed
            if not may_be_artwork
            and self.has_four_edges(outline)
            and self.ink_inside(outline) >= _LEAST_INK
        ]

    @cached_property
    def _printed(self) -> list[_Patch]:
        """Of two round the same print, the tighter comes first."""
        fits = (fit for contour in self._patches for fit in self._fits(contour))
        found = [(np.sort(_edge_steps(self._paper, q))[:2].mean(), q, fill) for q, fill in fits]
        patches: list[_Patch] = []
        for strength, quad, fill in sorted(found, key=lambda each: -each[0]):
            outline, area = (quad + 0.5) / self._zoom, cv2.contourArea(quad)
            if strength > _LEAST_STEP and all(overlap(outline, p.outline) < 0.8 for p in patches):
                is_a_roundel = fill < _STRAIGHT_FILL and area < _SMALL * self._ink.size
                patches.append(
                    _Patch(_ink_inside(self._faint_ink, quad) / area, outline, is_a_roundel)
                )
        return sorted(patches, key=lambda p: -p.inked * shared_area(p.outline, p.outline) ** 0.75)

    def _fits(self, contour: Points) -> list[tuple[Points, float]]:
        if (fits := _fit_quad(contour)) or not self._parts_touching:
            return fits
        fits = [fit for part in _cut_at_its_neck(contour) for fit in _fit_quad(part)]
        return [fit for fit in fits if _edge_steps(self._paper, fit[0]).min() > _LEAST_STEP]

    def has_four_edges(self, outline: Points, slack: float = 0) -> bool:
        """Whether each side has a step in brightness. Uneven light can draw a side with none.

        An outline that a person drew may miss a clear step by a `slack`, as a share of its size.
        """
        quad = outline * self._zoom - 0.5
        steps = _edge_steps(self._paper, quad)
        for share in np.linspace(-slack, slack, 2 * round(slack * max(side_lengths(quad)) / 3.6)):
            near = _edge_steps(self._paper, quad + share * (quad - quad.mean(axis=0)))
            steps = np.maximum(steps, near / 4)
        return bool(steps.min() > _LEAST_STEP)

    def ink_inside(self, outline: Points) -> int:
        return _ink_inside(self._ink, outline * self._zoom)

    def is_cut_by_the_border(self, cluster: Cluster) -> bool:
        box = cluster.box.scaled(self._zoom)
        inked, inside = crop(self._ink, box), crop(self._ink[2:-2, 2:-2], box.moved(-2, -2))
        return bool(inked.sum() > inside.sum())

    def print_clusters(self, outside: Sequence[Points], least_ink: float) -> list[Cluster]:
        """Where marks crowd together as print does, the most ink first. Needs no label edge."""
        ink = self._ink.copy()
        for outline in outside:
            cv2.fillConvexPoly(ink, np.round(outline * self._zoom).astype(np.int32), (0,))
        if cv2.countNonZero(ink) < least_ink:
            return []
        marks = _places(ink & self._has_corners)
        columns, rows = (marks // _CELL_PX).T
        cells = np.zeros(np.array(ink.shape) // _CELL_PX + 1, np.uint8)
        cells[rows, columns] = 1
        crowd = cv2.dilate(cells, np.ones((2 * CROWD_PX // _CELL_PX,) * 2, np.uint8))
        owners = cv2.connectedComponents(crowd)[1][rows, columns]
        amounts = np.bincount(owners)
        return [
            Cluster((marks[owners == index] + 0.5) / self._zoom, 1 / self._zoom)
            for index in np.argsort(-amounts)
            if amounts[index] >= least_ink
        ]

    def broken_stock(self) -> Points | None:
        """A box round the bright patch that is most crowded with print, whatever its outline."""
        ink: Image = self._ink & self._has_corners
        best, crowding = None, 0.0
        for contour in self._patches:
            area = cv2.contourArea(contour)
            left, top, width, height = cv2.boundingRect(contour)
            near = ink[top : top + height, left : left + width]
            is_carton = area > _MOST_FRAME_SHARE * ink.size or width == ink.shape[1]
            if is_carton or cv2.countNonZero(near) ** 2 <= crowding * area:
                continue
            patch: Image = np.zeros_like(near)
            cv2.fillPoly(patch, [contour], (1,), offset=(-left, -top))
            amount = int(np.count_nonzero(near & patch))
            if amount**2 > crowding * area and amount > 0.2 * cv2.countNonZero(ink):
                best, crowding = ((left + 0.5, top + 0.5), patch, near & patch), amount**2 / area
        if best is None:
            return None
        origin, patch, marks = best
        printed = Cluster((_places(marks) + origin) / self._zoom, 1 / self._zoom)
        filled = (2 * _places(patch[::2, ::2]) + origin) / self._zoom
        return printed.box_filled_by(filled)

    @cached_property
    def _patches(self) -> list[Points]:
        """The contours of bright patches with some print on them, each once."""
        patches, seen = [], np.full((1, 5), np.inf)
        for mask in _bright_masks(self._paper):
            for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
                # Holes run the other way round.
                area = -cv2.contourArea(contour, oriented=True)
                if area < _MIN_FRAME_SHARE * mask.size:
                    continue
                left, top, width, height = cv2.boundingRect(contour)
                extent = np.array([left, top, width, height, area**0.5])
                if np.abs(extent - seen).max(axis=1).min() <= 2:
                    continue
                seen = np.vstack([seen, extent])
                ink = cv2.countNonZero(self._faint_ink[top : top + height, left : left + width])
                if ink >= _LEAST_INK:
                    patches.append(contour)
        return patches

    @cached_property
    def _has_corners(self) -> Image:
        """A mask of where the ink has corners, as print has and a line or an edge has not."""
        return cv2.cornerMinEigenVal(self._ink.astype(np.float32), 7) > 0.05


def shared_area(first: Points, second: Points) -> float:
    return cv2.intersectConvexConvex(first.astype(np.float32), second.astype(np.float32))[0]


def overlap(first: Points, second: Points) -> float:
    """Intersection over union of two convex outlines."""
    a, b = first.astype(np.float32), second.astype(np.float32)
    shared = shared_area(a, b)
    return shared / max(1.0, cv2.contourArea(a) + cv2.contourArea(b) - shared)


def _places(mask: Image) -> Points:
    found = cv2.findNonZero(mask)
    return np.empty((0, 2), np.int32) if found is None else found.reshape(-1, 2)


def _small(frame: Image) -> tuple[Image, float]:
    zoom = min(1.0, _SEARCH_PX / max(frame.shape[:2]))
    if zoom > 1 / 2:
        return cv2.resize(frame, None, fx=zoom, fy=zoom), zoom
    # Skipping pixels and then averaging four is far quicker than averaging them all.
    return shrunk(cv2.resize(frame, None, fx=2 * zoom, fy=2 * zoom), 2), zoom


def _whiteness(frame: Image) -> Image:
    """A picture in which stock is bright and brown board is not.

    That is the darkest colour channel, raised where green matches red, as it does in yellow stock.
    """
    if frame.ndim == 2:
        return frame
    blue, green, red = cv2.split(frame)
    brownness = cv2.convertScaleAbs(cv2.absdiff(red, green), alpha=3)
    return cv2.max(cv2.min(cv2.min(blue, green), red), cv2.subtract(green, brownness))


def _bright_masks(small: Image) -> list[Image]:
    smooth = cv2.blur(small, (3, 3))
    masks = [cv2.threshold(smooth, level, 1, cv2.THRESH_BINARY)[1] for level in range(60, 240, 20)]
    # Under glare or shade no one level follows the whole edge, but the edge is still a step.
    surroundings = cv2.blur(small, (61, 61))
    masks.append((smooth > cv2.add(surroundings, np.full_like(small, 6))).astype(np.uint8))
    return masks


def _cut_at_its_neck(contour: Points) -> list[Points]:
    """The two parts on either side of the two dents that lie nearest to each other, if any."""
    hull = cv2.convexHull(contour)
    depths = np.array([cv2.pointPolygonTest(hull, e, True) for e in contour[:, 0].tolist()])
    dents = [
        run.start + int(depths[run.start : run.end].argmax()) for run in runs_of(depths > _DENT_PX)
    ]
    if len(dents) < 2:
        return []
    start, end = min(combinations(dents, 2), key=lambda ends: math.dist(*contour[[*ends], 0]))
    return [contour[start:end], np.vstack([contour[end:], contour[:start]])]


def _fit_quad(contour: Points) -> list[tuple[Points, float]]:
    """Its four corners, if it has any, with how well the two cover each other."""
    hull = cv2.convexHull(contour)
    if cv2.contourArea(contour) < 0.75 * cv2.contourArea(hull):
        return []
    perimeter = cv2.arcLength(hull, True)
    outlines = (cv2.approxPolyDP(hull, share * perimeter, True) for share in (0.02, 0.04, 0.06))
    rough = next((outline for outline in outlines if len(outline) == 4), None)
    if rough is None:
        return []
    quad = _through_sides(rough[:, 0].astype(np.float32), contour[:, 0].astype(np.float32))
    if quad is None or not cv2.isContourConvex(quad) or min(side_lengths(quad)) < 12:
        return []
    return [(quad, fill)] if (fill := overlap(quad, hull)) > _MIN_FILL else []


def _through_sides(rough: Points, outline: Points) -> Points | None:
    """Corners where the straight sides meet: rounded corners and a stuck-on tag do not count."""
    sides = rough[_NEXT] - rough
    lengths = np.hypot(*sides.T)[:, None]
    directions = sides / lengths
    normals = directions[:, ::-1] * (1, -1)
    offsets = outline[:: 1 + len(outline) // _SIDE_SAMPLES] - rough[:, None]
    along, away = ((offsets @ axis[:, :, None])[..., 0] for axis in (directions, normals))
    near = (abs(along / lengths - 0.5) < 0.42) & (abs(away) < np.maximum(3, 0.07 * lengths))
    if near.sum(axis=1).min() < 4:
        return None
    # All four lines at once, by least squares, reweighted toward the least absolute error.
    weights = near / (1 + abs(away))
    powers = np.stack([np.ones_like(along), along, away, along * along, along * away], axis=2)
    for _ in range(6):
        total, x, y, xx, xy = (weights[:, None] @ powers).transpose(2, 0, 1)
        slope = (total * xy - x * y) / np.maximum(total * xx - x * x, 1e-6)
        height = (y - slope * x) / total
        weights = near / np.maximum(abs(away - height - slope * along), 0.4)
    across = normals - slope * directions
    lines = np.hstack([across, -(across * rough).sum(axis=1, keepdims=True) - height])
    meetings = np.cross(lines[[3, 0, 1, 2]], lines)
    if np.abs(meetings[:, 2]).min() < 0.5:
        return None
    corners: Points = (meetings[:, :2] / meetings[:, 2:]).astype(np.float32)
    return corners


def _edge_steps(small: Image, quad: Points) -> Points:
    """The step in brightness across each side. A frame's own border has none."""
    sides = quad[_NEXT] - quad
    inward = sides[:, ::-1] * (-1, 1) / np.hypot(*sides.T)[:, None]
    on_edge = quad[:, None] + sides[:, None] * _ALONG_A_SIDE
    limit = np.array(small.shape[::-1]) - 1

    def brightness(offset: float) -> Image:
        x, y = np.clip(np.round(on_edge + offset * inward[:, None]), 0, limit).astype(int).T
        return np.asarray(small[y, x], np.float32)

    inside, outside = brightness(1.5), brightness(-2)
    return np.asarray(np.median((inside - outside) / (inside + 1), axis=0))


def _ink_inside(ink: Image, quad: Points) -> int:
    mask = np.zeros_like(ink)
    centre = quad.mean(axis=0)
    cv2.fillConvexPoly(mask, np.round(centre + (quad - centre) * 0.94).astype(np.int32), (1,))
    return int(np.count_nonzero(mask & ink))
