"""Drawn symbols get the figures that arithmetic gives, and grades fall as defects grow."""

from functools import cache
from importlib.metadata import version

import cv2
import numpy as np
import pytest
from pytest import approx

from edge_app.reader.barcodes.loose import read_loose
from tests.reader.barcodes.symbols import (
    HEIGHT,
    MARGIN,
    X,
    inked,
    modules,
    on_the_line,
    pixels,
    printed,
    taught,
)

BARS, MATRIX = modules("Code128"), modules("DataMatrix")
BAR_ROWS = slice(MARGIN, MARGIN + HEIGHT)


@cache
def specs_for(symbology):
    return taught(printed(inked(modules(symbology))))


def graded(reflectances, symbology="Code128"):
    (reading,) = on_the_line(reflectances, specs_for(symbology))
    return reading.quality


def middle_of(pattern):
    """The columns of the middle module of the first such run of bars and spaces."""
    start = "".join(map(str, BARS[0])).index(pattern) + len(pattern) // 2
    return slice(MARGIN + start * X, MARGIN + (start + 1) * X)


def cell(row, column):
    return (
        slice(MARGIN + row * X, MARGIN + (row + 1) * X),
        slice(MARGIN + column * X, MARGIN + (column + 1) * X),
    )


def assert_falls(qualities, parameter):
    for grades in ([q.grades[parameter] for q in qualities], [q.overall for q in qualities]):
        assert grades == sorted(grades, reverse=True) and len(set(grades)) >= len(grades) - 1
    assert qualities[-1].grades[parameter] <= qualities[0].grades[parameter] - 1.5


@pytest.mark.parametrize(
    "symbology", ["Code128", "Code93", "Code39", "ITF", "EAN13", "EAN8", "DataMatrix", "QRCode"]
)
@pytest.mark.parametrize("growth_px", [-2, 0, 2])
def test_a_sound_symbol_gets_4_and_its_bar_growth(symbology, growth_px):
    quality = graded(printed(inked(modules(symbology), growth_px)), symbology)
    assert quality.bar_growth == approx(growth_px / X, abs=0.04)
    assert quality.px_per_module == approx(X, abs=0.25)
    assert quality.caveat is None
    assert quality.overall == 4 if growth_px == 0 else quality.overall > 2.5


@pytest.mark.parametrize("symbology", ["Code128", "DataMatrix"])
def test_contrast(symbology):
    ink = inked(modules(symbology))
    found = [graded(printed(ink, 0.1, light), symbology) for light in (0.8, 0.65, 0.5, 0.4)]
    assert [q.measured["contrast"] for q in found] == approx([0.7, 0.55, 0.4, 0.3], abs=0.02)
    assert [q.grades["contrast"] for q in found] == approx([4, 3, 2, 1.5], abs=0.15)
    assert_falls(found, "contrast")


def test_minimum_reflectance():
    dark, pale = (graded(printed(inked(BARS), dark, 0.9)) for dark in (0.36, 0.54))
    assert [q.measured["minimum_reflectance"] for q in (dark, pale)] == approx([0.4, 0.6], abs=0.02)
    assert (dark.grades["minimum_reflectance"], pale.overall) == (4, 0)


def test_a_pale_bar_sets_edge_contrast_and_modulation():
    found, levels = [], np.array([0.3, 0.38, 0.44, 0.48])
    for level in levels:
        label = printed(inked(BARS))
        label[BAR_ROWS, middle_of("00100")] = level
        found.append(graded(label))
    assert [q.measured["edge_contrast"] for q in found] == approx(0.9 - levels, abs=0.02)
    assert [q.measured["modulation"] for q in found] == approx((0.9 - levels) / 0.8, abs=0.03)
    assert_falls(found, "modulation")


@pytest.mark.parametrize(("pattern", "sign"), [("10001", -1), ("01110", 1)])
def test_spots_and_voids_are_defects(pattern, sign):
    found, depths = [], np.array([0.08, 0.16, 0.2, 0.24, 0.32])
    for depth in depths:
        label = printed(inked(BARS))
        label[BAR_ROWS, middle_of(pattern)] += sign * depth
        found.append(graded(label))
    assert [q.measured["defects"] for q in found] == approx(depths / 0.8, abs=0.025)
    assert [q.grades["defects"] for q in found] == approx([4, 3, 2, 1, 0], abs=0.45)
    assert_falls(found, "defects")


