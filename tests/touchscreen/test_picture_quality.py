import cv2
import numpy as np
import pytest

from edge_app.reader.geometry import side_lengths
from edge_app.reader.images import to_grey
from edge_app.reader.template import Template
from edge_app.simulator.labels import make_layout, teaching_carton
from edge_app.touchscreen.picture_quality import measure
from edge_app.touchscreen.viewfinder import Viewfinder
from tests.drawn import frame, label, lesson


@pytest.mark.parametrize(
    "layout", [(1, "thermal", "en"), (3, "laser", "zh"), (9, "dot_matrix", "en")]
)
def test_a_good_picture_needs_no_advice(layout, models):
    carton = teaching_carton(make_layout(*layout))
    quality = measure(carton.frame, models)
    heights = [side_lengths(corners)[1] for corners in carton.regions.values()]
    assert quality.advice == []
    assert 0.4 * min(heights) < quality.character_height_px < 1.2 * max(heights)


def burnt(grey, level):
    """A round patch in the middle of the print."""
    return cv2.circle(grey.copy(), (640, 420), 110, level, cv2.FILLED)


@pytest.mark.parametrize(
    ("advice", "spoil"),
    [
        ("blurred", lambda grey: cv2.GaussianBlur(grey, (0, 0), 3.5)),
        ("moving", lambda grey: cv2.blur(grey, (11, 1))),
        ("moving", lambda grey: cv2.filter2D(grey, -1, np.eye(9) / 9)),
        ("too_dark", lambda grey: grey // 4),
        ("glare", lambda grey: cv2.convertScaleAbs(grey, alpha=1.6)),
        ("glare", lambda grey: burnt(np.minimum(grey, 228), 245)),
        ("too_small", lambda grey: cv2.resize(grey, None, fx=0.4, fy=0.4, interpolation=3)),
    ],
)
def test_each_fault_gets_its_own_advice(advice, spoil, models):
    assert measure(spoil(to_grey(frame(label()))), models).advice == [advice]


def test_there_is_a_figure_to_focus_by_however_far_out_the_lens_is(models):
    grey = to_grey(frame(label()))[150:750, 200:1050]
    seen = [measure(cv2.GaussianBlur(grey, (0, 0), sigma), models) for sigma in (9, 6, 2)]
    assert seen[0].advice == ["no_print", "blurred"]
    assert 0 < seen[0].sharpness < seen[1].sharpness < seen[2].sharpness


def test_a_smooth_carton_with_no_label_is_not_out_of_focus(models):
    board = np.tile(np.linspace(120, 170, 1000), (800, 1)).astype(np.uint8)
    quality = measure(board, models)
    assert (quality.advice, quality.sharpness) == (["no_print"], None)


def test_a_picture_that_the_reader_cannot_read_is_not_called_good(models):
    templates = [Template(lesson(frame(label()), models, batch="K4072-118").taught)]
    good, blank = (measure(frame(label(batch=b)), models, templates) for b in ("K4072-119", ""))
    assert (good.label_type, good.advice) == ("flour", [])
    assert (blank.advice, blank.unread) == (["unread"], ["missing_field"])


def test_a_picture_that_repeats_is_not_live():
    pictures = iter([b"first", b"second"])
    assert Viewfinder().look(lambda: next(pictures)) == (b"second", True)
    assert Viewfinder().look(lambda: b"the last carton") == (b"the last carton", False)
