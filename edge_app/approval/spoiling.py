"""Painting defects on a picture of a good label, with that label's own ink and letters."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

import cv2
import numpy as np

from edge_app.label.base import Box, Corners, Image
from edge_app.reader.geometry import (
    Matrix,
    Points,
    Pyramid,
    bounds,
    box_to_quad,
    crop,
    project,
    shifting,
    side_lengths,
    warp,
)
from edge_app.reader.images import to_grey
from edge_app.reader.ocr.lookalikes import loosely

Kind = Literal["replaced", "erased", "added", "sign_lost", "blot", "clipped_top", "further_line"]
_TAILS = 0.25
_LEAST_CHANGE = 0.01
"""Of a letter's square. A letter that gives way to its like is no defect."""


@dataclass(frozen=True)
class Letter:
    character: str
    box: Box


@dataclass(frozen=True, eq=False)
class Patch:
    """A piece of a label as it was and as it was spoiled, both upright."""

    sound: Image
    spoiled: Image
    to_frame: Matrix
    box: Box
    """Of the defect, on the patch."""

    def corners(self, x: float = 0, y: float = 0) -> Points:
        """Of the defect in the frame, grown by so many of its own heights."""
        return project(
            self.to_frame, self.box.grown(x * self.box.height, y * self.box.height).corners
        )

    def paint_on(self, frame: Image) -> None:
        left, top = np.floor(self.corners(1, 1).min(axis=0)).clip(0)
        place = crop(frame, bounds(self.corners(1, 1))._replace(left=left, top=top))
        to_patch, size = np.linalg.inv(self.to_frame) @ shifting(left, top), place.shape[1::-1]
        differs = to_grey(cv2.absdiff(self.sound, self.spoiled)) > 0
        is_changed = warp(differs * np.uint8(255), to_patch, size) > 0
        place[is_changed] = warp(self.spoiled, to_patch, size, cubic=True)[is_changed]


class Sheet:
    """A flat, upright picture of a label or a field, in the frame's own scale."""

    def __init__(self, frame: Image, corners: Corners, margin: float = 0) -> None:
        """The `margin` round it is in its own heights."""
        width, height = side_lengths(corners)
        self.box = Box(0, 0, width, height).moved(*[round(margin * height)] * 2)
        self.to_frame = box_to_quad(self.box, corners)
        around = Box(0, 0, width + 2 * self.box.left, height + 2 * self.box.top)
        self.flat = Pyramid(frame).sample(self.to_frame, around, cubic=True)
        self.grey = to_grey(self.flat)

    def place_of(self, corners: Corners | Points) -> Box:
        return bounds(project(np.linalg.inv(self.to_frame), corners))

    def is_bare(self, box: Box, like: Box) -> bool:
        """Whether there is far less contrast in the box than in the print at `like`."""
        own, printed = (crop(self.grey, each) for each in (box, like.grown(2, 2)))
        is_inside = all(map(Box(0, 0, *self.grey.shape[::-1]).contains, box.corners))
        return is_inside and bool(np.ptp(cv2.blur(own, (3, 3))) < np.ptp(printed) / 3)

    def spoil(self, kind: Kind, box: Box, model: Box) -> Patch | None:
        """Paint a defect in the box, in the ink of the print at `model`, or as a copy of it.

        None if it would not show.
        """
        around = Box(*(max(0, round(side)) for side in box.grown(3 * box.height, box.height)))
        sound, own = crop(self.flat, around), box.moved(-around.left, -around.top)
        spoiled, (paper, ink) = sound.copy(), self._colours(model)
        stock = paper if kind == "erased" else self._colours(box)[0]
        place = crop(spoiled, own.grown(0.5, _TAILS * own.height))
        if min(place.shape[:2]) < 2:
            return None
        if kind == "blot":
            oval = own.centre, (0.8 * own.height, 0.9 * own.height), 0
            cv2.ellipse(spoiled, oval, np.atleast_1d(ink).tolist(), cv2.FILLED, cv2.LINE_AA)
        elif kind == "clipped_top":
            place[: round(0.45 * len(place))] = stock
        elif kind in ("erased", "sign_lost"):
            place[:] = stock
        else:
            copy = crop(self.flat, model.grown(0.5, _TAILS * model.height))
            copy = cv2.resize(copy, place.shape[1::-1], interpolation=cv2.INTER_CUBIC)
            place[:] = (copy * ((stock + 1) / (paper + 1))).clip(0, 255)
        change = to_grey(cv2.absdiff(sound, spoiled)) > np.abs(paper - ink).mean() / 2
        least = 2 if kind == "sign_lost" else _LEAST_CHANGE * box.height**2
        to_frame = self.to_frame @ shifting(around.left, around.top)
        return Patch(sound, spoiled, to_frame, own) if change.sum() >= least else None

    def _colours(self, box: Box) -> tuple[Image, Image]:
        """Of the stock round a box, and of the ink in it."""
        around = box.grown(*[box.height / 2] * 2)
        grey, pixels = crop(self.grey, around), crop(self.flat, around)
        # Strokes stand out from the median round them, and a wide streak of glare does not.
        wide = crop(self.grey, box.grown(*[3 * box.height] * 2))
        detail = wide.astype(int) - cv2.medianBlur(wide, 2 * round(min(box.height, 100)) + 1)
        grey = grey if np.quantile(detail, (0.08, 0.92)).sum() < 0 else ~grey
        low, middle, high = np.quantile(grey, (0.03, 0.65, 0.95))
        stock, ink = (grey >= middle) & (grey <= high), grey <= low
        return np.median(pixels[stock], axis=0), np.median(pixels[ink], axis=0)


def stand_in(letter: Letter, letters: Sequence[Letter], random: Random) -> Letter | None:
    """Another character of the same sort and size, which nobody would take for this one."""
    own = letter.box
    alike = [
        each
        for each in letters
        if unicodedata.category(each.character) == unicodedata.category(letter.character)
        and loosely(each.character) != loosely(letter.character)
        and 0.8 < each.box.height / own.height < 1.25
        and 0.7 < each.box.width / max(own.width, 1) < 1.4
    ]
    return random.choice(alike) if alike else None
