"""A label's one registration: its perspective, then its bend if it has one, then its blocks."""

from dataclasses import dataclass
from functools import lru_cache

from edge_app.reader.geometry import Matrix, Pyramid
from edge_app.reader.register.bend import no_bend
from edge_app.reader.register.flat import Registration
from edge_app.reader.register.layout import Layout, find_layout
from edge_app.reader.register.pattern import Pattern
from edge_app.reader.register.refine import refine
from edge_app.reader.template import Template

SAME_LABEL = 0.62
"""The least fit of a label that is of the recipe's type, however damaged."""
# Paper does not stretch like this. A map that has slipped a row does.
_STRETCH = (0.5, 1.7)


@dataclass(frozen=True)
class Guess:
    template: Template
    to_frame: Matrix


def settle(frame: Pyramid, guess: Guess, flat: Registration | None) -> Layout | None:
    """The label's layout, or None if it is another label. `flat` is the guess, refined."""
    registration = flat if flat and flat.is_flat else _unbent(frame, guess) or flat
    layout = registration and find_layout(registration)
    return layout if layout and layout.fit >= SAME_LABEL else None


def _unbent(frame: Pyramid, guess: Guess) -> Registration | None:
    template = guess.template
    bend = refine(frame, template, _pattern(template), no_bend(frame, guess.to_frame))
    if bend is None:
        return None
    least, most = bend.stretch_over(template.printed)
    is_paper = _STRETCH[0] <= least and most <= _STRETCH[1]
    return Registration(template, frame.through(bend), bend.to_frame) if is_paper else None


@lru_cache(maxsize=4)
def _pattern(template: Template) -> Pattern:
    return Pattern(template)
