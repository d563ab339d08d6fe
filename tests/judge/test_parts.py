"""A field linked to a part of a symbol's content: proposed from one label, checked on the next."""

import pytest

from edge_app.judge.contents import label_elements
from edge_app.judge.proposals import contradicted_element, propose_link
from edge_app.label.recipe import FieldSpec
from tests.judge.labels import (
    BOX,
    DATE,
    GTIN,
    TEXT,
    code,
    codes,
    decimal,
    inspect,
    integer,
    plain,
    recipe_of,
    symbol,
    symbol_spec,
)


def ean(digits):
    return plain(digits, "EAN13")


@pytest.mark.parametrize(
    ("format", "taught", "value", "later", "later_value"),
    [
        (decimal("0.486"), ean("2840718004864"), "0.486", ean("2840718127323"), "12.732"),
        (decimal("0.49"), ean("2840718004901"), "0.49", ean("2840718010506"), "1.05"),
        (integer("486"), ean("2840718004864"), "486", ean("2840718010582"), "1058"),
        # A price after its own check digit, in Britain and on a UPC.
        (decimal("28.75"), ean("2012345928750"), "28.75", ean("2012345104990"), "4.99"),
        (decimal("28.75"), ean("0212345928752"), "28.75", ean("0212345104992"), "4.99"),
        (code("99999"), ean("2840718004864"), "40718", ean("2851234004864"), "51234"),
        (code("A999"), plain("7|LOT:K204|x"), "K204", plain("12345|LOT:M731|yy"), "M731"),
        (decimal("12.5"), plain("K204;12,5"), "12.5", plain("K2;112,75"), "112.75"),
        (decimal("12.55"), plain("K204W001255X"), "12.55", plain("K204W011275X"), "112.75"),
        (DATE, plain("K204280314A"), "2028-03-14", plain("K204291102A"), "2029-11-02"),
        (TEXT, symbol(f"01{GTIN}10XK2047"), "K204", symbol(f"01{GTIN}10XM7317"), "M731"),
    ],
)
def test_a_part_is_proposed_and_then_checked(format, taught, value, later, later_value):
    link = propose_link("it", format, value, {"main": taught})
    assert link.part is not None
    spec = symbol_spec(symbology=taught.symbology, is_gs1=taught.is_gs1)
    fields = {"it": FieldSpec(format=format, box=BOX, link=link)}
    recipe = recipe_of({}, fields=fields, barcodes={"main": spec})
    assert codes(inspect(recipe, {"it": later_value}, later)) == []
    assert codes(inspect(recipe, {"it": value}, later)) == ["mismatch"]
    short = later.model_copy(update={"raw": f"01{GTIN}" if later.is_gs1 else "2"})
    assert codes(inspect(recipe, {"it": value}, short)) == ["barcode_invalid"]


@pytest.mark.parametrize(
    ("format", "value", "content"),
    [
        (integer("48"), "48", "A4871"),
        (code("9999"), "0001", "7000140"),
        (code("9999"), "7731", "7731-7731"),
        (decimal("12.10"), "12.10", "2840718004864"),
    ],
)
def test_what_may_be_chance_is_not_linked(format, value, content):
    assert propose_link("it", format, value, {"main": plain(content, "EAN13")}) is None


def test_an_in_store_number_is_no_gtin():
    assert [*label_elements([ean("2840718004864"), ean("0212345928752")])] == []
    assert [*label_elements([ean("4006381333931")])] == ["01"]


@pytest.mark.parametrize(
    ("name", "format", "value", "ai"),
    [
        ("batch", code("A999"), "K205", "10"),
        ("net_weight", decimal(), "2.24", "3102"),
        ("use_by", DATE, "2028-04-24", "17"),
        ("gtin", code("9" * 14), "04012345678918", "01"),
        ("batch", code("A999"), "K204", None),
        ("batch", code("A9999"), "LK204", None),
        ("net_lb", decimal(), "49.4", None),
        ("net_g", integer(), "22400", None),
        ("net_weight", decimal(), "22", None),
        ("box_number", integer(), "17", None),
        ("kill_date", DATE, "2028-04-24", None),
        ("use", TEXT, "CHILLED", None),
    ],
)
def test_a_field_that_evidently_contradicts_its_element(name, format, value, ai):
    barcodes = {"main": symbol(f"01{GTIN}31020022401728042310K204^21995")}
    element = contradicted_element(name, format, value, barcodes)
    assert (element and element.ai) == ai


def test_an_element_that_another_field_confirms_contradicts_nothing():
    barcodes, values = {"main": symbol(f"01{GTIN}10K204")}, {"batch": "K204", "raw_lot": "M7"}
    assert contradicted_element("raw_lot", code("A9"), "M7", barcodes, values) is None
