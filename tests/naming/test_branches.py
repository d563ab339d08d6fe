"""Both branches on typed pages, with the shipped tagger."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.naming.date_order import likely_patterns
from edge_app.naming.naming import load_tagger
from edge_app.naming.page import Page
from edge_app.naming.tagger_inputs import windows
from edge_app.naming.text_branch import best_spans, stitched
from edge_app.naming.untaught_image_branch import find_captions, likeliest, placed_spans
from edge_app.naming.untaught_values import meanings_of, value_of
from tests.naming.pages import texts, typed

PAGES = {
    "inline": (
        """
TIDEWELL CANNERY LTD
Tel: 020-5551234    Order No: 771204
LOT:A2231-07    Carton No. 004417
Ship date: 2027-03-09
Packed on: 2027-03-02
NET WT 44.1 lb (20.0 kg)
Tare: 1.2 kg    Gross: 21.2 kg
(01)09520000000011(10)A2231-07
""",
        {
            "issuer": "TIDEWELL CANNERY LTD",
            "batch": "A2231-07",
            "box_number": "004417",
            "production_date": "2027-03-02",
            "net_weight": "20.0",
            "net_weight_lb": "44.1",
            "order_number": "771204",
            "ship_date": "2027-03-09",
            "gross_weight": "21.2",
        },
    ),
    "above": (
        """
GROSS KG     NET KG     TARE KG
31.50        30.00      1.50
BEST BEFORE     MFG DATE       BATCH
02 JUN 2028     02 JUN 2027    77310
""",
        {
            "gross_weight": "31.50",
            "net_weight": "30.00",
            "expiry_date": "02 JUN 2028",
            "production_date": "02 JUN 2027",
            "batch": "77310",
        },
    ),
    "german": (
        """
Art.-Nr.:        40417
Charge:          L2209
Nettogewicht:    12,40 kg
Tara:            0,35 kg
Mindestens haltbar bis:   04.05.2028
""",
        {
            "product_code": "40417",
            "batch": "L2209",
            "net_weight": "12,40",
            "expiry_date": "04.05.2028",
        },
    ),
    "nameplate": (
        """
Model: PSU-2440
Input: 100-240V 50/60Hz 1.5A
Output: 24V 3.0A
S/N: 22104477
""",
        {"product_code": "PSU-2440", "box_number": "22104477"},
    ),
    "chinese": (
        """
