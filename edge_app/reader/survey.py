"""Everything on a photo of a label that has not been taught yet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Box, Corners, Image
from edge_app.label.reading import Flaw
from edge_app.reader.barcodes.decode import place_of, read_all
from edge_app.reader.barcodes.lookalikes import symbol_like
from edge_app.reader.geometry import (
    Matrix,
    Points,
    Pyramid,
    bounds,
    box_to_quad,
    crop,
    mapped,
    project,
    scaling,
    shifting,
    side_lengths,
    turning,
    whole,
)
from edge_app.reader.images import has_colour, to_grey
from edge_app.reader.ink import printed_ink, spread
from edge_app.reader.lens import through_lens
from edge_app.reader.lines import Line, find_lines, recognised
from edge_app.reader.locate.items import parts_in_view
from edge_app.reader.locate.outlines import Scene, overlap
from edge_app.reader.locate.straighten import flatten_print, reading_direction
from edge_app.reader.models import Models

_FLAT_SIDE_PX = (800, 1600)
_OUTLINE_SEARCH_PX = 640
_FRAME_SEARCH_PX = 1280
_LINE_SEARCH_PX = 1280
# Print fills a label. A bright patch with print on a small part of it is the carton's side.
_LEAST_PRINTED_SHARE = 0.35
_MOST_TILT = 0.03
_LEAST_TAPER = 0.7
_OVERHANG = 0.01
"""Of the photo's size: how far blank stock round the print may lie outside it."""
_SCRAP = 3
_MOSTLY_LIGHT_PRINT = 0.6
_MARK_TEXT_PX = 10


@dataclass(frozen=True)
class Survey:
    photo: Image
    frame: Pyramid
    """The photo in grey, through the lens, and in the negative if the stock is dark."""
    flat: Image
    to_photo: Matrix
    has_edge: bool
    dark_stock: bool
    lines: list[Line]
    barcodes: list[BarcodeReading]
    """Their corners are in the photo's pixels; all else is in the flat picture's."""
    flaws: tuple[Flaw, ...] = ()
    is_partial: bool = False
    """The item runs out of the photo, and this is a part of it that is wholly in view."""

    @property
    def reference(self) -> Image:
        """The flat label as the photo shows it, in colour if that has any."""
        picture = self.photo if has_colour(self.photo) else to_grey(self.photo)
        return Pyramid(picture, self.frame.warp).sample(self.to_photo, whole(self.flat), cubic=True)

    @property
    def barcode_boxes(self) -> list[Box]:
        return [place_of(barcode, self.to_photo) for barcode in self.barcodes]


class _Plane(NamedTuple):
    to_photo: Matrix
    extent: Box
    has_edge: bool
    is_partial: bool = False


def surveys(photo: Image, models: Models, outline: Corners | None = None) -> Iterator[Survey]:
    """Each part of the photo that may be the label, the likeliest first; or the `outline` given."""
    grey, picture = through_lens(photo, models.lens)

    def seen_as(is_dark: bool) -> Iterator[Survey]:
        frame, small = (grey.inverted(), cv2.bitwise_not(picture)) if is_dark else (grey, picture)
        planes = [_outlined(small, outline)] if outline else _planes(small, frame, models)
        for to_photo, extent, has_edge, is_partial in planes:
            flat, to_photo = _flattened(frame, to_photo, extent)
            if lines := _lines(frame, to_photo, flat, models):
                barcodes = read_all(grey, to_photo, whole(flat))
                yield Survey(
                    photo, frame, flat, to_photo, has_edge, is_dark, lines, barcodes, (), is_partial
                )

    for found in seen_as(False):
        is_light = [line.inverse for line in found.lines for _ in line.characters]
        if np.mean(is_light) > _MOSTLY_LIGHT_PRINT:
            yield from seen_as(True)
        yield found


def turned(survey: Survey, turns: int, models: Models) -> Survey:
    """The same label, seen so that print turned clockwise by so many quarters is upright."""
    if not turns:
        return survey
    upright = mapped(turning(-turns), whole(survey.flat))
    to_photo = survey.to_photo @ turning(turns) @ shifting(upright.left, upright.top)
    flat = np.ascontiguousarray(np.rot90(survey.flat, turns))
    return replace(
        survey, flat=flat, to_photo=to_photo, lines=_lines(survey.frame, to_photo, flat, models)
    )


