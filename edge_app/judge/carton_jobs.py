"""Making the job for a carton of several views or labels, from what a person typed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from edge_app.errors import UserError
from edge_app.judge.any_layout import job_of
from edge_app.judge.jobs import make_job, may_hold
from edge_app.label.base import NAME_PATTERN
from edge_app.label.carton import MOST_LABELS, MOST_VIEWS, CartonJob, View
from edge_app.label.job import AnyLayout, Job
from edge_app.label.recipe import Recipe
from edge_app.label.rules import element_named


@dataclass(frozen=True)
class Asked:
    """A job as it was typed."""

    recipe: str | None = None
    expected: Mapping[str, str] = field(default_factory=dict)
    any_layout: AnyLayout | None = None
    views: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """By camera, its recipes. They may be one text with commas."""
    count: int = 1


def job_asked(recipes: Sequence[Recipe], asked: Asked) -> Job | CartonJob:
    """A plain job, if it is for one label in one picture."""
    if not asked.views and asked.count == 1:
        return job_of(recipes, asked.recipe, asked.any_layout, asked.expected)
    if asked.any_layout:
        raise UserError("Several views or labels need recipes")
    if asked.recipe and asked.views:
        raise UserError("Name a recipe or the views, not both")
    views: dict[View, tuple[str, ...]] = {
        view: tuple(map(str.strip, names.split(",") if isinstance(names, str) else names))
        for view, names in asked.views.items()
    }
    for view in asked.views:
        if not re.fullmatch(NAME_PATTERN, view):
            raise UserError(
                "The {} name {!r} must be 1 to 64 letters, digits, _ or -", "camera", view
            )
    alone = (asked.recipe,) if asked.recipe else ()
    return _carton_job(recipes, views or {None: alone}, asked.count, asked.expected)


def _carton_job(
    recipes: Sequence[Recipe],
    views: Mapping[View, tuple[str, ...]],
    count: int,
    expected_as_typed: Mapping[str, str],
) -> CartonJob:
    """Each expected value is due on every label that has a place for it."""
    if len(views) > MOST_VIEWS:
        raise UserError("A carton has at most {} views", MOST_VIEWS)
    for names in views.values():
        _check_view(recipes, names, count)
    due = [each for each in recipes if any(each.name in names for names in views.values())]
    expected = make_job(due, None, expected_as_typed).expected
    jobs = {
        recipe.name: Job(
            recipe=recipe.name,
            expected={key: value for key, value in expected.items() if recipe in _with(key, due)},
        )
        for recipe in due
    }
    return CartonJob(views=dict(views), count=count, jobs=jobs)


def _check_view(recipes: Sequence[Recipe], names: Sequence[str], count: int) -> None:
    if not names:
        raise UserError("Name the recipe of the labels that are due")
    for name in names:
        make_job(recipes, name, {})
    if len(set(names)) < len(names):
        raise UserError("Name each recipe of a view once, and give the count of its labels")
    if not 1 <= count * len(names) <= MOST_LABELS:
        raise UserError("A view shows from 1 to {} labels", MOST_LABELS)
    code = next((each.name for each in recipes if each.code and each.name in names), None)
    if code and count * len(names) > 1:
        raise UserError("{} looks for one code alone, so it must be all that its view shows", code)


def _with(key: str, recipes: Sequence[Recipe]) -> list[Recipe]:
    """Those that have a field or an element, or else might have it."""
    if not (ai := element_named(key)):
        return [each for each in recipes if key in each.fields]
    taught = [e for e in recipes if any(ai in code.elements for code in e.barcodes.values())]
    return taught or [each for each in recipes if may_hold(each, ai)]
