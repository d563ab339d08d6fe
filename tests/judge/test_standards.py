"""ISO/IEC 15434, HIBC and the PPN, and the rules of GS1 that go beyond an element's form."""

import re
import string
import sys
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.errors import UserError
from edge_app.judge.elements import InvalidContent
from edge_app.judge.gs1_pairings import _pairings
from edge_app.judge.hibc import parse_hibc
from edge_app.judge.jobs import make_job
from edge_app.judge.mh10 import parse_message
from edge_app.judge.proposals import propose_link, propose_serials, unlinked_in
from edge_app.label.barcodes import BarcodeLink, modulo_43, syntax_of
from edge_app.records.lookups import label_values
from tests.judge.labels import (
    DATE,
    GTIN,
    TEXT,
    code,
    codes,
    inspect,
    integer,
    plain,
    recipe_of,
    symbol,
    symbol_spec,
)
from tests.outside_data import OUTSIDE_DATA

DICTIONARY = OUTSIDE_DATA / "gs1/gs1-syntax-dictionary.txt"
SEEDED = settings(derandomize=True, max_examples=200, deadline=None)
CODES = st.text(string.ascii_uppercase + string.digits, min_size=1, max_size=13)
DAYS = st.dates(date(2000, 1, 1), date(2099, 12, 31))


def message(*items, end="\x1e\x04"):
    return "[)>\x1e06\x1d" + "\x1d".join(items) + end


def checked(text):
    return text + modulo_43(text)


def values(elements):
    return {each.ai: each.value for each in elements}


def spec_of(standard, **changes):
    return symbol_spec(symbology="QRCode", is_gs1=False, standard=standard, **changes)


@pytest.mark.parametrize("end", ["\x1e\x04", "\x1e", "\x1d", ""])
def test_a_reels_message_gives_typed_elements(end):
    found = parse_message(message("P", "1PRC 0603", "Q00750", "10D2744", "14D20290131", end=end))
    assert values(found) == {
        "P": "", "1P": "RC 0603", "Q": "750", "10D": "2744", "14D": "2029-01-31"
    }  # fmt: skip


def test_a_message_may_hold_gs1_elements_and_other_formats():
    content = f"[)>\x1e01\x1d96841\x1e05\x1d01{GTIN}\x1d10K2\x1e06\x1dS17\x1e\x04"
    assert values(parse_message(content)) == {"01": GTIN, "10": "K2", "S": "17"}
    assert syntax_of("PDF417", "[)>\x1e01\x1d96841\x1e\x04") is None


def test_a_ppn_has_an_expiry_that_may_be_a_month():
    found = parse_message(message("9N110375286414", "1T1A23", "D290600", "S1234567890"))
    assert values(found)["D"] == "2029-06"


@pytest.mark.parametrize(
    ("item", "fault"),
    [
        ("9N110375286415", "check digit"),
        ("9N110375286523", "check digit"),  # Its own two are right, and its PZN's is not.
        ("8P04012345678902", "check digit"),
        ("Q12a", "not a number"),
        ("14D20290230", "not a date"),
        ("16D290131", "not a date"),
        ("lot", "no data identifier"),
        ("1TA\x1d\x1dQ1", "no data identifier"),
    ],
)
def test_faulty_items_are_refused(item, fault):
    with pytest.raises(InvalidContent, match=fault):
        parse_message(message(item))


@SEEDED
@given(CODES, CODES, st.integers(0, 10**9), DAYS)
def test_a_message_gives_back_what_was_put_in(part, lot, count, day):
    content = message(f"1P{part}", f"1T{lot}", f"Q{count}", f"16D{day:%Y%m%d}")
    assert values(parse_message(content)) == {
        "1P": part, "1T": lot, "Q": str(count), "16D": day.isoformat()
    }  # fmt: skip


@SEEDED
@given(st.lists(st.sampled_from(["1T", "Q", "D", "9N", "290131", "0", "é", "\x1d", "\x04", " "])))
def test_an_accepted_message_is_accounted_for(pieces):
    try:
        found = parse_message(message("".join(pieces)))
    except InvalidContent:
        return
    assert "".join(each.ai + each.data for each in found) == "".join(pieces).replace("\x1d", "")


