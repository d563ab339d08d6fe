"""How well a camera is set up, judged from one picture with no recipe and no OCR."""

from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_app.label.base import Frozen, Image

Advice = Literal["no_print", "too_dark", "glare", "blurred", "too_small"]

_WORKING_SIDE_PX = 1600
_FEWEST_CHARACTERS = 8
_MOST_BLOBS = 600


class Limits(Frozen):
    """The most for glare, and the least for the others."""

    sharpness: int = 45
    glare_percent: float = 2
    character_height_px: int = 12
    brightness: int = 90


LIMITS = Limits()


class PictureQuality(Frozen):
    sharpness: int | None = None
    """100 when the print's edges rise within 1.5 pixels, or a twelfth of its height if more."""
    glare_percent: float | None = None
    """The share of the printed area that is burnt out to white."""
    character_height_px: int | None = None
    brightness: int
    """Of the stock under the print, or of the picture's bright parts, from 0 to 255."""
    advice: list[Advice]
    limits: Limits = LIMITS


def measure(grey: Image) -> PictureQuality:
    zoom = min(1, _WORKING_SIDE_PX / max(grey.shape))
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    boxes = _characters(grey)
    if len(boxes) < _FEWEST_CHARACTERS:
        brightness = round(float(np.percentile(grey, 99)))
        is_dark = brightness < LIMITS.brightness
        return PictureQuality(brightness=brightness, advice=["too_dark" if is_dark else "no_print"])
    # The longer side, because the label may lie any way round.
    height = float(np.median(boxes[:, 2:].max(axis=1)))
    patches = [grey[max(0, y - 3) : y + h + 3, max(0, x - 3) : x + w + 3] for x, y, w, h in boxes]
    edge_px = float(np.median([_edge_width(patch) for patch in patches]))
    sharpness = min(100, round(100 * max(1.5, height / 12) / edge_px))
    brightness = round(float(np.median([patch.max() for patch in patches])))
    x, y, w, h = cv2.boundingRect(_near_the_middle(boxes[:, :2] + boxes[:, 2:] // 2))
    glare = 100 * float(np.mean(grey[y : y + h, x : x + w] >= 253))
    faults: dict[Advice, bool] = {
        "too_dark": brightness < LIMITS.brightness,
        "glare": glare > LIMITS.glare_percent,
        "blurred": sharpness < LIMITS.sharpness,
        "too_small": height / zoom < LIMITS.character_height_px,
    }
    return PictureQuality(
        sharpness=sharpness,
        glare_percent=round(glare, 1),
        character_height_px=round(height / zoom),
        brightness=brightness,
        advice=[advice for advice, applies in faults.items() if applies],
    )


def _characters(grey: Image) -> NDArray[Any]:
    """Left, top, width and height of the dark blobs that stand beside others of their size."""
    # The blur joins the dots of dot-matrix print.
    smooth = cv2.GaussianBlur(grey, (0, 0), 1).astype(np.float32)
    stock = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((25, 25), np.uint8))
    ink = (smooth < 0.72 * stock) & (stock - smooth > 12)
    boxes = cv2.connectedComponentsWithStats(ink.astype(np.uint8))[2][1:, :4]
    longer, shorter = boxes[:, 2:].max(axis=1), boxes[:, 2:].min(axis=1)
    boxes = boxes[(longer >= 6) & (longer < min(grey.shape) / 6) & (longer < 3 * shorter)]
    boxes = boxes[np.argsort(-boxes[:, 2:].max(axis=1))[:_MOST_BLOBS]]
    centres, size = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:].max(axis=1)
    is_near = np.linalg.norm(centres[:, None] - centres, axis=2) < 1.6 * size
    is_alike = np.abs(size[:, None] - size) < 0.25 * size
    return np.asarray(boxes[(is_near & is_alike).sum(axis=0) >= 3])


def _edge_width(patch: Image) -> float:
    """The pixels that the steepest edge would take to go from ink to stock."""
    slopes = (cv2.Sobel(patch, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1))
    return float(np.ptp(patch)) / max(1.0, float(np.hypot(*slopes).max()))


def _near_the_middle(points: NDArray[Any]) -> NDArray[Any]:
    """Without the few blobs that lie far from the rest."""
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    return np.asarray(points[distances <= np.percentile(distances, 90)], np.int32)
