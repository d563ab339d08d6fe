import numpy as np
import pytest

from edge_app.label.base import Box
from edge_app.label.formats import FieldFormat
from edge_app.label.recipe import FieldSpec
from edge_app.reader.ink import Run
from edge_app.reader.ocr.recognizer import Glyph, decode
from edge_app.reader.ocr.strip import Character
from edge_app.reader.values import candidate_of, choose

BOX = Box(0, 0, 100, 28)
CODE = FieldSpec(format=FieldFormat(type="code", shapes=("AA999",)), box=BOX)
WEIGHT = FieldSpec(format=FieldFormat(type="decimal"), box=BOX)
DATE = FieldSpec(format=FieldFormat(type="date", pattern="DD-MMM-YY"), box=BOX)
COUNT = FieldSpec(format=FieldFormat(type="integer"), box=BOX)
TIME = FieldSpec(format=FieldFormat(type="time", pattern="HH:MM"), box=BOX)


def picked(text, spec, confidence=0.99):
    """As if `text` were read in a fixed-pitch font."""
    characters = [
        Character(
            Glyph(20 * index + 8, ((character, confidence),)),
            Run(20 * index, 20 * index + 16),
            text[index - 1 : index] == " ",
        )
        for index, character in enumerate(text)
        if character != " "
    ]
    return candidate_of(characters, spec)


@pytest.mark.parametrize(
    ("text", "spec", "value"),
    [
        ("01O1l", CODE, "OI011"),
        ("AB8B8", CODE, "AB8B8"),
        ("AB12345", CODE, "AB12345"),
        ("I0-0CT-2O", DATE, "2020-10-10"),
        ("1O,5", WEIGHT, "10.5"),
        ("1S.5", WEIGHT, None),
        ("24", COUNT, "24"),
        ("I7.O8", TIME, "17:08"),
        ("27:08", TIME, None),
        ("24KG", COUNT, None),
    ],
)
def test_a_format_settles_look_alikes_and_nothing_else(text, spec, value):
    assert picked(text, spec).value == value


@pytest.mark.parametrize(
    ("readings", "flaws"),
    [
        ([("AB278", 0.9), ("AB278", 0.7)], []),
        ([("AB278", 0.9), ("AB218", 0.8)], ["readings_disagree"]),
        ([("AB 278", 0.8), ("AB278", 0.9)], []),
        ([("AB278", 0.9), ("AB27B", 0.8)], []),
        ([("AB278", 0.9), ("AB218", 0.3)], []),
        ([("AB278", 0.7), ("AB78", 0.9)], []),
    ],
)
def test_credible_readings_must_agree(readings, flaws):
    best, found = choose([picked(text, CODE, confidence) for text, confidence in readings])
    assert (best.value, [flaw.code.value for flaw in found]) == ("AB278", flaws)


def test_decoding_keeps_doubles_places_and_runners_up():
    steps = np.array([[0, 0.9, 0.1], [0, 0.6, 0.4], [1, 0, 0], [0.2, 0.6, 0.2]])
    order = np.argsort(-steps)
    first, second = decode(np.take_along_axis(steps, order, 1), order, ["", "1", "7"], step_px=8)
    assert (first.x, first.choices) == (8, (("1", 0.9), ("7", 0.1)))
    assert (second.character, second.x) == ("1", 28)
    assert (second.confidence, second.margin) == pytest.approx((0.75, 0.5))


@pytest.mark.parametrize(
    ("spec", "room", "value"),
    [
        (CODE, 0, "AB278"),
        (CODE, 8, "AB2.78"),
        (FieldSpec(format=FieldFormat(type="code", shapes=("AA9.99",)), box=BOX), 0, "AB2.78"),
    ],
)
def test_a_point_that_takes_no_room_in_a_code_that_has_none_is_dust(spec, room, value):
    starts = [0, 20, 40, 57, 60 + room, 80 + room]
    characters = [
        Character(Glyph(x, ((mark, 0.99),)), Run(x, x + (2 if mark == "." else 16)), False)
        for mark, x in zip("AB2.78", starts, strict=True)
    ]
    assert candidate_of(characters, spec).value == value
