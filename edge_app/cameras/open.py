"""From the config to a camera."""

from pathlib import Path

from edge_app.cameras.camera import Camera, CameraError
from edge_app.cameras.device import Device
from edge_app.cameras.files import FolderCamera, VideoFile
from edge_app.cameras.opencv import OpenCvDevice
from edge_app.cameras.triggers import HardwareTriggered, MotionTriggered, SoftwareTriggered
from edge_app.settings.camera_config import CameraConfig


def open_camera(config: CameraConfig, station: Path) -> Camera:
    """Relative paths in the config start from the station's folder."""
    if config.finite:
        path = station / Path(config.source or "").expanduser()
        if config.driver == "folder":
            return FolderCamera(path)
        return MotionTriggered(VideoFile(path), config, path.name)
    device = _open_device(config, station)
    if config.trigger == "motion":
        return MotionTriggered(device, config)
    if config.trigger == "hardware":
        return HardwareTriggered(device)
    return SoftwareTriggered(device, config)


def _open_device(config: CameraConfig, station: Path) -> Device:
    if config.driver == "opencv":
        return OpenCvDevice(config)
    try:
        if config.driver == "basler":
            from edge_app.cameras.basler import BaslerDevice

            return BaslerDevice(config)
        from edge_app.cameras.gentl import GenTlDevice

        return GenTlDevice(config, station / (config.gentl_producer or ""))
    except ImportError as error:
        raise CameraError(
            "The {} driver is not installed ({}); install labelgate[{}]",
            config.driver,
            error,
            config.driver,
        ) from None
