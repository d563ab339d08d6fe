"""Which ink belongs to each field and to each piece of variable print.

It is what the fixed print leaves unexplained on the slot's row, between its neighbours there.
"""

from bisect import bisect
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.recipe import Zone
from edge_app.reader.geometry import crop
from edge_app.reader.ink import FAINTEST_INK, INKED, Run, quantile, runs_of
from edge_app.reader.register.golden import Golden, Slot, on_one_row
from edge_app.reader.register.layout import Layout, offset_at

_DRIFT = 0.4
_FARTHEST_DRIFT = 1.5
_TAILS = 0.4
_LEAST_HEIGHT = 0.45


@dataclass(frozen=True)
class Span:
    """Where one slot's print lies on this label. Boxes are on the canvas."""

    slot: Slot
    taught: Box
    """Where the taught value would lie on this label."""
    ink: Box | None
    room: Box
    """What lies between its neighbours."""

    @property
    def claim(self) -> Box:
        return self.with_tails(self.ink or self.taught)

    @property
    def barcode(self) -> str | None:
        """The symbol whose text line this is."""
        return self.slot.part.barcode if isinstance(self.slot.part, Zone) else None

    def moved(self, down: float) -> "Span":
        return replace(self, taught=self.taught.moved(0, down), room=self.room.moved(0, down))

    def with_tails(self, box: Box) -> Box:
        if self.slot.is_turned:
            return box.grown(_TAILS * box.width, 3)
        return box.grown(3, min(_TAILS * box.height, 20))


def _is_closed(layout: Layout, slot: Slot) -> bool:
    """Whether the rows below an optional line have moved up into its place."""
    below = bisect([block.box.centre[1] for block in layout.golden.blocks], slot.box.centre[1])
    pitch = slot.part.closes_up_px * layout.golden.zoom if isinstance(slot.part, Zone) else 0
    shifts = layout.row_shifts
    return bool(
        pitch
        and 0 < below < len(shifts)
        and shifts[below - 1] - shifts[below] > min(1.3 * slot.box.height, 0.8 * pitch)
    )


def find_rooms(layout: Layout) -> list[Span]:
    """Each slot's place, and its room between the fixed print. Their ink is yet to be found."""
    spans = []
    for slot in layout.golden.slots:
        place = slot.box.moved(*offset_at(layout, slot.box))
        box, middle = slot.along(place), slot.along(slot.box).centre[0]
        left, right = max(box.left - slot.growth_px, 0), box.right + slot.growth_px
        for index, taught_x in layout.golden.neighbours[slot]:
            x = taught_x + int(layout.offsets[index, int(slot.is_turned)])
            left, right = (max(left, x), right) if taught_x < middle else (left, min(right, x))
        if not _is_closed(layout, slot):
            spans.append(Span(slot, place, None, slot.along(box._replace(left=left, right=right))))
    return spans


def with_drift(spans: list[Span], unexplained: Image, golden: Golden) -> list[Span]:
    """The spans, moved up or down together to where the overprint lies on the preprinted stock.

    A barcode's text line stays with its symbol. No value may lose by the move, so that a blank one
    does not take the row of another, and none moves off the row of its caption.
    """
    own = [e for e in spans if not (e.slot.is_turned or e.slot.is_inverse or e.barcode)]
    if not own:
        return spans
    farthest = _FARTHEST_DRIFT * max(each.taught.height for each in own)
    held = (each.taught.height / 2 for each in own if _has_caption(each.slot, golden))
    reach = round(min([farthest, *held]))
    fills = np.array([_fills(unexplained, each.taught, reach) for each in own])
    keeps_all = (fills >= np.minimum(fills[:, reach, None] - 0.1, 0.4)).all(axis=0)
    worth = np.where(keeps_all, fills.mean(axis=0), 0) - np.abs(np.arange(-reach, reach + 1)) / 300
    down = int(worth.argmax()) - reach
    return [each.moved(down) if each in own else each for each in spans]


def _has_caption(slot: Slot, golden: Golden) -> bool:
    """Whether the nearest print on either side of a value is a line of text, and no paragraph."""
    ends, middle = sorted(golden.neighbours[slot], key=lambda end: end[1]), slot.box.centre[0]
    nearest = [end for end in ends if end[1] < middle][-1:] + [e for e in ends if e[1] > middle][:1]
    blocks = (golden.blocks[index] for index, _ in nearest)
    return any(each.is_text and each.box.height < 2 * slot.box.height for each in blocks)


