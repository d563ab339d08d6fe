"""Where a printed value may lie within a symbol's content."""

import re
from collections.abc import Iterator
from decimal import Decimal

from biip.checksums import gs1_price_weight_check_digit

from edge_app.judge.values import NUMBERS, decimals
from edge_app.label.barcodes import ContentPart
from edge_app.label.dates import NO_YEAR
from edge_app.label.formats import FieldFormat

_SEPARATORS = "\x1d\x1e\r\n\t|;,&^*/ "
_IDENTIFIER = re.compile("[PQ]|[1-9][0-9]?[DPQST]")
"""On a reel each value also has a Code 128 of its own, which starts with its data identifier."""
_DATES = ("YYYY-MM-DD", "DD.MM.YYYY", "DD/MM/YYYY", "YYYYMMDD", "DDMMYYYY", "YYMMDD", "DDMMYY")
_MONTHS = ("YYYY-MM", "MM/YYYY", "YYYYMM")
_DAYS = ("MM-DD", "DD.MM", "DD/MM", "MMDD", "DDMM")


def candidate_parts(
    format: FieldFormat, value: str, content: str, is_in_store: bool
) -> Iterator[ContentPart]:
    """The likeliest first. The caller tries each against the value."""
    if is_in_store and format.type in NUMBERS:
        # The amount ends before the check digit. Some countries guard it with a check digit of its
        # own, which then takes the first of its five places.
        is_guarded = str(gs1_price_weight_check_digit(content[8:12])) == content[7]
        is_guarded &= content.startswith(("02", "20"))
        for first in (9,) if is_guarded else (8, 9):
            for places in range(decimals(value), 4):
                yield ContentPart(first=first, last=12, decimals=places)
    for text, spelling in _spellings(format, value):
        padding = "0*" if format.type in NUMBERS else ""
        found = list(re.finditer(padding + re.escape(text), content))
        if len(found) == 1 and _is_no_chance(text, content, *found[0].span()):
            yield _placed(spelling, content, *found[0].span())


def stands_in(format: FieldFormat, value: str, content: str) -> bool:
    """Whether the content spells the value anywhere. A short one must stand apart."""
    return any(
        text in content if len(text) > 3 else re.search(rf"(?<!\d){re.escape(text)}(?!\w)", content)
        for text, _ in _spellings(format, value)
        if len(text) > 1
    )


def _spellings(format: FieldFormat, value: str) -> Iterator[tuple[str, ContentPart]]:
    if format.type == "date":
        year, month, *day = value.replace(NO_YEAR, "-").split("-")
        for pattern in _MONTHS if not day else _DATES if year else _DAYS:
            text = pattern.replace("YYYY", year).replace("YY", year[2:]).replace("MM", month)
            yield text.replace("DD", "".join(day)), ContentPart(date=pattern)
        return
    for text in dict.fromkeys((value, value.replace(" ", ""))):
        yield text, ContentPart()
    if format.type == "decimal":
        yield value.replace(".", ","), ContentPart()
        yield f"{Decimal(value).scaleb(decimals(value)):f}", ContentPart(decimals=decimals(value))


def _is_no_chance(text: str, content: str, start: int, stop: int) -> bool:
    """Three characters are enough where they stand alone. Among others it takes four."""
    if stop == len(content) and len(text) > 1 and _IDENTIFIER.fullmatch(content[:start]):
        return True
    neighbours = content[max(0, start - 1) : start] + content[stop : stop + 1]
    stands_alone = not any(character.isalnum() for character in neighbours)
    return len(text) >= 3 if stands_alone else stop - start >= 4 and len(text.strip("0")) >= 3


def _placed(spelling: ContentPart, content: str, start: int, stop: int) -> ContentPart:
    """Counted from the last separator where there are any, as earlier items may change length."""
    usable = (each for each in _SEPARATORS if each in content and each not in content[start:stop])
    separator = next(usable, None)
    before = content[:start].split(separator) if separator else [content[:start]]
    ends_item = content[stop : stop + 1] in ("", separator)
    place = {
        "separator": separator,
        "item": len(before),
        "first": len(before[-1]) + 1,
        "last": None if ends_item else len(before[-1]) + stop - start,
    }
    return spelling.model_copy(update=place)
