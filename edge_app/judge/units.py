"""The unit that a label prints a number in, and typed numbers that name another."""

import re

from edge_app.label.barcodes import BarcodeLink
from edge_app.label.formats import UNIT, FieldFormat, unit_named
from edge_app.messages.message import Message

_OF_ELEMENTS = {"310": "kg", "330": "kg", "320": "lb", "340": "lb", "315": "l", "335": "l"}


class WrongUnit(ValueError):
    """It stands even where another recipe prints that unit: the number alone would fit both."""


def element_unit(ai: str) -> str | None:
    return _OF_ELEMENTS.get(ai[:3])


def with_unit(
    name: str, format: FieldFormat, printed: str | None, link: BarcodeLink | None
) -> FieldFormat:
    """Where the label shows none, the barcode's element or the field's name may give it."""
    if format.type not in ("integer", "decimal"):
        return format
    encoded = element_unit(link.element or "") if link else None
    return format.model_copy(update={"unit": format.unit or printed or encoded or unit_named(name)})


def without_unit(format: FieldFormat, text: str) -> str:
    """Raises WrongUnit, whose message follows the quoted text, for a unit that may be another."""
    typed = re.search(f" ?{UNIT}$", text)
    if typed is None:
        return text
    if unit_named(typed[0]) == format.unit:
        return text[: typed.start()]
    if format.unit:
        raise WrongUnit(Message("is not in {}, which the label prints", format.unit))
    raise WrongUnit("has a unit, and the recipe does not know the label's; write the number alone")
