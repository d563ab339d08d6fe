"""Blots, voids, dead print-head lines and characters that are cut or covered."""

from collections.abc import Iterator

import numpy as np

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.geometry import crop
from edge_app.reader.ink import quantile
from edge_app.reader.values import SeenField

_FAINTEST_ROW = 0.35


def check(field: SeenField) -> Iterator[Flaw]:
    damage, limit = field.damage, field.spec.limits.damage
    if field.is_damaged:
        yield damage.flaw.model_copy(update={"score": round(damage.score, 4), "limit": limit})
    elif field.is_suspect and field.spec.format.type != "text":
        yield from _dead_row(field)


def _dead_row(field: SeenField) -> Iterator[Flaw]:
    """Find a blank row through the value, as a blocked nozzle leaves."""
    rows = np.percentile(crop(field.strip.darkness, field.strip.box_of(field.span)), 96, axis=1)
    inked = np.flatnonzero(rows >= 0.5 * rows.max())
    bands = np.convolve(rows[inked[0] : inked[-1] + 1], np.ones(3) / 3, "valid")
    score = float(bands.min() / (quantile(rows, 0.8) + 1))
    if score < _FAINTEST_ROW:
        detail = "a blank row runs through it"
        yield Flaw(
            code=Code.DAMAGED_PRINT, detail=detail, score=round(score, 3), limit=_FAINTEST_ROW
        )
