"""A scrap of a label as it was designed. It is drawn at twice the size that the networks see."""

import math
import string
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.simulator.labels.lettering import Pen, text_width, write
from edge_app.simulator.labels.printing import grain
from edge_app.training import texts
from edge_app.training.faces import Faces

SIDE_PX = 320
SHAPE = SIDE_PX, SIDE_PX
_BY_FREQUENCY = "eeeeeaaaoooiiitttnnnrrssllcdhumgp" + string.ascii_lowercase


@dataclass(frozen=True)
class Word:
    pen: Pen
    text: str
    x: float
    baseline: float

    def moved(self, x: float, y: float) -> "Word":
        return replace(self, x=self.x + x, baseline=self.baseline + y)

    def letters(self) -> list["Word"]:
        starts = accumulate((text_width(self.pen, each) for each in self.text), initial=self.x)
        return [
            Word(self.pen, each, x, self.baseline)
            for each, x in zip(self.text, starts, strict=False)
        ]

    def write_on(self, ink: Image) -> None:
        write(ink, self.pen, self.text, self.x, self.baseline)


@dataclass(frozen=True)
class Artwork:
    ground: Image
    """The brightness of the stock, with its panels and photographs."""
    tone: Image
    """The brightness that ink has at each place."""
    graphics: Image
    """The ink of rules, frames and marks."""
    lines: list[list[Word]]


def design(pens: list[Pen], faces: Faces, random: Random) -> Artwork:
    stock, ink = _tones(random)
    ground, tone = np.full(SHAPE, stock, np.uint8), np.full(SHAPE, ink, np.uint8)
    for _ in range(random.choice([0, 0, 0, 0, 1, 1, 2])):
        panel = area(random) > 0
        ground[panel], tone[panel] = random.choice([(ink, stock), _tones(random)])
    if random.random() < 0.2:
        share = random.choice([1, 1, 0.3, 0.15])
        picture = cv2.addWeighted(photograph(random), share, ground, 1 - share, 0)
        cv2.copyTo(picture, area(random), ground)
    lines = _lines(pens, faces, random)
    return Artwork(ground, tone, _graphics(lines, random), lines)


def _tones(random: Random) -> tuple[int, int]:
    """Of a stock and its ink: mostly dark on light, but also pale, and light on dark."""
    light = random.uniform(120, 240)
    dark = light * random.choice([random.uniform(0.06, 0.3), random.uniform(0.1, 0.7)])
    return (round(light), round(dark)) if random.random() < 0.78 else (round(dark), round(light))


def somewhere(random: Random) -> tuple[int, int]:
    return int(random.random() * SIDE_PX), int(random.random() * SIDE_PX)


def blob(centre: tuple[float, float], radius: float, random: Random) -> Image:
    """A mask of a roundish patch."""
    rough, squeeze = random.uniform(0, 0.3), random.uniform(0.75, 1.3)
    angles = np.linspace(0, math.tau, 14, endpoint=False)
    radii = radius * np.array([1 + random.uniform(-rough, rough) for _ in angles])
    points = (
        centre + np.stack([np.cos(angles) * squeeze, np.sin(angles) / squeeze], 1) * radii[:, None]
    )
    return cv2.fillPoly(np.zeros(SHAPE, np.uint8), [points.round().astype(np.int32)], (255,))


def area(random: Random, sizes: tuple[float, float] = (50, 500)) -> Image:
    """A mask of a box, an oval or a ragged patch."""
    centre, size = somewhere(random), (random.uniform(*sizes), random.uniform(*sizes))
    shape, mask = (
        (centre, size, random.choice([0, 0, random.uniform(0, 180)])),
        np.zeros(SHAPE, np.uint8),
    )
    choice = random.random()
    if choice < 0.6:
        return cv2.fillPoly(mask, [cv2.boxPoints(shape).astype(np.int32)], (255,))
    return (
        cv2.ellipse(mask, shape, (255,), -1) if choice < 0.8 else blob(centre, size[0] / 2, random)
    )


