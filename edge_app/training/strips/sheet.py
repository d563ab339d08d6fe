"""A scrap of label with one sound value, among whatever surrounds real values."""

import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.simulator.labels import scene
from edge_app.simulator.labels.lettering import Lettering, Pen, region, text_width, write
from edge_app.simulator.labels.typefaces import InkJet, shipped_font
from edge_app.training import texts, wear
from edge_app.training.coders import Coder
from edge_app.training.faces import Faces


@dataclass
class Sheet:
    """A scrap of label with one value in the middle."""

    ink: Image
    value: Lettering
    stock: Image
    """The brightness of the paper, and of the carton beyond its edge."""
    waves: bool


def some_sheet(faces: Faces, random: Random, any_words: bool) -> Sheet:
    height = random.randint(15, 34)
    text = texts.latin_value(random)
    face = faces.latin(random, text)
    stretch = random.choice([1, random.uniform(0.8, 1.2), random.uniform(0.5, 1.6)])
    if isinstance(face, Coder):
        stretch = math.sqrt(stretch)
    if faces.chinese and random.random() < 0.15:
        face, text = random.choice(faces.chinese), texts.chinese_value(random)
        if any_words and random.random() < 0.3:
            text = texts.chinese_words(random)
        elif random.random() < 0.3:
            face, height = InkJet(random.choice([0.85, 1, 1.3]), 0.9), max(height, 21)
        elif random.random() < 0.5:
            face = shipped_font(random.choice(["chinese_sans", "chinese_serif"]))
    tracking = random.choice([0, 0, random.uniform(-0.05, 0.12), random.uniform(0, 0.35)])
    pen = Pen(face, height, stretch, tracking)
    ink = np.zeros((round(2.4 * height), round(text_width(pen, text)) + 2 * height), np.uint8)
    value = write(ink, pen, text, height, 1.65 * height)
    if random.random() < 0.3:
        _pale_separators(ink, value, random)
    stock = np.full_like(ink, random.randint(110, 245))
    _surround(
        ink, value, pen if random.random() < 0.5 else Pen(faces.latin(random), height), random
    )
    waves = random.random() < (0.5 if isinstance(face, Coder) else 0.1)
    sheet = Sheet(wear.printed(ink, height, random), value, stock, waves)
    if random.random() < 0.18:
        label_edge(sheet, random.randrange(4), height * random.uniform(0.04, 0.45), random)
    return sheet


def _pale_separators(ink: Image, value: Lettering, random: Random) -> None:
    """A lone drop of ink shows less than one in a stroke, and a colon's two may differ."""
    for character, cell in zip(value.text, value.cells, strict=True):
        if character in ".,:":
            drops = region(ink, cell)
            densities = np.linspace(random.uniform(0.3, 1), random.uniform(0.3, 1), len(drops))
            drops[:] = drops * densities[:, None]


def _surround(ink: Image, value: Lettering, pen: Pen, random: Random) -> None:
    """Captions, units, close lines, barcodes, printed marks and table rules."""
    box, height = value.box, value.height
    pen = replace(pen, height=round(height * random.uniform(0.6, 1.1)))
    baseline = 1.65 * height

    def gap(low: float, high: float) -> float:
        return height * random.uniform(low, high)

    if random.random() < 0.3:
        words = texts.word(random)[-2:]
        write(ink, pen, words, box.left - text_width(pen, words) - gap(0.1, 0.6), baseline)
    if random.random() < 0.2:
        write(ink, pen, texts.word(random)[:2], box.right + gap(0.06, 0.6), baseline)
    for y in (box.top - gap(0, 0.35), box.bottom + pen.height + gap(0, 0.35)):
        if random.random() < 0.22:
            words = texts.latin_value(random) + texts.word(random)
            write(ink, pen, words, random.uniform(-height, box.centre[0]), y)
    rows, columns = ink.shape
    if random.random() < 0.06:
        _mark_beside(ink, box.grown(gap(0.15, 0.6), gap(0.1, 0.4)), height, random)
    if random.random() < 0.05:
        bars = np.repeat([255 * random.getrandbits(1) for _ in range(columns)], 3)[:columns]
        above = random.random() < 0.5
        band = (
            slice(max(round(box.top - gap(0, 0.3)), 0))
            if above
            else slice(round(box.bottom + gap(0, 0.3)), rows)
        )
        ink[band] = bars
    if random.random() < 0.25:
        thick = max(gap(0.03, 0.14), 1)
        inner = box.grown(gap(0.12, 0.6), gap(0.04, 0.35))
        rules = [Box(0, y, columns, y + thick) for y in (inner.top - thick, inner.bottom)]
        rules += [Box(x, 0, x + thick, rows) for x in (inner.left - thick, inner.right)]
        for rule in random.sample(rules, random.randint(1, 4)):
            region(ink, rule)[:] = 255


def _mark_beside(ink: Image, clear: Box, height: int, random: Random) -> None:
    """A corner mark, a block or part of a picture, which keeps out of the `clear` box."""
    mark = np.zeros_like(ink)
    x, y = random.choice([clear.left, clear.right]), random.uniform(clear.top, clear.bottom)
    outline = Box(x, y, x, y).grown(*(height * random.uniform(0.3, 1.3) for _ in "xy"))
    points = scene.rounded(outline, random.choice([0.1, min(outline.width, outline.height) / 2]))
    if random.random() < 0.5:
        scene.fill(mark, points, (255,))
    else:
        thickness = round(height * random.uniform(0.08, 0.3))
        cv2.polylines(mark, [points.astype(np.int32)], True, (255,), thickness)
    region(mark, clear)[:] = 0
    np.maximum(ink, mark, out=ink)


def beyond(sheet: Sheet, side: int, distance: float) -> Box:
    """All that lies more than so far from the value, on one side in the order of a box's."""
    rows, columns = sheet.ink.shape
    sides = [0.0, 0.0, float(columns), float(rows)]
    sides[(side + 2) % 4] = sheet.value.box.grown(distance, distance)[side]
    return Box(*sides)


def label_edge(sheet: Sheet, side: int, distance: float, random: Random) -> None:
    outside = beyond(sheet, side, distance)
    region(sheet.ink, outside)[:] = 0
    region(sheet.stock, outside)[:] = int(sheet.stock.max()) * random.uniform(0.2, 0.8)
