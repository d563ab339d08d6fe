"""Print that the stock recogniser reads badly, for trying its adaptation on."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_app.simulator.labels.typefaces import Glyph, dotted, shipped_font

# Five rows a character, from the top, each a digit in base 32 whose highest bit is the left dot.
FIVE_ROWS = {
    "0": "ejlpe", "1": "4c44e", "2": "u1egv", "3": "u1e1u", "4": "iiv22", "5": "vgu1u",
    "6": "eguhe", "7": "v1244", "8": "ehehe", "9": "ehf1e", "A": "ehvhh", "B": "uhuhu",
    "C": "fgggf", "D": "uhhhu", "E": "vgugv", "F": "vgugg", "G": "fgjhf", "H": "hhvhh",
    "I": "e444e", "J": "111he", "K": "hisih", "L": "ggggv", "M": "hrlhh", "N": "hpljh",
    "O": "ehhhe", "P": "uhugg", "Q": "ehlid", "R": "uhuih", "S": "fge1u", "T": "v4444",
    "U": "hhhhe", "V": "hhha4", "W": "hhlrh", "X": "ha4ah", "Y": "ha444", "Z": "v248v",
    ".": "00004", ",": "00048", ":": "04040", "-": "00e00", "/": "1248g", " ": "00000",
}  # fmt: skip


@dataclass(frozen=True)
class FiveByFive:
    """The smallest matrix of an ink-jet coder, which a plant chooses for a fast belt."""

    dot: float = 0.9

    def glyph(self, character: str) -> Glyph:
        rows = np.array([[int(row, 32)] for row in FIVE_ROWS[character.upper()]], np.uint8)
        return dotted(Glyph(np.unpackbits(rows, axis=1)[:, 3:], 0, -5, 6.5), 16, self.dot, 0.8)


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
