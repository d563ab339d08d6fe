"""All the print on a flat label, line by line."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.geometry import Matrix, Points, Pyramid, bounds, crop, project
from edge_app.reader.ink import FAINTEST_INK, INKED, Run, darkness, runs_of, without_rules
from edge_app.reader.models import Models
from edge_app.reader.ocr.strip import (
    TEXT_PX,
    Character,
    Framing,
    Strip,
    cut_strip,
    span_of,
    text_of,
)

_LEAST_HEIGHT_PX = 5
_CHARACTER_REACH = 0.7
"""In text heights, from where the recogniser saw it."""
_WIDEST_CHARACTER = 1.3


@dataclass(frozen=True)
class Word:
    text: str
    box: Box


class Line:
    """A detected line. It is recognised when its text is first asked for, as that is the cost."""

    def __init__(
        self, frame: Pyramid, to_frame: Matrix, box: Box, room: Box, inverse: bool, models: Models
    ) -> None:
        self.box = box
        self._room = room
        self.inverse = inverse
        self._frame = frame
        self._to_frame = to_frame
        self._recognizer = models.recognizer
        self._reading: tuple[Strip, list[Character]] | None = None

    def read(self) -> tuple[Strip, list[Character]]:
        # Not a cached_property: before Python 3.12 that makes all lines wait on one lock.
        if self._reading is None:
            box = self.box
            strip = cut_strip(self._frame, self._to_frame, box, box.height, inverse=self.inverse)
            self._reading = strip, strip.read_line(self._recognizer)
        return self._reading

    @property
    def _strip(self) -> Strip:
        return self.read()[0]

    @property
    def characters(self) -> list[Character]:
        return self.read()[1]

    @property
    def text(self) -> str:
        return text_of(self.characters)

    @property
    def packed(self) -> str:
        """The text without spaces, so that its indices are those of `characters`."""
        return "".join(character.glyph.character for character in self.characters)

    @property
    def cells(self) -> list[Box]:
        """Each character's columns, at the line's own height."""
        edges = [(x, 0) for c in self.characters for x in (c.ink.start, c.ink.end)]
        columns = project(self._strip.to_label, edges)[:, 0].reshape(-1, 2).tolist()
        return [self.box._replace(left=left, right=right) for left, right in columns]

    def read_again(self, start: int, end: int, framing: Framing) -> list[Character]:
        """Another reading of some characters' ink, with the rest of the line hidden."""
        return self._strip.read(self._recognizer, span_of(self.characters[start:end]), framing)

    def breaks_before(self, index: int) -> bool:
        """Whether a word starts at this character, or the line ends before it."""
        if index in (0, len(self.characters)):
            return True
        previous, this = self.characters[index - 1 : index + 1]
        return this.after_space or this.ink.start - previous.ink.end > 0.9 * TEXT_PX

    @property
    def words(self) -> list[Word]:
        breaks = [i for i in range(len(self.characters) + 1) if self.breaks_before(i)]
        return [self.part(start, end) for start, end in pairwise(breaks)]

    def part(self, start: int, end: int) -> Word:
        """Some of the characters, boxed by their own ink: sizes may differ along a line."""
        characters = self.characters[start:end]
        box = self._strip.box_of(_own_ink(characters, self._strip.runs))
        room = bounds(project(np.linalg.inv(self._strip.to_label), self._room.corners))
        tall = _within(box.grown(0, 0.3 * TEXT_PX), room)
        bands = _bands(crop(self._strip.mask, tall))
        if bands:
            band = max(bands, key=lambda band: band.length)
            if 0.5 * TEXT_PX < band.length < 1.5 * TEXT_PX:
                top = max(0, round(tall.top))
                box = box._replace(top=top + band.start, bottom=top + band.end)
        return Word(text_of(characters), bounds(project(self._strip.to_label, box.corners)))


def _own_ink(characters: Sequence[Character], runs: Sequence[Run]) -> Run:
    """The span of the characters, less a logo at either end. That is not read, and so is given to
    the character next to it, from which it lies too far or which it makes too wide."""
    span, first, last = span_of(characters), characters[0], characters[-1]
    reach = _CHARACTER_REACH * TEXT_PX
    widest = _WIDEST_CHARACTER * max(TEXT_PX, median_low(each.ink.length for each in characters))

    def is_own(mark: Run) -> bool:
        before, after = first.glyph.x - mark.end, mark.start - last.glyph.x
        width = first.ink.end - mark.start if before > after else mark.end - last.ink.start
        return max(before, after) < (reach if width < widest else reach / 3)

    marks = [each for each in runs if span.holds(each.middle)]
    own = [each for each in marks if is_own(each)]
    if not own or own == marks:
        return span
    return Run(max(span.start, own[0].start), min(span.end, own[-1].end))


def find_lines(
    frame: Pyramid, to_frame: Matrix, extent: Box, long_side_px: int, models: Models
) -> list[Line]:
    """Lines in reading order, boxed in the flat label's pixels."""
    flat = frame.sample(to_frame, extent)
    return lines_of(frame, to_frame, flat, models.detector.find(flat, long_side_px), models)


def lines_of(
    frame: Pyramid, to_frame: Matrix, flat: Image, quads: Sequence[Points], models: Models
) -> list[Line]:
    """The lines that the detector marked on the flat label."""
    return lines_in(frame, to_frame, flat, _joined([bounds(quad) for quad in quads]), models)


