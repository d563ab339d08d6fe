"""A linear symbol's quality from ten scan profiles, by the method of ISO/IEC 15416."""

from collections import Counter

import cv2
import numpy as np

from edge_app.label.barcodes import Parameter, Quality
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
from edge_app.reader.barcodes.widths import characters, has_rules, measure_widths
from edge_app.reader.geometry import Matrix, Pyramid, project, shifting, side_lengths

_SCANS = 10
_PARTS = 5
_SAMPLES = 12
"""To a module."""
_APERTURE = 0.5
"""Its diameter in modules, as 6 mil is to a retail symbol of the usual size."""
_LEAST_BLUR = 0.04
_WIDEST_EDGE = 0.85
"""In modules. With wider edges, flawless narrow bars lose their grade to the blur."""
_MODULATION: Scale = (0.40, 0.50, 0.60, 0.70)
_DEFECTS: Scale = (0.30, 0.25, 0.20, 0.15)
_QUIET_SHARE: Scale = (0.65, 0.75, 0.85, 0.95)
_QUIET_MODULES = {"EAN13": (11, 7), "ISBN": (11, 7), "UPCA": (9, 9), "EAN8": (7, 7), "UPCE": (9, 7)}


def quiet_modules(format: str, content: str) -> tuple[int, int]:
    """Before and after a symbol. The decoder gives a UPC-A as an EAN-13 that starts with 0."""
    format = "UPCA" if format == "EAN13" and content.startswith("0") else format
    return _QUIET_MODULES.get(format, (0, 0) if format.startswith("DataBar") else (10, 10))


def grade_linear(
    frame: Pyramid,
    to_frame: Matrix,
    box: Box,
    module: float,
    symbology: str,
    quiet: tuple[int, int],
    inverse: bool,
) -> Quality:
    """Grade the bars that stand upright in `box` and read from the left. `module` is a guess."""
    rim = round((1.3 * max(quiet) + 3) * _SAMPLES)
    px = side_lengths(project(to_frame, box.corners))[0] / box.width * module
    scans = _scans(frame, to_frame, box.grown(rim * module / _SAMPLES, 0), module)
    inside = slice(rim - 2 * _SAMPLES, scans.shape[1] - rim + 2 * _SAMPLES)
    light = scans[:, inside]
    lightest, darkest = light.max(axis=1), light.min(axis=1)
    contrast = np.maximum(lightest - darkest, 1e-6)
    ratio = darkest / np.maximum(lightest, 1e-6)
    # From here on the global threshold is 0, and bars are below it.
    scans = (scans - (lightest + darkest)[:, None] / 2) * (-1 if inverse else 1)
    is_edge = np.diff(scans < 0)
    counts = np.array([np.count_nonzero(row) - 1 for row in is_edge[:, inside]])
    tally = Counter(counts.tolist())
    count = max(tally, key=lambda n: (characters(symbology, n) is not None, tally[n]))
    elements, alike = characters(symbology, count), counts == count
    decodes = alike & (count > 0) & (elements is not None or not has_rules(symbology))
    parameters: dict[Parameter, tuple[Values, Values]] = {
        "decode": (decodes, 4.0 * decodes),
        "contrast": (contrast, grade(contrast, CONTRAST)),
        "minimum_reflectance": (ratio, 4.0 * (ratio <= 0.5)),
    }
    worst = np.min([grades for _, grades in parameters.values()], axis=0)
    samples, growth = float(_SAMPLES), None
    if count > 0:
        edges = np.array([row.nonzero()[0] for row in is_edge[alike, inside]]) + inside.start + 1
        clear = _quiet_zones(is_edge[alike], edges, inside)
        limits = np.minimum(clear, np.maximum(quiet, 1) * _SAMPLES) * (-1, 1) + edges[:, [0, -1]]
        steps, flaws, places = _elements(scans[alike], edges, limits)
        least, flaw = steps.min(axis=1), flaws.max(axis=1) / contrast[alike]
        found: dict[Parameter, tuple[Values, Values]] = {
            "edge_contrast": (least, 4.0 * (least >= 0.15)),
            "modulation": (least / contrast[alike], grade(least / contrast[alike], _MODULATION)),
            "defects": (flaw, grade(flaw, _DEFECTS)),
        }
        if elements is not None:
            samples, margins, growth = measure_widths(symbology, np.diff(places), elements)
            found["decodability"] = margins, grade(margins, MARGIN)
        if any(quiet):
            zones = np.minimum(clear / samples, quiet)
            side = (zones / quiet).mean(axis=0).argmin()
            found["quiet_zone"] = zones[:, side], grade((zones / quiet).min(axis=1), _QUIET_SHARE)
        worst[alike] = np.min([worst[alike], *(grades for _, grades in found.values())], axis=0)
        parameters |= found
    px, parts = px * samples / _SAMPLES, np.arange(_PARTS) * light.shape[1] // _PARTS
    extremes = (
        each.reduceat(light, parts, axis=1).mean(axis=0) for each in (np.maximum, np.minimum)
    )
    return quality(
        worst.mean(),
        {name: (v.sum() / len(v), g.sum() / len(g)) for name, (v, g) in parameters.items()},
        growth,
        px,
        caveat(px, edge_width(light[1::4], samples) > _WIDEST_EDGE, *extremes),
    )


