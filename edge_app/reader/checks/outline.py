"""A label that is torn, folded over or hidden at its edge."""

import math
from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.register.blocks import TEXT_PX

_LONGEST_NICK = 2.5


def check(label: SeenLabel) -> Iterator[Flaw]:
    """The score is the break's length in text heights."""
    golden, recipe = label.golden, label.recipe
    for box in label.edges.breaks:
        length, place = math.hypot(box.width, box.height) / TEXT_PX + 1, golden.on_label(box).centre
        wider = [
            t.limit for t in recipe.tolerances if t.check == "outline" and t.box.contains(place)
        ]
        limit = max([_LONGEST_NICK, *wider])
        if length > limit and not any(zone.contains(box.centre) for zone in golden.ignored):
            detail = "the label's edge is broken"
            yield label.finding(
                Code.BROKEN_OUTLINE, detail, box.grown(TEXT_PX, TEXT_PX), length, limit
            )
