"""The typefaces that the print-damage network learns from. Its card names their packages."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from edge_app.errors import UserError
from edge_app.simulator.labels.typefaces import Face, FontFile, Glyph, InkJet, dotted, shipped_font
from edge_app.training.coders import Coder

# One entry is one family, so that a family of many weights is drawn no more often than another.
_OUTLINES = (
    "LiberationSans-[RB]*[rd].ttf", "LiberationSerif-[RB]*[rd].ttf", "LiberationMono-[RB]*[rd].ttf",
    "NimbusSans-[RB]*[rd].otf", "NimbusSans-Regular.otf", "NimbusSans-Italic.otf",
    "NimbusSansNarrow-[RB]*[rd].otf", "NimbusMonoPS-[RB]*[rd].otf", "URWGothic-[BD]???.otf",
    "C059-[RB]o*.otf", "DejaVuSans.ttf", "DejaVuSans*-Bold.ttf", "DejaVuSansMono.ttf",
    "DejaVuSerif.ttf", "Roboto-[RBLM]*[rdtm].ttf", "RobotoCondensed-*[rdtm].ttf",
    "OpenSans-[RBLC]*[rdt].ttf", "Carlito-[RB]*[rd].ttf", "LeagueMono-[CN]*[dmr].otf",
    "JetBrainsMono-[RBL]*[rdt].ttf", "Inconsolata.otf", "OCRA.ttf", "OCRB.otf", "OSP-DIN.ttf",
    "3270*-Regular.ttf", "routed-gothic.ttf", "routed-gothic-narrow.ttf", "Play-*.ttf",
    "Anonymous Pro.ttf",
    "FreeSans.ttf", "Andika-Regular.ttf", "B612*-[RB]*[rd].otf", "Go-Mono.ttf",
)  # fmt: skip
_BOLD = ("NimbusSans-Bold.otf", "Roboto-Bold.ttf", "URWGothic-Demi.otf", "Carlito-Bold.ttf")
_HELD_OUT = ("Lato-[RB]*[rd].ttf", "Hack-Regular.ttf", "Oxygen*r.ttf", "PT[SNM][57][57]F.ttf")
_CHINESE = ("NotoSansCJK-*.ttc", "NotoSerifCJK-*.ttc", "wqy-zenhei.ttc", "uming.ttc")
_BITMAPS = {
    "6x10": 10, "6x12": 12, "6x13": 13, "7x13": 13, "7x14": 14, "8x13": 13, "8x13B": 13,
    "9x15": 15, "9x15B": 15, "10x20": 20, "8x16": 16, "12x24": 24, "clR6x8": 8, "clR8x8": 8,
    "clR6x12": 12, "clR7x10": 10, "clR8x14": 14, "clR9x15": 15, "clB8x10": 10,
    "spleen-6x12": 12, "spleen-8x16": 16, "spleen-12x24": 24,
}  # fmt: skip
_SHIPPED = ("sans", "bold", "serif", "mono", "humanist", "condensed", "stroke", "stroke")
_CAPITAL_PX = 63


@dataclass(frozen=True)
class Bitmap:
    """A coarse printer font, as square pixels, as dots, or as strokes that join the dots."""

    font: FontFile
    dot: float = 0.0
    joined: bool = False

    def glyph(self, character: str) -> Glyph:
        coarse = self.font.glyph(character)
        pitch = round(_CAPITAL_PX / len(self.font.glyph("H").ink))
        if self.dot:
            return dotted(coarse, pitch, self.dot, 1, self.joined)
        ink = coarse.ink.repeat(pitch, axis=0).repeat(pitch, axis=1)
        return Glyph(ink, coarse.left * pitch, coarse.top * pitch, coarse.advance * pitch)


@dataclass(frozen=True)
class SlashedZero:
    face: Face

    def glyph(self, character: str) -> Glyph:
        glyph = self.face.glyph(character)
        if character != "0":
            return glyph
        ink = glyph.ink.copy()
        rows, columns = ink.shape
        stroke = int(np.count_nonzero(ink[:, columns // 2]) / 2.5)
        ends = (columns // 8, rows * 7 // 8), (columns * 7 // 8, rows // 8)
        cv2.line(ink, *ends, (255,), min(max(stroke, 3), 8))
        return glyph._replace(ink=ink)


@dataclass(frozen=True)
class Starred:
    """With the large, heavy asterisk of a label printer, whose spokes run together."""

    face: Face
    bars: int

    def glyph(self, character: str) -> Glyph:
        if character != "*":
            return self.face.glyph(character)
        capital = self.face.glyph("H")
        height = len(capital.ink)
        stroke = np.clip(np.count_nonzero(capital.ink[height // 5]) / 2, height / 11, height / 7)
        ink, middle = np.zeros((height, height), np.uint8), height // 2
        for angle in np.arange(self.bars) * np.pi / self.bars:
            x, y = (round(0.27 * height * f(angle)) for f in (np.sin, np.cos))
            cv2.line(ink, (middle - x, middle - y), (middle + x, middle + y), (255,), int(stroke))
        return Glyph(ink, -0.1 * height, capital.top, 0.8 * height).trimmed()


@dataclass(frozen=True)
class Heavy:
    """Thickened until its holes are small, as pad printing and stamps have it."""

    face: Face
    grown_px: int

    def glyph(self, character: str) -> Glyph:
        ink, left, top, advance = self.face.glyph(character)
        reach = self.grown_px
        if ink.size:
            pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
            ink = cv2.dilate(np.pad(ink, reach), pen)
        return Glyph(ink, left, top - 2 * reach, advance + 2 * reach)


@dataclass(frozen=True)
class Bridged:
    """A stencil: each character that encloses stock hangs on a narrow bridge down its middle."""

    face: Face

    def glyph(self, character: str) -> Glyph:
        glyph = self.face.glyph(character)
        if character not in "04689ABDOPQRabdegopq":
            return glyph
        ink, middle = glyph.ink.copy(), glyph.ink.shape[1] // 2
        ink[:, middle - 2 : middle + 3] = 0
        return glyph._replace(ink=ink)


@dataclass(frozen=True)
class Faces:
    groups: list[list[list[Face]]]
    """Families of faces, in groups that are drawn by weight."""
    weights: list[float]
    chinese: list[Face]

    def latin(self, random: Random, text: str = "") -> Face:
        [families] = random.choices(self.groups, self.weights)
        face = random.choice(random.choice(families))
        if isinstance(face, Coder):
            return face
        if "*" in text and not isinstance(face, InkJet) and random.random() < 0.5:
            return Starred(face, random.choice([3, 4, 4]))
        return SlashedZero(face) if "0" in text and random.random() < 0.12 else face


def training_faces(folder: Path) -> Faces:
    fonts = [FontFile(_find(folder, f"{name}.pcf.gz")[0], px) for name, px in _BITMAPS.items()]
    coarsest = [font for font in fonts if font.size <= 15]
    five_high = FontFile(_find(folder, "4x6.pcf.gz")[0], 6)
    coders: list[Face] = [
        InkJet(d, s) for d in (0.7, 0.85, 1, 1.15, 1.3) for s in (0.8, 0.9, 1.05, 1.5)
    ]
    bold = _families(folder, _BOLD)
    groups: list[list[list[Face]]] = [
        _families(folder, _OUTLINES),
        [[shipped_font(name)] for name in _SHIPPED],
        [[Bitmap(font), Bitmap(font, 0.7, True), Bitmap(font, 1.1, True)] for font in fonts],
        [[Bitmap(font, dot) for dot in (0.8, 1.1, 1.4)] for font in coarsest],
        [coders],
        [[Coder(7, fonts[0], seed) for seed in range(140)]],
        [[Coder(5, five_high, seed) for seed in range(140, 190)]],
        [[Bridged(shipped_font(name))] for name in ("bold", "condensed")],
        [[Heavy(face, px) for face in family for px in (2, 3, 4)] for family in bold],
    ]
    chinese = [face for family in _families(folder, _CHINESE) for face in family]
    return Faces(groups, [0.28, 0.18, 0.12, 0.06, 0.1, 0.16, 0.085, 0.015, 0.08], chinese)


def held_out_faces(folder: Path) -> Faces:
    """Latin families that are never trained on."""
    return Faces([_families(folder, _HELD_OUT)], [1], [])


def _families(folder: Path, patterns: tuple[str, ...]) -> list[list[Face]]:
    return [[FontFile(path) for path in _find(folder, pattern)] for pattern in patterns]


def _find(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(folder.rglob(pattern))
    if not paths:
        raise UserError(f"No font {pattern} under {folder}; models/print_damage.md lists them.")
    return paths
