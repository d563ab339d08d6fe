"""Plain values, which the damage network reads without the recogniser."""

from dataclasses import replace
from itertools import groupby, product

import cv2
import numpy as np
import pytest

from edge_app.label.base import Box
from edge_app.label.formats import FieldFormat
from edge_app.label.recipe import FieldSpec
from edge_app.reader.fields import recognise
from edge_app.reader.geometry import Pyramid
from edge_app.reader.ocr.spelling import BLANK, chance_of
from edge_app.reader.ocr.strip import cut_strip, text_of
from edge_app.reader.values import read_plainly
from edge_app.simulator.labels.lettering import Pen, region, write
from edge_app.simulator.labels.typefaces import InkJet, shipped_font

FACES = [*map(shipped_font, ("serif", "sans", "mono", "condensed")), InkJet(1.0)]
WEIGHT = FieldFormat(type="decimal")


def code(shape):
    return FieldFormat(type="code", shapes=(shape,))


def field(text, format, face=FACES[0], spoil=None):
    ink = np.zeros((112, 450), np.uint8)
    value = write(ink, Pen(face, 28), text, 56, 70)
    if spoil:
        spoil(ink, value)
    grey = cv2.GaussianBlur(230 - ink // 4 * 3, (0, 0), 0.8)
    box = Box(value.box.left, 42, value.box.right, 70)
    strip = cut_strip(Pyramid(grey), np.eye(3), box, 28)
    return strip, strip.line_span, strip.line_span, FieldSpec(format=format, box=box)


@pytest.mark.parametrize(
    ("text", "format", "value"),
    [
        ("208.53", WEIGHT, "208.53"),
        ("111004", FieldFormat(type="integer"), "111004"),
        ("24 06 27", FieldFormat(type="date", pattern="DD MM YY"), "2027-06-24"),
        ("AR4-27", code("AA9-99"), "AR4-27"),
    ],
)
def test_a_plain_value_needs_no_recogniser(models, text, format, value):
    read = recognise(*field(text, format), replace(models, recognizer=None)).read
    assert (read.value, text_of(read.characters)) == (value, text)


@pytest.mark.parametrize("face", FACES)
def test_a_letter_among_digits_is_never_taken_for_one(models, face):
    assert read_plainly(*field("420537", code("999999"), face), models)
    for letter in "DZBSGQAT":
        assert not read_plainly(*field(f"42{letter}537", code("999999"), face), models)


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("K407", code("AXXX")),
        ("K417", code("AXXX")),
        ("Ab427", code("AA999")),
        ("4%27", code("9999")),
        ("1,234", FieldFormat(type="decimal", thousands=",")),
        ("1 12 2026", FieldFormat(type="date", pattern="D M YYYY")),
        ("BEEF", FieldFormat(type="text")),
    ],
)
def test_what_it_cannot_tell_apart_is_left_to_the_recogniser(models, text, format):
    assert not read_plainly(*field(text, format), models)


def test_damaged_print_is_left_to_the_recogniser(models):
    def cut(ink, value):
        cell = value.cells[2]
        region(ink, cell._replace(right=cell.left + 0.4 * cell.width))[:] = 0

    assert not read_plainly(*field("208.53", WEIGHT, spoil=cut), models)


@pytest.mark.parametrize("numbers", [[], [1], [1, 1], [1, 2], [2, 1, 1]])
def test_the_chance_of_a_spelling_is_that_of_all_its_paths(numbers):
    used, chances = [1, 2, BLANK], np.zeros((5, BLANK + 1))
    chances[:, used] = np.random.default_rng(0).dirichlet(np.ones(3), 5)
    paths = product(used, repeat=5)
    own = [p for p in paths if [n for n, _ in groupby(p) if n != BLANK] == numbers]
    expected = sum(chances[range(5), path].prod() for path in own)
    assert chance_of(numbers, chances) == pytest.approx(expected)
