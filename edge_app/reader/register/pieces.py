"""Small pieces of a golden template, each of which can say where it lies on a bent label.

A value or a barcode is smeared into a band, which says how high its line lies and no more, so that
nothing is ever drawn toward the taught value. Pieces are matched at half of the canvas's size.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, pairwise, product
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.geometry import Points, crop
from edge_app.reader.ink import darkness, shrunk
from edge_app.reader.register.blocks import TEXT_PX
from edge_app.reader.register.golden import Golden
from edge_app.reader.register.layout import Layout, row_shift_at

REACH_PX = 3 * TEXT_PX - 1
STEPS = np.arange(-REACH_PX, REACH_PX + 1, 2)
_MOST_PIECES = 160


class _Piece(NamedTuple):
    part: int
    """The number of its block. Numbers beyond the last block are those of the bands."""
    box: Box
    patch: Image


class Matches(NamedTuple):
    """One entry for each piece. Places and offsets are in the canvas's pixels."""

    places: Points
    """Where its middle would be if the label were flat."""
    parts: Points
    rows: Points
    """The same number for all print that closes up together."""
    slides: Points
    is_band: Points
    is_rule: Points
    scores: Image
    """Its correlation at each of the STEPS down and across."""


def match_pieces(layout: Layout) -> Matches | None:
    """Each is looked for round where its row has closed up to, and its block has slid to."""
    golden, pieces = layout.golden, _pieces(layout.golden)
    parts, bands = np.array([each.part for each in pieces], int), _bands(golden)
    if not (parts < len(golden.blocks)).any():
        return None
    slides = np.array([block.slide_px > 0 for block in golden.blocks] + [False] * len(bands))
    across = np.pad(layout.offsets[:, 0], (0, len(bands))) * slides
    down = [*layout.row_shifts, *(row_shift_at(layout, box) for box in bands)]
    moves = np.stack([across, down], axis=1)[parts] // 2 * 2
    border = REACH_PX + 2 * TEXT_PX + np.abs(moves).max()
    half, is_band = np.pad(_strokes(layout.grey), border // 2), parts >= len(golden.blocks)
    planes, scores = (half, _smeared(half)), []
    for piece, move, band in zip(pieces, (moves + border).tolist(), is_band.tolist(), strict=True):
        window = crop(planes[band], piece.box.moved(*move).grown(REACH_PX, REACH_PX).scaled(0.5))
        scores.append(cv2.matchTemplate(window, piece.patch, cv2.TM_CCOEFF_NORMED))
    taught = np.array([each.box.centre for each in pieces])
    rows = np.searchsorted(golden.closings, taught[:, 1]) + 100 * moves[:, 1]
    is_rule = np.isin(parts, [n for n, block in enumerate(golden.blocks) if block.is_a_line])
    return Matches(taught + moves, parts, rows, slides[parts], is_band, is_rule, np.array(scores))


@lru_cache(maxsize=8)
def _pieces(golden: Golden) -> list[_Piece]:
    """About two letters wide, or wider where there is much print."""
    strokes = _strokes(golden.grey)
    fixed, smeared = strokes * ~golden.varies[::2, ::2], _smeared(strokes)

    def cut(side: float) -> Iterator[_Piece]:
        for number, block in enumerate(golden.blocks):
            for tile in _tiles(block.box.grown(2, 4), side):
                own = crop(block.ink, tile.moved(-block.box.left, -block.box.top))
                # A speck or a stretch of grain matches somewhere by chance.
                if (block.is_text or block.is_rule) and own.any():
                    yield _Piece(number, tile, crop(fixed, tile.scaled(0.5)))
        for number, box in enumerate(_bands(golden), len(golden.blocks)):
            for tile in _tiles(box.grown(0, 5), side):
                yield _Piece(number, tile, crop(smeared, tile.scaled(0.5)))

    for side in count(2 * TEXT_PX - 2, TEXT_PX // 2):
        pieces = [each for each in cut(side) if _has_detail(each, golden.level)]
        if len(pieces) <= _MOST_PIECES or side > 8 * TEXT_PX:
            break
    return pieces


def _has_detail(piece: _Piece, level: float) -> bool:
    is_whole = 0 < 4 * piece.patch.size == piece.box.width * piece.box.height
    return is_whole and bool(piece.patch.std() > level / 20)


def _bands(golden: Golden) -> list[Box]:
    steady = (
        slot.box
        for slot in golden.slots
        if not (slot.is_optional or slot.is_turned or slot.has_room)
    )
    return [*steady, *golden.symbols.values()]


def _tiles(box: Box, side: float) -> Iterator[Box]:
    """Their sides are even. A line of small print is not cut along its length."""
    xs, ys = (
        np.linspace(start, end, max(1, round((end - start) / length)) + 1) // 2 * 2
        for start, end, length in ((box.left, box.right, side), (box.top, box.bottom, 1.2 * side))
    )
    for (left, right), (top, bottom) in product(pairwise(xs.tolist()), pairwise(ys.tolist())):
        yield Box(left, top, right, bottom)


def _strokes(grey: Image) -> Image:
    """At half the size, and with no shade or edge of the stock."""
    return cv2.GaussianBlur(darkness(shrunk(grey, 2), 0.8 * TEXT_PX), (5, 5), 0.7)


def _smeared(half: Image) -> Image:
    return cv2.blur(half, (TEXT_PX, 1))
