"""What GS1 asks of each element beyond its form: times, countries, pieces, check characters."""

from collections.abc import Collection, Iterator, Sequence

import zint

from edge_app.judge.elements import Element
from edge_app.judge.gs1 import linked_attributes
from edge_app.label.barcodes import BarcodeReading
from edge_app.messages.message import Message

_UNKNOWN_TO_ZINT = "Error 260"
_NO_ATTRIBUTES = frozenset(
    ("03", "21", "22", "235", "254", "7040", "7041", "8011", "8014", "8019", "8020", "8200")
).union(map(str, range(8040, 8044)))
"""These may not stand in a Digital Link's query."""


def rule_fault(element: Element) -> str | None:
    """By Zint, which makes its checks from GS1's Barcode Syntax Dictionary."""
    symbol = zint.Symbol()
    symbol.symbology, symbol.input_mode = zint.Symbology.DATAMATRIX, zint.InputMode.GS1
    symbol.warn_level = zint.WarningLevel.FAIL_ALL
    try:
        symbol.encode(f"[{element.ai}]{element.data}")
    except RuntimeError as error:
        # The newest AIs have no rule but their form, which was checked in parsing.
        if not str(error).startswith(_UNKNOWN_TO_ZINT):
            return Message(
                "({}) breaks a rule of GS1: {}", element.ai, str(error).rpartition(": ")[2]
            )
    return None


def content_faults(
    barcode: BarcodeReading, elements: Sequence[Element], taught: Collection[str]
) -> Iterator[str]:
    """The `taught` AIs may stand where they do."""
    yield from filter(None, (rule_fault(each) for each in elements if each.ai.isdecimal()))
    if barcode.syntax == "digital_link":
        ais = [element.ai for element in elements]
        yield from (Message("its address has ({}) twice", ai) for ai in ais if ais.count(ai) > 1)
        for ai in _NO_ATTRIBUTES.intersection(linked_attributes(barcode.raw)).difference(taught):
            yield Message("({}) may not stand in the query of its address", ai)
