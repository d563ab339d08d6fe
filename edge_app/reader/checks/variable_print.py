"""Print that may change must still be there, whole, and free of blots."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import Zone
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import crop
from edge_app.reader.ink import quantile
from edge_app.reader.register.blocks import TEXT_PX

_BLOT = 0.55
"""In text heights, the least width of a blot. It must also be much wider than a taught stroke."""

_BLOT_IN_CHINESE = 0.75


def check(label: SeenLabel) -> Iterator[Flaw]:
    # Small, dense print runs together in the picture too, but stays paler than a blot.
    solid = 0.7 * label.golden.level * min(label.alignment.darkness, 1)
    for span in label.spans:
        zone = span.slot.part
        if not isinstance(zone, Zone):
            continue
        width, least = span.ink.width if span.ink else 0, zone.least_width_px * label.golden.zoom
        if span.ink is None and not zone.optional:
            yield label.finding(Code.MISSING_PRINT, "variable print is missing", span.taught, 0, 1)
        elif span.ink and width < least:
            detail = "variable print is cut off"
            yield label.finding(Code.CLIPPED, detail, span.taught, width, least)
        elif span.ink:
            thickness = _thickness(crop(label.unexplained, span.claim), solid)
            widest = max(
                (_BLOT if zone.text.isascii() else _BLOT_IN_CHINESE)
                * max(span.ink.height, TEXT_PX),
                1.8 * _thickness(span.slot.ink, 0),
            )
            most = widest + 2 * label.alignment.blur_px
            if thickness > most:
                detail = "a blot covers variable print"
                yield label.finding(Code.ADDED_PRINT, detail, span.ink, thickness, most)


def _thickness(ink: Image, palest: float) -> float:
    """The width of the widest solid spot."""
    solid = np.pad(ink > max(0.7 * quantile(ink, 0.98), palest), 1).astype(np.uint8)
    return 2 * float(cv2.distanceTransform(solid, cv2.DIST_L2, 3).max()) - 1
