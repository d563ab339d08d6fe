"""Small, freely composed labels: the mixed sizes, stamps and panels that the simulator lacks."""

import string
from collections.abc import Callable
from functools import partial
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.simulator.labels.lettering import Pen, region, text_width, write
from edge_app.simulator.labels.typefaces import shipped_font

Mark = Callable[[Image, Random], object]
"""Draws one thing on a label. What it takes from the generator changes from carton to carton."""

_WIDTH_PX = 400
_FACES = ("sans", "bold", "serif", "mono", "humanist", "condensed", "stroke")
_TEXT_PX = (5, 7, 7, 9, 9, 11, 11, 14, 18, 24)
_LETTERS = (string.ascii_uppercase + " " * 5, string.ascii_lowercase + " " * 5)


class Sketch:
    def __init__(self, seed: int) -> None:
        random = Random(f"sketch {seed}")
        self._shape = round(_WIDTH_PX * random.uniform(0.4, 1.4)), _WIDTH_PX
        self._faces = [shipped_font(name) for name in random.sample(_FACES, 2)]
        self._marks: list[Mark] = []
        margin = random.uniform(4, 24)
        area = Box(margin, margin, _WIDTH_PX - margin, self._shape[0] - margin)
        if random.random() < 0.2:
            self._marks.append(partial(_frame, area))
        self._fill(area, random, splits=2)

    def print(self, random: Random) -> Image:
        ink = np.zeros(self._shape, np.uint8)
        for mark in self._marks:
            mark(ink, random)
        return ink

    def _fill(self, area: Box, random: Random, splits: int) -> None:
        """Bands from top to bottom, some of which are split into two columns."""
        top = area.top
        while top < area.bottom - 8:
            kind = random.random()
            height = min(random.uniform(30, 90), area.bottom - top)
            band = area._replace(top=top, bottom=top + height)
            if kind < 0.25 and splits and band.width > 150:
                band = band._replace(bottom=min(top + 2 * height, area.bottom))
                split = band.left + band.width * random.uniform(0.25, 0.8)
                for column in (band._replace(right=split - 5), band._replace(left=split + 5)):
                    self._fill(column, random, splits - 1)
            elif kind < 0.33:
                inset = [random.uniform(0, 0.2) * band.width for _ in range(2)]
                bars = band._replace(left=band.left + inset[0], right=band.right - inset[1])
                self._marks.append(partial(_barcode, bars, random.random() < 0.3))
            elif kind < (0.6 if band.width < 130 else 0.35):
                self._marks.append(partial(_emblem, band, random.random()))
            else:
                band = self._add_line(band, random)
            top = band.bottom + random.choice([2, 3, 3, 5, 8, 14, 30])

    def _add_line(self, band: Box, random: Random) -> Box:
        pen = Pen(random.choice(self._faces), random.choice(_TEXT_PX))
        band = band._replace(bottom=band.top + pen.height)
        room = max(2, round(band.width / text_width(pen, "N")))
        letters = random.choice(_LETTERS)
        words = "".join(random.choices(letters, k=random.randint(2, min(room, 36))))
        digits = random.choice([0, random.randint(0, min(10, room - len(words)))])
        indent = random.choice([0, 0, 0, 0.5, 1, random.random()])
        slack = max(0, band.width - text_width(pen, words + "0" * digits))
        changes, comes_and_goes = random.random() < 0.15, random.random() < 0.1

        def line(ink: Image, carton: Random) -> None:
            if comes_and_goes and carton.random() < 0.5:
                return
            length = round(len(words) * carton.uniform(0.5, 1.3))
            text = "".join(carton.choices(letters, k=length)) if changes else words
            text += "".join(carton.choices(string.digits, k=digits))
            write(ink, pen, text, band.left + indent * slack, band.bottom)

        self._marks.append(line)
        ornament = random.random()
        if ornament < 0.12:
            self._marks.append(partial(_frame, band.grown(1, 2)))
        elif ornament < 0.22:
            self._marks.append(partial(_frame, band._replace(top=band.bottom).moved(0, 2)))
        elif ornament < 0.26:
            self._marks.append(partial(_panel, band.grown(0, 2)))
        return band


def _frame(box: Box, ink: Image, carton: Random) -> None:
    left, top, right, bottom = map(round, box)
    cv2.rectangle(ink, (left, top), (right, bottom), (255,))


def _panel(box: Box, ink: Image, carton: Random) -> None:
    region(ink, box)[:] = ~region(ink, box)


def _barcode(box: Box, is_matrix: bool, ink: Image, carton: Random) -> None:
    right = min(box.right, box.left + box.height) if is_matrix else box.right
    place = region(ink, box._replace(right=right))
    shape = (20, 20) if is_matrix else (1, 140)
    modules = np.random.default_rng(carton.getrandbits(32)).integers(0, 2, shape, np.uint8)
    if place.size:
        place[:] = cv2.resize(255 * modules, place.shape[::-1], interpolation=cv2.INTER_NEAREST)


def _emblem(box: Box, design: float, ink: Image, carton: Random) -> None:
    random = Random(design)
    radii = np.array([min(box.width / 2, box.height * random.uniform(0.4, 0.9)), box.height / 2])
    for size in (1, random.uniform(0.4, 0.9), random.uniform(0.2, 0.5)):
        count = random.choice([3, 4, 4, 7, 24])
        angles = (np.arange(count) + 0.5) * 2 * np.pi / count
        points = box.centre + size * radii * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        cv2.polylines(ink, [points.astype(np.int32)], True, (255,), random.choice([1, 1, 2, 4]))
