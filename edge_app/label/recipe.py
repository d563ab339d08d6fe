"""A taught label type. Boxes are in the pixels of its flat reference picture."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field, model_validator

from edge_app.label.barcodes import BarcodeLink, BarcodeSpec
from edge_app.label.base import Box, Frozen, Image, Name, Point
from edge_app.label.formats import FieldFormat
from edge_app.label.limits import LabelLimits, Limits, PlacementLimits, Tolerance
from edge_app.label.rules import Rule, Serial
from edge_app.messages.message import Message

Alignment = Literal["left", "centre", "right"]
_FURTHER = r"^reference-[0-9a-f]{12}\.jpg$"


class FieldSpec(Frozen):
    format: FieldFormat
    box: Box
    """Tight around the ink of the taught value. Its caption and unit are fixed print."""
    more_lines: tuple[Box, ...] = ()
    """For text of several lines, those after the first."""
    room: Box | None = None
    """For text, the part of the label that it may fill, with any number of lines."""
    may_reflow: bool = False
    """Its lines and size may differ from the taught ones even if nothing says what it must read."""
    turns: Literal[0, 1, 3] = 0
    """Quarter turns clockwise from the rest of the label."""
    align: tuple[Alignment, ...] = Field(default=("left",), min_length=1)
    """When the value's width changes, one of these parts of it stays put."""
    pitch_px: float = Field(default=0, ge=0)
    """From one digit's middle to the next; 0 takes a usual one for the box's height."""
    inverse: bool = False
    """Light print on a dark panel, or the other way round if the stock is dark."""
    known_as: Name | None = None
    """What the text branch called this print on the teaching photo."""
    former_names: tuple[Name, ...] = Field(default=(), exclude=True)
    """Serials that passed under one of these are still used up. The line fills them in."""
    link: BarcodeLink | None = None
    limits: Limits = Limits()

    @property
    def boxes(self) -> tuple[Box, ...]:
        return self.box, *self.more_lines

    @property
    def height(self) -> float:
        """The height of its characters, whichever way it is turned."""
        return self.box.width if self.turns else self.box.height

    @model_validator(mode="after")
    def _has_area(self) -> "FieldSpec":
        length = self.box.height if self.turns else self.box.width
        if not (length >= 1 and 4 <= self.height < length * 20 < self.height * 4000):
            raise ValueError(
                Message("{} is not the left, top, right and bottom of some text", list(self.box))
            )
        return self


class Zone(Frozen):
    """A part of the label that is neither a field nor a barcode."""

    kind: Literal["fixed", "variable", "ignored"]
    box: Box
    text: str = ""
    """What was printed there, for people."""
    why: str = ""
    optional: bool = False
    """Variable print that may be absent."""
    closes_up_px: float = Field(default=0, ge=0)
    """How far the print below moves up when it is."""
    least_width_px: float = Field(default=0, ge=0)
    """Variable print that is narrower has been cut off."""
    reads: Literal["anything", "text", "barcode", "part_of_barcode"] = "anything"
    """What variable print must say: its own `text`, or what the `barcode` holds."""
    barcode: Name | None = None

    @model_validator(mode="after")
    def _has_area(self) -> "Zone":
        if min(self.box.width, self.box.height) < 1:
            raise ValueError(Message("{} is not a left, top, right and bottom", list(self.box)))
        return self


class Companion(Frozen):
    """Another label that may be in view with this one, and is not checked."""

    size: Point | None = None
    """Its long and its short side. None is one that shows from under this label."""


class CodePlace(Frozen):
    """Where the item that bears a code stands in the picture. A code further off is another's."""

    centre: Point = (0.5, 0.5)
    """As shares of the width and the height."""
    reach: float = Field(default=0.33, gt=0, le=2)
    """As a share of the picture's long side."""


ANYWHERE = CodePlace(reach=2)


class CodeLine(Frozen):
    """One line of a code that is printed straight on a can or a pack."""

    fields: tuple[Name, ...] = Field(min_length=1)
    """From left to right."""
    before: str = ""
    after: str = ""
    """Print that must stand right against them."""


class CodeSearch(Frozen):
    """A code's lines, and the way of looking in which they read best."""

    lines: tuple[CodeLine, ...] = ()
    place: CodePlace | None = None
    """None if it was taught without one, and stands in the middle."""
    channel: Literal["grey", "blue", "green", "red"] = "grey"
    light_ink: bool = False
    zoom: float = Field(default=1, ge=0.02, le=2)
    """Of the picture in which lines are detected."""
    blur_px: float = Field(default=0, ge=0, le=5)
    stretch: float = Field(default=1, ge=0.4, le=2.5)


class Recipe(Frozen):
    format_version: Literal[4] = 4
    name: Name
    version: int = Field(default=1, ge=1)
    has_edge: bool = True
    """False for print made straight on the carton."""
    dark_stock: bool = False
    text_height_px: float = Field(default=20, ge=4, le=400)
    """Of the label's small print, which sets how finely it is compared."""
    lines: tuple[Box, ...] = ()
    """Where text was read on the reference, which tells it from artwork and glare."""
    fields: dict[Name, FieldSpec] = {}
    barcodes: dict[Name, BarcodeSpec] = {}
    zones: tuple[Zone, ...] = ()
    code: CodeSearch | None = None
    """With this there is no label: its lines are looked for at any angle, and nothing else is."""
    rest: Literal["fixed", "ignored"] = "fixed"
    """Only a recipe of format 1 ignored all else. It passes nothing until it is upgraded."""
    companions: tuple[Companion, ...] = ()
    limits: LabelLimits = LabelLimits()
    tolerances: tuple[Tolerance, ...] = ()
    further_references: tuple[Annotated[str, Field(pattern=_FURTHER)], ...] = ()
    """The files of other good photos. A small place is sound if it looks as on one of them."""
    placement: PlacementLimits | None = None
    rules: tuple[Rule, ...] = ()
    serials: tuple[Serial, ...] = ()

    @property
    def awaits_upgrade(self) -> bool:
        return self.rest == "ignored"

    def zones_of(self, kind: str) -> list[Zone]:
        return [zone for zone in self.zones if zone.kind == kind]


@dataclass(frozen=True)
class TaughtLabel:
    recipe: Recipe
    picture: Image | Callable[[], Image]
    """The reference, or a way to fetch it: hundreds of them would not fit in memory."""
    further: Mapping[str, bytes] = field(default_factory=dict)
    """The recipe's further references, by their names."""

    @property
    def reference(self) -> Image:
        """The taught label, flat and upright; in colour if its photo was."""
        return self.picture() if callable(self.picture) else self.picture

    def anywhere(self) -> "TaughtLabel":
        """The same with no limit on its place, for a picture that is not the camera's own."""
        code = self.recipe.code and self.recipe.code.model_copy(update={"place": ANYWHERE})
        free = self.recipe.model_copy(update={"placement": None, "code": code})
        return replace(self, recipe=free)


def reference_name(content: bytes, suffix: str) -> str:
    """A picture is named after its content, so that replacing a recipe's file switches both."""
    return f"reference-{hashlib.sha256(content).hexdigest()[:12]}{suffix}"
