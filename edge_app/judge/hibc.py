"""The Health Industry Bar Code of ANSI/HIBC 2.6. Its parts are given MH10's data identifiers."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edge_app.judge.elements import Element, InvalidContent, encoded_date
from edge_app.judge.mh10 import identified
from edge_app.label.barcodes import HIBC_PRIMARY, modulo_43
from edge_app.messages.message import Message

OWN_NAMES = ("LIC", "UOM")
"""The labeler's code and the level of packaging, which have no data identifier."""
_LOT = "[0-9A-Z.-]{0,18}"
_EXPIRY = re.compile(
    r"\$\$(?P<serial>\+)?(?:8(?P<few>[0-9]{2})|9(?P<many>[0-9]{5}))?"
    r"(?P<date>[01][0-9]{3}|[23][0-9]{6}|4[0-9]{8}|5[0-9]{5}|6[0-9]{7}|7|$)"
    f"(?P<lot>{_LOT})"
)
_PATTERNS = {"2": "MMDDYY", "3": "YYMMDD", "4": "YYMMDD", "5": "YYJJJ", "6": "YYJJJ"}
"""By the digit before the date. With 4 and 6 an hour follows it."""
_SUPPLEMENT = re.compile(f"(S|Q|14D|16D)({_LOT})")


class Hibc(NamedTuple):
    elements: list[Element]
    check: str
    link: str | None
    """A secondary symbol repeats its primary's check character."""


def parse_hibc(content: str) -> Hibc:
    """A primary symbol, a secondary one, or both in one."""
    body, check = content[1:-1], content[-1:]
    if not (content.startswith("+") and body and modulo_43(content[:-1]) == check):
        raise InvalidContent("its HIBC check character is wrong")
    if body[0].isalpha():
        primary, *rest = body.split("/")
        parts = re.fullmatch(HIBC_PRIMARY, primary)
        if parts is None:
            raise _malformed(primary)
        names = zip(("LIC", "1P", "UOM"), parts.groups(), strict=True)
        own, link = [Element(name, data, "code", data) for name, data in names], None
    else:
        own, rest, link = [], body[:-1].split("/"), body[-1]
    for index, part in enumerate(rest):
        supplement = _SUPPLEMENT.fullmatch(part)
        if index and not supplement:
            raise _malformed(part)
        own += [identified(*supplement.groups())] if supplement else _secondary(part)
    return Hibc(own, check, link)


def _secondary(part: str) -> Iterator[Element]:
    if found := _EXPIRY.fullmatch(part):
        if count := found["few"] or found["many"]:
            yield identified("Q", count)
        if found["date"] not in ("", "7"):
            yield _expiry(found["date"])
    elif found := re.fullmatch(rf"(?P<serial>)(?P<date>[0-9]{{5}})(?P<lot>{_LOT})", part):
        yield _expiry("5" + found["date"])
    elif not (found := re.fullmatch(rf"\$(?P<serial>\+)?(?P<lot>{_LOT})", part)):
        raise _malformed(part)
    if found["lot"]:
        yield identified("S" if found["serial"] else "1T", found["lot"])


def _expiry(flagged: str) -> Element:
    pattern = _PATTERNS.get(flagged[0], "MMYY")
    digits = flagged if pattern == "MMYY" else flagged[1:]
    if int(digits[len(pattern) :] or 0) > 23:
        raise InvalidContent(Message("({}) holds {}, which is not a date", "14D", digits))
    return Element("14D", digits, "date", encoded_date("14D", digits[: len(pattern)], pattern))


def _malformed(part: str) -> InvalidContent:
    return InvalidContent(Message("{!r} is no part of an HIBC symbol", part))


def link_faults(symbols: Sequence[Hibc]) -> Iterator[str]:
    """The link character is all that ties a lot and its expiry to a product."""
    checks = {each.check for each in symbols if each.link is None}
    if any(each.link not in (None, *checks) for each in symbols):
        yield "its HIBC link character is not that of a primary symbol on the label"
