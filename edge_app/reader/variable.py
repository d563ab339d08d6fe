"""Reading print that may change and is no field, for the record and for the judge."""

import re
from dataclasses import replace
from itertools import pairwise

from edge_app.label.reading import VariablePrint
from edge_app.label.recipe import Zone
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.compare.spans import Span
from edge_app.reader.models import Models
from edge_app.reader.ocr import damage
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.ocr.recognizer import Glyph
from edge_app.reader.ocr.spelling import spell_each
from edge_app.reader.ocr.strip import TEXT_PX, Character, Strip, cut_strip, text_of

_SURE = 0.97
_CREDIBLE = 0.005
_A_BLOT = 3
"""A logit of damage. Other damage is not judged, since this print may be tiny and rough."""
_DRIFT = 0.2
_SPACE = 0.4
"""In text heights."""
_TWIN_IN_A_WORD = re.compile("[A-Za-z][01]|[01][A-Za-z]")
"""The small network has one name for 0 and O, and one for 1, I and l."""


def read_variable(label: SeenLabel, span: Span, models: Models) -> VariablePrint:
    zone, registration = span.slot.part, label.layout.registration
    assert isinstance(zone, Zone) and span.ink is not None
    ink, room = (label.golden.on_label(box) for box in (span.ink, span.room))
    frame, to_frame, height = registration.frame, registration.to_frame, ink.height
    strip = cut_strip(frame, to_frame, ink, height, _DRIFT * height, False, room.grown(0, height))
    # On the tiny line under a barcode the small network is also by far the better reader.
    line = _spelt(strip, models) if zone.barcode or zone.text.isascii() else []
    is_sure = line and all(each.glyph.confidence >= _SURE for each in line)
    if not zone.barcode and (not is_sure or _TWIN_IN_A_WORD.search(text_of(line))):
        line = strip.read_line(models.recognizer)
    glyphs = [glyph for each in line for glyph in [None] * each.after_space + [each.glyph]]
    text = text_of(line)
    unsure = {
        index: "".join(other for other, chance in glyph.choices[1:] if chance > _CREDIBLE)
        for index, glyph in enumerate(glyphs[len(glyphs) - len(text) :])
        if glyph and _chance(glyph) < _SURE
    }
    letters = [each.letter for each in line]
    worst = damage.judge_strip(
        models.damage, damage.cut_strip(strip.without_shade, strip.line, letters)
    )
    return VariablePrint(
        zone=label.recipe.zones.index(zone),
        text=text,
        unsure=unsure,
        is_blotted=worst.kind == "blot" and worst.logit > _A_BLOT,
        corners=registration.corners(ink),
    )


def _spelt(strip: Strip, models: Models) -> list[Character]:
    """By the small network, which knows no spaces."""
    glyphs = spell_each(models.damage, damage.cut_strip(strip.without_shade, strip.line, ()))
    line = strip.inked(glyphs, strip.line_span)
    line[1:] = [
        replace(each, after_space=each.ink.start - before.ink.end > _SPACE * TEXT_PX)
        for before, each in pairwise(line)
    ]
    return line


def _chance(glyph: Glyph) -> float:
    """That it is this character or a look-alike."""
    return sum(p for other, p in glyph.choices if loosely(other) == loosely(glyph.character))
