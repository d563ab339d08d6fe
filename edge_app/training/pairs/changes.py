"""The changes of print that must be found. Each works in place on one impression."""

import math
import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.compare.planes import Change
from edge_app.simulator.labels.lettering import region, text_width, write
from edge_app.training import texts
from edge_app.training.pairs import artwork
from edge_app.training.pairs.artwork import SHAPE, SIDE_PX, Word, area, blob, somewhere

# Most replaced characters give way to a near neighbour, since those are the hard ones.
_NEAR = (
    "ceoas",
    "nhuru",
    "bdpqgo",
    "tfil",
    "vyx",
    "CGOQD",
    "EFLPRB",
    "MNHW",
    "UVY",
    "035689",
    "147",
)
_NEAREST = ("56", "689", "38", "17", "ce", "ao", "nh", "rt", "CG", "EF", "OQ", "PR", "IT")
_LARGE_PX = 60
"""Damage to a character above this height is no larger than it is on one of this height."""


@dataclass
class Impression:
    """One print of an artwork."""

    ink: Image
    ground: Image
    words: list[Word]


def _cell(word: Word, random: Random) -> tuple[int, Box]:
    """One of a word's characters, in view if that can be."""
    cells = write(np.zeros((1, 1), np.uint8), word.pen, word.text, word.x, word.baseline).cells
    shown = [i for i, cell in enumerate(cells) if cell.width and 0 < cell.centre[0] < SIDE_PX]
    index = random.choice(shown or [0])
    return index, cells[index]


def _lift(printed: Impression, word: Word) -> None:
    own = np.zeros(SHAPE, np.uint8)
    word.write_on(own)
    printed.ink[own > 0] = 0


def _other_letter(printed: Impression, word: Word, random: Random) -> Change:
    old = word.letters()[_cell(word, random)[0]]
    kinds = (string.digits, string.ascii_lowercase, string.ascii_uppercase, string.punctuation)
    near = random.choice([(), _NEAR, _NEAREST + _NEAR])
    choices = [e.replace(old.text, "") for e in (*near, *kinds) if old.text in e]
    new = replace(old, text=random.choice((choices or [texts.chinese_words(random)])[0]))
    widths = [text_width(old.pen, each.text) for each in (old, new)]
    if random.random() < 0.5:
        new, widths[1] = (
            replace(new, pen=replace(old.pen, stretch=old.pen.stretch * widths[0] / widths[1])),
            widths[0],
        )
    _lift(printed, old)
    ink: Image = np.zeros(SHAPE, np.uint8)
    new.moved((widths[0] - widths[1]) * random.uniform(0, 0.6), 0).write_on(ink)
    if random.random() < 0.2:
        # Stuck on, so neither its paper nor its ink is quite that of the rest.
        paper = region(printed.ground, _cell(old, random)[1].grown(2, old.pen.height / 4))
        paper[:] = (paper * random.uniform(0.85, 1.25)).clip(0, 255)
        ink = cv2.convertScaleAbs(ink, alpha=random.uniform(0.6, 1))
    cv2.max(printed.ink, ink, printed.ink)
    return "changed"


