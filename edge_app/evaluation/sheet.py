"""The failures of an evaluation as one web page that needs no other file."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import cv2

from edge_app.evaluation.marking import Failure, Marked
from edge_app.evaluation.report import FailedImage
from edge_app.label.base import Image
from edge_app.label.reading import FieldReading, Reading
from edge_app.pages.render import render
from edge_app.reader.geometry import cut_out
from edge_app.reader.images import BadImage, encode_jpeg, load_image

MAX_FAILURES_SHOWN = 200
TITLES: dict[Failure, str] = {
    "escape": "Defective, and passed",
    "passed_wrong": "Passed with a wrong value",
    "untaught_passed": "Not taught, and passed",
    "false_reject": "Good, but rejected",
}
_PICTURE_SIDE_PX = 640
_CROP_HEIGHT_PX = 72
Row = tuple[str | None, ...]
"""A field's texts, and then the address of its print's picture."""


def failure_sheet(folder: Path, failures: Sequence[FailedImage], cartons: Sequence[Marked]) -> str:
    by_image = {carton.truth.image: carton for carton in cartons}
    shown = [
        (failed, *_pictured(folder, failed, by_image[failed.image]))
        for failed in failures[:MAX_FAILURES_SHOWN]
    ]
    title = f"{len(failures)} of {len(cartons)} images in {folder} failed"
    return render("failures.html", title=title, titles=TITLES, shown=shown, count=len(failures))


def _pictured(folder: Path, failed: FailedImage, carton: Marked) -> tuple[str, list[Row]]:
    """The label, and the fields at fault; all of them when nothing points at one."""
    try:
        frame, reading = load_image(folder / failed.image), carton.inspection.reading
    except BadImage:
        return "", []
    blamed = {value.field for value in failed.misread} | {r.field for r in failed.reasons}
    return label_picture(frame, reading), [
        (name, carton.truth.fields.get(name), field.value or "unread", field_picture(frame, field))
        for name, field in reading.fields.items()
        if name in blamed or not blamed
    ]


def label_picture(frame: Image, reading: Reading) -> str:
    picture = cut_out(frame, reading.corners, margin=0.05) if reading.corners else frame
    zoom = min(1.0, _PICTURE_SIDE_PX / max(picture.shape[:2]))
    size = [max(1, round(side * zoom)) for side in picture.shape[1::-1]]
    return embedded(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))


def field_picture(frame: Image, field: FieldReading) -> str | None:
    return field.corners and embedded(cut_out(frame, field.corners, _CROP_HEIGHT_PX, 0.4))


def embedded(image: Image) -> str:
    """An address that holds the picture itself."""
    return f"data:image/jpeg;base64,{b64encode(encode_jpeg(image)).decode()}"
