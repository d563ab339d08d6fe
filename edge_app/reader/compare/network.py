"""Where a picture's print differs from what is expected, by the network in models/comparison.md."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from edge_app.engines.engine import Engine
from edge_app.label.base import Box, Image
from edge_app.reader.compare.planes import SIDE_STEP_PX, STEP_PX
from edge_app.reader.geometry import crop
from edge_app.reader.ink import shrunk, spread

NETWORK = "comparison"
_EVEN_ODDS = 6
"""The score of a logit of 0."""
_LEVELS = 40
"""Grey levels for the contrast of usual print."""
_GRAIN = 7
_ALIKE = 0.5
"""In grey levels: what is left out at each pixel, and the mean round a place that clears it."""
_DEEPEST_SHADE, _A_BLOT = 0.7, 20
"""A logarithm of brightness, and the score for each 1 beyond it."""
_CONTEXT_CELLS = 4
_MOST_CELLS = 240
"""With its context, no window is larger than a GPU's engine is built for."""


def compare(planes: Image, engine: Engine) -> Image:
    """A score for every STEP_PX, from 0. Each 1 more makes other print 2.7 times as likely.

    The network is spared the places where the two pictures are plainly alike.
    """
    doubted = spread((unlikeness(planes) > _ALIKE).astype(np.uint8), 3)
    answers = np.full(doubted.shape, -np.inf, np.float32)
    for cells, own in _windows(doubted):
        left, top, right, bottom = map(round, cells.scaled(STEP_PX))
        window = np.ascontiguousarray(planes[None, :, top:bottom, left:right])
        found = engine.run(window)[0][0, 0]
        crop(answers, cells)[own] = np.nan_to_num(found[own], nan=99)
    # The network takes any wide dark area for shade, but no shade is as deep as ink.
    depth = -planes[2, ::STEP_PX, ::STEP_PX]
    # The least doubts tail off toward 0, so that they can still be ranked.
    scores = np.logaddexp(0, answers + _EVEN_ODDS)
    return np.asarray(np.maximum(scores, _A_BLOT * (depth - _DEEPEST_SHADE)))


def unlikeness(planes: Image) -> Image:
    """For each answer, how far either picture lies outside what half a pixel of shift explains."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    pictures = [
        cv2.GaussianBlur(cv2.addWeighted(each, _LEVELS, each, 0, 150, dtype=cv2.CV_8U), (3, 3), 0)
        for each in planes[:2]
    ]
    excess: Image = np.zeros_like(pictures[0])
    for own, other in (pictures, pictures[::-1]):
        most = cv2.addWeighted(cv2.dilate(other, cross), 0.5, other, 0.5, _GRAIN)
        least = cv2.addWeighted(cv2.erode(other, cross), 0.5, other, 0.5, -_GRAIN)
        excess = cv2.max(excess, cv2.max(cv2.subtract(own, most), cv2.subtract(least, own)))
    return (
        cv2.boxFilter(shrunk(cv2.convertScaleAbs(excess, alpha=4), STEP_PX), cv2.CV_32F, (2, 2)) / 4
    )


def _windows(doubted: Image) -> Iterator[tuple[Box, Image]]:
    for top, left in product(*(range(0, side, _MOST_CELLS) for side in doubted.shape)):
        tile, part = (
            np.s_[top : top + _MOST_CELLS, left : left + _MOST_CELLS],
            np.zeros_like(doubted),
        )
        part[tile] = doubted[tile]
        yield from _groups(part)


def _groups(doubted: Image) -> Iterator[tuple[Box, Image]]:
    """A box of cells round each group of doubted ones, and a mask of that group in it."""
    step = SIDE_STEP_PX // STEP_PX
    _, owners, stats, _ = cv2.connectedComponentsWithStats(spread(doubted, 2 * _CONTEXT_CELLS + 1))
    for number, (x, y, width, height, _) in enumerate(stats.tolist()[1:], 1):
        width, height = width + -width % step, height + -height % step
        x, y = min(x, doubted.shape[1] - width), min(y, len(doubted) - height)
        cells = Box(x, y, x + width, y + height)
        yield cells, (crop(owners, cells) == number) & (crop(doubted, cells) > 0)