def _outlined(photo: Image, outline: Corners) -> _Plane:
    extent, corners = Box(0, 0, *side_lengths(outline)), np.array(outline)
    scene = Scene(photo)
    # A stock's own outline is not found where it is tiny, or on a bottle nearly as pale.
    is_stock = any(overlap(corners, stock) > 0.9 for stock in scene.stock())
    has_edge = is_stock or scene.has_four_edges(corners, 0.12)
    return _Plane(box_to_quad(extent, corners), extent, has_edge)


def _planes(photo: Image, grey: Pyramid, models: Models) -> Iterator[_Plane]:
    """Upright views that may be the label: its stock if it has any, then all print in the photo."""
    scene, labels, every_line = Scene(photo, parts_touching=True), [], []
    for outline in scene.stock()[:6]:
        extent = Box(0, 0, *side_lengths(outline))
        picture = grey.sample(box_to_quad(extent, outline), extent, _LINE_SEARCH_PX / max(extent))
        lines = models.detector.find(picture, _OUTLINE_SEARCH_PX)
        printed = (
            bounds([*lines, *(np.array(box.corners) for box in symbol_like(picture))])
            if lines
            else Box(0, 0, 0, 0)
        )
        is_filled = printed.width * printed.height > _LEAST_PRINTED_SHARE * picture.size
        if is_filled and _is_square_to_its_outline(lines) and not _is_lopsided(outline):
            labels.append((outline, picture, lines))
            every_line += [project(box_to_quad(whole(picture), outline), line) for line in lines]
    labels.sort(
        key=lambda label: (
            _cuts_print(label[0], every_line),
            not scene.has_four_edges(label[0]),
            -_worth(label[0], label[2]),
        )
    )
    for outline, picture, lines in labels[:2]:
        x, y = reading_direction(picture, lines, models)
        corners = np.roll(outline, -round(np.arctan2(y, x) / (np.pi / 2)), axis=0)
        extent = Box(0, 0, *side_lengths(corners))
        yield _Plane(box_to_quad(extent, corners), extent, True)

    yield from _planes_of_print(grey, models)


def _planes_of_print(grey: Pyramid, models: Models) -> Iterator[_Plane]:
    zoom = min(2.0, 2 * _FRAME_SEARCH_PX / max(whole(grey.image)))
    picture = grey.sample(np.eye(3), whole(grey.image), zoom)
    lines = _legible(picture, models.detector.find(picture, _FRAME_SEARCH_PX), models)
    if not lines:
        return
    to_picture, text = flatten_print(picture, lines, reading_direction(picture, lines, models))
    to_photo, reach = scaling(1 / zoom) @ to_picture, max(text.width, text.height) / 2
    barcodes = read_all(grey, to_photo, text.grown(reach, reach))
    symbols = [place_of(each, to_photo) for each in barcodes]
    boxes = [text, *(box.grown(reach / 12, reach / 12) for box in symbols)]
    printed = bounds([box.corners for box in boxes])
    if grey.shows(project(to_photo, printed.corners), _OVERHANG):
        height = median(side_lengths(line)[1] for line in lines)
        yield _Plane(to_photo, _with_marks(grey, to_photo, printed, height), False)
        return

    def shows(box: Box) -> bool:
        return grey.shows(project(to_photo, box.corners))

    flat = [bounds(project(np.linalg.inv(to_picture), line)) for line in lines]
    for part in parts_in_view(flat, symbols, shows):
        yield _Plane(to_photo, part, False, is_partial=True)


def _is_square_to_its_outline(lines: list[Points]) -> bool:
    """If it is not, a sticker or a hand has bent the outline, and the print is the better guide."""
    sides = np.abs([line[1] - line[0] for line in lines])
    # Long lines count the most, as the scraps that dotted print is detected in lie at any angle.
    along, across = sides.max(axis=1), sides.min(axis=1)
    return bool(across @ along < _MOST_TILT * along @ along)


def _is_lopsided(outline: Points) -> bool:
    """No camera makes one side of a label so much shorter than the opposite one. Glare does."""
    sides = np.linalg.norm(outline - np.roll(outline, 1, axis=0), axis=1)
    return bool((sides < _LEAST_TAPER * np.roll(sides, 2)).any())


