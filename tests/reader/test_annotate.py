import cv2
import numpy as np

from edge_app.label.base import Box
from edge_app.reader.annotate import side_by_side
from tests.drawn import label


def test_a_corner_a_pixel_out_does_not_distort_the_seen_place():
    artwork, letter = cv2.GaussianBlur(label(), (0, 0), 4), Box(330, 150, 342, 166)
    (x, y), *others = letter.corners
    pair = side_by_side(artwork, letter, artwork, ((x + 1, y), *others), 600)
    taught, seen = (half[30:, :, 1].ravel() for half in np.hsplit(pair, 2))
    assert np.corrcoef(taught, seen)[0, 1] > 0.9
