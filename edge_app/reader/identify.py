"""Which recipe a label belongs to, when several share its layout."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from edge_app.label.base import Image
from edge_app.label.reading import Flaw
from edge_app.reader.checks import check_label
from edge_app.reader.compare.seen import SeenLabel, examine
from edge_app.reader.embedding import NETWORK
from edge_app.reader.geometry import box_to_quad
from edge_app.reader.models import Models
from edge_app.reader.register.flat import register
from edge_app.reader.register.layout import Layout, find_layout
from edge_app.reader.template import Template

_ALIKE = 0.6
"""Of the references' embeddings."""
_WORSE_FIT = 0.1


@dataclass(frozen=True)
class Match:
    label: SeenLabel
    checking: Future[list[Flaw]]
    """The checks run beside the reading of the fields."""

    @property
    def findings(self) -> list[Flaw]:
        return self.checking.result()

    @property
    def name(self) -> str:
        return self.label.recipe.name


def identify(
    picture: Image,
    layout: Layout,
    templates: Sequence[Template],
    models: Models,
    favoured: str | None,
) -> list[Match]:
    """The recipe whose fixed print the label has, or else the nearest. More than one is a tie.

    The `favoured` recipe is tried first, and no other is if the label is wholly as it was taught.
    """
    matches = []
    family = alike(layout.registration.template, templates, models)
    for each in _layouts(layout, family, favoured):
        label = examine(picture, each, models)
        matches.append(Match(label, models.pool.submit(check_label, label)))
        if len(family) == 1 or (label.recipe.name == favoured and not matches[-1].findings):
            return matches[-1:]
    whole = [match for match in matches if not match.findings]
    return whole or [
        min(matches, key=lambda m: (len(m.findings), m.name != favoured, -m.label.layout.fit))
    ]


def alike(own: Template, templates: Sequence[Template], models: Models) -> list[Template]:
    """The templates that may have the same layout as `own`."""
    engine = models.own(NETWORK)
    return [
        each
        for each in templates
        if each.recipe.dark_stock == own.recipe.dark_stock
        and not each.recipe.code
        and (each is own or each.embedding(engine) @ own.embedding(engine) > _ALIKE)
    ]


def _layouts(found: Layout, family: Sequence[Template], favoured: str | None) -> Iterator[Layout]:
    registration, own = found.registration, found.registration.template
    for template in sorted(family, key=lambda each: each.recipe.name != favoured):
        if template is own:
            yield found
            continue
        guess = registration.to_frame @ box_to_quad(template.extent, own.extent.corners)
        fitted = register(registration.frame, template, guess)
        layout = fitted and find_layout(fitted)
        if layout and layout.fit > found.fit - _WORSE_FIT:
            yield layout
