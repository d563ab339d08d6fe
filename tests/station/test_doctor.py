import json
import shutil
import socket
import time
from contextlib import ExitStack, closing

import numpy as np
import pytest
from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.label.rules import ScaleRule
from edge_app.maintenance import doctor, doctor_devices
from edge_app.maintenance.doctor_devices import check_camera, check_plc, probe_camera
from edge_app.plc.port import Port
from edge_app.plc.registers import PlcBit
from edge_app.reader.images import save_image
from edge_app.records.writer import Writer
from edge_app.settings.camera_config import CameraConfig
from edge_app.settings.config import Config, WantedJob
from edge_app.settings.plc_config import PlcConfig
from edge_app.settings.records_config import ExportConfig
from edge_app.simulator.cable import Cable
from edge_app.simulator.plc import SimulatedPlc
from edge_app.simulator.plc_program import PlcProgram
from edge_app.station.channel import serving_commands
from edge_app.station.commands import GetStatus
from edge_app.station.status import Status
from tests.judge.labels import CASE


def consult(station, *options):
    result = CliRunner().invoke(app, ["doctor", "--json", "--station", str(station), *options])
    answer = json.loads(result.stdout)
    assert answer["ok"] == (result.exit_code == 0)
    assert all(c["remedy"] for c in answer["checks"] if c["result"] in ("failed", "warning"))
    return result.exit_code, {check["name"]: check for check in answer["checks"]}


def results(checks, *names):
    return [checks[name]["result"] for name in names]


def test_a_sound_station_is_left_as_it_was(tmp_path):
    save_image(tmp_path / "1.png", np.zeros((64, 64), np.uint8))
    config = "camera: {driver: folder, source: .}\nplc: {link: none}\nbackend: onnxruntime"
    (tmp_path / "conveyor_config.yaml").write_text(config)
    before = set(tmp_path.iterdir())
    status, checks = consult(tmp_path)
    assert status == 0
    assert results(checks, "config", "models", "engine", "camera", "records", "clock") == ["ok"] * 6
    assert results(checks, "recipes", "plc") == ["warning", "skipped"]
    assert set(tmp_path.iterdir()) == before


def test_one_failure_hides_no_other(tmp_path):
    (tmp_path / "conveyor_config.yaml").write_text("camera:\n  exposure: 5")
    (tmp_path / "records.db").write_text("not a database" * 100)
    (tmp_path / "recipes/case").mkdir(parents=True)
    (tmp_path / "recipes/case/recipe.yaml").write_text("name: [")
    for name in ("det.onnx", "rec.onnx"):
        (tmp_path / name).write_text("cut short")
    status, checks = consult(tmp_path, "--models", str(tmp_path))
    assert status == 1
    assert results(checks, "config", "recipes", "engine", "records") == ["failed"] * 4
    assert "camera.exposure: unknown key" in checks["config"]["detail"]


def test_a_folder_that_is_no_station_is_explained_in_words(tmp_path):
    absent = str(tmp_path / "absent")
    result = CliRunner().invoke(app, ["doctor", "--station", absent, "--models", absent])
    failures = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("failed")]
    assert (result.exit_code, failures) == (1, ["config", "models", "disk"])


def test_a_running_station_is_asked_about_its_devices(tmp_path):
    status = Status(state="fault", ready=False, camera="down", plc="ok")
    with serving_commands(tmp_path, [GetStatus], lambda _: status):
        _, checks = consult(tmp_path, "--models", str(tmp_path))
    assert results(checks, "camera", "plc") == ["failed", "ok"]


def test_a_numbered_job_is_held_against_the_recipes(tmp_path):
    finding = doctor.check_recipes(tmp_path, Config(jobs={4: WantedJob(recipe="tray")}))
    assert (finding.result, finding.detail[:7]) == ("failed", "jobs.4:")


def test_a_misspelt_value_or_a_scale_rule_with_no_weights_is_a_warning():
    recipe = CASE.model_copy(update={"rules": (ScaleRule(field="net_weight", unit="kg"),)})
    sound = PlcConfig(weights=True, read_back=["batch", "(01)"])
    assert doctor.check_plc_data([recipe], sound) is None
    assert "scale rule" in doctor.check_plc_data([recipe], PlcConfig()).detail
    assert "field lot" in doctor.check_plc_data([CASE], PlcConfig(read_back=["lot"])).detail


