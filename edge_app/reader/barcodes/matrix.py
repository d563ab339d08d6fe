"""A two-dimensional symbol's quality from its modules, by the method of ISO/IEC 15415."""

from collections.abc import Iterator, Mapping
from typing import Any

import cv2
import numpy as np
import zxingcpp

from edge_app.label.barcodes import Marking, Parameter, Quality
from edge_app.label.base import Box
from edge_app.reader.barcodes.grades import (
    CONTRAST,
    MARGIN,
    Scale,
    Values,
    caveat,
    edge_width,
    grade,
    quality,
)
from edge_app.reader.geometry import Matrix, Points, Pyramid, box_to_quad, side_lengths

_WIDEST_EDGE = 0.95
"""In modules. With wider edges, flawless modules lose their grade to the blur."""
_SAMPLES = 5
"""To a module."""
_RIM = 2
"""Modules sampled round the symbol. The first is its quiet zone."""
_MODULATION: Scale = (0.20, 0.30, 0.40, 0.50)
_AXIAL: Scale = (0.12, 0.10, 0.08, 0.06)
_GRID: Scale = (0.75, 0.63, 0.50, 0.38)
# The share of a fixed pattern's modules that are wrong.
_SIDE_DAMAGE: Scale = (0.17, 0.13, 0.09, 0)
_TIMING_DAMAGE: Scale = (0.14, 0.11, 0.07, 0)
_FINDER_DAMAGE: Scale = (3 / 81, 2 / 81, 1 / 81, 0)
# About what share of the codewords correct errors, by QR Code's level, and in other symbols.
_CORRECTING = {"L": 0.2, "M": 0.37, "Q": 0.55, "H": 0.65}
_USUALLY_CORRECTING = 0.35


