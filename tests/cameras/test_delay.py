"""`calibrate delay` in a terminal, which a slow network camera films."""

import os
import pty
import re
import subprocess
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

from edge_app.cameras import delay
from edge_app.cameras.camera import CameraError
from edge_app.cameras.open import open_camera
from edge_app.cameras.opencv import OpenCvDevice
from edge_app.maintenance.doctor import examine
from edge_app.settings.camera_config import CameraConfig
from tests.cameras.network_camera import NetworkCamera
from tests.records.cartons import labelgate
from tests.station.rig import LABELGATE

DELAY_S = 0.7
"""Longer than the station would guess."""
BACKGROUNDS = {b"\x1b[47m": 200, b"\x1b[40m": 20}


@pytest.fixture
def camera(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closing(NetworkCamera(period_s=0.04)) as camera:
        camera.start()
        yield camera


def config_of(camera, **more):
    return CameraConfig(source=f"http://{camera.address}/", timeout_ms=3000, **more)


def write_config(station, config):
    camera = config.model_dump_json(exclude_defaults=True)
    (station / "conveyor_config.yaml").write_text(f"camera: {camera}\nplc: {{link: none}}")


def show(camera, level, left=100, after_s=DELAY_S):
    """The screen fills a sixth of the picture."""
    scene = np.full((240, 320), 90, np.uint8)
    scene[60:180, left : left + 100] = level
    threading.Timer(after_s, setattr, (camera, "scene", scene)).start()


def calibrate_in_view_of(camera, station):
    ours, theirs = pty.openpty()
    call, written = [*LABELGATE, "calibrate", "delay", "--station", station], b""
    settings = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    settings |= {"TERM": "xterm", "COLUMNS": "40", "LINES": "4"}
    with subprocess.Popen(call, stdout=theirs, stderr=theirs, env=settings) as process:
        os.close(theirs)
        with suppress(OSError):  # How a terminal says that its program has ended.
            while chunk := os.read(ours, 65536):
                written += chunk
                if painted := re.findall(rb"\x1b\[4[07]m", chunk):
                    show(camera, BACKGROUNDS[painted[-1]])
    os.close(ours)
    return process.returncode, written.decode()


@pytest.mark.slow
def test_with_the_measured_delay_a_slow_cameras_picture_follows_its_trigger(camera, tmp_path):
    def level_after_a_change(config, level):
        with closing(open_camera(config, Path())) as opened:
            while True:  # A busy machine looks like a stall, and rightly gives no picture.
                show(camera, 0, after_s=0)
                time.sleep(2 * DELAY_S)
                show(camera, level)
                if (frame := opened.grab()).fault is None:
                    return frame.image[120, 150, 0]

    write_config(tmp_path, config_of(camera))
    status, written = calibrate_in_view_of(camera, tmp_path)
    assert status == 1 and "12 flashes" in written, written[-500:]
    measured = config_of(camera, latency_ms=re.search(r"latency_ms: (\d+)", written)[1])
    assert measured.latency_ms >= 1250 * DELAY_S
    assert level_after_a_change(measured, 200) == pytest.approx(200, abs=5)
    write_config(tmp_path, config_of(camera, latency_ms=5000))
    status, written = calibrate_in_view_of(camera, tmp_path)
    assert status == 0 and "which covers that" in written


@pytest.mark.slow
def test_no_delay_is_given_for_a_screen_out_of_view_or_for_something_that_moves(camera):
    def passing_hand(is_light):
        left = next(places)
        show(camera, 200 if is_light else 20, left, after_s=0)

    places = iter([0, 0, 0, 200, 200, 200])
    with closing(OpenCvDevice(config_of(camera, trigger="motion"))) as stream:
        with pytest.raises(CameraError, match="saw no flash"):
            delay.measure_delays_ms(stream, lambda is_light: None)
        with pytest.raises(CameraError, match="Something else changes"):
            delay.measure_delays_ms(stream, passing_hand)


@pytest.mark.slow
def test_the_doctor_warns_until_the_delay_is_set(camera, tmp_path):
    def finding(**more):
        write_config(tmp_path, config_of(camera, **more))
        return next(found for name, found in examine(tmp_path, tmp_path) if name == "camera")

    show(camera, 120, after_s=0)
    guessed = finding()
    assert guessed.result == "warning" and "calibrate delay" in guessed.remedy
    assert finding(latency_ms=100).result == "ok"


@pytest.mark.parametrize(
    ("config", "cause"), [({"driver": "basler"}, "Only the opencv"), ({}, "in a terminal")]
)
def test_what_cannot_be_measured_is_explained(tmp_path, config, cause):
    write_config(tmp_path, CameraConfig(**config))
    result = labelgate(tmp_path, "calibrate", "delay")
    assert result.exit_code == 2 and cause in result.stderr
