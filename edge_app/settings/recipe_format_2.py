"""Opening a recipe of format 2. No release wrote a format 3.

It knew no units, held no text line to its barcode, and limited a difference of print by its area.
"""

import math
from typing import Any

from pydantic import BaseModel

from edge_app.judge.units import with_unit
from edge_app.label.base import Box
from edge_app.label.limits import LabelLimits, Positive, Tolerance
from edge_app.label.recipe import FieldSpec, Zone

_USUAL_AREAS = {"changed": 4.5, "doubted": 1.0, "added": 12.0}
_MOST_RAISED = 3


class _Symbol(BaseModel):
    box: Box


class _Recipe(BaseModel):
    barcodes: dict[str, _Symbol] = {}
    fields: dict[str, FieldSpec] = {}
    zones: list[Zone] = []
    limits: dict[str, Positive] = {}
    tolerances: list[Tolerance] = []


def as_format_4(stored: dict[str, Any]) -> dict[str, Any]:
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
    limits = {k: _score(v, k) if k in _USUAL_AREAS else v for k, v in recipe.limits.items()}
    places = [
        each.model_copy(update={"limit": _score(each.limit)}) if each.check == "print" else each
        for each in recipe.tolerances
    ]
    zones = [*map(linked, recipe.zones)]
    changes = {"fields": fields, "zones": zones, "limits": limits, "tolerances": places}
    return stored | changes | {"format_version": 4}


def _score(area: float, key: str = "changed") -> float:
    """Twice the usual area becomes the usual score and 1 more."""
    raised = min(math.log2(area / _USUAL_AREAS[key]), _MOST_RAISED)
    return float(round(max(0.5, getattr(LabelLimits(), key) + raised), 2))
