"""What runs in the camera's process."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from edge_app.cameras.camera import Camera, EndOfSource, Frame
from edge_app.station.frames import SharedFrame


@dataclass(frozen=True)
class Shot:
    frame: Frame
    """Without its image, which travels apart."""
    pixels: SharedFrame | None


class CameraService:
    def __init__(self, open_camera: Callable[[], Camera]) -> None:
        self._camera = open_camera()

    def grab(self, at: float = 0) -> Shot | EndOfSource | None:
        """`at` is by time.monotonic(). The supervisor's loop ticks too coarsely to keep it."""
        if (early_s := at - time.monotonic()) > 0:
            time.sleep(early_s)
        try:
            frame = self._camera.grab()
        except EndOfSource as end:
            return end
        if frame is None:
            return None
        pixels = None if frame.fault or frame.image is None else SharedFrame.of(frame.image)
        return Shot(replace(frame, image=None), pixels)

    def preview(self) -> SharedFrame | None:
        image = self._camera.preview()
        return None if image is None else SharedFrame.of(image)

    def close(self) -> None:
        self._camera.close()
