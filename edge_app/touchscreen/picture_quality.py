"""How well a camera is set up, judged from one picture by the reader's own means."""

from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np

from edge_app.inspector import Inspector
from edge_app.label.base import Box, Frozen, Image
from edge_app.label.job import Job
from edge_app.label.reading import Reading
from edge_app.label.reasons import Code
from edge_app.reader.geometry import Points, Pyramid, bounds, box_to_quad, crop, side_lengths, whole
from edge_app.reader.images import to_grey
from edge_app.reader.lines import lines_in
from edge_app.reader.locate.outlines import Scene
from edge_app.reader.models import Models
from edge_app.reader.template import Template

Advice = Literal["no_print", "too_dark", "glare", "blurred", "moving", "too_small", "unread"]

_DETECTION_SIDE_PX = 1280
_MOST_LINES = 16
_SURE = 0.9
_TILE_PX = 32
_DIRECTIONS = np.radians(np.arange(0, 180, 22.5))
_NOISE_SIGMA = 0.8
_CRISP_EDGE_PX = 2.5
"""As measured after the smoothing, on a picture that is in focus."""
_WIDEST_EDGE = 0.25
"""Of the small print's height. With wider edges the reader begins to reject good labels."""
_SHARPNESS_AIMS = (40, 68)
"""Blur hides small print and leaves the large, so large print may ease the aim only so far."""
_ONE_WAY = 1.8
_FAINTEST_EDGE = 30
"""In grey levels within a tile. Bare board has less, and print that is far out of focus more."""
_NEAR_WHITE, _WHITE, _ABOVE_STOCK = 235, 253, 10


class Limits(Frozen):
    """The most for glare and motion, and the least for the others."""

    sharpness: int = _SHARPNESS_AIMS[0]
    """It follows the character height: large print bears more blur."""
    motion: float = _ONE_WAY
    glare_percent: float = 2
    character_height_px: int = 12
    brightness: int = 90


class PictureQuality(Frozen):
    sharpness: int | None
    """100 for a crisp edge, 50 for one twice as wide, None with none. Motion hardly lowers it."""
    motion: float
    """How many times wider the edges are in one direction than in another."""
    glare_percent: float
    """The share of the label that is burnt out."""
    character_height_px: int | None
    """Of the small print, as a recipe measures it. None unless there is crisp print."""
    brightness: int
    """Of the stock, from 0 to 255."""
    label_type: str | None
    """The recipe that the reader finds, if it was given any."""
    unread: list[Code]
    """Why the reader cannot read that label."""
    advice: list[Advice]
    limits: Limits


def measure(
    frame: Image, models: Models, templates: Sequence[Template] = (), favoured: str | None = None
) -> PictureQuality:
    grey = to_grey(frame)
    found = Inspector(templates, models).inspect(frame, Job(recipe=favoured)) if templates else None
    reading = found.reading if found else Reading()
    lines, heights = _legible_lines(grey, models)
    height = float(np.percentile(heights, 25)) if heights else None
    label = np.array(reading.corners) if reading.corners else _label(frame, lines, height)
    places = [bounds(line) for line in lines] or [bounds(label)]
    across, along, contrast = _edges(grey, places, has_only_print=bool(lines))
    has_edges = bool(lines) or contrast > _FAINTEST_EDGE
    brightness = round(float(np.median([np.percentile(crop(grey, b), 80) for b in places])))
    aim = _sharpness(_WIDEST_EDGE * height) if height else 0
    limits = Limits(sharpness=int(np.clip(aim, *_SHARPNESS_AIMS)))
    glare, motion = _glare(grey, label, brightness), round(along / across, 1)
    reasons = found.reasons if found and found.label_type else ()
    unread = list(dict.fromkeys(each.code for each in reasons if each.code.kind == "unreadable"))
    faults: dict[Advice, bool] = {
        "no_print": height is None,
        "too_dark": brightness < limits.brightness,
        "glare": glare > limits.glare_percent,
        "blurred": has_edges and _sharpness(across) < limits.sharpness,
        "moving": has_edges and motion > limits.motion,
        "too_small": height is not None and height < limits.character_height_px,
        "unread": bool(unread),
    }
    is_crisp = not (faults["blurred"] or faults["moving"])
    return PictureQuality(
        sharpness=_sharpness(across) if has_edges else None,
        motion=motion,
        glare_percent=glare,
        character_height_px=round(height) if height and is_crisp else None,
        brightness=brightness,
        label_type=reading.label_type,
        unread=unread,
        advice=[advice for advice, applies in faults.items() if applies],
        limits=limits,
    )


