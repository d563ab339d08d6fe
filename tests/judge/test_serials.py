from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.judge.serials import admit
from edge_app.label.rules import Serial
from tests.judge.labels import (
    GTIN,
    TEXT,
    clear,
    code,
    codes,
    inspect,
    recipe_of,
    symbol,
    symbol_spec,
)


class Line:
    """Inspects cartons in turn, with its history in a list."""

    def __init__(self, *serials, **parts):
        formats = {"batch": code("A"), "box_number": code("999"), "note": TEXT}
        self.recipe = recipe_of(formats, serials=serials, **parts)
        self.records = []

    def present(self, box, *barcodes, batch="A", spoiled=False):
        number = f"{box:03}" if isinstance(box, int) else box
        values = {"batch": batch, "box_number": number, "note": clear(None if spoiled else "x")}
        self.records.append(admit(inspect(self.recipe, values, *barcodes), self))
        return self.records[-1]

    def passed_as(self, serial):
        holders = (
            f"record {number}"
            for number, record in enumerate(self.records, start=1)
            if record.verdict == "pass"
            and (serial.scope, serial.value) in {(s.scope, s.value) for s in record.serials}
        )
        return next(holders, None)

    def nearest_seen(self, serial):
        seen = [s.number for r in self.records for s in r.serials if s.sequence == serial.sequence]
        return max((number for number in seen if number <= serial.number), default=None)


def boxes(**options):
    return Line(Serial(source="box_number", within=("batch",), **options))


def test_a_repeat_within_the_batch_is_a_duplicate_and_names_the_first():
    line = boxes()
    line.present(1)
    assert codes(line.present(1, batch="B")) == []
    (reason,) = line.present(1).reasons
    assert reason.message == "Box number 001 already passed, as record 1"


def test_a_reject_that_comes_again_is_rework():
    line = boxes()
    assert line.present(1, spoiled=True).verdict == "reject"
    assert line.present(1).verdict == "pass"


def test_a_misread_leaves_no_trace_in_the_sequence():
    line = boxes(gaps="reject")
    assert line.present(clear("002", confidence=0.1)).serials == ()
    assert line.present(7).verdict == "pass"


def test_a_gap_is_reported_and_the_carton_passes():
    line = boxes()
    line.present(1)
    inspection = line.present(5)
    assert inspection.verdict == "pass"
    assert [(gap.first, gap.last) for gap in inspection.gaps] == [(2, 4)]


def test_a_gap_rejects_one_carton_once_if_the_recipe_says_so():
    line = boxes(gaps="reject")
    results = [codes(line.present(box)) for box in (1, 2, 5, 6, 5)]
    assert results == [[], [], ["serial_gap"], [], []]


def test_gaps_may_be_ignored():
    line = boxes(gaps="ignore")
    assert [line.present(box).gaps for box in (1, 9)] == [(), ()]


def test_a_gs1_serial_is_unique_within_its_gtin_and_must_be_there():
    line = Line(Serial(source="(21)", within=("(01)",)), barcodes={"main": symbol_spec()})
    contents = [f"01{GTIN}21X7", "010400638133393121X7", f"01{GTIN}21X7", f"01{GTIN}"]
    results = [codes(line.present(1, symbol(content))) for content in contents]
    assert results == [[], [], ["duplicate_serial"], ["barcode_invalid"]]


def test_an_sscc_counts_without_its_check_digit():
    line = Line(Serial(source="(00)", gaps="reject"), barcodes={"main": symbol_spec()})
    ssccs = ["340123450000000017", "340123450000000024", "340123450000000048"]
    assert [codes(line.present(1, symbol("00" + s))) for s in ssccs] == [[], [], ["serial_gap"]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("AB"), st.booleans()), max_size=20))
def test_each_sound_serial_passes_exactly_once_in_any_order(cartons):
    line = boxes()
    passed = [
        (box, batch)
        for box, batch, spoiled in cartons
        if line.present(box, batch=batch, spoiled=spoiled).verdict == "pass"
    ]
    assert sorted(passed) == sorted({(box, batch) for box, batch, bad in cartons if not bad})
