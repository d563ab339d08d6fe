"""Whether the characters that were read account for a value's ink and its width.

The recogniser is as sure of 20.5 on a 208.5 that lost its 8 as on a clean 20.5.
"""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.geometry import crop
from edge_app.reader.ink import Run
from edge_app.reader.ocr.strip import TEXT_PX, Strip
from edge_app.reader.values import SeenField

_WIDEST_DIGIT = 1.7
_MISALIGNED = 0.65
"""Both in pitches."""


def check(field: SeenField) -> Iterator[Flaw]:
    kind, limit = field.spec.format.type, field.spec.limits.spacing
    if field.read.value is None or kind not in ("code", "integer", "decimal"):
        return
    if (step := spacing(field)) > limit:
        detail = "there is room for a character that is not printed"
        yield Flaw(code=Code.GAP, detail=detail, score=round(step, 3), limit=limit)
    # A code's fixed length does the work of the rest.
    if kind == "code":
        return
    if not _has_its_points(field):
        yield Flaw(code=Code.GAP, detail="its decimal point is not printed", score=0, limit=1)
    if (width := _widest_digit(field)) > _WIDEST_DIGIT:
        detail = "it has more ink than the characters read"
        yield Flaw(
            code=Code.DAMAGED_PRINT, detail=detail, score=round(width, 3), limit=_WIDEST_DIGIT
        )
    if (offset := _misalignment(field)) > _MISALIGNED:
        detail = "one end of it is missing or hidden"
        yield Flaw(code=Code.GAP, detail=detail, score=round(offset, 3), limit=_MISALIGNED)


def spacing(field: SeenField) -> float:
    """The longest step, in pitches, from the middle of one mark to the middle of the next."""
    span, xs = field.span, [round(each.glyph.x) for each in field.read.characters]
    # A code of the right length has lost no end, so what lies beyond that is a speck or a streak.
    if field.spec.format.type == "code" and field.read.is_well_formed:
        span = Run(max(span.start, xs[0] - TEXT_PX), min(span.end, xs[-1] + TEXT_PX))
    runs = [run for run in field.strip.runs if span.holds(run.middle)]
    steps = [
        b.start - a.end + sum(min(run.length, 0.8 * field.pitch) for run in (a, b)) / 2
        for a, b in pairwise(runs)
    ]
    return max(steps, default=field.pitch) / field.pitch


def _widest_digit(field: SeenField) -> float:
    """The widest digit in pitches. Two full-height marks count as 2, as when 111 is read as 11."""
    strip, widths = field.strip, [0.0]
    for character in field.read.characters:
        if character.glyph.character.isdigit():
            marks = [run for run in strip.runs if character.ink.holds(run.middle)]
            tall = [mark for mark in marks if strip.height_of(mark) > TEXT_PX * 3 / 4]
            is_two = len(tall) > 1 and strip.parts(Run(tall[0].end, tall[1].start))
            widths.append(2 if is_two else character.ink.length / field.pitch)
    return max(widths)


def _has_its_points(field: SeenField) -> bool:
    """Whether each point or comma has ink. The recogniser may infer one from a gap."""
    glyphs = [character.glyph for character in field.read.characters]
    return all(
        _has_a_dot(field.strip, max(0, round(before.x)), round(after.x))
        for before, point, after in zip(glyphs, glyphs[1:], glyphs[2:], strict=False)
        if point.character in ".,"
    )


def _has_a_dot(strip: Strip, left: int, right: int) -> bool:
    """Find a separate small mark near the baseline. It may be faint, or blurred into a digit."""
    room = TEXT_PX * 2 // 5
    dark = crop(strip.darkness, strip.box_of(Run(left, right)).grown(0, room))
    if dark.size == 0:
        return False
    smooth, baseline = cv2.GaussianBlur(dark, (0, 0), 0.8), room + TEXT_PX
    for share in np.linspace(0.18, 1, 13):
        inked = (smooth > share * strip.ink_level).astype(np.uint8)
        for x, y, width, height, area in cv2.connectedComponentsWithStats(inked)[2][1:].tolist():
            is_whole = x > 0 and x + width < dark.shape[1]
            is_low = baseline - TEXT_PX * 5 / 9 < y < baseline < y + height + TEXT_PX / 5
            is_dot = area >= 6 and width < TEXT_PX * 3 / 5 and height < TEXT_PX * 4 / 5
            if is_whole and is_low and is_dot:
                return True
    return False


def _misalignment(field: SeenField) -> float:
    """By how many pitches a shorter number breaks its alignment, as when an end is lost.

    Alignment is a guess from one photo, so a barcode is left to find this where there is one.
    """
    lost_left, lost_right = field.span.start - field.taught.start, field.taught.end - field.span.end
    if field.spec.link or lost_left + lost_right < _MISALIGNED * field.pitch:
        return 0
    offsets = {"left": lost_left, "right": lost_right, "centre": abs(lost_left - lost_right)}
    return min(offsets[alignment] for alignment in field.spec.align) / field.pitch
