"""Which recipe a label belongs to, when several share its layout."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.label.reading import Flaw
from edge_app.reader.checks import check_label
from edge_app.reader.compare.seen import SeenLabel, examine
from edge_app.reader.embedding import NETWORK
from edge_app.reader.geometry import box_to_quad, crop
from edge_app.reader.models import Models
from edge_app.reader.register.flat import find_patch, register
from edge_app.reader.register.layout import Layout, find_layout
from edge_app.reader.template import Template

_ALIKE = 0.6
"""Of the references' embeddings."""
_WORSE_FIT = 0.1
_TRIES, _TRIES_WITH_A_JOB = 8, 5
"""How many recipes a label is held against. If it is not the job's, only its name is wanted."""
_TIED = 3
"""A tie names no more than these."""
_PLACES = 6
_TEXT_PX = 10
_INKS: WeakKeyDictionary[Template, Image] = WeakKeyDictionary()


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
    Each next one is the likest to the label in the places where those before it were not.
    """
    own = layout.registration.template
    family = alike(own, templates, models)
    family.sort(key=lambda each: (each.recipe.name != favoured, each is not own))
    likeness = dict.fromkeys(family, 0.0)
    tried: list[Match] = []
    whole: list[Match] = []
    for left in reversed(range(min(len(family), _TRIES_WITH_A_JOB if favoured else _TRIES))):
        template = max(likeness, key=likeness.__getitem__)
        del likeness[template]
        if not (fitted := _layout_as(template, layout)):
            continue
        label = examine(picture, fitted, models)
        tried.append(match := Match(label, models.pool.submit(check_label, label)))
        if len(family) == 1 or (match.name == favoured and not match.findings):
            return [match]
        whole += [] if match.findings else [match]
        if len(whole) == _TIED:
            break
        if match.findings and len(likeness) > left > 0:
            scores = zip(likeness.items(), _likeness(match, likeness), strict=True)
            likeness = {rival: so_far + score for (rival, so_far), score in scores}
    return whole or [
        min(tried, key=lambda m: (len(m.findings), m.name != favoured, -m.label.layout.fit))
    ]


def _likeness(match: Match, rivals: Iterable[Template]) -> Iterator[float]:
    """How like the label's the print of each is, where that is not the match's."""
    registration = match.label.layout.registration
    own = registration.template
    zoom = _TEXT_PX / own.text_height
    seen = own.ink(registration.frame, registration.to_frame, own.extent, zoom)
    boxes = [each.taught_box for each in match.findings if each.taught_box][:_PLACES]
    places = [box.scaled(zoom).grown(_TEXT_PX, _TEXT_PX / 2) for box in boxes]
    for rival in rivals:
        ink = cv2.resize(_small_ink(rival), seen.shape[::-1])
        patches = ((crop(seen, box), box.grown(_TEXT_PX, _TEXT_PX)) for box in places)
        yield sum(find_patch(ink, patch, window)[1] for patch, window in patches if patch.size)


def _small_ink(template: Template) -> Image:
    if template not in _INKS:
        zoom = _TEXT_PX / template.text_height
        _INKS[template] = template.ink(template.reference, np.eye(3), template.extent, zoom)
    return _INKS[template]


def prepare_rival(template: Template, templates: Sequence[Template], models: Models) -> None:
    """Spares the first reject the opening of every reference in a large family."""
    if len(alike(template, templates, models)) > _TRIES_WITH_A_JOB:
        _small_ink(template)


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


def _layout_as(template: Template, found: Layout) -> Layout | None:
    registration, own = found.registration, found.registration.template
    if template is own:
        return found
    guess = registration.to_frame @ box_to_quad(template.extent, own.extent.corners)
    fitted = register(registration.frame, template, guess)
    layout = fitted and find_layout(fitted)
    return layout if layout and layout.fit > found.fit - _WORSE_FIT else None
