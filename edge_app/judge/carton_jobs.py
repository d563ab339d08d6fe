"""Making a job of any kind from what a person typed, and each label's share of it."""

import re
from collections.abc import Sequence

from edge_app.errors import UserError
from edge_app.judge.any_layout import make_any_layout_job
from edge_app.judge.jobs import make_job, may_hold
from edge_app.label.base import NAME_PATTERN
from edge_app.label.job import MOST_LABELS, MOST_VIEWS, Job
from edge_app.label.recipe import Recipe
from edge_app.label.rules import element_named


def job_of(recipes: Sequence[Recipe], typed: Job) -> Job:
    """The job with canonical values. Raises UserError for one that no carton could meet."""
    if not typed.due:
        if typed.any_layout:
            return make_any_layout_job(typed.any_layout, typed.expected)
        return make_job(recipes, typed.recipe, typed.expected)
    if typed.any_layout:
        raise UserError("Several views or labels need recipes")
    if typed.recipe and typed.views:
        raise UserError("Name a recipe or the views, not both")
    if len(typed.views) > MOST_VIEWS:
        raise UserError("A carton has at most {} views", MOST_VIEWS)
    for view in typed.views:
        if not re.fullmatch(NAME_PATTERN, view):
            raise UserError(
                "The {} name {!r} must be 1 to 64 letters, digits, _ or -", "camera", view
            )
    for names in typed.due.values():
        _check_view(recipes, names, typed.count)
    expected = make_job(_named(recipes, typed), None, typed.expected).expected
    return Job(recipe=typed.recipe, views=typed.views, count=typed.count, expected=expected)


def job_of_label(job: Job, name: str, recipes: Sequence[Recipe]) -> Job:
    """Each value is due on the labels that have a place for it, or on all if none has."""
    named = _named(recipes, job)
    holders = {key: [each.name for each in _with(key, named)] or [name] for key in job.expected}
    return Job(recipe=name, expected={k: v for k, v in job.expected.items() if name in holders[k]})


def _named(recipes: Sequence[Recipe], job: Job) -> list[Recipe]:
    return [each for each in recipes if job.admits(each.name)]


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
