"""Setting a camera up and reading its clock, against models of what the makers document."""

import pytest

from edge_app.cameras import clock
from edge_app.cameras.camera import CameraError
from edge_app.cameras.clock import CameraClock
from edge_app.cameras.features import Refused, configure
from edge_app.settings.camera_config import CameraConfig


class Camera:
    """Has only the features given. The trigger's source is locked while its mode is on."""

    def __init__(self, formats=("Mono8",), **values):
        trigger = {"TriggerMode": "On", "TriggerSource": "Line2", "TriggerActivation": "AnyEdge"}
        self.formats, self.values = formats, trigger | values

    def get(self, name):
        if name not in self.values:
            raise Refused("no such feature")
        return self.values[name]

    def set(self, name, value):
        is_locked = name == "TriggerSource" and self.get("TriggerMode") == "On"
        if is_locked or type(value) is not type(self.get(name)):
            raise Refused("not writable")
        if (name == "PixelFormat" and value not in self.formats) or (name, value) == ("Gain", 99):
            raise Refused("out of range")
        self.values[name] = value

    def execute(self, name):
        self.get(name)()


def test_an_ace_gige_gets_its_older_features_and_a_hardware_trigger():
    camera = Camera(ExposureTimeAbs=1.0, GainRaw=136, ExposureAuto="Once")
    wired = {"trigger": "hardware", "trigger_line": "Line3", "trigger_edge": "rising"}
    configure(camera, CameraConfig(driver="basler", exposure_us=400, gain=300, **wired))
    assert camera.values == {
        **{"TriggerMode": "On", "TriggerSource": "Line3", "TriggerActivation": "RisingEdge"},
        **{"ExposureAuto": "Off", "ExposureTimeAbs": 400, "GainRaw": 300},
    }


def test_a_gain_in_decibels_that_is_refused_is_not_set_as_a_raw_one():
    with pytest.raises(CameraError, match=r"camera\.gain: .* Gain = 99"):
        configure(Camera(Gain=0.0, GainRaw=0), CameraConfig(driver="basler", gain=99))


@pytest.mark.parametrize(
    ("left_in", "chosen"), [("Mono12", "Mono8"), ("BayerGB12p", "BayerGB8"), ("RGB8", "RGB8")]
)
def test_a_format_that_cannot_be_read_gives_way_to_its_8_bit_kind(left_in, chosen):
    camera = Camera(("Mono8", "BayerGB8", "RGB8"), PixelFormat=left_in)
    configure(camera, CameraConfig(driver="basler"))
    assert camera.values["PixelFormat"] == chosen


class Time:
    now = 500.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def time(monkeypatch):
    monkeypatch.setattr(clock, "time", Time())
    return clock.time


def ticking(time, command, value, rate, **more):
    """A camera that was switched on at 100 s. Each of its `stalls` holds one latch up."""
    camera = Camera(**more)
    camera.stalls = []

    def latch():
        camera.values[value] = round((time.now - 100) * rate)
        time.sleep(camera.stalls.pop() if camera.stalls else 0.002)

    camera.values[command] = latch
    return camera


@pytest.mark.parametrize(
    ("command", "value", "rate", "more"),
    [
        ("TimestampLatch", "TimestampLatchValue", 1e9, {}),
        ("TimestampLatch", "TimestampLatchValue", 125e6, {"TimestampTickFrequency": 125_000_000}),
        (
            *("GevTimestampControlLatch", "GevTimestampValue", 125e6),
            {"GevTimestampTickFrequency": 125_000_000},
        ),
    ],
)
def test_a_stamp_gives_the_time_of_exposure_even_through_a_stall(time, command, value, rate, more):
    camera = ticking(time, command, value, rate, **more)
    camera_clock = CameraClock(camera)
    time.now, camera.stalls = 900.0, [0.5]
    assert camera_clock.time_of(round(799.3 * rate)) == pytest.approx(899.3, abs=0.002)
    assert camera_clock.time_of(0) is None
    assert camera_clock.time_of(round(5000 * rate)) is None


def test_a_clock_that_is_absent_or_runs_at_another_rate_dates_nothing(time):
    slow = ticking(time, "TimestampLatch", "TimestampLatchValue", 1e8)
    assert [CameraClock(camera).time_of(5) for camera in (slow, Camera())] == [None, None]


def test_a_gige_camera_gets_its_packets_set_and_another_refuses():
    config = CameraConfig(driver="basler", packet_bytes=8192, packet_delay=1000)
    configure(camera := Camera(GevSCPSPacketSize=1500, GevSCPD=0), config)
    assert (camera.get("GevSCPSPacketSize"), camera.get("GevSCPD")) == (8192, 1000)
    with pytest.raises(CameraError, match=r"camera\.packet_bytes"):
        configure(Camera(), config)
