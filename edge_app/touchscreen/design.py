"""What passes between the teach screen and the process that teaches."""

from pydantic import Field

from edge_app.label.base import Box, Frozen, Name
from edge_app.label.recipe import Recipe
from edge_app.label.rules import Rule, Serial
from edge_app.label.wording import Said
from edge_app.teaching.edits import Edit, Mark, TappedField
from edge_app.teaching.sensitivity import Sensitivity


class Word(Frozen):
    text: str
    box: Box
    after_space: bool


class Print(Frozen):
    """What was read on the photo. Boxes are in the pixels of its flat picture."""

    width: int
    height: int
    lines: list[list[Word]]


class Design(Frozen):
    """All that a person has chosen. A recipe that was opened takes only the edits."""

    name: Name
    fields: tuple[TappedField, ...] = Field(default=(), max_length=40)
    marks: tuple[Mark, ...] = Field(default=(), max_length=100)
    code_only: bool = False
    unlinked: tuple[Name, ...] = ()
    """Fields that need not agree with a barcode."""
    rules: tuple[Rule, ...] | None = None
    """None takes the proposed ones, and those of the recipe's last version that still fit."""
    serials: tuple[Serial, ...] | None = None
    edits: tuple[Edit, ...] = Field(default=(), max_length=200)
    """Made in this order, after all the rest."""


class Proposal(Print):
    """With the print of the recipe's reference."""

    recipe: Recipe
    notes: list[Said]
    edits: list[Edit]
    """Those that were made."""
    sensitivities: dict[str, Sensitivity]
    picture: str = ""
    """The path of the reference."""
