"""One recipe for many products: text that fills a room, and is held against the job or a table."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import pytest

from edge_app.catalog.index import Index
from edge_app.catalog.table import Table
from edge_app.catalog.ties import Tying
from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.label.prose import differing_words, says
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import add_photos, teach
from tests.drawn import FONT, faults_of, frame, values_of

PRODUCTS = {
    "Oat Bars": ["Oats (61%), honey, BUTTER,", "raisins, salt."],
    "Rye Crackers": ["RYE flour, water."],
    "Dark Chocolate and Sour Cherry Biscuits, Family Size": [
        "WHEAT flour, sugar, cherries* (4.5%),",
        "cocoa, palm oil, EGG, syrup, raising",
        "agent (E500), salt, natural flavouring.",
        "*Organic. 60 x 120 g.",
    ],
}
OATS, RYE, BISCUITS = PRODUCTS


def photo(name, lines=None):
    picture = PIL.Image.new("L", (720, 480), 255)
    pen, small = PIL.ImageDraw.Draw(picture), PIL.ImageFont.load_default(26)
    faces = (PIL.ImageFont.load_default(size) for size in range(40, 10, -1))
    pen.text((30, 45), name, 25, next(f for f in faces if f.getlength(name) < 660), anchor="lm")
    pen.text((30, 90), "INGREDIENTS", 25, small)
    for row, line in enumerate(lines or PRODUCTS[name]):
        pen.text((30, 130 + 34 * row), line, 25, small)
    for y in (80, 320):
        pen.line((30, y, 690, y), 25, 2)
    pen.text((30, 340), "BATCH:   K4072", 25, FONT)
    pen.text((30, 410), "Keep dry. Store off the floor.", 25, FONT)
    return frame(np.array(picture))


@pytest.fixture(scope="module")
def taught(models):
    requests = [
        FieldRequest("product", OATS, "text"),
        FieldRequest("details", "\n".join(PRODUCTS[OATS]), "text"),
    ]
    return teach("bakery", survey(photo(OATS), models), requests, models).taught


@pytest.fixture(scope="module")
def inspector(taught, models):
    columns = {"product": [*PRODUCTS], "details": [" ".join(each) for each in PRODUCTS.values()]}
    index = Index(Table("products", columns, [2, 3, 4]), Tying([*columns], [taught.recipe], {}))
    return Inspector([taught], models, catalog=index)


@pytest.mark.parametrize("name", [RYE, BISCUITS])
def test_a_new_product_needs_only_a_row(inspector, name):
    inspection = inspector.inspect(photo(name))
    assert faults_of(inspection) == set()
    assert inspection.match.cells["product"] == name


@pytest.mark.parametrize(
    ("old", "new"), [("EGG", "egg"), ("4.5%", "45%"), (" x ", " "), ("*Organic.", "Organic.")]
)
def test_one_slip_in_the_text_is_named(inspector, old, new):
    inspection = inspector.inspect(
        photo(BISCUITS, [e.replace(old, new) for e in PRODUCTS[BISCUITS]])
    )
    assert faults_of(inspection) == {("details", "catalog_mismatch")}
    assert old in inspection.reasons[0].message and "flour" not in inspection.reasons[0].message


def test_words_anywhere_in_the_room_are_read(inspector):
    inspection = inspector.inspect(photo(RYE, [*PRODUCTS[RYE], "", "", "", f"{'PEANUTS':>70}"]))
    assert values_of(inspection)["details"].endswith("PEANUTS")
    assert faults_of(inspection) == {("details", "catalog_mismatch")}


def test_text_that_nothing_confirms_keeps_its_lines_until_a_good_photo_has_others(taught, models):
    longer, inspector = (
        photo(OATS, [*PRODUCTS[OATS], "Contains NUTS."]),
        Inspector([taught], models),
    )
    assert faults_of(inspector.inspect(longer)) == {("details", "changed_print")}
    job = Job(expected={"details": "oats (61%) honey BUTTER raisins salt; contains NUTS"})
    assert faults_of(inspector.inspect(longer, job)) == set()
    widened = add_photos(taught, {"longer": longer}, models)
    assert faults_of(widened.trials[0]) == set()


@pytest.mark.parametrize(
    ("printed", "expected", "is_so"),
    [
        ("Rusk (WHEAT flour)", "rusk WHEAT flour", True),
        ("BEEF RUMP", "Beef rump", True),
        ("rusk (wheat flour)", "rusk (WHEAT flour)", False),
        ("metabisulphite", "metabiSULPHITE", False),
        ("MILK chocolate (milk)", "milk chocolate (MILK)", False),
        ("6×120 g, E330,331", "6 x 120 g, E330, 331", True),
        ("Nurnberger", "Nürnberger", False),
        ("Store at 18°C", "Store at -18°C", False),
        ("Fat 5", "Fat 5%", False),
        ("中桔二", "中桔一", False),
    ],
)
def test_word_for_word(printed, expected, is_so):
    assert says(printed, expected) == is_so


def test_only_the_words_that_differ_are_shown():
    printed = "Pork, water, rusk (wheat flour), spices, dextrose, yeast, salt."
    expected = "Pork, water, rusk (WHEAT flour), spices, dextrose, yeast, EGG, salt."
    assert differing_words(printed, expected) == (
        "… rusk (wheat flour), … yeast, salt.",
        "… rusk (WHEAT flour), … yeast, EGG, salt.",
    )
    assert differing_words("产地云南，含水率十二", "产地云南，含水率十一") == ("… 十二", "… 十一")