@pytest.mark.parametrize(
    ("secondary", "expected"),
    [
        ("$3C001", {"1T": "3C001"}),
        ("$+0001", {"S": "0001"}),
        ("052713C001", {"14D": "2005-09-28", "1T": "3C001"}),
        ("$$09053C001", {"14D": "2005-09", "1T": "3C001"}),
        ("$$20928053C001", {"14D": "2005-09-28", "1T": "3C001"}),
        ("$$4050928223C001", {"14D": "2005-09-28", "1T": "3C001"}),
        ("$$+605271220001", {"14D": "2005-09-28", "S": "0001"}),
        ("$$73C001", {"1T": "3C001"}),
        ("$$82430509283C001", {"Q": "24", "14D": "2005-09-28", "1T": "3C001"}),
        ("$$900100", {"Q": "100"}),
        ("$A1/16D20111231/S77/Q5", {"1T": "A1", "16D": "2011-12-31", "S": "77", "Q": "5"}),
    ],
)
def test_hibc_alone_and_joined_to_its_primary(secondary, expected):
    alone, joined = (
        parse_hibc(checked(e)) for e in (f"+{secondary}G", f"+A123BJC5D6E71/{secondary}")
    )
    assert (values(alone.elements), alone.link) == (expected, "G")
    assert values(joined.elements) == {"LIC": "A123", "1P": "BJC5D6E7", "UOM": "1", **expected}


def test_the_check_character_of_the_standards_own_example():
    assert parse_hibc("+A123BJC5D6E71G").check == "G"


@SEEDED
@given(CODES, CODES, DAYS, st.data())
def test_hibc_gives_back_what_was_put_in_and_sees_any_one_change(part, lot, day, data):
    content = checked(f"+Z482{part}0/$$3{day:%y%m%d}{lot}")
    found = values(parse_hibc(content).elements)
    assert syntax_of("Code128", content) == "hibc"
    assert (found["1P"], found["1T"], found["14D"]) == (part, lot, day.isoformat())
    index = data.draw(st.integers(0, len(content) - 1))
    other = data.draw(st.characters().filter(lambda each: each != content[index]))
    with pytest.raises(InvalidContent):
        parse_hibc(content[:index] + other + content[index + 1 :])


@SEEDED
@given(
    st.lists(st.sampled_from(["$", "+", "/", "3", "8", "290131", "13", "A123", "S", "14D", " "]))
)
def test_any_content_with_a_right_check_character_is_parsed_or_refused(pieces):
    try:
        found = parse_hibc(checked("+" + "".join(pieces)))
    except InvalidContent:
        return
    assert all(each.data in "".join(pieces) for each in found.elements)


def test_a_secondary_symbol_must_name_the_primary_beside_it():
    barcodes = {"main": spec_of("hibc"), "top": spec_of("hibc")}
    recipe = recipe_of({"use_by": DATE}, {"use_by": "14D"}, barcodes=barcodes)
    own, other = (checked(f"+A123{part}1") for part in ("BJC5D6E7", "BJC5D6E8"))
    for primary, secondary, expected in (
        (own, checked("+$$3290131K2G"), []),
        (own, checked("+$$3290130K2G"), ["mismatch"]),
        (other, checked("+$$3290131K2G"), ["barcode_invalid"]),
        (own, "+$$3290131K2G0", ["barcode_invalid"]),
        (own, "K2", ["barcode_invalid"]),
    ):
        seen = plain(primary, name="top"), plain(secondary)
        assert codes(inspect(recipe, {"use_by": "2029-01-31"}, *seen)) == expected


def test_content_that_only_looks_like_a_standard_stays_plain():
    assert syntax_of("QRCode", "+8613800138000") is None
    assert plain("+A123BJC5D6E71X").as_taught(spec_of(None)).syntax is None


def test_data_identifiers_are_linked_expected_counted_and_recorded():
    reel = plain(message("1PKR1", "Q750", "1TA73", "S0042"))
    link = propose_link("quantity", integer("750"), "750", {"main": reel})
    assert link == BarcodeLink(barcode="main", element="Q")
    serials = propose_serials({}, {"main": reel})
    recipe = recipe_of(
        {"quantity": integer("750")}, {"quantity": "Q"}, barcodes={"main": spec_of("iso15434")}
    ).model_copy(update={"serials": serials})
    assert codes(inspect(recipe, {"quantity": "760"}, reel)) == ["mismatch"]
    for lot, expected in (("A73", []), ("A74", ["unexpected_value"])):
        job = make_job([recipe], None, {"(1T)": lot, "(Q)": "750"})
        inspection = inspect(recipe, {"quantity": "750"}, reel, job=job)
        assert codes(inspection) == expected
    assert [(each.scope, each.value) for each in inspection.serials] == [("(S) (1P)=KR1", "0042")]
    assert label_values(inspection).items() >= {"(1T)": "A73", "(Q)": "750"}.items()
    with pytest.raises(UserError, match="without a barcode for it"):
        make_job([recipe_of({"batch": code("A999")}, {"batch": "10"})], None, {"(1T)": "A73"})


