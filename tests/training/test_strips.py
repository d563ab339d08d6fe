from random import Random

import numpy as np
import pytest

from edge_app.errors import UserError
from edge_app.reader.ocr.damage import KINDS, STRIP_ROWS
from edge_app.simulator.labels.typefaces import FontFile, InkJet, shipped_font
from edge_app.training.coders import Coder
from edge_app.training.faces import Faces, training_faces
from edge_app.training.strips.samples import make_sample

SANS = shipped_font("sans")
CODERS = [Coder(rows, FontFile(SANS.path, rows + 3), seed=rows) for rows in (5, 7)]
FACES = Faces([[[SANS, InkJet(1.0), *CODERS]]], [1], chinese=[])


def test_strips_come_in_every_kind_and_say_where_the_damage_is():
    samples = [make_sample(FACES, Random(seed)) for seed in range(400)]
    assert {sample.kind for sample in samples} == {None, *KINDS}
    for strip, kind, (left, right), *_ in samples:
        assert len(strip.pixels) == STRIP_ROWS
        assert kind is None or (left < right and right > 0 and left < strip.pixels.shape[1])


def test_a_seed_always_gives_the_same_strip():
    first, again = (make_sample(FACES, Random(1)).strip.pixels for _ in range(2))
    assert np.array_equal(first, again)


def test_a_missing_font_is_named(tmp_path):
    with pytest.raises(UserError, match="6x10"):
        training_faces(tmp_path)
