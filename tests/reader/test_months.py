"""Months in small letters, and accents that the recogniser only guesses at."""

import pytest

from edge_app.label.formats import FieldFormat
from edge_app.reader.ink import Run
from edge_app.reader.ocr.lookalikes import settle
from edge_app.reader.ocr.recognizer import Glyph
from edge_app.reader.ocr.strip import Character, text_of

DATE = FieldFormat(type="date", pattern="DDMMMYY")
CODE = FieldFormat(type="code", shapes=("99AAA99",))


def settled(text, place, rival, format):
    choices = [((each, 1.0),) for each in text]
    choices[place] = (text[place], 0.6), (rival, 0.4)
    line = settle([Character(Glyph(0, each), Run(0, 1), False) for each in choices], format)
    return text_of(line), line[place].glyph.confidence


@pytest.mark.parametrize(
    ("text", "place", "rival", "format", "confidence"),
    [
        ("08Jul25", 4, "I", DATE, 1),
        ("08JUL25", 4, "I", DATE, 0.6),
        ("08Jul25", 4, "n", DATE, 0.6),
        ("19Mär27", 3, "a", DATE, 1),
        ("19MAR27", 3, "Ä", CODE, 1),
        ("19MÄR27", 3, "A", CODE, 0.6),
        ("19MAR27", 3, "H", CODE, 0.6),
    ],
)
def test_letters_stay_as_printed_and_only_another_letter_is_a_rival(
    text, place, rival, format, confidence
):
    assert settled(text, place, rival, format) == (text, confidence)


@pytest.mark.parametrize(
    ("read", "text"), [("08JuI25", "08Jul25"), ("08Ju125", "08Jul25"), ("08MarI5", "08Mar15")]
)
def test_an_upright_stroke_after_a_small_letter_is_an_l_only_within_the_month(read, text):
    assert settled(read, 0, "O", DATE)[0] == text
