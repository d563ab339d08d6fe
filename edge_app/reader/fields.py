"""From a field's place on the label to its reading."""

import numpy as np

from edge_app.label.base import Corners
from edge_app.label.formats import parse_value
from edge_app.label.prose import CHINESE
from edge_app.label.reading import FieldReading, Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec
from edge_app.reader.checks import check_field
from edge_app.reader.checks.gaps import spacing
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.compare.spans import Span
from edge_app.reader.geometry import (
    Matrix,
    Pyramid,
    bounds,
    corners_of,
    mapped,
    project,
    side_lengths,
    turning,
)
from edge_app.reader.ink import Run
from edge_app.reader.models import Models
from edge_app.reader.ocr.strip import Strip, cut_strip, text_of
from edge_app.reader.register.layout import offset_at
from edge_app.reader.taught import held_to_taught
from edge_app.reader.texts import read_text
from edge_app.reader.values import SeenField, read_plainly, read_with_care

_DRIFT = 0.2
_SAME_SIZE = 0.75


def read_fields(label: SeenLabel, models: Models) -> dict[str, FieldReading]:
    spans = [span for span in label.spans if span.slot.name and not _is_a_stop(span, label)]
    # The longest go first, so that no thread is left with a long one at the end.
    order = sorted(spans, key=lambda span: -span.taught.width / span.taught.height)
    readings = models.pool.map(lambda span: _read(label, span, models), order)
    read = dict(zip(order, readings, strict=True))
    fields = {}
    for name, spec in label.recipe.fields.items():
        lines = [span for span in spans if span.slot.name == name]
        fields[name] = _joined([read[span] for span in lines], spec)
        if spec.room and _is_reflowed(lines, label):
            fields[name] = fields[name].model_copy(update={"is_reflowed": True})
    return fields


def _is_a_stop(span: Span, label: SeenLabel) -> bool:
    """A full stop on a line of its own has a place, and nothing to read."""
    return not span.ink and any(each.ink for each in label.spans if each.slot is span.slot)


def _is_reflowed(lines: list[Span], label: SeenLabel) -> bool:
    taught = [slot.box for slot in label.golden.slots if slot.name == lines[0].slot.name]
    return len(lines) != len(taught) or not all(
        line.taught.meets(box.moved(*offset_at(label.layout, box)))
        and line.taught.height > _SAME_SIZE * min(box.height, taught[0].height)
        for line, box in zip(lines, taught, strict=True)
    )


def _joined(lines: list[FieldReading], spec: FieldSpec) -> FieldReading:
    """One reading for text of several lines, with the scores of its worst line."""
    if len(lines) == 1:
        return lines[0]
    # Chinese may be broken anywhere, also within a number.
    gap = "" if any(CHINESE.search(line.text) for line in lines) else " "
    text, raw = (gap.join(getattr(line, part) for line in lines) for part in ("text", "raw"))
    changes = {
        part: min(getattr(line, part) for line in lines)
        for part in ("confidence", "margin", "contrast")
    }
    changes |= {
        "damage": max(line.damage for line in lines),
        "flaws": tuple(flaw for line in lines for flaw in line.flaws),
    }
    corners = _round_all([line.corners for line in lines if line.corners])
    return lines[0].model_copy(
        update=changes
        | {"text": text, "raw": raw, "value": parse_value(spec.format, text), "corners": corners}
    )


def _round_all(lines: list[Corners]) -> Corners:
    """The corners of a box that is square to the longest line."""
    longest = max(lines, key=lambda corners: side_lengths(corners)[0])
    along = np.subtract(longest[1], longest[0])
    x, y = along / max(np.hypot(*along), 1e-6)
    to_frame = np.array([[x, -y, 0], [y, x, 0], [0, 0, 1]])
    return corners_of(to_frame, bounds(project(to_frame.T, lines)))


def _seen(
    label: SeenLabel, spec: FieldSpec, span: Span, models: Models
) -> tuple[SeenField, Matrix] | None:
    """Recognise a field. Returns it with the map from its strip to the frame, or None if blank."""
    if span.ink is None:
        return None
    registration = label.layout.registration
    to_upright = turning(-spec.turns) @ label.golden.to_label
    ink, taught, room = (mapped(to_upright, box) for box in (span.ink, span.taught, span.room))
    to_frame = registration.to_frame @ turning(spec.turns)
    height = ink.height if spec.room else spec.height
    line = ink._replace(bottom=ink.top + height)
    strip = cut_strip(
        registration.frame,
        to_frame,
        line,
        1.5 * height,
        _DRIFT * height,
        spec.inverse,
        room if spec.room else room.grown(0, 2 * height),
    )
    found, expected = (mapped(np.linalg.inv(strip.to_label), box) for box in (ink, taught))
    runs = [
        run for run in strip.runs + strip.blots if run.end > found.left and run.start < found.right
    ]
    if not runs:
        return None
    columns = Run(min(run.start for run in runs), max(run.end for run in runs))
    taught_columns = Run(round(expected.left), round(expected.right))
    return recognise(strip, columns, taught_columns, spec, models), to_frame @ strip.to_label


def recognise(strip: Strip, span: Run, taught: Run, spec: FieldSpec, models: Models) -> SeenField:
    if spec.format.type == "text":
        return read_text(strip, span, taught, spec, models)
    plain = read_plainly(strip, span, taught, spec, models)
    return plain or read_with_care(strip, span, taught, spec, models)


def reading_of(field: SeenField, frame: Pyramid, to_frame: Matrix) -> FieldReading:
    """Check a recognised field."""
    corners = frame.corners(to_frame, field.strip.box_of(field.span))
    findings = check_field(field)
    flaws = findings if field.is_damaged else field.doubts + findings
    if not frame.through(None).shows(corners):
        flaws.append(Flaw(code=Code.CLIPPED, detail="it is partly outside the picture"))
    return FieldReading(
        value=field.read.value,
        text=text_of(field.read.characters),
        raw=field.read.raw,
        confidence=round(field.read.confidence, 4),
        margin=round(field.read.margin, 4),
        contrast=round(field.contrast, 3),
        damage=round(field.damage.score, 6),
        spacing=round(spacing(field), 2),
        character_height_px=round(side_lengths(np.array(corners))[1], 1),
        corners=corners,
        flaws=tuple(dict.fromkeys(flaws)),
    )


def _read(label: SeenLabel, span: Span, models: Models) -> FieldReading:
    registration = label.layout.registration
    assert isinstance(span.slot.part, FieldSpec)
    seen = _seen(label, span.slot.part, span, models)
    if seen is None:
        missing = Flaw(code=Code.MISSING_FIELD, detail="nothing is printed in its place")
        return FieldReading(
            corners=registration.corners(label.golden.on_label(span.taught)), flaws=(missing,)
        )
    field, to_frame = seen
    field = held_to_taught(field, registration.template, models)
    return reading_of(field, registration.frame, to_frame)
