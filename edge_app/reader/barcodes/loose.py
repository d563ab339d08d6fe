"""The symbols of a picture in which no label was found, so that nothing says how they lie."""

import math

import cv2
import numpy as np

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Image
from edge_app.reader.barcodes.decode import place_of, read_all
from edge_app.reader.geometry import Matrix, Pyramid, crop, mapped, whole
from edge_app.reader.images import to_grey

_TURNS_DEG = (0, 30, 60)
"""Each is also scanned across, and a scan line finds bars that are some way off upright."""


def read_loose(picture: Image) -> list[BarcodeReading]:
    frame = Pyramid(to_grey(picture))
    for turn in _TURNS_DEG:
        to_frame = _turned(math.radians(turn))
        region = mapped(to_frame.T, whole(frame.image))
        if found := read_all(frame, to_frame, region, quick=turn > 0):
            return [_upright(frame, each) for each in found]
    return []


def _upright(frame: Pyramid, barcode: BarcodeReading) -> BarcodeReading:
    """A linear symbol read again square to its bars, as it must be to be graded."""
    if barcode.quality is None or "edge_contrast" not in barcode.quality.grades:
        return barcode
    bars = crop(frame.image, place_of(barcode, np.eye(3)))
    x, y = (cv2.Scharr(bars, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    to_frame = _turned(math.atan2(2 * (x * y).sum(), (x * x - y * y).sum()) / 2)
    box = place_of(barcode, to_frame)
    again = read_all(frame, to_frame, box.grown(*[max(box.width, box.height) / 3] * 2), quick=True)
    return next((each for each in again if each.raw == barcode.raw), barcode)


def _turned(radians: float) -> Matrix:
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
