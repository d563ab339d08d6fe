"""The named parts of a barcode's content, whichever standard names them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from edge_app.label.dates import parse_date
from edge_app.messages.message import Message

ElementType = Literal["code", "integer", "decimal", "date"]
MEASURES = re.compile(r"3[1-69][0-9]{2}")


class InvalidContent(ValueError):
    """The message is a clause, such as "(01) has a wrong check digit"."""


@dataclass(frozen=True)
class Element:
    ai: str
    """A GS1 Application Identifier, which is digits, or a data identifier such as 1T."""
    data: str
    """As encoded."""
    type: ElementType
    value: str
    """Canonical. A date with day 00 is a month, YYYY-MM."""


def family(ai: str) -> str:
    """An AI without its count of decimals: 3101 and 3102 are both 310n."""
    return f"{ai[:3]}n" if MEASURES.fullmatch(ai) else ai


def find_element(elements: Iterable[Element], ai: str) -> Element | None:
    return next((element for element in elements if family(element.ai) == family(ai)), None)


def encoded_date(ai: str, digits: str, pattern: str, may_be_a_month: bool = False) -> str:
    """Where it `may_be_a_month`, a last 00 stands for no day."""
    if may_be_a_month and digits.endswith("00"):
        pattern = pattern.removesuffix("DD") + "00"
    value = parse_date(pattern, digits) if digits.isascii() and digits.isdecimal() else None
    if value is None:
        raise InvalidContent(Message("({}) holds {}, which is not a date", ai, digits))
    return value