def grade_matrix(
    frame: Pyramid,
    to_frame: Matrix,
    quad: Points,
    shape: tuple[int, int],
    symbology: str,
    marking: Marking,
    extra: Mapping[str, Any],
) -> Quality:
    """Grade a symbol. `quad` starts at its own top left, and `shape` is its rows and columns."""
    rows, columns = shape
    grid = Box(0, 0, columns, rows)
    grey = frame.sample(to_frame @ box_to_quad(grid, quad), grid.grown(_RIM, _RIM), _SAMPLES)
    grey = ~grey if marking.inverse else grey
    if marking.dotted:
        grey = cv2.erode(grey, np.ones((3, 3), np.uint8))
    picture = grey.astype(np.float32) / 255
    (xs, x_growth), (ys, y_growth) = _grid_lines(picture, columns), _grid_lines(picture.T, rows)
    middles = slice(_RIM * _SAMPLES + _SAMPLES // 2, -_RIM * _SAMPLES, _SAMPLES)
    edge = max(edge_width(lines[middles], _SAMPLES) for lines in (picture, picture.T))
    modules = _modules(picture, xs, ys, edge)
    contrast = max(float(np.ptp(modules)), 1e-6)
    margins = (2 * modules - modules.max() - modules.min()) / contrast
    width, height = side_lengths(quad)
    across, down = (
        side * (lines[:, -1] - lines[:, 0]).mean() / count**2
        for side, lines, count in ((width, xs, columns), (height, ys, rows))
    )
    axial = abs(across - down) / ((across + down) / 2)
    off_grid = float(np.hypot(_off_grid(xs), _off_grid(ys)))
    unused = _unused_error_correction(margins, extra.get("UEC", 1.0))
    # A codeword is taken to be a block of eight modules, and is as good as the worst of them.
    blocks = np.abs(margins[1 : 1 + rows // 4 * 4, 1 : 1 + columns // 2 * 2])
    codewords = blocks.reshape(rows // 4, 4, -1, 2).min(axis=(1, 3))
    correcting = _CORRECTING.get(extra.get("ECLevel", ""), _USUALLY_CORRECTING)
    modulation = _overlaid(codewords, tuple((unused - np.array(MARGIN)) * correcting))
    parameters: dict[Parameter, tuple[float, float]] = {
        "contrast": (contrast, float(grade(contrast, CONTRAST))),
        "modulation": (codewords.min(), modulation),
        "axial_nonuniformity": (axial, float(grade(axial, _AXIAL))),
        "grid_nonuniformity": (off_grid, float(grade(off_grid, _GRID))),
        "unused_error_correction": (unused, float(grade(unused, MARGIN))),
    }
    if patterns := list(_fixed_patterns(symbology, margins)):
        parameters["fixed_pattern_damage"] = (
            sum((pattern < 0).sum() for pattern, _ in patterns),
            min(_overlaid(pattern, scale) for pattern, scale in patterns),
        )
    in_frame = side_lengths(cv2.perspectiveTransform(quad[None], to_frame)[0])
    px = min(in_frame[0] / columns, in_frame[1] / rows)
    parts = modules[1 : 1 + rows // 3 * 3, 1 : 1 + columns // 3 * 3].reshape(3, rows // 3, 3, -1)
    extremes = parts.max(axis=(1, 3)), parts.min(axis=(1, 3))
    return quality(
        min(each for _, each in parameters.values()),
        parameters,
        (x_growth + y_growth) / 2 - marking.dotted * 2 / _SAMPLES,
        px,
        caveat(px, edge > _WIDEST_EDGE, *extremes),
    )


def _unused_error_correction(margins: Values, decoders: float) -> float:
    """The decoder's grid is rougher than ours, and may have spent some on its own slips."""
    if decoders >= 1:
        return decoders
    modules = np.pad(np.where(margins[1:-1, 1:-1] > 0, 255, 0), _RIM, constant_values=255)
    symbol = zxingcpp.read_barcode(modules.astype(np.uint8).repeat(3, 0).repeat(3, 1), is_pure=True)
    extra = symbol.extra if symbol and isinstance(symbol.extra, dict) else {}
    return float(max(decoders, extra.get("UEC", 0)))


def grade_stacked(picture: Values, extra: Mapping[str, Any]) -> Quality:
    """Grade a PDF417 or stacked DataBar, whose modules the decoder does not locate."""
    contrast = float(np.ptp(np.percentile(picture[::2, ::2], (2, 98)))) / 255
    parameters: dict[Parameter, tuple[float, float]] = {
        "contrast": (contrast, float(grade(contrast, CONTRAST)))
    }
    if "UEC" in extra:
        parameters["unused_error_correction"] = extra["UEC"], float(grade(extra["UEC"], MARGIN))
    return quality(min(each for _, each in parameters.values()), parameters)


def _grid_lines(picture: Values, count: int) -> tuple[Values, float]:
    """Where the lines between columns are in the upper and in the lower half, and how much dark
    modules have grown, in modules. Both come from the phase of the edges within a module."""
    start, half = _RIM * _SAMPLES - 1, _SAMPLES // 2
    slopes = np.diff(picture[: len(picture) // 2 * 2, start - half : half - start])
    turn = np.exp(2j * np.pi * np.arange(-half, half + 1) / _SAMPLES)
    into_light, into_dark = (
        (side**2).reshape(2, -1, count + 1, _SAMPLES).sum(axis=1) @ turn
        for side in (np.maximum(slopes, 0), np.minimum(slopes, 0))
    )
    growth = np.angle((into_light * into_dark.conj()).sum())
    phases = into_light * np.exp(-0.5j * growth) + into_dark * np.exp(0.5j * growth)
    # A line with few edges on it follows its neighbours.
    steady = np.array([np.convolve(row, (0.2, 1, 0.2), "same") for row in phases])
    steps = np.angle(steady[:, 1:] * steady[:, :-1].conj())
    shifts = np.hstack([np.angle(steady[:, :1]), steps]).cumsum(axis=1) / (2 * np.pi)
    shifts -= shifts.mean(axis=1, keepdims=True).round()
    return np.arange(count + 1) + shifts, growth / (2 * np.pi)


def _off_grid(lines: Values) -> float:
    first, last = lines[:, :1], lines[:, -1:]
    even = first + (last - first) * np.arange(lines.shape[1]) / (lines.shape[1] - 1)
    return float(np.abs(lines - even).max())


def _centres(lines: Values, count: int) -> Values:
    """The modules' centres in each of `count` rows, in samples, with one more at each end."""
    lines = np.hstack([lines[:, :1] - 1, lines, lines[:, -1:] + 1])
    upper, lower = ((lines[:, 1:] + lines[:, :-1]) / 2 + _RIM) * _SAMPLES
    down = (2 * np.arange(count) + 1) / count - 0.5
    return np.asarray(upper + down[:, None] * (lower - upper), np.float32)


def _modules(picture: Values, xs: Values, ys: Values, edge: float) -> Values:
    """Each module's reflectance, the quiet zone's too, through an aperture of 0.8 modules."""
    x, y = _centres(xs, ys.shape[1] + 1), _centres(ys, xs.shape[1] + 1).T
    # The sampling and the camera's own blur are part of the aperture.
    rim = float(np.clip((0.8 - edge) / 0.4, 0, 1))
    aperture = np.array([rim, 1, rim]) / (1 + 2 * rim)
    seen = cv2.sepFilter2D(picture, -1, aperture, aperture)
    return cv2.remap(seen, x - 0.5, y - 0.5, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _overlaid(margins: Values, allowed: tuple[float, ...]) -> float:
    """The best grade to be had by giving up the worst of these, where `allowed` is the share
    that may be given up at each grade."""
    ordered = np.sort(margins, axis=None)
    one, two, three, four = allowed
    spared = grade(np.arange(len(ordered)) / len(ordered), (one, two, three, four))
    return float(np.minimum(grade(ordered, _MODULATION), spared).max())


def _fixed_patterns(symbology: str, margins: Values) -> Iterator[tuple[Values, Scale]]:
    """The margins of each pattern's modules, negative where one has the wrong colour."""
    symbol = margins[1:-1, 1:-1]
    if symbology == "DataMatrix":
        quiet = margins[0], margins[-1], margins[:, 0], margins[:, -1]
        clocks = _from_dark(symbol[0]), _from_dark(symbol[::-1, -1])
        for side in (-symbol[:, 0], -symbol[-1], *clocks, *quiet):
            yield side, _SIDE_DAMAGE
    elif symbology == "QRCode":
        rings = np.abs(np.mgrid[-4:5, -4:5]).max(axis=0)
        finder = np.where((rings == 2) | (rings == 4), 1, -1)
        for corner in (margins[:9, :9], margins[:9, -9:], margins[-9:, :9]):
            yield corner * finder, _FINDER_DAMAGE
        for timing in (symbol[6, 8:-8], symbol[8:-8, 6]):
            yield _from_dark(timing), _TIMING_DAMAGE


def _from_dark(track: Values) -> Values:
    return np.asarray(track * np.where(np.arange(len(track)) % 2, 1, -1))
