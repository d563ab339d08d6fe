import re

import numpy as np
import pytest
import zxingcpp

from edge_app.errors import Refusal, UserError
from edge_app.label.base import Box
from edge_app.reader.geometry import whole
from edge_app.teaching.barcodes import teach_barcodes
from edge_app.teaching.survey import survey
from tests.drawn import faults_of, frame, inspect, label, lesson


def test_a_symbol_that_does_not_decode_stops_the_teaching_unless_it_is_ignored(models):
    artwork = label("(01)09521234567899(10)K4072-118")
    artwork[118:196, 558:630] = artwork[118:196, 558:630][::-1, ::-1].copy()
    seen = survey(frame(artwork), models)
    with pytest.raises(UserError, match="looks like a barcode") as error:
        teach_barcodes(seen)
    place = Box(*map(int, re.search(r"--ignore (\S+)", str(error.value))[1].split(",")))
    assert place.contains((835, 365)) and place.width < 150
    assert teach_barcodes(seen, [whole(seen.flat)]) == ({}, {})


def coded(content, **options):
    """The drawn label, with a QR code of these bytes."""
    artwork = label()
    symbol = zxingcpp.create_barcode(content, zxingcpp.BarcodeFormat.QRCode, **options)
    modules = np.array(symbol.to_image(scale=5, add_quiet_zones=False))
    artwork[120 : 120 + len(modules), 540 : 540 + len(modules)] = modules
    return frame(artwork)


@pytest.mark.parametrize(
    ("charset", "name"),
    [("gb18030", "原味米饼"), ("big5", "鳳梨酥"), ("shift_jis", "せんべい"), ("utf-8", "Crème")],
)
def test_the_labels_own_text_settles_the_character_set(models, charset, name):
    seen = survey(coded(f"{name}^K4072-118".encode(charset)), models)
    barcodes, specs = teach_barcodes(seen, values=[name])
    assert (specs["barcode"].charset, barcodes["barcode"].text) == (charset, f"{name}^K4072-118")


def test_a_part_is_counted_in_characters_and_an_eci_wins_over_the_recipe(models):
    taught = lesson(coded("米饼 K4072-118".encode()), models).taught
    assert taught.recipe.barcodes["barcode"].charset == "utf-8"
    named = inspect(coded("薄饼 K4072-118".encode("gbk"), eci=29), taught, models)
    assert (faults_of(named), named.reading.barcodes[0].content) == (set(), "薄饼 K4072-118")
    other = inspect(coded("薄饼 K4072-119".encode()), taught, models)
    assert faults_of(other) == {("batch", "mismatch")}


def test_a_value_that_cannot_be_linked_is_listed_as_unchecked(models):
    result = lesson(coded("K4072-118;K4072-118"), models)
    assert (
        "Not checked: batch also stands in barcode, and the two are not compared." in result.notes
    )


def test_a_pairing_that_gs1_forbids_is_not_taught(models):
    with pytest.raises(Refusal, match=r"\(7004\) needs"):
        lesson(frame(label("(01)09521234567899(7004)12")), models)
