"""Finds damage in the print of one value, which the confidence of OCR does not show.

The network is told which characters were read, and where, and says whether the ink is a sound
print of them. It is never told what the value should be.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean
from typing import Any, Literal, NamedTuple, get_args

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_app.engines.engine import Engine
from edge_app.label.base import Box, Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.packaged import MODELS

MODEL = MODELS / "print_damage.onnx"

Kind = Literal["blot", "void", "dead_lines", "cut_off", "clipped", "covered", "faded"]
Columns = Sequence[tuple[float, float]]
KINDS: tuple[Kind, ...] = get_args(Kind)
_FLAWS: dict[Kind, tuple[Code, str]] = {
    "blot": (Code.DAMAGED_PRINT, "a blot covers part of it"),
    "void": (Code.DAMAGED_PRINT, "part of a character is missing"),
    "dead_lines": (Code.DAMAGED_PRINT, "blank lines run through it"),
    "cut_off": (Code.CLIPPED, "a character at its end is cut off"),
    "clipped": (Code.CLIPPED, "its top or bottom is cut off"),
    "covered": (Code.COVERED, "something covers part of it"),
    "faded": (Code.FADED, "part of it is much paler than the rest"),
}

LETTERS = (
    "?0123456789ABCDEFGHJKLMNPQRSTUVWXYZabdefghijmnqrty.-/:%年月日件个千克公斤"
    "ckopsuvwxz*#&@$+=()[]<>'\""
)
"""The network's alphabet. The first stands for every other character."""
# The recogniser does not tell these apart reliably.
_TWINS = str.maketrans("OIl|,", "0111.")

STRIP_ROWS = 32
STRIDE = 4
"""The network gives one answer for so many columns of the strip."""
_INK_ROWS = 23
_SIDE_COLUMNS = 12
_WIDTH_STEP = 16
# A strip's grey levels leave room for what is lighter than the stock or darker than the ink.
_STOCK_LEVEL, _INK_LEVEL = 64, 224
_LEAST_CONTRAST = 20
_CLEAR_LOGITS = (-5.5, 6.0)
"""Between these the answer turns on where exactly the box lies."""
# How a box is moved down, widened and heightened, in its heights.
_OTHER_BOXES = ((-0.04, 0, 0), (0.04, 0, 0), (0, 0.04, 0.04), (0, -0.02, -0.04), (0, 0.09, 0))


@dataclass(frozen=True)
class Damage:
    """How suspect one place in a value is. `kind` means little unless the score is high."""

    kind: Kind
    logit: float
    x: float

    @property
    def score(self) -> float:
        """From 0, sound, to 1."""
        return 0.5 + 0.5 * math.tanh(self.logit / 2)

    @property
    def is_clear(self) -> bool:
        """Whether the print is sound beyond doubt."""
        return self.logit <= _CLEAR_LOGITS[0]

    @property
    def flaw(self) -> Flaw:
        code, detail = _FLAWS[self.kind]
        return Flaw(code=code, detail=detail)


class Letter(NamedTuple):
    """A character, and the columns that its ink spans."""

    character: str
    left: float
    right: float

    @property
    def number(self) -> int:
        return max(LETTERS.find(self.character.translate(_TWINS)), 0)


class Strip(NamedTuple):
    """A value at the network's scale, with the same contrast whatever the light."""

    pixels: Image
    letters: NDArray[np.int32]
    """For each of the network's answers, the number of the nearest letter."""
    origin: float
    scale: float
    ink_columns: int

    def column(self, x: float) -> float:
        return (x - self.origin) * self.scale

    @property
    def judged(self) -> slice:
        """The network's answers for the value and what touches its ends."""
        first = _SIDE_COLUMNS // STRIDE - 1
        return slice(first, first + math.ceil(self.ink_columns / STRIDE) + 2)


