"""Further references: good photos whose look excuses the same look on a label, and no other."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.compare.network import NETWORK, compare
from edge_app.reader.compare.planes import SIDE_STEP_PX, STEP_PX
from edge_app.reader.compare.seen import SeenLabel, examine
from edge_app.reader.geometry import Pyramid, crop, scaling
from edge_app.reader.images import encode_jpeg
from edge_app.reader.ink import spread
from edge_app.reader.models import Models
from edge_app.reader.register.blocks import TEXT_PX
from edge_app.reader.register.flat import Registration, find_patch
from edge_app.reader.register.layout import Layout, find_layout, offset_at
from edge_app.reader.template import Template

LOCAL = 3
"""In text heights. A larger difference is no nick or speck."""
WORST_IN_LETTERS = 9
"""The most that wear may score in text. Another letter mostly scores more."""
_REACH_PX = 3
_PLAINLY_ALIKE = 1.5


@dataclass(frozen=True)
class _Further:
    layout: Layout
    detail: Image
    is_flawed: Image
    """For each score: its text differs from the reference's, or was not compared."""


def further_jpeg(label: SeenLabel) -> bytes:
    """A good label as it is stored: flat and grey, and in the negative if the stock is dark."""
    seen, zoom = label.layout.registration, min(1, 2 * label.golden.zoom)
    return encode_jpeg(seen.frame.sample(seen.to_frame, seen.template.extent, zoom, cubic=True), 92)


def is_like_a_good_photo(label: SeenLabel, place: Box, score: float, limit: float) -> bool:
    """Whether a place that differs from the reference does not differ from a further one.

    A blurred photo is a little like any letter, so the worse the score, the closer it must match.
    """
    is_a_letter = score > WORST_IN_LETTERS and crop(label.lettered, place.scaled(1 / STEP_PX)).any()
    if is_a_letter or max(place.width, place.height) > LOCAL * TEXT_PX:
        return False
    half = SIDE_STEP_PX * round(max(place.width, place.height) / 2 / SIDE_STEP_PX + 1.5)
    window = Box(*map(round, 2 * place.centre)).grown(half, half)
    planes = np.array([crop(each, window) for each in label.planes])
    if planes.shape[1:] != (2 * half, 2 * half):
        return False
    (x, y), most = offset_at(label.layout, place), max(2 * limit - score, _PLAINLY_ALIKE)
    own = place.grown(STEP_PX, STEP_PX).moved(-window.left, -window.top).scaled(1 / STEP_PX)
    for further in _opened(label.layout.registration.template, label.models):
        move = np.subtract(offset_at(further.layout, place.moved(-x, -y)), (x, y))
        if crop(further.is_flawed, place.moved(*move).scaled(1 / STEP_PX)).any():
            continue
        near = window.moved(*move).grown(_REACH_PX, _REACH_PX)
        middle = np.add(find_patch(further.detail, planes[1], near)[0], half - 0.5)
        planes[0] = cv2.getRectSubPix(further.detail, planes.shape[1:], tuple(middle)) * planes[3]
        if crop(compare(planes, label.models.own(NETWORK)), own).max() < most:
            return True
    return False


def _open(template: Template, jpeg: bytes, models: Models) -> _Further:
    grey = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))
    to_frame = scaling(grey.shape[1] / template.extent.width)
    layout = find_layout(Registration(template, Pyramid(grey), to_frame, 1))
    label = examine(grey, layout, models, decodes=False)
    differs = spread(((label.scores > label.print_limits) & label.lettered).view(np.uint8), 3) > 0
    is_hidden = label.planes[3, 2::STEP_PX, 2::STEP_PX] == 0
    return _Further(layout, label.planes[1].copy(), differs | (is_hidden & label.lettered))


@lru_cache(maxsize=2)
def _opened(template: Template, models: Models) -> list[_Further]:
    names = template.recipe.further_references
    return [_open(template, template.taught.further[name], models) for name in names]
