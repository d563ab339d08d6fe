"""Canonical values: from what a person typed, and into what rules compute with."""

import calendar
import re
from datetime import date
from decimal import Decimal

from edge_app.label.dates import parse_date, parts_of
from edge_app.label.formats import FieldFormat, has_shape, normalise, parse_value
from edge_app.messages.message import Message, listed

NUMBERS = ("integer", "decimal")
_CANONICAL = {"MY": "YYYY-MM", "DM": "--MM-DD"}


def title(name: str) -> str:
    """A field's name at the start of a sentence."""
    return name[:1].upper() + spoken(name[1:])


def spoken(name: str) -> str:
    return name.replace("_", " ")


def has_day(format: FieldFormat) -> bool:
    return parts_of(format.pattern or "") != "MY"


def is_canonical(format: FieldFormat, value: str) -> bool:
    if format.type == "date":
        pattern = _CANONICAL.get(parts_of(format.pattern or ""), "YYYY-MM-DD")
        return parse_date(pattern, value) == value
    if format.type == "time":
        return parse_value(format, value) == value
    if format.type == "integer":
        return re.fullmatch(r"-?[0-9]+", value) is not None
    if format.type == "decimal":
        return re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value) is not None
    return bool(value) and has_shape(format, value)


def typed_value(format: FieldFormat, typed: str) -> str | None:
    """The canonical value of text in the canonical or the printed spelling, if it is either."""
    text = normalise(typed)
    if format.type in ("date", "decimal") and is_canonical(format, text):
        return text
    if _may_group_thousands(format, text):
        return None
    value = parse_value(format, text)
    if value is None and format.type == "decimal":
        value = parse_value(format.model_copy(update={"type": "integer"}), text)
    return value if value is not None and is_canonical(format, value) else None


def _may_group_thousands(format: FieldFormat, text: str) -> bool:
    """1,250 is a decimal only for a field that is printed with three decimals."""
    is_settled = format.type != "decimal" or format.thousands or 3 in map(decimals, format.examples)
    return not is_settled and re.match(r"-?[1-9][0-9]{0,2},[0-9]{3}(?![0-9])", text) is not None


def describe(format: FieldFormat) -> str:
    """What a value of this format looks like, to follow "is not"."""
    if format.type == "code":
        return Message("a code of the shape {}", listed("{} or {}", format.shapes))
    if format.type in ("date", "time"):
        return Message("a {} spelled {}", format.type, format.pattern)
    numbers = {"integer": "a whole number", "decimal": "a decimal number such as 1250.5"}
    return numbers.get(format.type, "text")


def decimals(number: str) -> int:
    return len(number.partition(".")[2])


def half_step(number: str) -> Decimal:
    """The most by which rounding to the printed digits can have changed the number."""
    return Decimal(5).scaleb(-decimals(number) - 1)


def first_day(value: str) -> date:
    """A canonical date, or the first day of a canonical month."""
    return date.fromisoformat(f"{value}-01"[:10])


def last_day(value: str) -> date:
    day = first_day(value)
    return day if len(value) == 10 else month_end(day.year, day.month)


def month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def rank(format: FieldFormat, value: str) -> Decimal:
    """A number that puts values of one format in their natural order."""
    if format.type in NUMBERS:
        return Decimal(value)
    packed = value.replace(" ", "").lstrip("0")
    return Decimal(int.from_bytes(packed.encode(), "big"))
