"""labelgate run on a finite source, labelgate job, and the demo, as a user calls them."""

import shutil
import subprocess
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.label.inspection import not_inspected
from edge_app.label.reasons import Code
from edge_app.label.rules import ProductionDayRule
from edge_app.plc.registers import PlcBit, Verdict
from edge_app.records.reader import Reader
from edge_app.records.rows import NewRecord
from edge_app.records.verify import verify
from edge_app.records.writer import Writer
from edge_app.settings.config import load_config
from edge_app.settings.recipes import load_recipes, save_recipe
from edge_app.simulator.cable import Cable
from edge_app.simulator.plc import SimulatedPlc
from edge_app.simulator.plc_program import PlcProgram
from edge_app.station import replay
from tests.station.rig import LABELGATE, wait_until


def labelgate(station, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--station", str(station)])


def records_of(station):
    with Reader(station) as reader:
        assert verify(reader).problems == []
        return [detail.record for detail in reader.stream()]


@pytest.fixture
def source(stock, tmp_path):
    """Good, good, bad, a file that is no image, and good again."""
    folder = tmp_path / "照片"
    folder.mkdir()
    for index in (0, 1, 2, 4):
        shutil.copy(stock.parcels[index].picture, folder)
    (folder / "3.jpg").touch()
    (folder / "notes.txt").write_text("not a carton")
    return folder


VERDICTS = [Verdict.PASS, Verdict.PASS, Verdict.FAIL, Verdict.UNREADABLE, Verdict.PASS]


@pytest.mark.parametrize(
    "link",
    ["rtu_master", *(pytest.param(k, marks=pytest.mark.slow) for k in ("rtu_slave", "ascii"))],
)
def test_a_folder_gives_one_record_an_image_and_the_plc_hears_each(stock, source, tmp_path, link):
    """Neither rejects in a row nor a full bin may stop a folder."""
    with closing(Cable(tmp_path / "cable")) as cable:
        plc = {"link": link, "port": str(cable.station_end)}
        station = stock.copy_to(tmp_path / "station", plc=plc, line={"stop_after_rejects": 1})
        program = PlcProgram(999, print)
        program.bits = PlcBit.BIN_FULL
        far_end = load_config(station).plc.model_copy(update={"port": str(cable.plc_end)})
        with closing(SimulatedPlc(far_end, program)):
            result = labelgate(station, "run", "--source", source)
    assert result.exit_code == 0, result.output
    assert "5 cartons: 3 passed, 2 rejected" in result.output
    assert [(c.id, c.verdict) for c in program.on_belt] == list(enumerate(VERDICTS, start=1))
    records = records_of(station)
    assert [(r.carton_id, r.source) for r in records] == [(n + 1, f"{n}.jpg") for n in range(5)]
    assert "empty" in records[3].inspection.reasons[0].message


@pytest.mark.slow
def test_a_job_outlives_the_station_and_judges_its_cartons(stock, source, tmp_path):
    station = stock.copy_to(tmp_path / "station")
    refused = labelgate(station, "job", "start", stock.recipe, "--expect", "colour=red")
    assert (refused.exit_code, "no field 'colour'" in refused.output) == (2, True)
    started = labelgate(station, "job", "start", stock.recipe, "--expect", "batch=Z99-9999")
    assert "batch = Z99-9999" in started.output
    assert labelgate(station, "run", "--source", source, "--no-plc").exit_code == 0
    records = records_of(station)
    assert [record.inspection.verdict for record in records] == ["reject"] * 5
    assert "Z99-9999" in records[0].inspection.reasons[0].message
    assert labelgate(station, "job", "end").exit_code == 0
    assert "No job" in labelgate(station, "job", "show").output


@pytest.mark.slow
def test_a_clock_that_went_back_stops_date_checks_until_it_is_confirmed(stock, source, tmp_path):
    station = stock.copy_to(tmp_path / "station")
    [taught] = load_recipes(station)
    rules = (ProductionDayRule(field="production_date"),)
    save_recipe(
        station, replace(taught, recipe=taught.recipe.model_copy(update={"rules": rules})), None
    )
    with Writer(station) as records:
        records.start_run("test")
        tomorrow = datetime.now().astimezone() + timedelta(days=1)
        inspection = not_inspected(Code.NO_IMAGE, "None")
        records.add(NewRecord(carton_id=1, time=tomorrow, inspection=inspection))

    def first_cartons_codes():
        assert labelgate(station, "run", "--source", source, "--no-plc").exit_code == 0
        return [reason.code for reason in records_of(station)[-5].inspection.reasons]

    assert first_cartons_codes() == first_cartons_codes() == [Code.CLOCK_UNTRUSTED]
    assert labelgate(station, "line", "confirm-clock").exit_code == 0
    assert first_cartons_codes() == [Code.WRONG_DATE]


@pytest.mark.slow
def test_a_silent_plc_loses_no_record_and_is_reported(stock, source, tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "PLC_PATIENCE_S", 1)
    with closing(Cable(tmp_path / "cable")) as cable:
        station = stock.copy_to(tmp_path / "station", plc={"port": str(cable.station_end)})
        result = labelgate(station, "run", "--source", source)
    assert result.exit_code == 1
    assert "5 verdicts did not reach the PLC" in result.output
    assert len(records_of(station)) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--source", "."], "--no-plc"),
        (["--source", "nowhere", "--no-plc"], "does not exist"),
        (["--source", ".", "--no-plc", "--recipe", "other"], "no recipe 'other'"),
        pytest.param(["--source", ".", "--no-plc"], "no image files", marks=pytest.mark.slow),
    ],
)
def test_a_wrong_call_names_its_cause(stock, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    station = stock.copy_to(tmp_path / "station", plc={"port": "no_adapter"})
    result = labelgate(station, "run", *arguments)
    assert (result.exit_code, message in result.output) == (2, True), result.output


def test_run_needs_its_config_and_controls_need_a_station(tmp_path):
    assert "conveyor_config.yaml does not exist" in labelgate(tmp_path, "run").output
    assert "No station is running" in labelgate(tmp_path, "line", "status").output
    assert list(tmp_path.iterdir()) == []


def test_the_demo_refuses_a_station_that_it_did_not_create(stock, tmp_path):
    station = stock.copy_to(tmp_path / "station")
    before = sorted(station.rglob("*"))
    result = labelgate(station, "demo", "--no-browser")
    assert (result.exit_code, "not made by the demo" in result.output) == (2, True)
    assert sorted(station.rglob("*")) == before


@pytest.mark.slow
def test_the_demo_ends_by_itself(tmp_path):
    result = labelgate(tmp_path, "demo", "--no-browser", "--port", 0, "--cartons", 4)
    assert result.exit_code == 0, result.output
    assert "let 0 of 1 bad cartons through" in result.output
    assert len(records_of(tmp_path)) == 4

    config, orders = tmp_path / "conveyor_config.yaml", tmp_path / "orders.csv"
    config.write_text(config.read_text().replace("name: demo", "name: mine"))
    orders.write_text("order,recipe\nMINE,case_en\n")
    labelgate(tmp_path, "job", "start", "case_en", "--order", "MINE")
    before = config.read_text(), orders.read_text()
    assert labelgate(tmp_path, "demo", "--no-browser", "--port", 0, "--cartons", 1).exit_code == 0
    assert (config.read_text(), orders.read_text()) == before
    assert "order MINE" in labelgate(tmp_path, "job", "show").output
    config.write_text("plc: {port: /dev/ttyUSB0}")
    assert "real camera or PLC" in labelgate(tmp_path, "demo", "--no-browser").output


@pytest.mark.slow
def test_the_simulated_plc_runs_alone(stock, source, tmp_path):
    line = {"deadline_ms": 3000, "picture_window_ms": 450}
    station = stock.copy_to(tmp_path / "station", line=line, screen={"enabled": False})
    labelgate(station, "job", "start")
    call = [*LABELGATE, "simulate-plc", "--station", station, "--pictures", source]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*call, "--per-minute=120"], **pipes) as plc:
        try:
            plc.stderr.readline()
            advice = plc.stderr.readline().split()
            with subprocess.Popen([*LABELGATE, *advice[1:]]) as run:
                try:
                    heard = [plc.stdout.readline() for _ in range(5)]
                    wait_until(lambda: len(records_of(station)) == 5, "the records")
                finally:
                    run.terminate()
        finally:
            plc.terminate()
    assert (plc.returncode, run.returncode) == (0, 0)
    assert [line.split(":")[0] for line in heard] == [f"carton {n}" for n in range(1, 6)]
    assert "reject confirmed, 2.jpg" in heard[2]


def test_a_job_needs_a_station(tmp_path):
    result = labelgate(tmp_path, "job", "start")
    assert (result.exit_code, "not a station" in result.output) == (2, True)
    assert list(tmp_path.iterdir()) == []
