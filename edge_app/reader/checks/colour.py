"""Stock, ink or a stain of the wrong colour, where both the photo and the camera have colour."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.checks.places import over_limit
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import Matrix, Points, Pyramid, crop
from edge_app.reader.images import has_colour
from edge_app.reader.ink import shrunk, spread
from edge_app.reader.register.golden import CELL_PX, golden_of
from edge_app.reader.template import Template

_WASHED = 0.35
"""Glare leaves at least this much of a colour."""
_TINT = 1.7
"""Light and white balance stray between blue and amber, and much less toward green or pink."""


def check(label: SeenLabel) -> Iterator[Flaw]:
    registration, limits = label.layout.registration, label.recipe.limits
    taught = _taught_cells(registration.template)
    if taught is None or not has_colour(label.picture):
        return
    picture = Pyramid(label.picture, registration.frame.warp)
    seen = _cells(picture, registration.to_frame, registration.template)
    taught = np.roll(taught, round(label.layout.top_shift / CELL_PX), axis=0)
    bare = cv2.erode(shrunk(label.bare, CELL_PX), np.ones((3, 3), np.uint8)) == 255
    if not bare.any():
        return
    stock, taught_stock = (np.median(each[bare][::4], axis=0) + 1 for each in (seen, taught))
    balance = stock / taught_stock / (stock.mean() / taught_stock.mean())
    blue, green, red = logs = np.log(balance)
    change = float(max(np.ptp(logs), _TINT * abs(green - (blue + red) / 2)))
    if change > limits.stock_colour:
        detail = "the stock has another colour"
        yield label.finding(
            Code.WRONG_COLOUR, detail, label.golden.label, change, limits.stock_colour
        )
        return
    text = np.zeros_like(bare)
    for box in label.layout.boxes:
        crop(text, box.scaled(1 / CELL_PX))[:] = True
    inked = text & bare & (shrunk(label.layout.expected, CELL_PX) > label.golden.level / 8)
    if inked.any():
        change = float(np.ptp(_ink_hue(seen, inked, stock) - _ink_hue(taught, inked, taught_stock)))
        if change > limits.ink_colour:
            detail = "the ink has another colour"
            yield label.finding(
                Code.WRONG_COLOUR, detail, label.golden.label, change, limits.ink_colour
            )
            return
    ours, theirs = _chroma(seen / balance, taught_stock), _chroma(taught, taught_stock)
    excess = np.maximum(_WASHED * ours - spread(theirs, 5), _WASHED * theirs - spread(ours, 5))
    scores = excess.max(axis=2) * bare
    most = np.maximum(limits.colour, label.tolerances("colour", CELL_PX))
    for box, score, limit in over_limit(scores, most, CELL_PX):
        yield label.finding(Code.WRONG_COLOUR, "the colour is not as taught", box, score, limit)


@lru_cache(maxsize=16)
def _taught_cells(template: Template) -> Image | None:
    reference = template.taught.reference
    return _cells(Pyramid(reference), np.eye(3), template) if reference.ndim == 3 else None


def _cells(picture: Pyramid, to_picture: Matrix, template: Template) -> Image:
    golden = golden_of(template)
    sample = picture.sample(to_picture, golden.canvas, golden.zoom / 2, rough=True)
    sample = ~sample if template.recipe.dark_stock else sample
    return cv2.blur(shrunk(sample, CELL_PX // 2).astype(np.float32), (2, 2))


def _ink_hue(cells: Image, inked: Image, stock: Points) -> Points:
    """How much the ink absorbs of each channel, relative to its strongest. Black is 1, 1, 1."""
    # Against the stock nearby, which glare lights just as it does the ink.
    taken = (spread(cells, 5) - cells)[inked].mean(axis=0) / stock
    return np.asarray(taken / max(taken.max(), 0.1))


def _chroma(cells: Image, stock: Points) -> Image:
    """How much bluer, redder, less blue and less red than green each cell is, for its light."""
    light = np.maximum(spread(cells.max(axis=2), 9), stock.max() / 2)
    tints = (cells[..., ::2] - cells[..., 1:2]) / light[..., None]
    return np.dstack([tints, -tints]).clip(0).astype(np.float32)
