"""Applying a recipe's rules to the values that were read."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal

from edge_app.judge.calendar_days import day_code, expiry_date, production_days
from edge_app.judge.recipe_check import rule_fields
from edge_app.judge.values import first_day, half_step, last_day, rank, spoken, title, typed_value
from edge_app.label.dates import NO_YEAR, canonical_date, with_year
from edge_app.label.formats import FieldFormat, same_value
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.label.rules import (
    AllowedRule,
    ClockRule,
    DateOrderRule,
    ExpiryRule,
    JulianRule,
    KgLbRule,
    ProductionDayRule,
    RangeRule,
    Rule,
    ScaleRule,
    TareRule,
)
from edge_app.messages.message import Message

LB_PER_KG = 1 / Decimal("0.45359237")

Values = Mapping[str, str]


def rule_reasons(values: Values, recipe: Recipe, now: datetime | None) -> Iterator[Reason]:
    """A rule waits for all its fields: one that is not in `values` has rejected the carton."""
    for rule in recipe.rules:
        is_read = all(name in values for name in rule_fields(rule))
        if is_read and (reason := _apply(rule, values, recipe, now)):
            yield reason


def _apply(rule: Rule, values: Values, recipe: Recipe, now: datetime | None) -> Reason | None:
    match rule:
        case RangeRule():
            return _range(rule, values[rule.field], recipe.fields[rule.field].format)
        case AllowedRule():
            return _allowed(rule, values[rule.field], recipe.fields[rule.field].format)
        case TareRule():
            return _tare(rule, values[rule.gross], values[rule.net])
        case KgLbRule():
            return _kg_lb(rule, values[rule.kg], values[rule.lb])
        case ScaleRule():
            return None  # Only a line has a scale, and applies it with scale.with_weight.
        case DateOrderRule() if dates := _both_with_years(rule, values, now):
            return _date_order(rule, values, *dates)
        case ClockRule() if now:
            return _clock(rule, values[rule.field], now)
    name = rule_fields(rule)[0]
    value, format = values[name], recipe.fields[name].format
    if isinstance(rule, ClockRule | DateOrderRule) or not (
        days := _starting_days(rule, values, now)
    ):
        message = Message("{} cannot be checked, because the clock is not trusted", title(name))
        return Reason(code=Code.CLOCK_UNTRUSTED, field=name, message=message, read=value)
    if isinstance(rule, JulianRule):
        return _julian(rule, value, format, days)
    code = Code.WRONG_DATE
    if isinstance(rule, ExpiryRule):
        code, days = Code.WRONG_EXPIRY, [expiry_date(rule, day) for day in days]
    allowed = [canonical_date(format.pattern or "", day) for day in days]
    return None if value in allowed else _wrong(code, name, value, allowed[0])


def _wrong(code: Code, name: str, value: str, expected: str) -> Reason:
    message = Message("{} reads {}; it should be {}", title(name), value, expected)
    return Reason(code=code, field=name, message=message, read=value, expected=expected)


def _span(low: object, high: object) -> str:
    if low is None:
        return Message("at most {}", high)
    if high is None:
        return Message("at least {}", low)
    return str(low) if low == high else Message("{} to {}", low, high)


def _range(rule: RangeRule, value: str, format: FieldFormat) -> Reason | None:
    low, high = (typed_value(format, end or "") or value for end in (rule.min, rule.max))
    if rank(format, low) <= rank(format, value) <= rank(format, high):
        return None
    return _wrong(Code.OUT_OF_RANGE, rule.field, value, _span(rule.min, rule.max))


def _allowed(rule: AllowedRule, value: str, format: FieldFormat) -> Reason | None:
    allowed = filter(None, (typed_value(format, typed) for typed in rule.values))
    if any(same_value(format.type, value, other) for other in allowed):
        return None
    listed = ", ".join(rule.values[:8]) + (", ..." if len(rule.values) > 8 else "")
    return _wrong(Code.NOT_ALLOWED, rule.field, value, Message("one of {}", listed))


def _clock(rule: ClockRule, value: str, now: datetime) -> Reason | None:
    hours, minutes = map(int, value.split(":")[:2])
    apart = (60 * (hours - now.hour) + minutes - now.minute) % 1440
    if min(apart, 1440 - apart) <= rule.within_minutes:
        return None
    return _wrong(
        Code.WRONG_TIME,
        rule.field,
        value,
        Message("within {} minutes of {:%H:%M}", rule.within_minutes, now),
    )


def _tare(rule: TareRule, gross: str, net: str) -> Reason | None:
    tare = Decimal(gross) - Decimal(net)
    if tare <= 0:
        return _wrong(Code.TARE, rule.gross, gross, Message("above {}, {}", spoken(rule.net), net))
    if (rule.min or 0) <= tare <= (rule.max or tare):
        return None
    expected = Message("{} above {}, {}", _span(rule.min, rule.max), spoken(rule.net), net)
    return _wrong(Code.TARE, rule.gross, gross, expected)


def unit_error(kg: str, lb: str) -> Decimal:
    """The difference in pounds that rounding does not explain. Zero or less when they agree."""
    return abs(Decimal(kg) * LB_PER_KG - Decimal(lb)) - half_step(kg) * LB_PER_KG - half_step(lb)


def _kg_lb(rule: KgLbRule, kg: str, lb: str) -> Reason | None:
    if unit_error(kg, lb) <= rule.tolerance_lb:
        return None
    expected = f"{Decimal(kg) * LB_PER_KG:.2f}"
    message = Message("{} reads {}; {} kg is {} lb", title(rule.lb), lb, kg, expected)
    return Reason(
        code=Code.UNIT_MISMATCH, field=rule.lb, message=message, read=lb, expected=expected
    )


def _both_with_years(
    rule: DateOrderRule, values: Values, now: datetime | None
) -> tuple[str, str] | None:
    """A date with no year takes the one that suits the rule best. Two such need the clock."""
    earlier, later = values[rule.earlier], values[rule.later]
    usual = timedelta(days=(rule.min_days + (rule.max_days or rule.min_days)) // 2)
    if not later.startswith(NO_YEAR):
        return with_year(earlier, first_day(later) - usual), later
    if now:
        earlier = with_year(earlier, now.date())
    elif earlier.startswith(NO_YEAR):
        return None
    return earlier, with_year(later, first_day(earlier) + usual)


def _date_order(rule: DateOrderRule, values: Values, earlier: str, later: str) -> Reason | None:
    # A printed month stands for whichever of its days fits.
    most = (last_day(later) - first_day(earlier)).days
    least = (first_day(later) - last_day(earlier)).days
    if most >= rule.min_days and (rule.max_days is None or least <= rule.max_days):
        return None
    earlier, later = values[rule.earlier], values[rule.later]
    expected = Message(
        "{} days after {}, {}", _span(rule.min_days, rule.max_days), spoken(rule.earlier), earlier
    )
    if (rule.min_days, rule.max_days) == (0, None):
        expected = Message("on or after {}, {}", spoken(rule.earlier), earlier)
    return _wrong(Code.DATE_ORDER, rule.later, later, expected)


def _starting_days(
    rule: ProductionDayRule | ExpiryRule | JulianRule, values: Values, now: datetime | None
) -> list[date]:
    """The printed date that the rule starts from, or else the days that the clock allows."""
    printed = [values[name] for name in rule_fields(rule)[1:]]
    if now is None:
        return [first_day(value) for value in printed if not value.startswith(NO_YEAR)]
    days = [first_day(with_year(value, now.date())) for value in printed]
    return days or production_days(rule, now)


def _julian(rule: JulianRule, value: str, format: FieldFormat, days: list[date]) -> Reason | None:
    start = rule.position - 1
    end = start + len(rule.pattern)
    printed = value.zfill(end) if format.type == "integer" else value.replace(" ", "")
    codes = [day_code(rule, day) for day in days]
    if printed[start:end] in codes:
        return None
    expected = printed[:start] + codes[0] + printed[end:]
    return _wrong(Code.WRONG_DAY_CODE, rule.field, value, expected)
