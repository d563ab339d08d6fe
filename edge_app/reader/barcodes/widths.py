"""What the widths of bars and spaces say, by the rules of each linear symbology."""

from typing import NamedTuple

import numpy as np

from edge_app.reader.barcodes.grades import Values

# The elements before the first character, those of each, and those after the last.
_LAYOUTS = {"Code128": (0, 6, 1), "Code93": (0, 6, 1), "Code39": (0, 10, -1), "ITF": (4, 10, 3)}
# By the count of elements, where each digit of an EAN-13, an EAN-8 and a UPC-E starts.
_EAN_DIGITS = {59: np.r_[3:27:4, 32:56:4], 43: np.r_[3:19:4, 24:40:4], 33: np.r_[3:27:4]}
_MODULES_PER_CHARACTER = {"Code128": 11, "Code93": 9, "EANUPC": 7}
# The share of a character's width that parts narrow elements from wide ones.
_WIDE_SHARE = {"Code39": 1 / 8, "ITF": 7 / 64}


class Widths(NamedTuple):
    module: float
    decodability: Values
    """Of each scan: 1 for perfect widths, and 0 where one lies on a decoding threshold."""
    bar_growth: float | None


def has_rules(symbology: str) -> bool:
    return symbology in _MODULES_PER_CHARACTER or symbology in _WIDE_SHARE


def characters(symbology: str, count: int) -> Values | None:
    """The elements of each character, or None if no such symbol has `count` elements."""
    if symbology == "EANUPC":
        return _EAN_DIGITS[count][:, None] + np.arange(4) if count in _EAN_DIGITS else None
    if symbology not in _LAYOUTS:
        return None
    before, each, after = _LAYOUTS[symbology]
    if count < before + each + after or (count - before - after) % each:
        return None
    # The gap between two characters of Code 39 belongs to neither.
    return np.arange(before, count - after, each)[:, None] + np.arange(each + min(after, 0))


def measure_widths(symbology: str, widths: Values, elements: Values) -> Widths:
    """Measure the module width, the decodability and the bar growth.

    `widths` is scans x elements, from the first bar on. `elements` comes from `characters`.
    """
    grouped, is_bar = widths[:, elements], elements % 2 == 0
    totals = grouped.sum(axis=2, keepdims=True)
    if symbology in _WIDE_SHARE:
        return _two_widths(grouped, totals * _WIDE_SHARE[symbology], is_bar)
    per_character = _MODULES_PER_CHARACTER[symbology]
    modules = grouped * per_character / totals
    # From an edge to the next of its kind, which even growth does not change.
    pairs = modules[..., :-2] + modules[..., 1:-1]
    margins = 1 - 2 * np.abs(pairs - pairs.round()).max(axis=(1, 2))
    phases = np.exp(2j * np.pi * np.where(is_bar, modules, -modules).mean(axis=0))
    growth = float(np.angle(mean := phases.mean()) / (2 * np.pi))
    if symbology == "Code128":
        # Its bars add up to an even count of modules, give or take 1.75.
        margins = np.minimum(margins, 1 - 3 * abs(growth) / 1.75)
    if symbology == "EANUPC":
        margins = np.minimum(margins, _twin_margins(modules, pairs.round()))
    # Widths that scatter round the whole modules have no growth in common.
    return Widths(
        float(totals.mean()) / per_character, margins, growth if abs(mean) > 0.3 else None
    )


def _twin_margins(modules: Values, pairs: Values) -> Values:
    """A 1 has the edges of a 7, and a 2 those of an 8. Only their bars' widths tell them apart."""
    is_twin = np.isin(pairs, (3, 4)).all(axis=2)
    threshold = np.where(pairs[..., 0] == pairs[..., 1], 4, 3)
    # Each of the two bars is printed a thirteenth of a module away from the threshold.
    margins = np.abs(modules[..., 1::2].sum(axis=2) - threshold) / (15 / 13)
    return np.asarray(np.where(is_twin, margins, 1).min(axis=1))


def _two_widths(grouped: Values, threshold: Values, is_bar: Values) -> Widths:
    is_wide = grouped > threshold
    bar, space, wide = (
        (grouped * chosen).sum() / max(1, chosen.sum())
        for chosen in (~is_wide & is_bar, ~is_wide & ~is_bar, is_wide)
    )
    narrow = (bar + space) / 2
    margins = (grouped - threshold) / (np.where(is_wide, wide, narrow) - threshold)
    return Widths(float(narrow), margins.min(axis=(1, 2)).clip(0, 1), (bar - space) / 2 / narrow)
