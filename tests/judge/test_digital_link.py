import re
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.judge import gs1
from edge_app.judge.contents import barcode_elements, label_elements
from edge_app.judge.elements import InvalidContent
from edge_app.judge.jobs import make_job
from edge_app.judge.proposals import propose_link, propose_serials
from edge_app.label.barcodes import BarcodeLink
from edge_app.label.rules import Serial
from tests.judge.labels import DATE, GTIN, code, codes, inspect, plain, recipe_of, symbol_spec
from tests.outside_data import OUTSIDE_DATA

ITEM = f"https://id.example.com/01/{GTIN}"
DICTIONARY = OUTSIDE_DATA / "gs1/gs1-syntax-dictionary.txt"


def values(address):
    return {element.ai: element.value for element in barcode_elements(plain(address))}


@pytest.mark.parametrize(
    ("address", "more"),
    [
        (f"{ITEM}/10/A%2F1/21/7?17=280423", {"10": "A/1", "21": "7", "17": "2028-04-23"}),
        (f"{ITEM}/?linkType=gs1:pip&3103=000486#top", {"3103": "0.486"}),
        (f"{ITEM}?10=A+B", {"10": "A+B"}),
        (f"HTTP://EXAMPLE.COM/SHOP/01/EN/01/{GTIN[1:]}", {}),
    ],
)
def test_an_address_gives_typed_elements(address, more):
    assert values(address) == {"01": GTIN} | more


@pytest.mark.parametrize(
    "address", ["https://example.com/news/2028/01/15", f"https://example.com/?to=/01/{GTIN}"]
)
def test_an_ordinary_address_is_plain_content(address):
    assert values(address) == {}


@pytest.mark.parametrize(
    ("address", "fault"),
    [
        (f"{ITEM[:-1]}2", "check digit"),
        (f"{ITEM}0", "form"),
        (f"{ITEM}/21/7/10/A", "path"),
        (f"{ITEM}/17/280423", "path"),
        (f"{ITEM}/10", "path"),
        (f"{ITEM}/10/A%20B", "form"),
        (f"{ITEM}?17=280231", "not a date"),
        (f"{ITEM}?17=2804231", "form"),
        (f"{ITEM}?10=", "form"),
        (f"{ITEM}?04=1", "not a GS1 element"),
    ],
)
def test_a_faulty_address_is_refused(address, fault):
    with pytest.raises(InvalidContent, match=fault):
        values(address)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("AZaz09/?&;=%+", min_size=1, max_size=20), st.text("/?&=%0127A#", max_size=12))
def test_a_lot_survives_its_encoding_and_junk_is_read_or_refused(lot, junk):
    assert values(f"{ITEM}/10/{quote(lot, safe='')}")["10"] == lot
    assert label_elements([plain(ITEM + junk)]).keys() <= {
        "01",
        "10",
        "11",
        "12",
        "17",
        "20",
        "21",
        "22",
    }


@pytest.mark.skipif(not DICTIONARY.exists(), reason="LABELGATE_TEST_DATA lacks GS1's dictionary")
def test_keys_and_qualifiers_agree_with_gs1s_dictionary():
    keys = re.findall(r"^(\d+) .* dlpkey(?:=(\S+))?", DICTIONARY.read_text(), re.MULTILINE)
    assert len(keys) == 16
    for key, orders in keys:
        assert plain(f"https://example.com/{key}/{'0' * 18}").syntax == "digital_link"
        ours = gs1._QUALIFIERS.get(key, "")
        assert re.findall(r"\d+", ours) == re.findall(r"\d+", orders)


def test_fields_jobs_and_serials_use_its_elements():
    symbol = plain(f"{ITEM}/10/K204/21/7?17=280423")
    formats, read = (
        {"batch": code("A999"), "use_by": DATE},
        {"batch": "K204", "use_by": "2028-04-23"},
    )
    links = {name: propose_link(name, formats[name], read[name], {"main": symbol}) for name in read}
    assert links["use_by"] == BarcodeLink(barcode="main", element="17")
    assert propose_serials({}, {"main": symbol}) == (Serial(source="(21)", within=("(01)",)),)
    recipe = recipe_of(
        formats,
        {name: link.element for name, link in links.items()},
        barcodes={"main": symbol_spec(symbology="QRCode")},
    )
    assert codes(inspect(recipe, read, symbol, job=make_job([recipe], None, {"gtin": GTIN}))) == []
    other = make_job([recipe], None, {"gtin": "4006381333931"})
    assert codes(inspect(recipe, read, symbol, job=other)) == ["unexpected_value"]
    assert codes(inspect(recipe, read | {"batch": "K205"}, symbol)) == ["mismatch"]
    assert codes(inspect(recipe, read, plain("https://example.com"))) == ["barcode_invalid"]
    twice = plain(f"{ITEM}/10/K204?17=280423&17=280424")
    assert codes(inspect(recipe, read, twice)) == ["barcode_invalid"]
