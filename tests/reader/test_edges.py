"""Where a label's stock ends."""

import cv2
import numpy as np
import pytest

from edge_app.reader.template import Template
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import teach
from tests.drawn import faults_of, inspect

CORNERS = ((203, 153), (497, 153), (497, 447), (203, 447))


def on_a_bottle(fold=(0, 0)):
    """A small label with large print, on a ground nearly as pale. Its corner may be folded."""
    photo = np.full((600, 700), 190, np.uint8)
    photo[150:450, 200:500] = 235
    for row, words in enumerate(("SUPER", "WOOD GLUE", "Shake well", "25 g net")):
        cv2.putText(photo, words, (265, 240 + 55 * row), 0, 1.05, 25, 2, cv2.LINE_AA)
    cv2.fillPoly(photo, [np.array([(199, 149), (199 + fold[0], 149), (199, 149 + fold[1])])], 190)
    return cv2.GaussianBlur(photo, (0, 0), 0.8)


@pytest.fixture(scope="module")
def glue(models):
    return Template(teach("glue", survey(on_a_bottle(), models, (), CORNERS), [], models).taught)


@pytest.mark.parametrize("fold", [(55, 100), (100, 55), (70, 70)])
def test_a_folded_corner_with_no_print_on_it_is_a_broken_edge(fold, glue, models):
    assert inspect(on_a_bottle(), glue, models).reasons == ()
    assert (None, "broken_outline") in faults_of(inspect(on_a_bottle(fold), glue, models))


@pytest.mark.parametrize(("off_px", "has_edge"), [(-10, True), (16, True), (60, False)])
def test_an_outline_that_is_drawn_a_little_off_still_has_the_edge(off_px, has_edge, models):
    corners = (CORNERS + off_px * np.sign(np.subtract(CORNERS, (350, 300)))).tolist()
    assert survey(on_a_bottle(), models, (), corners).has_edge == has_edge
