"""A label with every part of it accounted for, as the checks are given it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import cv2
import numpy as np

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Box, Image
from edge_app.label.reading import Coverage, Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec, Recipe
from edge_app.reader.barcodes.decode import place_of, read_taught
from edge_app.reader.compare.alignment import Alignment, align
from edge_app.reader.compare.layers import expected_picture
from edge_app.reader.compare.network import NETWORK, compare
from edge_app.reader.compare.planes import (
    STEP_PX,
    Change,
    change_between,
    evened,
    logarithm,
    planes_of,
)
from edge_app.reader.compare.rooms import lines_in_room
from edge_app.reader.compare.spans import Span, find_rooms, with_drift, with_ink
from edge_app.reader.geometry import Points, bounds, crop
from edge_app.reader.ink import FAINTEST_INK, above, quantile, shrunk, spread
from edge_app.reader.models import Models
from edge_app.reader.register.blocks import TEXT_PX, Block
from edge_app.reader.register.edges import Edges, find_edges
from edge_app.reader.register.golden import Golden
from edge_app.reader.register.layout import Layout, offset_at

_IN_PLACE = 0.5
_AT_THE_RIM = 4.0
_PALEST_TEXT = 0.6
"""Of the darkest in its block."""
_STROKE = np.ones((9, 9), np.uint8)
"""What is wider is a solid."""


@dataclass(frozen=True)
class SeenLabel:
    """The input of the label checks. Boxes and maps are on the golden template's canvas."""

    recipe: Recipe
    picture: Image
    """The frame as it came, in colour if it was."""
    layout: Layout
    edges: Edges
    alignment: Alignment
    expected: Image
    """The grey picture that a good label would give."""
    fixed: Image
    """A mask of the strokes of fixed print."""
    unexplained: Image
    """The seen ink, less the fixed print and the barcodes."""
    spans: list[Span]
    barcodes: tuple[BarcodeReading, ...]
    """Their corners are in the picture's pixels."""
    symbols: list[Box]
    strays: list[Box]
    """Where the symbols lie that are not in their taught places."""
    models: Models

    @property
    def golden(self) -> Golden:
        return self.layout.golden

    @cached_property
    def bare(self) -> Image:
        """A mask of where only fixed print may be: on the stock, and outside all that varies."""
        # Print in the reference's rim is not known, and may wander in from there.
        mask = _boxes([self.layout.known.grown(-TEXT_PX / 2, -TEXT_PX / 2)], self.fixed)
        mask &= _filled(self.edges.outline, mask, self.golden.rim_px)
        mask |= self._text & _boxes([self.layout.known], mask)
        claims = _boxes([span.claim for span in self.spans], mask)
        # The room for a value's tails must not hide a blot on the line above or below it.
        inks = [(span.ink or span.taught).grown(4, 2) for span in self.spans]
        for box in (each.grown(-2, -2) for each in self.layout.boxes):
            if not any(map(box.meets, inks)):
                crop(claims, box)[:] = 0
        symbols = _boxes([box.grown(3, 3) for box in self.symbols], mask)
        return np.asarray(mask & ~(claims | symbols | self._ignored) & self.layout.in_view)

    @cached_property
    def _text(self) -> Image:
        pairs = zip(self.golden.blocks, self.layout.boxes, strict=True)
        return _boxes([box.grown(4, 4) for block, box in pairs if block.is_text], self.fixed)

    @cached_property
    def lettered(self) -> Image:
        """For each score, whether it lies on fixed text, and not on a mere shade in its block."""
        strokes = np.zeros_like(self.fixed)
        for block, box in zip(self.golden.blocks, self.layout.boxes, strict=True):
            under = crop(strokes, box)
            if block.is_text and under.shape == block.ink.shape:
                under |= _letters_of(self.golden)[block]
        return spread(shrunk(strokes, STEP_PX), 3) > 0

    def change_in(self, box: Box) -> Change:
        expected, seen = (crop(each, box.grown(2, 2)) for each in self.planes[:2])
        return change_between(expected, seen, self.recipe.dark_stock)

    @cached_property
    def print_limits(self) -> Image:
        # One stroke makes another letter, whereas a speck or a nick in a rule changes nothing.
        usual = np.where(self.lettered, self.recipe.limits.changed, self.recipe.limits.added)
        # Glare or a rivet that the rim cuts off looks like a piece of a letter.
        inner = _cells([self.layout.known.grown(-TEXT_PX, -TEXT_PX)], usual)
        inner &= ~_cells([box.grown(TEXT_PX, TEXT_PX) for box in self.golden.ignored], usual)
        # Not so in line with text, where one more letter may stand.
        usual += _AT_THE_RIM * ~(inner | (spread(self.lettered.view(np.uint8), 9, 1) > 0))
        return np.maximum(usual, self.tolerances("print", STEP_PX))

    @cached_property
    def _ignored(self) -> Image:
        panels = [span.claim for span in self.spans if span.slot.is_inverse]
        return _boxes([*(box.grown(3, 3) for box in self.golden.ignored), *panels], self.fixed)

    @cached_property
    def planes(self) -> Image:
        """What the comparison is shown. Fixed text counts even where a value or a symbol lies."""
        layout, alignment = self.layout, self.alignment
        values = _boxes([span.ink.grown(2, 2) for span in self.spans if span.ink], self.fixed)
        near = (spread(self.fixed, 7) & ~values) | self.fixed
        due = (box.moved(*offset_at(layout, box)) for box in self.golden.symbols.values())
        unknown = _boxes([box.grown(4, 4) for box in due], self.fixed)
        mask: Image = self.bare | (near & self._text & ~self._ignored & ~unknown)
        mask &= layout.in_view & _boxes([self.golden.label.moved(0, layout.top_shift)], mask)
        # The sharper of the two is blurred as the other is.
        seen = alignment.blurred(layout.as_seen, -1)
        # Within a solid there is no detail by which to measure the contrast.
        inked = cv2.subtract(self.fixed, cv2.erode(self.fixed, _STROKE)) & mask
        strokes = np.flatnonzero(inked.ravel()[::7]) * 7
        planes = planes_of(logarithm(self.expected), logarithm(seen), mask, strokes)
        return evened(planes, self.lettered)

    @cached_property
    def scores(self) -> Image:
        return compare(self.planes, self.models.own(NETWORK))

    @property
    def coverage(self) -> Coverage:
        boxes = (*(span.claim for span in self.spans), *(s.grown(3, 3) for s in self.symbols))
        read = _boxes(boxes, self.bare)
        compared, either = (
            round(cv2.mean(crop(mask, self.golden.label))[0] / 255, 2)
            for mask in (self.bare, self.bare | read)
        )
        return Coverage(
            compared=compared, read=round(either - compared, 2), unchecked=round(1 - either, 2)
        )

    def tolerances(self, check: str, step_px: int) -> Image:
        """The recipe's tolerances for a check, as a map with one limit for every `step_px`."""
        limits = np.zeros(np.array(self.fixed.shape) // step_px, np.float32)
        for tolerance in self.recipe.tolerances:
            if tolerance.check == check:
                there = crop(limits, self.golden.on_canvas(tolerance.box).scaled(1 / step_px))
                np.maximum(there, tolerance.limit, out=there)
        return limits

    def finding(self, code: Code, detail: str, box: Box, score: float, limit: float) -> Flaw:
        x, y = offset_at(self.layout, box)
        return Flaw(
            code=code,
            detail=detail,
            corners=self.layout.registration.corners(self.golden.on_label(box)),
            taught_box=self.golden.on_label(box.moved(-x, -y)).rounded(),
            score=round(score, 3),
            limit=round(limit, 3),
        )


def examine(picture: Image, layout: Layout, models: Models, decodes: bool = True) -> SeenLabel:
    golden, registration = layout.golden, layout.registration
    template, to_frame = registration.template, registration.to_frame
    frame = registration.frame.inverted() if template.recipe.dark_stock else registration.frame
    decode = partial(read_taught, frame, to_frame, template.extent, template.recipe.barcodes)
    decoded = models.pool.submit(decode).result if decodes else list
    edges = find_edges(layout)
    # Print that runs to the stock's edge hides it, so there the edge that was found cuts nothing.
    printed = spread(above(layout.expected, FAINTEST_INK), 3)
    ink: Image = layout.ink & (_filled(edges.squared, layout.ink, 0) | printed)
    places = find_rooms(layout)
    rooms = [each for each in places if not each.slot.has_room]
    texts = {first: _room_of(first, golden) for first in _first_lines(places)}
    symbols = {name: box.moved(*offset_at(layout, box)) for name, box in golden.symbols.items()}
    varying = [
        *(each.with_tails(each.room) for each in rooms),
        *texts.values(),
        *symbols.values(),
        *golden.ignored,
    ]
    taught = expected_picture(layout)
    alignment = align(layout, taught, varying)
    expected = alignment.blurred(alignment.moved(layout.expected))
    # Against the darkest print nearby, since a hairline is paler than a bold letter.
    peaks = cv2.blur(
        np.maximum(spread(shrunk(spread(expected, 3), 4), 7), round(golden.level / 2)), (5, 5)
    )
    shares = cv2.divide(expected, cv2.resize(peaks, ink.shape[::-1]), scale=100)
    fixed = above(shares, 50)

    def is_ignored(code: BarcodeReading) -> bool:
        centre = golden.on_canvas(place_of(code, to_frame)).centre
        return any(box.contains(centre) for box in golden.ignored)

    barcodes = [code for code in decoded() if code.name or not is_ignored(code)]
    strays = []
    for code in barcodes:
        if code.name:
            seen, due = golden.on_canvas(place_of(code, to_frame)), symbols[code.name]
            if _is_in_place(seen, due):
                # Little fixed print lies by a symbol, so a bend may be left there.
                sag = seen.bottom - due.bottom
                sag *= abs(sag) < TEXT_PX and abs(seen.height - due.height) < TEXT_PX / 2
                symbols[code.name] = bounds([*seen.corners, *due.moved(0, sag).corners])
                under = [e for e in rooms if e.barcode == code.name and e.room.bottom > due.bottom]
                rooms = [each.moved(sag) if each in under else each for each in rooms]
            else:
                strays.append(seen)
    unexplained: Image = ink & ~spread(above(shares, 33), 3)
    # No value may take its ink from a symbol, or from what is ignored beside it.
    beside = [b for b in golden.ignored if not any(b.contains(e.taught.centre) for e in places)]
    for box in (*symbols.values(), *beside):
        crop(unexplained, box.grown(1, 1))[:] = 0
    rooms, holes = with_drift(rooms, unexplained, golden), unexplained
    if any(slot.is_inverse for slot in golden.slots):
        panels = cv2.erode(fixed, np.ones((5, 5), np.uint8)) > 0
        holes = cv2.subtract(spread(ink, 3 * TEXT_PX), ink) * panels
    faintest = golden.level * alignment.darkness / 5
    spans = [
        with_ink(each, rooms, holes if each.slot.is_inverse else unexplained, faintest)
        for each in rooms
    ]
    for first, room in texts.items():
        # The fringes of other print are no letters.
        values = (span.ink or span.taught for span in spans)
        taken = [*(box.grown(3, box.height / 4) for box in values), *golden.ignored]
        taken += [box.grown(TEXT_PX / 2, TEXT_PX / 2) for box in symbols.values()]
        spans += lines_in_room(
            first, room, unexplained & ~(_boxes(taken, ink) | spread(printed, 3))
        )
    in_pixels = tuple(
        code.model_copy(update={"corners": frame.placed(code.corners)})
        for code in barcodes
        if code.corners
    )
    return SeenLabel(
        template.recipe,
        picture,
        layout,
        edges,
        alignment,
        alignment.blurred(alignment.moved(taught)),
        fixed,
        unexplained,
        spans,
        in_pixels,
        [*symbols.values()],
        strays,
        models,
    )


def _first_lines(places: list[Span]) -> Iterable[Span]:
    return {each.slot.name: each for each in reversed(places) if each.slot.has_room}.values()


def _room_of(first: Span, golden: Golden) -> Box:
    assert isinstance(first.slot.part, FieldSpec) and first.slot.part.room
    room = golden.on_canvas(first.slot.part.room)
    x, y = np.subtract(first.taught[:2], first.slot.box[:2])
    # The caption of a centred line moves away from a longer text.
    return room._replace(left=room.left + min(x, 0), right=room.right + max(x, 0)).moved(0, y)


@lru_cache(maxsize=8)
def _letters_of(golden: Golden) -> dict[Block, Image]:
    return {block: _letters(block, golden) for block in golden.blocks if block.is_text}


def _letters(block: Block, golden: Golden) -> Image:
    """A mask of a block's thin strokes, dark or light. A solid's ground and rim are no letters."""
    ink = np.pad(above(block.ink, _PALEST_TEXT * quantile(block.ink, 0.99)), TEXT_PX)
    solid = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _STROKE)
    holes = cv2.morphologyEx(solid, cv2.MORPH_BLACKHAT, _STROKE)
    thin = np.asarray((ink & ~spread(solid, 5)) | holes)[TEXT_PX:-TEXT_PX, TEXT_PX:-TEXT_PX]
    # A scratch or a logo beside a line of text may be in one block with it.
    lines = [box.moved(-block.box.left, -block.box.top) for box in golden.lines]
    read = _boxes([box.grown(box.height / 2, box.height / 4) for box in lines], thin)
    return thin & read if read.any() else thin


def _cells(boxes: Iterable[Box], scores: Image) -> Image:
    return _boxes([box.scaled(1 / STEP_PX) for box in boxes], scores) > 0


def _is_in_place(seen: Box, due: Box) -> bool:
    """Longer content makes a larger symbol, which still covers most of the smaller one."""
    across = seen.overlap_x(due) / min(seen.width, due.width)
    return min(across, seen.overlap_y(due) / min(seen.height, due.height)) > _IN_PLACE


def _boxes(boxes: Iterable[Box], like: Image) -> Image:
    mask = np.zeros_like(like)
    for box in boxes:
        crop(mask, box)[:] = 255
    return mask


def _filled(points: Points, like: Image, inset_px: float) -> Image:
    mask, outline = np.zeros_like(like), [points.round().astype(np.int32)]
    cv2.fillPoly(mask, outline, (255,))
    return cv2.polylines(mask, outline, True, (0,), max(1, round(2 * inset_px)))
