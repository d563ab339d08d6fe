"""One inspection held against its truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from edge_app.evaluation.branches import Outcome
from edge_app.evaluation.dataset import Truth
from edge_app.judge.values import typed_value
from edge_app.label.formats import FieldType, same_value
from edge_app.label.inspection import Inspection
from edge_app.label.recipe import Recipe
from edge_app.naming.untaught_values import value_of

Role = Literal["sound", "defective", "untaught"]
Failure = Literal["escape", "passed_wrong", "untaught_passed", "false_reject"]


@dataclass(frozen=True)
class Value:
    field: str
    true: str
    read: str | None
    is_marginal: bool

    @property
    def is_exact(self) -> bool:
        """Whether it was read exactly. Spaces do not count, as in the judge."""
        return self.read is not None and same_value("text", self.read, self.true)

    @property
    def is_wrong(self) -> bool:
        return self.read is not None and not self.is_exact


@dataclass(frozen=True)
class Marked:
    truth: Truth
    inspection: Inspection
    role: Role
    values: tuple[Value, ...]
    """Only a sound carton has any: what a defect leaves of a value is not known."""
    naming: Outcome | None = None

    @property
    def passed(self) -> bool:
        return self.inspection.verdict == "pass"

    @property
    def is_false_reject(self) -> bool:
        """Refusing a marginal field is right, so a reject for nothing else is not false."""
        blamed = {reason.field for reason in self.inspection.reasons}
        return self.role == "sound" and not blamed <= set(self.truth.marginal)

    @property
    def failure(self) -> Failure | None:
        if self.passed and self.role != "sound":
            return "escape" if self.role == "defective" else "untaught_passed"
        if self.passed:
            return "passed_wrong" if any(value.is_wrong for value in self.values) else None
        return "false_reject" if self.is_false_reject else None


def mark(truth: Truth, inspection: Inspection, recipes: Mapping[str, Recipe]) -> Marked:
    if (role := role_of(truth, recipes)) != "sound":
        return Marked(truth, inspection, role, ())
    true_values = canonical(truth, recipes, truth.label_type or inspection.reading.label_type)
    return Marked(truth, inspection, role, _values(truth, true_values, inspection))


def role_of(truth: Truth, recipes: Mapping[str, Recipe]) -> Role:
    """`truth.label_type` is a key of `recipes`, None, or a type that has not been taught."""
    if truth.label_type is not None and truth.label_type not in recipes:
        return "untaught"
    return "sound" if truth.defect is None else "defective"


def canonical(truth: Truth, recipes: Mapping[str, Recipe], name: str | None) -> dict[str, str]:
    """The true values of the fields that the named recipe reads, or else that any does."""
    possible = [recipes[name]] if name and name in recipes else recipes.values()
    formats = {field: spec.format for recipe in possible for field, spec in recipe.fields.items()}
    return {
        field: typed_value(formats[field], true) or true
        for field, true in truth.true_values.items()
        if field in formats
    }


def named_values(
    truth: Truth, inspection: Inspection, types: Mapping[str, FieldType]
) -> tuple[Value, ...]:
    """The true and the read values of the fields that were named with no recipe."""
    true_values = {
        field: true if types[field] == "code" else value_of(types[field], true) or true
        for field, true in truth.true_values.items()
        if field in types
    }
    return _values(truth, true_values, inspection)


def _values(truth: Truth, true: Mapping[str, str], inspection: Inspection) -> tuple[Value, ...]:
    read = {name: field.value for name, field in inspection.reading.fields.items()}
    return tuple(Value(name, true[name], read.get(name), name in truth.marginal) for name in true)
