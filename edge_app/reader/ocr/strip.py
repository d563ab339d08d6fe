"""One line of print, cut from the frame at a standard height, with its ink mapped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.geometry import Matrix, Pyramid, crop, scaling, shifting
from edge_app.reader.ink import (
    FAINTEST_INK,
    INKED,
    Run,
    darkness,
    quantile,
    runs_of,
    stock_brightness,
    without_rules,
)
from edge_app.reader.ocr.damage import Letter
from edge_app.reader.ocr.recognizer import Glyph, Recognizer

TEXT_PX = 28
_ROOM_ABOVE_AND_BELOW = 1.0
_LEAST_WIDTH_PX = 4 * TEXT_PX
_STOCK = 230


@dataclass(frozen=True)
class Framing:
    """One way to show a line to the recogniser. Margins are in text heights."""

    margin_x: float
    margin_y: float
    stretch: float = 1.0
    blur_px: float = 0.0


USUAL_FRAMING = Framing(0.35, 0.24)


@dataclass(frozen=True)
class Character:
    glyph: Glyph
    ink: Run
    after_space: bool

    @property
    def letter(self) -> Letter:
        return Letter(self.glyph.character, self.ink.start, self.ink.end)


@dataclass(frozen=True)
class Strip:
    grey: Image
    darkness: Image
    mask: Image
    """Both without table rules."""
    ink_level: float
    """The darkness of this line's ink."""
    line: Box
    """Where the line was expected, moved up or down on to its ink."""
    to_label: Matrix

    @cached_property
    def runs(self) -> list[Run]:
        """The stretches of the line that have ink. Slivers of the next line do not count."""
        inner = Box(0, self.line.top + 2, self.mask.shape[1], self.line.bottom - 1)
        return runs_of(crop(self.mask, inner).sum(axis=0) >= 2, bridge=1)

    @cached_property
    def columns(self) -> Image:
        """The ink in each column: mostly its darkest point, or the waist of a K would be a gap."""
        line = crop(self.darkness, self.box_of(Run(0, self.mask.shape[1])))
        return np.asarray(4.0 * line.max(axis=0) + line.mean(axis=0))

    @cached_property
    def without_shade(self) -> Image:
        """The grey picture with its stock of one brightness. A blot is too small to be evened."""
        return np.asarray(
            cv2.divide(self.grey, stock_brightness(self.grey, 2.5 * TEXT_PX), scale=_STOCK)
        )

    @property
    def blots(self) -> list[Run]:
        """The stretches as dark as ink from top to bottom, and too wide to count as strokes."""
        line = crop(self.without_shade, self.box_of(Run(0, self.mask.shape[1])))
        is_dark = np.median(line, axis=0) < _STOCK * (1 - 0.8 * self.ink_level / 255)
        return [run for run in runs_of(is_dark) if run.length > 0.7 * TEXT_PX]

    def box_of(self, run: Run) -> Box:
        return Box(run.start, self.line.top, run.end, self.line.bottom)

    def height_of(self, run: Run) -> int:
        return int(crop(self.mask, self.box_of(run)).any(axis=1).sum())

    def parts(self, blank: Run) -> bool:
        """Whether a blank parts two characters, rather than lying under the hairlines of one."""
        if blank.length < 3:
            return False
        darkest_of_columns = crop(self.darkness, self.box_of(blank)).max(axis=0)
        return bool(darkest_of_columns.min() < 0.2 * self.ink_level)

    @property
    def line_span(self) -> Run:
        return Run(round(self.line.left), round(self.line.right))

    def read_line(self, recognizer: Recognizer) -> list[Character]:
        return self.read(recognizer, self.line_span, USUAL_FRAMING)

    def picture(self, span: Run, framing: Framing) -> tuple[Image, int]:
        """A span as the recogniser is shown it, and the column at which that starts."""
        # The recogniser was trained on wide pictures, and misreads a lone 7 in a narrow one.
        margin = round(max(framing.margin_x * TEXT_PX, (_LEAST_WIDTH_PX - span.length) / 2))
        framed = self.box_of(span).grown(0, round(framing.margin_y * TEXT_PX))
        # The evened picture has no shade or label edge in it, and the margins hide the neighbours.
        ink = crop(self.darkness, framed.grown(min(2, span.start), 0))
        evened = 240 - cv2.convertScaleAbs(ink, alpha=min(200 / self.ink_level, 6)).clip(0, 240)
        picture = cv2.copyMakeBorder(
            evened, 0, 0, margin, margin, cv2.BORDER_CONSTANT, value=(236,)
        )
        if framing.blur_px:
            picture = cv2.GaussianBlur(picture, (0, 0), framing.blur_px)
        return picture, span.start - min(2, span.start) - margin

    def read_alone(self, recognizer: Recognizer, ink: Run, times: int) -> list[Glyph]:
        """Read one character, repeated `times`, with no neighbours to suggest a letter or a
        digit."""
        picture, left = self.picture(ink, USUAL_FRAMING)
        own = picture[:, max(0, ink.start - left - 3) : ink.end - left + 3]
        return recognizer.read(
            np.pad(np.tile(own, times), ((0, 0), (2 * TEXT_PX // times,) * 2), constant_values=236)
        )

    def read(self, recognizer: Recognizer, span: Run, framing: Framing) -> list[Character]:
        """The characters in a span, each with the ink that it stands for."""
        picture, left = self.picture(span, framing)
        glyphs = [
            Glyph(glyph.x + left, glyph.choices)
            for glyph in recognizer.read(picture, framing.stretch)
        ]
        return self.inked(glyphs, span)

    def inked(self, glyphs: Sequence[Glyph], span: Run) -> list[Character]:
        return _with_their_ink(
            glyphs, [run for run in self.runs if span.holds(run.middle)], span, self.columns
        )


def cut_strip(
    frame: Pyramid,
    to_frame: Matrix,
    expected: Box,
    reach_x: float,
    drift: float = 0,
    inverse: bool = False,
    between: Box | None = None,
) -> Strip:
    """The line at `expected` on the flat label, or at most `drift` above or below it.

    Print outside `between` is painted out.
    """
    zoom = TEXT_PX / expected.height
    room = _ROOM_ABOVE_AND_BELOW * expected.height
    region = Box(
        expected.left - reach_x,
        expected.top - drift - room,
        expected.right + reach_x,
        expected.bottom + drift + room,
    )
    grey = frame.sample(to_frame, region, zoom, cubic=True)
    if inverse:
        grey = 255 - grey
    line = expected.moved(-region.left, -region.top).scaled(zoom)
    to_label = shifting(region.left, region.top) @ scaling(1 / zoom)
    if between:
        grey = _only(grey, between.moved(-region.left, -region.top).scaled(zoom))
    return _map_ink(grey, line, round(drift * zoom), to_label)


def _only(grey: Image, kept: Box) -> Image:
    """Paint out all but `kept` in the stock's grey, with no edge that looks like a sticker's."""
    painted = stock_brightness(grey, 2 * TEXT_PX)
    grain = quantile(crop(cv2.subtract(painted, grey), kept)[::2, ::2], 0.35)
    share: Image = np.zeros(grey.shape, np.float32)
    crop(share, kept)[:] = 1
    share = cv2.blur(share, (3, 3))
    return cv2.blendLinear(grey, cv2.convertScaleAbs(painted, beta=-grain), share, 1 - share)


def _map_ink(grey: Image, line: Box, drift: int, to_label: Matrix) -> Strip:
    dark = without_rules(darkness(grey, TEXT_PX), TEXT_PX)
    smooth = cv2.GaussianBlur(dark, (0, 0), 0.8)
    # A lone 1 makes a box so thin that it may fall between two characters.
    wide = line.grown(max(0, (TEXT_PX - line.width) / 2), 0)
    level = _ink_level(smooth, wide.grown(0, drift / 2))
    top = _find_band(smooth > INKED * level, wide, drift)
    line = Box(line.left, top, line.right, top + TEXT_PX)
    level = _ink_level(smooth, wide._replace(top=line.top, bottom=line.bottom))
    mask = (smooth > INKED * level).astype(np.uint8)
    return Strip(grey, dark, mask, level, line, to_label)


def _ink_level(dark: Image, box: Box) -> float:
    return max(FAINTEST_INK / INKED, quantile(crop(dark, box), 0.96))


def _find_band(mask: Image, line: Box, drift: int) -> int:
    """The top of the band of text height with most ink in it and least just outside."""
    rows = crop(mask, line._replace(top=0, bottom=mask.shape[0])).sum(axis=1, dtype=np.float32)
    total = np.concatenate(([0], np.cumsum(np.sqrt(rows))))
    expected = round(line.top)
    tops = np.arange(expected - drift, expected + drift + 1)
    inside = total[tops + TEXT_PX] - total[tops]
    outside = total[tops + TEXT_PX + 3] - total[tops - 3] - inside
    return int(tops[np.argmax(inside - 2 * outside - 0.05 * np.abs(tops - expected))])


def _with_their_ink(
    glyphs: Sequence[Glyph], runs: Sequence[Run], span: Run, columns: Image
) -> list[Character]:
    printed = [
        (glyph, index > 0 and glyphs[index - 1].character == " ")
        for index, glyph in enumerate(glyphs)
        if glyph.character != " "
    ]
    if not printed:
        return []
    blanks = [Run(first.end, second.start) for first, second in pairwise(runs)]
    starts, ends = [span.start], []
    for (first, _), (second, _) in pairwise(printed):
        between = [
            blank
            for blank in blanks
            if blank.start > starts[-1] and first.x - 2 < blank.middle < second.x + 2
        ]
        middle = (first.x + second.x) / 2
        # Characters that touch are parted where there is least ink.
        low, high = (round((middle + glyph.x) / 2) for glyph in (first, second))
        thinnest = max(low, 0) + int(np.append(columns[max(low, 0) : high + 1], 1 << 20).argmin())
        touching = max(starts[-1], min(span.end, thinnest))
        blank = max(
            between,
            key=lambda blank: blank.length - abs(blank.middle - middle),
            default=Run(touching, touching),
        )
        ends.append(blank.start)
        starts.append(blank.end)
    ends.append(span.end)
    return [
        Character(glyph, Run(start, end), after_space)
        for (glyph, after_space), start, end in zip(printed, starts, ends, strict=True)
    ]


def text_of(characters: Sequence[Character]) -> str:
    return "".join(" " * c.after_space + c.glyph.character for c in characters).strip()


def span_of(characters: Sequence[Character]) -> Run:
    return Run(characters[0].ink.start, characters[-1].ink.end)
