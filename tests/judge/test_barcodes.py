import json
import re

import pytest
import zxingcpp
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.judge.contents import label_elements
from edge_app.judge.elements import InvalidContent
from edge_app.judge.gs1 import parse_gs1
from edge_app.judge.gs1_pairings import pairing_faults
from tests.judge.labels import (
    CASE,
    DATE,
    GTIN,
    MONTH,
    SYMBOL,
    TEXT,
    VALUES,
    code,
    codes,
    decimal,
    inspect,
    integer,
    recipe_of,
    symbol,
    symbol_spec,
)
from tests.outside_data import OUTSIDE_DATA

SSCC = "340123450000000017"
VECTORS = OUTSIDE_DATA / "gs1/element-string-vectors.jsonl"


def parse(raw):
    return parse_gs1(raw.replace("^", "\x1d"))


def test_a_real_symbol_gives_typed_elements():
    content = f"[01]{GTIN}[10]A(1)[17]290200[3103]012500[30]0012"
    image = zxingcpp.create_barcode(content, zxingcpp.BarcodeFormat.Code128, gs1=True)
    (found,) = zxingcpp.read_barcodes(image.to_image(scale=2))
    values = {element.ai: element.value for element in parse_gs1(found.bytes.decode("latin-1"))}
    assert values == {"01": GTIN, "10": "A(1)", "17": "2029-02", "3103": "12.500", "30": "12"}


@pytest.mark.parametrize(
    ("raw", "fault"),
    [
        ("0104012345678902", "check digit"),
        ("00340123450000000018", "check digit"),
        ("4144012345000008", "check digit"),
        ("010401234567890", "form"),
        (f"01{GTIN}11290229", "not a date"),
        (f"01{GTIN}7006280300", "not a date"),
        (f"01{GTIN}10", "form"),
        (f"01{GTIN}30", "form"),
        (f"01{GTIN}10A B", "form"),
        (f"01{GTIN}10AB\n", "form"),
        (f"01{GTIN}10ABCDEFGHIJKLMNO17290131", "separator"),
        (f"01{GTIN}10A^^17290131", "separator"),
        (f"01{GTIN}10é", "characters"),
        (f"01{GTIN}04", "no GS1 element"),
        ("", "separator"),
    ],
)
def test_faulty_element_strings_are_refused(raw, fault):
    with pytest.raises(InvalidContent, match=fault):
        parse(raw)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["01", GTIN, "10", "17", "3102", "3932", "290131", "^", "0", "A"])))
def test_whatever_is_accepted_is_accounted_for_to_the_last_character(pieces):
    raw = "".join(pieces)
    try:
        elements = parse(raw)
    except InvalidContent:
        return
    assert "".join(element.ai + element.data for element in elements) == raw.replace("^", "")


@pytest.mark.skipif(not VECTORS.exists(), reason="LABELGATE_TEST_DATA lacks GS1's test vectors")
def test_the_parser_agrees_with_gs1s_own_vectors():
    vectors = [json.loads(line) for line in VECTORS.read_text().splitlines()]
    symbols = [v for v in vectors if v["kind"] != "bracketed" and v["input"].startswith("^")]
    assert len(symbols) > 70
    for vector in symbols:
        if vector["valid"]:
            assert parse(vector["input"][1:])
        else:
            with pytest.raises(InvalidContent):
                parse(vector["input"][1:])


@pytest.mark.parametrize(
    ("raw", "fault"),
    [
        (f"01{GTIN}10A^10A", None),
        (f"00{SSCC}02{GTIN}3712^10A^3302001250", None),
        ("70234012345A", None),
        (f"01{GTIN}10A^10B", "conflicts"),
        (f"01{GTIN}31010001253102001250", "conflicts"),
        ("0199348439004553", "starts with 9"),
        ("01993484390045533302002240", "starts with 9"),
        ("01993484390045533102002240", None),
        (f"00{SSCC}02993484390045533712", "starts with 9"),
        (f"00{SSCC}02993484390045533712^3024", None),
        ("10A", r"\(10\) needs a GTIN"),
        (f"00{SSCC}3102001250", r"\(3102\) needs"),
        (f"00{SSCC}02{GTIN}", r"\(02\) needs \(37\)"),
        (f"02{GTIN}3712", r"\(37\) needs \(00\)"),
        (f"00{SSCC}01{GTIN}02{GTIN}3712", "may not stand with"),
    ],
)
def test_pairings_and_repeats(raw, fault):
    faults = pairing_faults(parse(raw))
    assert re.search(fault, faults[0]) if fault else faults == []


def two_symbol_recipe(**first):
    barcodes = {"top": symbol_spec(**first), "main": symbol_spec()}
    return recipe_of({"batch": code("A999")}, {"batch": "10"}, barcodes=barcodes)


def test_pairings_hold_across_the_symbols_of_a_label():
    recipe, values, batch = two_symbol_recipe(), {"batch": "K204"}, symbol("10K204")
    assert codes(inspect(recipe, values, symbol(f"01{GTIN}", name="top"), batch)) == []
    clash = symbol(f"01{GTIN}10K205", name="top")
    assert codes(inspect(recipe, values, clash, batch)) == ["barcode_invalid"]
    assert codes(inspect(recipe, values, batch)) == ["barcode_unreadable"]


