"""Basler's camera emulator and GenICam's simulator. Neither searches the network."""

from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from edge_app.cameras.camera import CameraError
from edge_app.cameras.device import Shot
from edge_app.cameras.features import configure
from edge_app.cameras.open import open_camera
from edge_app.cameras.triggers import HardwareTriggered, SoftwareTriggered
from edge_app.maintenance.doctor_devices import probe_camera
from edge_app.reader.images import save_image
from edge_app.settings.camera_config import CameraConfig

BASLER = {"driver": "basler", "source": "0815-0000", "width": 64, "height": 48, "timeout_ms": 5000}


@pytest.fixture(autouse=True)
def one_emulated_camera(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")


@pytest.fixture
def basler(tmp_path):
    """The emulator, showing pictures full of 10, 20, 30 and so on."""
    from edge_app.cameras.basler import BaslerDevice

    for number in range(1, 10):
        save_image(tmp_path / f"{number}.png", np.full((48, 64), 10 * number, np.uint8))
    with closing(BaslerDevice(CameraConfig(**BASLER, exposure_us=500, gain=0))) as device:
        device.camera.StopGrabbing()
        device.camera.TestImageSelector.Value = "Off"
        device.camera.ImageFileMode.Value = "On"
        device.camera.ImageFilename.Value = str(tmp_path)
        device.flush()
        yield device


@pytest.mark.peer
def test_basler_takes_one_picture_a_trigger_and_discards_a_stray(basler):
    camera = SoftwareTriggered(basler, CameraConfig(**BASLER))
    assert basler.camera.ExposureTime.Value == 500
    assert [camera.grab().image[0, 0] for _ in range(2)] == [10, 20]
    basler.fire()
    assert basler.camera.GetGrabResultWaitObject().Wait(5000)
    frame = camera.grab()
    assert (frame.image[0, 0], frame.spare) == (40, 1)


@pytest.mark.peer
def test_basler_runs_on_after_100_incomplete_frames(basler):
    camera = SoftwareTriggered(basler, CameraConfig(**BASLER))
    basler.camera.ForceFailedBufferCount.Value = 100
    basler.camera.ForceFailedBuffer.Execute()
    assert [camera.grab().fault is None for _ in range(102)] == [False] * 100 + [True] * 2


@pytest.mark.peer
def test_basler_counts_a_frame_that_never_reached_the_station(basler):
    camera = HardwareTriggered(basler)
    assert camera.grab(0.01) is None
    missed = []
    for take in (camera.grab, basler.fetch, camera.grab):
        basler.fire()  # The emulator has no input line.
        missed.append(getattr(take(5), "missed", None))
    assert missed == [0, None, 1]


@pytest.mark.peer
@pytest.mark.parametrize(
    ("change", "cause"),
    [({"source": "0815-0007"}, "serial numbers: 0815-0000"), ({"width": 19000}, r"camera\.width")],
)
def test_basler_says_which_setting_is_wrong(change, cause):
    with pytest.raises(CameraError, match=cause):
        open_camera(CameraConfig(**BASLER | change), Path())
    with closing(open_camera(CameraConfig(**BASLER), Path())) as camera:
        assert camera.preview().shape == (48, 64)


@pytest.mark.peer
def test_basler_is_taken_out_of_12_bits_and_gets_its_trigger_edge(basler):
    basler.camera.StopGrabbing()
    features = basler.features
    features.set("PixelFormat", "Mono12")
    wired = {"trigger": "hardware", "trigger_line": "Software", "trigger_edge": "falling"}
    configure(features, CameraConfig(**BASLER | wired))
    found = [features.get(name) for name in ("PixelFormat", "TriggerActivation", "TriggerMode")]
    assert found == ["Mono8", "FallingEdge", "On"]


@pytest.fixture
def simulator():
    import genicam

    producer = Path(genicam.__file__).with_name("viky.cti")
    options = {"driver": "genicam", "gentl_producer": producer, "timeout_ms": 5000}
    with pytest.raises(CameraError, match="serial numbers: ") as caught:
        open_camera(CameraConfig(**options), Path())
    return options | {"source": str(caught.value).rpartition(", ")[2]}


@pytest.mark.peer
def test_genicam_streams_counted_colour_frames(simulator):
    from edge_app.cameras.gentl import GenTlDevice

    config = CameraConfig(**simulator, trigger="motion")
    with closing(GenTlDevice(config, config.gentl_producer)) as device:
        shots = [device.fetch(5) for _ in range(12)]  # More than it has buffers.
        device.flush()
        assert device.fetch(5).image.shape == (400, 400, 3)
    counters = [shot.counter for shot in shots]
    assert counters == sorted(set(counters))
    assert shots[0].image.std() > 0


@pytest.mark.peer
def test_a_genicam_camera_that_cannot_be_triggered_is_refused(simulator):
    with pytest.raises(CameraError, match=r"camera\.trigger: "):
        open_camera(CameraConfig(**simulator), Path())


@pytest.mark.peer
@pytest.mark.parametrize("pattern", ["RG", "GR", "GB", "BG"])
def test_bayer_frames_keep_red_red(pattern):
    from edge_app.cameras.gentl import to_image

    mosaic = np.zeros((8, 10), np.uint8)  # Two bytes a row are padding.
    row, column = divmod(["RG", "GR", "GB", "BG"].index(pattern), 2)
    mosaic[row::2, column::2] = 200
    part = SimpleNamespace(data=mosaic.ravel(), data_format=f"Bayer{pattern}8", width=8, height=8)
    assert to_image(part)[4, 4].tolist() == [0, 0, 200]


@pytest.mark.peer
def test_a_producer_that_does_not_load_is_not_blamed_on_the_cable(tmp_path):
    (producer := tmp_path / "maker.cti").write_text("for another processor")
    config = CameraConfig(driver="genicam", gentl_producer=producer)
    with pytest.raises(CameraError, match=r"does not load .*maker\.cti.*LD_LIBRARY_PATH"):
        open_camera(config, Path())
    finding = probe_camera(config, Path())
    assert "LD_LIBRARY_PATH" in finding.detail and "#hikrobot" in finding.remedy


@pytest.mark.peer
def test_the_doctor_blames_an_incomplete_frame_on_the_link(basler, monkeypatch):
    basler.camera.ForceFailedBufferCount.Value = 1
    basler.camera.ForceFailedBuffer.Execute()
    monkeypatch.setattr("edge_app.cameras.basler.BaslerDevice", lambda config: basler)
    finding = probe_camera(CameraConfig(**BASLER), Path())
    assert finding.result == "failed" and "packet_bytes" in finding.remedy


def test_the_doctor_names_packets_that_no_port_takes(tmp_path, monkeypatch):
    for port, mtu in {"lo": 65536, "eth0": 1500}.items():
        (tmp_path / port).mkdir()
        (tmp_path / port / "mtu").write_text(f"{mtu}\n")
    monkeypatch.setattr("edge_app.maintenance.doctor_devices._PORTS", tmp_path)
    absent = {"driver": "genicam", "gentl_producer": tmp_path / "absent.cti"}
    too_large, fitting = (CameraConfig(**absent, packet_bytes=size) for size in (8192, 1500))
    assert probe_camera(too_large, Path()).detail.endswith("no port's MTU is over 1500")
    assert "MTU" not in probe_camera(fitting, Path()).detail


@pytest.mark.parametrize(("exposed_at", "result"), [(None, "warning"), (5.0, "ok")])
def test_the_doctor_says_when_frames_are_dated_by_arrival(monkeypatch, exposed_at, result):
    shot = Shot(np.full((48, 64), 128, np.uint8), 1, exposed_at)
    device = SimpleNamespace(fetch=lambda timeout_s: shot, close=lambda: None)
    monkeypatch.setattr("edge_app.cameras.open._open_device", lambda *_: device)
    monkeypatch.setattr("edge_app.cameras.triggers._LONGEST_UNSEEN_S", 60)
    finding = probe_camera(CameraConfig(**BASLER, trigger="hardware"), Path())
    assert (finding.result, "by arrival" in finding.detail) == (result, exposed_at is None)


@pytest.mark.peer
def test_a_producer_with_garbled_text_is_named(simulator, monkeypatch):
    monkeypatch.setattr("harvesters.core.Harvester.create", lambda *_: b"\xb4\xf3".decode())
    with pytest.raises(CameraError, match="not UTF-8"):
        open_camera(CameraConfig(**simulator), Path())
