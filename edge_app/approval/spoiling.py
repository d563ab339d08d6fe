"""Defects painted on to a real carton's picture, so that the plant's own print is tried too."""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Corners, Image
from edge_app.reader.geometry import box_to_quad, crop, side_lengths, warp
from edge_app.reader.images import to_grey
from edge_app.reader.ink import Run, runs_of

_MARGIN = 0.15
Spoiler = Callable[[Image, list[Run], Random], None]
"""Changes an upright picture of a field, given the columns of each of its tall characters."""


def spoiled(frame: Image, corners: Corners, kind: str, random: Random) -> Image | None:
    """The frame with a defect on one field. None if it lacks two distinct, separate characters."""
    box = Box(0, 0, *side_lengths(corners))
    margin = max(2, round(_MARGIN * box.height))
    to_frame = box_to_quad(box.moved(margin, margin), corners)
    size = round(box.width) + 2 * margin, round(box.height) + 2 * margin
    patch = warp(frame, to_frame, size, cubic=True)
    characters = _characters(patch, margin)
    if len(characters) < 2:
        return None
    before = patch.copy()
    SPOILERS[kind](patch, characters, random)
    contrast = np.ptp(np.quantile(before, (0.05, 0.95)))
    # A character that is replaced by its like is no defect.
    if (cv2.absdiff(to_grey(before), to_grey(patch)) > 0.5 * contrast).sum() < 0.06 * box.height**2:
        return None
    to_patch, whole = np.linalg.inv(to_frame), (frame.shape[1], frame.shape[0])
    inside = warp(np.pad(np.ones(np.subtract(size[::-1], 2), np.uint8), 1), to_patch, whole) > 0
    changed = frame.copy()
    changed[inside] = warp(patch, to_patch, whole, cubic=True)[inside]
    return changed


def _characters(patch: Image, margin: int) -> list[Run]:
    grey = to_grey(patch)[margin:-margin]
    level, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    ink = light != (np.median(to_grey(patch)) > level)
    height = len(ink)
    return [
        run
        for run in runs_of(ink.any(axis=0), bridge=0.06 * height)
        if 0.3 < run.length / height < 1.2
        and np.ptp(np.flatnonzero(ink[:, run.start : run.end].any(axis=1))) > 0.7 * height
    ]


def _stock(patch: Image) -> Image:
    return np.asarray(np.median(np.concatenate([patch[0], patch[-1]]), axis=0), np.uint8)


def _ink(patch: Image) -> Image:
    pixels = patch.reshape(-1, *patch.shape[2:])
    distances = np.abs(pixels.astype(int) - _stock(patch)).reshape(len(pixels), -1).sum(axis=1)
    return np.asarray(pixels[distances.argmax()])


def _columns(patch: Image, run: Run) -> Image:
    return crop(patch, Box(run.start - 1, 0, run.end + 1, len(patch)))


def _blot(patch: Image, characters: list[Run], random: Random) -> None:
    run, rows = random.choice(characters), len(patch)
    axes = round(0.55 * run.length), round(0.33 * rows)
    colour = np.atleast_1d(_ink(patch)).tolist()
    cv2.ellipse(patch, (round(run.middle), rows // 2), axes, 0, 0, 360, colour, -1, cv2.LINE_AA)


def _lose(patch: Image, characters: list[Run], random: Random) -> None:
    _columns(patch, random.choice(characters[1:-1] or characters))[:] = _stock(patch)


def _misprint(patch: Image, characters: list[Run], random: Random) -> None:
    """One character gives way to another of the same field."""
    source, target = (_columns(patch, run) for run in random.sample(characters, 2))
    target[:] = cv2.resize(source, target.shape[1::-1])


def _clip(patch: Image, characters: list[Run], random: Random) -> None:
    patch[: round(0.42 * len(patch))] = _stock(patch)


def _blank(patch: Image, characters: list[Run], random: Random) -> None:
    patch[:] = _stock(patch)


SPOILERS: dict[str, Spoiler] = {
    "misprint": _misprint,
    "blot": _blot,
    "dropped_digit": _lose,
    "clipped_top": _clip,
    "blank_field": _blank,
}
