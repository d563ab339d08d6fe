"""Choosing the label on a teaching photo, and which way up it is."""

from collections.abc import Sequence
from statistics import fmean

from rapidfuzz import fuzz

from edge_app.errors import UserError
from edge_app.label.base import Corners, Image
from edge_app.reader.models import Models
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.survey import Survey, surveys, turned

__all__ = ["Survey", "survey"]

_FOUND, _PLAIN = 0.8, 0.97
"""How well a text reads where it is there at all, and where that is surely the right way up."""


def survey(
    photo: Image, models: Models, wanted: Sequence[str] = (), outline: Corners | None = None
) -> Survey:
    """The photo's label; of several, the first that shows the most of the `wanted` texts."""
    best, most_found = None, -1
    for found in surveys(photo, models, outline):
        scores = _legibility(found, wanted)
        # The recogniser also makes something of print that is upside down.
        if not outline and min(scores, default=1) < _PLAIN:
            other = turned(found, 2, models)
            if sum(others := _legibility(other, wanted)) > sum(scores) + 1 - _PLAIN:
                found, scores = other, others
        if (count := sum(score >= _FOUND for score in scores)) > most_found:
            best, most_found = found, count
        if most_found == len(wanted):
            break
    if best is None:
        raise UserError("No print was found on the photo. Is the label in view and in focus?")
    return best


def _legibility(found: Survey, wanted: Sequence[str]) -> list[float]:
    """For each text, from 0 to 1: how like it the likest print is, and how surely that was read."""
    lines = [(loosely(line.packed), line) for line in found.lines]
    shown = "|".join(text for text, _ in lines)
    chances = [
        chance
        for text, line in lines
        for chance in [*(each.glyph.confidence for each in line.characters), 1][: len(text) + 1]
    ]
    scores = []
    for text in map(loosely, wanted):
        place = fuzz.partial_ratio_alignment(text, shown.ljust(len(text)))
        sureness = fmean(chances[place.dest_start : place.dest_end] or [0]) if place else 0
        scores.append((place.score / 100 if place else 0) * (1 - (1 - sureness) / 4))
    return scores
