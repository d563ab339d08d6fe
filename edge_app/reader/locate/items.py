"""How much of an item with no outline is taught, when it runs out of the photo.

Boxes are on the flat plane in which its print is upright.
"""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

from edge_app.label.base import Box
from edge_app.reader.geometry import bounds

Shows = Callable[[Box], bool]
"""Whether the photo shows all of a box."""
_APART = (4, 1.2)
"""In text heights: the widest gaps, along and across its lines, within one group of print."""
_PLAY = 4
"""In text heights: how far the next item may lie from this one's place."""
_SEEDS = 2


def parts_in_view(lines: Sequence[Box], symbols: Sequence[Box], shows: Shows) -> Iterator[Box]:
    """A box round the largest group of print, with each further one that keeps it in the photo.

    Then the same from the next largest, if that was left out. A group that the photo's border
    cuts is not added, as the next item will show another part of it.
    """
    height = median(line.height for line in lines)
    whole = [line for line in lines if shows(line.grown(height / 2, height / 2))]
    groups = sorted(_groups([*lines, *symbols]), key=lambda group: -sum(e in whole for e in group))
    given: list[Box] = []
    for seed in groups[:_SEEDS]:
        own = [box for box in seed if box in whole or box in symbols]
        if not own or any(box.contains(own[0].centre) for box in given):
            continue
        box = _round(own)
        uncut = [_round(g) for g in groups if all(e in whole or e in symbols for e in g)]
        for other in sorted(uncut, key=lambda each: _area(_round([box, each]))):
            both = _round([box, other])
            if shows(other.grown(_PLAY * height, _PLAY * height)) and shows(
                both.grown(height, height)
            ):
                box = both
        rims = (box.grown(share * height, share * height) for share in (0.8, 0.6, 0.4))
        given.append(next(filter(shows, rims), box.grown(height / 4, height / 4)))
        yield given[-1]


def _groups(boxes: Sequence[Box]) -> list[list[Box]]:
    groups: list[list[Box]] = []
    for box in boxes:
        near = [group for group in groups if any(_are_close(box, each) for each in group)]
        groups = [group for group in groups if group not in near]
        groups.append([box, *(each for group in near for each in group)])
    return groups


def _are_close(first: Box, second: Box) -> bool:
    height = min(first.height, second.height)
    return first.grown(_APART[0] * height, _APART[1] * height).meets(second)


def _round(boxes: Sequence[Box]) -> Box:
    return bounds([box.corners for box in boxes])


def _area(box: Box) -> float:
    return box.width * box.height
