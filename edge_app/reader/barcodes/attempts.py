"""Decoding one region of a label, with preprocessing that suits how its symbol is printed."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat, BarcodeFormats, Binarizer, TextMode

from edge_app.label.barcodes import Marking
from edge_app.label.base import Box, Image
from edge_app.reader.geometry import Matrix, Points, Pyramid, bounds, crop, project, shifting

TRANSPOSE = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]])
_LINEAR = {
    BarcodeFormat.AllLinear,
    *zxingcpp.barcode_formats_list(BarcodeFormats(BarcodeFormat.AllLinear)),
}
_SAMPLES = 4
"""To a module."""
_ROW_MODULES = 2
"""Bars are sampled sparsely along their length."""
_BAR_AIDS = ((1, 3, 1), (1.7, 3, 3), (1.4, 1, 0), (2, 5, 8))
"""The stretch, as the decoder counts whole pixels; the rows averaged; the gain on fine detail."""
_MODULE_GAINS = (1, 4)
_DOT_GROWTHS_PX = (3, 4, 2)
_WIDEST_BARS_PX = 9 * _SAMPLES + 1
_GUARD_MODULES = 6
_USUAL_ELEMENT_MODULES = 1.75


@dataclass(frozen=True)
class Decoded:
    symbol: zxingcpp.Barcode
    marking: Marking
    quad: Points
    """On the label, from the symbol's own top left. For a linear one, only the decoded lines."""
    box: Box
    """The whole symbol."""
    bars: Box | None
    """A linear symbol less its longer guard bars, transposed if it is a ladder."""
    module: float
    """Of a linear symbol, roughly."""
    declared: str | None = None
    """The content, if it is not ASCII and the symbol names its character set by an ECI."""


def is_linear(format: BarcodeFormat) -> bool:
    return format in _LINEAR and "Stk" not in format.name


def attempts(
    frame: Pyramid,
    to_frame: Matrix,
    region: Box,
    format: BarcodeFormat,
    marking: Marking,
    module: float,
) -> Iterator[list[Decoded]]:
    """The symbols decoded in the region at each attempt, with stronger filters each time."""
    linear = is_linear(format)
    turn = TRANSPOSE if marking.ladder else np.eye(3)
    region = bounds(project(turn, region.corners))
    step = module / _SAMPLES
    row = module * _ROW_MODULES if linear else step
    to_label = turn @ shifting(region.left, region.top) @ np.diag([step, row, 1])
    size = Box(0, 0, region.width / step, region.height / row)
    picture = frame.sample(to_frame @ to_label, size, cubic=True)
    picture = ~picture if marking.inverse else picture
    for plain, prepared in _for_bars(picture) if linear else _for_modules(picture, marking.dotted):
        to_plain = to_label @ np.diag([picture.shape[1] / plain.shape[1], 1, 1])
        read = partial(
            zxingcpp.read_barcodes,
            prepared,
            BarcodeFormats(format),
            try_rotate=not linear,
            try_downscale=False,
            try_invert=False,
            binarizer=Binarizer.FixedThreshold if linear else Binarizer.LocalAverage,
        )
        found = [_placed(symbol, plain, prepared, to_plain, marking, linear) for symbol in read()]
        if not all(each.symbol.bytes.isascii() for each in found):
            declared = {each.bytes: _declared(each.text) for each in read(text_mode=TextMode.ECI)}
            found = [replace(each, declared=declared.get(each.symbol.bytes)) for each in found]
        yield found


def _declared(transmitted: str) -> str | None:
    """Only by the ECI protocol does the decoder tell a named character set from its own guess."""
    content = re.sub(r"^\]\w\w", "", transmitted)
    if not content.startswith("\\0000") or "\\000899" in content:
        return None
    return re.sub(r"\\(\d{6}|(\\))", lambda escape: escape[2] or "", content)


def _for_bars(picture: Image) -> Iterator[tuple[Image, Image]]:
    """Pairs of plain and sharpened pictures. Averaging along the bars first suppresses noise."""
    for stretch, rows, gain in _BAR_AIDS:
        plain = cv2.resize(picture, None, fx=stretch, fy=1, interpolation=cv2.INTER_CUBIC)
        even = cv2.blur(plain, (1, rows))
        soft = cv2.GaussianBlur(even, (0, 1), stretch * _SAMPLES / 2)
        yield plain, _evened(cv2.addWeighted(even, 1 + gain, soft, -gain, 0), stretch)


