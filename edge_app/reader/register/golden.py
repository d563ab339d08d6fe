"""The golden template: a reference's fixed ink in blocks, and the slots of what varies.

It is drawn on a canvas that holds the label and a margin, at a zoom that makes small print
`TEXT_PX` high. Boxes here are in the canvas's pixels.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.recipe import FieldSpec, Zone
from edge_app.reader.geometry import crop, mapped, project, scaling, shifting
from edge_app.reader.ink import (
    FAINTEST_INK,
    INKED,
    printed_ink,
    quantile,
    runs_of,
    shrunk,
    spread,
)
from edge_app.reader.register.blocks import TEXT_PX, Block, cut_blocks, rules_in
from edge_app.reader.register.solids import reference_ink
from edge_app.reader.template import Template

CELL_PX = 8
"""The canvas is an even number of cells, and what varies slowly is worked out once a cell."""
_MOST_PIXELS = 700_000
_MARGIN = 0.05
_RIM = 0.01
"""Both of the label's long side. The rim may show the carton, so only text is compared there."""
_CHAIN_GAP = 2.5
"""In text heights. Print that is nearer than this on a row may be pushed along by a value."""
_WIDEST_BLANK = 1.7
"""In its heights. A blank that a character would fill must not end a value."""


@dataclass(frozen=True, eq=False)
class Slot:
    """The place of a field or of variable print."""

    part: FieldSpec | Zone
    name: str | None
    box: Box
    growth_px: float
    """How much wider or narrower its print may be."""
    widest_blank_px: float
    """What lies beyond a wider one is other print."""
    ink: Image

    @property
    def is_turned(self) -> bool:
        return isinstance(self.part, FieldSpec) and self.part.turns > 0

    @property
    def is_inverse(self) -> bool:
        return isinstance(self.part, FieldSpec) and self.part.inverse

    @property
    def has_room(self) -> bool:
        return isinstance(self.part, FieldSpec) and self.part.room is not None

    @property
    def is_optional(self) -> bool:
        return isinstance(self.part, Zone) and self.part.optional

    def along(self, box: Box) -> Box:
        """Transpose a box if the slot is turned, so that its print runs along x. Its own
        inverse."""
        return Box(box.top, box.left, box.bottom, box.right) if self.is_turned else box