def test_a_lost_database_is_not_taken_for_a_new_station(tmp_path):
    with Writer(tmp_path) as records:
        records.start_run("line-1")
    for path in tmp_path.glob("records.db*"):
        path.unlink()
    assert doctor.check_records(tmp_path).result == "failed"


def test_a_full_disk_and_a_clock_in_1970_fail(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (2**40, 2**40, 2**20))
    monkeypatch.setattr(time, "time", lambda: 86400.0)
    assert doctor.check_disk(tmp_path).result == "failed"
    assert doctor.check_clock(tmp_path, None).result == "failed"


def test_an_export_folder_that_is_not_mounted_fails(tmp_path):
    config = ExportConfig(folder=tmp_path / "share")
    assert doctor.check_export(tmp_path / "station", config).result == "failed"
    config.folder.mkdir()
    assert doctor.check_export(tmp_path / "station", config).result == "ok"


def test_the_software_alone_can_be_checked_before_anything_is_wired(tmp_path):
    (tmp_path / "conveyor_config.yaml").write_text("camera: {source: /dev/labelgate-absent}")
    status, checks = consult(tmp_path, "--software")
    assert (status, list(checks)) == (
        0,
        ["config", "recipes", "catalog", "models", "engine", "records"],
    )


def test_an_absent_camera_fails(tmp_path):
    finding = probe_camera(CameraConfig(source="/dev/labelgate-absent"), tmp_path)
    assert (finding.result, "cannot be opened" in finding.detail) == ("failed", True)


@pytest.mark.slow
def test_a_driver_that_hangs_does_not_hang_the_doctor(tmp_path, monkeypatch):
    monkeypatch.setattr(doctor_devices, "CAMERA_PATIENCE_S", 3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"rtsp://127.0.0.1:{silent.getsockname()[1]}/"
        config = CameraConfig(source=address, timeout_ms=60_000)
        assert "no answer" in check_camera(config, tmp_path).detail


@pytest.mark.peer
def test_an_emulated_camera_gives_its_picture_size(tmp_path, monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")
    config = CameraConfig(driver="basler", source="0815-0000", width=320, height=240)
    assert check_camera(config, tmp_path).detail.startswith("320x240")


@pytest.fixture
def wire(tmp_path):
    """Gives the station's config for a cable, with the program running at its far end."""
    with ExitStack() as stack:
        cable = stack.enter_context(closing(Cable(tmp_path)))

        def wire(program, link="rtu_master", patience_ms=20_000):
            if program:
                far_end = PlcConfig(link=link, port=str(cable.plc_end))
                stack.enter_context(closing(SimulatedPlc(far_end, program)))
            port = str(cable.station_end)
            return PlcConfig(link=link, port=port, heartbeat_timeout_ms=patience_ms)

        yield wire


def running_program():
    return PlcProgram(travel_s=1, on_exit=print)


@pytest.mark.parametrize("link", ["rtu_master", "rtu_slave", "ascii"])
def test_a_running_plc_is_found_on_each_link(wire, link):
    assert check_plc(wire(running_program(), link)).result == "ok"


def test_a_plc_that_does_not_enable_the_station_is_a_warning(wire):
    program = running_program()
    program.bits &= ~PlcBit.ENABLE
    assert check_plc(wire(program)).result == "warning"


@pytest.mark.slow
def test_a_plc_in_stop_still_answers_but_fails(wire):
    program = running_program()
    program.scan = lambda now: None
    assert "heartbeat does not change" in check_plc(wire(program, patience_ms=1500)).detail


def test_a_silent_taken_or_absent_port_each_has_its_own_advice(wire, tmp_path):
    config = wire(None, patience_ms=100)
    assert "does not answer" in check_plc(config).detail
    with closing(Port(config)):
        assert "taken" in check_plc(config).detail
    assert "Plug the adapter in" in check_plc(PlcConfig(port=str(tmp_path / "absent"))).remedy
