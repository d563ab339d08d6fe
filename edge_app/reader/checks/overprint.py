"""A value that has drifted into the line of fixed text above or below it."""

from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.register.golden import on_one_row

_MOST_OVERLAP = 0.15
"""Of the value's height, beyond what it had when it was taught."""


def check(label: SeenLabel) -> Iterator[Flaw]:
    """The comparison leaves a value's place out, and so would not see the two run together."""
    for span in label.spans:
        ink, taught = span.ink, span.slot.box
        for block, box in zip(label.golden.blocks, label.layout.boxes, strict=True):
            if (
                ink
                and block.is_text
                and ink.overlap_x(box) > 0
                and not on_one_row(taught, block.box)
            ):
                overlap = (ink.overlap_y(box) - max(taught.overlap_y(block.box), 0)) / ink.height
                if overlap > _MOST_OVERLAP and not span.slot.is_turned:
                    detail = "a value runs into fixed print"
                    yield label.finding(Code.MISPLACED, detail, ink, overlap, _MOST_OVERLAP)
