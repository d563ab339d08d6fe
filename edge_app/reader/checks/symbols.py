"""A barcode that is printed somewhere else than its own place."""

from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.compare.seen import SeenLabel


def check(label: SeenLabel) -> Iterator[Flaw]:
    for box in label.strays:
        yield label.finding(Code.MISPLACED, "a barcode is not in its taught place", box, 1, 0)
