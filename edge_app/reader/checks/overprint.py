"""A value that has drifted into the line of fixed text above or below it."""

from collections.abc import Iterator

from edge_app.label.base import Box
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import crop
from edge_app.reader.register.blocks import Block
from edge_app.reader.register.golden import on_one_row

_MOST_OVERLAP = 0.07
"""Of the value's height, beyond what it had when it was taught."""


def check(label: SeenLabel) -> Iterator[Flaw]:
    """The comparison leaves a value's place out, and so would not see the two run together."""
    for span in label.spans:
        if span.ink is None or span.slot.is_turned or span.slot.is_inverse:
            continue
        for block, box in zip(label.golden.blocks, label.layout.boxes, strict=True):
            if block.is_text and box.meets(span.ink) and not on_one_row(span.slot.box, block.box):
                rows = _rows_in(span.ink, block, box) - _rows_in(span.slot.box, block, block.box)
                if (overlap := rows / span.ink.height) > _MOST_OVERLAP:
                    detail = "a value runs into fixed print"
                    yield label.finding(Code.MISPLACED, detail, span.ink, overlap, _MOST_OVERLAP)


def _rows_in(value: Box, block: Block, place: Box) -> int:
    """How many rows of a value's box have strokes of the block."""
    ink = crop(block.ink, value.moved(-place.left, -place.top))
    return int((ink > block.ink.max() / 2).any(axis=1).sum())
