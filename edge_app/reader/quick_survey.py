"""Everything on a label that has no recipe, fast enough for the line: one detection a view, and
barcodes sought only where there is ink that no text accounts for."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, median

import cv2
import numpy as np

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Box, Image
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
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
    whole,
)
from edge_app.reader.ink import darkness
from edge_app.reader.lens import through_lens
from edge_app.reader.lines import Line, lines_of, recognised
from edge_app.reader.locate.emptiness import is_empty
from edge_app.reader.locate.outlines import Scene, overlap
from edge_app.reader.locate.straighten import flatten_print, reading_direction
from edge_app.reader.models import Models
from edge_app.reader.register.docunet import NETWORK, departure, guess_bend
from edge_app.reader.survey import Survey

# The detector's time and memory go by the pixels: 50 ms for the first, 160 MB for the second.
_USUAL_PIXELS, _MOST_PIXELS = 300_000, 700_000
_LONGEST_DETECTED_PX = 1280
_SMALL_LINE_PX = 14
"""With a quarter of the lines under this, as the detector sees them, it may have missed some."""
_FLAT_SIDE_PX = (800, 1400)
_VOTERS, _VOTER_HEIGHTS = 5, 5
_MOST_TILT = 0.03
_BENT = 0.007
"""Of the label's size. DocUNet sees less than this on a flat label."""
_APART_HEIGHTS = 5
_LEAST_LINES, _LEAST_LETTERS = 4, 4
_LEGIBLE = 0.8
_BLOCK_TEXT_PX = 6
_SYMBOL_INK = 0.16

_TWO_LABELS = Flaw(code=Code.TWO_LABELS, detail="more than one whole label is in view")
_PARTLY_IN_VIEW = Flaw(code=Code.NO_LABEL, detail="the only label is partly outside the picture")


def quick_surveys(photo: Image, models: Models) -> Iterator[Survey]:
    """The label's stock if it has any, and then the largest group of print in the picture."""
    frame, picture = through_lens(photo, models.lens)
    scene = Scene(picture)
    stock = [(scene.ink_inside(each), each) for each in scene.stock() if scene.has_four_edges(each)]
    stock.sort(key=lambda pair: -pair[0] / cv2.contourArea(pair[1].astype(np.float32)) ** 0.25)
    for outline in [each for _, each in stock[:1]] or _rough_outlines(scene, frame):
        extent = Box(0, 0, *side_lengths(outline))
        bend = guess_bend(frame, box_to_quad(extent, outline), extent, models.own(NETWORK))
        ink = scene.ink_inside(outline)
        flaws = [_TWO_LABELS] * any(3 * more > ink and not overlap(outline, o) for more, o in stock)
        if departure(bend, extent) > _BENT:
            found = _on_stock(photo, frame.through(bend), bend.to_frame, extent, flaws, models)
        elif stock:
            found = _on_stock(photo, frame, box_to_quad(extent, outline), extent, flaws, models)
        else:
            found = None
        if found:
            yield found
    if not is_empty(picture) and (found := _anywhere(photo, frame, models)):
        yield found


def _rough_outlines(scene: Scene, frame: Pyramid) -> list[Points]:
    """A bent label has no straight edges, but a box round it is enough for DocUNet."""
    broken = scene.broken_stock()
    return [broken] if broken is not None and frame.shows(broken) else []


def _on_stock(
    photo: Image, frame: Pyramid, to_photo: Matrix, extent: Box, flaws: list[Flaw], models: Models
) -> Survey | None:
    # The rim shows whether print runs on past the outline, which is then only an edge of shade.
    rim = 0.04 * max(extent)
    view, to_view = _sampled(frame, to_photo, extent.grown(rim, rim))
    # A camera that gives the label millions of pixels does so for its small, close lines.
    quads = _detected(view, extent.width * extent.height / 2.5, models)
    own = mapped(np.linalg.inv(to_view) @ to_photo, extent)
    quads = [quad for quad in quads if own.contains(tuple(quad.mean(axis=0)))]
    if not quads or any(_runs_out(bounds(quad), own) for quad in quads):
        return None
    direction = _direction(view, quads, models)
    sides = np.abs([quad[1] - quad[0] for quad in quads])
    if sides.min(axis=1).sum() < _MOST_TILT * sides.max(axis=1).sum():
        turns = round(math.atan2(direction[1], direction[0]) / (math.pi / 2))
        corners = np.roll(own.corners, -turns, axis=0)
        extent = Box(0, 0, *side_lengths(corners))
        upright = box_to_quad(extent, corners)
    else:
        upright, _ = flatten_print(view, quads, direction)
        extent = bounds(project(np.linalg.inv(upright), own.corners))
    lines = [project(to_view, quad) for quad in quads]
    return _surveyed(photo, frame, to_view @ upright, extent, lines, True, flaws, models)


