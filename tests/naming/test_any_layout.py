"""Labels with no recipe, from the picture to the verdict, the record and the PLC."""

import csv
import json
from contextlib import closing

import cv2
import pytest
from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.judge.any_layout import judge_any_layout, make_any_layout_job
from edge_app.label.job import AnyLayout
from edge_app.naming.any_layout import read_any_layout
from edge_app.naming.naming import load_namer
from edge_app.reader.images import save_image
from edge_app.records.reader import Reader
from edge_app.settings.config import load_config
from edge_app.simulator.cable import Cable
from edge_app.simulator.plc import SimulatedPlc
from edge_app.simulator.plc_program import PlcProgram
from tests.drawn import VALUE_X, faults_of, frame, label, row_y, values_of
from tests.records.cartons import records_of

SOUND = {
    "batch": "K4072-118",
    "net_weight": "208.5",
    "gross_weight": "221.3",
    "production_date": "2026-05-14",
}
GTIN = "(01)09506000134352"
ANY = ("--any-layout", "--require", "batch,net_weight")


def labelgate(station, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--station", str(station)])


@pytest.fixture(scope="module")
def inspect(models):
    namer = load_namer(models)

    def inspect(photo, expected=(), require=tuple(SOUND), date_order=None):
        wanted = AnyLayout(require=require, date_order=date_order)
        job = make_any_layout_job(wanted, dict(expected))
        return judge_any_layout(read_any_layout(photo, job.any_layout, namer), job, None)

    return inspect


def blotted(x):
    return cv2.circle(label(), (VALUE_X + x, row_y("net_weight") + 21), 14, 25, cv2.FILLED)


def blank_over_a_date():
    artwork = label(captions={"batch": ""}, batch="", packed="2026.05.14")
    return cv2.putText(artwork, "LOT:", (VALUE_X + 120, row_y("packed") - 2), 0, 0.8, 25, 2)


def without_bars(barcode):
    artwork = label(barcode)
    artwork[135:175, 560:600] = 255 - artwork[135:175, 560:600]
    return artwork


@pytest.mark.parametrize("options", [{"turns": 2}, {"stock": None}], ids=["turned", "on board"])
def test_a_sound_label_passes_and_each_branch_has_its_say(inspect, options):
    inspection = inspect(frame(label(f"{GTIN}(3101)002085(10)K4072-118"), **options))
    assert (inspection.verdict, values_of(inspection)) == ("pass", SOUND | {"pieces": "6"})
    assert inspection.reading.fields["batch"].branches.winner == "both"
    assert len(inspection.reading.barcodes) == 1


@pytest.mark.parametrize(
    ("artwork", "fault"),
    [
        (lambda: label(f"{GTIN}(10)K4072-118", batch=""), ("batch", "missing_field")),
        (lambda: label(f"{GTIN}(10)K4072-119"), ("batch", "mismatch")),
        (lambda: label(f"{GTIN}(13)260515"), ("production_date", "mismatch")),
        (lambda: label(net_weight="208"), ("net_weight", "number_shape")),
        (lambda: label(net_weight="20.5"), ("gross_weight", "tare")),
        (lambda: label(packed="14-MAY"), ("production_date", None)),
        (lambda: label(batch="K40  2-118"), ("batch", None)),
        (lambda: label(captions={"pieces": "LOT:"}, pieces="K4072-119"), ("batch", None)),
        (blank_over_a_date, ("batch", None)),
        (lambda: blotted(8), ("net_weight", None)),
        (lambda: blotted(48), ("net_weight", None)),
        (lambda: without_bars(f"{GTIN}(10)K4072-118"), (None, "barcode_unreadable")),
    ],
)
def test_a_faulty_label_is_rejected(inspect, artwork, fault):
    field, code = fault
    faults = faults_of(inspect(frame(artwork())))
    assert any(seen[0] == field and code in (None, seen[1]) for seen in faults), faults


def test_two_labels_and_none_are_rejects(inspect):
    assert (None, "two_labels") in faults_of(inspect(frame(label(), label())))
    assert faults_of(inspect(frame())) == {(None, "no_label")}


def test_an_expected_value_is_required_and_compared(inspect):
    inspection = inspect(frame(label()), {"pieces": "7", "expiry_date": "2027-05"}, ("batch",))
    assert faults_of(inspection) == {
        ("pieces", "unexpected_value"),
        ("expiry_date", "missing_field"),
    }


def test_a_date_of_two_meanings_needs_the_job_or_its_barcode(inspect):
    plain, encoded = (frame(label(b, packed="04/05/2026")) for b in (None, f"{GTIN}(11)260405"))
    assert faults_of(inspect(plain)) == {("production_date", "format")}
    assert values_of(inspect(encoded))["production_date"] == "2026-04-05"
    assert faults_of(inspect(encoded, date_order="dmy")) == {("production_date", "mismatch")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--any-layout"], "require at least one"),
        (["--require", "batch"], "go with --any-layout"),
        (["--any-layout", "--require", "colour"], "'colour' cannot be required"),
        ([*ANY, "--recipe", "flour"], "not both"),
    ],
)
def test_options_that_would_check_nothing_are_refused(tmp_path, options, message):
    (tmp_path / "1.png").touch()
    result = labelgate(tmp_path, "inspect", tmp_path / "1.png", *options)
    assert (result.exit_code, message in " ".join(result.output.split())) == (2, True)


