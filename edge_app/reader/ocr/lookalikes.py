"""Resolving characters that look alike, where the format allows only one of them.

O and 0, and I, l and 1, are one piece of ink in many fonts. Nothing else is ever exchanged: a B
in a digit's place stays a B, and fails.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from edge_app.label.dates import pattern_tokens
from edge_app.label.formats import FieldFormat
from edge_app.label.months import month_number, plain
from edge_app.reader.ocr.recognizer import Glyph
from edge_app.reader.ocr.strip import Character

LETTER_TWINS = {"2": "Z", "5": "S", "6": "G", "8": "B", "0": "D"}
"""Near enough for the recogniser to confuse, and never exchanged."""
_ROUND = "OoØøθΘ∅〇"
_UPRIGHT = "Il|丨"
_AS_DIGIT = str.maketrans(dict.fromkeys(_ROUND, "0") | dict.fromkeys(_UPRIGHT, "1"))
# These letters differ from their capitals only in size.
_AS_LETTER = str.maketrans("01l|cosuvwxzpk", "OIIICOSUVWXZPK")
_LOOSE = str.maketrans("ILO", "110")
_SETTLERS: dict[str, Callable[[str], str]] = {
    "9": lambda character: character.translate(_AS_DIGIT),
    "A": lambda character: character.translate(_AS_LETTER),
    "M": lambda character: plain(character.replace("0", "O")) or character,
    ".": lambda character: re.sub("[,。·、]", ".", character.translate(_AS_DIGIT)),
    ":": lambda character: re.sub("[.,;·]", ":", character.translate(_AS_DIGIT)),
    "-": lambda character: re.sub("[一_]", "-", character),
}


def settle(characters: Sequence[Character], format: FieldFormat) -> list[Character]:
    text = "".join(character.glyph.character for character in characters)
    if format.type == "date":
        # After a small letter, an upright stroke is an l or a 1, and never a capital I.
        text = re.sub(f"(?<=[a-z])[1{_UPRIGHT}]", "l", text)
    return [
        replace(character, glyph=_settled(_named(character.glyph, name), slot))
        for character, name, slot in zip(characters, text, _slots(text, format), strict=True)
    ]


def _named(glyph: Glyph, name: str) -> Glyph:
    return Glyph(glyph.x, ((name, glyph.confidence), *glyph.choices[1:]))


@lru_cache(maxsize=4096)
def loosely(text: str) -> str:
    """Fixed print in a form that ignores case, spaces, accents and look-alikes."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    packed = "".join(unicodedata.normalize("NFC", plain).split())
    return packed.translate(_AS_DIGIT).upper().translate(_LOOSE)


def _slots(text: str, format: FieldFormat) -> str:
    """For each character, a key of `_SETTLERS`, or ? where the format leaves it open."""
    if format.type in ("integer", "decimal"):
        return ("9" if format.thousands else ".") * len(text)
    if format.type == "time":
        return ":" * len(text)
    if format.type == "date":
        start, end = _month_in(text, format.pattern or "")
        return "9" * start + "M" * (end - start) + "9" * (len(text) - end)
    shapes = [shape.replace(" ", "") for shape in format.shapes]
    places = zip(*(shape for shape in shapes if len(shape) == len(text)), strict=True)
    agreed = (place[0] if len(set(place)) == 1 and place[0] in "9A-" else "?" for place in places)
    return "".join(agreed) or "?" * len(text)


def _month_in(text: str, pattern: str) -> tuple[int, int]:
    """Where the longest month name stands, if the pattern has one."""
    token = next((each for each in pattern_tokens(pattern) if each in ("MMM", "MMMM", "MMB")), None)
    letters = "".join(_SETTLERS["M"](character)[0] for character in text)
    spans = [
        (start, start + length)
        for length in range(10, 1, -1)
        for start in range(len(text) - length + 1)
    ]
    names = (
        (start, end)
        for start, end in spans
        if token and letters[start:end].isalpha() and month_number(token, letters[start:end])
    )
    return next(names, (0, 0))


def _settled(glyph: Glyph, slot: str) -> Glyph:
    if slot not in _SETTLERS:
        return glyph
    merged: dict[str, float] = {}
    for character, probability in glyph.choices:
        # Among small letters, an upright stroke is an l.
        is_an_l = slot == "M" and glyph.character == "l" and character in f"1{_UPRIGHT}"
        # The recogniser guesses at accents from the words that it knows.
        is_accented = slot == "A" and character.isupper() and plain(character) == glyph.character
        settled = _SETTLERS[slot](glyph.character if is_an_l or is_accented else character)
        merged[settled] = min(1.0, merged.get(settled, 0) + probability)
    (best, chance), *rivals = sorted(merged.items(), key=lambda choice: -choice[1])
    # A month's letter keeps its case and accent, since the ink is held against it for damage.
    is_own = slot == "M" and best == plain(glyph.character)
    return Glyph(glyph.x, ((glyph.character if is_own else best, chance), *rivals))
