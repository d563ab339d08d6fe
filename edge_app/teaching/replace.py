"""Saving a lesson without losing the rules that people wrote into the recipe before it."""

from dataclasses import replace
from pathlib import Path

from edge_app.errors import UserError
from edge_app.judge.recipe_check import recipe_faults, rule_fault, rule_fields
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.settings.recipes import load_recipes, recipe_names, save_recipe
from edge_app.teaching.teach import Lesson


def save_lesson(station: Path, lesson: Lesson) -> tuple[TaughtLabel, list[str]]:
    """The saved recipe, and a sentence for each earlier rule that could not be kept."""
    taught = lesson.taught
    notes: list[str] = []
    if taught.recipe.name in recipe_names(station):
        try:
            [earlier] = load_recipes(station, taught.recipe.name)
        except UserError as error:
            notes.append(f"The earlier recipe is faulty, so its rules were not kept: {error}")
        else:
            recipe, notes = inherit(taught.recipe, earlier.recipe)
            taught = replace(taught, recipe=recipe)
    return save_recipe(station, taught, lesson.picture), notes


def inherit(new: Recipe, earlier: Recipe) -> tuple[Recipe, list[str]]:
    """Earlier rules and serials that still fit win over newly proposed ones for the same fields."""
    formats = {name: spec.format for name, spec in new.fields.items()}
    faults = [(rule, rule_fault(rule, formats)) for rule in earlier.rules]
    notes = [f"The earlier {rule.kind} rule was dropped: {why}" for rule, why in faults if why]
    rules = [rule for rule, why in faults if not why]
    covered = [(rule.kind, rule_fields(rule)) for rule in rules]
    rules += [rule for rule in new.rules if (rule.kind, rule_fields(rule)) not in covered]

    serials = {serial.source: serial for serial in new.serials}
    for serial in earlier.serials:
        if recipe_faults(new.model_copy(update={"serials": (serial,)})):
            notes.append(f"The earlier serial {serial.source} was dropped: a field of it is gone")
        else:
            serials[serial.source] = serial
    update = {"rules": tuple(rules), "serials": tuple(serials.values())}
    return new.model_copy(update=update), notes
