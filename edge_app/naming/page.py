"""A label's print as tokens in reading order, whichever way the detector cut its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from edge_app.label.base import Box, Image
from edge_app.reader.lines import Line

# A number, a word (in which O and I are often read as digits), or any one other character.
# Spaces get lost, so a date is parted from its time, 12.5/11.0 and 3/12 in two, and LOT from A12.
_TOKEN = re.compile(
    r"[0-9]+(?:[./-][0-9]+){0,2}(?=[0-9]{2}:[0-9]{2}(?![0-9]))|[0-9]+[.,][0-9]+(?=/[0-9]+[.,])"
    r"|(?<![0-9/.-])[0-9]{1,3}(?=/[0-9]{1,3}(?![0-9/.-]))"
    r"|[0-9]+(?:[.,:/-][0-9]+)*"
    r"|(?i:L[O0]T|BATCH|N[O0]|NUMBER|CODE)(?=[A-Z]{1,3}-?[0-9]{2})"
    r"|[A-Z]?[a-z]+(?:[01][a-z]+)*|[A-Z]+(?:[01][A-Z]+)*(?![a-z])|."
)
_ZEROS = re.compile(r"(?<=[0-9])O+(?=[.,]?[0-9])|(?<=[0-9][.,])O+(?![A-JM-Z]|KT)")
"""Letters that would cut a number in two."""
_PHRASE_GAP = 0.95


class TextLine(NamedTuple):
    """A recognised line without its spaces."""

    packed: str
    cells: Sequence[Box]
    breaks: frozenset[int]
    """The characters that start a word."""

    @property
    def box(self) -> Box:
        return union(self.cells)


class Token(NamedTuple):
    text: str
    box: Box
    line: int
    start: int
    """Its first character's index in that line."""
    row: int
    phrase: int
    """Shared by tokens that follow one another closely."""
    word: int
    """Shared by tokens with no space between them."""


class Span(NamedTuple):
    """Tokens that one branch takes for one field's value."""

    name: str
    tokens: tuple[int, ...]
    score: float


@dataclass(frozen=True)
class Page:
    tokens: list[Token]
    picture: Image | None = None
    """The flat label, grey, in the pixels of the boxes."""

    @property
    def is_chinese(self) -> bool:
        return sum("一" <= token.text <= "鿿" for token in self.tokens) > 5

    def text(self, indices: Sequence[int]) -> str:
        tokens = [self.tokens[index] for index in indices]
        spaced = (" " * (a.word != b.word) + b.text for a, b in pairwise(tokens))
        return tokens[0].text + "".join(spaced) if tokens else ""

    def box(self, indices: Sequence[int]) -> Box:
        return union([self.tokens[index].box for index in indices])


def union(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def page_of(lines: Sequence[Line], picture: Image | None) -> Page:
    """`lines` all hold text."""
    texts = [
        TextLine(
            line.packed, line.cells, frozenset(filter(line.breaks_before, range(len(line.packed))))
        )
        for line in lines
    ]
    return make_page(texts, picture)


def make_page(lines: Sequence[TextLine], picture: Image | None = None) -> Page:
    tokens: list[Token] = []
    phrase = word = -1
    for row, members in enumerate(_rows([line.box for line in lines])):
        for index in members:
            line = lines[index]
            line = line._replace(packed=_ZEROS.sub(lambda run: "0" * len(run[0]), line.packed))
            line = line._replace(packed=_with_captions_ends(line))
            for start, end in _cuts(line):
                box = line.cells[start]._replace(right=line.cells[end - 1].right)
                last = tokens[-1] if tokens and tokens[-1].row == row else None
                starts_phrase = last is None or _ends_phrase(last, box)
                phrase += starts_phrase
                word += starts_phrase or start == 0 or start in line.breaks
                tokens.append(Token(line.packed[start:end], box, index, start, row, phrase, word))
    return Page(tokens, picture)


def _with_captions_ends(line: TextLine) -> str:
    """The o of No is often read as a zero, which would then begin the number."""

    def mended(match: re.Match[str]) -> str:
        ends = line.packed[match.end() : match.end() + 1] in (".", ":", "#")
        return "No" if ends or match.end() in line.breaks else match[0]

    return re.sub("(?<![0-9])N0", mended, line.packed)


def _ends_phrase(token: Token, following: Box) -> bool:
    gap = following.left - token.box.right
    return token.text == ":" or gap > _PHRASE_GAP * max(token.box.height, following.height)


def _cuts(line: TextLine) -> Iterator[tuple[int, int]]:
    plain = "".join(map(_unaccented, line.packed))
    for start, end in pairwise(sorted({0, *line.breaks, len(line.packed)})):
        yield from (match.span() for match in _TOKEN.finditer(plain, start, end))


def _unaccented(character: str) -> str:
    """A plain letter in place of an accented one, so that it does not cut its word in two."""
    if character.isalpha() and "\u00c0" <= character <= "\u024f":
        return "A" if character.isupper() else "a"
    return character


def _rows(boxes: Sequence[Box]) -> list[list[int]]:
    """Each line continues the row whose end it faces best, so a slight slope does no harm."""
    rows: list[list[int]] = []

    def facing(row: list[int], box: Box) -> float:
        last = boxes[row[-1]]
        is_beyond = last.overlap_x(box) < min(box.height, box.width / 2)
        return is_beyond * last.overlap_y(box) / max(1e-6, min(last.height, box.height))

    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].left):
        scores = [facing(row, boxes[index]) for row in rows]
        if max(scores, default=0) > 0.45:
            rows[scores.index(max(scores))].append(index)
        else:
            rows.append([index])
    return sorted(rows, key=lambda row: boxes[row[0]].centre[1])