def _evened(picture: Image, stretch: float) -> Image:
    """Even out the light along each scan line: the decoder uses one threshold for all of it."""
    window = np.ones((1, round(stretch * _WIDEST_BARS_PX)), np.uint8)
    dark, light = (
        cv2.blur(extreme, window.shape[::-1])
        for extreme in (cv2.erode(picture, window), cv2.dilate(picture, window))
    )
    # Where there are no bars, the stock's grain must stay light.
    swing = light - dark
    swing = np.maximum(swing, swing.max() // 2)
    return cv2.bitwise_not(cv2.divide(cv2.subtract(light, picture), swing, scale=255))


def _for_modules(picture: Image, dotted: bool) -> Iterator[tuple[Image, Image]]:
    if dotted:
        for side in _DOT_GROWTHS_PX:
            yield picture, cv2.erode(picture, np.ones((side, side), np.uint8))
        return
    yield picture, picture
    # Glare round a symbol raises the decoder's threshold until the quiet zone counts as ink.
    stock = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, np.ones((_WIDEST_BARS_PX,) * 2, np.uint8))
    yield picture, cv2.divide(picture, stock, scale=255)
    soft = cv2.GaussianBlur(picture, (0, 0), _SAMPLES / 2)
    for gain in _MODULE_GAINS:
        yield picture, cv2.addWeighted(picture, 1 + gain, soft, -gain, 0)


def _placed(
    symbol: zxingcpp.Barcode,
    picture: Image,
    prepared: Image,
    to_label: Matrix,
    marking: Marking,
    linear: bool,
) -> Decoded:
    at = symbol.position
    points = [(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
    quad = project(to_label @ shifting(0.5, 0.5), points)
    # The decoder gives the middles of the outermost pixels.
    lines = bounds(points).grown(0.5, 0.5).moved(0.5, 0.5)
    is_data_bar = symbol.symbology == BarcodeFormat.DataBar
    if not linear:
        lines = _with_all_rows(picture, lines) if is_data_bar else lines
        return Decoded(symbol, marking, quad, bounds(project(to_label, lines.corners)), None, 0)
    left, top, right, bottom = map(round, lines)
    # A third of a UPC-A's bars run on between its digits.
    share = 0.6 if symbol.symbology == BarcodeFormat.EANUPC else 0.3
    first_row, end_row = _bar_rows(picture[:, left:right], top, bottom, share)
    bars = Box(left, first_row, right, end_row)
    elements = np.count_nonzero(np.diff(prepared[top, left:right] < 128)) + 1
    module = bars.width / elements / _USUAL_ELEMENT_MODULES
    to_upright = TRANSPOSE @ to_label if marking.ladder else to_label
    # The decoder leaves out DataBar's outer guards.
    whole = bars.grown(3 * module * is_data_bar, 0)
    if symbol.symbology == BarcodeFormat.EANUPC:
        whole = _with_guards(picture, bars, module * to_upright[0, 0] / to_upright[1, 1], module)
    return Decoded(
        symbol,
        marking,
        quad,
        bounds(project(to_label, whole.grown(0, 0.5).corners)),
        bounds(project(to_upright, bars.corners)),
        module * to_upright[0, 0],
    )


def _bar_rows(picture: Image, top: int, bottom: int, share: float) -> tuple[int, int]:
    """The first and end row of the bars, grown from the decoded rows while that share of the
    edges continues."""
    slopes = cv2.Sobel(picture, cv2.CV_32F, 1, 0, ksize=1)
    shared = np.einsum("ij,ij->i", slopes[1:], slopes[:-1])
    usual = np.median(shared[max(0, top - 1) : bottom])
    breaks = np.flatnonzero(np.r_[True, shared < share * usual, True])
    return int(breaks[breaks <= top + 1].max()), int(breaks[breaks >= bottom - 1].min())


def _with_all_rows(picture: Image, lines: Box) -> Box:
    """The box round a whole stacked DataBar, of which the decoder gives only some rows."""
    ink = (picture < crop(picture, lines).mean()).astype(np.uint8)
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, _WIDEST_BARS_PX), np.uint8))
    _, blocks, stats, _ = cv2.connectedComponentsWithStats(joined)
    left, top, width, height, _ = stats[np.unique(crop(blocks, lines)[crop(ink, lines) > 0])].T
    return Box(*map(float, (left.min(), top.min(), (left + width).max(), (top + height).max())))


def _with_guards(picture: Image, bars: Box, module_rows: float, module: float) -> Box:
    left, top, right, bottom = map(round, bars)
    threshold = picture[top : bottom + 1, left:right].mean()
    is_guard = (picture[:, [left + int(module / 2), right - 1 - int(module / 2)]] < threshold).all(
        axis=1
    )
    most = math.ceil(_GUARD_MODULES * module_rows)
    above, below = (
        int(np.cumprod(rows[:most]).sum()) for rows in (is_guard[:top][::-1], is_guard[bottom:])
    )
    return Box(left, top - above, right, bottom + below)
