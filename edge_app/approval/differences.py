"""How a candidate's inspection of a carton differs from that of what is in service."""

from collections.abc import Mapping
from typing import Literal

from edge_app.approval.cases import Case
from edge_app.label.formats import same_value
from edge_app.label.inspection import Inspection
from edge_app.label.recipe import Recipe

Kind = Literal[
    "escape", "wrong_value", "unproved", "false_reject", "recovered", "caught", "reread", "renamed"
]
TITLES: dict[Kind, str] = {
    "escape": "Defective, and now passed",
    "wrong_value": "Now passed with a wrong value",
    "unproved": "Now passed, and not reviewed",
    "false_reject": "Good, and now rejected",
    "recovered": "Good, and now passed",
    "caught": "Not known to be good, and now rejected",
    "reread": "The same verdict, with other values",
    "renamed": "Named otherwise with no recipe",
}
"""The gravest first."""
ESCAPES: tuple[Kind, ...] = ("escape", "wrong_value", "unproved")
"""A carton is a reject until it is proved good, so an unproved pass counts."""


def difference(
    case: Case, before: Inspection, after: Inspection, recipe: Recipe | None
) -> Kind | None:
    """`recipe` is the one that the candidate judged it by."""
    passed, passes = before.verdict == "pass", after.verdict == "pass"
    old, new = values_of(before), values_of(after)
    changed = {name for name in new.keys() & old.keys() if new[name] != old[name]}
    if not passes:
        if passed:
            return "false_reject" if case.standing == "sound" else "caught"
        return "reread" if changed and case.standing != "defective" else None
    if case.standing != "sound":
        is_new = not passed or bool(changed)
        return ("escape" if case.standing == "defective" else "unproved") if is_new else None
    wrong = _wrong(new, case.values, recipe)
    if wrong & changed or (wrong and not passed):
        return "wrong_value"
    return "recovered" if not passed else "reread" if changed else None


def values_of(inspection: Inspection) -> dict[str, str | None]:
    return {name: field.value for name, field in inspection.reading.fields.items()}


def _wrong(
    read: Mapping[str, str | None], known: Mapping[str, str], recipe: Recipe | None
) -> set[str]:
    def is_right(name: str, value: str) -> bool:
        type = recipe.fields[name].format.type if recipe else "text"
        try:
            return same_value(type, value, known[name])
        except ArithmeticError:  # The candidate reads a number where there was none.
            return False

    return {name for name in read.keys() & known.keys() if not is_right(name, read[name] or "")}
