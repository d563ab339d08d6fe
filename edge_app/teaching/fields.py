"""From a value that a person typed to its place on the label."""

import re
from collections.abc import Sequence
from itertools import combinations
from statistics import median

import cv2
import numpy as np

from edge_app.errors import UserError
from edge_app.label.base import Box, Image
from edge_app.label.formats import UNIT, pitches_in, unit_named
from edge_app.label.recipe import FieldSpec
from edge_app.reader.geometry import bounds, crop, mapped, whole
from edge_app.reader.ink import INKED, darkness, quantile
from edge_app.reader.lines import Line, lines_in
from edge_app.reader.models import Models
from edge_app.reader.ocr.strip import text_of
from edge_app.reader.register.golden import follows, on_one_row
from edge_app.reader.survey import Survey, turned
from edge_app.teaching.alignment import infer_alignment
from edge_app.teaching.occurrences import (
    Occurrence,
    explain_absence,
    explain_tie,
    find_occurrences,
)
from edge_app.teaching.request import ParsedRequest


def field_spec(survey: Survey, wanted: ParsedRequest, models: Models) -> FieldSpec:
    """Find a typed value on the label: upright, or else turned a quarter either way."""
    is_tall = wanted.box is not None and (box := _on_flat(survey, wanted.box)).height > box.width
    for turns in (3, 1, 0) if is_tall and len(wanted.printed) > 1 else (0, 3, 1):
        view = turned(survey, turns, models)
        if occurrence := _place(view, wanted, models):
            ink = ~view.flat if occurrence.line.inverse else view.flat
            box = _clear_of(view.barcode_boxes, _grown_to_ink(ink, occurrence.box))
            # Format 1 recipes are opened by undoing this sum.
            pitch = (box.width + 0.15 * box.height) / pitches_in(wanted.printed)
            least = 0.7 if len(wanted.printed) == 1 or set(wanted.printed) == {"1"} else 0.4
            return FieldSpec(
                format=wanted.format,
                box=mapped(np.linalg.inv(survey.to_photo) @ view.to_photo, box).rounded(),
                more_lines=tuple(
                    field_spec(survey, line, models).box for line in wanted.more_lines
                ),
                turns=turns,
                align=infer_alignment(view, occurrence),
                pitch_px=round(max(pitch, least * box.height), 1),
                inverse=occurrence.line.inverse,
            )
    raise explain_absence(survey, wanted)


def printed_unit(lines: Sequence[Line], box: Box) -> str | None:
    """The unit that follows a value on its row, or else stands in the caption before it."""
    row = [
        (cell, c)
        for e in lines
        if on_one_row(e.box, box)
        for cell, c in zip(e.cells, e.characters, strict=True)
    ]
    row.sort(key=lambda pair: pair[0].left)
    after = text_of(
        [c for cell, c in row if box.right < cell.centre[0] < box.right + 4 * box.height]
    )
    before = text_of([c for cell, c in row if cell.centre[0] < box.left])
    # The l of lb is often read as I or 1.
    first = re.match(r"\W*([^\W\d]{1,2}(?![a-z])|[a-z]+)?", re.sub("^[1i|]b", "lb", after.lower()))
    caption = re.split(rf"[0-9] ?{UNIT}?", before)[-1]
    return unit_named(first[0] if first else "") or unit_named(re.sub(r"\b\w\.", "", caption))


def _on_flat(survey: Survey, box: Box) -> Box:
    return mapped(np.linalg.inv(survey.to_photo), box)


def _place(survey: Survey, wanted: ParsedRequest, models: Models) -> Occurrence | None:
    if wanted.box is None:
        found = find_occurrences(survey, survey.lines, wanted)
        found = found or find_occurrences(survey, _joined_lines(survey, models), wanted)
    else:
        box = _on_flat(survey, wanted.box)
        if not whole(survey.flat).contains(box.centre):
            raise UserError("{}: the place {} is not on the label", wanted.name, list(wanted.box))
        lines = lines_in(survey.frame, survey.to_photo, survey.flat, [box], models)
        found = find_occurrences(survey, lines, wanted)[:1]
    if len(found) > 1 and not found[0].errors:
        raise explain_tie(survey, wanted, found)
    return found[0] if len(found) == 1 else None


def _joined_lines(survey: Survey, models: Models) -> list[Line]:
    """Each two close lines on a row as one: a value with a wide space may be detected in parts."""
    pairs = [
        bounds([first.box.corners, second.box.corners])
        for first, second in combinations(survey.lines, 2)
        if follows(first.box, second.box)
    ]
    return lines_in(survey.frame, survey.to_photo, survey.flat, pairs, models)


def _grown_to_ink(flat: Image, box: Box) -> Box:
    """Grow the box to the value's own ink, which may be in larger type than its line."""
    reach = round(min(box.height / 3, box.left, box.top))
    around = box.grown(reach + 1, reach + 1)
    dark = crop(darkness(flat, box.height), around)
    inked = (dark > INKED * quantile(dark, 0.97)).astype(np.uint8)
    stats = cv2.connectedComponentsWithStats(inked)[2][1:].tolist()
    marks = [Box(x, y, x + w, y + h).moved(*map(round, around[:2])) for x, y, w, h, _ in stats]
    own = [
        mark
        for mark in marks
        if mark.height > box.height * 3 / 4
        and mark.overlap_x(box) > mark.width / 2
        and all(map(box.grown(reach, reach).contains, mark.corners))
    ]
    if not own:
        return box
    outer, top = bounds([each.corners for each in (box, *own)]), median(each.top for each in own)
    return outer._replace(top=min(box.top, top), bottom=box.bottom)


def _clear_of(barcodes: list[Box], box: Box) -> Box:
    """Trim the box where bars touch the value and make it look taller than it is."""
    for barcode in barcodes:
        if barcode.overlap_x(box) > 0.3 * box.width and 0 < barcode.overlap_y(box) < box.height / 2:
            below = barcode.centre[1] > box.centre[1]
            box = box._replace(bottom=barcode.top) if below else box._replace(top=barcode.bottom)
    return box