def _runs_out(line: Box, stock: Box) -> bool:
    slack = 0.7 * min(line.width, line.height)
    return not all(map(stock.grown(slack, slack).contains, line.corners))


def _anywhere(photo: Image, frame: Pyramid, models: Models) -> Survey | None:
    view, to_view = _sampled(frame, np.eye(3), whole(photo))
    tight = _groups(_detected(view, _MOST_PIXELS, models), view, _APART_HEIGHTS / 2)
    if not tight:
        return None
    # Print that the picture's border cuts may be the next carton's.
    inner = whole(view).grown(-4, -4)
    is_whole = [all(map(inner.contains, bounds(np.concatenate(g)).corners)) for g in tight]
    flaws = [] if is_whole[0] else [_PARTLY_IN_VIEW]
    kept = [
        q for group, is_in in zip(tight, is_whole, strict=True) if is_in or flaws for q in group
    ]
    in_view = _groups(kept, view, _APART_HEIGHTS)
    quads = in_view[0]
    flaws += [_TWO_LABELS] * (sum(len(g) >= max(_LEAST_LINES, len(quads) / 2) for g in in_view) > 1)
    upright, printed = flatten_print(view, quads, _direction(view, quads, models))
    # A barcode may stand beside the text.
    reach = max(printed.width, printed.height) / 3
    lines = [project(to_view, quad) for quad in quads]
    extent = printed.grown(reach, reach)
    if view.size < frame.image.size / 2:
        closer, to_closer = _sampled(frame, to_view @ upright, printed.grown(reach / 4, reach / 4))
        lines = [project(to_closer, quad) for quad in _detected(closer, _MOST_PIXELS, models)]
    return _surveyed(photo, frame, to_view @ upright, extent, lines, False, flaws, models)


def _sampled(frame: Pyramid, to_photo: Matrix, extent: Box) -> tuple[Image, Matrix]:
    """A picture of that part of the plane, and the map from its pixels to the photo's."""
    native_side = max(side_lengths(project(to_photo, extent.corners)))
    zoom = float(np.clip(native_side, *_FLAT_SIDE_PX)) / max(extent.width, extent.height)
    to_picture = to_photo @ shifting(extent.left, extent.top) @ scaling(1 / zoom)
    return frame.sample(to_photo, extent, zoom, cubic=True), to_picture


def _detected(view: Image, pixels: float, models: Models) -> list[Points]:
    side, pixels = max(view.shape), min(max(pixels, _USUAL_PIXELS), _MOST_PIXELS)
    zoom = min(math.sqrt(pixels / view.size), _LONGEST_DETECTED_PX / side)
    quads = models.detector.find(view, round(zoom * side))
    heights = [zoom * side_lengths(quad)[1] for quad in quads]
    if pixels < _MOST_PIXELS and heights and np.percentile(heights, 25) < _SMALL_LINE_PX:
        return _detected(view, _MOST_PIXELS, models)
    return quads


def _groups(quads: list[Points], view: Image, apart: float) -> list[list[Points]]:
    """Lines within `apart` heights of one another or of a barcode, the most first."""
    if not quads:
        return []
    height = median(side_lengths(quad)[1] for quad in quads)
    zoom = _BLOCK_TEXT_PX / height
    marked = _dense_ink(view, height, [])
    for quad in quads:
        cv2.fillConvexPoly(marked, (quad * zoom).round().astype(np.int32), (1,))
    reach = round(apart * _BLOCK_TEXT_PX)
    owners = cv2.connectedComponents(cv2.dilate(marked, np.ones((reach, reach), np.uint8)))[1]
    groups: dict[int, list[Points]] = {}
    for quad in quads:
        x, y = np.clip(quad.mean(axis=0) * zoom, 0, np.array(owners.shape[::-1]) - 1).astype(int)
        groups.setdefault(int(owners[y, x]), []).append(quad)
    return sorted(groups.values(), key=len, reverse=True)


def _direction(view: Image, quads: list[Points], models: Models) -> Points:
    """By the starts of a few long lines."""
    voters = []
    for a, b, c, d in sorted(quads, key=lambda quad: -side_lengths(quad)[0])[:_VOTERS]:
        width, height = side_lengths([a, b, c, d])
        share = min(1, _VOTER_HEIGHTS * height / width)
        voters.append(np.array([a, a + share * (b - a), d + share * (c - d), d]))
    return reading_direction(view, voters, models)


