"""The real FFmpeg back end, against a camera that the test serves on loopback."""

import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_app.cameras import opencv
from edge_app.cameras.camera import CameraError
from edge_app.cameras.open import open_camera
from edge_app.settings.camera_config import CameraConfig
from tests.cameras.network_camera import NetworkCamera


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closing(NetworkCamera()) as server:
        yield server


@pytest.mark.slow
def test_after_a_pause_the_frame_postdates_its_trigger_and_a_stall_is_noticed(server):
    server.start()
    config = CameraConfig(source=f"http://{server.address}/", timeout_ms=3000)
    camera, seen = open_camera(config, Path()), {}
    for scene in range(20, 250, 12):
        time.sleep(0.5)
        server.scene = np.full((240, 320), scene, np.uint8)
        frame = camera.grab()
        if frame.fault is None:  # A busy machine looks like a stall, and rightly gives no picture.
            seen[scene] = frame.image.mean()
        if len(seen) == 3:
            break
    assert len(seen) == 3
    assert all(abs(scene - level) < 5 for scene, level in seen.items())
    server.stalled.set()
    with pytest.raises(CameraError, match=r"stalled|stopped"):
        camera.grab()
    camera.close()


@pytest.mark.slow
@pytest.mark.timeout(25)  # Left to itself, FFmpeg waits 30 s.
def test_a_silent_rtsp_server_times_out_and_its_password_is_not_shown(server):
    with pytest.raises(CameraError, match="cannot be opened") as caught:
        open_camera(CameraConfig(source=f"rtsp://admin:s3cr@t@{server.address}/live"), Path())
    assert f"rtsp://{server.address}/live" in str(caught.value)


def test_the_backlog_after_a_stall_is_not_current():
    pace, clock = opencv.Pace(), 0.0

    def arrivals(*waits):
        nonlocal clock
        return [pace.is_current(clock, clock := clock + wait) for wait in waits]

    assert all(arrivals(*[0.04] * 30))
    assert not any(arrivals(0.6, *[0.001] * 15))
    assert arrivals(*[0.04] * 20)[-1]
    assert arrivals(*[0.5] * 20)[-1], "a camera that is merely slow is no stall"


class UsbDriver:
    """Like V4L2, takes the nearest value that it has."""

    def __init__(self):
        self.properties = {}

    def set(self, key, value):
        self.properties[key] = min(value, 1280) if key == cv2.CAP_PROP_FRAME_WIDTH else value

    def get(self, key):
        return self.properties[key]

    def release(self):
        pass


def test_usb_settings_are_made_and_read_back():
    driver = UsbDriver()
    opencv._configure(driver, CameraConfig(exposure_us=800, gain=12))
    assert driver.properties == {
        cv2.CAP_PROP_FOURCC: int.from_bytes(b"MJPG", "little"),
        cv2.CAP_PROP_AUTO_EXPOSURE: 1,
        cv2.CAP_PROP_EXPOSURE: 8,
        cv2.CAP_PROP_GAIN: 12,
    }
    with pytest.raises(CameraError, match=r"camera\.width: .* 1920"):
        opencv._configure(driver, CameraConfig(width=1920))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"source": "/dev/labelgate-absent"}, "cannot be opened"),
        ({"source": "belt.mp4"}, "folder or video driver"),
        ({"source": "absent-element ! appsink"}, "GStreamer|cannot be opened"),
        ({"source": "absent-element ! appsink", "gain": 3}, "set them in the camera"),
    ],
)
def test_a_source_that_cannot_work_says_why(config, cause):
    with pytest.raises(CameraError, match=cause):
        open_camera(CameraConfig(**config), Path())


@pytest.mark.slow
def test_a_stream_is_decoded_on_one_thread_as_more_would_delay_it(server):
    server.start()
    source = f"http://{server.address}/"
    capture = opencv._open(source, "camera", CameraConfig(source=source))
    assert capture.get(cv2.CAP_PROP_N_THREADS) == 1
    capture.release()