def photograph(random: Random) -> Image:
    """Overlapping shapes of all sizes, which is how a photograph of anything is made up."""
    picture: Image = np.full(SHAPE, random.randint(30, 230), np.uint8)
    for _ in range(random.randint(6, 90)):
        size = 8 / random.uniform(0.04, 1)
        shape = somewhere(random), (size, size * random.uniform(0.2, 4)), random.uniform(0, 180)
        cv2.ellipse(picture, shape, (random.randint(15, 245),), -1)
    depth = random.uniform(0, 0.6)
    picture = cv2.addWeighted(
        picture, 1, grain(SHAPE, random, random.choice([2.0, 8.0])), depth, -128 * depth
    )
    return cv2.blur(picture, (random.choice([1, 3, 5, 9]),) * 2)


def some_pen(faces: Faces, random: Random) -> Pen:
    height = random.choice(
        [random.uniform(8, 32), random.uniform(20, 36), 24 / random.uniform(0.2, 1)]
    )
    face = random.choice(faces.chinese) if random.random() < 0.18 else faces.latin(random)
    stretch = random.choice([1, random.uniform(0.6, 1.3)])
    tracking = random.choice([0, 0, random.uniform(-0.06, 0.2)])
    return Pen(face, round(height), stretch, tracking)


def some_text(pen: Pen, faces: Faces, random: Random) -> str:
    if pen.face in faces.chinese and random.random() < 0.8:
        return texts.chinese_words(random)
    if random.random() < 0.3:
        return random.choice(["", "", "", "", "-", "+"]) + texts.latin_value(random)
    letters = "".join(random.choices(_BY_FREQUENCY, k=random.randint(1, 9)))
    ending = random.choice([*[""] * 9, ":", ".", ","])
    return random.choice([letters, letters.title(), letters.upper()]) + ending


def _lines(pens: list[Pen], faces: Faces, random: Random) -> list[list[Word]]:
    lines, pen = [], random.choice(pens)
    baseline, sparseness = random.uniform(-20, 30), random.choice([0, 0, 0.3, 0.7])
    while baseline < SIDE_PX:
        pen = random.choice(pens) if random.random() < 0.35 else pen
        baseline += pen.height * random.choice([random.uniform(1.2, 1.7), random.uniform(1.3, 3)])
        x, end = random.uniform(-120, 160), random.uniform(140, 520)
        words = []
        while x < min(end, SIDE_PX):
            words.append(Word(pen, some_text(pen, faces, random), x, baseline))
            x += text_width(pen, words[-1].text) + pen.height * random.choice([0.35, 0.5, 0.7, 2])
        lines += [words] * (bool(words) and random.random() > sparseness)
    return lines


def mark(random: Random) -> Image:
    """The ink of a logo, of print too small to read, or of a barcode."""
    if random.random() < 0.6:
        specks = grain(SHAPE, random, random.choice([2.0, 4.0, 8.0]))
        return np.asarray(area(random, (25, 140)) * (specks > random.uniform(105, 150)))
    width = random.randint(2, 8)
    rows = random.choice([SIDE_PX, width])
    modules = (
        np.frombuffer(random.randbytes((SIDE_PX // 2) ** 2), np.uint8).reshape(SIDE_PX // 2, -1) % 2
    )
    return np.asarray(
        area(random, (50, 200))
        * modules[np.arange(SIDE_PX) // rows][:, np.arange(SIDE_PX) // width]
    )


def _graphics(lines: list[list[Word]], random: Random) -> Image:
    ink = np.zeros(SHAPE, np.uint8)
    for _ in range(random.choice([0, 0, 0, 1, 2, 4])):
        (x, y), thickness, choice = (
            somewhere(random),
            random.choice([1, 2, 2, 3, 4, 8, 16, 24, 40, 60]),
            random.random(),
        )
        if lines:
            word = random.choice(random.choice(lines))
            x, y = (
                round(word.x - random.uniform(4, 30)),
                round(word.baseline + random.uniform(3, 14)),
            )
        if choice < 0.55:
            corner = (
                x + random.choice([0, random.randint(30, 500)]),
                y - random.choice([0, random.randint(30, 400)]),
            )
            cv2.rectangle(ink, (random.choice([x, -9]), y), corner, (255,), thickness)
        elif choice < 0.75:
            outline = cv2.findContours(
                area(random, (25, 250)), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
            )[0]
            cv2.drawContours(ink, outline, -1, (255,), thickness)
        else:
            ink |= mark(random)
    return ink
