"""Small changes that the comparison may take for dust: a 6 for a 5, or a number's lost sign."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from rapidfuzz.distance import Levenshtein

from edge_app.label.base import Box, Image
from edge_app.reader.checks.places import over_limit
from edge_app.reader.compare.planes import STEP_PX, Change
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import crop
from edge_app.reader.ink import runs_of
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.ocr.recognizer import Glyph
from edge_app.reader.register.blocks import TEXT_PX

_SURE = 0.8
_MOST_ALIKE = 0.5


def misworded(label: SeenLabel, found: list[Box]) -> Iterator[tuple[Change, Box, float, float]]:
    """Where the comparison is in doubt, the seen and the expected print are both read. They are
    equally blurred and cut alike, so the recogniser has no other reason to tell them apart.

    Gives each change with its place, score and limit, but for those already `found`.
    """
    scores, limit = label.scores, label.recipe.limits.doubted
    # Good photos excuse wear, and never another letter, so worn places are read like the rest.
    doubts = scores * label.lettered
    for box in found:
        crop(doubts, box.scaled(1 / STEP_PX).grown(3, 3))[:] = 0
    # On a clean label another digit may score very little, and still the most.
    limit = float(np.clip(0.9 * doubts.max(), max(limit - 1, limit / 4), limit))
    places = over_limit(doubts, np.full_like(doubts, limit), STEP_PX)
    pairs = zip(label.golden.blocks, label.layout.boxes, strict=True)
    texts = [box for block, box in pairs if block.is_text]
    for place, score, _ in places:
        text = max(texts, key=lambda e: max(e.overlap_x(place), 0) * e.overlap_y(place) / e.height)
        if change := _read_again(label, _line_at(place, text, label.planes[0]), place):
            yield change, place, score, limit


def _line_at(place: Box, text: Box, detail: Image) -> Box:
    """The line of a text that a place lies on. Close or framed lines are all one block."""
    around = place.grown(3 * TEXT_PX, 0)
    near = text._replace(left=max(text.left, around.left), right=min(text.right, around.right))
    # Changes along a row are the upright strokes of letters, and never a rule between two lines.
    rows = np.abs(np.diff(crop(detail, near))).sum(axis=1)
    top = max(text.top, 0)
    y = place.centre[1] - top
    peak = rows[np.abs(np.arange(len(rows)) - y) <= TEXT_PX / 2].max(initial=0)
    bands = [run for run in runs_of(rows > 0.4 * peak, bridge=1) if run.length >= TEXT_PX / 3]
    if not bands:
        return text
    band = min(bands, key=lambda run: max(run.start - y, y - run.end))
    line = text._replace(top=top + band.start, bottom=top + band.end)
    line = line.grown(0, 0.3 * band.length + 1)
    return text._replace(top=max(text.top, line.top), bottom=min(text.bottom, line.bottom))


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
    if _differs(was, is_now, near):
        return "changed"
    return "missing" if _lacks_a_sign(taught, now, near) else None


def _read(label: SeenLabel, detail: Image) -> list[Glyph]:
    margin, (ink, stock) = len(detail), np.quantile(detail, (0.03, 0.7))
    picture = np.pad(
        ((stock - detail) / max(stock - ink, 0.1)).clip(0, 1.2), ((margin // 8,) * 2, (margin,) * 2)
    )
    glyphs = label.models.recognizer.read((240 - 200 * picture).astype(np.uint8))
    return [Glyph(each.x - margin, each.choices) for each in glyphs if each.character != " "]


def _differs(taught: list[Glyph], seen: list[Glyph], near: Box) -> bool:
    """Whether a character or two that are `near` were surely replaced or lost.

    The print beside them must read surely and alike on both, or it is too poor to tell.
    """
    steps = Levenshtein.opcodes(*([loosely(g.character) for g in each] for each in (taught, seen)))
    parts = [(taught[s.src_start : s.src_end], seen[s.dest_start : s.dest_end]) for s in steps]
    sure = [0, *(sum(each.confidence > _SURE for each in now) for _, now in parts), 0]
    changes = [index for index, step in enumerate(steps) if step.tag != "equal"]
    for index in changes:
        was, now = parts[index]
        is_here = any(near.left < each.x < near.right for each in was)
        is_other = all(_agreement(a, b) < _MOST_ALIKE for a, b in product(was, now))
        is_sure = all(each.confidence > _SURE for each in was)
        before, own, after = sure[index : index + 3]
        is_credible = before + own + after > 2 or (own == len(now) > 0 and len(changes) == 1)
        if is_here and is_other and is_sure and is_credible and max(len(was), len(now)) <= 2:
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
