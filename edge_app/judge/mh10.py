"""ISO/IEC 15434 messages with the data identifiers of ANSI MH10.8.2, as on reels and in a PPN."""

import re
from decimal import Decimal

from edge_app.judge.elements import Element, ElementType, InvalidContent, encoded_date
from edge_app.judge.gs1 import SEPARATOR, has_check_digit, parse_gs1
from edge_app.label.barcodes import MESSAGE_HEADER
from edge_app.messages.message import Message

IDENTIFIER = re.compile("(?:[1-9][0-9]{0,2})?[A-Z]")
_END_OF_FORMAT, _END_OF_MESSAGE = "\x1e", "\x04"
_DATES = {
    "D": "YYMMDD", "1D": "DDMMYY", "2D": "MMDDYY", "4D": "YYJJJ", "7D": "MMYY",
    "12D": "YYYYMMDD", "14D": "YYYYMMDD", "15D": "DDMMYYYY", "16D": "YYYYMMDD", "17D": "DDMMYYYY",
}  # fmt: skip


def identifier_type(identifier: str) -> ElementType:
    """Week codes, such as 10D, are codes: they are printed as they are encoded."""
    return "date" if identifier in _DATES else "decimal" if identifier == "Q" else "code"


def parse_message(content: str) -> list[Element]:
    """The elements of formats 06 and 05. Many printers leave the closing characters out."""
    if not content.startswith(MESSAGE_HEADER):
        raise InvalidContent("it is no ISO/IEC 15434 message")
    body = content.removeprefix(MESSAGE_HEADER).removesuffix(_END_OF_MESSAGE)
    elements = []
    for envelope in body.removesuffix(_END_OF_FORMAT).split(_END_OF_FORMAT):
        format, _, items = envelope.partition(SEPARATOR)
        if format == "05":
            elements += parse_gs1(items)
        elif format == "06":
            elements += map(_item, items.removesuffix(SEPARATOR).split(SEPARATOR))
    return elements


def _item(item: str) -> Element:
    identifier = IDENTIFIER.match(item)
    if identifier is None or not item.isprintable():
        raise InvalidContent(Message("{!r} starts no data identifier", item[:4]))
    return identified(identifier[0], item[identifier.end() :])


def identified(identifier: str, data: str) -> Element:
    if identifier in _DATES:
        pattern = _DATES[identifier]
        return Element(
            identifier, data, "date", encoded_date(identifier, data, pattern, identifier == "D")
        )
    if identifier == "Q":
        if not re.fullmatch(r"[0-9]{1,20}(\.[0-9]{1,9})?", data):
            raise InvalidContent(Message("({}) holds {}, which is not a number", "Q", data))
        return Element("Q", data, "decimal" if "." in data else "integer", f"{Decimal(data):f}")
    if (identifier == "9N" and not _is_a_ppn(data)) or (
        identifier == "8P" and not has_check_digit(data)
    ):
        raise InvalidContent(Message("({}) has a wrong check digit", identifier))
    return Element(identifier, data, "code", data)


def _is_a_ppn(data: str) -> bool:
    """IFA's pharmacy product number ends in two check digits. After 11 it holds a German PZN."""
    total = sum(ord(each) * weight for weight, each in enumerate(data[:-2], 2))
    if not re.fullmatch(f"[0-9A-Z]{{3,20}}{total % 97:02}", data):
        return False
    pzn = re.fullmatch("11([0-9]{7})([0-9])..", data)
    if pzn is None:
        return not data.startswith("11")
    return sum(int(each) * weight for weight, each in enumerate(pzn[1], 1)) % 11 == int(pzn[2])
