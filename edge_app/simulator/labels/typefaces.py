"""The shapes of characters, drawn large. Ink is grey: 0 is bare stock and 255 solid print."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np
from PIL import ImageFont

from edge_app.label.base import Image
from edge_app.simulator.labels.dots import SEVEN_ROWS, dot_pattern

_FONTS = Path(__file__).with_name("fonts")
_OUTLINE_PX = 96
_DOTTED_CAPITAL_PX = 84
_CHINESE_DOTS = 16


class Glyph(NamedTuple):
    ink: Image
    left: float
    top: float
    """Of the ink, from the pen's place on the baseline."""
    advance: float

    def trimmed(self) -> "Glyph":
        x, y, width, height = cv2.boundingRect(self.ink) if self.ink.size else (0, 0, 0, 0)
        ink = self.ink[y : y + height, x : x + width].copy()
        return Glyph(ink, self.left + x, self.top + y, self.advance)


class Face(Hashable, Protocol):
    def glyph(self, character: str) -> Glyph:
        """At any size, so long as it is the same for every character."""
        ...


@dataclass(frozen=True)
class FontFile:
    path: Path
    size: int = _OUTLINE_PX

    def glyph(self, character: str) -> Glyph:
        font = _open(self.path, self.size)
        mask, (left, top) = font.getmask2(character, "L", anchor="ls")
        ink = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
        return Glyph(ink, left, top, font.getlength(character)).trimmed()


@dataclass(frozen=True)
class InkJet:
    """5x7 dots, and 16x16 for Chinese."""

    dot: float
    """A dot's diameter over the distance between rows."""
    spacing: float = 1.0
    """The distance between columns over that between rows."""

    def glyph(self, character: str) -> Glyph:
        if rows := SEVEN_ROWS.get(character.upper()):
            coarse = Glyph(dot_pattern(rows), 0, -7, 6)
            return dotted(coarse, _DOTTED_CAPITAL_PX / 7, self.dot, self.spacing)
        coarse = FontFile(shipped_font("chinese_sans").path, _CHINESE_DOTS).glyph(character)
        coarse = coarse._replace(ink=coarse.ink > 0.4 * coarse.ink.max(), advance=_CHINESE_DOTS + 1)
        return dotted(coarse, 1.35 * _DOTTED_CAPITAL_PX / _CHINESE_DOTS, self.dot, self.spacing)


def shipped_font(name: str) -> FontFile:
    return FontFile(_FONTS / f"{name}.otf")


def dotted(coarse: Glyph, pitch: float, dot: float, spacing: float, joined: bool = False) -> Glyph:
    """Enlarges a glyph, making a dot of each pixel, and strokes of the dots if they are joined."""
    across, margin = pitch * spacing, math.ceil(pitch)
    rows, columns = coarse.ink.shape
    size = round(rows * pitch) + 2 * margin, round(columns * across) + 2 * margin
    ink = np.zeros(size, np.uint8)
    centres = {
        (column, row): (
            round((column + 0.5) * across) + margin,
            round((row + 0.5) * pitch) + margin,
        )
        for row, column in np.argwhere(coarse.ink).tolist()
    }
    steps = ((0, 0), (1, 0), (0, 1), (1, 1), (-1, 1)) if joined else ((0, 0),)
    for (column, row), centre in centres.items():
        for right, down in steps:
            cuts_a_corner = (column + right, row) in centres or (column, row + down) in centres
            if (column + right, row + down) in centres and not (right and down and cuts_a_corner):
                end = centres[column + right, row + down]
                cv2.line(ink, centre, end, (255,), max(round(pitch * dot), 2))
    left, top = coarse.left * across - margin, coarse.top * pitch - margin
    return Glyph(ink, left, top, coarse.advance * across).trimmed()


@lru_cache(maxsize=256)
def _open(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
