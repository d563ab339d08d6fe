"""A value whose top or bottom is cut off, which turns a 7 into a 1."""

from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.geometry import crop
from edge_app.reader.ink import quantile, runs_of
from edge_app.reader.ocr.strip import TEXT_PX
from edge_app.reader.values import SeenField

_LEAST_HEIGHT = 0.8


def check(field: SeenField) -> Iterator[Flaw]:
    box = field.strip.box_of(field.span).grown(0, TEXT_PX / 4)
    rows = crop(field.strip.mask, box).sum(axis=1)
    bands = runs_of(rows > 0.15 * quantile(rows[rows > 0], 0.5), bridge=TEXT_PX / 8)
    band = max(bands, key=lambda band: band.length, default=None)
    if band is None:
        return
    if (height := round(band.length / TEXT_PX, 3)) < _LEAST_HEIGHT:
        detail = "its top or bottom is cut off"
        yield Flaw(code=Code.CLIPPED, detail=detail, score=height, limit=_LEAST_HEIGHT)
