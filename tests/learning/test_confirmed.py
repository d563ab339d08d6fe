"""Which fields become labels, and which must never."""

from pathlib import Path

import pytest

from edge_app.judge.verdict import judge
from edge_app.label.barcodes import BarcodeLink, BarcodeReading, BarcodeSpec
from edge_app.label.base import Box
from edge_app.label.formats import FieldFormat
from edge_app.label.job import Job
from edge_app.label.reading import FieldReading, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec, Recipe
from edge_app.learning.confirmed import confirmed_fields
from edge_app.learning.stored import SOUND, SOUND_REASONS, Stored
from edge_app.records.rows import Record, RecordDetail, Review
from edge_app.touchscreen.app import STATIC
from tests.records.cartons import NOON
from tests.touchscreen.panel import CHINESE

BOX = Box(0, 0, 100, 20)
RECIPE = Recipe(
    name="case",
    fields={
        "net": FieldSpec(
            format=FieldFormat(type="decimal", examples=("11.5",)),
            box=BOX,
            link=BarcodeLink(barcode="gs1", element="3102"),
        ),
        "packed": FieldSpec(format=FieldFormat(type="date", pattern="DD-MMM-YY"), box=BOX),
        "grade": FieldSpec(format=FieldFormat(type="code", shapes=("A9",)), box=BOX),
    },
    barcodes={"gs1": BarcodeSpec(symbology="Code128", box=BOX, is_gs1=True)},
)
GS1 = BarcodeReading(
    symbology="Code128", raw="01095012345678913102001860", text="", is_gs1=True, name="gs1"
)
JOB = Job(expected={"packed": "2026-03-08"})


def field(value, text=None, raw=None, confidence=0.99, flaw=None):
    return FieldReading(
        value=value,
        text=text or value,
        raw=raw or text or value,
        confidence=confidence,
        margin=0.9,
        contrast=0.8,
        corners=BOX.corners,
        flaws=(Flaw(code=flaw, detail="so"),) if flaw else (),
    )


def labels(review=None, printed=None, is_test=False, **changed):
    fields = {
        "net": field("18.6", raw="18,6"),
        "packed": field("2026-03-08", "08-MAR-26", "08-Mar-26"),
        "grade": field("B2"),
    }
    reading = Reading(label_type="case", fields=fields | changed, barcodes=(GS1,))
    inspection = judge(reading, RECIPE, JOB, NOON)
    detail = RecordDetail.model_construct(
        record=Record(id=1, carton_id=1, time=NOON, inspection=inspection, is_test=is_test),
        job=JOB,
        review=review and Review(time=NOON, who="Mei", decision=review[0], why=review[1]),
    )
    found = confirmed_fields(Stored(detail, Path(), printed or {}), RECIPE)
    return {each.field: (each.text, each.witness) for each in found}


VOUCHED = ("overturned", SOUND)
MISREAD = {"net": field("13.6", raw="13,6"), "packed": field(None, "0B-MAR-26", "0B-Mar-26")}


def test_a_pass_gives_only_what_its_barcode_confirms():
    assert labels() == {"net": ("18,6", "barcode")}
    assert labels(net=field("18.6", raw="18.6", confidence=0.5)) == {"net": ("18.6", "barcode")}
    assert labels(is_test=True) == {}


def test_a_misreading_is_corrected_once_a_reviewer_calls_the_label_right():
    assert labels(VOUCHED, **MISREAD) == {
        "net": ("18,6", "reviewer"),
        "packed": ("08-Mar-26", "reviewer"),
    }


@pytest.mark.parametrize(
    "review",
    [None, ("overturned", "Accepted as a concession"), ("confirmed", SOUND)],
)
def test_what_may_be_a_misprint_is_never_taught_as_the_barcodes_value(review):
    assert labels(review, **MISREAD) == {}
    assert labels(review, net=field("18.6", raw="18.6", flaw=Code.READINGS_DISAGREE)) == {}


@pytest.mark.parametrize("flaw", [Code.DAMAGED_PRINT, Code.CLIPPED, Code.GAP, Code.FADED])
def test_damaged_print_is_never_a_label(flaw):
    damaged = field("18.6", raw="18.6", flaw=flaw)
    assert labels(VOUCHED, {"net": "18.6"}, net=damaged).keys() == {"packed"}


def test_a_crop_that_took_in_other_ink_is_left_out():
    wide = field(None, "NET 18.6", flaw=Code.UNREADABLE)
    assert labels(VOUCHED, net=wide).keys() == {"packed"}
    assert labels(VOUCHED, net=field(None, "iB.6"))["net"] == ("18.6", "reviewer")


def test_a_reviewer_can_spell_out_a_field_that_nothing_else_fixes():
    assert labels(printed={"grade": "B2"}, grade=field("82"))["grade"] == ("B2", "reviewer")


def test_the_reason_that_vouches_for_a_label_is_the_touchscreens():
    assert (SOUND, CHINESE[SOUND]) == SOUND_REASONS
    assert f'stored("{SOUND}")' in (STATIC / "js" / "carton.js").read_text(encoding="utf-8")


def test_a_crop_that_an_earlier_release_cut_with_its_unit_is_not_labelled_without_it():
    assert labels(net=field("18.6", raw="18.6g", confidence=0.5)) == {}
