"""Print where the checks thin out: at the label's edge, beside an ignored area, and what varies."""

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import pytest

from edge_app.label.base import Box
from edge_app.reader.register.golden import golden_of
from edge_app.reader.template import Template
from edge_app.teaching.request import Choices
from edge_app.teaching.survey import survey
from tests.drawn import BOARD, faults_of, frame, inspect, label, lesson


def with_words(words, at, ink=25, size=28):
    picture = PIL.Image.fromarray(label())
    PIL.ImageDraw.Draw(picture).text(at, words, ink, PIL.ImageFont.load_default(size))
    return np.array(picture)


def small_print(word):
    """Its last line stands on the stock's edge."""
    picture, font = PIL.Image.new("L", (720, 480), 255), PIL.ImageFont.load_default(18)
    pen = PIL.ImageDraw.Draw(picture)
    for row, words in enumerate(("HARBOUR MILLS FINE FLOUR", "Keep dry", "Store off the floor")):
        pen.text((30 + 200 * row, 40 + 120 * row), words, 25, font)
    pen.text((30, 380), "BATCH:   K4072-118", 25, font)
    pen.text((500, 459), f"SEE {word} SIDE", 25, font)
    return np.array(picture)


@pytest.mark.parametrize("other", ["OTHFR", "OTHEP"])
def test_the_foot_of_a_letter_in_the_rim_is_compared(other, models):
    template = Template(lesson(frame(small_print("OTHER")), models, batch="K4072-118").taught)
    assert inspect(frame(small_print("OTHER"), left=280), template, models).reasons == ()
    assert inspect(frame(small_print(other)), template, models).verdict == "reject"


def test_a_short_word_against_an_ignored_area_is_still_text(models):
    choices = Choices(ignore=(Box(818, 500, 900, 590),))
    taught = lesson(frame(with_words("65", (562, 320))), models, choices=choices).taught
    template = Template(taught)
    golden = golden_of(template)
    (word,) = (b for b in golden.blocks if b.box.grown(4, 4).meets(golden.ignored[0]))
    assert word.is_text
    assert inspect(frame(with_words("55", (562, 320))), template, models).verdict == "reject"


@pytest.mark.parametrize("other", ["55", "66", "85", "68"])
def test_the_least_change_of_a_digit_is_found_on_a_clean_label(other, models):
    template = Template(lesson(frame(with_words("65", (562, 320))), models).taught)
    assert inspect(frame(with_words(other, (562, 320))), template, models).verdict == "reject"


@pytest.mark.parametrize("ink", [25, 140])
def test_a_blot_on_small_variable_print_is_found_however_pale_the_ink(ink, models):
    sound = with_words("Shift 14:25", (520, 330), ink, 20)
    template = Template(lesson(frame(sound), models).taught)
    later = with_words("Shift 19:08", (520, 330), ink, 20)
    assert inspect(frame(later), template, models).reasons == ()
    cv2.circle(later, (601, 342), 7, ink, -1, cv2.LINE_AA)
    assert (None, "added_print") in faults_of(inspect(frame(later), template, models))


def test_an_exact_outline_keeps_a_faint_edge(models):
    photo = np.full((900, 1300, 3), BOARD[2], np.uint8)
    photo[200:680, 250:970] = (label() * (1.07 * BOARD[2] / 255))[..., None]
    corners = Box(250, 200, 970, 680).corners
    assert survey(photo, models, outline=corners).has_edge
