"""Cutting a reference's fixed ink into the blocks that may move on their own."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.geometry import bounds, crop
from edge_app.reader.ink import FAINTEST_INK, holding, spread

TEXT_PX = 15
"""The height of small print on the golden template's canvas."""
_LONG_PX = 6 * TEXT_PX + 1
_SPECK_PX = 40
_MOST_RIPPLE = 0.07
_PLAIN = 0.95
"""A solid that fills this much of its hull has no lettering in it."""


@dataclass(frozen=True, eq=False)
class Block:
    """A phrase, a mark, a rule or a panel."""

    box: Box
    ink: Image
    is_rule: bool
    """A line of a table or a solid area. A value that grows neither pushes it nor stops at it."""
    is_text: bool
    """Whether it is tall and dark enough to be letters."""
    slide_px: int = 0
    """How far along its row it may be pushed."""

    @property
    def window(self) -> Box:
        """The box that is matched. It includes some stock, without which a rule has no contrast."""
        return self.box if self.slide_px else self.box.grown(2, 2)

    @property
    def is_a_line(self) -> bool:
        """A thin rule, which says where it lies across itself and not along."""
        return (
            self.is_rule
            and not self.is_text
            and min(self.box.width, self.box.height) <= 2 * TEXT_PX
        )

    @property
    def shrink(self) -> int:
        # A lone letter needs every pixel to be told from the digits beside it.
        return 1 if self.slide_px and self.box.width < 2.5 * self.box.height else 2


def rules_in(ink: Image, mask: Image) -> tuple[Image, Image]:
    """Masks of the horizontal and the vertical rules: even strokes longer than any letter."""
    level, upright = _level_rules(ink, mask), _level_rules(ink.T, mask.T).T
    return level, upright & ~level


def _level_rules(ink: Image, mask: Image) -> Image:
    long, short = (
        cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((1, length), np.uint8))
        for length in (_LONG_PX, _LONG_PX // 4 | 1)
    )
    # A rule that is a little tilted runs level only in stretches, each in line with the last.
    for _ in range(3):
        long = np.maximum(long, np.minimum(short, spread(long, _LONG_PX, 3)))
    # Bold letters run together as well, and are darker and paler by turns.
    owners = cv2.connectedComponents(long)[1]
    # Only a dip counts: a rule too is darker where another crosses it.
    dips = cv2.morphologyEx(ink, cv2.MORPH_BLACKHAT, np.ones((1, 9), np.uint8))
    ripple, darkness = (np.bincount(owners.ravel(), each.ravel()) for each in (dips, ink))
    is_even = np.take(ripple < _MOST_RIPPLE * darkness, owners.astype(np.intp))
    return np.asarray((spread(long * is_even, 3, 5) > 0) & mask)


def cut_blocks(
    ink: Image,
    mask: Image,
    rules: tuple[Image, Image],
    values: list[Box],
    usual_ink: float,
) -> tuple[list[Block], Image]:
    """The blocks, and the ink that belongs to none: specks, and tints too pale to find."""
    lettered, plain = _solids(mask)
    free = mask & ~lettered & ~plain
    # Grain and sparkle would chain on to the words beside them.
    text = holding(free & ~rules[0] & ~rules[1], cv2.blur(ink, (3, 3)) > usual_ink / 5)
    rest, blocks = ink.copy(), []
    level, upright = rules[0] & free, rules[1] & free
    for marks in (lettered, plain, level, upright, text):
        if not marks.any():
            continue
        is_rule = marks is not text
        gap = (3, 3) if marks is plain else (TEXT_PX - 2, TEXT_PX if is_rule else 1)
        joined = spread(marks.astype(np.uint8), *gap)
        _, owners, stats, _ = cv2.connectedComponentsWithStats(joined)
        boxes = [Box(x, y, x + width, y + height) for x, y, width, height, _ in stats.tolist()]
        phrases = np.arange(len(boxes)) if is_rule else _with_punctuation(boxes, values)
        cores = np.take(phrases.astype(np.uint16), owners.astype(np.intp)) * marks
        # Each block takes the pale fringe of its own strokes.
        owners = np.where(mask, cores, spread(cores, 5))
        for number in np.unique(phrases)[1:]:
            around = bounds([boxes[each].corners for each in np.flatnonzero(phrases == number)])
            window = Box(*(max(0, round(side)) for side in around.grown(3, 3)))
            own = crop(owners, window) == number
            left, top, width, height = cv2.boundingRect(own.astype(np.uint8))
            box = Box(left, top, left + width, top + height)
            taken = crop(crop(rest, window) * own, box)
            is_grain = max(width, height) < TEXT_PX and taken.max(initial=0) < usual_ink / 2
            if own.sum() >= _SPECK_PX and not is_grain:
                crop(rest, window)[own] = 0
                is_letter = not is_rule and height > TEXT_PX * 2 / 3 and taken.max() > usual_ink / 3
                is_text = bool(is_letter or marks is lettered)
                blocks.append(Block(box.moved(*window[:2]), taken, is_rule, is_text))
    return blocks, rest * (rest > 2 * FAINTEST_INK)


def _solids(mask: Image) -> tuple[Image, Image]:
    """The panels with light print in them, and the plain bars."""
    square = np.ones((TEXT_PX * 3 // 5,) * 2, np.uint8)
    thick = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square)
    hulls = np.zeros((2, *mask.shape), np.uint8)
    for contour in cv2.findContours(thick, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if max(cv2.boundingRect(contour)[2:]) < _LONG_PX - TEXT_PX:
            continue
        hull = cv2.fillConvexPoly(np.zeros_like(thick), cv2.convexHull(contour), (1,))
        inner = cv2.erode(hull, np.ones((3, 3), np.uint8))
        fill = float(thick[inner > 0].mean())
        # A thick frame is no panel: what it holds moves on its own.
        if fill > 0.5:
            hulls[int(fill > _PLAIN)] |= spread(hull, 5)
    return mask & (hulls[0] > 0), mask & (hulls[1] > hulls[0])


def _with_punctuation(boxes: list[Box], values: list[Box]) -> Image:
    """For each piece of print, the number of its phrase. A colon or a stop is too small to be
    found alone, so it goes with the nearest word that no value parts it from."""
    phrases = np.arange(len(boxes))
    for number, mark in enumerate(boxes[1:], 1):
        words = [
            (-word.overlap_x(mark), index)
            for index, word in enumerate(boxes[1:], 1)
            if 2 * max(mark.height, mark.width - TEXT_PX - max(0, word.overlap_x(mark)))
            < word.height
            < _LONG_PX
            and word.grown(word.height, 2).contains(mark.centre)
            and not any(bounds([word.corners, mark.corners]).contains(v.centre) for v in values)
        ]
        phrases[number] = min(words, default=(0, number))[1]
    return phrases[phrases]
