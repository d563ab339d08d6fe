"""Settling a label's geometry, flat or bent, by how well its fixed print fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from edge_app.reader.geometry import Matrix, Pyramid
from edge_app.reader.register.bend import no_bend
from edge_app.reader.register.flat import Registration, register
from edge_app.reader.register.layout import Layout, find_layout
from edge_app.reader.register.pattern import Pattern
from edge_app.reader.register.refine import refine
from edge_app.reader.register.tighten import tightened
from edge_app.reader.template import Template

SAME_LABEL = 0.62
"""The least fit of a label that is of the recipe's type, however damaged."""
FLAT = 0.85
_GAIN = 0.02
_PASSES = 3
# Paper does not stretch like this. A map that has slipped a row does.
_STRETCH = (0.5, 1.7)


@dataclass(frozen=True)
class Guess:
    template: Template
    to_frame: Matrix


def settle(frame: Pyramid, guess: Guess, flat: Sequence[Registration]) -> Layout | None:
    """The flat layout, unless it fits poorly and a bent one fits clearly better."""
    template, best = guess.template, best_layout(flat)
    if best and (best.fit < FLAT or best.scores.min() < FLAT / 2):
        loose = find_layout(best.registration, loose=True)
        is_better = (
            loose.fit > best.fit + _GAIN or loose.scores.min() > best.scores.min() + FLAT / 2
        )
        best = tightened(loose) if is_better else best
    if best and best.fit >= FLAT:
        return best
    start = no_bend(frame, guess.to_frame)
    # Print that was too askew to match at first may do so once its neighbours are straight.
    reached = 0.0
    for _ in range(_PASSES):
        bend = refine(frame, template, _pattern(template), start)
        if bend is None:
            break
        start, (least, most) = bend, bend.stretch_over(template.printed)
        layout = best_layout(register(frame.through(bend), template, bend.to_frame))
        if layout is None or least < _STRETCH[0] or most > _STRETCH[1]:
            continue
        if best is None or layout.fit > best.fit + _GAIN:
            best = layout
        if layout.fit >= FLAT or layout.fit < reached + _GAIN:
            break
        reached = layout.fit
    return best if best and best.fit >= SAME_LABEL else None


def best_layout(registrations: Sequence[Registration]) -> Layout | None:
    layouts = (tightened(find_layout(each)) for each in registrations)
    return max(layouts, key=lambda each: each.fit, default=None)


@lru_cache(maxsize=4)
def _pattern(template: Template) -> Pattern:
    return Pattern(template)
