"""Text that nothing confirms must lie and look as taught, or added words would pass with it."""

from collections.abc import Iterator, Mapping, Set

from edge_app.judge.values import title
from edge_app.label.reading import FieldReading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.label.rules import AllowedRule
from edge_app.messages.message import Message


def unchecked_texts(recipe: Recipe, given: Set[str]) -> list[str]:
    """The text fields that are not among the `given`, and that no barcode or rule confirms."""
    ruled = {rule.field for rule in recipe.rules if isinstance(rule, AllowedRule)}
    return [
        name
        for name, spec in recipe.fields.items()
        if spec.format.type == "text" and not (spec.link or name in given or name in ruled)
    ]


def text_reasons(
    fields: Mapping[str, FieldReading], recipe: Recipe, given: Set[str]
) -> Iterator[Reason]:
    """`given` names the values that the job or the catalog is held against."""
    for name in unchecked_texts(recipe, given):
        field, spec = fields.get(name, FieldReading()), recipe.fields[name]
        if not field.flaws and field.damage >= spec.limits.damage:
            message = Message("{}: its print is damaged", title(name))
            yield Reason(
                code=Code.DAMAGED_PRINT,
                field=name,
                message=message,
                read=field.text,
                score=field.damage,
                limit=spec.limits.damage,
            )
        elif field.is_reflowed and not (field.flaws or spec.may_reflow):
            message = Message(
                "{} has other lines or another size than were taught, and neither the job nor "
                "the catalog gives its text",
                title(name),
            )
            yield Reason(code=Code.CHANGED_PRINT, field=name, message=message, read=field.text)
