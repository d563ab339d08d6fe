"""A barcode as taught, and as seen."""

import re
from typing import Annotated, Literal

from pydantic import Field

from edge_app.label.base import Box, Corners, Frozen, Name

Grade = Annotated[float, Field(ge=0, le=4)]
Parameter = Literal[
    "decode",
    "contrast",
    "minimum_reflectance",
    "edge_contrast",
    "modulation",
    "defects",
    "decodability",
    "quiet_zone",
    "fixed_pattern_damage",
    "axial_nonuniformity",
    "grid_nonuniformity",
    "unused_error_correction",
]
Caveat = Literal["too_few_pixels", "blur", "uneven_light"]
Standard = Literal["iso15434", "hibc"]
Syntax = Literal["digital_link", "in_store", Standard]
Charset = Literal["utf-8", "gb18030", "big5", "shift_jis", "euc-kr", "cp1252"]
"""GB 18030 includes GBK and GB 2312."""

MESSAGE_HEADER = "[)>\x1e"
HIBC_PRIMARY = "([A-Z][0-9A-Z]{3})([0-9A-Z]{1,18})([0-9])"
_CONTROL_PICTURES = {code: 0x2400 + code for code in (4, 28, 29, 30, 31)}
_MODULO_43 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-. $/+%"

DIGITAL_LINK = re.compile(
    r"(?i:https?)://[^/?#]+(?:/[^/?#]*)*?/(?P<path>"
    r"(?:01/\d{8}|(?:00|8006|801[78])/\d{18}|(?:25[35]|402|41[457]|8003)/\d{13}"
    r"|(?:401|8004|801[03])/\d{4})[^?#]*)(?:\?(?P<query>[^#]*))?"
)
"""An address whose path has a GS1 key. A value must follow it: /2028/01/15 is an ordinary page."""


class Marking(Frozen):
    """How a symbol is made, which says how to prepare it for the decoder."""

    inverse: bool = False
    """Light on dark."""
    dotted: bool = False
    """Each module is a dot that does not touch its neighbours."""
    ladder: bool = False
    """The bars of a linear symbol lie level."""
    modules: int | None = Field(default=None, ge=5, le=2000)
    """How many span its box: across the bars, or else from left to right."""


class Quality(Frozen):
    """An in-line indication by the methods of ISO/IEC 15416 and 15415, not a verifier's grade."""

    overall: Grade
    grades: dict[Parameter, Grade]
    measured: dict[Parameter, float]
    bar_growth: float | None = None
    """In modules."""
    px_per_module: float | None = None
    caveat: Caveat | None = None
    """Why this picture cannot grade the print: its grades are then as much the camera's."""


class BarcodeSpec(Frozen):
    symbology: str
    box: Box
    required: bool = True
    is_gs1: bool = False
    """It holds GS1 elements, as an element string or a Digital Link."""
    standard: Standard | None = None
    """Which other standard names its elements. With None, any other content is plain."""
    elements: tuple[str, ...] = ()
    """The Application Identifiers or data identifiers that it must hold."""
    charset: Charset | None = None
    """Of a symbol that names none. With None, its content is counted in bytes."""
    length: int | None = Field(default=None, ge=1)
    """For symbologies in which a partial scan is still a valid symbol, such as ITF."""
    needs_measure: bool = True
    """Whether a GTIN that starts with 9 must come with a count or a measure, as GS1 requires."""
    marking: Marking = Marking()
    taught_quality: Grade | None = None
    """The lowest overall grade on a good photo, if one could be graded."""
    min_quality: Grade | None = None
    """The lowest overall grade that passes. None rejects a clear fall from the taught one."""


class ContentPart(Frozen):
    """Where a value lies in a longer content, and how it is spelled there. Counts start at 1."""

    separator: str | None = Field(default=None, min_length=1)
    item: int = Field(default=1, ge=1)
    """Which of the pieces between separators."""
    first: int = Field(default=1, ge=1)
    last: int | None = Field(default=None, ge=1)
    """Characters of that piece; None is its end."""
    decimals: int = Field(default=0, ge=0, le=9)
    """How many digits of a number stand after a point that is not encoded."""
    date: str | None = None
    """A date's pattern, such as YYMMDD."""

    def of(self, content: str) -> str:
        items = content.split(self.separator) if self.separator else [content]
        return "".join(items[self.item - 1 : self.item])[self.first - 1 : self.last]


class BarcodeLink(Frozen):
    barcode: Name
    """A key of the recipe's barcodes."""
    element: str | None = None
    """An Application Identifier or a data identifier, or None for the symbol's content."""
    part: ContentPart | None = None
    """None for the whole of the element or content."""

    def __str__(self) -> str:
        words, part = (
            f"{self.barcode} ({self.element})" if self.element else self.barcode,
            self.part,
        )
        if part is None:
            return words
        item = f", item {part.item}" if part.separator else ""
        return f"{words}{item}, characters {part.first} to {part.last or 'the end'}"


class BarcodeReading(Frozen):
    symbology: str
    """The name of zxing-cpp's BarcodeFormat, such as Code128."""
    raw: str
    """The symbol's bytes as Latin-1, with GS1 separators as U+001D."""
    text: str
    """The content as people write it."""
    decoded: str | None = None
    """The content, if it is not ASCII, in the character set that the symbol or the recipe names."""
    is_gs1: bool = False
    """It is marked as a GS1 element string."""
    syntax: Syntax | None = None
    """Stored with the reading, so that a record's identifiers stay as they were first derived."""
    name: str | None = None
    """The recipe's name for the barcode at this place, or None if none was taught here."""
    corners: Corners | None = None
    """Of the whole symbol, without its quiet zone."""
    marking: Marking = Marking()
    quality: Quality | None = None

    @property
    def content(self) -> str:
        """Unlike the text, it has its control characters as they are."""
        return self.raw if self.decoded is None else self.decoded

    @property
    def standard(self) -> Standard | None:
        return self.syntax if self.syntax == "iso15434" or self.syntax == "hibc" else None

    def as_taught(self, spec: BarcodeSpec) -> "BarcodeReading":
        """Read by the standard and in the character set that the recipe knows it to have."""
        changes: dict[str, str | None] = {}
        if self.standard not in (None, spec.standard):
            changes["syntax"] = None
        if spec.charset is None:
            changes["decoded"] = None
        elif self.decoded is None and not self.raw.isascii():
            text = self.raw.encode("latin-1").decode(spec.charset, "replace")
            changes |= {"decoded": text, "text": text.translate(_CONTROL_PICTURES)}
        return self.model_copy(update=changes)


def modulo_43(text: str) -> str | None:
    """HIBC's check character, or None if it has no number for some character."""
    numbers = [_MODULO_43.find(each) for each in text]
    return None if -1 in numbers else _MODULO_43[sum(numbers) % 43]


def syntax_of(symbology: str, raw: str) -> Syntax | None:
    """GS1 keeps the prefixes 02 and 20 to 29 for a shop's own numbers, which are no GTINs."""
    if symbology in ("EAN13", "UPCA") and raw.zfill(13).startswith(("02", "2")):
        return "in_store"
    if raw.startswith(MESSAGE_HEADER) and re.search("\x1e0[56]\x1d", raw):
        return "iso15434"
    # The oldest secondary symbols are a plus and digits, like a telephone number.
    is_old = re.match(r"\+[0-9]{5}", raw) and modulo_43(raw[:-1]) == raw[-1]
    if is_old or re.fullmatch(rf"\+(\$.*|{HIBC_PRIMARY}(/.*)?).", raw):
        return "hibc"
    return "digital_link" if DIGITAL_LINK.match(raw) else None