class Golden:
    def __init__(self, template: Template) -> None:
        recipe, extent = template.recipe, template.extent
        most = math.sqrt(_MOST_PIXELS / (extent.width * extent.height))
        self.zoom = zoom = min(TEXT_PX / template.text_height, most)
        closing = sum(zone.closes_up_px for zone in recipe.zones)
        self.margin_px = max(round(_MARGIN * max(extent) * zoom), 2 * TEXT_PX)
        around = extent.scaled(zoom).grown(self.margin_px, self.margin_px + closing * zoom)
        width, height = (
            2 * CELL_PX * math.ceil(side / 2 / CELL_PX) for side in (around.width, around.height)
        )
        self.canvas = Box(0, 0, width, height).moved(*around[:2]).scaled(1 / zoom)
        """In the reference's pixels."""
        self.to_label = shifting(*self.canvas[:2]) @ scaling(1 / zoom)
        self.label = self.on_canvas(extent)
        self.rim_px = _RIM * max(extent) * zoom

        picture = template.reference.sample(np.eye(3), self.canvas, zoom)
        inside = np.zeros_like(picture)
        self.lines = [self.on_canvas(box).grown(2, 2) for box in recipe.lines]
        for box in (self.label.grown(-self.rim_px, -self.rim_px), *self.lines):
            crop(inside, box.within(self.label.grown(-1, -1)))[:] = 255
        self.stock = printed_ink(picture, TEXT_PX)[1]
        ink, self.panels = reference_ink(picture, inside)
        self.grey, self.is_inverted = picture, recipe.dark_stock
        # A notch or a logo may be far darker than pale text.
        texts = [1.5 * quantile(crop(ink, box), 0.95) for box in self.lines]
        level = min(quantile(ink[ink > 3 * FAINTEST_INK], 0.8), max(texts, default=255))
        self.level = max(level, 3 * FAINTEST_INK)
        """The darkness of its usual print."""
        self.ignored = [self.on_canvas(zone.box) for zone in recipe.zones_of("ignored")]
        self.closings = sorted(
            self.on_canvas(z.box).centre[1] for z in recipe.zones if z.closes_up_px
        )
        """The rows below which print may move up."""
        self.symbols = {name: self.on_canvas(spec.box) for name, spec in recipe.barcodes.items()}
        whole_ink, self.varies = ink.copy(), np.zeros(ink.shape, bool)
        """A mask of the print that is not fixed."""
        for box in (*self.ignored, *self.symbols.values()):
            crop(ink, box.grown(3, 3))[:] = 0
            crop(self.varies, box.grown(3, 3))[:] = True
        parts: list[tuple[str | None, FieldSpec | Zone]] = [
            (name, spec.model_copy(update={"box": box}))
            for name, spec in recipe.fields.items()
            for box in spec.boxes
        ]
        parts += [(None, zone) for zone in recipe.zones_of("variable")]
        self.slots = [self._slot(name, part, ink) for name, part in parts]
        mask, between = _inked(ink, self.level), np.ones(ink.shape, bool)
        for slot in self.slots:
            crop(between, slot.box.grown(-1, -1))[:] = False
        along, self._upright = rules_in(ink, mask & between)
        rules = along | self._upright
        for slot in self.slots:
            if slot.is_inverse:
                panel = crop(ink, slot.box.grown(3, 4))
                panel[:] = quantile(panel, 0.7)
                crop(self.varies, slot.box.grown(3, 4))[:] = True
            else:
                _erase(ink, mask & ~rules, rules, slot)
        self.varies |= ink != whole_ink
        values = [slot.box for slot in self.slots]
        blocks, self.faint = cut_blocks(
            ink, _inked(ink, self.level), (along, self._upright), values, self.level
        )
        blocks = [
            replace(each, is_text=False) if self._is_a_scrap(each.box) else each for each in blocks
        ]
        self.blocks = sorted(_with_slides(blocks, self.slots), key=lambda each: each.box.centre[1])
        self.neighbours = {slot: _neighbours(slot, self.blocks) for slot in self.slots}
        ink = np.where(self.varies, ink, printed_ink(picture, TEXT_PX, self.panels)[0] & inside)
        self.patches = [shrunk(crop(ink, block.window), block.shrink) for block in self.blocks]
        """With whatever lies between a block's strokes, which the seen ink has too."""
        parts_at = [*(block.box for block in self.blocks if block.is_text), *values]
        boxes = [*parts_at, *self.symbols.values()] or [self.label]
        self.corners = project(self.to_label, [box.corners for box in boxes])
        """Of all its text and symbols, in the reference's pixels."""

    def on_canvas(self, box: Box) -> Box:
        return box.moved(-self.canvas.left, -self.canvas.top).scaled(self.zoom)

    def on_label(self, box: Box) -> Box:
        return mapped(self.to_label, box)

    def may_push(self, first: Box, second: Box) -> bool:
        """Whether print may push that on its right. None does so across a table's rule."""
        between = second._replace(left=first.right, right=second.left)
        ruled_rows = crop(self._upright, between).any(axis=1).sum()
        return follows(first, second) and bool(ruled_rows < second.height / 2)

    def _is_a_scrap(self, box: Box) -> bool:
        """A small piece of what runs on beyond the rim or into an ignored area, and is no text."""
        inner = self.label.grown(-self.rim_px - 2, -self.rim_px - 2)
        is_cut = box.within(inner) != box or any(map(box.grown(4, 4).meets, self.ignored))
        is_read = not self.lines or any(map(box.grown(-3, -3).meets, self.lines))
        return is_cut and not is_read and box.width < min(2 * box.height, 3 * TEXT_PX)

    def _slot(self, name: str | None, part: FieldSpec | Zone, ink: Image) -> Slot:
        box = self.on_canvas(part.box)
        if isinstance(part, FieldSpec):
            height, is_prose = part.height * self.zoom, part.format.type == "text"
        else:
            height, is_prose = box.height, not part.least_width_px
        length = box.width * box.height / height
        growth = length + 8 * height if is_prose else length / 6 + 3 * height
        own, blank = crop(ink, box).copy(), _WIDEST_BLANK * height
        if not (name or is_prose):
            blanks = runs_of(own.max(axis=0, initial=0) < INKED * self.level)
            blank = min(blank, max([0.75 * height, *(1.4 * run.length for run in blanks)]))
        return Slot(part, name, box, growth, blank, own)


