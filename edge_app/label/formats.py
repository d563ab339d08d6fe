"""Field types: from printed text to a canonical value, and whether it has the taught shape."""

import re
import string
import unicodedata
from decimal import Decimal
from typing import Literal

from pydantic import model_validator

from edge_app.label.base import Frozen
from edge_app.label.dates import check_pattern, parse_date
from edge_app.messages.message import Message

FieldType = Literal["code", "integer", "decimal", "date", "time", "text"]

MEASURES = {
    spelling: unit
    for unit, spellings in {
        "kg": "kg kgs 千克 公斤",
        "g": "g 克",
        "t": "t 吨",
        "lb": "lb lbs",
        "oz": "oz",
        "l": "l",
        "ml": "ml",
    }.items()
    for spelling in spellings.split()
}
UNIT = r"(?i:kgs?|g|lbs?|oz|t|ml|l|pcs?|ea|千克|公斤|克|吨|件|个|箱)"
SHAPE_CLASSES = {
    "9": string.digits,
    "A": string.ascii_letters,
    "X": string.digits + string.ascii_letters,
}
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))


class FieldFormat(Frozen):
    type: FieldType
    shapes: tuple[str, ...] = ()
    """For a code: 9 is a digit, A a letter, X either, and anything else stands for itself."""
    pattern: str | None = None
    """For a date, such as DD-MMM-YY; for a time, HH:MM or HH:MM:SS."""
    thousands: Literal[",", ".", "'"] | None = None
    """For a number: the mark that groups digits, if the printer uses one."""
    examples: tuple[str, ...] = ()
    """The taught values, canonical. A number's digits are held against them."""
    unit: str | None = None
    """For a number: the unit that the label prints, such as kg."""
    is_given: bool = False
    """A person spelled the shapes out, so no photo adds to them."""

    @model_validator(mode="after")
    def _complete(self) -> "FieldFormat":
        if self.type == "date":
            check_pattern(self.pattern or "")
        if self.type == "time" and self.pattern not in ("HH:MM", "HH:MM:SS"):
            raise ValueError("a time's pattern is HH:MM or HH:MM:SS")
        if self.type == "code" and not self.shapes:
            raise ValueError("a code needs at least one shape, such as A9999-999")
        if self.type in ("integer", "decimal"):
            for example in self.examples:
                if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", example):
                    raise ValueError(
                        Message("the example {!r} is not a number such as 12.5", example)
                    )
        return self


def normalise(text: str) -> str:
    """Full-width forms become ASCII, and runs of white space one space."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_DASHES).split())


def unit_named(text: str) -> str | None:
    """The unit of measure among some words, such as "NET WT (KGS)", if they name just one."""
    words = re.findall("[a-z]+|千克|公斤|克|吨", normalise(text).lower())
    units = {MEASURES[word] for word in words if word in MEASURES}
    return units.pop() if len(units) == 1 else None


def parse_value(format: FieldFormat, text: str) -> str | None:
    """The canonical value of printed text, or None when it is not of the field's type."""
    text = normalise(text)
    if format.type == "text":
        # The recogniser's spaces come and go, so a text that is known keeps its own.
        known = (each for each in format.examples if same_value("text", each, text))
        return next(known, text or None)
    if format.type == "date":
        return parse_date(format.pattern or "", text)
    packed = text.replace(" ", "")
    if format.type == "time":
        return _parse_time(format.pattern == "HH:MM:SS", packed)
    if format.type == "code":
        spaced = (_respaced(packed, shape) for shape in format.shapes if _fits(packed, shape))
        return next(spaced, packed or None)
    return _parse_number(format, re.sub(f"{UNIT}$", "", packed))


def _parse_time(has_seconds: bool, text: str) -> str | None:
    """A dotted colon is faint, and may be read as a point or not at all."""
    sixty = "[:.;,·]?([0-5][0-9])"
    match = re.fullmatch(f"([01][0-9]|2[0-3]|[0-9](?=[:.])){sixty * (1 + has_seconds)}", text)
    return match and ":".join(part.zfill(2) for part in match.groups())


def _parse_number(format: FieldFormat, text: str) -> str | None:
    whole = "[0-9]+"
    # A camera cannot tell a point from a comma, and need not unless one of them groups digits.
    mark = "[.,]"
    if format.thousands:
        whole = rf"[0-9]{{1,3}}(?:{re.escape(format.thousands)}[0-9]{{3}})*"
        mark = mark.replace(format.thousands, "")
    elif re.fullmatch(
        "[-+]?[1-9][0-9]{0,2}([.,'][0-9]{3})+" + "[.,][0-9]+" * (format.type == "decimal"), text
    ):
        # The first value was too small to show that the printer groups its digits.
        whole = "[0-9.,']+"
    fraction = f"{mark}([0-9]+)" if format.type == "decimal" else "()"
    match = re.fullmatch(rf"(?:(-)|\+)?({whole}){fraction}", text)
    if match is None:
        return None
    sign, digits, decimals = match[1] or "", re.sub("[^0-9]", "", match[2]), match[3]
    return f"{sign}{digits}.{decimals}" if decimals else sign + (digits.lstrip("0") or "0")


def pitches_in(text: str) -> float:
    """Roughly how many digits wide some print is."""
    return sum(1.7 if not c.isascii() else 1 if c.isalnum() else 0.5 for c in text)


def shape_of(code: str) -> str:
    return re.sub("[A-Za-z]", "A", re.sub("[0-9]", "9", code))


def has_shape(format: FieldFormat, value: str) -> bool:
    """Whether a code has one of its taught shapes. Other types have none to miss."""
    packed = value.replace(" ", "")
    return format.type != "code" or any(_fits(packed, shape) for shape in format.shapes)


def _fits(packed: str, shape: str) -> bool:
    shape = shape.replace(" ", "")
    return len(packed) == len(shape) and all(
        character in SHAPE_CLASSES.get(slot, slot)
        for character, slot in zip(packed, shape, strict=True)
    )


def _respaced(packed: str, shape: str) -> str:
    characters = iter(packed)
    return "".join(slot if slot == " " else next(characters) for slot in shape)


def same_value(type: FieldType, first: str, second: str) -> bool:
    """Whether two canonical values are equal: 13.6 is 13.60, but code 007 is not code 7."""
    if type in ("integer", "decimal"):
        return Decimal(first) == Decimal(second)
    return first.replace(" ", "") == second.replace(" ", "")
