"""Strict GS1 element strings and Digital Link addresses.

biip supplies the Application Identifiers and their patterns. Its own parser lets wrong check
digits and conflicting repeats through, and takes the century from the system clock.
"""

import re
from decimal import Decimal
from urllib.parse import unquote

from biip import ParseError
from biip.checksums import gs1_standard_check_digit
from biip.gs1_application_identifiers import GS1ApplicationIdentifier

from edge_app.judge.elements import MEASURES, Element, ElementType, InvalidContent, encoded_date
from edge_app.label.barcodes import DIGITAL_LINK
from edge_app.messages.message import Message

SEPARATOR = "\x1d"
GTIN_AIS = ("01", "02", "03")
_DATES = re.compile(r"1[123567]|432[456]|700[367]|7011|8008")
_DATES_WITH_DAY_00 = re.compile(r"1[123567]|432[45]")
# How many leading digits of the data end in a check digit.
_CHECKED_LENGTHS = {
    "00|801[78]": 18,
    "402": 17,
    "0[123]|8003|8006|8026": 14,
    "25[35]|41[0-7]": 13,
}
# The AIs that may follow each key in a Digital Link's path, in their order.
_QUALIFIERS = {
    "01": "(22/)?(10/)?(21/)?|235/",
    "414": "(254/|7040/)?",
    "415": "(8020/)?",
    "417": "(7040/)?",
    "8004": "(7040/)?",
    "8006": "(22/)?(10/)?(21/)?",
    "8010": "(8011/)?",
    "8017": "(8019/)?",
    "8018": "(8019/)?",
}


def is_known(ai: str) -> bool:
    try:
        return GS1ApplicationIdentifier.extract(ai).ai == ai
    except ParseError:
        return False


def ai_type(ai: str) -> ElementType:
    if MEASURES.fullmatch(ai):
        return "decimal"
    if _DATES.fullmatch(ai):
        return "date"
    return "integer" if ai in ("30", "37") else "code"


def has_check_digit(digits: str) -> bool:
    is_number = re.fullmatch("[0-9]{2,}", digits) is not None
    return is_number and gs1_standard_check_digit(digits[:-1]) == int(digits[-1])


def parse_gs1(raw: str) -> list[Element]:
    """The elements in one symbol's bytes. Pairings are a matter of the whole label."""
    if not raw.isascii():
        raise InvalidContent("it holds characters that GS1 does not allow")
    elements = []
    for run in raw.removesuffix(SEPARATOR).split(SEPARATOR):
        if not run:
            raise InvalidContent("it has a separator with no element before it")
        while run:
            element = _first_element(run)
            elements.append(element)
            run = run[len(element.ai) + len(element.data) :]
    return elements


def parse_digital_link(address: str) -> list[Element]:
    """The elements in an address's path and query. Keys that are no number are the site's own."""
    link = DIGITAL_LINK.match(address)
    if link is None:
        raise InvalidContent("it is not a GS1 Digital Link address")
    steps = link["path"].removesuffix("/").split("/")
    key, *qualifiers = steps[::2]
    order = "".join(f"{ai}/" for ai in qualifiers)
    if len(steps) % 2 or not re.fullmatch(_QUALIFIERS.get(key, ""), order):
        raise InvalidContent(
            Message("its path after ({}) is not what GS1 Digital Link allows", key)
        )
    pairs = [*zip(steps[::2], steps[1::2], strict=True), *_attributes(link["query"])]
    return [_linked_element(ai, unquote(data)) for ai, data in pairs]


def linked_attributes(address: str) -> list[str]:
    """The AIs in an address's query."""
    link = DIGITAL_LINK.match(address)
    return [ai for ai, _ in _attributes(link and link["query"])]


def _attributes(query: str | None) -> list[tuple[str, str]]:
    pairs = (pair.partition("=")[::2] for pair in re.split("[&;]", query or ""))
    return [(key, data) for key, data in pairs if key.isdecimal()]


def _linked_element(ai: str, data: str) -> Element:
    if not is_known(ai):
        raise InvalidContent(Message("{!r} is not a GS1 element", ai))
    # Early releases of the standard let a GTIN go without its leading zeros.
    if ai in GTIN_AIS and len(data) in (8, 12, 13):
        data = data.zfill(14)
    identifier = GS1ApplicationIdentifier.extract(ai)
    if not (data and data.isascii() and re.fullmatch(identifier.pattern, ai + data)):
        raise InvalidContent(Message("({}) does not have the form {}", ai, identifier.format))
    return _typed(ai, data)


def _first_element(run: str) -> Element:
    try:
        identifier = GS1ApplicationIdentifier.extract(run)
    except ParseError:
        raise InvalidContent(Message("{!r} starts no GS1 element", run[:4])) from None
    ai = identifier.ai
    if identifier.separator_required:
        match = re.fullmatch(identifier.pattern, run)
    else:
        match = re.match(identifier.pattern.removesuffix("$"), run)
    if match is None or match[0] == ai:
        template = "({}) does not have the form {}"
        if identifier.separator_required:
            template = "({}) does not have the form {}, or a separator after it is missing"
        raise InvalidContent(Message(template, ai, identifier.format))
    return _typed(ai, match[0][len(ai) :])


def _typed(ai: str, data: str) -> Element:
    for ais, length in _CHECKED_LENGTHS.items():
        if re.fullmatch(ais, ai) and not has_check_digit(data[:length]):
            raise InvalidContent(Message("({}) has a wrong check digit", ai))
    type = ai_type(ai)
    if type == "decimal":
        # Two kinds of amount start with three digits for the currency.
        digits = data[3:] if ai[:3] in ("391", "393") else data
        return Element(ai, data, type, f"{Decimal(digits).scaleb(-int(ai[3])):f}")
    if type == "date":
        if ai == "7007" and data[6:]:
            encoded_date(ai, data[6:], "YYMMDD")
        has_day_00 = bool(_DATES_WITH_DAY_00.fullmatch(ai))
        return Element(ai, data, type, encoded_date(ai, data[:6], "YYMMDD", has_day_00))
    return Element(ai, data, type, str(int(data)) if type == "integer" else data)
