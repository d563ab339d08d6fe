"""Settling what the recogniser leaves open in running text, by its own ink and its own words."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from edge_app.label.prose import CHINESE
from edge_app.reader.geometry import crop
from edge_app.reader.ink import INKED, Run, runs_of
from edge_app.reader.ocr.recognizer import Glyph
from edge_app.reader.ocr.strip import TEXT_PX, Character, Strip

_REACH, _WIDE_REACH, _LEAST_UNREAD = 0.6, 0.8, 0.35
"""In text heights: how far a character's ink lies from where it was read, and a mark beyond."""
_UPRIGHTS, _SMALL_CAPITALS = "Il", "cosuvwxz"
"""One stroke in many faces, and letters that differ from their capitals only in size."""
_ALIKE = str.maketrans("I×℃", "lxc")
_PUNCTUATION = ".,;:·、。'\"‘’“”()[]"


def settle_prose(strip: Strip, characters: Sequence[Character]) -> list[Character]:
    settled: list[Character] = []
    for index, each in enumerate(characters):
        own, last = each.glyph.character, settled[-1].glyph.character if settled else ""
        if own in "CF" and last.isdigit() and (ring := _ring_between(strip, settled[-1], each)):
            settled.append(Character(Glyph(ring.middle, (("°", 1.0),)), ring, False))
        if last != "°" or own != "°":
            own = _by_its_word(characters, index) if own in _UPRIGHTS + _SMALL_CAPITALS else own
            own = "C" if last + own == "°℃" else own
            settled.append(replace(each, glyph=_without_idle_doubts(each.glyph, own)))
    return settled


def is_ordinary(character: str) -> bool:
    """Whether the damage network knows its like. To it, an accent or 二 is a broken letter."""
    is_chinese = CHINESE.match(character) is not None and character not in "一二三"
    return is_chinese or (character.isascii() and character.isalnum())


def has_unread_ink(strip: Strip, characters: Sequence[Character]) -> bool:
    """Whether there is ink far from every character, as when a lone x or a 二 is skipped."""
    inked = crop(strip.mask, strip.box_of(Run(0, strip.mask.shape[1]))).any(axis=0)
    unread = np.zeros_like(inked)
    for each in characters:
        unread[each.ink.start : each.ink.end] = True
    for each in characters:
        own = each.glyph.character
        reach = TEXT_PX * (_REACH if own.isascii() and own not in "mwMW%@" else _WIDE_REACH)
        unread[max(0, round(each.glyph.x - reach)) : round(each.glyph.x + reach)] = False
    return any(run.length > _LEAST_UNREAD * TEXT_PX for run in runs_of(inked & unread, bridge=2))


def _ring_between(strip: Strip, digit: Character, unit: Character) -> Run | None:
    """A degree sign, which the recogniser drops when it hesitates between °C and ℃."""
    box = strip.box_of(Run(digit.ink.start, unit.ink.end)).grown(0, TEXT_PX / 4)
    dark = crop(strip.darkness, box)
    # It may touch its neighbours, and stands apart only in the darker ink.
    for share in np.linspace(INKED, 0.95, 8) if dark.size else ():
        mask = (dark > share * strip.ink_level).astype(np.uint8)
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(mask)[2][1:].tolist():
            is_small = min(width, height) > TEXT_PX / 4 and max(width, height) < TEXT_PX * 0.6
            is_between = x > TEXT_PX / 3 and x + width < mask.shape[1] - TEXT_PX / 3
            if is_small and is_between and y + height < len(mask) * 0.55:
                return Run(digit.ink.start + x, digit.ink.start + x + width)
    return None


def _by_its_word(characters: Sequence[Character], index: int) -> str:
    """A letter whose shape does not say which it is takes the case of the letters round it."""
    marks = [" " * each.after_space + each.glyph.character for each in characters]
    *_, second_last, last, own = list("  " + "".join(marks[: index + 1]))
    following = "".join(marks[index + 1 :])[:1]
    if own not in _UPRIGHTS:
        return own.upper() if last.isupper() and following.isupper() else own
    if last.isupper() and (
        following.isupper() or (second_last.isupper() and not following.islower())
    ):
        return "I"
    return "l" if last.islower() and not following.isupper() else own


def _without_idle_doubts(glyph: Glyph, own: str) -> Glyph:
    """A rival that only has another case, is its twin or is other punctuation changes no word."""

    def kind(character: str) -> str:
        return "." if character in f" {_PUNCTUATION}" else character.translate(_ALIKE).lower()

    kinds = {kind(own), glyph.character.lower()}
    chance = sum(p for other, p in glyph.choices if kind(other) in kinds)
    rivals = (choice for choice in glyph.choices if kind(choice[0]) not in kinds)
    return Glyph(glyph.x, ((own, min(chance, 1.0)), *rivals))