def test_a_displaced_edge_costs_decodability():
    found, shifts, bar = [], np.array([0, 1, 2, 3]), middle_of("00100")
    for shift in shifts:
        ink = inked(BARS)
        ink[BAR_ROWS, bar.stop : bar.stop + shift] = 1
        found.append(graded(printed(ink)))
    assert [q.measured["decodability"] for q in found] == approx(1 - 2 * shifts / X, abs=0.08)
    assert_falls(found, "decodability")


def test_quiet_zones():
    found, zones = [], [10, 9, 8, 7]
    for zone in zones:
        ink = inked(BARS)
        ink[:, MARGIN - (zone + 2) * X : MARGIN - zone * X] = 1
        found.append(graded(printed(ink)))
    assert [q.measured["quiet_zone"] for q in found] == approx(zones, abs=0.2)
    assert_falls(found, "quiet_zone")


def test_each_scan_that_a_smear_spoils_costs_a_tenth():
    found = []
    for share in (0.05, 0.23, 0.41, 0.68):
        ink = inked(BARS)
        ink[: MARGIN + round(share * HEIGHT), MARGIN + 30 * X : MARGIN + 50 * X] = 1
        found.append(graded(printed(ink)))
    assert [q.overall for q in found] == [4, 3.2, 2.4, 1.2]


