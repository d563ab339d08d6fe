"""What is on a teaching photo, or beside a label, and is no print of its own."""

import cv2
import numpy as np
import pytest

from edge_app.label.base import Box
from edge_app.reader.register.blocks import rules_in
from edge_app.reader.register.solids import reference_ink
from edge_app.reader.template import Template
from edge_app.teaching.request import Choices
from tests.drawn import VALUE_X, faults_of, frame, inspect, label, lesson, row_y, values_of

Y, X = np.mgrid[:300, :400]


@pytest.fixture(scope="module")
def flour(models):
    return Template(lesson(frame(label()), models).taught)


def ink_of(picture):
    page = cv2.putText(picture.astype(np.uint8), "Keep dry and cool", (20, 30), 0, 0.7, 20, 2)
    return reference_ink(page, np.full_like(page, 255))[0]


def test_a_panel_is_ink_and_shade_of_the_same_depth_is_not():
    beyond = np.maximum(abs(X - 200), abs(Y - 180)) - 60
    panel, shade = (ink_of(145 + 65 * np.tanh(beyond / edge)) for edge in (0.5, 20))
    assert panel[150:210, 170:230].min() > 100 and shade[60:].max() < 16


def test_the_stock_between_streaks_of_glare_is_no_ink():
    streaks = sum(np.exp(-(((X - middle) / 6) ** 2)) for middle in (190, 215))
    assert ink_of(140 + 110 * streaks * (Y > 60))[60:].max() < 16


def test_bold_letters_that_run_together_are_no_rule():
    ink = np.zeros((80, 400), np.uint8)
    cv2.putText(ink, "WHEAT FLOUR EXTRA FINE", (10, 30), 0, 0.6, 200, 3, cv2.LINE_AA)
    ink[60:63, 10:300] = 200
    ink = cv2.GaussianBlur(ink, (0, 0), 1)
    level, _ = rules_in(ink, ink > 60)
    assert level[61, 20:290].all() and not level[:50].any()


def test_a_streak_beside_a_value_is_no_character(flour, models):
    artwork, y = label(), row_y("pieces")
    artwork[y - 12 : y + 56, VALUE_X + 30 : VALUE_X + 34] = 40
    inspection = inspect(frame(artwork), flour, models)
    assert values_of(inspection) == values_of(inspect(frame(label()), flour, models))
    assert faults_of(inspection) == {(None, "added_print")}


def test_a_badge_on_the_carton_is_no_second_label(flour, models):
    photo = frame(label())
    y, x = np.mgrid[-120:120, -120:120]
    photo[300:540, 1030:1270][abs(x / 105) ** 3 + abs(y / 85) ** 3 < 1] = 236
    for row, word in enumerate(("FARM", "FRESH")):
        cv2.putText(photo, word, (1095, 410 + 45 * row), 0, 1.1, (25,) * 3, 2, cv2.LINE_AA)
    assert inspect(photo, flour, models).reasons == ()


def test_a_label_on_a_white_box_keeps_its_narrow_dark_border_as_an_edge(flour, models):
    photo = frame(label())
    photo[:, 1000:] = photo[:, :240] = 236
    assert inspect(photo, flour, models).reasons == ()


def test_a_rivet_may_reach_a_little_out_of_its_ignored_area_and_a_blot_may_not(models):
    def riveted(x, blot=None):
        artwork = label()
        cv2.circle(artwork, (x, 330), 24, 60, -1, cv2.LINE_AA)
        if blot:
            cv2.circle(artwork, blot, 14, 25, -1, cv2.LINE_AA)
        return frame(artwork)

    choices = Choices(ignore=(Box(805, 500, 880, 590),))
    template = Template(lesson(riveted(590), models, choices=choices).taught)
    assert inspect(riveted(604), template, models).reasons == ()
    assert (None, "added_print") in faults_of(inspect(riveted(604, (545, 330)), template, models))
