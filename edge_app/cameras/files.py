"""Recorded cartons: a folder of pictures, or a video of the belt."""

import time
from collections.abc import Mapping
from pathlib import Path

import cv2

from edge_app.cameras.camera import CameraError, EndOfSource, Frame
from edge_app.cameras.carton_folders import Files, load_one
from edge_app.cameras.device import Shot
from edge_app.label.base import Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.images import MAX_PIXELS, BadImage, image_files


class FolderCamera:
    def __init__(self, source: Path | Mapping[str, Files]) -> None:
        """From a folder of pictures, or from the files of each carton by its name."""
        self._cartons = iter((_pictures_in(source) if isinstance(source, Path) else source).items())
        self._latest: Image | None = None

    def grab(self, wait_s: float = 0.1) -> Frame:
        name, files = next(self._cartons, ("", None))
        if files is None:
            raise EndOfSource
        self._latest = None  # Two 24 MP photos need not be in memory at once.
        # A name that is not UTF-8 could be neither stored nor shown.
        name, image = name.encode(errors="replace").decode(), load_one(files) if files else None
        if isinstance(image, BadImage):
            return Frame(None, time.monotonic(), name, Flaw(code=Code.BAD_IMAGE, detail=str(image)))
        self._latest = image
        return Frame(image, time.monotonic(), name)

    def preview(self) -> Image | None:
        return self._latest

    def close(self) -> None:
        self._latest = None


def _pictures_in(folder: Path) -> dict[str, Files]:
    try:
        paths = image_files(folder)
    except OSError as error:
        raise CameraError("{} cannot be read: {}", folder, error.strerror) from None
    if not paths:
        raise CameraError("{} holds no image files", folder)
    return {path.name: [path] for path in paths}


class VideoFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise CameraError("The video {} does not exist", path)
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        # Phones store video on its side, and some releases of OpenCV leave it so unless asked.
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        width = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH)
        if width * self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            raise CameraError("{} is larger than {} megapixels", path, MAX_PIXELS // 1_000_000)
        # The first frame is the empty belt, so a still picture would show no carton at all.
        self._ahead = [self._read(), self._read()]
        if any(image is None for image in self._ahead):
            raise CameraError("{} is not a video that can be played; put stills in a folder", path)

    def _read(self) -> Image | None:
        is_read, image = self._capture.read()
        return image if is_read else None

    def fetch(self, timeout_s: float) -> Shot:
        image = self._ahead.pop(0) if self._ahead else self._read()
        if image is None:
            raise EndOfSource
        return Shot(image)

    def close(self) -> None:
        self._capture.release()