松溪米业有限公司
订单号   550912      批号   27C0412
净重   25.0kg      毛重   25.4kg
箱号   0193      生产日期   2027年4月12日
""",
        {
            "issuer": "松溪米业有限公司",
            "order_number": "550912",
            "batch": "27C0412",
            "net_weight": "25.0",
            "gross_weight": "25.4",
            "box_number": "0193",
            "production_date": "2027年4月12日",
        },
    ),
}


def image_spans(page):
    return likeliest(placed_spans(page, list(find_captions(page)), {}))


@pytest.fixture(scope="module")
def text_spans(models):
    tagger = load_tagger(models, None)
    return lambda page: best_spans(page, tagger.probabilities(page), tagger.spec)


@pytest.mark.parametrize("name", PAGES)
def test_each_branch_names_the_fields_and_none_of_the_decoys(name, text_spans):
    text, fields = PAGES[name]
    page = typed(text)
    assert texts(page, image_spans(page)) == fields
    tagged = texts(page, text_spans(page))
    # The tagger may miss a firm's first word, and then the image branch's longer name is taken.
    assert tagged.keys() == fields.keys() and tagged.get("issuer", "") in fields.get("issuer", "")
    assert tagged | {"issuer": ""} == fields | {"issuer": ""}


def test_a_blank_field_does_not_take_its_neighbours_value(text_spans):
    page = typed("BATCH:             ORDER NO:   440213\nNET WEIGHT:   12.5 kg")
    fields = {"net_weight": "12.5", "order_number": "440213"}
    assert texts(page, image_spans(page)) == texts(page, text_spans(page)) == fields


def test_a_barcode_names_print_under_an_unknown_caption_but_fills_no_blank():
    def named(text):
        page = typed(f"{text}\n(10)K2207\nREF K2207")
        spans = placed_spans(page, list(find_captions(page)), {"batch": ["K2207"]})
        return texts(page, [span for span in spans if span.name == "batch"])

    assert named("SARZE   K2207") == {"batch": "K2207"}
    assert named("BATCH:") == {}
    assert named("BATCH:   K2208") == {"batch": "K2208"}


@pytest.mark.parametrize(
    ("others", "encoded", "stated", "customary", "patterns"),
    [
        ([], [], None, None, ["DD/MM/YYYY", "MM/DD/YYYY"]),
        (["04/25/2027"], [], None, "dmy", ["MM/DD/YYYY"]),
        ([], ["2026-05-04"], None, None, ["DD/MM/YYYY"]),
        ([], ["2026-05-05"], None, None, ["DD/MM/YYYY", "MM/DD/YYYY"]),
        ([], ["2026-05-04"], "mdy", None, ["MM/DD/YYYY"]),
        ([], [], None, "dmy", ["DD/MM/YYYY"]),
    ],
)
def test_the_order_of_a_date_follows_from_its_label(others, encoded, stated, customary, patterns):
    assert likely_patterns("04/05/2026", others, encoded, stated, customary) == patterns


def test_a_field_is_found_beyond_the_first_window(text_spans):
    page = typed("Store in a cool dry place and keep it shut\n" * 40 + "Net weight: 18.25 kg")
    assert len(page.tokens) > 256
    assert texts(page, text_spans(page))["net_weight"] == "18.25"


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text("LOTNEkg批号净重日期 \n019.,:/-()²٣", max_size=60))
def test_no_print_is_lost_or_breaks_a_branch(text_spans, text):
    page = typed(text)
    kept, given = "".join(token.text for token in page.tokens), "".join(text.split())
    assert sorted(kept.replace("O", "0")) == sorted(given.replace("O", "0"))
    for spans in (image_spans(page), text_spans(page)):
        assert all(page.text(span.tokens) for span in spans)


@settings(derandomize=True)
@given(st.integers(0, 300), st.integers(16, 64))
def test_windows_answer_every_token_in_its_own_place(count, size):
    page = Page([None] * count)
    assert all(len(window) <= size for window in windows(page, size))
    whole = stitched(page, size, 1, lambda window: np.array(window)[:, None] + 1)
    assert whole[:, 0].tolist() == list(range(1, count + 1))


@pytest.mark.parametrize(
    ("type", "text", "value"),
    [
        ("date", "100CT2025", "2025-10-10"),
        ("date", "14-MAY-25", "2025-05-14"),
        ("date", "04.05.2026", "2026-05-04"),
        ("date", "25/03/2026", "2026-03-25"),
        ("date", "20260112", "2026-01-12"),
        ("date", "04/05/2026", None),
        ("date", "14-MAY", None),
        ("time", "7:05", "07:05"),
        ("decimal", "2O,5", "20.5"),
        ("decimal", "1,234.5", "1234.5"),
        ("decimal", "1,250", None),
        ("decimal", "2B.5", None),
        ("code", "B74O6-7O4", "B7406-704"),
        ("code", "OK0042", "OK0042"),
    ],
)
def test_a_value_is_given_only_when_the_text_has_one_meaning(type, text, value):
    assert value_of(type, text) == value


def test_an_ambiguous_date_has_both_meanings():
    assert meanings_of("date", "04/05/2026") == ["2026-04-05", "2026-05-04"]


@pytest.mark.parametrize("caption", ["C/N0.", "C/N0. ", "Carton N0 ", "Box N0:"])
def test_the_end_of_a_caption_is_no_part_of_its_value(caption):
    page = typed(f"Lot K4072\n{caption}76256396")
    spans = likeliest(placed_spans(page, list(find_captions(page)), {}))
    assert texts(page, spans)["box_number"] == "76256396"


@pytest.mark.parametrize("text", ["39号线 05:09", "39号 05:09", "12:05:09", "39#05/09"])
def test_numbers_that_only_fit_a_calendar_are_no_date(text):
    assert meanings_of("date", text, is_chinese=True) == []
