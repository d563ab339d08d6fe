import pytest

from edge_app.judge.barcode_quality import accepting
from edge_app.label.barcodes import Quality
from tests.judge.labels import GTIN, TEXT, inspect, plain, recipe_of, symbol, symbol_spec


def graded(overall, caveat=None, weakest="quiet_zone"):
    grades = {"contrast": 4, weakest: overall}
    quality = Quality(overall=overall, grades=grades, measured={}, caveat=caveat)
    return symbol(f"01{GTIN}", quality=quality)


@pytest.mark.parametrize(
    ("limits", "barcode", "said"),
    [
        ({"taught_quality": 4}, graded(1.6), None),
        ({"taught_quality": 4}, graded(1.5), "1.5 of 4, weakest in quiet zone; it was taught at 4"),
        ({"taught_quality": 4}, graded(0, "blur", "modulation"), None),
        ({"taught_quality": 4}, graded(0, "blur"), "weakest in quiet zone"),
        ({"taught_quality": 4}, graded(1, "too_few_pixels", "contrast"), "weakest in contrast"),
        ({"taught_quality": 4}, graded(1, "uneven_light", "contrast"), None),
        ({"taught_quality": 4}, graded(1, "uneven_light"), "weakest in quiet zone"),
        ({"taught_quality": 2}, graded(0), None),
        ({}, graded(0), None),
        ({"taught_quality": 4, "min_quality": 0}, graded(0), None),
        ({"min_quality": 2.5}, graded(2.5, "blur"), None),
        ({"min_quality": 2.5}, graded(2.4), "the recipe needs 2.5"),
        ({"min_quality": 2.5}, graded(1, "too_few_pixels"), "too few pixels a module"),
    ],
)
def test_a_clear_fall_or_the_recipes_minimum_rejects(limits, barcode, said):
    recipe = recipe_of({"note": TEXT}, barcodes={"main": symbol_spec(**limits)})
    reasons = inspect(recipe, {"note": "x"}, barcode).reasons
    assert [said in reason.message for reason in reasons] == ([True] if said else [])


def test_a_good_photo_lowers_the_taught_grade_unless_it_cannot_be_graded():
    spec = symbol_spec(taught_quality=3.5)
    photos = graded(4), graded(2), graded(1, "blur")
    assert [accepting(spec, each).taught_quality for each in photos] == [3.5, 2, 3.5]


@pytest.mark.parametrize(("modules", "passes"), [(7, True), (5, False)])
def test_a_retail_symbol_that_was_taught_with_seven_modules_of_quiet_still_passes(modules, passes):
    grades = {"contrast": 4, "quiet_zone": 0.9}
    quality = Quality(overall=0.9, grades=grades, measured={"quiet_zone": modules})
    spec = symbol_spec(symbology="EAN13", is_gs1=False, taught_quality=4)
    recipe = recipe_of({"note": TEXT}, barcodes={"main": spec})
    seen = plain("4006381333931", "EAN13", quality=quality)
    assert (inspect(recipe, {"note": "x"}, seen).verdict == "pass") == passes
