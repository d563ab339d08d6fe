"""Telling V from U by the ink, where the recogniser cannot.

A dot-matrix V has upright sides and narrows only in its last rows. PP-OCR reads it as U, surely.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge_app.vision.geometry import crop
from edge_app.vision.ink import runs_of
from edge_app.vision.recognizer import Glyph
from edge_app.vision.strip import TEXT_PX, Character, Strip

_FOOT_DEPTH = 0.09
# Of the letter's width: the foot of a U is three dots of five, and of a V one.
_WIDEST_POINTED_FOOT = 0.39


def correct_pointed_letters(strip: Strip, characters: Sequence[Character]) -> list[Character]:
    return [
        _as_v(character)
        if character.glyph.character in "Uu" and foot_share(strip, character) < _WIDEST_POINTED_FOOT
        else character
        for character in characters
    ]


def foot_share(strip: Strip, character: Character) -> float:
    """How much of the letter's width reaches down to its baseline."""
    dark = crop(strip.darkness, strip.box_of(character.ink).grown(0, 0.1 * TEXT_PX))
    inked = dark > 0.45 * strip.ink_level
    if inked.shape[1] < 6 or not inked.any():
        return 1.0
    lowest = np.where(inked.any(axis=0), len(inked) - inked[::-1].argmax(axis=0), 0)
    quarter = len(lowest) // 4
    tip = quarter + int(lowest[quarter:-quarter].argmax())
    feet = runs_of(lowest >= lowest[tip] - _FOOT_DEPTH * TEXT_PX, bridge=0.1 * TEXT_PX)
    return next(foot.length for foot in feet if foot.holds(tip)) / len(lowest)


def _as_v(character: Character) -> Character:
    either = [choice for choice in character.glyph.choices if choice[0] in "UuVv"]
    others = [choice for choice in character.glyph.choices if choice not in either]
    letter = "V" if character.glyph.character == "U" else "v"
    choices = ((letter, min(1.0, sum(probability for _, probability in either))), *others)
    return replace(character, glyph=Glyph(character.glyph.x, choices))
