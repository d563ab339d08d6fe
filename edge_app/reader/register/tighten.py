"""Correcting a registration by where the golden template's blocks were found.

Anchors need print that is firm both ways and never slides, and a label may have none on one side.
A rule, or a unit that follows its value, still says where that side is along one axis.
"""

from dataclasses import replace

import numpy as np

from edge_app.reader.geometry import Points, box_to_quad
from edge_app.reader.register.layout import STEADY, Layout, find_layout

_WORTH_PX = 2.5
_STIFFNESS = 0.02


def tightened(layout: Layout) -> Layout:
    """The same layout, unless one perspective explains its blocks' offsets and then fits better."""
    golden, registration = layout.golden, layout.registration
    middle, half = np.array(golden.label.centre), max(golden.label.width, golden.label.height) / 2
    terms, offsets = [np.zeros(8)], [0]
    for block, (x, y), shift, score in zip(
        golden.blocks, layout.offsets.tolist(), layout.row_shifts, layout.scores, strict=True
    ):
        along_x, along_y = _terms((block.box.centre - middle) / half)
        is_level = block.box.width > block.box.height
        if score >= STEADY and not block.slide_px and not (block.is_a_line and is_level):
            terms, offsets = [*terms, along_x], [*offsets, x]
        if score >= STEADY and not (block.is_a_line and not is_level):
            terms, offsets = [*terms, along_y], [*offsets, y - shift]
    known, weights = np.array(terms), np.ones(len(terms))
    # Reweighted, so that a block that has moved on its own does not count.
    for _ in range(4):
        weighed = known.T * weights
        change = np.linalg.solve(weighed @ known + _STIFFNESS * np.eye(8), weighed @ offsets)
        weights = 1 / (1 + (known @ change - offsets) ** 2 / 4)
    corners = np.array(golden.label.corners)
    moves = np.array([_terms(corner) @ change for corner in (corners - middle) / half])
    if np.abs(moves - moves.mean(axis=0)).max() < _WORTH_PX:
        return layout
    correction = box_to_quad(golden.label, corners + moves)
    to_frame = registration.to_frame @ golden.to_label @ correction @ np.linalg.inv(golden.to_label)
    other = find_layout(replace(registration, to_frame=to_frame))
    return other if other.fit > layout.fit else layout


def _terms(point: Points) -> Points:
    """How a point moves in x and in y with each of a slight perspective's eight numbers."""
    x, y = point.tolist()
    return np.array([[1, x, y, 0, 0, 0, x * x, x * y], [0, 0, 0, 1, x, y, x * y, y * y]])
