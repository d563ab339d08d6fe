"""Setting an industrial camera up, by the standard GenICam feature names."""

from collections.abc import Callable
from contextlib import suppress

from edge_app.cameras.camera import CameraError
from edge_app.settings.camera_config import CameraConfig

SetFeature = Callable[[str, object], None]


class Refused(Exception):
    """The camera lacks the feature, or does not take the value."""


def configure(set_feature: SetFeature, config: CameraConfig) -> None:
    def require(key: str, value: object, *names: str) -> None:
        """Older cameras have other names for a feature."""
        refusals = []
        for name in names:
            try:
                return set_feature(name, value)
            except Refused as refusal:
                refusals.append(str(refusal))
        raise CameraError(f"camera.{key}: the camera refuses {names[0]} = {value}: {refusals[0]}")

    def prefer(name: str, value: object) -> None:
        with suppress(Refused):
            set_feature(name, value)

    prefer("AcquisitionMode", "Continuous")
    if config.width is not None:
        require("width", config.width, "Width")
    if config.height is not None:
        require("height", config.height, "Height")
    if config.exposure_us is not None:
        prefer("ExposureAuto", "Off")
        require("exposure_us", config.exposure_us, "ExposureTime", "ExposureTimeAbs")
    if config.gain is not None:
        prefer("GainAuto", "Off")
        require("gain", config.gain, "Gain", "GainAbs")
    prefer("TriggerSelector", "FrameStart")
    if config.trigger == "motion":
        prefer("TriggerMode", "Off")
        return
    require("trigger", "On", "TriggerMode")
    if config.trigger == "hardware":
        require("trigger_line", config.trigger_line, "TriggerSource")
    else:
        require("trigger", "Software", "TriggerSource")


def choose_serial(present: list[str], wanted: str | None) -> int:
    """Which of the cameras that were found is meant."""
    if wanted in present:
        return present.index(wanted)
    if wanted is None and len(present) == 1:
        return 0
    if not present:
        raise CameraError("No camera was found; check its cable and power")
    raise CameraError(f"camera.source: give one of these serial numbers: {', '.join(present)}")
