"""Small changes that the comparison may take for dust: a 6 for a 5, or a number's lost sign."""

from collections.abc import Iterator
from itertools import pairwise, product, zip_longest

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from edge_app.label.base import Box, Image
from edge_app.label.reading import Flaw
from edge_app.reader.checks.fixed_print import finding
from edge_app.reader.checks.places import over_limit
from edge_app.reader.compare.planes import STEP_PX, Change
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import crop
from edge_app.reader.ink import spread
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.ocr.recognizer import Glyph

_SURE = 0.8
_MOST_ALIKE = 0.3


def check(label: SeenLabel) -> Iterator[Flaw]:
    """Where the comparison is in doubt, the seen and the expected print are both read. They are
    equally blurred and cut alike, so the recogniser has no other reason to tell them apart."""
    scores, limit = label.scores, label.recipe.limits.doubted
    # A tolerance forgives wear, and never another letter, so worn places are read like the rest.
    is_plain = spread((scores > label.print_limits).astype(np.uint8), 7) > 0
    doubts = scores * (label.lettered & ~is_plain)
    places = over_limit(doubts, np.full_like(doubts, limit), STEP_PX)
    pairs = zip(label.golden.blocks, label.layout.boxes, strict=True)
    lines = [box for block, box in pairs if block.is_text]
    for place, score, _ in places:
        line = max(lines, key=lambda e: max(e.overlap_x(place), 0) * e.overlap_y(place) / e.height)
        if change := _read_again(label, line, place):
            yield finding(label, change, place, score, limit)


def _read_again(label: SeenLabel, line: Box, place: Box) -> Change | None:
    reach = 2 * line.height
    window = line._replace(
        left=max(line.left, place.left - reach), right=min(line.right, place.right + reach)
    )
    expected, seen = (crop(each, window) for each in label.planes[:2])
    if not expected.size:
        return None
    # Strokes are the smaller part of a line, which tells light print from dark.
    sign = 1 if np.median(expected) > expected.mean() else -1
    near = place.grown(line.height / 3, 0).moved(-window.left, 0)
    taught, now = (_read(label, sign * each) for each in (expected, seen))
    was, is_now = ([e for e in glyphs if e.character.isalnum()] for glyphs in (taught, now))
    if _differs(was, is_now, near, near.grown(line.height, 0)):
        return "changed"
    return "missing" if _lacks_a_sign(taught, now, near) else None


def _read(label: SeenLabel, detail: Image) -> list[Glyph]:
    margin, (ink, stock) = len(detail), np.quantile(detail, (0.03, 0.7))
    picture = np.pad(
        ((stock - detail) / max(stock - ink, 0.1)).clip(0, 1.2), ((margin // 8,) * 2, (margin,) * 2)
    )
    glyphs = label.models.recognizer.read((240 - 200 * picture).astype(np.uint8))
    return [Glyph(each.x - margin, each.choices) for each in glyphs if each.character != " "]


def _differs(taught: list[Glyph], seen: list[Glyph], near: Box, wider: Box) -> bool:
    """Whether a taught character that is `near` is unlikely to be the one seen. The print round
    it must read alike on both, or it is too poor to tell."""
    around = [
        [
            loosely(each.character)
            for each in line
            if wider.left < each.x < wider.right and not near.left < each.x < near.right
        ]
        for line in (taught, seen)
    ]
    # One may fall on either side of a border.
    if LCSseq.similarity(*around) < max(map(len, around)) - 1:
        return False
    surest = max if around[0] == around[1] and len(around[0]) > 1 else min
    texts = ([loosely(glyph.character) for glyph in each] for each in (taught, seen))
    for op in Levenshtein.opcodes(*texts):
        ours = taught[op.src_start : op.src_end]
        # A character that is not read at all is paired with nothing.
        for was, now in zip_longest(ours, seen[op.dest_start : op.dest_end][: len(ours)]):
            is_sure = min(was.confidence, surest(1, now.confidence if now else 0)) > _SURE
            agreement = _agreement(was, now) if now else 0
            if near.left < was.x < near.right and is_sure and agreement < _MOST_ALIKE:
                return True
    return False


def _lacks_a_sign(taught: list[Glyph], seen: list[Glyph], near: Box) -> bool:
    """Whether the two read alike but for a sign or a point before a digit."""
    was, now = ("".join(each.character for each in glyphs) for glyphs in (taught, seen))
    return any(
        sign.character in "-+.,"
        and digit.character.isdigit()
        and near.left < sign.x < near.right
        and sign.confidence > _SURE
        and was[:index][-1:] + digit.character in now
        and sign.character + digit.character not in now
        for index, (sign, digit) in enumerate(pairwise(taught))
    )


def _agreement(first: Glyph, second: Glyph) -> float:
    pairs = product(first.choices, second.choices)
    return sum(p * q for (a, p), (b, q) in pairs if loosely(a) == loosely(b))
