"""Opening a recipe of format 2, which knew no units, and held no text line to its barcode."""

import math
from typing import Any

from pydantic import BaseModel

from edge_app.judge.units import with_unit
from edge_app.label.base import Box
from edge_app.label.recipe import FieldSpec, Zone


class _Symbol(BaseModel):
    box: Box


class _Recipe(BaseModel):
    barcodes: dict[str, _Symbol] = {}
    fields: dict[str, FieldSpec] = {}
    zones: list[Zone] = []


def as_format_3(stored: dict[str, Any]) -> dict[str, Any]:
    """Its text lines may each hold any part of the nearest barcode's content."""
    recipe = _Recipe.model_validate(stored)

    def linked(zone: Zone) -> Zone:
        away = {n: math.dist(s.box.centre, zone.box.centre) for n, s in recipe.barcodes.items()}
        if zone.why != "it is a barcode's text" or not away:
            return zone
        nearest = min(away, key=away.__getitem__)
        return zone.model_copy(update={"reads": "part_of_barcode", "barcode": nearest})

    fields = {
        name: spec.model_copy(update={"format": with_unit(name, spec.format, None, spec.link)})
        for name, spec in recipe.fields.items()
    }
    return stored | {"format_version": 3, "fields": fields, "zones": [*map(linked, recipe.zones)]}
