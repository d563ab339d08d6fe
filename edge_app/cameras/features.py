"""Setting an industrial camera up, by the standard GenICam feature names."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from edge_app.cameras.camera import CameraError
from edge_app.errors import raising
from edge_app.settings.camera_config import CameraConfig

# Colour comes first, as a colour camera offers Mono8 too.
_PIXEL_FORMATS = (
    *("BayerRG8", "BayerBG8", "BayerGR8", "BayerGB8"),
    *("RGB8", "BGR8", "RGBa8", "BGRa8", "Mono8"),
)
_EDGES = {"rising": "RisingEdge", "falling": "FallingEdge"}


class Refused(Exception):
    """The camera lacks the feature, or does not take the value."""


@dataclass(frozen=True)
class Features:
    """A camera's features, through a maker's library. Each call may raise Refused."""

    nodes: Any
    errors: tuple[type[Exception], ...]
    """Those that the library raises."""
    value_name: str
    execute_name: str

    def get(self, name: str) -> Any:
        with raising(Refused, (*self.errors, AttributeError)):
            return getattr(getattr(self.nodes, name), self.value_name)

    def set(self, name: str, value: object) -> None:
        with raising(Refused, (*self.errors, AttributeError)):
            setattr(getattr(self.nodes, name), self.value_name, value)

    def execute(self, name: str) -> None:
        with raising(Refused, (*self.errors, AttributeError)):
            getattr(getattr(self.nodes, name), self.execute_name)()


def configure(features: Features, config: CameraConfig) -> None:
    _prefer(features, "AcquisitionMode", "Continuous")
    _choose_pixel_format(features)
    if config.width is not None:
        _require(features, "width", Width=config.width)
    if config.height is not None:
        _require(features, "height", Height=config.height)
    if (exposure := config.exposure_us) is not None:
        _prefer(features, "ExposureAuto", "Off")
        _require(features, "exposure_us", ExposureTime=exposure, ExposureTimeAbs=exposure)
    if (gain := config.gain) is not None:
        _prefer(features, "GainAuto", "Off")
        _require(features, "gain", Gain=gain, GainAbs=gain, GainRaw=round(gain))
    if config.packet_bytes is not None:
        _require(features, "packet_bytes", GevSCPSPacketSize=config.packet_bytes)
    if config.packet_delay is not None:
        _require(features, "packet_delay", GevSCPD=config.packet_delay)
    _set_trigger(features, config)


def _choose_pixel_format(features: Features) -> None:
    """A camera keeps the format that its last user left, which may have 10 or 12 bits."""
    with suppress(Refused):
        current = str(features.get("PixelFormat"))
        if current in _PIXEL_FORMATS:
            return
        for name in ("Mono8",) if current.startswith("Mono") else _PIXEL_FORMATS:
            if _prefer(features, "PixelFormat", name):
                return


def _set_trigger(features: Features, config: CameraConfig) -> None:
    # Left on, either of these holds back every frame.
    for other in ("AcquisitionStart", "FrameBurstStart"):
        if _prefer(features, "TriggerSelector", other):
            _prefer(features, "TriggerMode", "Off")
    _prefer(features, "TriggerSelector", "FrameStart")
    # Some cameras lock the source while the mode is on.
    _prefer(features, "TriggerMode", "Off")
    if config.trigger == "motion":
        return
    if config.trigger == "hardware":
        _require(features, "trigger_line", TriggerSource=config.trigger_line)
        if config.trigger_edge is not None:
            _require(features, "trigger_edge", TriggerActivation=_EDGES[config.trigger_edge])
    else:
        _require(features, "trigger", TriggerSource="Software")
    _require(features, "trigger", TriggerMode="On")


def _prefer(features: Features, name: str, value: object) -> bool:
    with suppress(Refused):
        features.set(name, value)
        return True
    return False


def _require(features: Features, key: str, **alternatives: object) -> None:
    """Sets the first of these features that the camera has: older ones use other names."""
    name = next((name for name in alternatives if _has(features, name)), next(iter(alternatives)))
    refusal = "camera.{}: the camera refuses {} = {}: {}"
    with raising(CameraError, Refused, refusal, key, name, alternatives[name]):
        features.set(name, alternatives[name])


def _has(features: Features, name: str) -> bool:
    with suppress(Refused):
        features.get(name)
        return True
    return False


def choose_serial(present: list[str], wanted: str | None) -> int:
    """Which of the cameras that were found is meant."""
    if wanted in present:
        return present.index(wanted)
    if wanted is None and len(present) == 1:
        return 0
    if not present:
        raise CameraError("No camera was found; check its cable and power")
    raise CameraError("camera.source: give one of these serial numbers: {}", ", ".join(present))
