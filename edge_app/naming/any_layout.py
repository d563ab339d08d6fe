"""Reading a label that has no recipe, well enough for its carton to pass."""

import math
import re
import time
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.formats import FieldFormat, same_value, shape_of
from edge_app.label.job import ANY_LAYOUT, AnyLayout
from edge_app.label.reading import FieldReading, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec
from edge_app.messages.message import Message
from edge_app.naming.doubts import naming_doubt
from edge_app.naming.fusion import Decision, fuse
from edge_app.naming.naming import Findings, Namer
from edge_app.naming.page import Page, Span
from edge_app.reader.fields import reading_of, recognise
from edge_app.reader.geometry import bounds, mapped, whole
from edge_app.reader.ink import Run
from edge_app.reader.lines import Line
from edge_app.reader.locate.placement import in_picture
from edge_app.reader.ocr.strip import TEXT_PX, Strip, cut_strip
from edge_app.reader.stopwatch import Stopwatch

_NO_LABEL = Flaw(code=Code.NO_LABEL, detail="no label is in view")
_OUT_OF_TIME = Flaw(code=Code.LATE, detail="the reading was stopped to meet the deadline")
_LEAST_STEPS = 3
_WIDEST_STEP = 1.7
_DRIFT = 0.15


def read_any_layout(
    frame: Image, wanted: AnyLayout, namer: Namer, deadline: float = math.inf
) -> Reading:
    """Every value that can be named, and prose only if it is required."""
    watch = Stopwatch()
    findings = namer.find(frame, watch, wanted.date_order)
    watch.lap("naming")
    if findings is None or not (findings.value_count or findings.survey.barcodes):
        return Reading(flaws=(_NO_LABEL,), timings_ms=watch.timings_ms())
    if time.monotonic() > deadline:
        return Reading(flaws=(_OUT_OF_TIME,), timings_ms=watch.timings_ms())
    survey, types = findings.survey, findings.spec.fields
    decisions = fuse(findings.claims, namer.matrix)
    names = [n for n in types if n in decisions and (types[n] != "text" or n in wanted.require)]
    read = namer.models.pool.map(lambda n: _field(findings, n, decisions[n], namer), names)
    fields = dict(zip(names, read, strict=True))
    watch.lap("fields")
    corners = survey.frame.corners(survey.to_photo, whole(survey.flat))
    return Reading(
        label_type=ANY_LAYOUT,
        corners=corners,
        in_picture=in_picture(frame, corners),
        fields=fields,
        barcodes=findings.barcodes,
        flaws=(*survey.flaws, *_lost_barcode(findings)),
        depth="full",
        timings_ms=watch.timings_ms(),
    )


def _lost_barcode(findings: Findings) -> list[Flaw]:
    """With no recipe, only a barcode's text line shows that there should be a barcode."""
    has_line = any(re.match(r"\(0[012]\)[0-9]{14}", line.packed) for line in findings.survey.lines)
    is_noticed = any(flaw.code is Code.BARCODE_UNREADABLE for flaw in findings.survey.flaws)
    detail = "a barcode's text is printed, but no barcode can be read"
    is_lost = has_line and not (findings.survey.barcodes or is_noticed)
    return [Flaw(code=Code.BARCODE_UNREADABLE, detail=detail)] * is_lost


def _field(findings: Findings, name: str, decision: Decision, namer: Namer) -> FieldReading:
    """Read once with its line, and again alone, with the checks of a taught field."""
    span = findings.extent(decision.claim, name)
    first = findings.read(span, namer.matrix.max_edits)
    first = first.model_copy(update={"branches": decision.branches})
    if doubt := naming_doubt(findings, decision, span, namer.matrix):
        return first.model_copy(update={"value": None, "flaws": (doubt,)})
    if first.flaws or first.value is None:
        return first
    format = _format(findings, name, first)
    second = _read_alone(findings, span, format, namer)
    # The first reading may have lost a separator, and with it the pattern.
    if format.type == "date" and not second.value and findings.patterns(name, second.text):
        second = _read_alone(findings, span, _format(findings, name, second), namer)
    flaws = list(second.flaws)
    if not flaws and not (second.value and same_value(format.type, first.value, second.value)):
        detail = Message("it reads {} and also {}", first.text, second.text)
        flaws.append(Flaw(code=Code.READINGS_DISAGREE, detail=detail))
    if not flaws and format.type == "date" and _may_lack_a_digit(second):
        flaws.append(Flaw(code=Code.GAP, detail="there is room for a digit that is not printed"))
    changes = {"value": first.value, "branches": decision.branches, "flaws": tuple(flaws)}
    return second.model_copy(update=changes)


def _may_lack_a_digit(date: FieldReading) -> bool:
    """A day or a month of one digit is believed only where the other has no leading zero."""
    parts = re.findall("[0-9]+", date.text)
    is_mixed = any(len(part) == 2 and part[0] == "0" for part in parts[-2:] + parts[:1])
    is_spread = len(parts) == 3 and date.spacing > _WIDEST_STEP
    return any(len(part) == 1 for part in parts) and (is_mixed or is_spread)


