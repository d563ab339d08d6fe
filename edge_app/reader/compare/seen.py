"""A label with every part of it accounted for, as the checks are given it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Box, Image
from edge_app.label.reading import Coverage, Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import Recipe
from edge_app.reader.barcodes.decode import place_of, read_taught
from edge_app.reader.compare.difference import FULL, Difference, difference
from edge_app.reader.compare.spans import Span, find_rooms, offset_at, parted, with_ink
from edge_app.reader.geometry import Points, bounds, crop
from edge_app.reader.ink import FAINTEST_INK, above, quantile, shrunk, spread
from edge_app.reader.models import Models
from edge_app.reader.ocr.recognizer import Recognizer
from edge_app.reader.register.blocks import TEXT_PX
from edge_app.reader.register.edges import Edges, find_edges
from edge_app.reader.register.golden import Golden
from edge_app.reader.register.layout import Layout

STEP_PX = 4
"""There is one score for so many of the canvas's pixels."""
_IN_PLACE = 0.5
_JITTER = ((-1, 0), (1, 0), (0, -1), (0, 1))


@dataclass(frozen=True)
class SeenLabel:
    """The input of the label checks. Boxes and maps are on the golden template's canvas."""

    recipe: Recipe
    picture: Image
    """The frame as it came, in colour if it was."""
    layout: Layout
    edges: Edges
    difference: Difference
    unexplained: Image
    """The seen ink, less the fixed print and the barcodes."""
    spans: list[Span]
    barcodes: tuple[BarcodeReading, ...]
    """Their corners are in the picture's pixels."""
    symbols: list[Box]
    strays: list[Box]
    """Where the symbols lie that are not in their taught places."""
    recognizer: Recognizer

    @property
    def golden(self) -> Golden:
        return self.layout.golden

    @cached_property
    def checked(self) -> Image:
        """A mask of where fixed print must be as taught."""
        mask = np.full_like(self.layout.ink, 255)
        for box in self.golden.ignored:
            crop(mask, box.grown(3, 3))[:] = 0
        for block, box in zip(self.golden.blocks, self.layout.boxes, strict=True):
            for tip in block.tips:
                crop(mask, tip.moved(box.left, box.top))[:] = 0
        for span in self.spans:
            if span.slot.is_inverse:
                crop(mask, span.claim)[:] = 0
        return mask

    @cached_property
    def bare(self) -> Image:
        """A mask of where only fixed print may be: on the stock, and outside all that varies."""
        mask, rim = np.zeros_like(self.checked), self.golden.rim_px
        # Print in the reference's rim is not known, and may wander in from there.
        taught = self.layout.known.grown(-TEXT_PX / 2, -TEXT_PX / 2)
        crop(mask, taught)[:] = crop(self.checked, taught)
        steady = np.full_like(mask, 255)
        for span in self.spans:
            crop(steady, span.claim)[:] = 0
        # Fixed print that a symbol has grown over is still missed.
        for box in self.symbols:
            crop(mask, box.grown(3, 3))[:] = 0
        # The room for a value's tails must not hide a blot on the line above or below it.
        inks = [(span.ink or span.taught).grown(4, 2) for span in self.spans]
        for box in (each.grown(-2, -2) for each in self.layout.boxes):
            if all(min(box.overlap_x(ink), box.overlap_y(ink)) < 0 for ink in inks):
                crop(steady, box)[:] = 255
        return np.asarray(mask & steady & _filled(self.edges.outline, mask, rim))

    @cached_property
    def scores(self) -> tuple[Image, Image]:
        """The percentage of a small letter's square that is missing ink, and added ink, round
        each place. Each letter may lie a pixel off, as a printer rounds its place."""
        best = self._pooled(0, 0)
        for shift in _JITTER if best.sum(axis=0).max() > self.recipe.limits.doubted else ():
            other = self._pooled(*shift)
            best = np.where(other.sum(axis=0) < best.sum(axis=0), other, best)
        return best[0], best[1]

    def _pooled(self, x: int, y: int) -> Image:
        missing, added = self.difference.excess(x, y)
        small = (shrunk(ink, STEP_PX) for ink in (missing & self.checked, added & self.bare))
        return np.stack([cv2.boxFilter(each, cv2.CV_32F, (3, 3)) for each in small]) * (100 / FULL)

    @cached_property
    def is_text(self) -> Image:
        """For each score, whether it lies on small print."""
        mask = np.zeros(self.scores[0].shape, bool)
        for block, box in zip(self.golden.blocks, self.layout.boxes, strict=True):
            for part in block.small_print:
                crop(mask, part.moved(*box[:2]).scaled(1 / STEP_PX).grown(1, 0))[:] = True
        return mask

    @cached_property
    def print_limits(self) -> Image:
        # One stroke makes another letter, whereas a speck or a nick in a rule changes nothing.
        usual = np.where(self.is_text, self.recipe.limits.changed, self.recipe.limits.added)
        return np.maximum(usual, self.tolerances("print", STEP_PX))

    @property
    def coverage(self) -> Coverage:
        read = np.zeros_like(self.bare)
        for box in (*(span.claim for span in self.spans), *(s.grown(3, 3) for s in self.symbols)):
            crop(read, box)[:] = 255
        compared, either = (
            round(cv2.mean(crop(mask, self.golden.label))[0] / 255, 2)
            for mask in (self.bare, self.bare | read)
        )
        return Coverage(
            compared=compared, read=round(either - compared, 2), unchecked=round(1 - either, 2)
        )

    def tolerances(self, check: str, step_px: int) -> Image:
        """The recipe's tolerances for a check, as a map with one limit for every `step_px`."""
        limits = np.zeros(np.array(self.unexplained.shape) // step_px, np.float32)
        for tolerance in self.recipe.tolerances:
            if tolerance.check == check:
                there = crop(limits, self.golden.on_canvas(tolerance.box).scaled(1 / step_px))
                np.maximum(there, tolerance.limit, out=there)
        return limits

    def sharpness(self, span: Span) -> float:
        """The share of a slot's stroke darkness that is left after the picture's blur."""
        taught, blur_px = span.slot.ink, self.difference.blur_px
        if not (blur_px and taught.size):
            return 1
        blurred = cv2.GaussianBlur(taught, (0, 0), blur_px, sigmaY=0.01)
        return max(0.5, (quantile(blurred, 0.9) + 1) / (quantile(taught, 0.9) + 1))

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


def examine(picture: Image, layout: Layout, models: Models) -> SeenLabel:
    golden, registration = layout.golden, layout.registration
    template, to_frame = registration.template, registration.to_frame
    frame = registration.frame.inverted() if template.recipe.dark_stock else registration.frame
    decoding = models.pool.submit(
        read_taught, frame, to_frame, template.extent, template.recipe.barcodes
    )
    edges = find_edges(layout)
    # Print that runs to the stock's edge hides it, so there the edge that was found cuts nothing.
    printed = spread(above(layout.expected, FAINTEST_INK), 3)
    ink: Image = layout.ink & (_filled(edges.squared, layout.ink, 0) | printed)
    rooms = find_rooms(layout)
    symbols = {name: box.moved(*offset_at(layout, box)) for name, box in golden.symbols.items()}
    varying = [*(each.with_tails(each.room) for each in rooms), *symbols.values(), *golden.ignored]
    differs = difference(ink, layout.expected, layout.known, varying, golden.level, golden.paled)

    def is_ignored(code: BarcodeReading) -> bool:
        centre = golden.on_canvas(place_of(code, to_frame)).centre
        return any(box.contains(centre) for box in golden.ignored)

    barcodes = [code for code in decoding.result() if code.name or not is_ignored(code)]
    strays = []
    for code in barcodes:
        if code.name:
            seen, due = golden.on_canvas(place_of(code, to_frame)), symbols[code.name]
            if _is_in_place(seen, due):
                symbols[code.name] = bounds([*seen.corners, *due.corners])
            else:
                strays.append(seen)
    unexplained: Image = ink & ~above(spread(differs.expected, 3), FULL // 3)
    for box in symbols.values():
        crop(unexplained, box.grown(1, 1))[:] = 0
    holes = unexplained
    if any(slot.is_inverse for slot in golden.slots):
        panels = cv2.erode(differs.expected, np.ones((5, 5), np.uint8)) > FULL / 2
        holes = cv2.subtract(spread(ink, 3 * TEXT_PX), ink) * panels
    faintest = golden.level * differs.darkness / 5
    spans = [
        with_ink(each, rooms, holes if each.slot.is_inverse else unexplained, faintest)
        for each in rooms
    ]
    spans = [parted(each, differs) for each in spans]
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
        differs,
        unexplained,
        spans,
        in_pixels,
        [*symbols.values()],
        strays,
        models.recognizer,
    )


def _is_in_place(seen: Box, due: Box) -> bool:
    """Longer content makes a larger symbol, which still covers most of the smaller one."""
    across = seen.overlap_x(due) / min(seen.width, due.width)
    return min(across, seen.overlap_y(due) / min(seen.height, due.height)) > _IN_PLACE


def _filled(points: Points, like: Image, inset_px: float) -> Image:
    mask, outline = np.zeros_like(like), [points.round().astype(np.int32)]
    cv2.fillPoly(mask, outline, (255,))
    return cv2.polylines(mask, outline, True, (0,), max(1, round(2 * inset_px)))
