"""Holding a value's characters against the same characters of the taught value.

The damage network must allow for every typeface, so it passes a scratched digit that is still well
shaped. The taught picture shows what this printer makes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import median

import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.compare.network import NETWORK, compare
from edge_app.reader.compare.planes import SIDE_STEP_PX, logarithm, planes_of
from edge_app.reader.geometry import crop, whole
from edge_app.reader.models import Models
from edge_app.reader.ocr.recognizer import Recognizer
from edge_app.reader.ocr.strip import Character, Strip, cut_strip
from edge_app.reader.register.flat import find_patch
from edge_app.reader.template import Template, ink_channel
from edge_app.reader.values import SeenField

_ALIKE = 0.65
"""A picture that correlates less was cut out badly, and says nothing."""
_WIDEST = 1.25
"""Of the usual width."""
_EVEN_ODDS = 9
"""The comparison's score that counts as a damage of one half."""

_Pictures = Sequence[tuple[str, Image]]


def held_to_taught(field: SeenField, template: Template, models: Models) -> SeenField:
    """The field, with more damage if it is in doubt and a character is unlike its picture."""
    spec, strip, recipe = field.spec, field.strip, template.recipe
    if not field.is_suspect or spec.turns or spec.format.type == "text":
        return field
    taught = _pictures(template, spec.box, spec.inverse, models.recognizer)
    expected, mask = strip.grey.copy(), np.zeros_like(strip.mask)
    for character in field.read.characters:
        score, box, picture = max(_fits(strip, character, taught), key=lambda each: each[0])
        if score > _ALIKE:
            crop(expected, box)[:], crop(mask, box)[:] = _lit_as(picture, crop(strip.grey, box)), 1
    if not mask.any():
        return field
    # A strip has dark print, and the network must see a sheen as the light that it is.
    is_inverted = recipe.code.light_ink if recipe.code else recipe.dark_stock != spec.inverse
    logs = [logarithm(_padded(~each if is_inverted else each)) for each in (expected, strip.grey)]
    planes = planes_of(logs[0], logs[1], _padded(mask), np.flatnonzero(_padded(mask & strip.mask)))
    logit = float(compare(planes, models.own(NETWORK)).max()) - _EVEN_ODDS
    if logit <= max(field.damage.logit, 0):
        return field
    return replace(field, damage=replace(field.damage, kind="void", logit=logit))


@lru_cache(maxsize=256)
def _pictures(template: Template, box: Box, inverse: bool, recognizer: Recognizer) -> _Pictures:
    code = template.recipe.code
    reference = ink_channel(template.taught.reference, code) if code else template.reference
    strip = cut_strip(reference, np.eye(3), box, box.height, box.height / 5, inverse)
    line = [each for each in strip.read_line(recognizer) if each.glyph.character.isalnum()]
    return [
        (each.glyph.character, crop(strip.grey, strip.box_of(each.ink).grown(1, 3)).copy())
        for each in line
        if each.glyph.confidence > 0.9 and not _has_more_than_itself(each, line)
    ]


def _has_more_than_itself(character: Character, line: Sequence[Character]) -> bool:
    """Characters that touch may be parted within one of them, which makes the other too wide."""
    ink, inks = character.ink, [each.ink for each in line]
    touches = any(ink.start == other.end or ink.end == other.start for other in inks)
    return touches and ink.length > _WIDEST * median(other.length for other in inks)


def _fits(strip: Strip, seen: Character, taught: _Pictures) -> Iterator[tuple[float, Box, Image]]:
    """How well each picture of this character correlates with it, and where."""
    yield 0, strip.line, strip.grey
    middle = strip.line._replace(left=seen.ink.middle, right=seen.ink.middle)
    for character, picture in taught:
        if character == seen.glyph.character:
            (x, y), score = find_patch(
                strip.grey, picture, middle.grown(picture.shape[1] / 2 + 6, 7)
            )
            yield score, whole(picture).moved(round(x), round(y)), picture


def _lit_as(picture: Image, other: Image) -> Image:
    (ink, stock), (its_ink, its_stock) = (np.percentile(e, (10, 90)) for e in (picture, other))
    lit: Image = its_ink + (picture - ink) * (its_stock - its_ink) / max(stock - ink, 1)
    return lit.clip(0, 255)


def _padded(plane: Image) -> Image:
    return np.pad(plane, [(0, -side % SIDE_STEP_PX) for side in plane.shape])