def _format(findings: Findings, name: str, first: FieldReading) -> FieldFormat:
    """The form that a reading has."""
    type, text = findings.spec.fields[name], first.text
    if type == "date":
        return FieldFormat(type=type, pattern=findings.patterns(name, text)[0])
    if type == "time":
        return FieldFormat(type=type, pattern="HH:MM:SS"[: len(first.value or "")])
    if type == "code":
        return FieldFormat(type=type, shapes=(shape_of(text),))
    is_whole = type == "decimal" and "." not in (first.value or "")
    return FieldFormat(type="integer" if is_whole else type)


def _read_alone(findings: Findings, span: Span, format: FieldFormat, namer: Namer) -> FieldReading:
    survey, tokens = findings.survey, [findings.page.tokens[index] for index in span.tokens]
    lines = [survey.lines[token.line] for token in tokens]
    if len({token.row for token in tokens}) > 1:
        return _unread(Code.UNREADABLE, "it runs over more than one line")
    box = _ink_box(findings.page, span, survey.lines)
    room, drift = _room(findings.page, span, box), _DRIFT * box.height
    strip = cut_strip(
        survey.frame, survey.to_photo, box, 2 * box.height, drift, lines[0].inverse, room
    )
    own = mapped(np.linalg.inv(strip.to_label), box)
    runs = [run for run in strip.runs if run.end > own.left + 2 and run.start < own.right - 2]
    if not runs:
        return _unread(Code.UNREADABLE, "its ink is not text")
    # A caption or a unit may touch it.
    columns = Run(max(runs[0].start, round(own.left) - 2), min(runs[-1].end, round(own.right) + 2))
    if _has_unread_ink_beside(strip, columns, findings.page):
        return _unread(Code.DAMAGED_PRINT, "there is ink beside it that is not text")
    pitch = _pitch(lines[0], box, survey.lines)
    spec = FieldSpec.model_construct(format=format, box=box, pitch_px=pitch)
    seen = recognise(strip, columns, columns, spec, namer.models)
    return reading_of(seen, survey.frame, survey.to_photo @ strip.to_label)


def _unread(code: Code, detail: str) -> FieldReading:
    return FieldReading(flaws=(Flaw(code=code, detail=detail),))


def _ink_box(page: Page, span: Span, lines: Sequence[Line]) -> Box:
    """The box round the value's own ink: its caption may be of another size."""
    tokens = [page.tokens[index] for index in span.tokens]
    parts = []
    for line in dict.fromkeys(token.line for token in tokens):
        own = [token for token in tokens if token.line == line]
        parts.append(lines[line].part(own[0].start, own[-1].start + len(own[-1].text)).box)
    return bounds([part.corners for part in parts])


def _room(page: Page, span: Span, box: Box) -> Box:
    """The box up to the print on either side, such as a caption or a unit, which is painted out."""
    row, fringe = page.tokens[span.tokens[0]].row, box.height / 8
    room = box.grown(3 * box.height, 3 * box.height)
    for token in page.tokens[: span.tokens[0]][-1:]:
        if token.row == row:
            room = room._replace(left=min(box.left, token.box.right + fringe))
    for token in page.tokens[span.tokens[-1] + 1 :][:1]:
        if token.row == row:
            room = room._replace(right=max(box.right, token.box.left - fringe))
    return room


def _has_unread_ink_beside(strip: Strip, columns: Run, page: Page) -> bool:
    """A blot over the first or last character leaves a sound, shorter value beside it."""
    for run in strip.runs:
        gap = max(run.start - columns.end, columns.start - run.end)
        is_large = strip.height_of(run) > TEXT_PX / 2 and run.length > TEXT_PX / 3
        if is_large and not columns.holds(run.middle) and gap < 0.7 * TEXT_PX:
            ink = mapped(strip.to_label, strip.box_of(run))
            texts = (t.box for t in page.tokens if t.box.overlap_y(ink) > 0.3 * t.box.height)
            if sum(max(0, box.overlap_x(ink)) for box in texts) < ink.width / 2:
                return True
    return False


def _pitch(own: Line, box: Box, lines: Sequence[Line]) -> float:
    """The digit pitch: the value's own, or if it has few digits, that of print of its size."""

    def steps(line: Line, within: Box) -> list[float]:
        cells = zip(line.characters, line.cells, strict=True)
        return [
            second.centre[0] - first.centre[0]
            for (a, first), (b, second) in pairwise(cells)
            if (a.glyph.character + b.glyph.character).isdigit()
            and within.overlap_x(first) > 0 < within.overlap_x(second)
        ]

    found = steps(own, box)
    if len(found) < _LEAST_STEPS:
        alike = (line for line in lines if 0.8 < line.box.height / own.box.height < 1.25)
        found = [step for line in alike for step in steps(line, line.box)]
    return median(found) if len(found) >= _LEAST_STEPS else 0
