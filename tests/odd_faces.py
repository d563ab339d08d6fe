"""Print that the stock recogniser reads badly, for trying its adaptation on."""

from dataclasses import dataclass

import cv2

from edge_app.simulator.labels.dots import FIVE_ROWS, dot_pattern
from edge_app.simulator.labels.typefaces import Glyph, dotted, shipped_font


@dataclass(frozen=True)
class FiveByFive:
    """The smallest matrix of an ink-jet coder, which a plant chooses for a fast belt."""

    dot: float = 0.9

    def glyph(self, character: str) -> Glyph:
        pattern = dot_pattern(FIVE_ROWS[character.upper()])
        return dotted(Glyph(pattern, 0, -5, 6.5), 16, self.dot, 0.8)


@dataclass(frozen=True)
class Stencil:
    """Bold letters with a bridge down and a bridge across each."""

    bridge_px: int = 9

    def glyph(self, character: str) -> Glyph:
        glyph = shipped_font("bold").glyph(character)
        ink, (rows, columns) = glyph.ink.copy(), glyph.ink.shape
        if character.isalnum():
            cv2.line(ink, (columns // 2, 0), (columns // 2, rows), (0,), self.bridge_px)
            cv2.line(ink, (0, rows * 2 // 3), (columns, rows // 3), (0,), self.bridge_px)
        return glyph._replace(ink=ink)
