"""Opening a recipe of format 3, which limited a difference of print by its area."""

import math
from typing import Any

from pydantic import BaseModel

from edge_app.label.limits import LabelLimits, Positive, Tolerance

_USUAL_AREAS = {"changed": 4.5, "doubted": 1.0, "added": 12.0}
_MOST_RAISED = 3


class _Recipe(BaseModel):
    limits: dict[str, Positive] = {}
    tolerances: list[Tolerance] = []


def as_format_4(stored: dict[str, Any]) -> dict[str, Any]:
    """Twice the usual area becomes the usual score and 1 more."""
    recipe, usual = _Recipe.model_validate(stored), dict(LabelLimits())

    def score(area: float, key: str = "changed") -> float:
        raised = min(math.log2(area / _USUAL_AREAS[key]), _MOST_RAISED)
        return float(round(max(0.5, usual[key] + raised), 2))

    limits = {k: score(v, k) if k in _USUAL_AREAS else v for k, v in recipe.limits.items()}
    places = [
        each.model_copy(update={"limit": score(each.limit)}) if each.check == "print" else each
        for each in recipe.tolerances
    ]
    return stored | {"format_version": 4, "limits": limits, "tolerances": places}