def _surveyed(
    photo: Image,
    frame: Pyramid,
    to_photo: Matrix,
    extent: Box,
    quads: Sequence[Points],
    has_edge: bool,
    flaws: list[Flaw],
    models: Models,
) -> Survey | None:
    """`quads` are the detected lines, in the photo's pixels."""
    flat, to_photo = _sampled(frame, to_photo, extent)
    boxes = (bounds(project(np.linalg.inv(to_photo), quad)) for quad in quads)
    on_flat = [np.array(line.corners) for box in boxes for line in _unstacked(flat, box)]
    lines = recognised(lines_of(frame, to_photo, flat, on_flat, models), models)
    if not lines:
        return None
    barcodes, unread = _barcodes(frame, to_photo, flat, lines, has_edge)
    # With no edge to go by, stripes that run out of the view are the belt's.
    inner = whole(flat).grown(-4, -4)
    for box in (box for box in unread if has_edge or all(map(inner.contains, box.corners))):
        corners = frame.corners(to_photo, box)
        flaws.append(
            Flaw(code=Code.BARCODE_UNREADABLE, detail="a barcode cannot be read", corners=corners)
        )
    return Survey(photo, frame, flat, to_photo, has_edge, False, lines, barcodes, tuple(flaws))


def _unstacked(flat: Image, box: Box) -> list[Box]:
    """Two lines with hardly a gap come in one box, where they show as two rows of small marks."""
    patch = crop(flat, box)
    if not patch.size:
        return []
    ink = cv2.threshold(patch, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    _, tops, _, heights, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T / len(patch)
    is_letter = heights > 0.22
    middles = (tops + heights / 2)[is_letter & (heights < 0.5)]
    upper, lower = middles[middles < 0.42], middles[middles > 0.58]
    if (
        min(len(upper), len(lower)) < _LEAST_LETTERS
        or len(upper) + len(lower) < 0.7 * is_letter.sum()
    ):
        return [box]
    border = box.top + box.height * float(np.median(upper) + np.median(lower)) / 2
    return [box._replace(bottom=border), box._replace(top=border)]


def _dense_ink(picture: Image, text_height: float, hidden: Sequence[Box]) -> Image:
    """A mask, in which text is `_BLOCK_TEXT_PX` high, of blocks of ink larger than text."""
    ink = darkness(picture, 1.5 * text_height)
    for box in hidden:
        crop(ink, box.grown(box.height / 8, box.height / 6))[:] = 0
    zoom = _BLOCK_TEXT_PX / text_height
    size = max(1, round(zoom * ink.shape[1])), max(1, round(zoom * ink.shape[0]))
    small = cv2.blur(cv2.resize(ink, size, interpolation=cv2.INTER_AREA), (_BLOCK_TEXT_PX,) * 2)
    dense = (small > _SYMBOL_INK * 255).astype(np.uint8)
    side = _BLOCK_TEXT_PX * 3 // 2
    return np.asarray(cv2.morphologyEx(dense, cv2.MORPH_OPEN, np.ones((side, side), np.uint8)))


def _barcodes(
    frame: Pyramid, to_photo: Matrix, flat: Image, lines: Sequence[Line], has_edge: bool
) -> tuple[list[BarcodeReading], list[Box]]:
    """Those that were read, and the places of those that could not be."""
    height = median(line.box.height for line in lines)
    text = [
        line.box
        for line in lines
        if len(line.characters) > 1
        and fmean(c.glyph.confidence for c in line.characters) > _LEGIBLE
    ]
    dense = _dense_ink(flat, height, text)
    # A streak may cut a symbol in two.
    dense = cv2.morphologyEx(dense, cv2.MORPH_CLOSE, np.ones((_BLOCK_TEXT_PX + 1,) * 2, np.uint8))
    stats = cv2.connectedComponentsWithStats(dense)[2][1:].tolist()
    blocks = [Box(x, y, x + w, y + h).scaled(height / _BLOCK_TEXT_PX) for x, y, w, h, _ in stats]
    near = bounds([line.box.corners for line in lines]).grown(*[_APART_HEIGHTS * height] * 2)
    blocks = [b for b in blocks if has_edge or min(b.overlap_x(near), b.overlap_y(near)) > 0]
    barcodes: list[BarcodeReading] = []
    symbols: list[Box] = []

    def is_read(box: Box) -> bool:
        places = (place_of(each, to_photo) for each in barcodes)
        shared = sum(max(0, p.overlap_x(box)) * max(0, p.overlap_y(box)) for p in places)
        return shared > box.width * box.height / 2

    def search(region: Box, quick: bool) -> None:
        found = read_all(frame, to_photo, region, quick)
        barcodes.extend([each for each in found if not is_read(place_of(each, to_photo))])

    for block in sorted(blocks, key=lambda box: -box.width * box.height):
        region = block.grown(1.5 * height + 0.04 * block.width, 1.5 * height + 0.04 * block.height)
        if not is_read(block):
            search(region, quick=True)
        if not is_read(block):
            symbols += symbol_like(flat, region)
    if not all(map(is_read, symbols)):
        search(whole(flat), quick=False)
    return barcodes, [box for box in dict.fromkeys(symbols) if not is_read(box)]