def _sharpness(edge_px: float) -> int:
    return min(100, round(100 * _CRISP_EDGE_PX / edge_px))


def _legible_lines(grey: Image, models: Models) -> tuple[list[Points], list[float]]:
    """Their corners and their ink's heights, without what the detector alone takes for text."""
    found = models.detector.find(grey, min(_DETECTION_SIDE_PX, max(grey.shape)))
    source, lines, heights = Pyramid(grey), [], []
    for corners in sorted(found, key=lambda each: -side_lengths(each)[0])[:_MOST_LINES]:
        width, height = side_lengths(corners)
        box, extent = (
            Box(height, height, height + width, 2 * height),
            Box(0, 0, width + 2 * height, 3 * height),
        )
        for way_up in (corners, np.roll(corners, 2, axis=0)):
            to_frame = box_to_quad(box, way_up)
            tight = lines_in(source, to_frame, source.sample(to_frame, extent), [box], models)
            sure = [t for t in tight if sum(c.glyph.confidence > _SURE for c in t.characters) > 2]
            if sure:
                lines.append(corners)
                heights += [line.box.height for line in sure]
                break
    return lines, heights


def _label(frame: Image, lines: Sequence[Points], height: float | None) -> Points:
    """The stock that the print is on; or else round the print; or else the middle."""
    stock = [outline.astype(np.float32) for outline in Scene(frame).stock()]
    if not (lines and height):
        extent = whole(frame)
        middle = extent.grown(-extent.width / 4, -extent.height / 4)
        return stock[0] if stock else np.array(middle.corners)
    for outline in stock:
        inside = [
            cv2.pointPolygonTest(outline, line.mean(axis=0).tolist(), False) for line in lines
        ]
        if np.mean(np.array(inside) > 0) > 0.7:
            return outline
    centre, size, angle = cv2.minAreaRect(np.concatenate(lines).astype(np.float32))
    return cv2.boxPoints((centre, (size[0] + 2 * height, size[1] + 2 * height), angle))


def _edges(grey: Image, places: Sequence[Box], has_only_print: bool) -> tuple[float, float, float]:
    """An edge's width in pixels, in the best direction and in the worst, and its contrast."""
    contrasts, widths = [], []
    for place in places:
        patch = cv2.GaussianBlur(crop(grey, place).astype(np.float32), (0, 0), _NOISE_SIGMA)
        x, y = (cv2.Sobel(patch, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
        tile = np.ones((_TILE_PX, _TILE_PX), np.uint8)
        middles = np.s_[
            min(_TILE_PX, len(patch)) // 2 :: _TILE_PX,
            min(_TILE_PX, patch.shape[1]) // 2 :: _TILE_PX,
        ]
        contrast = cv2.morphologyEx(patch, cv2.MORPH_GRADIENT, tile)[middles].ravel()
        slopes = [
            cv2.dilate(np.abs(x * float(np.cos(a)) + y * float(np.sin(a))), tile)[middles].ravel()
            for a in _DIRECTIONS
        ]
        contrasts.append(contrast)
        widths.append((contrast + 1) / (np.array(slopes) + 0.1))
    contrast, width = np.concatenate(contrasts), np.concatenate(widths, axis=1)
    inked = width[:, contrast >= 0.4 * np.percentile(contrast, 90)]
    # Bars and rules have no edge along their length, so among them only the crisper tiles count.
    each_way = np.percentile(inked, 50 if has_only_print else 25, axis=1)
    return float(each_way.min()), float(each_way.max()), float(np.percentile(contrast, 99))


def _glare(grey: Image, label: Points, stock: int) -> float:
    """Some cameras never reach white, so a flat top well above the stock counts too."""
    inside = cv2.fillConvexPoly(np.zeros_like(grey), label.round().astype(np.int32), (1,)) > 0
    levels = cv2.blur(grey, (5, 5))[inside]
    if not levels.size:
        return 0
    top = float(np.percentile(levels, 99.5)) - 1
    burnt = min(_WHITE, max(_NEAR_WHITE, stock + _ABOVE_STOCK, top))
    return round(100 * float(np.mean(levels >= burnt)), 1)