def _lost_letter(printed: Impression, word: Word, random: Random) -> Change:
    """It may leave a smudge."""
    before = printed.ink.copy()
    _lift(printed, word.letters()[_cell(word, random)[0]])
    smudge = cv2.blur(before - printed.ink, (word.pen.height // 2,) * 2)
    cv2.addWeighted(
        printed.ink, 1, smudge, random.choice([0, random.uniform(0, 0.9)]), 0, printed.ink
    )
    return "missing"


def _splice(printed: Impression, word: Word, random: Random) -> Change:
    """A slice of a word, about a character wide, is blank or has another part of its line."""
    cell = _cell(word, random)[1]
    cell = cell.moved(random.uniform(-0.5, 0.5) * cell.width, 0).grown(0, word.pen.height / 4)
    other = np.roll(printed.ink, round(random.uniform(-4, 4) * word.pen.height), axis=1)
    region(printed.ink, cell)[:] = region(other, cell) * random.getrandbits(1)
    return "changed"


def _lost_sign(printed: Impression, word: Word, random: Random) -> Change:
    signs = [
        each.letters()[index]
        for each in printed.words
        for index, sign in enumerate(each.text[:-1])
        if sign in "-+.," and each.text[index + 1].isdigit()
    ]
    _lift(printed, random.choice(signs or [word]))
    return "missing"


def _other_word(printed: Impression, word: Word, random: Random) -> Change:
    _lift(printed, word)
    replace(word, text=texts.word(random)).write_on(printed.ink)
    return "changed"


def _added_print(printed: Impression, word: Word, random: Random) -> Change:
    """A character at either end of a word, a minus before it, or a word anywhere."""
    text, choice = random.choice(string.ascii_letters + string.digits * 3), random.random()
    if choice < 0.3:
        new = replace(word, text=text).moved(text_width(word.pen, word.text), 0)
    elif choice < 0.45:
        text = random.choice([text, "-"])
        new = replace(word, text=text).moved(-text_width(word.pen, text), 0)
    else:
        new = Word(word.pen, random.choice([text, texts.word(random)]), *somewhere(random))
    new.write_on(printed.ink)
    return "added"


def _added_mark(printed: Impression, word: Word, random: Random) -> Change:
    """A stamp, a pictogram or a barcode."""
    printed.ink |= artwork.mark(random)
    return "added"


def _blot(printed: Impression, word: Word, random: Random) -> Change:
    centre = random.choice([_cell(word, random)[1].centre, somewhere(random)])
    shape = blob(
        centre, 7 / random.choice([random.uniform(0.4, 1), random.uniform(0.08, 1)]), random
    )
    shape = cv2.blur(shape, (random.choice([1, 1, 3, 7]),) * 2)
    cv2.max(printed.ink, cv2.convertScaleAbs(shape, alpha=random.uniform(0.8, 1)), printed.ink)
    return "added"


def _drop(printed: Impression, word: Word, random: Random) -> Change:
    """A smooth drop of ink that fills one character, and must not pass for a rivet or a bold O."""
    height = min(max(word.pen.height, 14), _LARGE_PX)
    size = height * random.uniform(0.6, 1.1), height * random.uniform(0.6, 1.1)
    cv2.ellipse(printed.ink, (_cell(word, random)[1].centre, size, 0), (255,), -1)
    return "added"


def _stroke(printed: Impression, word: Word, random: Random) -> Change:
    """Of a pen, or of a print head's stuck element."""
    x, y = somewhere(random)
    ends = random.choice(
        [[(x, -9), (x, 999)], [(-9, y), (999, y)], [somewhere(random) for _ in "abc"]]
    )
    cv2.polylines(printed.ink, [np.array(ends)], False, (255,), random.choice([3, 4, 4, 5, 6, 10]))
    return "added"


def _void(printed: Impression, word: Word, random: Random) -> Change:
    """A patch, a band, a letter's side or a word's top is gone, or has faded to almost nothing."""
    cell, height, choice = _cell(word, random)[1], min(word.pen.height, _LARGE_PX), random.random()
    gone = np.zeros(SHAPE, np.uint8)
    if choice < 0.28:
        gone = blob(cell.centre, height * random.uniform(0.3, 0.7), random)
    elif choice < 0.45:
        shift = random.choice([-1, 1]) * random.uniform(0.3, 0.65) * cell.width
        region(gone, cell.grown(1, 2).moved(shift, 0))[:] = 255
    elif choice < 0.58:
        inked = np.argwhere(printed.ink[::4, ::4])[:, ::-1] * 4
        gone = blob(random.choice([*inked[::7], cell.centre]), random.uniform(12, 70), random)
    elif choice < 0.8:
        angle = random.choice([0, 90, 90, 90, random.uniform(0, 180)])
        size = random.choice([999, 3 * height]), max(height * random.uniform(0.12, 0.4), 3)
        centre = random.uniform(cell.left, cell.right), random.uniform(cell.top, cell.bottom)
        cv2.fillPoly(gone, [cv2.boxPoints((centre, size, angle)).round().astype(np.int32)], (255,))
    else:
        shift = random.choice([-1, 1]) * random.uniform(0.4, 0.7) * cell.height
        region(gone, cell.grown(random.uniform(0, 4) * height, 1).moved(0, shift))[:] = 255
    # A graze is wear.
    if np.count_nonzero(printed.ink[gone > 0] > 127) > 0.06 * height**2:
        printed.ink[gone > 0] //= random.choice([255, 255, 255, 10])
    return "missing"


def _scuff(printed: Impression, word: Word, random: Random) -> Change:
    """Several scratches through one large character. One alone would be wear."""
    word = max(printed.words, key=lambda each: each.pen.height, default=word)
    cell, gone = _cell(word, random)[1], np.zeros(SHAPE, np.uint8)
    heading, height = random.uniform(0, 180), min(word.pen.height, _LARGE_PX)
    for _ in range(random.randint(4, 9)):
        centre = [random.gauss(each, height / 5) for each in cell.centre]
        size = height * random.uniform(0.5, 1.1), random.uniform(2.5, 4.5)
        cv2.ellipse(gone, (centre, size, heading + random.gauss(0, 15)), (255,), -1)
    if np.count_nonzero(printed.ink[gone > 0] > 127) > 0.08 * height**2 > 100:
        printed.ink[gone > 0] //= 5
    return "missing"


def _cover(printed: Impression, word: Word, random: Random) -> Change:
    """A sticker, a finger, a tear or another picture."""
    hidden, paper = area(random, (30, 220)), float(np.median(printed.ground[::16, ::16]))
    level = min(paper * math.exp(random.choice([0, random.uniform(-1.5, 0.6)])), 250)
    flat = np.full(SHAPE, level, np.uint8)
    cv2.copyTo(
        artwork.photograph(random) if random.random() < 0.2 else flat, hidden, printed.ground
    )
    printed.ink[hidden > 0] = 0
    return "missing"


SHARES: dict[Callable[[Impression, Word, Random], Change], float] = {
    _other_letter: 42, _lost_letter: 10, _splice: 12, _lost_sign: 12, _other_word: 3,
    _added_print: 16, _blot: 7, _drop: 10, _stroke: 7, _added_mark: 4, _void: 16, _scuff: 8,
    _cover: 7,
}  # fmt: skip