def test_a_case_may_show_the_ean_of_the_item_inside_but_not_another_itf14():
    main = symbol(f"01{GTIN}10K204")
    ean = symbol("4006381333931", symbology="EAN13", is_gs1=False, name="top")
    itf = symbol("14006381333938", symbology="ITF", is_gs1=False, name="top")
    for other, expected in ((ean, []), (itf, ["barcode_invalid"])):
        recipe = two_symbol_recipe(symbology=other.symbology, is_gs1=False)
        assert codes(inspect(recipe, {"batch": "K204"}, other, main)) == expected
    assert label_elements([ean, main])["01"].value == GTIN


def test_a_lost_separator_is_seen_even_when_no_field_is_linked():
    recipe = recipe_of({"note": TEXT}, barcodes={"main": symbol_spec(elements=("01", "10", "17"))})
    assert codes(inspect(recipe, {"note": "x"}, symbol(f"01{GTIN}10K2^17290131"))) == []
    swallowed = symbol(f"01{GTIN}10K217290131")
    assert codes(inspect(recipe, {"note": "x"}, swallowed)) == ["barcode_invalid"]


@pytest.mark.parametrize(
    ("barcodes", "expected"),
    [
        ([], ["barcode_unreadable"]),
        ([SYMBOL.model_copy(update={"name": None})], ["barcode_invalid", "barcode_unreadable"]),
        ([SYMBOL, SYMBOL.model_copy(update={"name": None})], ["barcode_invalid"]),
        ([SYMBOL.model_copy(update={"is_gs1": False})], ["barcode_invalid"]),
        ([SYMBOL.model_copy(update={"symbology": "QRCode"})], ["barcode_invalid"]),
        ([symbol(f"01{GTIN}310100012510K204")], ["barcode_invalid"]),
        ([SYMBOL, symbol(f"01{GTIN}")], ["barcode_invalid"]),
        ([SYMBOL, SYMBOL], []),
    ],
)
def test_the_taught_barcode_must_be_there_as_taught(barcodes, expected):
    assert codes(inspect(CASE, VALUES, *barcodes)) == expected


@pytest.mark.parametrize(
    ("raw", "expected"),
    [(GTIN, []), (GTIN[:10], ["barcode_invalid"]), ("04012345678902", ["barcode_invalid"])],
)
def test_itf14_needs_its_length_and_check_digit(raw, expected):
    spec = symbol_spec(symbology="ITF", is_gs1=False, length=14)
    recipe = recipe_of({"note": TEXT}, barcodes={"main": spec})
    assert (
        codes(inspect(recipe, {"note": "x"}, symbol(raw, symbology="ITF", is_gs1=False)))
        == expected
    )


@pytest.mark.parametrize(
    ("format", "value", "ai", "encoded", "agrees"),
    [
        (decimal("14.4"), "14.4", "3102", "3102001440", True),
        (decimal("14.4"), "14.4", "3102", "3101000144", True),
        (decimal("14.4"), "14.4", "3102", "3102000144", False),
        (decimal("14.4"), "14.4", "3102", "3102001444", False),
        (integer("2"), "12", "21", "21000012", True),
        (code("99"), "12", "21", "21000012", False),
        (DATE, "2028-02-29", "17", "17280200", True),
        (DATE, "2028-02-01", "17", "17280200", False),
        (MONTH, "2028-02", "17", "17280229", True),
        (MONTH, "2028-03", "17", "17280200", False),
        (code("9" * 13), GTIN[1:], "01", "", True),
        (integer("2"), "12", "10", "10A12", False),
    ],
)
def test_links_compare_typed_values(format, value, ai, encoded, agrees):
    recipe = recipe_of({"it": format}, {"it": ai})
    inspection = inspect(recipe, {"it": value}, symbol(f"01{GTIN}{encoded}"))
    assert codes(inspection) == ([] if agrees else ["mismatch"])


@pytest.mark.parametrize(
    ("symbology", "content", "value", "agrees"),
    [
        ("Code39", "000417", "000417", True),
        ("Code39", "000417", "417", False),
        ("EAN13", "0036000291452", "0 36000 29145 2", True),
        ("EAN13", "0036000291452", "0 36000 29145 3", False),
    ],
)
def test_a_field_may_be_linked_to_a_whole_barcode(symbology, content, value, agrees):
    barcodes = {"main": symbol_spec(symbology=symbology, is_gs1=False)}
    recipe = recipe_of({"it": TEXT}, {"it": None}, barcodes=barcodes)
    inspection = inspect(recipe, {"it": value}, symbol(content, symbology=symbology, is_gs1=False))
    assert codes(inspection) == ([] if agrees else ["mismatch"])


def test_a_label_taught_before_the_rule_of_the_measure_is_not_held_to_it():
    elements = parse_gs1("0199520948741222")
    assert pairing_faults(elements) and not pairing_faults(elements, needs_measure=False)
