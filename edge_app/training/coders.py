"""The dot faces of ink-jet coders and laser markers. Each maker draws them differently."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from edge_app.simulator.labels.dots import FIVE_ROWS, SEVEN_ROWS, dot_pattern
from edge_app.simulator.labels.typefaces import FontFile, Glyph, dotted

# The ways to draw a character, each written as in simulator/labels/dots.py.
_WAYS = {
    7: {
        "0": "ehhhhhe ehjlphe 4ahhha4 ehhlhhe", "1": "4c4444e 4ck444v 4c44444 26a2222",
        "2": "eh1248v eh1eggv eh168gv u11eggv", "3": "eh161he v2421he u11e11u v1261he",
        "4": "26aiv22 hhhv111 ggiiv22 248iv22", "5": "vgu11he vggu11u vgu111u",
        "6": "68guhhe ehguhhe egguhhe 248uhhe", "7": "v124888 v1248gg v112444 vh12444",
        "8": "ehhehhe", "9": "ehhf12c ehhf1he ehhf11e ehhf248 ehhf111",
        "A": "ehhvhhh 4ahhvhh ehhhvhh", "B": "uhhuhhu u99e99u", "D": "uhhhhhu u99999u sihhhis",
        "G": "ehgnhhf fggjhhf", "M": "hrllhhh hrlhhhh", "/": "01248g0 11248gg",
        ":": "0040400 0cc0cc0", ".": "0000004 00000cc", "-": "000v000 000e000",
        "*": "04lel40 0a4v4a0 4level4",
    },
    5: {
        "0": "ehhhe ejlpe vhhhv", "1": "4c44e 4c444 c444v", "2": "u1egv eh68v v1vgv",
        "3": "u1e1u u161u v1f1v", "4": "iiv22 6aiv2 hhv11 giv22", "5": "vgu1u vgv1v",
        "6": "eguhe fguhe vgvhv", "7": "v1244 v1248 v2488", "8": "ehehe vhvhv",
        "9": "ehf1e ehf1u vhv1v", "/": "1248g", ":": "04040", ".": "00004", "-": "00e00",
    },
}  # fmt: skip
_PITCH_PX = 10


@dataclass(frozen=True)
class Coder:
    """Five dots across and five or seven down. They stray a little, and a few are lost."""

    rows: int
    others: FontFile
    """A bitmap font of the same height, for small letters and rare symbols."""
    seed: int

    def glyph(self, character: str) -> Glyph:
        own, random = Random(self.seed), Random(f"{self.seed}{character}")
        dot, spacing = own.uniform(0.6, 1.35), own.uniform(0.1, 0.22) * self.rows
        spacing *= max(dot, 1) ** own.random()
        stray, gap = own.uniform(0, 0.11), own.uniform(0.6, 2.2)
        coarse = self._pattern(character, random)
        coarse = coarse._replace(advance=coarse.advance - 1 + gap)
        if own.random() < 0.2:
            return dotted(coarse, _PITCH_PX, dot * 0.65, spacing, joined=True)
        places = np.argwhere(coarse.ink).tolist()
        if len(places) > 12 and character != "H" and random.random() < 0.12:
            places.remove(random.choice(places))
        across, (rows, columns) = _PITCH_PX * spacing, coarse.ink.shape
        ink = np.zeros(((rows + 2) * _PITCH_PX, round((columns + 2) * across)), np.uint8)
        for row, column in places:
            x = (column + random.gauss(1.5, stray)) * across
            y = (row + random.gauss(1.5, stray)) * _PITCH_PX
            radius = dot * _PITCH_PX / 2 * random.gauss(1, stray)
            cv2.circle(ink, (round(4 * x), round(4 * y)), round(4 * radius), (255,), -1, shift=2)
        left, top = (coarse.left - 1) * across, (coarse.top - 1) * _PITCH_PX
        return Glyph(ink, left, top, coarse.advance * across).trimmed()

    def _pattern(self, character: str, random: Random) -> Glyph:
        if self.rows == 5:
            character = character.upper()
        ways = _WAYS[self.rows].get(character)
        usual = character.isupper() and (FIVE_ROWS if self.rows == 5 else SEVEN_ROWS).get(character)
        if rows := random.choice(ways.split()) if ways else usual:
            return Glyph(dot_pattern(rows), 0, -self.rows, 6)
        return self.others.glyph(character)
