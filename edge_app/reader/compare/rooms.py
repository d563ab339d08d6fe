"""The lines of a text that may fill a room on the label, in any number and any smaller size.

They are the ink that nothing else explains there. Ink that is part of no line is left to the
comparison, which expects bare stock. Boxes are on the golden template's canvas.
"""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.compare.spans import Span
from edge_app.reader.geometry import crop
from edge_app.reader.ink import FAINTEST_INK, INKED, Run, quantile, runs_of, spread

_THIN = 0.45
"""Of a line's height. What is lower is an accent, a stop or a lone stroke."""
_VALLEY = 0.2
"""Of the ink in the fullest rows above and below."""


def lines_in_room(first: Span, room: Box, unexplained: Image) -> list[Span]:
    """One span for each line, in reading order. `first` is the taught place of the first line."""
    left, top = max(0, round(room.left)), max(0, round(room.top))
    ink, height = crop(unexplained, room), first.taught.height
    marks = _marks(ink, height, quantile(first.slot.ink, 0.98))
    bands = _whole_lines(_bands(marks.sum(axis=1), height), height)
    bodies = [_body(marks[band.start : band.end], band.start) for band in bands]
    fullest = max(bodies, key=lambda body: marks[body.start : body.end].sum(), default=Run(0, 0))
    height = fullest.length if fullest.length > _THIN * height else height
    borders = [0, *((a.end + b.start) / 2 for a, b in pairwise(bands)), len(marks)]
    spans: list[Span] = []
    for band, body, rows in zip(bands, bodies, pairwise(borders), strict=True):
        # A line of small letters has the same size as the rest, and stands on its baseline.
        foot = body.end if body.length > _THIN * height else body.middle + height / 2
        for columns in runs_of(marks[band.start : band.end].max(axis=0), 1.7 * height):
            line = Box(columns.start, foot - height, columns.end, foot).moved(left, top)
            own = line._replace(top=top + rows[0], bottom=top + rows[1]).grown(height / 4, 0)
            tall = marks[band.start : band.end, columns.start : columns.end].any(axis=1).sum()
            # Of low marks only 一 is text. A longer one is a streak, or the fringe of a rule.
            is_letter = tall > _THIN * height and columns.length > height / 8
            if is_letter or 0.7 * height < columns.length < 1.4 * height:
                spans.append(Span(first.slot, line, line, own))
            elif (
                spans and columns.length < height and _starts_the_next_line(line, spans[-1].taught)
            ):
                spans.append(Span(first.slot, line.grown(0, height / 2), None, own))
    return spans if any(span.ink for span in spans) else [first]


def _marks(ink: Image, height: float, level: float) -> Image:
    """A mask of the ink, without specks that lie by no letter."""
    if not ink.size:
        return np.zeros((1, 1), bool)
    nearby = np.maximum(spread(ink, 3 * height, height), max(0.6 * level, FAINTEST_INK / INKED))
    mask = (ink > INKED * nearby).astype(np.uint8)
    _, owners, stats, _ = cv2.connectedComponentsWithStats(spread(mask, height / 2, 1))
    is_print = stats[:, cv2.CC_STAT_HEIGHT] > height / 5
    is_print |= stats[:, cv2.CC_STAT_WIDTH] > height
    return np.asarray(is_print[owners.astype(np.intp)] & (mask > 0))


def _bands(rows: Image, height: float) -> list[Run]:
    return [part for run in runs_of(rows > 0) for part in _parted(rows, run, height)]


def _parted(rows: Image, run: Run, height: float) -> Iterator[Run]:
    """Close lines touch by their tails, and are parted where there is least ink."""
    own, rim = rows[run.start : run.end], round(0.6 * height)
    if len(own) > 2 * rim + 1:
        above, below = np.maximum.accumulate(own), np.maximum.accumulate(own[::-1])[::-1]
        depths = (own / np.minimum(above, below))[rim:-rim]
        if depths.min() < _VALLEY or len(own) > 2 * height:
            cut = run.start + rim + int(depths.argmin())
            yield from _parted(rows, Run(run.start, cut), height)
            yield from _parted(rows, Run(cut, run.end), height)
            return
    yield run


def _whole_lines(bands: list[Run], height: float) -> list[Run]:
    """Accents, and the strokes of 二, are thin bands that belong with the nearest."""
    height = min(height, max([_THIN * height, *(band.length for band in bands)]) / _THIN)
    tallest = max([height / 2, *(band.length for band in bands)])
    joins = [
        (b.start - a.end, index)
        for index, (a, b) in enumerate(pairwise(bands))
        if min(a.length, b.length) < _THIN * min(tallest, height)
        and (b.start - a.end < height / 6 or b.end - a.start < 1.15 * height)
    ]
    if not joins:
        return bands
    index = min(joins)[1]
    joined = Run(bands[index].start, bands[index + 1].end)
    return _whole_lines([*bands[:index], joined, *bands[index + 2 :]], height)


def _body(band: Image, top: int) -> Run:
    """The rows from the top of a line's tall letters to its baseline."""
    rows = band.sum(axis=1)
    usual = quantile(rows[rows > 0], 0.5)
    first, last = np.flatnonzero(rows > 0.1 * usual)[0], np.flatnonzero(rows > 0.45 * usual)[-1]
    return Run(top + int(first), top + int(last) + 1)


def _starts_the_next_line(mark: Box, line: Box) -> bool:
    """A printer may wrap a full stop on to a line of its own."""
    return (
        abs(mark.left - line.left) < line.height
        and 0 < mark.bottom - line.bottom < 2.5 * line.height
    )
