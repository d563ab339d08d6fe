"""Sets text in ink, and keeps where each character lies."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.simulator.labels.typefaces import Face, Glyph


@dataclass(frozen=True)
class Pen:
    face: Face
    height: int
    """Of a capital, in pixels."""
    stretch: float = 1.0
    tracking: float = 0.0
    """Extra space after each character, in capital heights."""


class Lettering(NamedTuple):
    """Text as it lies on the stock."""

    text: str
    cells: tuple[Box, ...]
    """The ink of each character; a space has an empty box."""
    height: int

    @property
    def box(self) -> Box:
        left, top, right, bottom = zip(*(cell for cell in self.cells if cell.width), strict=True)
        return Box(min(left), min(top), max(right), max(bottom))

    @property
    def characters(self) -> list[Box]:
        """The cells of letters and digits."""
        return [cell for cell, mark in zip(self.cells, self.text, strict=True) if mark.isalnum()]


def text_width(pen: Pen, text: str) -> float:
    return sum(_advance(pen, character) for character in text)


def write(ink: Image, pen: Pen, text: str, x: float, baseline: float, skip: int = -1) -> Lettering:
    """Prints the text, leaving a gap for the character at index `skip`."""
    cells = []
    for index, character in enumerate(text):
        glyph = _glyph(pen, character)
        left, top = round(x + glyph.left), round(baseline + glyph.top)
        rows, columns = glyph.ink.shape if index != skip else (0, 0)
        stamp(ink, glyph.ink[:rows], left, top)
        cells.append(Box(left, top, left + columns, top + rows))
        x += glyph.advance
    return Lettering(text, tuple(cells), pen.height)


def stamp(ink: Image, mark: Image, left: int, top: int) -> None:
    """Adds the mark; whatever falls off the stock is lost."""
    mark = mark[max(-top, 0) :, max(-left, 0) :]
    left, top = max(left, 0), max(top, 0)
    under = ink[top : top + mark.shape[0], left : left + mark.shape[1]]
    np.maximum(under, mark[: under.shape[0], : under.shape[1]], out=under)


def region(ink: Image, box: Box) -> Image:
    """A view of the part of the box that lies on the stock."""
    left, top, right, bottom = (max(round(side), 0) for side in box)
    return ink[top:bottom, left:right]


@lru_cache(maxsize=32768)
def _master(face: Face, character: str) -> Glyph:
    return face.glyph(character)


def _scale(pen: Pen) -> float:
    return pen.height / len(_master(pen.face, "H").ink)


def _advance(pen: Pen, character: str) -> float:
    natural = _master(pen.face, character).advance * _scale(pen)
    return natural * pen.stretch + pen.tracking * pen.height


@lru_cache(maxsize=4096)
def _glyph(pen: Pen, character: str) -> Glyph:
    ink, left, top, _ = _master(pen.face, character)
    down = _scale(pen)
    across = down * pen.stretch
    if ink.size:
        size = max(round(ink.shape[1] * across), 1), max(round(ink.shape[0] * down), 1)
        ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)
    return Glyph(ink, left * across, top * down, _advance(pen, character))