def _cuts_print(outline: Points, lines: list[Points]) -> bool:
    """Shade can give an outline that runs across the label, through its lines."""
    corners = outline.astype(np.float32)

    def is_cut(line: Points) -> bool:
        ends = ((line[0] + line[3]) / 2, (line[1] + line[2]) / 2)
        depths = [cv2.pointPolygonTest(corners, tuple(end), True) for end in ends]
        return min(max(depths), -min(depths)) > side_lengths(line)[1]

    return sum(map(is_cut, lines)) > 1


def _worth(outline: Points, lines: list[Points]) -> float:
    """More print is better, and so is a tighter outline round the same print."""
    return float(len(lines) / cv2.contourArea(outline.astype(np.float32)) ** 0.25)


def _legible(picture: Image, lines: list[Points], models: Models) -> list[Points]:
    """Without the rollers and rivets that the detector takes for text."""
    source = Pyramid(picture)

    def is_text(line: Points) -> bool:
        box = Box(0, 0, *side_lengths(line))
        patch = source.sample(box_to_quad(box, line), box, 48 / box.height)
        readings = (models.recognizer.read(p) for p in (patch, cv2.rotate(patch, cv2.ROTATE_180)))
        return any(sum(g.confidence > 0.9 for g in glyphs) >= 2 for glyphs in readings)

    return [line for line in lines if is_text(line)]


def _with_marks(grey: Pyramid, to_photo: Matrix, extent: Box, text_height: float) -> Box:
    """Rules and logos beside the text are the label's too, unless they run far out of it."""
    reach = max(extent.width, extent.height) / 3
    around, zoom = extent.grown(reach, reach), _MARK_TEXT_PX / text_height
    ink = printed_ink(grey.sample(to_photo, around, zoom), _MARK_TEXT_PX)[0]
    text = extent.moved(-around.left, -around.top).scaled(zoom)
    crowds = spread(
        (ink > np.percentile(crop(ink, text), 99) / 2).astype(np.uint8), 3 * _MARK_TEXT_PX
    )
    boxes = [
        Box(x, y, x + w, y + h)
        for x, y, w, h, _ in cv2.connectedComponentsWithStats(crowds)[2][1:].tolist()
    ]
    inner = whole(ink).grown(-1, -1)
    near = [
        b
        for b in boxes
        if min(b.overlap_x(text), b.overlap_y(text)) > 0 and all(map(inner.contains, b.corners))
    ]
    marks = [box.grown(-_MARK_TEXT_PX / 2, -_MARK_TEXT_PX / 2) for box in near]
    return bounds([box.corners for box in (text, *marks)]).scaled(1 / zoom).moved(*around[:2])


def _flattened(grey: Pyramid, to_photo: Matrix, extent: Box) -> tuple[Image, Matrix]:
    native_side = max(side_lengths(project(to_photo, extent.corners)))
    zoom = float(np.clip(native_side, *_FLAT_SIDE_PX)) / max(extent.width, extent.height)
    flat = grey.sample(to_photo, extent, zoom, cubic=True)
    return flat, to_photo @ shifting(extent.left, extent.top) @ scaling(1 / zoom)


def _lines(grey: Pyramid, to_photo: Matrix, flat: Image, models: Models) -> list[Line]:
    side_px = min(_LINE_SEARCH_PX, max(flat.shape))
    lines = recognised(find_lines(grey, to_photo, whole(flat), side_px, models), models)
    # Sparse dots are missed, or detected as scraps, and run together only in a smaller picture.
    coarser = find_lines(grey, to_photo, whole(flat), side_px // 2, models)
    if lines and median(len(line.characters) for line in lines) <= _SCRAP:
        return max(lines, recognised(coarser, models), key=_sure_characters)
    # Or only some of the print is dotted.
    for coarse in coarser:
        met = [line for line in lines if coarse.box.grown(0, -line.box.height / 4).meets(line.box)]
        is_covered = any(line.box.overlap_x(coarse.box) > 0.9 * coarse.box.width for line in met)
        if not is_covered and _sure_characters([coarse]) >= _sure_characters(met) + _SCRAP:
            lines = [*(line for line in lines if line not in met), coarse]
    return sorted(lines, key=lambda line: (line.box.top, line.box.left))


def _sure_characters(lines: list[Line]) -> int:
    return sum(character.glyph.confidence > 0.9 for line in lines for character in line.characters)
