"""From a map of scores to the places that break their limit."""

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.ink import spread


def over_limit(
    scores: Image, limits: Image, step_px: int, rows: int = 1
) -> list[tuple[Box, float, float]]:
    """The box, worst score and limit of each place over its limit, the worst first.

    The maps have one value for every `step_px` of the canvas. Values within so many `rows` are
    one place.
    """
    excess = scores / limits
    if excess.max() <= 1:
        return []
    count, owners = cv2.connectedComponents(spread((excess > 1).astype(np.uint8), 3, rows))
    places = []
    for number in range(1, count):
        own = (owners == number) & (excess > 1)
        x, y, width, height = cv2.boundingRect(own.astype(np.uint8))
        worst = np.unravel_index((excess * own).argmax(), excess.shape)
        box = Box(x, y, x + width, y + height).scaled(step_px)
        places.append((box, float(scores[worst]), float(limits[worst])))
    return sorted(places, key=lambda place: -place[1] / place[2])
