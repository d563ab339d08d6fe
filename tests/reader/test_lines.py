"""Which ink a word of a surveyed line has."""

import pytest

from edge_app.reader.ink import Run
from edge_app.reader.lines import _own_ink
from edge_app.reader.ocr.recognizer import Glyph
from edge_app.reader.ocr.strip import Character


@pytest.mark.parametrize(
    ("first_marks", "x", "start"),
    [
        pytest.param([(28, 66), (75, 82)], 83, 75, id="a logo close before a 1"),
        pytest.param([(50, 53), (75, 82)], 80, 75, id="a speck far before it"),
        pytest.param([(56, 64), (67, 82)], 78, 56, id="a character in two parts"),
        pytest.param([(40, 82)], 70, 40, id="a very wide character"),
    ],
)
def test_a_mark_that_was_not_read_is_no_part_of_a_word(first_marks, x, start):
    marks = [Run(*each) for each in (*first_marks, (89, 104), (107, 121))]
    inks = [Run(marks[0].start, 82), *marks[-2:]]
    glyphs = [Glyph(each, (("1", 1),)) for each in (x, 98, 112)]
    characters = [Character(*pair, False) for pair in zip(glyphs, inks, strict=True)]
    assert _own_ink(characters, marks) == Run(start, 121)
