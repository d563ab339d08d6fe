"""Another small letter, or a lost sign or point: too little ink to be sure of by ink alone."""

import re
from collections.abc import Iterator
from itertools import product, zip_longest

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from edge_app.label.base import Box, Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.checks.places import over_limit
from edge_app.reader.compare.difference import FULL
from edge_app.reader.compare.seen import STEP_PX, SeenLabel
from edge_app.reader.geometry import crop
from edge_app.reader.ink import spread
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.ocr.recognizer import Glyph

_SURE = 0.8
_OF_A_SIGN = 0.3
"""Of the limit for a letter."""
SIGN = re.compile(r"[-+<>](?= ?[0-9])|(?<=[0-9])[.,](?= ?[0-9])")
"""A mark that changes a number."""


def check(label: SeenLabel) -> Iterator[Flaw]:
    """Where the ink differs a little, the seen and the expected print are both read. They are
    equally blurred and cut alike, so the recogniser has no other reason to tell them apart."""
    scores = label.scores[0] + label.scores[1]
    is_plain = spread((scores > label.print_limits).astype(np.uint8), 7) > 0
    doubted, limit = label.is_text & ~is_plain, label.recipe.limits.doubted
    if (scores * doubted).max() <= _OF_A_SIGN * limit:
        return
    # A tolerance forgives wear, and never another letter, so worn places are read like the rest.
    for block, line in zip(label.golden.blocks, label.layout.boxes, strict=True):
        own, cells = np.zeros_like(scores), line.scaled(1 / STEP_PX).grown(1, 0)
        crop(own, cells)[:] = crop(scores, cells) * crop(doubted, cells) * block.is_text
        for place, score, least in over_limit(own, np.full_like(own, _OF_A_SIGN * limit), STEP_PX):
            detail = "fixed print has changed"
            if _has_lost_a_sign(label, line, place):
                yield label.finding(
                    Code.MISSING_PRINT, "a sign or point is missing", place, score, least
                )
            elif score > limit and _reads_otherwise(label, line, place, score):
                yield label.finding(Code.CHANGED_PRINT, detail, place, score, limit)


def _window(line: Box, place: Box) -> Box:
    reach = 2 * line.height
    return line._replace(
        left=max(line.left, place.left - reach), right=min(line.right, place.right + reach)
    )


def _reads_otherwise(label: SeenLabel, line: Box, place: Box, score: float) -> bool:
    window, inks = _window(line, place), (label.difference.seen, label.difference.expected)
    near = place.grown(line.height / 3, 0).moved(-window.left, 0)
    seen, taught = (_read(label, ink, window) for ink in inks)
    is_worn = crop(label.tolerances("print", STEP_PX), place.scaled(1 / STEP_PX)).any()
    # Where worn print is illegible in the reference too, any two readings of it differ.
    if is_worn and sum(each.confidence > _SURE for each in taught) <= 0.75 * len(taught):
        return False
    return _differs(taught, seen, near, min(score / 8, 0.5))


def _has_lost_a_sign(label: SeenLabel, line: Box, place: Box) -> bool:
    """The ink says that a spot is gone: the recogniser would supply a point where one belongs."""
    around = place.grown(STEP_PX, STEP_PX)
    seen, expected = (
        crop(each, around) for each in (label.difference.seen, label.difference.expected)
    )
    lost = expected.astype(int) - 4.0 * cv2.dilate(
        seen, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    )
    if lost.max(initial=0) < FULL / 6:
        return False
    x, window = around.left + np.unravel_index(lost.argmax(), lost.shape)[1], _window(line, place)
    signs = (
        each
        for each in _read(label, label.difference.expected, window)
        if not each.character.isalnum()
    )
    return any(abs(window.left + each.x - x) < line.height / 3 for each in signs)


def _read(label: SeenLabel, ink: Image, window: Box) -> list[Glyph]:
    margin = round(window.height)
    picture = np.pad(crop(ink, window), ((margin // 8,) * 2, (margin,) * 2))
    glyphs = label.recognizer.read((240 - picture * (200 / FULL)).clip(0).astype(np.uint8))
    text = "".join(each.character[:1] for each in glyphs)
    # Other punctuation changes no meaning, and is often a speck.
    signs = {match.start() for match in SIGN.finditer(text)}
    return [
        Glyph(each.x - margin, tuple((c.replace(",", "."), p) for c, p in each.choices))
        for index, each in enumerate(glyphs)
        if each.character.isalnum() or index in signs
    ]


def _differs(taught: list[Glyph], seen: list[Glyph], near: Box, most_alike: float) -> bool:
    """Whether a character at the place is unlikely to be the same on both. Where the print round
    it is hard to read too, both must be sure."""
    around = [
        each
        for line in (taught, seen)
        for each in line[1:-1]
        if not near.left < each.x < near.right
    ]
    surest = max if all(each.confidence > _SURE for each in around) else min
    texts = ([loosely(glyph.character) for glyph in each] for each in (taught, seen))
    for op in Levenshtein.opcodes(*texts):
        ours = taught[op.src_start : op.src_end]
        for added in seen[op.dest_start : op.dest_end] if op.tag == "insert" else ():
            is_sign = not added.character.isalnum() and added.confidence > _SURE
            if is_sign and near.left < added.x < near.right:
                return True
        # A character that is not read at all is paired with nothing.
        for was, now in zip_longest(ours, seen[op.dest_start : op.dest_end][: len(ours)]):
            is_sure = surest(was.confidence, now.confidence if now else 0) > _SURE
            agreement = _agreement(was, now) if now else 0
            if near.left < was.x < near.right and is_sure and agreement < most_alike:
                return True
    return False


def _agreement(first: Glyph, second: Glyph) -> float:
    pairs = product(first.choices, second.choices)
    return sum(p * q for (a, p), (b, q) in pairs if loosely(a) == loosely(b))
