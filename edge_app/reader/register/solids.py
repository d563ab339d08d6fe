"""Telling a reference's solid print from shade, which is as wide and as dark but has soft edges."""

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.reader.ink import above, holding, printed_ink, quantile, spread, stock_brightness
from edge_app.reader.register.blocks import TEXT_PX

_PANEL = 0.55
"""Of the stock's usual brightness."""
_STREAK_PX = 6 * TEXT_PX + 1
_SHARP = 0.4
"""The share of a solid's depth that is reached within two pixels of its edge."""


def reference_ink(picture: Image, inside: Image) -> tuple[Image, Image]:
    """The darkness of the print within a mask, and a mask of the panels that it has."""
    stock = printed_ink(picture, TEXT_PX)[1]
    darkest = _PANEL * quantile(stock[inside > 0], 0.75)
    dark = spread(np.where(picture < darkest, inside, 0), 3)
    dark = spread(holding(dark > 0, (stock < darkest) & (inside > 0)) * np.uint8(255), TEXT_PX)
    # The stock between two streaks of glare is no darker than that beside them.
    square = np.ones((_STREAK_PX,) * 2, np.uint8)
    matt = cv2.morphologyEx(cv2.min(stock, inside), cv2.MORPH_OPEN, square)
    matt = np.maximum(matt, np.uint8(quantile(stock[inside > 0], 0.5)))
    smooth = cv2.GaussianBlur(picture, (3, 3), 0.6)
    is_dark = inside & cv2.compare(smooth, cv2.convertScaleAbs(matt, alpha=0.9), cv2.CMP_LT)
    wide = printed_ink(picture, TEXT_PX, dark)[0] & is_dark
    solids = _solids(picture, wide, inside)
    panels = holding(solids > 0, stock < darkest) * np.uint8(255)
    # The nearest stock would be too bright where it sparkles. A dense character is filled whole.
    lit = np.minimum.reduce([stock_brightness(smooth, 2 * TEXT_PX), stock, matt])
    strokes = cv2.divide(cv2.subtract(lit, smooth), lit, scale=255)
    return np.where(solids > 0, wide, strokes) & inside, spread(panels, TEXT_PX)


def _solids(picture: Image, ink: Image, inside: Image) -> Image:
    """A mask of the ink that is wider than a stroke and has a sharp edge, with its holes."""
    level = max(quantile(ink, 0.995), 1)
    thick = cv2.morphologyEx(above(ink, 0.3 * level), cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
    steps = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8))
    depths = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((31, 31), np.uint8))
    depths = np.maximum(depths, spread(picture, 31) * (0.4 * level / 255))
    is_judged, solids = spread(~inside, 7) == 0, np.zeros_like(ink)
    for contour in cv2.findContours(thick, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y = contour[:, 0].T
        shares = (steps[y, x] / (depths[y, x] + 1.0))[is_judged[y, x]]
        if quantile(shares, 0.2) > _SHARP:
            cv2.fillPoly(solids, [contour], (255,))
    return spread(solids, 7)
