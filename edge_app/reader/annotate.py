"""A frame with what was read drawn on it."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_app.label.base import Box, Corners, Image, View
from edge_app.label.inspection import Inspection
from edge_app.label.reasons import Code
from edge_app.reader.geometry import Pyramid

GOOD = (70, 140, 20)
BAD = (40, 40, 220)
NEUTRAL = (190, 110, 20)
_MAX_SIDE_PX = 1920
_FONT = cv2.FONT_HERSHEY_SIMPLEX

Colour = tuple[int, int, int]
Mark = tuple[Corners, str, Colour]


def annotate(frame: Image, inspection: Inspection, reference: Image | None = None) -> Image:
    """Draw the inspection on the frame. With the recipe's `reference`, the first faults are also
    shown beside the taught print."""
    picture = draw(frame, _marks(inspection), _legend(inspection))
    places = dict.fromkeys(
        (r.taught_box, r.corners) for r in inspection.reasons if r.taught_box and r.corners
    )
    pairs = [
        side_by_side(reference, box, frame, corners, picture.shape[1])
        for box, corners in list(places)[:3]
        if reference is not None
    ]
    return np.vstack([picture, *pairs])


def annotate_view(frame: Image, carton: Inspection, view: View) -> Image:
    """One view's labels, over the whole carton's verdict."""
    marks = [mark for each in carton.labels if each.view == view for mark in _marks(each, carton)]
    legend = [(carton.verdict.upper(), GOOD if carton.verdict == "pass" else BAD)]
    return draw(frame, marks, legend + [(each.message, BAD) for each in carton.reasons])


def _marks(label: Inspection, carton: Inspection | None = None) -> list[Mark]:
    """The fields of a label alone are numbered, as in its legend."""
    reading, at_fault = label.reading, {reason.field for reason in label.reasons}
    of_all = carton.reasons if carton else ()
    at_fault |= {each.field for each in of_all if each.code is Code.LABELS_DISAGREE}
    colour = GOOD if label.verdict == "pass" else BAD
    marks: list[Mark] = [(reading.corners, "", colour)] if reading.corners else []
    marks += [(code.corners, "", NEUTRAL) for code in reading.barcodes if code.corners]
    marks += [
        (field.corners, "" if carton else str(number), BAD if name in at_fault else GOOD)
        for number, (name, field) in enumerate(reading.fields.items(), 1)
        if field.corners
    ]
    return marks + [(e.corners, "", BAD) for e in label.reasons if e.corners and not e.field]


def _legend(label: Inspection) -> list[tuple[str, Colour]]:
    at_fault = {reason.field for reason in label.reasons}
    colour = GOOD if label.verdict == "pass" else BAD
    legend = [(f"{label.verdict.upper()}  {label.label_type or ''}", colour)]
    legend += [
        (f"{number}  {name}: {field.value or 'unread'}", BAD if name in at_fault else GOOD)
        for number, (name, field) in enumerate(label.fields.items(), 1)
    ]
    return legend + [(f"{each.code.value} {each.field or ''}", BAD) for each in label.reasons]


def side_by_side(reference: Image, taught: Box, frame: Image, seen: Corners, width: int) -> Image:
    """A place on the reference, on the left, and the same in the frame, with some margin."""
    size = width // 2, width // 6
    reach = max(1.3 * taught.width, 4 * taught.height, max(reference.shape) / 3)
    around = Box(*taught.centre, *taught.centre).grown(reach / 2, reach / 6)
    zoom = size[0] / reach
    # Four close corners give a wild perspective a little way from them.
    affine = np.linalg.lstsq(np.c_[taught.corners, np.ones(4)], np.array(seen), rcond=None)[0]
    halves = []
    for picture, to_picture, title in (
        (reference, np.eye(3), "taught"),
        (frame, np.vstack([affine.T, (0, 0, 1)]), "seen"),
    ):
        half = _in_colour(cv2.resize(Pyramid(picture).sample(to_picture, around, zoom), size))
        left, top, right, bottom = map(
            round, taught.moved(-around.left, -around.top).scaled(zoom).grown(6, 6)
        )
        cv2.rectangle(half, (left, top), (right, bottom), BAD if title == "seen" else GOOD, 2)
        half = cv2.copyMakeBorder(half[:, 4:-4], 28, 6, 4, 4, cv2.BORDER_CONSTANT, value=(245,) * 3)
        halves.append(cv2.putText(half, title, (12, 20), _FONT, 0.65, (60,) * 3, 1, cv2.LINE_AA))
    return np.pad(np.hstack(halves), ((0, 0), (0, width % 2), (0, 0)), "edge")


def _in_colour(image: Image) -> Image:
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def draw(image: Image, marks: Sequence[Mark], legend: Sequence[tuple[str, Colour]]) -> Image:
    """Outlines with short tags, and the legend below the picture, where it hides no print."""
    zoom = min(1.0, _MAX_SIDE_PX / max(image.shape[:2]))
    picture = _in_colour(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
    for corners, tag, colour in marks:
        outline = np.array(corners) * zoom
        outward = np.sign(outline - outline.mean(axis=0))
        points = np.round(outline + 3 * outward).astype(np.int32)
        cv2.polylines(picture, [points], True, colour, 2, cv2.LINE_AA)
        if tag:
            x, y = (int(value) for value in points[1])
            cv2.circle(picture, (x + 11, y), 10, colour, cv2.FILLED, cv2.LINE_AA)
            origin = (x + 11 - 4 * len(tag), y + 5)
            cv2.putText(picture, tag, origin, _FONT, 0.45, (255, 255, 255), 1, cv2.LINE_AA)
    panel = np.full((28 * len(legend) + 14, picture.shape[1], 3), 245, np.uint8)
    for row, (text, colour) in enumerate(legend, 1):
        cv2.putText(panel, text, (12, 28 * row), _FONT, 0.65, colour, 1, cv2.LINE_AA)
    return np.vstack([picture, panel])
