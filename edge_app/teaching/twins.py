"""Warning, as a label is taught, of a recipe that it could be taken for."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.label.recipe import TaughtLabel
from edge_app.messages.message import Message
from edge_app.reader.identify import alike
from edge_app.reader.models import Models
from edge_app.reader.template import Template, on_a_carton
from edge_app.settings.recipes import load_recipes, recipe_names


def twin_notes(station: Path, taught: TaughtLabel, models: Models) -> list[str]:
    others: list[TaughtLabel] = []
    for name in recipe_names(station):
        # A faulty recipe is reported when it is used, and must not stop another being taught.
        with suppress(UserError):
            others += [] if name == taught.recipe.name else load_recipes(station, name)
    return [
        Message(
            "Warning: {} and {} cannot be told apart by their fixed print: with a job, "
            "either may be taken for the job's recipe, and with none, it is an unknown "
            "label. Keep one recipe, teach what differs as a field, and have the job expect"
            " its value.",
            taught.recipe.name,
            twin,
        )
        for twin in twins_of(taught, others, models)
    ]


def twins_of(taught: TaughtLabel, others: Sequence[TaughtLabel], models: Models) -> list[str]:
    """The recipes under which this label's reference shows no difference, or the reverse."""
    new = Template(taught)

    def passes_as(one: Template, other: Template) -> bool:
        return not Inspector([other], models).inspect(on_a_carton(one.taught)).reading.flaws

    near = [] if taught.recipe.code else alike(new, [*map(Template, others)], models)
    return [each.recipe.name for each in near if passes_as(new, each) or passes_as(each, new)]
