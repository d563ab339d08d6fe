"""The few label types that a part of a frame looks most like, by their embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge_app.engines.engine import Engine
from edge_app.label.base import Box
from edge_app.reader.embedding import embed, ink_square
from edge_app.reader.geometry import Matrix, Points, Pyramid, box_to_quad, side_lengths
from edge_app.reader.template import Template

_LENGTH = 3
_LEAST_LIKENESS = 0.25
_BEHIND_THE_BEST = 0.2
_MAX_STRETCH = 1.7
_PRINT_MARGIN = 1.08
"""About what blank stock adds round a label's print."""


@dataclass(frozen=True)
class Candidate:
    template: Template
    corners: Points
    """Clockwise from the one that is top left if this is the label."""
    likeness: float
    is_stock: bool = True
    """Else the corners go round the print."""

    @property
    def part(self) -> Box:
        return self.template.extent if self.is_stock else self.template.printed

    @property
    def to_frame(self) -> Matrix:
        return box_to_quad(self.part, self.corners)


def shortlist(
    frame: Pyramid, outline: Points, templates: Sequence[Template], engine: Engine
) -> list[Candidate]:
    """Label types and ways up for the stock inside an outline, the likeliest first."""
    width, height = side_lengths(outline)
    shapes = np.array([template.extent.width / template.extent.height for template in templates])
    stretch = np.array([width / height, height / width] * 2)[:, None] / shapes
    fits = np.abs(np.log(stretch)) <= np.log(_MAX_STRETCH)
    square, likeness = ink_square(frame, outline), np.full(fits.shape, -1.0)
    taught = np.array([template.embedding(engine) for template in templates])
    for way in np.flatnonzero(fits.any(axis=1)).tolist():
        likeness[way] = np.where(fits[way], taught @ embed(np.rot90(square, way), engine), -1)
    best = np.argsort(-likeness, axis=None, kind="stable")[:_LENGTH]
    return [
        Candidate(templates[index], np.roll(outline, -turns, axis=0), float(likeness[turns, index]))
        for turns, index in zip(*np.unravel_index(best, likeness.shape), strict=True)
    ]


def shortlist_print(
    frame: Pyramid, corners: Points, templates: Sequence[Template], engine: Engine
) -> list[Candidate]:
    """As `shortlist`, for a tight box round print."""
    centre = corners.mean(axis=0)
    outline = centre + (corners - centre) * _PRINT_MARGIN
    return [
        replace(each, corners=centre + (each.corners - centre) / _PRINT_MARGIN, is_stock=False)
        for each in shortlist(frame, outline, templates, engine)
    ]


def likely(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates that are worth registering, the likeliest first."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.likeness)
    least = max([_LEAST_LIKENESS, *(best.likeness - _BEHIND_THE_BEST for best in ranked[:1])])
    return [candidate for candidate in ranked if candidate.likeness >= least]
