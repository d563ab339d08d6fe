"""Opening a recipe of format 1, which knew only its fields and their captions."""

import re
from statistics import median
from typing import Any

from pydantic import BaseModel

from edge_app.label.base import Box
from edge_app.label.dates import pattern_tokens
from edge_app.label.formats import FieldFormat, pitches_in, unit_named

_DROPPED = ("prefix", "suffix", "before", "after", "drift_px", "caption")
_NEW_KEYS = ("zones", "code", "rest", "limits", "tolerances", "placement")


class _Field(BaseModel):
    format: FieldFormat
    box: Box
    """Around the prefix and the suffix too."""
    prefix: str = ""
    suffix: str = ""
    pitch_px: float = 0


class _Recipe(BaseModel):
    fields: dict[str, _Field]
    barcodes: dict[str, dict[str, Any]] = {}


def is_format_1(stored: dict[str, Any]) -> bool:
    """Whether the file is of format 1. A newer one that lost its format_version is not.

    Opened as format 1, it would lose its zones and its check of the fixed print.
    """
    return str(stored.get("format_version", 1)) == "1" and stored.keys().isdisjoint(_NEW_KEYS)


def as_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Its fields and barcodes, in a recipe that awaits its upgrade."""
    recipe = _Recipe.model_validate(stored)
    old, symbols = recipe.fields, recipe.barcodes
    fields = {}
    for name, field in old.items():
        kept = {key: each for key, each in stored["fields"][name].items() if key not in _DROPPED}
        format = field.format.model_copy(update={"unit": unit_named(field.suffix)})
        fields[name] = kept | {"box": _value_box(field), "format": format}
    heights = [field.box.height for field in old.values()]
    changes = {
        "fields": fields,
        # Its labels passed without one. A measure that it was taught is among its `elements`.
        "barcodes": {name: spec | {"needs_measure": False} for name, spec in symbols.items()},
        "text_height_px": round(median(heights or [20]), 1),
    }
    return stored | changes | {"format_version": 2, "rest": "ignored"}


def _value_box(field: _Field) -> Box:
    """The stored pitch was worked out from the value's own width, so it gives that back."""
    box, before, after = field.box, pitches_in(field.prefix), pitches_in(field.suffix)
    if not (before or after):
        return box
    own = pitches_in(_as_printed(field.format))
    width = field.pitch_px * own - 0.15 * box.height
    if not 1 <= width < box.width:
        width = box.width * own / (before + own + after)
    left = box.left + (box.width - width) * before / (before + after)
    return box._replace(left=left, right=left + width).rounded()


def _as_printed(format: FieldFormat) -> str:
    """Text as wide as the taught value."""
    if format.type == "date":
        return "".join(pattern_tokens(format.pattern or ""))
    value = format.examples[0] if format.examples else "9"
    return re.sub(r"(?<=\d)(?=(\d{3})+\b)", ",", value) if format.thousands else value
