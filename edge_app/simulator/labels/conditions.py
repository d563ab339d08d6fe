"""What a hard line adds to the picture of a good label."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image


@dataclass(frozen=True)
class Conditions:
    motion_px: int = 0
    """How far the belt moves during the exposure."""
    glare: bool = False


def worsen(frame: Image, label: Box, conditions: Conditions, random: Random) -> Image:
    if conditions.glare:
        x = round(random.uniform(label.left, label.right))
        y = round(random.uniform(label.top, label.bottom))
        reach = random.uniform(60, 160)
        ys, xs = np.ogrid[: frame.shape[0] : 8, : frame.shape[1] : 8]
        glow = random.uniform(0.25, 0.5) * np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / reach**2)
        plane = cv2.resize(cv2.convertScaleAbs(glow, alpha=255), frame.shape[1::-1])
        glare = cv2.cvtColor(plane, cv2.COLOR_GRAY2BGR)
        frame = cv2.add(frame, cv2.multiply(~frame, glare, scale=1 / 255))
    return cv2.blur(frame, (conditions.motion_px, 1)) if conditions.motion_px else frame
