"""Where the comparison is in doubt, the right line is read, and only a sure difference counts."""

import cv2
import numpy as np
import pytest

from edge_app.label.base import Box
from edge_app.reader.checks import wording
from edge_app.reader.ocr.recognizer import Glyph


@pytest.mark.parametrize("baseline", [24, 46, 68])
def test_one_line_of_a_framed_paragraph_is_read(baseline):
    picture = np.full((80, 200), 255, np.uint8)
    for y, text in ((24, "Typical values"), (46, "per 100g cooked"), (68, "Energy 670kJ")):
        cv2.putText(picture, text, (8, y), 0, 0.6, 0, 2, cv2.LINE_AA)
    cv2.rectangle(picture, (1, 1), (198, 78), 0, 2)
    detail = cv2.GaussianBlur(picture, (0, 0), 1.2) / np.float32(255)
    line = wording._line_at(Box(60, baseline - 8, 68, baseline), Box(0, 0, 200, 80), detail)
    assert baseline - 21 < line.top <= baseline - 12 and baseline <= line.bottom < baseline + 9


def glyphs(text, confidence=0.99):
    return [Glyph(10 * i, ((each, confidence),)) for i, each in enumerate(text) if each != " "]


@pytest.mark.parametrize(
    ("taught", "seen", "differs"),
    [
        (glyphs("per100g"), glyphs("per160g"), True),
        (glyphs("ofxxther"), glyphs("ofxx her"), True),
        (glyphs("SN74LS00"), glyphs("SN74AS00", 0.6), False),
        (glyphs("    5"), glyphs("    6"), True),
        (glyphs("per100g"), glyphs("per1O0g"), False),
        (glyphs("per100g"), glyphs("qer100g"), False),
        (glyphs("per100g", 0.6), glyphs("per160g"), False),
        (glyphs("typical"), glyphs("mzztéaq", 0.5), False),
    ],
)
def test_only_a_sure_difference_at_the_place_counts(taught, seen, differs):
    assert wording._differs(taught, seen, Box(35, 0, 45, 10)) == differs
