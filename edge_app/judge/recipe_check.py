"""Whether a recipe's rules, links and serials fit its fields and barcodes."""

from collections.abc import Iterator, Mapping

from edge_app.judge.contents import is_known
from edge_app.judge.values import NUMBERS, describe, has_day, rank, typed_value
from edge_app.label.formats import FieldFormat
from edge_app.label.recipe import Recipe
from edge_app.label.rules import (
    AllowedRule,
    ClockRule,
    DateOrderRule,
    ExpiryRule,
    JulianRule,
    KgLbRule,
    RangeRule,
    Rule,
    ScaleRule,
    TareRule,
    element_named,
)
from edge_app.messages.message import Message, listed

_DATE = ("date",)


def recipe_faults(recipe: Recipe) -> list[str]:
    """Each starts with the key in the recipe file."""
    formats = {name: spec.format for name, spec in recipe.fields.items()}
    faults = [
        Message("rules[{}]: {}", number, fault)
        for number, rule in enumerate(recipe.rules, start=1)
        if (fault := rule_fault(rule, formats))
    ]
    return [
        *faults,
        *_link_faults(recipe),
        *_serial_faults(recipe),
        *_code_faults(recipe),
        *_zone_faults(recipe),
    ]


def _zone_faults(recipe: Recipe) -> Iterator[str]:
    for number, zone in enumerate(recipe.zones, start=1):
        if "barcode" in zone.reads and zone.barcode not in recipe.barcodes:
            yield Message("zones[{}]: there is no barcode {!r}", number, zone.barcode)


def rule_fields(rule: Rule) -> list[str]:
    """The fields that a rule reads. A calendar rule's own field comes first."""
    return [name for name, _ in _needs(rule)]


def _needs(rule: Rule) -> list[tuple[str, tuple[str, ...]]]:
    """Each field of the rule, with the types that it may have."""
    match rule:
        case RangeRule():
            return [(rule.field, (*NUMBERS, "code", "date", "time"))]
        case AllowedRule():
            return [(rule.field, (*NUMBERS, "code", "date", "time", "text"))]
        case ClockRule():
            return [(rule.field, ("time",))]
        case TareRule():
            return [(rule.gross, NUMBERS), (rule.net, NUMBERS)]
        case KgLbRule():
            return [(rule.kg, NUMBERS), (rule.lb, NUMBERS)]
        case ScaleRule():
            return [(rule.field, NUMBERS)]
        case DateOrderRule():
            return [(rule.earlier, _DATE), (rule.later, _DATE)]
        case ExpiryRule(produced=str(produced)):
            return [(rule.field, _DATE), (produced, _DATE)]
        case JulianRule():
            code = (rule.field, ("code", "integer", "text"))
            return [code] if rule.date is None else [code, (rule.date, _DATE)]
    return [(rule.field, _DATE)]


def rule_fault(rule: Rule, formats: Mapping[str, FieldFormat]) -> str | None:
    for name, types in _needs(rule):
        if name not in formats:
            return Message("there is no field {!r}; the fields are {}", name, ", ".join(formats))
        if formats[name].type not in types:
            return Message(
                "{} is of type {}; this rule needs {}",
                name,
                formats[name].type,
                listed("{} or {}", types),
            )
    own, *others = rule_fields(rule)
    if own in others:
        return Message("it compares {} with itself", own)
    if isinstance(rule, RangeRule | AllowedRule):
        return _value_fault(rule, formats[own])
    needs_day = isinstance(rule, JulianRule) or (
        isinstance(rule, ExpiryRule) and has_day(formats[own])
    )
    if needs_day and others and not has_day(formats[others[0]]):
        return Message("{} is printed without a day, so {} cannot follow from it", others[0], own)
    return None


def _value_fault(rule: RangeRule | AllowedRule, format: FieldFormat) -> str | None:
    stated = rule.values if isinstance(rule, AllowedRule) else (rule.min, rule.max)
    ranks = []
    for typed in (text for text in stated if text is not None):
        value = typed_value(format, typed)
        if value is None:
            return Message("{!r} is not {}", typed, describe(format))
        ranks.append(rank(format, value))
    return "min is above max" if isinstance(rule, RangeRule) and ranks[0] > ranks[-1] else None


def _code_faults(recipe: Recipe) -> Iterator[str]:
    named = [name for line in recipe.code.lines for name in line.fields] if recipe.code else None
    if named is not None and not (named and sorted(named) == sorted(recipe.fields)):
        yield "code.lines: they must name each field once"


def _link_faults(recipe: Recipe) -> Iterator[str]:
    for name, spec in recipe.fields.items():
        if spec.link is None:
            continue
        if spec.link.barcode not in recipe.barcodes:
            yield Message("fields.{}.link: there is no barcode {!r}", name, spec.link.barcode)
        if spec.link.element is not None and not is_known(spec.link.element):
            yield Message(
                "fields.{}.link: {!r} is not a GS1 AI, such as 10 or 3102", name, spec.link.element
            )


def _serial_faults(recipe: Recipe) -> Iterator[str]:
    for number, serial in enumerate(recipe.serials, start=1):
        if serial.source in serial.within:
            yield Message("serials[{}]: {} cannot be its own scope", number, serial.source)
        for source in (serial.source, *serial.within):
            ai = element_named(source)
            if not (is_known(ai) if ai else source in recipe.fields):
                yield (
                    Message(
                        "serials[{}]: {!r} is neither a field nor a GS1 element such as (21)",
                        number,
                        source,
                    )
                )