@lru_cache(maxsize=32)
def golden_of(template: Template) -> Golden:
    return Golden(template)


def on_one_row(first: Box, second: Box) -> bool:
    return first.overlap_y(second) > min(first.height, second.height) / 2


def follows(first: Box, second: Box) -> bool:
    """Whether two pieces of print are so close on a row that one may push the other."""
    low, high = sorted((first.height, second.height))
    gap = -first.overlap_x(second)
    return (
        on_one_row(first, second)
        and -low / 2 < gap < _CHAIN_GAP * high
        and high < 3 * low + TEXT_PX
    )


def _inked(ink: Image, level: float) -> Image:
    nearby = np.maximum(spread(ink, TEXT_PX), level / 2)
    return np.asarray(ink > INKED * nearby)


def _erase(ink: Image, text: Image, rules: Image, slot: Slot) -> None:
    """Erase the ink in a slot, with tails and serifs, but no rule, unit or neighbouring line."""
    side = min(slot.box.width, slot.box.height) / 2
    around = slot.box.grown(side, side)
    own, band = np.zeros((2, *ink.shape), np.uint8)
    crop(own, slot.box)[:] = 1
    crop(band, slot.box.grown(side, 1) if slot.is_turned else slot.box.grown(1, side))[:] = 1
    own, band, marks = crop(own, around), crop(band, around), crop(text, around).astype(np.uint8)
    if marks.size:
        count, labelled = cv2.connectedComponents(marks)
        owners = labelled.astype(np.intp)
        areas, inside, in_band = (
            np.bincount((owners * each).ravel(), minlength=count) for each in (marks, own, band)
        )
        # A unit that touches the value is cut off at the box, and a serif goes with its letter.
        is_comma = (inside > 0) & (in_band == areas) & (areas < side**2 / 2)
        own |= (
            (is_comma | (inside > 0.6 * areas))[owners]
            & marks
            & (band | (areas - in_band < side**2 / 3)[owners])
        )
        # Running text has accents, brackets and long tails.
        if isinstance(slot.part, FieldSpec) and slot.part.format.type == "text":
            # What the crop cuts is the next line's.
            is_whole = ~np.isin(np.arange(count), owners[[0, -1]])
            own |= ((is_whole & (in_band == areas)) | (inside > 0.6 * areas))[owners] & marks
        others = (marks & ~own) | crop(rules, around)
        crop(ink, around)[(spread(own, 5) > spread(others, 3)) | (own > crop(rules, around))] = 0


def _neighbours(slot: Slot, blocks: list[Block]) -> list[tuple[int, float]]:
    """The blocks on a slot's row, each with where along the row its ink comes nearest."""
    own, found = slot.along(slot.box), []
    for index, block in enumerate(blocks):
        box = slot.along(block.box)
        if not block.is_rule and on_one_row(box, own):
            rows = own.grown(0, -own.height / 8)._replace(left=box.left, right=box.right)
            ink = crop(block.ink.T if slot.is_turned else block.ink, rows.moved(-box[0], -box[1]))
            inked = box.left + np.flatnonzero(ink.max(axis=0, initial=0) > block.ink.max() / 5)
            slack = min(own.width, own.height) / 3
            ends = (inked[inked < own.left + slack][-1:] + 1, inked[inked > own.right - slack][:1])
            found += [(index, float(x)) for x in np.concatenate(ends)]
    return found


def _with_slides(blocks: list[Block], slots: list[Slot]) -> list[Block]:
    """The blocks, each with how far the values chained to it on its row may push it."""
    members: list[Block | Slot] = [block for block in blocks if not block.is_rule]
    members += [slot for slot in slots if not slot.is_turned]
    chains: list[list[Block | Slot]] = []
    for member in sorted(members, key=lambda each: each.box.left):
        before = (each for each in chains if follows(each[-1].box, member.box))
        chain = max(before, key=lambda each: each[-1].box.right, default=None)
        if chain is None:
            chains.append([member])
        else:
            chain.append(member)
    slides = {
        member: round(sum(each.growth_px for each in chain if isinstance(each, Slot)))
        for chain in chains
        for member in chain
    }
    return [replace(block, slide_px=slides.get(block, 0)) for block in blocks]
