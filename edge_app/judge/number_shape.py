"""A number that nothing else confirms must look like the taught ones.

A lost or doubled digit changes a weight about tenfold, and the recogniser can be sure of it.
"""

from collections.abc import Iterator, Mapping, Set
from decimal import Decimal

from edge_app.judge.values import NUMBERS, decimals, title
from edge_app.label.formats import FieldFormat
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.label.rules import AllowedRule, KgLbRule, RangeRule
from edge_app.messages.message import Message

# Wide enough for 12.5 and then 9.8; too narrow for a digit more or less.
PLAUSIBLE_FACTOR = 3


def number_shape_reasons(
    values: Mapping[str, str], recipe: Recipe, confirmed: Set[str]
) -> Iterator[Reason]:
    """`confirmed` names the fields that are held against a barcode or the job."""
    confirmed = {*confirmed, *_exempt(values, recipe)}
    for name, value in values.items():
        format = recipe.fields[name].format
        if format.type not in NUMBERS or not format.examples or name in confirmed:
            continue
        has_taught_decimals = decimals(value) in map(decimals, format.examples)
        if not has_taught_decimals:
            template = "{} reads {}, which has another count of decimals than the taught {}"
            yield _reason(name, value, format, template)
        elif not (_has_taught_size(format, value) or _is_bounded(name, value, recipe)):
            yield _reason(name, value, format, "{} reads {}, which is far from the taught {}")


def _exempt(values: Mapping[str, str], recipe: Recipe) -> Iterator[str]:
    # A counter runs through every length, so its examples say nothing.
    counters = (name for name, spec in recipe.fields.items() if spec.format.type == "integer")
    yield from {serial.source for serial in recipe.serials}.intersection(counters)
    for rule in recipe.rules:
        if isinstance(rule, AllowedRule):
            yield rule.field
        elif isinstance(rule, KgLbRule) and _keep_precision_together(rule, values, recipe):
            yield from (rule.kg, rule.lb)


def _keep_precision_together(rule: KgLbRule, values: Mapping[str, str], recipe: Recipe) -> bool:
    """A lost last digit looks like coarser rounding, unless the other weight kept its own."""
    if rule.kg not in values or rule.lb not in values:
        return True  # The unread one rejects the carton, and says nothing against its partner.
    taught = {
        decimals(kg) - decimals(lb)
        for kg in recipe.fields[rule.kg].format.examples
        for lb in recipe.fields[rule.lb].format.examples
    }
    return decimals(values[rule.kg]) - decimals(values[rule.lb]) in taught


def _has_taught_size(format: FieldFormat, value: str) -> bool:
    alike = [e for e in format.examples if e.startswith("-") == value.startswith("-")]
    if not alike:
        return False
    lengths = [_whole_digits(example) for example in alike]
    if format.type == "integer":
        return min(lengths) - 1 <= _whole_digits(value) <= max(lengths) + 1
    sizes = [abs(Decimal(example)) for example in alike]
    is_near = min(sizes) / PLAUSIBLE_FACTOR <= abs(Decimal(value)) <= max(sizes) * PLAUSIBLE_FACTOR
    return _whole_digits(value) in lengths or is_near


def _whole_digits(number: str) -> int:
    return len(number.removeprefix("-").partition(".")[0])


def _is_bounded(name: str, value: str, recipe: Recipe) -> bool:
    """Whether a range rule limits the field on the side where this value lies."""
    is_above = Decimal(value) > max(map(Decimal, recipe.fields[name].format.examples))
    return any(
        (rule.max if is_above else rule.min) is not None
        for rule in recipe.rules
        if isinstance(rule, RangeRule) and rule.field == name
    )


def _reason(name: str, value: str, format: FieldFormat, template: str) -> Reason:
    taught = ", ".join(format.examples[:3])
    return Reason(
        code=Code.NUMBER_SHAPE,
        field=name,
        message=Message(template, title(name), value, taught),
        read=value,
        expected=Message("like {}", taught),
    )
