from itertools import count
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge_app.judge.verdict import judge
from edge_app.label.job import Job
from edge_app.reader import pipeline
from edge_app.reader.locate.emptiness import is_empty
from edge_app.reader.template import Template
from tests.drawn import (
    FONT,
    VALUE_X,
    VALUES,
    faults_of,
    frame,
    inspect,
    label,
    lesson,
    row_y,
    values_of,
)

READ = VALUES | {"packed": "2026-05-14"}
GS1 = "[01]09506000134352[10]K4072-118"


@pytest.fixture(scope="module")
def flour(models):
    return Template(lesson(frame(label()), models).taught)


@pytest.mark.parametrize("turns", range(4))
def test_any_way_up_reads_the_same_even_where_the_digits_turn_into_others(flour, models, turns):
    inspection = inspect(frame(label(batch="H0689-986", pieces="9"), turns=turns), flour, models)
    assert values_of(inspection) == READ | {"batch": "H0689-986", "pieces": "9"}
    assert (inspection.verdict, inspection.reading.depth) == ("pass", "fast")


def test_the_full_depth_agrees_with_the_fast_one(flour, models):
    inspection = inspect(frame(label()), flour, models, "full")
    assert (inspection.verdict, inspection.reading.depth) == ("pass", "full")
    assert values_of(inspection) == READ


@pytest.mark.parametrize(
    "values",
    [
        {"net_weight": "98.5", "gross_weight": "111.1", "pieces": "24"},
        {"batch": "A0001-111", "pieces": "0"},
    ],
)
def test_values_may_change_width_and_repeat_digits(flour, models, values):
    inspection = inspect(frame(label(**values)), flour, models)
    assert (inspection.verdict, values_of(inspection)) == ("pass", READ | values)


def test_fields_follow_their_captions_when_the_rows_move(flour, models):
    inspection = inspect(frame(label(shift=45)), flour, models)
    assert (inspection.verdict, values_of(inspection)) == ("pass", READ)


@pytest.mark.slow
def test_print_with_no_label_edge_is_taught_and_found(models):
    taught = lesson(frame(label(), stock=None, turns=1), models).taught
    assert not taught.recipe.has_edge
    inspection = inspect(frame(label(pieces="8"), stock=None, turns=2), Template(taught), models)
    assert (inspection.verdict, values_of(inspection)) == ("pass", READ | {"pieces": "8"})


def net_weight_place(artwork, start, end):
    left, right = (VALUE_X + round(FONT.getlength("208.5"[:index])) for index in (start, end))
    return artwork[row_y("net_weight") : row_y("net_weight") + 44, left:right]


@pytest.mark.parametrize(
    ("start", "end"), [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (0, 5)], ids=[*"208.5", "all"]
)
def test_no_character_of_a_weight_can_go_missing_unnoticed(flour, models, start, end):
    artwork = label()
    net_weight_place(artwork, start, end)[:] = 255
    assert {field for field, _ in faults_of(inspect(frame(artwork), flour, models))} == {
        "net_weight"
    }


def test_a_blot_is_unreadable_and_not_wrong(flour, models):
    artwork = label()
    cv2.circle(artwork, (VALUE_X + 49, row_y("net_weight") + 22), 13, 25, cv2.FILLED)
    inspection = inspect(frame(artwork), flour, models)
    assert ("net_weight", "damaged_print") in faults_of(inspection)
    assert inspection.kind == "unreadable"


def test_losing_only_the_top_stroke_is_clipping(flour, models):
    artwork = label(batch="K2788-530")
    top = row_y("batch") + FONT.getbbox("8")[1]
    artwork[top - 5 : top + 4, VALUE_X:] = 255
    assert ("batch", "clipped") in faults_of(inspect(frame(artwork), flour, models))


def test_a_faded_band_over_most_of_the_label_is_rejected(flour, models):
    artwork = label()
    band = artwork[row_y("net_weight") - 5 :]
    band[:] = 255 - (255 - band) * 0.48
    assert (None, "faded") in faults_of(inspect(frame(artwork), flour, models))