def test_inspect_holds_the_label_against_the_catalog(tmp_path):
    save_image(tmp_path / "1.png", frame(label()))
    (tmp_path / "lots.csv").write_text("batch,net weight\nK4072-118,208.0\n")
    options = ("--catalog", tmp_path / "lots.csv", "--json")
    seen = json.loads(labelgate(tmp_path, "inspect", tmp_path / "1.png", *ANY, *options).stdout)
    assert [(r["field"], r["code"]) for r in seen["reasons"]] == [
        ("net_weight", "catalog_mismatch")
    ]


@pytest.mark.slow
def test_a_station_with_no_recipe_records_signals_and_exports(tmp_path):
    station, source = tmp_path / "station", tmp_path / "source"
    station.mkdir(), source.mkdir()
    for number, box in enumerate(["70021", "70022", "70021", ""]):
        save_image(
            source / f"{number}.png", frame(label(captions={"pieces": "BOX NO:"}, pieces=box))
        )
    started = labelgate(station, "job", "start", "--any-layout", "--require", "batch,box_number")
    assert "any layout with batch, box_number" in started.output
    with closing(Cable(tmp_path / "cable")) as cable:
        program = PlcProgram(999, print)
        far_end = load_config(station).plc.model_copy(update={"port": str(cable.plc_end)})
        with closing(SimulatedPlc(far_end, program)):
            result = labelgate(station, "run", "--source", source, "--plc-port", cable.station_end)
    assert result.exit_code == 0, result.output
    assert [carton.verdict.name == "PASS" for carton in program.on_belt] == [
        True,
        True,
        False,
        False,
    ]
    for number in range(3):
        (source / f"{number}.png").unlink()
    assert labelgate(station, "run", "--source", source, "--no-plc", *ANY).exit_code == 0
    with Reader(station) as reader:
        first, _, again, blank, unasked = (record.inspection for record in records_of(reader))
    assert first.reading.fields["box_number"].branches.winner == "both"
    assert faults_of(again) == {("box_number", "duplicate_serial")}
    assert faults_of(blank) == {("box_number", "missing_field")}
    assert (unasked.verdict, unasked.any_layout.require) == ("pass", ("batch", "net_weight"))
    assert labelgate(station, "verify").exit_code == 0
    assert labelgate(station, "export", "--out", tmp_path / "out").exit_code == 0
    (path,) = (path for path in tmp_path.glob("out/*.csv") if "audit" not in path.name)
    row = next(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert (row["label_type"], "70021" in row.values()) == ("(any layout)", True)
