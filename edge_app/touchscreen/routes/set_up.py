"""Setting up the camera and the PLC link."""

import base64
from enum import IntFlag

import cv2
from fastapi import APIRouter

from edge_app.label.base import Frozen, Name, View
from edge_app.label.job import Job
from edge_app.plc.registers import PlcBit, StationBit
from edge_app.reader.images import decode_image, encode_jpeg
from edge_app.station.commands import GetStatus, TakePicture
from edge_app.touchscreen import lessons
from edge_app.touchscreen.access import Parts, Screen, needs
from edge_app.touchscreen.picture_quality import PictureQuality
from edge_app.touchscreen.routes.teach import source_of

router = APIRouter(prefix="/api", tags=["Set-up"], dependencies=[needs("set_up")])

_SHOWN_SIDE_PX = 1280


class CameraPicture(Frozen):
    width: int
    height: int
    jpeg: str
    """Shrunk to fit a screen, in Base64."""
    is_live: bool
    """False while the camera gives one picture again and again, as of the last carton."""


class CameraView(CameraPicture, PictureQuality):
    """With the measures of that very picture."""


class PlcLink(Frozen):
    from_plc: dict[str, int]
    to_plc: dict[str, int]
    """The registers by name, in address order. Empty with no PLC."""
    plc_bits: dict[str, bool]
    station_bits: dict[str, bool]
    deadline_ms: float | None
    latency_p99_ms: float | None


@router.get("/camera")
def read_camera(screen: Screen, camera: Name | None = None) -> CameraView:
    """The camera's picture, with its sharpness, motion, glare and character height, and advice."""
    jpeg, shown = _picture(screen, camera)
    job = screen.send(GetStatus()).job or Job()
    due = job.views.get(camera or "") or [job.recipe]
    quality = screen.teacher.run(
        lessons.measure_picture, source_of(screen, jpeg, camera), screen.setup.station, due[0]
    )
    return CameraView(**dict(shown), **dict(quality))


@router.get("/camera/picture")
def read_camera_picture(screen: Screen, camera: Name | None = None) -> CameraPicture:
    """The same unmeasured, which is far quicker."""
    return _picture(screen, camera)[1]


def _picture(screen: Parts, camera: View) -> tuple[bytes, CameraPicture]:
    jpeg, is_live = screen.viewfinder(camera).look(
        lambda: screen.send(TakePicture(camera=camera)).jpeg
    )
    frame = decode_image(jpeg)
    height, width = frame.shape[:2]
    zoom = min(1, _SHOWN_SIDE_PX / max(width, height))
    small = encode_jpeg(cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
    shown = base64.b64encode(small).decode()
    return jpeg, CameraPicture(width=width, height=height, jpeg=shown, is_live=is_live)


@router.get("/plc")
def read_plc_link(screen: Screen) -> PlcLink:
    """Both blocks of registers as they are now."""
    status = screen.send(GetStatus())
    return PlcLink(
        **status.model_dump(include=set(PlcLink.model_fields)),
        plc_bits=_bits(PlcBit, status.from_plc),
        station_bits=_bits(StationBit, status.to_plc),
    )


def _bits(flags: type[IntFlag], registers: dict[str, int]) -> dict[str, bool]:
    word = registers.get("bits", 0)
    return {name.lower(): bool(word & bit) for name, bit in flags.__members__.items()}
