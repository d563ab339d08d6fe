"""Reading plain print with the damage network, which is far quicker than the recogniser.

It knows few characters, and no spaces. Whatever it is not sure of is left to the recogniser.
"""

import string
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge_app.engines.engine import Engine
from edge_app.reader.ocr.damage import LETTERS, STRIDE, Strip, network_input
from edge_app.reader.ocr.recognizer import Glyph

BLANK = len(LETTERS)
_PLAIN = frozenset(string.digits + string.ascii_uppercase + ".-/:年月日")
_RIVALS = 4
_TWINS = {"0": "0O", "1": "1I"}
"""The network has one name for each pair, so only a format can choose."""


def spell_out(engine: Engine, strip: Strip) -> list[Glyph]:
    """The glyphs, each with the whole value's confidence. Empty unless all are plain ones."""
    chances, named = _named(engine, strip)
    if not all(LETTERS[number] in _PLAIN for number, _ in named):
        return []
    chance = chance_of([number for number, _ in named], chances)
    glyphs = []
    for number, steps in named:
        twins = _TWINS.get(LETTERS[number], LETTERS[number])
        glyphs.append(Glyph(_x(strip, steps), tuple((twin, chance / len(twins)) for twin in twins)))
    return glyphs


def spell_each(engine: Engine, strip: Strip) -> list[Glyph]:
    """All the glyphs, each with its own confidence, which a doubtful blank after it lowers."""
    chances, named = _named(engine, strip)
    glyphs = []
    for (number, steps), (following, later) in pairwise([*named, (BLANK, [len(chances)])]):
        between = chances[steps[-1] + 1 : later[0], list({BLANK, number, following})].sum(axis=1)
        chance = float(between.min(initial=chances[steps, number].max()))
        own = chances[steps, :BLANK].max(axis=0)
        rivals = [(LETTERS[n], float(own[n])) for n in np.argsort(-own)[:_RIVALS] if n != number]
        glyphs.append(Glyph(_x(strip, steps), ((LETTERS[number], chance), *rivals)))
    return glyphs


def _named(engine: Engine, strip: Strip) -> tuple[NDArray[Any], list[tuple[int, list[int]]]]:
    """Each step's chances, and the likeliest characters with the steps of each."""
    logits = engine.run(*network_input([strip]))[1][0, :, 0].T
    chances = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    runs = groupby(range(len(chances)), chances.argmax(axis=1).tolist().__getitem__)
    return chances, [(number, list(steps)) for number, steps in runs if number != BLANK]


def _x(strip: Strip, steps: list[int]) -> float:
    return strip.origin + (steps[0] + steps[-1] + 1) / 2 * STRIDE / strip.scale


def chance_of(numbers: list[int], chances: NDArray[Any]) -> float:
    """The probability of exactly these characters, by CTC's forward sum.

    A character that may be missing or doubled counts against it, like one that may be another.
    """
    states = np.full(2 * len(numbers) + 1, BLANK)
    states[1::2] = numbers
    size = len(states)
    moves = np.eye(size) + np.eye(size, k=1) + np.eye(size, k=2) * (states != np.roll(states, 2))
    paths = np.eye(1, size)[0]
    for step in chances[:, states]:
        paths = (paths @ moves) * step
    return min(float(paths[-2:].sum()), 1.0)