def _scans(frame: Pyramid, to_frame: Matrix, box: Box, module: float) -> Values:
    """Reflectances from 10% to 90% of the height. The camera's own blur is part of the aperture."""
    step, pitch = module / _SAMPLES, 0.8 * box.height / (_SCANS - 1)
    top, size = box.top + 0.1 * box.height - pitch / 2, Box(0, 0, box.width / step, _SCANS)

    def sample(down: float, cubic: bool) -> Values:
        to_plane = shifting(box.left, top + down * module) @ np.diag([step, pitch, 1])
        return frame.sample(to_frame @ to_plane, size, cubic=cubic).astype(np.float32) / 255

    # Straight lines between pixels would flatten thin bars. Curves must not overshoot.
    plain = sample(0, False)
    near = np.ones((1, _SAMPLES + 1), np.uint8)
    curves = np.mean([sample(down * _APERTURE, True) for down in (-1 / 2, 1 / 2)], axis=0)
    scans = curves.clip(cv2.erode(plain, near), cv2.dilate(plain, near))
    # An edge is about 2.5 deviations of its blur wide, and a round aperture 4.
    lacking = (_APERTURE / 4) ** 2 - (edge_width(scans[1::4], _SAMPLES) / 2.5) ** 2
    deviation = _SAMPLES * max(lacking, _LEAST_BLUR**2) ** 0.5
    return np.asarray(cv2.GaussianBlur(scans, (0, 1), deviation))


def _quiet_zones(is_edge: Values, edges: Values, inside: slice) -> Values:
    """How many samples are clear before and after the symbol, in each scan."""
    before, after = is_edge[:, inside.start - 1 :: -1].copy(), is_edge[:, inside.stop :].copy()
    before[:, -1] = after[:, -1] = True
    start, stop = inside.start - before.argmax(axis=1), inside.stop + after.argmax(axis=1) + 1
    return np.stack([edges[:, 0] - start, stop - edges[:, -1]], axis=1)


def _elements(scans: Values, edges: Values, limits: Values) -> tuple[Values, Values, Values]:
    """Each edge's contrast, each element's non-uniformity, and each edge's exact place."""
    rows = np.arange(len(scans))[:, None] * scans.shape[1]
    bounds = np.hstack([limits[:, :1], edges, limits[:, 1:]]) + rows
    flat = scans.ravel()
    # A void in a bar and a spot in a space are both a dip toward the threshold.
    depth = np.abs(flat)
    falls, is_dip = depth[1:] < depth[:-1], np.zeros(len(flat), bool)
    is_dip[1:-1] = falls[:-1] & ~falls[1:] & (flat[:-2] * flat[2:] > 0)
    extreme, dip = (
        reduce.reduceat(values, bounds.ravel()).reshape(bounds.shape)[:, :-1]
        for reduce, values in ((np.maximum, depth), (np.minimum, np.where(is_dip, depth, np.inf)))
    )
    before, after = flat[edges + rows - 1], flat[edges + rows]
    midway = np.sign(before) * (extreme[:, :-1] - extreme[:, 1:]) / 2
    places = edges + ((midway - before) / (after - before)).clip(-_SAMPLES / 2, _SAMPLES / 2)
    return extreme[:, :-1] + extreme[:, 1:], np.maximum(extreme - dip, 0), places