def test_bars_torn_short_are_scanned_over_their_taught_height():
    ink = inked(BARS)
    ink[MARGIN + HEIGHT // 4 :] = 0
    quality = graded(printed(ink))
    assert quality.overall <= 1.2 and quality.caveat is None


def test_wrong_modules_use_up_the_error_correction():
    found = []
    for count in (0, 3, 5, 7):
        grid = MATRIX.copy()
        for row, column in [(r, c) for r in (3, 8, 13) for c in (3, 8, 13)][:count]:
            grid[row, column] ^= 1
        found.append(graded(printed(inked(grid)), "DataMatrix"))
    # A symbol of 18 by 18 has 14 codewords to correct errors, and an error takes two.
    assert MATRIX.shape == (18, 18)
    unused = [q.measured["unused_error_correction"] for q in found]
    assert unused == approx([1, 1 - 6 / 14, 1 - 10 / 14, 0], abs=0.01)
    assert_falls(found, "unused_error_correction")


def test_grey_modules_lower_a_matrix_symbols_modulation():
    found, levels = [], np.array([0.26, 0.34, 0.38, 0.42])
    for level in levels:
        label = printed(inked(MATRIX))
        for row, column in np.argwhere(MATRIX[2:-2, 2:-2])[::3] + 2:
            label[cell(row, column)] = level
        found.append(graded(label, "DataMatrix"))
    assert [q.measured["modulation"] for q in found] == approx((0.5 - levels) / 0.4, abs=0.05)
    assert_falls(found, "modulation")


@pytest.mark.parametrize(
    ("symbology", "cells", "grades"),
    [
        ("DataMatrix", [(4, 0)], [4, 3.4]),
        ("QRCode", [(0, 1), (6, 5), (1, 6)], [4, 3, 2, 1]),
    ],
)
def test_fixed_pattern_damage(symbology, cells, grades):
    grid, found = modules(symbology), []
    for place in (None, *cells):
        if place:
            grid[place] ^= 1
        found.append(graded(printed(inked(grid)), symbology))
    assert [q.measured["fixed_pattern_damage"] for q in found] == list(range(len(found)))
    assert [q.grades["fixed_pattern_damage"] for q in found] == approx(grades, abs=0.1)


@pytest.mark.skipif(version("zxing-cpp") < "3.2", reason="It cannot decode these symbols")
def test_axial_nonuniformity():
    label, stretches = printed(inked(MATRIX)), np.array([1.05, 1.08, 1.1, 1.13])
    found = [graded(cv2.resize(label, None, fx=s, fy=1), "DataMatrix") for s in stretches]
    expected = 2 * (stretches - 1) / (stretches + 1)
    assert [q.measured["axial_nonuniformity"] for q in found] == approx(expected, abs=0.008)
    assert_falls(found, "axial_nonuniformity")


def test_grid_nonuniformity():
    label, found, bows = printed(inked(MATRIX)), [], [0.1, 0.3, 0.42, 0.48]
    y, x = np.indices(label.shape, np.float32)
    along = ((x - MARGIN) / (MATRIX.shape[1] * X)).clip(0, 1)
    for bow in bows:
        bent = cv2.remap(label, x + bow * X * np.sin(np.pi * along), y, cv2.INTER_LINEAR)
        found.append(graded(bent, "DataMatrix"))
    assert [q.measured["grid_nonuniformity"] for q in found] == approx(bows, abs=0.06)
    assert [q.grades["grid_nonuniformity"] for q in found] == approx([4, 4, 3.7, 3.2], abs=0.4)


def test_a_poor_picture_is_not_blamed_on_the_print():
    label = printed(inked(BARS))
    small = cv2.resize(label, None, fx=0.18, fy=0.18, interpolation=cv2.INTER_AREA)
    (coarse,) = on_the_line(small, taught(small))
    assert (coarse.quality.caveat, coarse.quality.px_per_module) == ("too_few_pixels", 1.8)
    assert graded(cv2.GaussianBlur(label, (0, 0), 0.5 * X)).caveat == "blur"
    assert graded(label * np.linspace(0.5, 1, label.shape[1])).caveat == "uneven_light"


def test_a_hairline_is_measured_through_one_aperture_whatever_the_cameras_own_blur():
    label, space = printed(inked(BARS)), middle_of("10001")
    label[BAR_ROWS, space.start + 4 : space.start + 5] = 0.1
    found = [
        graded(cv2.GaussianBlur(label, (0, 0), blur * X)).measured["defects"]
        for blur in (0.03, 0.07, 0.11)
    ]
    # A tenth of a module, under a Gaussian whose deviation is an eighth of one.
    assert found == approx([0.31] * 3, abs=0.045)


def test_bar_growth_costs_decodability_only_with_the_digits_1_2_7_and_8():
    def decodability(digits, growth_px):
        label = printed(inked(modules("EAN13", digits), growth_px))
        return on_the_line(label, taught(label))[0].quality.measured["decodability"]

    assert decodability("400000000000", 4) > 0.9
    assert decodability("400127800000", 0) == approx(13 / 15, abs=0.03)
    assert decodability("400127800000", 2) == approx(0.6 * 13 / 15, abs=0.05)


@pytest.mark.parametrize(
    ("symbology", "digits", "zones"),
    [
        ("EAN13", "952123456789", (11, 7)),
        ("UPCA", "03600029145", (9, 9)),
        ("EAN8", "9521234", (7, 7)),
        ("ITF", None, (10, 10)),
    ],
)
@pytest.mark.parametrize("turns", [0, 2])
def test_each_symbology_has_its_quiet_zones(symbology, digits, zones, turns):
    def grade(before, after):
        ink = inked(modules(symbology, digits))
        specs = taught(printed(ink))
        ink[:, : MARGIN - before * X] = ink[:, after * X - MARGIN :] = 1
        return on_the_line(np.rot90(printed(ink), turns), specs)[0].quality.grades["quiet_zone"]

    before, after = zones
    assert grade(before, after) == 4
    assert max(grade(before - 1, after), grade(before, after - 1)) < 3.8


@pytest.mark.parametrize("degrees", [0, 7, 45, 100])
def test_a_symbol_on_no_label_is_graded_at_any_angle(degrees):
    picture = np.pad(pixels(printed(inked(modules("EAN13")))), ((350, 350), (50, 50)), "edge")
    turn = cv2.getRotationMatrix2D(np.divide(picture.shape[::-1], 2).tolist(), degrees, 0.6)
    (found,) = read_loose(cv2.warpAffine(picture, turn, picture.shape[::-1], borderValue=230))
    assert (found.text, found.quality.overall) == ("9521234567899", 4)
