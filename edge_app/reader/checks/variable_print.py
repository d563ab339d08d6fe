"""Print that may change must still be there, and whole."""

from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import Zone
from edge_app.reader.compare.seen import SeenLabel


def check(label: SeenLabel) -> Iterator[Flaw]:
    for span in label.spans:
        zone = span.slot.part
        if not isinstance(zone, Zone):
            continue
        width, least = span.ink.width if span.ink else 0, zone.least_width_px * label.golden.zoom
        if span.ink is None and not zone.optional:
            yield label.finding(Code.MISSING_PRINT, "variable print is missing", span.taught, 0, 1)
        elif span.ink and width < least:
            detail = "variable print is cut off"
            yield label.finding(Code.CLIPPED, detail, span.taught, width, least)