def lines_in(
    frame: Pyramid, to_frame: Matrix, flat: Image, boxes: Sequence[Box], models: Models
) -> list[Line]:
    """The lines inside some loose boxes on the flat label."""
    lines = []
    for box in boxes:
        inverse = _is_inverse(crop(flat, box))
        room = _room_of(box, boxes)
        for tight in _tighten(255 - flat if inverse else flat, box, room):
            lines.append(Line(frame, to_frame, tight, room, inverse, models))
    found = [line.box for line in lines]
    real = [line for line in lines if not _is_fragment(line.box, found)]
    return sorted(real, key=lambda line: (line.box.top, line.box.left))


def recognised(lines: Sequence[Line], models: Models) -> list[Line]:
    """The lines that hold any text, read side by side."""
    readings = models.pool.map(Line.read, lines)
    return [line for line, (_, characters) in zip(lines, readings, strict=True) if characters]


def _is_fragment(box: Box, boxes: Sequence[Box]) -> bool:
    """Whether the detector marked only a colon, the tops of letters, or a blank between words."""
    met = [b for b in boxes if box.overlap_y(b) > 0.7 * box.height and box.overlap_x(b) > 0]
    wider = [other for other in met if other.width > 2 * box.width]
    is_between = any(b.left < box.left for b in wider) and any(b.right > box.right for b in wider)
    # A matrix symbol may be detected too, and just touch the lines beside it.
    over = [other for other in met if other.overlap_x(box) > min(box.width / 2, box.height)]
    return is_between or any(box.height < 0.65 * other.height for other in over)


def _joined(boxes: Sequence[Box]) -> list[Box]:
    """Join close boxes on a row: the detector may cut a widely spaced value in two."""
    joined: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.left):
        for index, other in enumerate(joined):
            taller = max(box.height, other.height)
            if box.overlap_y(other) > 0.75 * taller and box.overlap_x(other) > -0.4 * taller:
                joined[index] = bounds([*box.corners, *other.corners])
                break
        else:
            joined.append(box)
    return joined


def _room_of(box: Box, boxes: Sequence[Box]) -> Box:
    """The rows that are a line's own. Blur welds close lines, so ink alone cannot part them."""
    room = box.grown(0, box.height)
    middle = box.centre[1]
    for other in boxes:
        apart = other.centre[1] - middle
        if other.overlap_x(box) > 0 and abs(apart) > 0.45 * max(box.height, other.height):
            border = middle + apart * box.height / (box.height + other.height)
            side = room._replace(bottom=border) if apart > 0 else room._replace(top=border)
            room = _within(room, side)
    return room


def _within(box: Box, room: Box) -> Box:
    return box._replace(top=max(box.top, room.top), bottom=min(box.bottom, room.bottom))


def _is_inverse(patch: Image) -> bool:
    """Whether the line's rim, which is its background, is the dark part."""
    if min(patch.shape) < _LEAST_HEIGHT_PX:
        return False
    dark, light = np.percentile(patch, (5, 95))
    rim = np.percentile(np.concatenate([patch[0], patch[-1]]), 75)
    return bool(rim < 0.7 * dark + 0.3 * light and np.median(patch) < (dark + light) / 2)


def _tighten(flat: Image, box: Box, room: Box) -> list[Box]:
    """The ink in a detector's loose box. Closely stacked lines come in one box and are parted."""
    if min(box.width, box.height) < _LEAST_HEIGHT_PX:
        return []
    around = box.grown(2 * box.height, 2 * box.height)
    left, top = max(0, round(around.left)), max(0, round(around.top))
    dark = without_rules(darkness(crop(flat, around), 0.8 * box.height), 0.8 * box.height)
    inside = _within(box.grown(0.15 * box.height, 0.1 * box.height), room).moved(-left, -top)
    level = np.percentile(crop(dark, inside), 97)
    if level < FAINTEST_INK:  # The detector can mark bare stock, whose grain then reads as text.
        return []
    mask = crop(dark, inside) > INKED * level
    left, top = left + max(0, round(inside.left)), top + max(0, round(inside.top))
    bands = _bands(mask)
    tallest = max((band.length for band in bands), default=0)
    tight = []
    for band in bands:
        columns = np.flatnonzero(mask[band.start + 1 : band.end - 1].sum(axis=0) >= 2)
        if band.length >= max(0.7 * tallest, _LEAST_HEIGHT_PX) and len(columns) > 1:
            first, last = int(columns[0]), int(columns[-1])
            tight.append(Box(first, band.start, last + 1, band.end).moved(left, top))
    return tight


def _bands(mask: Image) -> list[Run]:
    """The rows that the body of each line fills; a tail below it is too thin to count."""
    rows = mask.sum(axis=1)
    if not rows.any():
        return []
    # Smoothed, because dot-matrix print is a stack of thin rows where two lines are two thick ones.
    smooth = cv2.GaussianBlur(rows[None].astype(np.float32), (0, 0), 0.035 * len(rows))[0]
    floor = 0.28 * np.median(smooth[smooth > 0.1 * smooth.max()])
    bands = []
    for band in runs_of(smooth > floor):
        filled = np.flatnonzero(rows[band.start : band.end] > 0.7 * floor).tolist()
        bands += [Run(band.start + filled[0], band.start + filled[-1] + 1)] if filled else []
    return bands
