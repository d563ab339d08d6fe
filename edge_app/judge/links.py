"""Comparing a printed value with what a barcode holds, by type."""

from decimal import Decimal

from edge_app.judge.contents import barcode_elements, is_itf14, is_retail
from edge_app.judge.elements import Element, find_element
from edge_app.judge.gs1 import GTIN_AIS
from edge_app.judge.values import NUMBERS, last_day, typed_value
from edge_app.label.barcodes import BarcodeLink, BarcodeReading, ContentPart
from edge_app.label.dates import NO_YEAR, parse_date
from edge_app.label.formats import FieldFormat, normalise, same_value


def linked_element(link: BarcodeLink, barcode: BarcodeReading) -> Element | None:
    """What a link points at in a valid symbol, or None if the symbol lacks it. Content that is no
    element comes as one with no AI."""
    if link.element is not None:
        element = find_element(barcode_elements(barcode), link.element)
    elif link.part is None and (is_itf14(barcode) or is_retail(barcode)):
        element = Element("01", barcode.raw.zfill(14), "code", barcode.text)
    else:
        element = Element("", barcode.text, "code", barcode.text)
    if element is None or link.part is None:
        return element
    # The decoder spells control characters out in the text, which would move what follows.
    return _part_of(element.data if link.element else barcode.content, link.part)


def _part_of(content: str, part: ContentPart) -> Element | None:
    data = part.of(content).strip()
    if part.date:
        day = parse_date(part.date, data)
        return Element("", data, "date", day) if day else None
    if part.decimals:
        if not (data.isascii() and data.isdecimal()):
            return None
        return Element("", data, "decimal", f"{Decimal(data).scaleb(-part.decimals):f}")
    return Element("", data, "code", data) if data else None


def equals_link(
    format: FieldFormat, value: str, link: BarcodeLink, barcode: BarcodeReading
) -> bool:
    element = linked_element(link, barcode)
    return element is not None and equals_element(format, value, element)


def equals_element(format: FieldFormat, value: str, element: Element) -> bool:
    if element.type == "date" and format.type == "date":
        return _same_date(value, element.value)
    if element.type in NUMBERS and format.type in NUMBERS:
        return same_value("decimal", value, element.value)
    if element.ai in GTIN_AIS:
        return _same_gtin(value, element.data)
    return _equals_text(format, value, element.data)


def _equals_text(format: FieldFormat, value: str, text: str) -> bool:
    if format.type in ("code", "text"):
        return same_value(format.type, value, normalise(text))
    encoded = typed_value(format, text)
    if encoded is None and format.type == "date":
        encoded = parse_date("YYYYMMDD", text)
    return encoded is not None and same_value(format.type, value, encoded)


def _same_date(printed: str, encoded: str) -> bool:
    """A printed month matches each of its days. An encoded day 00 is the month's last day."""
    if encoded.startswith(NO_YEAR):
        return printed == encoded
    day = last_day(encoded)
    return printed == f"{NO_YEAR}{day:%m-%d}" or day.isoformat().startswith(printed)


def _same_gtin(printed: str, encoded: str) -> bool:
    return printed.replace(" ", "").zfill(14) == encoded.zfill(14)
