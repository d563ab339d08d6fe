"""Separating ink from the stock that it is printed on."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.reader.geometry import warp

INKED = 0.42
"""Of the darkness of nearby print, the share from which a pixel counts as ink."""
FAINTEST_INK = 16
_SLOPE_BANDS = 16


def stock_brightness(grey: Image, text_height: float) -> Image:
    """The picture with its print filled in. Shade, glare and the label's edge remain."""
    side = max(3, round(0.8 * text_height) | 1)
    return cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))


def darkness(grey: Image, text_height: float) -> Image:
    """How much of the stock's brightness each pixel lacks, from 0 to 255."""
    stock = stock_brightness(grey, text_height)
    return cv2.divide(cv2.subtract(stock, grey), cv2.max(stock, np.full_like(stock, 40)), scale=255)


def printed_ink(
    grey: Image, text_height: float, panels: Image | None = None
) -> tuple[Image, Image]:
    """The darkness of a whole label, in which solid areas stay dark, and its stock's brightness.

    What is too wide to be filled in is shade, unless it lies in the mask of `panels`.
    """
    # Shrunk first, so that noise and bright drops are not taken for the stock.
    rim = round(text_height)
    padded = np.pad(shrunk(grey, 4), rim, "edge")
    stock = stock_brightness(padded, text_height)[rim:-rim, rim:-rim]
    lit = stock
    if panels is not None and panels.any():
        lit = cv2.max(lit, cv2.blur(spread(stock, 5 * text_height), (17, 17)) & panels[::4, ::4])
    lit, stock = (cv2.resize(each, grey.shape[::-1]) for each in (lit, stock))
    return cv2.divide(cv2.subtract(lit, cv2.GaussianBlur(grey, (3, 3), 0.6)), lit, scale=255), stock


def above(plane: Image, level: float) -> Image:
    """Threshold to a mask of 0 and 255."""
    return cv2.threshold(plane, level, 255, cv2.THRESH_BINARY)[1]


def shrunk(plane: Image, times: int) -> Image:
    """Downscale by a power of two. OpenCV halves quickly, and is slow at other ratios."""
    while times > 1:
        plane, times = cv2.resize(plane, None, fx=0.5, fy=0.5), times // 2
    return plane


def spread(plane: Image, width: float, height: float | None = None) -> Image:
    """Dilate: the maximum within a window round each pixel."""
    shape = round(width if height is None else height) | 1, round(width) | 1
    return cv2.dilate(plane, np.ones(shape, np.uint8))


def holding(mask: Image, seeds: Image) -> Image:
    """The connected parts of a boolean mask that have any of the seeds in them."""
    owners = cv2.connectedComponents(mask.astype(np.uint8))[1]
    return np.isin(owners, np.extract(np.logical_and(seeds, mask), owners))


def quantile(values: Image, share: float) -> float:
    """As numpy's, without interpolating, in a tenth of the time. 0 when there are no values."""
    if values.size == 0:
        return 0.0
    rank = round(share * (values.size - 1))
    return float(np.partition(values, rank, axis=None)[rank])


def without_rules(dark: Image, text_height: float) -> Image:
    """Darkness less its table rules and barcode bars, which are longer than any stroke."""
    smooth = cv2.blur(dark, (3, 3))
    # A line that leaves the picture counts as going on, so half its length is enough there.
    lines = [
        cv2.morphologyEx(smooth, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for shape in ((1, round(3.5 * text_height) | 1), (round(2 * text_height) | 1, 1))
    ]
    # Compared by strength, so that a faint rule goes and a stroke that crosses a haze stays.
    rules = cv2.dilate(cv2.max(*lines), np.ones((3, 3), np.uint8))
    return cv2.bitwise_and(
        dark, cv2.compare(cv2.convertScaleAbs(smooth, alpha=0.7), rules, cv2.CMP_GT)
    )


@dataclass(frozen=True)
class Run:
    """A stretch of columns, or rows, with ink in them. `end` is exclusive."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def holds(self, x: float) -> bool:
        return self.start <= x <= self.end


def runs_of(inked: Image, bridge: float = 0) -> list[Run]:
    """The runs of a boolean profile. Blanks of at most `bridge` do not end a run."""
    edges = np.flatnonzero(np.diff(np.concatenate(([0], inked.astype(np.int8), [0])))).tolist()
    runs: list[Run] = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if runs and start - runs[-1].end <= bridge:
            start = runs.pop().start
        runs.append(Run(start, end))
    return runs


def sharpest_slope(patches: list[Image], limit: float) -> float:
    """The slope along which ink lines up best."""

    def bands(patch: Image) -> Image:
        """Blurred, or the one slope that needs no interpolation would always be sharpest."""
        size = min(patch.shape[1], _SLOPE_BANDS), len(patch)
        return cv2.GaussianBlur(cv2.resize(patch, size, interpolation=cv2.INTER_AREA), (1, 7), 1)

    def sharpness(narrow: Image, rise: float) -> float:
        rows, columns = narrow.shape
        shear = np.array([[1, 0, 0], [rise / columns, 1, -rise / 2], [0, 0, 1]])
        profile = warp(narrow, shear, (columns, rows), True).sum(axis=1)
        return float((np.diff(profile) ** 2).sum() / columns**2)

    narrowed = [(bands(patch), patch.shape[1]) for patch in patches]
    slopes = np.linspace(-limit, limit, 33)
    return float(max(slopes, key=lambda s: sum(w**2 * sharpness(n, s * w) for n, w in narrowed)))
