"""Any GenICam camera, through harvesters and its maker's GenTL producer."""

import ctypes
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from genicam import genapi, gentl
from harvesters.core import Harvester

from edge_app.cameras.camera import CameraError
from edge_app.cameras.clock import CameraClock
from edge_app.cameras.device import Shot
from edge_app.cameras.features import Features, choose_serial, configure
from edge_app.errors import raising
from edge_app.label.base import Image
from edge_app.settings.camera_config import CameraConfig

_BUFFERS = 10
_SHORTEST_WAIT_S = 0.001  # To harvesters, 0 means for ever.
_DRIVER_ERRORS = (gentl.GenericException, genapi.GenericException)
_reporting = partial(raising, CameraError, _DRIVER_ERRORS, "The GenICam camera failed: {}")
# Bytes a pixel, and the conversion. OpenCV names a Bayer pattern by its second row.
_PIXEL_FORMATS: dict[str, tuple[int, int | None]] = {
    "Mono8": (1, None),
    "BGR8": (3, None),
    "RGB8": (3, cv2.COLOR_RGB2BGR),
    "BGRa8": (4, cv2.COLOR_BGRA2BGR),
    "RGBa8": (4, cv2.COLOR_RGBA2BGR),
    "BayerRG8": (1, cv2.COLOR_BayerBG2BGR),
    "BayerBG8": (1, cv2.COLOR_BayerRG2BGR),
    "BayerGR8": (1, cv2.COLOR_BayerGB2BGR),
    "BayerGB8": (1, cv2.COLOR_BayerGR2BGR),
}


class _IncompleteFrames:
    """harvesters drops an incomplete frame, and tells only a callback."""

    count = 0

    def emit(self, context: object = None) -> None:
        self.count += 1


class GenTlDevice:
    def __init__(self, config: CameraConfig, producer: Path) -> None:
        if not producer.is_file():
            raise CameraError("camera.gentl_producer: {} does not exist", producer)
        try:
            # harvesters passes over a producer that does not load, and then finds no camera.
            ctypes.CDLL(str(producer.resolve()))
        except OSError as error:
            raise CameraError(
                "camera.gentl_producer does not load ({}); install its maker's SDK for this "
                "computer, and put the SDK's libraries in LD_LIBRARY_PATH",
                error,
            ) from None
        self._harvester = Harvester()
        self._incomplete = _IncompleteFrames()
        try:
            with _reporting():
                self._start(config, producer)
        except BaseException:
            self.close()
            raise

    def _start(self, config: CameraConfig, producer: Path) -> None:
        self._harvester.add_file(str(producer))
        try:
            self._harvester.update()
            serials = [info.serial_number for info in self._harvester.device_info_list]
            self._acquirer = self._harvester.create(choose_serial(serials, config.source))
        except UnicodeDecodeError:
            raise CameraError(
                "The GenTL producer gives text that is not UTF-8; give the camera a user ID in "
                "ASCII, and with Hikrobot's producer use Python 3.10"
            ) from None
        self._acquirer.add_callback(self._acquirer.Events.INCOMPLETE_BUFFER, self._incomplete)
        self._acquirer.num_buffers = _BUFFERS
        nodes = self._acquirer.remote_device.node_map
        features = Features(nodes, _DRIVER_ERRORS, "value", "execute")
        configure(features, config)
        self._clock = CameraClock(features)
        self._acquirer.start()

    def fire(self) -> None:
        with _reporting():
            self._acquirer.remote_device.node_map.TriggerSoftware.execute()

    def fetch(self, timeout_s: float) -> Shot | None:
        with _reporting():
            incomplete = self._incomplete.count
            buffer = self._acquirer.try_fetch(timeout=max(timeout_s, _SHORTEST_WAIT_S))
            if buffer is None:
                return Shot(None) if self._incomplete.count > incomplete else None
            with buffer:
                counter = exposed_at = None
                with suppress(*_DRIVER_ERRORS):
                    counter = buffer.module.frame_id
                with suppress(*_DRIVER_ERRORS):
                    exposed_at = self._clock.time_of(buffer.module.timestamp)
                return Shot(to_image(buffer.payload.components[0]), counter, exposed_at)

    def flush(self) -> None:
        with _reporting():
            self._acquirer.stop()
            self._acquirer.start()

    def close(self) -> None:
        with suppress(*_DRIVER_ERRORS):
            self._harvester.reset()


def to_image(component: Any) -> Image:
    """A copy, because the buffer goes back to the camera."""
    if component.data_format not in _PIXEL_FORMATS:
        known = ", ".join(_PIXEL_FORMATS)
        raise CameraError("The camera sends {}; set it to one of {}", component.data_format, known)
    depth, conversion = _PIXEL_FORMATS[component.data_format]
    rows = np.asarray(component.data).reshape(component.height, -1)[:, : component.width * depth]
    pixels = rows if depth == 1 else rows.reshape(component.height, component.width, depth)
    return pixels.copy() if conversion is None else cv2.cvtColor(pixels, conversion)
