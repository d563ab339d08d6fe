"""Finding each block of the golden template on a registered label.

Print moves in blocks: it drifts on the stock, a unit follows a value that grew, a centred line
spreads, and rows close up over an optional line. Boxes are in the golden template's canvas.
"""

import math
from bisect import bisect
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import cv2
import numpy as np

from edge_app.label.base import Box, Image, Point
from edge_app.reader.geometry import Points, crop, project
from edge_app.reader.ink import printed_ink, shrunk
from edge_app.reader.register.bend import cell_centres
from edge_app.reader.register.blocks import TEXT_PX, Block
from edge_app.reader.register.flat import Registration
from edge_app.reader.register.golden import CELL_PX, Golden, golden_of, on_one_row

_WANDER_PX = 8
_DRIFT_PX = 2 * TEXT_PX
_LONGEST_CLOSING_PX = 5 * TEXT_PX
"""Up to where rows are looked for when the recipe cannot yet say which close up."""
_COST_PER_PX = 0.0015
"""Of two matches that are nearly as good, the nearer is meant."""
_COST_OF_CLOSING = 0.25
_FOUND = 0.5
STEADY = 0.7
"""The correlation of a block that surely lies where it was found."""


@dataclass(frozen=True)
class Layout:
    registration: Registration
    golden: Golden
    grey: Image
    ink: Image
    stock: Image
    """The seen label's, on the canvas."""
    offsets: Points
    """Of each block from its taught place."""
    row_shifts: Points
    """The part of that which is due to rows closing up."""
    scores: Points

    @cached_property
    def fit(self) -> float:
        """The correlation of the fixed print with the seen print, from 0 to 1."""
        weights = [
            np.sqrt(block.ink.sum()) / (1 if block.is_text else 5) for block in self.golden.blocks
        ]
        return float(np.average(self.scores.clip(0), weights=weights)) if weights else 0

    @cached_property
    def boxes(self) -> list[Box]:
        pairs = zip(self.golden.blocks, self.offsets.tolist(), strict=True)
        return [block.box.moved(*offset) for block, offset in pairs]

    @cached_property
    def expected(self) -> Image:
        """The fixed ink of a good label whose blocks lie as these do."""
        ink = np.roll(self.golden.faint, self.top_shift, axis=0)
        for block, box in zip(self.golden.blocks, self.boxes, strict=True):
            under = crop(ink, box)
            if under.shape == block.ink.shape:
                np.maximum(under, block.ink, out=under)
        return ink

    @property
    def as_seen(self) -> Image:
        """The grey picture, not in the negative."""
        return ~self.grey if self.golden.is_inverted else self.grey

    @cached_property
    def in_view(self) -> Image:
        """A mask of the part of the canvas that the frame shows."""
        frame, (rows, columns) = self.registration.frame, self.ink.shape
        cells = cell_centres(self.golden.canvas, rows // CELL_PX, columns // CELL_PX)
        pixels = frame.in_pixels(project(self.registration.to_frame, cells).reshape(cells.shape))
        inside = np.minimum(pixels, frame.image.shape[1::-1] - pixels).min(axis=2)
        return cv2.compare(
            cv2.resize(inside.astype(np.float32), (columns, rows)), np.zeros(1), cv2.CMP_GT
        )

    @property
    def known(self) -> Box:
        """The part of the canvas for which the reference says what is printed."""
        return self.golden.label.moved(0, self.top_shift).grown(
            -self.golden.rim_px, -self.golden.rim_px
        )

    @property
    def top_shift(self) -> int:
        """The top row's shift, which is not 0 if the registration followed the rows that moved."""
        return int(self.row_shifts[0]) if len(self.row_shifts) else 0


def offset_at(layout: Layout, box: Box) -> Point:
    """How far print in a box has moved: as the block that it follows, or the nearest steady one."""
    leader, by_distance, _ = _nearby(layout.golden, box)
    if not by_distance:
        return 0, 0
    steady = (index for index in by_distance if layout.scores[index] >= STEADY)
    nearest = next(steady, by_distance[0]) if leader is None else leader
    x, y = layout.offsets[nearest].tolist()
    if leader is None and layout.golden.blocks[nearest].slide_px:
        x = 0
    # An optional line may lie between the two.
    return x, y + row_shift_at(layout, box) - int(layout.row_shifts[nearest])


def row_shift_at(layout: Layout, box: Box) -> int:
    leader, by_distance, level = _nearby(layout.golden, box)
    row = (
        leader
        if leader in level
        else next(each for each in by_distance if each in level or not level)
    )
    return int(layout.row_shifts[row])


@lru_cache(maxsize=512)
def _nearby(golden: Golden, box: Box) -> tuple[int | None, list[int], list[int]]:
    """The block that a box follows, all blocks from the nearest on, and those that close up as it
    does."""
    boxes, cuts = [block.box for block in golden.blocks], golden.closings

    def away(index: int) -> float:
        # Rows below may have closed up, so print that is level with it says more.
        other = boxes[index]
        return math.hypot(max(0, -other.overlap_x(box)) / 4, other.centre[1] - box.centre[1])

    order = sorted(range(len(boxes)), key=away)
    before = (i for i in order if not golden.blocks[i].is_rule and boxes[i].left < box.left)
    part = bisect(cuts, box.centre[1] - 1)
    level = [i for i, other in enumerate(boxes) if bisect(cuts, other.centre[1]) == part]
    return next((i for i in before if golden.may_push(boxes[i], box)), None), order, level


def find_layout(registration: Registration) -> Layout:
    """Match each block near its taught place."""
    template = registration.template
    golden, recipe = golden_of(template), template.recipe
    grey = registration.frame.sample(registration.to_frame, golden.canvas, golden.zoom)
    ink, stock = printed_ink(grey, TEXT_PX, golden.panels)
    # The registration may have held either the rows that moved or those that stayed.
    rise = round(1.5 * sum(zone.closes_up_px for zone in recipe.zones) * golden.zoom)
    rise = max(rise, _DRIFT_PX, _LONGEST_CLOSING_PX * template.any_row_may_close)
    reach = _WANDER_PX, _WANDER_PX + rise
    border = max(reach) + max((block.slide_px for block in golden.blocks), default=0) + 2
    padded = np.pad(ink, border)
    pairs = zip(golden.blocks, golden.patches, strict=True)
    matches = [_match(padded, border, block, patch, *reach) for block, patch in pairs]
    shifts = (
        _row_shifts(golden, matches, template.any_row_may_close) if matches else np.zeros(0, int)
    )
    found = np.array(list(map(_best, matches, shifts.tolist()))).reshape(-1, 3)
    offsets, scores = found[:, :2].astype(int), found[:, 2]
    _put_back(golden.blocks, offsets, scores, shifts)
    return Layout(registration, golden, grey, ink, stock, offsets, shifts, scores)


def _match(
    padded: Image, border: int, block: Block, patch: Image, reach_x: int, reach_y: int
) -> Image:
    """The block's correlation at every offset within reach."""
    reach_x += block.slide_px
    window = crop(padded, block.window.moved(border, border).grown(reach_x, reach_y))
    scores = cv2.matchTemplate(shrunk(window, block.shrink), patch, cv2.TM_CCOEFF_NORMED)
    if block.shrink == 1:
        return scores
    to_fine = np.diag([block.shrink, block.shrink, 1.0])[:2]
    size = 2 * reach_x + 1, 2 * reach_y + 1
    return cv2.warpAffine(scores, to_fine, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)


def _row_shifts(golden: Golden, matches: list[Image], any_may_close: bool) -> Points:
    """The best shift up or down of each block, by the Viterbi algorithm.

    Rows close up over an optional line, and an overprint drifts within the gaps round it. No row
    passes another, so swapped captions are not found.
    """
    worth = np.array([match.max(axis=1) for match in matches]).clip(_FOUND) - _FOUND
    worth = cv2.blur(cv2.dilate(worth, np.ones((1, 5), np.uint8)), (5, 1))
    worth *= np.array([[min(block.box.width / TEXT_PX, 8)] for block in golden.blocks])
    places = np.arange(worth.shape[1])
    shifts, steps = places - len(places) // 2, places[:, None] - places
    worth -= _COST_PER_PX * np.abs(shifts)
    total, sources = worth[0], []
    boxes = [block.box for block in golden.blocks]
    for own, (above, below) in zip(worth[1:], pairwise(boxes), strict=True):
        sources.append(places)
        is_cut = any(above.centre[1] < cut <= below.centre[1] for cut in golden.closings)
        gap = below.top - above.bottom + 4
        up, down = (math.inf, 0) if is_cut or any_may_close else (gap, _DRIFT_PX)
        if up > 0:
            cost = _COST_OF_CLOSING * (1 if is_cut else 3 if any_may_close else 8) * (steps != 0)
            # Small steps would follow a wrong scale, and so keep it from being mended.
            is_a_step = (steps == 0) | (np.abs(steps) > _WANDER_PX) | is_cut
            ways = np.where(is_a_step & (steps >= -up) & (steps <= down), total - cost, -np.inf)
            sources[-1], total = ways.argmax(axis=1), ways.max(axis=1)
        total = total + own
    path = [int(total.argmax())]
    for source in sources[::-1]:
        path.append(int(source[path[-1]]))
    return np.asarray(shifts[path[::-1]])


def _best(match: Image, shift: int) -> tuple[int, int, float]:
    reach_y, reach_x = np.array(match.shape) // 2
    top = max(reach_y + shift - _WANDER_PX, 0)
    near = match[top : reach_y + shift + _WANDER_PX + 1]
    ys, xs = np.ogrid[top - reach_y : top - reach_y + len(near), -reach_x : reach_x + 1]
    worth = near - _COST_PER_PX * (np.abs(xs) + 4 * np.abs(ys - shift))
    y, x = np.unravel_index(worth.argmax(), worth.shape)
    return int(xs[0, x]), int(ys[y, 0]), float(near[y, x])


def _put_back(blocks: list[Block], offsets: Points, scores: Points, shifts: Points) -> None:
    """Reset the offset of each block that was not found, or was found beyond its neighbour."""
    boxes = [
        block.box.moved(*offset) for block, offset in zip(blocks, offsets.tolist(), strict=True)
    ]
    sliding = [index for index, block in enumerate(blocks) if block.slide_px]
    for first in sliding:
        for second in sliding:
            a, b = blocks[first].box, blocks[second].box
            if (
                on_one_row(a, b)
                and a.right <= b.left
                and boxes[first].right > boxes[second].left + _WANDER_PX
            ):
                scores[first if scores[first] < scores[second] else second] = 0
    # A speck or a stretch of shade matches somewhere by chance.
    lost = scores < [_FOUND if block.is_text and block.slide_px else STEADY for block in blocks]
    # And a rule matches anywhere along itself.
    lines = [(b.is_a_line, b.box.width > b.box.height) for b in blocks]
    along = np.array([(line and level, line and not level) for line, level in lines], bool)
    taught = np.stack([np.zeros_like(shifts), shifts], axis=1)
    np.copyto(offsets, taught, where=lost[:, None] | along.reshape(-1, 2))
