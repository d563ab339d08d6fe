"""Blots, voids, dead print-head lines and characters that are cut or covered."""

from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.reader.values import SeenField


def check(field: SeenField) -> Iterator[Flaw]:
    damage, limit = field.damage, field.spec.limits.damage
    if damage.score >= limit:
        yield damage.flaw.model_copy(update={"score": round(damage.score, 4), "limit": limit})
