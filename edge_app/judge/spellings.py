"""A value as a person or a spreadsheet writes it: in a job, an order or the catalog."""

import re
from decimal import Decimal

from edge_app.judge.units import without_unit
from edge_app.judge.values import NUMBERS, decimals, describe, is_canonical, typed_value
from edge_app.label.dates import candidate_patterns, parse_date, parts_of
from edge_app.label.formats import FieldFormat, normalise
from edge_app.messages.message import Message, listed

DOUBTFUL_NUMBER = re.compile(r"(-?[1-9][0-9]{0,2})([.,])([0-9]{3})")
"""Its one mark groups thousands in some countries, and begins the decimals in others."""
_NUMBER = re.compile(
    r"\+?(?P<whole>-?(?:[1-9][0-9]{0,2}(?P<group>[,.'’ ])[0-9]{3}(?:(?P=group)[0-9]{3})*|[0-9]+))"
    r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?"
)
_MIDNIGHT = re.compile(r"[ T](?:0?0:00(?::00(?:\.0+)?)?Z?|12:00(?::00)? AM)$")
# Excel's own short form. Any other year of two digits could be a day.
_EXCEL_DATE = "D-MMM-YY"


def written_value(format: FieldFormat, written: str) -> str:
    """The canonical value. Raises ValueError, whose message follows the quoted text."""
    text = normalise(written)
    if format.type in NUMBERS:
        value = _number(format, text)
    elif format.type == "date":
        value = typed_value(format, text) or _date(format, _MIDNIGHT.sub("", text))
    else:
        value = typed_value(format, in_printed_case(format, text))
    if value is None:
        template = "is not {} or YYYY-MM-DD" if format.type == "date" else "is not {}"
        raise ValueError(Message(template, describe(format)))
    return value


def in_printed_case(format: FieldFormat, text: str) -> str:
    """The text in capitals, if the field was taught only in capitals."""
    return text.upper() if "".join(format.examples).isupper() else text


def _number(format: FieldFormat, text: str) -> str | None:
    bare = without_unit(format, text)
    if DOUBTFUL_NUMBER.fullmatch(bare):
        value = _settled(format, bare)
    elif parts := _NUMBER.fullmatch(bare):
        value = re.sub("[^-0-9]", "", parts["whole"])
        value += f".{parts['fraction']}" if parts["fraction"] else ""
    else:
        return None
    if format.type == "integer":
        return f"{Decimal(value).to_integral():f}" if _is_whole(value) else None
    # A job's values are checked more than once, and must mean the same each time.
    is_doubtful = DOUBTFUL_NUMBER.fullmatch(value) and _meanings(format, value) != [value]
    return f"{value}0" if is_doubtful else value


def _is_whole(number: str) -> bool:
    return not number.partition(".")[2].strip("0")


def _settled(format: FieldFormat, text: str) -> str:
    meanings = _meanings(format, text)
    if len(meanings) > 1:
        grouped, fraction = meanings
        raise ValueError(
            Message("could have thousands or decimals; write {} or {}0", grouped, fraction)
        )
    return meanings[0]


def _meanings(format: FieldFormat, text: str) -> list[str]:
    """The values that a number such as 1,250 may have: one, if the field's format settles it."""
    whole, mark, rest = text[:-4], text[-4], text[-3:]
    as_printed = {
        whole + rest: mark == format.thousands,
        f"{whole}.{rest}": 3 in map(decimals, format.examples),
    }
    return [value for value, is_so in as_printed.items() if is_so] or list(as_printed)


def _date(format: FieldFormat, text: str) -> str | None:
    if value := typed_value(format, text):
        return value
    patterns = [pattern for pattern in candidate_patterns(text.upper()) if "YYYY" in pattern]
    found = [parse_date(pattern, text) for pattern in [*patterns, _EXCEL_DATE]]
    if parts_of(format.pattern or "") == "DM":
        # An order gives the year that the label leaves out.
        named = (p for p in candidate_patterns(text.upper(), has_year=False) if "MMM" in p)
        found = [f"-{day[4:]}" for day in found if day]
        found += [parse_date(pattern, text) for pattern in named]
    days = sorted({day for day in found if day and is_canonical(format, day)})
    if len(days) > 1:
        raise ValueError(Message("could be {}; write it in that way", listed("{} or {}", days)))
    return days[0] if days else None
