"""From the config to a camera."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from edge_app.cameras.camera import Camera, CameraError, Openers
from edge_app.cameras.carton_folders import by_camera, by_carton
from edge_app.cameras.device import Device
from edge_app.cameras.files import FolderCamera, VideoFile
from edge_app.cameras.opencv import OpenCvDevice
from edge_app.cameras.triggers import HardwareTriggered, MotionTriggered, SoftwareTriggered
from edge_app.label.base import View
from edge_app.reader.images import image_files
from edge_app.settings.camera_config import CameraConfig


def openers(cameras: Mapping[View, CameraConfig], station: Path) -> Openers:
    """Cameras that share a folder find a folder for each carton in it."""
    if None not in cameras and all(each.driver == "folder" for each in cameras.values()):
        folders = {name: _path(each, station) for name, each in cameras.items()}
        first, *others = {*folders.values()}
        is_shared = not others and first.is_dir() and not image_files(first)
        files = by_carton(first, map(str, cameras)) if is_shared else by_camera(folders)
        return {name: partial(FolderCamera, own) for name, own in files.items()}
    check_sources(cameras)
    return {name: partial(open_camera, each, station) for name, each in cameras.items()}


def check_sources(cameras: Mapping[View, CameraConfig]) -> None:
    """One camera under two names would pass a side that nothing has seen."""
    sources = [each.source for each in cameras.values() if not each.finite]
    if len(sources) > 1 and len({*sources} - {None}) < len(sources):
        raise CameraError("Give each of the cameras a source of its own in the config")


def _path(config: CameraConfig, station: Path) -> Path:
    return station / Path(config.source or "").expanduser()


def open_camera(config: CameraConfig, station: Path) -> Camera:
    """Relative paths in the config start from the station's folder."""
    if config.finite:
        path = _path(config, station)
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