def test_faded_print_is_rejected_though_it_reads(flour, models):
    inspection = inspect(frame(255 - (255 - label()) // 4), flour, models)
    assert values_of(inspection) == READ
    assert ("batch", "faded") in faults_of(inspection)


def test_a_letter_in_a_digits_place_is_not_forced_into_the_format(flour, models):
    inspection = inspect(frame(label(batch="K4072-1B8")), flour, models)
    assert inspection.verdict == "reject"
    assert values_of(inspection)["batch"] == "K4072-1B8"


@pytest.mark.parametrize(
    "captions",
    [{"packed": ""}, {"packed": "USE BY:"}, {"batch": "COUNT:", "pieces": "BATCH:"}],
    ids=["missing", "another", "swapped"],
)
def test_captions_must_be_there_and_in_order(flour, models, captions):
    faults = faults_of(inspect(frame(label(captions=captions)), flour, models))
    assert {code for _, code in faults} & {"missing_print", "changed_print"}


def test_a_bare_carton_and_a_stranger_are_told_apart(flour, models):
    assert faults_of(inspect(frame(), flour, models)) == {(None, "no_label")}
    stranger = frame(np.ascontiguousarray(label()[:, ::-1]))
    assert faults_of(inspect(stranger, flour, models)) == {(None, "unknown_label")}


def test_a_neighbour_partly_in_view_is_not_a_second_label(flour, models):
    both = frame(label(), label(batch="Z9999-999"))
    assert faults_of(inspect(both, flour, models)) == {(None, "two_labels")}
    inspection = inspect(both[:, :1400], flour, models)
    assert (inspection.verdict, values_of(inspection)) == ("pass", READ)


def test_a_neighbours_label_cannot_pass_a_bare_carton(flour, models):
    # Every field and caption is in view; only the title is cut.
    assert (None, "no_label") in faults_of(inspect(frame(label())[268:], flour, models))


def test_the_barcode_is_compared_with_the_text_and_never_repairs_it(models):
    template = Template(lesson(frame(label(GS1)), models).taught)
    assert inspect(frame(label(GS1)), template, models).verdict == "pass"
    inspection = inspect(frame(label(GS1, batch="K4072-113")), template, models)
    assert faults_of(inspection) == {("batch", "mismatch")}
    assert values_of(inspection)["batch"] == "K4072-113"
    assert values_of(inspect(frame(label(GS1, batch="")), template, models))["batch"] is None
    codes = {code for _, code in faults_of(inspect(frame(label()), template, models))}
    assert codes == {"barcode_unreadable"}


@pytest.mark.parametrize("shape", [(32, 32), (32, 9000), (9000, 33, 3), (700, 900, 3)])
def test_noise_of_any_shape_is_a_reject(flour, models, shape):
    noise = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    assert inspect(noise, flour, models).verdict == "reject"


@pytest.mark.parametrize(("steps", "found"), [(0, set()), (1, {"added_print"})])
def test_out_of_time_it_rejects_with_the_findings_so_far(flour, models, monkeypatch, steps, found):
    monkeypatch.setattr(pipeline, "time", SimpleNamespace(monotonic=count(1).__next__))
    scribbled = cv2.putText(label(), "VOID", (520, 330), 0, 1.5, 25, 4)
    reading = pipeline.read(frame(scribbled), [flour], models, deadline=steps)
    inspection = judge(reading, flour.recipe, Job(), None)
    assert {why.code.value for why in inspection.reasons} == {"late", *found}


def test_only_a_frame_with_no_stock_and_no_print_is_empty():
    on_the_board = frame(label(), stock=None)
    frames = (frame(), frame(label()), on_the_board, ~on_the_board)
    assert [is_empty(each) for each in frames] == [True, False, False, False]


@pytest.mark.parametrize("side", [20, 30, 45])
@pytest.mark.parametrize("gap", [6, 30])
def test_a_blot_of_any_size_beside_a_number_may_hide_a_digit(flour, models, gap, side):
    artwork, x, y = label(), VALUE_X + 88 + gap, row_y("net_weight") + 25 - side // 2
    artwork[y : y + side, x : x + side] = 25
    assert inspect(frame(artwork), flour, models).verdict == "reject"
