"""A strip with what the network should answer: its damage, and its characters."""

from random import Random
from typing import NamedTuple

import cv2

from edge_app.label.base import Image
from edge_app.reader.ocr.damage import LETTERS, STRIDE, Kind, Letter, Strip
from edge_app.simulator.labels.lettering import region
from edge_app.simulator.labels.marks import Span
from edge_app.training.faces import Faces
from edge_app.training.strips.faults import damage
from edge_app.training.strips.photo import photograph
from edge_app.training.strips.sheet import Sheet, some_sheet

SHARES: dict[Kind | None, float] = {
    None: 0.48, "void": 0.21, "dead_lines": 0.145, "cut_off": 0.11, "blot": 0.06,
    "clipped": 0.07, "covered": 0.11, "faded": 0.015,
}  # fmt: skip
_GROSS: tuple[Kind | None, ...] = (None, "blot", "covered", "faded")
_ATTEMPTS = 12
_REMAINS, _BLOTS = "???((().'\"/[<", "??**#@&"
"""What a recogniser calls what is left of a character, and one that is blotted."""
_CASE_TWINS = "cCkKoOpPsSuUvVwWxXzZ"


class Sample(NamedTuple):
    strip: Strip
    kind: Kind | None
    span: Span
    """The damaged columns of the strip."""
    whole: list[tuple[int, int]]
    """The answer nearest the middle of each unspoiled character, and that character's number."""
    spoiled: list[slice]
    """The answers over each spoiled character that was read."""


def make_sample(faces: Faces, random: Random) -> Sample:
    [kind] = random.choices(list(SHARES), list(SHARES.values()))
    while True:
        sheet = some_sheet(faces, random, any_words=kind in _GROSS)
        clean = sheet.ink.copy()
        tries = (damage(sheet, kind, random) for _ in range(_ATTEMPTS))
        span = next(filter(None, tries), None) if kind else (0.0, 0.0)
        if not span:
            continue
        read, whole, spoiled = _reading(sheet, clean, random)
        if strip := photograph(sheet, kind, span, read, random):
            return Sample(
                strip,
                kind,
                (strip.column(span[0]), strip.column(span[1])),
                [(_answer(strip, (each.left + each.right) / 2), each.number) for each in whole],
                [slice(_answer(strip, s.left), _answer(strip, s.right) + 1) for s in spoiled],
            )


def _answer(strip: Strip, x: float) -> int:
    return min(max(int(strip.column(x) / STRIDE), 0), len(strip.letters) - 1)


def _reading(sheet: Sheet, clean: Image, random: Random) -> tuple[list[Letter], ...]:
    """What a recogniser might make of the value, its whole characters, and its spoiled ones."""
    value = sheet.value
    read, whole, spoiled = [], [], []
    for character, cell in zip(value.text, value.cells, strict=True):
        if not cell.width:
            continue
        before, after = region(clean, cell), region(sheet.ink, cell)
        weight = max(int(before.sum()), 1)
        slip = value.height * random.gauss(0, random.choice([0.03, 0.03, 0.03, 0.18]))
        letter = Letter(character, cell.left + slip, cell.right + slip)
        if cv2.absdiff(before, after).sum() < 0.15 * weight:
            whole.append(Letter(character, cell.left, cell.right))
            is_kept, is_mistaken = random.random() > 0.002, random.random() < 0.002
        else:
            is_kept = after.sum() > 0.08 * weight and random.random() > 0.1
            is_mistaken = random.random() < 0.05
            if random.random() < 0.25:
                names = _BLOTS if after.sum() > weight else _REMAINS
                letter = letter._replace(character=random.choice(names))
            else:
                spoiled += [letter] if is_kept else []
        if character in _CASE_TWINS and random.random() < 0.1:
            letter = letter._replace(character=character.swapcase())
        if is_mistaken:
            letter = letter._replace(
                character=random.choice(LETTERS[: random.choice([11, 60, None])])
            )
        read += [letter] if is_kept else []
    return read, whole, spoiled