def find_damage(
    engine: Engine, grey: Image, ink: Box, letters: Sequence[Letter], odd: Columns = ()
) -> Damage:
    """The worst damage in a value. `grey` is upright and flat, and `ink` is tight round it.

    In the `odd` columns only a blot counts.
    """
    worst = judge_strip(engine, cut_strip(grey, ink, letters), odd)
    if not _CLEAR_LOGITS[0] < worst.logit < _CLEAR_LOGITS[1]:
        return worst
    height = ink.height
    boxes = (ink.moved(0, y * height).grown(w * height, h * height) for y, w, h in _OTHER_BOXES)
    looks = [worst, *(judge_strip(engine, cut_strip(grey, box, letters), odd) for box in boxes)]
    likeliest = max(looks, key=lambda damage: damage.logit)
    return replace(likeliest, logit=fmean(damage.logit for damage in looks))


def judge_strip(engine: Engine, strip: Strip, odd: Columns = ()) -> Damage:
    """Run the network, and return the most suspect place."""
    answers = engine.run(*network_input([strip]))[0][0, :, 0, strip.judged]
    logits = np.nan_to_num(answers[0], nan=_CLEAR_LOGITS[1])
    kinds = answers[1:].argmax(axis=0)
    xs = strip.origin + (strip.judged.start + np.arange(len(logits)) + 0.5) * STRIDE / strip.scale
    for left, right in odd:
        logits[(xs > left) & (xs < right) & (kinds != KINDS.index("blot"))] = 2 * _CLEAR_LOGITS[0]
    place = int(logits.argmax())
    return Damage(KINDS[kinds[place]], float(logits[place]), float(xs[place]))


def cut_strip(grey: Image, ink: Box, letters: Sequence[Letter]) -> Strip:
    scale = _INK_ROWS / max(ink.height, 4)
    ink_columns = max(round(ink.width * scale), 1)
    columns = ink_columns + 2 * _SIDE_COLUMNS
    size = round(columns / scale), round(STRIP_ROWS / scale)
    # getRectSubPix puts the centres of pixels at whole numbers, and a box puts their edges there.
    patch = cv2.getRectSubPix(grey, size, (ink.centre[0] - 0.5, ink.centre[1] - 0.5))
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    patch = cv2.resize(patch, (columns, STRIP_ROWS), interpolation=interpolation)
    margin = (STRIP_ROWS - _INK_ROWS) // 2
    inside = patch[margin:-margin, _SIDE_COLUMNS:-_SIDE_COLUMNS]
    # A blot may fill the box, and then the stock shows only round it.
    darkest, stock = _level(inside, 0.03), max(_level(inside, 0.85), _level(patch, 0.7))
    gain = (_INK_LEVEL - _STOCK_LEVEL) / max(stock - darkest, _LEAST_CONTRAST)
    pixels = np.full((STRIP_ROWS, columns + -columns % _WIDTH_STEP), _STOCK_LEVEL, np.uint8)
    pixels[:, :columns] = cv2.addWeighted(patch, -gain, patch, 0, _STOCK_LEVEL + gain * stock)
    origin = ink.left - _SIDE_COLUMNS / scale
    places = origin + (np.arange(pixels.shape[1] // STRIDE) + 0.5) * STRIDE / scale
    borders = [(first.right + second.left) / 2 for first, second in pairwise(letters)]
    numbers = np.array([letter.number for letter in letters] or [0], np.int32)
    nearest = np.searchsorted(borders, places)
    return Strip(pixels, numbers[nearest], origin, scale, ink_columns)


def network_input(strips: list[Strip]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For strips of one width: ink from 0 to 1 with a plane that marks the value's columns, and
    the letters."""
    batch = np.zeros((len(strips), 2, *strips[0].pixels.shape), np.float32)
    for planes, strip in zip(batch, strips, strict=True):
        planes[0] = strip.pixels
        planes[1, :, _SIDE_COLUMNS : _SIDE_COLUMNS + strip.ink_columns] = 1
    batch[:, 0] = (batch[:, 0] - _STOCK_LEVEL) / (_INK_LEVEL - _STOCK_LEVEL)
    return batch, np.stack([strip.letters for strip in strips])


def _level(grey: Image, share: float) -> int:
    """The grey level below which lies that share of the pixels."""
    return int(np.bincount(grey.ravel()).cumsum().searchsorted(share * grey.size))
