"""The elements of a label's symbols, by the standard that each one follows."""

from collections.abc import Iterable

from edge_app.judge import gs1, hibc, mh10
from edge_app.judge.elements import Element, ElementType, InvalidContent
from edge_app.label.barcodes import BarcodeReading

_RETAIL_SYMBOLOGIES = ("EAN13", "EAN8", "UPCA", "UPCE", "ISBN")
GTIN_SYMBOLOGIES = (*_RETAIL_SYMBOLOGIES, "ITF", "ITF14")


def is_known(ai: str) -> bool:
    return gs1.is_known(ai) or ai in hibc.OWN_NAMES or bool(mh10.IDENTIFIER.fullmatch(ai))


def element_type(ai: str) -> ElementType:
    return gs1.ai_type(ai) if ai.isdecimal() else mh10.identifier_type(ai)


def is_itf14(barcode: BarcodeReading) -> bool:
    return barcode.symbology in ("ITF", "ITF14") and len(barcode.raw) == 14


def is_retail(barcode: BarcodeReading) -> bool:
    return barcode.symbology in _RETAIL_SYMBOLOGIES


def holds_gs1(barcode: BarcodeReading) -> bool:
    return barcode.is_gs1 or barcode.syntax == "digital_link"


def holds_elements(barcode: BarcodeReading) -> bool:
    """Whether its content names its own elements."""
    return holds_gs1(barcode) or barcode.standard is not None


def barcode_elements(barcode: BarcodeReading) -> list[Element]:
    """ITF-14, EAN and UPC hold a GTIN, unless it is an in-store number. Plain content has none."""
    if barcode.is_gs1:
        return gs1.parse_gs1(barcode.raw)
    if barcode.syntax == "digital_link":
        return gs1.parse_digital_link(barcode.raw)
    if barcode.syntax == "iso15434":
        return mh10.parse_message(barcode.content)
    if barcode.syntax == "hibc":
        return hibc.parse_hibc(barcode.raw).elements
    if (is_itf14(barcode) or is_retail(barcode)) and barcode.syntax != "in_store":
        return gs1.parse_gs1("01" + barcode.raw.zfill(14))
    return []


def label_elements(barcodes: Iterable[BarcodeReading]) -> dict[str, Element]:
    """The elements of a label's valid symbols, by AI.

    A retail symbol on a case often names the item inside, so it gives way to the others.
    """
    elements: dict[str, Element] = {}
    for barcode in sorted(barcodes, key=is_retail):
        try:
            for element in barcode_elements(barcode):
                elements.setdefault(element.ai, element)
        except InvalidContent:
            continue
    return elements
