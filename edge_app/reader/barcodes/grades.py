"""What the two grading methods share: the scale from 0 to 4, and when a picture is too coarse."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edge_app.label.barcodes import Caveat, Parameter, Quality

Values = NDArray[Any]
Scale = tuple[float, float, float, float]
"""The values that earn the grades 1, 2, 3 and 4."""

CONTRAST: Scale = (0.20, 0.40, 0.55, 0.70)
MARGIN: Scale = (0.25, 0.37, 0.50, 0.62)
"""Of decodability, and of unused error correction."""
_FEWEST_PX_PER_MODULE = 2.0
# How far glare and shade move the two colours over a symbol, as shares of its contrast. Beyond
# that, a part has lost its print.
_UNEVEN_LIGHT = (0.25, 0.75)


def grade(values: ArrayLike, scale: Scale) -> Values:
    """The grade of each value, interpolated. It reaches 0 one step beyond grade 1."""
    steps, order = (2 * scale[0] - scale[1], *scale), 1 if scale[3] > scale[0] else -1
    return np.asarray(np.interp(np.asarray(values), steps[::order], (0, 1, 2, 3, 4)[::order]))


def edge_width(reflectances: Values, samples_per_module: float) -> float:
    """The width in modules of a light-to-dark edge, from the sharpest edges in these rows."""
    slopes = np.abs(np.diff(reflectances)).ravel()
    steep = np.partition(slopes, rank := len(slopes) * 49 // 50)[rank]
    return float(np.ptp(reflectances) / max(steep, 1e-6) / samples_per_module)


def caveat(px_per_module: float, is_blurred: bool, light: Values, dark: Values) -> Caveat | None:
    """Why the picture is too poor to grade the print, or None.

    `light` and `dark` are the extremes of the reflectance in each part of the symbol.
    """
    contrast = light.max() - dark.min()
    if px_per_module < _FEWEST_PX_PER_MODULE:
        return "too_few_pixels"
    if is_blurred:
        return "blur"
    spread = (np.ptp(light) + np.ptp(dark)) / max(contrast, 1e-6)
    return "uneven_light" if _UNEVEN_LIGHT[0] < spread < _UNEVEN_LIGHT[1] else None


def quality(
    overall: float,
    parameters: Mapping[Parameter, tuple[float, float]],
    bar_growth: float | None = None,
    px_per_module: float | None = None,
    caveat: Caveat | None = None,
) -> Quality:
    """Build the rounded result. `parameters` holds each one's measured value and its grade."""
    return Quality(
        overall=round(float(overall), 1),
        grades={name: round(float(pair[1]), 1) for name, pair in parameters.items()},
        measured={name: round(float(pair[0]), 3) for name, pair in parameters.items()},
        bar_growth=None if bar_growth is None else round(float(bar_growth), 2),
        px_per_module=px_per_module and round(px_per_module, 1),
        caveat=caveat,
    )
