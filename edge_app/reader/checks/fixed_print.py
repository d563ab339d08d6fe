"""Fixed print that is missing or changed, and ink on what should be bare stock."""

from collections.abc import Iterator
from itertools import dropwhile

from edge_app.label.base import Box
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.checks.places import over_limit
from edge_app.reader.checks.wording import misworded
from edge_app.reader.compare.further import is_like_a_good_photo
from edge_app.reader.compare.planes import STEP_PX, Change
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import crop

_FADED = 0.3
_GLARING = 0.25
"""How much brighter than usual the light is there, as a logarithm."""
_FLAWS: dict[Change, tuple[Code, str]] = {
    "missing": (Code.MISSING_PRINT, "fixed print is missing"),
    "added": (Code.ADDED_PRINT, "there is ink that was not taught"),
    "changed": (Code.CHANGED_PRINT, "fixed print has changed"),
}


def check(label: SeenLabel, reads_doubts: bool = True) -> Iterator[Flaw]:
    darkness, whole = label.alignment.darkness, label.golden.label
    if darkness < _FADED:
        yield label.finding(Code.FADED, "the whole label is faint", whole, darkness, _FADED)
    # The top and the foot of one letter are one finding.
    places = over_limit(label.scores, label.print_limits, STEP_PX, rows=3)
    # One place that no good photo excuses settles the verdict.
    places = [*dropwhile(lambda place: is_like_a_good_photo(label, *place), places)]
    yield from (_finding(label, label.change_in(place[0]), *place) for place in places)
    if reads_doubts:
        yield from (_finding(label, *each) for each in misworded(label, [e[0] for e in places]))


def _finding(label: SeenLabel, change: Change, box: Box, score: float, limit: float) -> Flaw:
    """Print that cannot be seen under glare may well be there, so the light is blamed."""
    is_hidden = change != "added" and crop(label.planes[2], box).mean() > _GLARING
    code, detail = (Code.GLARE, "glare hides fixed print") if is_hidden else _FLAWS[change]
    return label.finding(code, detail, box, score, limit)
