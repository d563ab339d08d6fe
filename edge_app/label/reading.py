"""What was seen on one carton, before anything is compared with it."""

from typing import Literal

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Box, Corners, Frozen, Point
from edge_app.label.reasons import Code
from edge_app.label.wording import Clause

Depth = Literal["fast", "full"]
Winner = Literal["both", "text", "image", "neither"]


class Flaw(Frozen):
    """Something wrong with the picture or the print. Every flaw rejects the carton."""

    code: Code
    detail: Clause
    """A clause with no capital and no full stop, such as "a blot covers part of it"."""
    corners: Corners | None = None
    taught_box: Box | None = None
    """The same place on the recipe's reference picture."""
    score: float | None = None
    limit: float | None = None
    """What the check measured, and the bound that it broke, in the check's own unit."""


UNKNOWN_LABEL = Flaw(code=Code.UNKNOWN_LABEL, detail="the label matches no recipe")


class Branches(Frozen):
    """What each branch called a field's print. None is no field at all."""

    text: str | None
    image: str | None
    winner: Winner


class FieldReading(Frozen):
    value: str | None = None
    """The typed value in its canonical spelling, or None when unread."""
    text: str = ""
    """The characters as printed."""
    raw: str = ""
    """What the recogniser gave, before look-alikes were settled."""
    confidence: float = 0.0
    """Of the weakest character, not the mean."""
    margin: float = 0.0
    """The smallest lead of a character over its runner-up."""
    contrast: float = 0.0
    """How much darker the ink is than the stock around it, from 0 to 1."""
    damage: float = 0.0
    """The damage network's score for its worst place, from 0, sound, to 1."""
    spacing: float = 0.0
    """The longest step from one character to the next, in pitches."""
    character_height_px: float = 0.0
    is_reflowed: bool = False
    """A text has other lines, or another size, than the taught one."""
    corners: Corners | None = None
    flaws: tuple[Flaw, ...] = ()
    branches: Branches | None = None
    """None where the text branch was not asked, as at the fast depth."""


class VariablePrint(Frozen):
    """What stands in the place of print that may change, and is no field."""

    zone: int
    """Its index in the recipe's zones."""
    text: str
    unsure: dict[int, str] = {}
    """By index in `text`, the characters that were not read surely, and what else each may be."""
    is_blotted: bool = False
    corners: Corners | None = None


class Coverage(Frozen):
    """Shares of the label's area, which add up to 1."""

    compared: float
    read: float
    """Fields, variable print and barcodes."""
    unchecked: float
    """Ignored areas, and the rim."""


class Placement(Frozen):
    """How the label lies in the picture, or on the carton."""

    angle_deg: float
    """Clockwise from upright."""
    centre: Point
    """As shares of the width and the height."""


class Reading(Frozen):
    label_type: str | None = None
    corners: Corners | None = None
    in_picture: Placement | None = None
    on_carton: Placement | None = None
    """None when the carton's outline was not found."""
    fields: dict[str, FieldReading] = {}
    barcodes: tuple[BarcodeReading, ...] = ()
    variable: tuple[VariablePrint, ...] = ()
    coverage: Coverage | None = None
    """None where there is no golden template."""
    flaws: tuple[Flaw, ...] = ()
    """Those of the whole frame or label; a field has its own."""
    depth: Depth = "fast"
    timings_ms: dict[str, float] = {}

    @property
    def is_cut_short(self) -> bool:
        """Time ran out, so what it lacks may well be on the label."""
        return any(flaw.code is Code.LATE for flaw in self.flaws)
