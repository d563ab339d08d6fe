"""A label's bend: its blocks say how it is bent, and unbending it finds more of them."""

from dataclasses import replace

import numpy as np

from edge_app.reader.geometry import whole
from edge_app.reader.register.bend import Bend, cell_centres, look_up
from edge_app.reader.register.golden import CELL_PX
from edge_app.reader.register.layout import Layout, find_layout
from edge_app.reader.register.pieces import match_pieces
from edge_app.reader.register.smooth import fit_bend

_SNUG = 0.85
_FLAT_PX = 2
_STEPS = 6
_LEAST_FOUND = 0.15
# Paper does not stretch like this. A map that has slipped a row does.
_STRETCH = (0.5, 1.7)


def unbent(layout: Layout) -> Layout:
    """The same layout if the label is flat, or else the one that it has through its bend."""
    golden, flat, bend = layout.golden, layout.registration, None
    shape = np.array(layout.ink.shape) // (2 * CELL_PX)
    cells, on_label = (cell_centres(box, *shape) for box in (whole(layout.ink), golden.canvas))
    best = layout
    for _ in range(_STEPS):
        if (not bend and _lies_flat(layout)) or not (matches := match_pieces(layout)):
            break
        smooth = fit_bend(matches)
        if smooth.found < _LEAST_FOUND or np.abs(smooth.at(smooth.places)).max() < _FLAT_PX:
            break
        offsets = (smooth.at(cells) / golden.zoom).astype(np.float32)
        if bend:
            offsets += look_up(bend.offsets, bend.box, on_label + offsets)
        bend = Bend(flat.to_frame, golden.canvas, offsets, flat.frame.warp)
        least, most = bend.stretch_over(flat.template.printed)
        if least < _STRETCH[0] or most > _STRETCH[1]:
            break
        bend_px = float(np.abs(offsets).max())
        layout = find_layout(replace(flat, frame=flat.frame.through(bend), bend_px=bend_px))
        if layout.fit > best.fit:
            best = layout
        elif best.fit > _SNUG:
            break
    return best


def _lies_flat(layout: Layout) -> bool:
    slides = np.array([block.slide_px > 0 for block in layout.golden.blocks], bool)
    wander = np.abs([layout.offsets[:, 0] * ~slides, layout.offsets[:, 1] - layout.row_shifts])
    return bool((layout.scores > _SNUG).all() and (wander <= _FLAT_PX).all())
