"""Comparing a printed weight with the weight that the PLC's scale gave for the carton."""

from collections.abc import Mapping
from decimal import Decimal

from edge_app.judge.values import half_step, title
from edge_app.label.inspection import Inspection
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.label.rules import ScaleRule
from edge_app.messages.message import Message

_GRAMS = {
    "kg": Decimal(1000),
    "g": Decimal(1),
    "lb": Decimal("453.59237"),
    "oz": Decimal("28.349523125"),
}
_HALF_A_GRAM = Decimal("0.5")


def weighed(carton: Inspection, recipes: Mapping[str, Recipe], grams: int | None) -> Inspection:
    """`with_weight` for each label. The scale says nothing of one pack of a tray."""
    for label in carton.parts:
        if recipe := recipes.get(label.label_type or ""):
            found = with_weight(label, recipe, None if label.place else grams)
            reasons = (
                why.of(label.view, label.place) for why in found.reasons[len(label.reasons) :]
            )
            carton = carton.model_copy(update={"scale_grams": grams}).rejected(*reasons)
    return carton


def with_weight(inspection: Inspection, recipe: Recipe, grams: int | None) -> Inspection:
    """Applies the recipe's scale rules. `grams` is None for a carton that was not weighed."""
    reasons = []
    doubted = {reason.field for reason in inspection.reasons}
    for rule in recipe.rules:
        if not isinstance(rule, ScaleRule) or rule.field in doubted:
            continue
        field = inspection.reading.fields.get(rule.field)
        if field and field.value and (reason := _apply(rule, field.value, grams)):
            reasons.append(reason)
    return inspection.model_copy(update={"scale_grams": grams}).rejected(*reasons)


def _apply(rule: ScaleRule, printed: str, grams: int | None) -> Reason | None:
    if grams is None:
        message = Message("{} cannot be checked, because the PLC gave no weight", title(rule.field))
        return Reason(code=Code.NO_WEIGHT, field=rule.field, message=message, read=printed)
    net = grams / _GRAMS[rule.unit] - rule.tare
    rounding = half_step(printed) + _HALF_A_GRAM / _GRAMS[rule.unit]
    if abs(Decimal(printed) - net) <= rule.tolerance + rounding:
        return None
    expected = f"{round(net, 3).normalize():f}"
    weight = f"{expected} {rule.unit}"
    message = Message("{} reads {}; the scale says {}", title(rule.field), printed, weight)
    return Reason(
        code=Code.WRONG_WEIGHT, field=rule.field, message=message, read=printed, expected=expected
    )
