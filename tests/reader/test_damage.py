from random import Random

import cv2
import numpy as np
import pytest

from edge_app.label.base import Box
from edge_app.label.limits import Limits
from edge_app.label.reasons import Code
from edge_app.reader.ocr.damage import LETTERS, Letter, cut_strip, find_damage
from edge_app.simulator.labels import Defect, make_layout, render_carton
from edge_app.simulator.labels.lettering import Pen, region, write
from edge_app.simulator.labels.typefaces import shipped_font
from edge_app.training.calibrate import field_damage
from edge_app.training.faces import Starred
from tests.odd_faces import FiveByFive

SANS = shipped_font("sans")


@pytest.fixture(scope="module")
def engine(models):
    return models.damage


def printed(text="208.53", height=28, face=SANS):
    ink = np.zeros((4 * height, 16 * height), np.uint8)
    return ink, write(ink, Pen(face, height), text, 2 * height, 2.5 * height)


def seen(ink):
    return (220 - 0.7 * ink).astype(np.uint8)


def worst(engine, ink, value, box=None, read=None):
    cells = zip(read or value.text, value.cells, strict=True)
    letters = [Letter(mark, cell.left, cell.right) for mark, cell in cells if mark != " "]
    return find_damage(engine, seen(ink), box or value.box, letters)


def found(damage):
    return damage.score >= Limits().damage


def is_damaged(models, carton, name):
    return found(field_damage(carton, name, models, Random(0)))


def test_sound_values_pass_in_every_style(models):
    for layout in map(make_layout, range(12)):
        carton = render_carton(layout, 0)
        for name in carton.regions:
            assert not is_damaged(models, carton, name)


@pytest.mark.parametrize("defect", [Defect.BLOT, Defect.VOID, Defect.DEAD_LINES, Defect.CUT_OFF])
def test_damage_is_found_in_every_style(models, defect):
    cartons = [render_carton(make_layout(seed), 0, defect) for seed in range(12)]
    assert sum(is_damaged(models, carton, carton.spoiled) for carton in cartons) >= 11


@pytest.mark.parametrize("height", [14, 28, 90])
def test_a_blot_is_named_and_placed(engine, height):
    ink, value = printed(height=height)
    region(ink, value.cells[2])[:] = 255
    damage = worst(engine, ink, value)
    assert (found(damage), damage.kind, damage.flaw.code) == (True, "blot", Code.DAMAGED_PRINT)
    assert abs(damage.x - value.cells[2].centre[0]) < 0.75 * height


def test_a_seven_without_its_top_is_clipped(engine):
    ink, value = printed("278810")
    level = round(value.box.top) + 4
    ink[:level] = 0
    damage = worst(engine, ink, value, value.box._replace(top=level), read="218810")
    assert (found(damage), damage.flaw.code) == (True, Code.CLIPPED)


@pytest.mark.parametrize(
    ("text", "face"),
    [
        ("*YG* RIB", Starred(SANS, 4)),
        ("#4 (A+B) $5", SANS),
        ("07Mar25", shipped_font("stroke")),
        ("Sauce wax", SANS),
        ("14.04.24", FiveByFive()),
    ],
)
def test_symbols_small_letters_and_coarse_dots_are_sound(engine, text, face):
    assert not found(worst(engine, *printed(text, face=face)))


@pytest.mark.parametrize("read", ["20*.53", "20#.53", "20@.53"])
def test_a_blot_that_is_read_as_a_symbol_is_still_found(engine, read):
    ink, value = printed()
    cv2.circle(ink, [round(x) for x in value.cells[2].centre], 12, 255, -1)
    assert found(worst(engine, ink, value, read=read))


def test_damage_beside_the_value_is_not_its_own(engine):
    ink, value = printed()
    region(ink, value.cells[-1].moved(1.4 * value.height, 0))[:] = 255
    assert not found(worst(engine, ink, value))


@pytest.mark.parametrize("box", [Box(0, 0, 0, 0), Box(-9, -9, 4, 30), Box(500, 5, 900, 9)])
def test_a_box_that_is_empty_or_outside_still_gets_a_score(engine, box):
    assert 0 <= find_damage(engine, seen(printed()[0]), box, []).score <= 1


def test_a_score_that_is_not_a_number_rejects():
    class Broken:
        def run(self, strip, letters):
            return [np.full((1, 8, 1, letters.shape[1]), np.nan)]

    assert found(worst(Broken(), *printed()))


def test_each_place_is_told_the_nearest_character_read():
    letters = [Letter("7", 40, 52), Letter("O", 54, 66), Letter("鱼", 72, 88)]
    strip = cut_strip(seen(printed()[0]), Box(40, 10, 88, 33), letters)
    assert "".join(LETTERS[number] for number in strip.letters[:18]) == "777777" + "0000" + "?" * 8


@pytest.mark.parametrize(
    ("layout", "seed", "defect"),
    [
        (102036, 25, Defect.CUT_OFF),  # Half of a final 日.
        (101013, 36, Defect.VOID),  # A 4 that is still read surely.
        (101046, 26, Defect.DEAD_LINES),  # One row of dots.
    ],
)
def test_slight_damage_to_a_character_that_still_reads_rightly_is_found(
    models, layout, seed, defect
):
    carton = render_carton(make_layout(layout), seed, defect)
    assert is_damaged(models, carton, carton.spoiled)
