"""Other labels in view, taught or not: beside this one, or showing from under it."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import Companion
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import (
    Points,
    Pyramid,
    bounds,
    box_to_quad,
    crop,
    project,
    side_lengths,
)
from edge_app.reader.ink import darkness, quantile, spread, stock_brightness
from edge_app.reader.lines import find_lines
from edge_app.reader.locate.outlines import shared_area
from edge_app.reader.models import Models
from edge_app.reader.register.flat import Registration

_LEAST_AREA = 0.05
"""Of the label's. A smaller patch is a tag or a highlight."""
_DETECTED_PX = 480
_SAME_SIZE = 1.3
_TEXT_PX = 8
_MOST_PX = 320
_AROUND = 0.3
"""Of the label's long side: how far round it stock is followed."""
_AS_BRIGHT = 0.85
_LEAST_STEP = 0.15
_DARK_INK = 70
_LEAST_MARKS = 4


def find_companions(
    label: SeenLabel, sheets: Sequence[Points], models: Models
) -> list[tuple[Companion, Flaw]]:
    """Those that the recipe does not allow. `sheets` are the outlines of all that is like a label.

    Each companion in the recipe accounts for one label of its size.
    """
    own, allowed = label.layout.registration, list(label.recipe.companions)
    found = []
    for outline in _apart_from(own.outline, sheets):
        flat = project(np.linalg.inv(own.to_frame), outline)
        short, long = sorted(side_lengths(flat))
        seen = Companion(size=(round(long), round(short)))
        if twin := next((each for each in allowed if _are_alike(each, seen)), None):
            allowed.remove(twin)
        elif _has_text(own.frame, outline, models):
            detail, corners = "more than one whole label is in view", own.frame.placed(outline)
            found.append((seen, Flaw(code=Code.TWO_LABELS, detail=detail, corners=corners)))
    box = (
        None
        if Companion() in allowed
        else _print_under(own, label.layout.top_shift / label.golden.zoom)
    )
    if box and _has_text(own.frame, project(own.to_frame, box.corners), models):
        detail, corners = "another label shows from under this one", own.corners(box)
        found.append((Companion(), Flaw(code=Code.TWO_LABELS, detail=detail, corners=corners)))
    return found


def shared_out(sheets: Sequence[Points], labels: Sequence[Points]) -> list[list[Points]]:
    """For each of a view's labels, the other sheets that lie nearest to it."""
    shares: list[list[Points]] = [[] for _ in labels]
    for sheet in sheets if labels else ():
        if all(len(_apart_from(own, [sheet])) for own in labels):
            away = [np.linalg.norm(sheet.mean(axis=0) - own.mean(axis=0)) for own in labels]
            shares[int(np.argmin(away))].append(sheet)
    return shares


def _apart_from(own: Points, sheets: Sequence[Points]) -> list[Points]:
    """The sheets that are neither the label, nor a part of it or of each other, nor its carton."""
    kept, own_area = [own], shared_area(own, own)
    for sheet in sheets:
        area = shared_area(sheet, sheet)
        is_apart = all(shared_area(sheet, each) < min(area, own_area) / 2 for each in kept)
        kept += [sheet] * (is_apart and area > _LEAST_AREA * own_area)
    return kept[1:]


def _has_text(frame: Pyramid, outline: Points, models: Models) -> bool:
    """Whether some dark print on it can be read, whichever way up it is."""
    box = Box(0, 0, *side_lengths(outline))
    zoom = _DETECTED_PX / max(box)
    for turn in range(4):
        corners = np.roll(outline, turn, axis=0)
        box = Box(0, 0, *side_lengths(corners)).scaled(zoom)
        lines = find_lines(frame, box_to_quad(box, corners), box, _DETECTED_PX, models)
        dark = (line for line in lines if not line.inverse and line.box.width > line.box.height)
        sure = (sum(c.glyph.confidence > 0.9 for c in each.characters) for each in dark)
        if any(count >= _LEAST_MARKS - 1 for count in sure):
            return True
    return False


def _are_alike(first: Companion, second: Companion) -> bool:
    if not (first.size and second.size):
        return first.size == second.size
    pairs = zip(first.size, second.size, strict=True)
    return all(max(pair) < _SAME_SIZE * min(pair) for pair in pairs)


def _straight_out(mask: Image, box: Box) -> Image:
    """The part of a mask that is reached from a box in a straight line, with no break."""
    left, top, right, bottom = map(round, box.grown(-1, -1))
    reached = np.zeros_like(mask)
    for arm in (
        np.s_[top::-1, left:right],
        np.s_[bottom:, left:right],
    ):
        reached[arm] = np.logical_and.accumulate(mask[arm], axis=0)
    for side in (np.s_[top:bottom, left::-1], np.s_[top:bottom, right:]):
        reached[side] = np.logical_and.accumulate(mask[side], axis=1)
    return reached


def _print_under(label: Registration, shift_px: float) -> Box | None:
    """Print on stock that runs on beyond the label's edge, in the reference's pixels.

    The stock lies `shift_px` lower than was taught if the registration followed rows that moved.
    """
    template = label.template
    if not template.recipe.has_edge:
        return None
    extent, long_side = template.extent.moved(0, shift_px), max(template.extent)
    zoom = min(_TEXT_PX / template.text_height, _MOST_PX / long_side)
    around = extent.grown(*[_AROUND * long_side] * 2)
    grey = label.frame.sample(label.to_frame, around, zoom)
    own = extent.moved(-around.left, -around.top).scaled(zoom)
    stock = stock_brightness(grey, 1.5 * _TEXT_PX)
    # Light changes across a label, so each place is held against the label's nearest part.
    inner = own.grown(-_TEXT_PX / 2, -_TEXT_PX / 2)
    inside = cv2.blur(crop(stock, inner), (2 * _TEXT_PX,) * 2)
    top, left = round(inner.top), round(inner.left)
    below, beside = np.subtract(stock.shape, inside.shape) - (top, left)
    nearest = np.pad(inside, ((top, below), (left, beside)), "edge")
    least = _AS_BRIGHT * np.maximum(nearest, np.uint8(quantile(inside, 0.25)))
    is_stock = (stock > least).astype(np.uint8)
    crop(is_stock, own.grown(1, 1))[:] = 1
    is_inner = cv2.erode(is_stock, np.ones((3, 3), np.uint8)) > 0
    sheet = _straight_out(is_inner, own)
    crop(sheet, own.grown(2, 2))[:] = False
    # Stock that goes on all round is a white carton, whose print is its own.
    if not 0 < sheet.sum() < (sheet.size - own.width * own.height) / 3:
        return None
    # A sheet ends in a step, and glare fades.
    rim = (spread(sheet.astype(np.uint8), 3) > sheet) & ~is_inner
    crop(rim, own.grown(4, 4))[:] = False
    steps = cv2.morphologyEx(stock, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))[rim] / least[rim]
    if quantile(steps, 0.3) < _LEAST_STEP:
        return None
    ink = ((darkness(grey, 1.5 * _TEXT_PX) > _DARK_INK) & sheet).astype(np.uint8)
    stats = cv2.connectedComponentsWithStats(ink)[2][1:].tolist()
    marks = [Box(x, y, x + w, y + h) for x, y, w, h, _ in stats if min(w, h) > _TEXT_PX / 3]
    if sum(max(mark.width, mark.height) / _TEXT_PX for mark in marks) < _LEAST_MARKS:
        return None
    return (
        bounds([mark.corners for mark in marks])
        .grown(_TEXT_PX, _TEXT_PX)
        .scaled(1 / zoom)
        .moved(*around[:2])
    )
