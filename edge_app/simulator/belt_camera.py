"""A camera over the simulated belt. Like a real one, it sees whatever is in front of it now."""

import os
import select
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from edge_app.cameras.camera import CameraError, Frame, Openers
from edge_app.label.base import Image, View
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.images import BadImage, load_image
from edge_app.settings.camera_config import CameraConfig

VIEW = "view"
"""A link to the picture of the carton in view."""
TRIGGER_WIRE = "trigger"
"""A named pipe with one line for each pulse: its time, and the picture then in view."""


def belt_folder(station: Path) -> Path:
    return station / ".belt"


def place_of(belt: Path, camera: View) -> Path:
    """Where a camera looks at the belt."""
    return belt / f"camera-{camera}" if camera else belt


def belt_cameras(cameras: Mapping[View, CameraConfig], station: Path) -> Openers:
    return {
        name: partial(BeltCamera, place_of(belt_folder(station), name), each.trigger != "plc")
        for name, each in cameras.items()
    }


class BeltCamera:
    def __init__(self, folder: Path, is_wired: bool = False) -> None:
        """`is_wired` takes triggers from the photo-eye, as `trigger: hardware` does."""
        if not (folder / TRIGGER_WIRE).exists():
            raise CameraError("no simulated belt is running: start simulate-plc with --pictures")
        self._view = folder / VIEW
        self._wire = None
        if is_wired:
            # Opened for writing too, so that it does not report its end between pulses.
            self._wire = os.fdopen(os.open(folder / TRIGGER_WIRE, os.O_RDWR), "rb", buffering=0)

    def grab(self, wait_s: float = 0.1) -> Frame | None:
        if self._wire is None:
            picture = self._view.resolve()
            return _expose(picture, time.monotonic())
        if not select.select([self._wire], [], [], wait_s)[0]:
            return None
        taken_at, _, name = self._wire.readline().rstrip(b"\n").partition(b" ")
        return _expose(Path(os.fsdecode(name)), float(taken_at))

    def preview(self) -> Image | None:
        return _expose(self._view, 0).image

    def close(self) -> None:
        if self._wire is not None:
            self._wire.close()


def _expose(picture: Path, taken_at: float) -> Frame:
    try:
        return Frame(load_image(picture), taken_at, picture.name)
    except BadImage as error:
        return Frame(None, taken_at, picture.name, Flaw(code=Code.NO_IMAGE, detail=str(error)))