def _fills(ink: Image, box: Box, reach: int) -> Image:
    """For each shift up or down, how well the ink fills the box and stops at its top and bottom."""
    top, height, rim = round(box.top), max(round(box.height), 1), 2
    rows = np.arange(top - reach - rim, top + height + reach + rim).clip(0, len(ink) - 1)
    columns = crop(ink, box.grown(height / 2, 0)._replace(top=0, bottom=len(ink)))[rows]
    amounts = columns.sum(axis=1, dtype=np.float32)
    inside = np.convolve(amounts, np.ones(height), "valid")[rim:-rim]
    around = np.convolve(amounts, np.ones(height + 2 * rim), "valid") - inside
    return np.asarray((inside / height - around / rim / 4) / (amounts.max() + 1))


def with_ink(span: Span, spans: list[Span], unexplained: Image, faintest: float) -> Span:
    """The span with its ink found. Variable print paler than `faintest` counts as paper grain."""
    turn, ink = span.slot.along, unexplained.T if span.slot.is_turned else unexplained
    box = turn(span.taught)
    others = [turn(each.taught) for each in spans if each is not span and _is_beside(span, each)]
    rivals = [turn(each.taught) for each in spans if each is not span]
    apart = [abs(each.centre[1] - box.centre[1]) for each in rivals if each.overlap_x(box) > 0]
    # Less than half way to the next value, so that a blank one never takes its neighbour's.
    drift = min(box.top, _DRIFT * min([2 * box.height, *apart]))
    found, room = _ink_in(ink, span, drift, others, 0 if span.slot.name else faintest)
    return Span(span.slot, span.taught, found and turn(found), turn(room))


def _is_beside(span: Span, other: Span) -> bool:
    """Whether the other span is on the same row, with no fixed print between the two."""
    own, theirs = (span.slot.along(each.taught) for each in (span, other))
    return (
        on_one_row(own, theirs)
        and span.slot.along(span.room).overlap_x(span.slot.along(other.room)) > 0
    )


def _ink_in(
    ink: Image, span: Span, most_drift: float, others: list[Box], faintest: float
) -> tuple[Box | None, Box]:
    """The ink at the taught place with all that runs on, and the room that `others` leave."""
    box, room = span.slot.along(span.taught), span.slot.along(span.room)
    height, drift = round(box.height), max(0, round(most_drift))
    window = room._replace(top=round(box.top) - drift, bottom=round(box.top) + height + drift)
    patch = np.ascontiguousarray(crop(ink, window))
    if len(patch) < height + 2 * drift or patch.shape[1] < 2:
        return None, room
    origin = round(room.left)
    own = box.grown(height / 2, 0).moved(-origin, 0)._replace(top=0, bottom=len(patch))
    level = quantile(crop(patch, own), 0.98)
    if level < faintest:
        return None, room
    mask = cv2.blur(patch, (3, 1)) > max(INKED * level, FAINTEST_INK)
    rows = np.sqrt(crop(mask, own).sum(axis=1))
    bands = np.convolve(rows, np.ones(height), "valid") - np.abs(np.arange(-drift, drift + 1)) / 2
    top = int(bands.argmax())
    inked = mask[top + 1 : top + height - 1].sum(axis=0) > 0
    blanks = runs_of(~inked)
    left, right = 0, len(inked)
    for other in others:
        is_before = other.centre[0] < box.centre[0]
        border = ((other.right + box.left) if is_before else (box.right + other.left)) / 2 - origin
        if left < border < right and blanks:
            blank = max(
                blanks,
                key=lambda b: min(b.length, height) - max(b.start - border, border - b.end, 0) / 4,
            )
            cut = round(min(max(border, blank.start), blank.end))
            left, right = (cut, right) if is_before else (left, cut)
    inked[:left] = inked[right:] = False
    marks = [
        run
        for run in runs_of(inked)
        if mask[top : top + height, run.start : run.end].sum() > height**2 / 40
        and not _is_a_streak(run, mask, box.moved(-origin, 0), drift)
    ]
    kept = np.zeros_like(inked)
    for run in marks:
        kept[run.start : run.end] = True
    runs = [
        run
        for run in runs_of(kept, span.slot.widest_blank_px)
        if run.end > own.left and run.start < own.right
    ]
    room = room._replace(left=origin + left, right=origin + right)
    rows = mask[top : top + height, kept].any(axis=1)
    # Where an optional line is absent, the tops or tails of the next line are not its ink.
    if not runs or (span.slot.is_optional and rows.mean() < _LEAST_HEIGHT):
        return None, room
    return Box(runs[0].start, top, runs[-1].end, top + height).moved(origin, window.top), room


def _is_a_streak(mark: Run, mask: Image, own: Box, drift: int) -> bool:
    """Whether a mark beside the taught place runs on above and below its line, unlike a letter."""
    is_beside = mark.end <= own.left or mark.start >= own.right
    return is_beside and drift > 3 and bool(mask[:, mark.start : mark.end].any(axis=1).all())
