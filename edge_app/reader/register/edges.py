"""Where the stock's edges lie on the canvas, and where they are broken."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.geometry import Points, bounds, crop
from edge_app.reader.ink import runs_of
from edge_app.reader.register.blocks import TEXT_PX
from edge_app.reader.register.layout import Layout

_STEP_PX = 4
_SLOPES = np.linspace(-0.04, 0.04, 9)
_CLEAR_STEP = 0.1
"""Of the stock's brightness."""
_WAVE = 0.3
_CORNER = 0.7
"""Of the canvas's margin: how far an edge may wave, and how large a round corner may be."""


@dataclass(frozen=True)
class Edges:
    outline: Points
    """With its corners cut off, as a round one would be."""
    squared: Points
    breaks: list[Box]


class _Side(NamedTuple):
    """One value for each point along a side."""

    points: Points
    steps: Points
    is_judged: Points


def find_edges(layout: Layout) -> Edges:
    label = layout.golden.label.moved(0, layout.top_shift)
    whole = Edges(np.array(label.corners), np.array(label.corners), [])
    if not layout.registration.template.recipe.has_edge:
        return whole
    corners = np.array(label.corners)
    sides = [_side(layout, *ends) for ends in zip(corners, np.roll(corners, -1, 0), strict=True)]
    outline, steps, is_judged = map(np.concatenate, zip(*sides, strict=True))
    if (steps > _CLEAR_STEP).mean() < 0.5:
        return whole
    broken = (steps < _CLEAR_STEP / 2) & is_judged
    # A break that reaches a corner runs on round it, where no edge is looked for.
    firsts = np.cumsum([0, *(len(side.points) for side in sides[:-1])])
    broken[firsts] = broken[firsts - 1] = broken[firsts] | broken[firsts - 1]
    # From a whole place on, so that a break round the first corner is one break.
    start = int(broken.argmin())
    runs = runs_of(np.roll(broken, -start), bridge=1)
    breaks = [bounds(np.roll(outline, -start, axis=0)[run.start : run.end]) for run in runs]
    top, right, bottom, left = (side.points for side in sides)
    ends = (
        (left[-1, 0], top[0, 1]),
        (right[0, 0], top[-1, 1]),
        (right[-1, 0], bottom[0, 1]),
        (left[0, 0], bottom[-1, 1]),
    )
    squared = [np.vstack([end, side.points]) for end, side in zip(ends, sides, strict=True)]
    return Edges(outline, np.concatenate(squared), breaks)


def _side(layout: Layout, start: Points, end: Points) -> _Side:
    """The straight line with the clearest step from carton to stock, and the edge near it."""
    golden, margin = layout.golden, layout.golden.margin_px
    length = float(np.linalg.norm(np.subtract(end, start)))
    along = np.subtract(end, start) / length
    inward = np.array([-along[1], along[0]])
    corner = min(_CORNER * margin, length / 4)
    places = np.linspace(corner, length - corner, max(3, round(length / TEXT_PX)))
    # A bend is known only where there is print, and may go on beyond it, but not as a tear does.
    bend = min(round(layout.registration.bend_px * golden.zoom), margin)
    across = np.arange(-margin, margin + bend + 1)
    grid = start + places[:, None, None] * along + across[:, None] * inward
    steps = _steps(layout.stock, grid)
    each = np.arange(len(places))
    lines: Points = (
        np.arange(2 * margin + 1)[:, None, None] + np.outer(_SLOPES, places - length / 2).round()
    )
    lines = lines.clip(0, 2 * margin).astype(int)
    # The nearer of two lines wins: a liner or the carton's own edge may run beside the label's.
    worth = steps[each, lines].clip(0, 1.5 * _CLEAR_STEP).mean(axis=2)
    worth -= _CLEAR_STEP / 4 * np.abs(lines - margin).mean(axis=2) / margin
    line = lines[np.unravel_index(worth.argmax(), worth.shape)]
    away = np.abs(across + margin - line[:, None])
    edge = np.where(away <= max(_WAVE * margin, bend), steps, -1).argmax(axis=1)
    taught = start + places[:, None] * along + 2 * golden.rim_px * inward - (0, layout.top_shift)
    x, y = taught.astype(int).T
    # Print that runs to the edge hides the step there.
    is_bare = golden.stock[y, x] > 0.7 * np.median(crop(golden.stock, golden.label)[::8, ::8])
    edge = np.where(
        is_bare, np.where(steps[each, edge] > _CLEAR_STEP, edge, line), np.minimum(line, margin)
    )
    points = grid[each, edge]
    # Where stock is gone, its torn edge lies further in. Shade that hides the step has none.
    breadth = np.abs(inward) @ (golden.label.width, golden.label.height)
    depths = np.arange(margin / 2, breadth / 2, 2 * _STEP_PX)[:, None] * inward
    deeper = _sampled(layout.stock, grid[:, margin, None] + depths).astype(np.float32)
    # The shade of a crease is a far slighter step than the edge has elsewhere.
    rises = (1 - deeper[:, :-1] / (deeper[:, 1:] + 1)) > max(
        0.8 * _CLEAR_STEP, 0.4 * np.median(steps[each, edge])
    )
    has_step = (rises & (deeper[:, :-1] > (1 - 2 * _CLEAR_STEP) * deeper[:, :1])).any(axis=1)
    is_judged = (
        is_bare
        & has_step
        & (_sampled(layout.in_view, (points - 2 * _STEP_PX * inward)[None])[0] > 0)
    )
    # A narrow dark border is filled in like print, and shows only in the picture itself.
    is_judged &= _steps(layout.grey, grid)[:, margin] < 2 * _CLEAR_STEP
    return _Side(points, steps[each, edge], is_judged)


def _steps(plane: Image, grid: Points) -> Points:
    """At each place, the share by which it is darker outside than inside."""
    profiles = _sampled(plane, grid)
    inside, outside = (_shifted(profiles, way * _STEP_PX).astype(np.float32) for way in (1, -1))
    return np.asarray((inside - outside) / (inside + 1))


def _sampled(plane: Image, grid: Points) -> Image:
    places = grid.astype(np.float32)
    return cv2.remap(plane, places, None, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)


def _shifted(profiles: Image, by: int) -> Image:
    return profiles[:, (np.arange(profiles.shape[1]) + by).clip(0, profiles.shape[1] - 1)]
