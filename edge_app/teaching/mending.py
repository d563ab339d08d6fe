"""Taking a flaw of the first photo out of the reference."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge_app.label.base import Box
from edge_app.label.recipe import TaughtLabel
from edge_app.reader.checks import fixed_print
from edge_app.reader.compare.further import LOCAL
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import Pyramid, crop, shifting, whole
from edge_app.reader.register.layout import offset_at
from edge_app.teaching.tolerances import in_one_place


def mended(taught: TaughtLabel, others: Sequence[SeenLabel]) -> tuple[TaughtLabel, list[Box]]:
    """The reference with the print of the other photos, where two or more all differ from it.

    Also returns those places.
    """
    reference, height = taught.reference.copy(), taught.recipe.text_height_px
    if len(others) < 2 or others[0].picture.ndim != reference.ndim:
        return taught, []
    label, places = others[0], []
    first, *rest = ([*fixed_print.check(each, reads_doubts=False)] for each in others)
    for flaw in first:
        box = flaw.taught_box
        is_on_all = all(any(in_one_place(flaw, each) for each in own) for own in rest)
        if not (box and is_on_all and max(box.width, box.height) < LOCAL * height):
            continue
        box = Box(
            *np.clip(np.round(box.grown(height / 3, height / 3)), 0, whole(reference)[2:] * 2)
        )
        x, y = np.divide(offset_at(label.layout, label.golden.on_canvas(box)), label.golden.zoom)
        seen = label.layout.registration
        patch = Pyramid(label.picture, seen.frame.warp).sample(seen.to_frame @ shifting(x, y), box)
        place, stock = crop(reference, box), 10 if taught.recipe.dark_stock else 90
        ours, theirs = (np.percentile(each, stock, axis=(0, 1)) + 1 for each in (place, patch))
        place[:] = (patch * ours / theirs).clip(0, 255)
        places.append(box)
    return (replace(taught, picture=reference) if places else taught), places