def test_a_value_in_a_symbol_is_linked_or_else_named():
    own, twice = {"main": plain("Q5000", "Code128")}, {"main": plain("5000;K2;5000")}
    link = propose_link("quantity", integer("5000"), "5000", own)
    assert link.part.of("Q750") == "750" and not [*unlinked_in(integer("5000"), "5000", link, own)]
    assert propose_link("quantity", integer("5000"), "5000", twice) is None
    assert [*unlinked_in(integer("5000"), "5000", None, twice)] == ["main"]
    assert [*unlinked_in(integer("70"), "70", None, {"main": plain("1170423")})] == []


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        (f"01{GTIN}70032901312359", f"01{GTIN}70032901312599"),
        (f"01{GTIN}70112901311200", f"01{GTIN}70112901311260"),
        (f"8006{GTIN}0202", f"8006{GTIN}0302"),
        ("80131987654Ad4X4bL5ttr2310c2K", "80131987654Ad4X4bL5ttr2310c2X"),
        (f"01{GTIN}700412^10K2", f"01{GTIN}700412"),
        (f"01{GTIN}422156", f"01{GTIN}422999"),
        pytest.param(
            f"01{GTIN}21A^8040490154203237518",
            f"01{GTIN}8040490154203237518",
            marks=pytest.mark.skipif(sys.version_info < (3, 11), reason="its biip predates (8040)"),
        ),
    ],
)
def test_the_rules_of_gs1s_dictionary(sound, faulty):
    recipe = recipe_of({"note": TEXT}, barcodes={"main": symbol_spec()})
    assert codes(inspect(recipe, {"note": "x"}, symbol(sound))) == []
    assert codes(inspect(recipe, {"note": "x"}, symbol(faulty))) == ["barcode_invalid"]


@pytest.mark.parametrize(
    ("tail", "taught", "expected"),
    [
        ("/10/K2?17=290131", (), []),
        ("/10/K2?10=K2", (), ["barcode_invalid"]),
        ("?17=290131&17=290131", (), ["barcode_invalid"]),
        ("?21=7", (), ["barcode_invalid"]),
        ("?21=7", ("01", "21"), []),
        ("?7004=12", ("01", "7004"), []),
    ],
)
def test_a_digital_link_and_a_design_that_an_earlier_release_taught(tail, taught, expected):
    spec = symbol_spec(symbology="QRCode", elements=taught)
    seen = plain(f"https://example.com/01/{GTIN}{tail}")
    recipe = recipe_of({"note": TEXT}, barcodes={"main": spec})
    assert codes(inspect(recipe, {"note": "x"}, seen)) == expected


@pytest.mark.skipif(not DICTIONARY.exists(), reason="LABELGATE_TEST_DATA lacks GS1's dictionary")
def test_the_pairings_are_those_of_gs1s_dictionary():
    entries = {}
    for line in DICTIONARY.read_text().splitlines():
        if found := re.match(r"(\d+)(?:-(\d+))? ", line):
            for ai in range(int(found[1]), int(found[2] or found[1]) + 1):
                entries[str(ai).zfill(len(found[1]))] = line.partition("#")[0]

    def lists(ai, key):
        return [each.split(",") for each in re.findall(rf"\b{key}=(\S+)", entries[ai])]

    def has(ais, group):
        parts = group.replace("n", ".").split("+")
        return all(any(re.fullmatch(part, ai) for ai in ais) for part in parts)

    named = {
        part.replace("n", "0")
        for ai in entries
        for each in (*lists(ai, "req"), *lists(ai, "ex"))
        for part in re.split("[+,]", ",".join(each))
    }
    for ai in (each for each in entries if not re.fullmatch("3...", each) or each[-1] == "0"):
        for other in named - {ai}:
            for ais in ([ai, other], [ai, other, "01", "21"]):
                faults = [*_pairings(ais)]
                lacks = any(not any(has(ais, e) for e in each) for each in lists(ai, "req"))
                assert any(each.startswith(f"({ai}) needs") for each in faults) == lacks, ais
            pairs = ((ai, other), (other, ai))
            clash = any(has([b], e) for a, b in pairs for each in lists(a, "ex") for e in each)
            assert any("may not" in each for each in _pairings([ai, other])) == clash, (ai, other)
