"""Finding, decoding and grading the symbols of a flat label."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, product

import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat

from edge_app.label.barcodes import BarcodeReading, BarcodeSpec, Marking, Quality, syntax_of
from edge_app.label.base import Box
from edge_app.reader.barcodes.attempts import TRANSPOSE, Decoded, attempts, is_linear
from edge_app.reader.barcodes.linear import grade_linear, quiet_modules
from edge_app.reader.barcodes.matrix import grade_matrix, grade_stacked
from edge_app.reader.geometry import Matrix, Pyramid, bounds, corners_of, project, side_lengths

_ENOUGH_SCANNED = 0.2
_HEIGHT_SLACK_MODULES = 4
_ON_A_GRID = (BarcodeFormat.DataMatrix, BarcodeFormat.QRCode, BarcodeFormat.Aztec)
# Of a symbol that is not known yet: in the camera's pixels, and as a share of the label's length.
_FINEST_MODULE_PX = 2.5
_FINEST_MODULE_SHARE = 1 / 400
# The formats to look for, how they are made, and their modules to try, in those finest ones.
_SEARCHES = (
    (BarcodeFormat.AllLinear, Marking(), (1, 3)),
    (BarcodeFormat.AllLinear, Marking(ladder=True), (1, 3)),
    (BarcodeFormat.All, Marking(), (1.5, 4)),
    (BarcodeFormat.AllMatrix, Marking(dotted=True), (2, 3.5, 6)),
)


def read_taught(
    frame: Pyramid, to_frame: Matrix, label: Box, specs: Mapping[str, BarcodeSpec]
) -> list[BarcodeReading]:
    """The taught symbols by name, and with no name any other that turned up beside them."""
    readings = []
    for name, spec in specs.items():
        found: list[Decoded] = []
        for decoded in _taught_attempts(frame, to_frame, label, spec):
            found += [
                each
                for each in decoded
                if label.contains(each.box.centre) and _nearest_taught(each, specs) == name
            ]
            if sum(map(_scanned, found)) > _ENOUGH_SCANNED * spec.box.width * spec.box.height:
                break
        symbols = _most_scanned(found)
        symbols.sort(key=lambda each: math.dist(each.box.centre, spec.box.centre))
        readings += [
            _reading(frame, to_frame, each, name, spec.box).as_taught(spec) for each in symbols[:1]
        ]
        readings += [_reading(frame, to_frame, each) for each in symbols[1:] if _is_sure(each)]
    return readings


def _taught_attempts(
    frame: Pyramid, to_frame: Matrix, label: Box, spec: BarcodeSpec
) -> Iterator[list[Decoded]]:
    """Near its place, loosely, as longer content makes a wider symbol; then once on the whole
    label, as an optional line may have moved it."""
    box, marking = spec.box, spec.marking
    format = BarcodeFormat.__members__.get(spec.symbology, BarcodeFormat.All)
    rim = 0.05 * max(label.width, label.height)
    near, label = box.grown(0.25 * box.width + rim, 0.25 * box.height + rim), label.grown(rim, rim)
    near = Box(*np.maximum(near, label)[:2], *np.minimum(near, label)[2:])
    markings, module = [marking], _finest_module(to_frame, label)
    if marking.modules:
        module = max(module / 4, (box.height if marking.ladder else box.width) / marking.modules)
    else:
        markings += [Marking(ladder=True)] if is_linear(format) else []
    for each in markings:
        yield from attempts(frame, to_frame, near, format, each, module)
        yield next(attempts(frame, to_frame, label, format, each, module))


def _nearest_taught(decoded: Decoded, specs: Mapping[str, BarcodeSpec]) -> str | None:
    distances = {
        name: math.dist(decoded.box.centre, spec.box.centre)
        for name, spec in specs.items()
        if spec.symbology == decoded.symbol.format.name
    }
    return min(distances, key=distances.__getitem__, default=None)


def read_all(
    frame: Pyramid, to_frame: Matrix, region: Box, quick: bool = False
) -> list[BarcodeReading]:
    """Every symbol in the region, however it is made. This is far slower than `read_taught`.
    A `quick` search is for one plainly printed symbol."""
    rim, module = 0.05 * max(region.width, region.height), _finest_module(to_frame, region)
    around = region.grown(rim, rim)
    found: list[Decoded] = []
    for (format, plain, sizes), inverse in product(_SEARCHES, (False, True)):
        if quick and (found or inverse or plain.dotted):
            continue
        marking = plain.model_copy(update={"inverse": inverse})
        for size in sizes:
            found += [
                each
                for each in chain(
                    *attempts(frame, to_frame, around, format, marking, size * module)
                )
                if region.contains(each.box.centre)
                and is_linear(format) == is_linear(each.symbol.format)
                and _is_sure(each)
            ]
    symbols = sorted(_most_scanned(found), key=lambda each: -each.box.width * each.box.height)
    return [_reading(frame, to_frame, each) for each in symbols]


def place_of(barcode: BarcodeReading, to_frame: Matrix) -> Box:
    """Where a symbol lies on the flat label."""
    return bounds(project(np.linalg.inv(to_frame), barcode.corners or []))


def _finest_module(to_frame: Matrix, label: Box) -> float:
    native = side_lengths(project(to_frame, label.corners))[0] / label.width
    return max(_FINEST_MODULE_PX / native, _FINEST_MODULE_SHARE * max(label.width, label.height))


def _scanned(decoded: Decoded) -> float:
    lines = bounds(decoded.quad)
    return lines.width * lines.height


def _is_sure(decoded: Decoded) -> bool:
    """A scan line or two through text can satisfy one check digit. Code 128's check is stronger."""
    lines = bounds(decoded.quad)
    is_thin = min(lines.width, lines.height) < 4 * decoded.module
    return not is_thin or decoded.symbol.format == BarcodeFormat.Code128


def _most_scanned(found: list[Decoded]) -> list[Decoded]:
    """One reading a place. On a blurred symbol a few scan lines can misread with a good checksum,
    so the content that most of the symbol gave wins, and of that the plainest attempt."""
    scanned: Counter[bytes] = Counter()
    for each in found:
        scanned[each.symbol.bytes] += round(_scanned(each))
    kept: list[Decoded] = []
    for each in sorted(found, key=lambda each: (-scanned[each.symbol.bytes], each.marking.dotted)):
        box = each.box
        if not any(o.box.contains(box.centre) or box.contains(o.box.centre) for o in kept):
            kept.append(each)
    return kept


def _reading(
    frame: Pyramid,
    to_frame: Matrix,
    decoded: Decoded,
    name: str | None = None,
    taught: Box | None = None,
) -> BarcodeReading:
    symbol, box = decoded.symbol, decoded.box
    quality, raw = _graded(frame, to_frame, decoded, taught), symbol.bytes.decode("latin-1")
    corners = corners_of(to_frame, box)
    span_px = side_lengths(corners)[decoded.marking.ladder]
    modules = round(span_px / quality.px_per_module) if quality.px_per_module else None
    return BarcodeReading(
        symbology=symbol.format.name,
        raw=raw,
        text=symbol.text,
        decoded=decoded.declared,
        is_gs1=symbol.content_type == zxingcpp.ContentType.GS1,
        syntax=syntax_of(symbol.format.name, raw),
        name=name,
        corners=corners,
        marking=decoded.marking.model_copy(update={"modules": modules}),
        quality=quality,
    )


def _graded(frame: Pyramid, to_frame: Matrix, decoded: Decoded, taught: Box | None) -> Quality:
    symbol, marking, bars = decoded.symbol, decoded.marking, decoded.bars
    if bars:
        turn = TRANSPOSE if marking.ladder else np.eye(3)
        seen, due = (bounds(project(turn, b.corners)) for b in (decoded.box, taught or decoded.box))
        # Bars that a smear or a tear has shortened are scanned over their taught height.
        lost = max(0, due.height - seen.height - _HEIGHT_SLACK_MODULES * decoded.module)
        above = min(lost, max(0, seen.top - due.top))
        bars = bars._replace(top=bars.top - above, bottom=bars.bottom + lost - above)
        if (decoded.quad[0] > decoded.quad[1])[int(marking.ladder)]:
            turn, bars = turn @ np.diag([-1, 1, 1]), bars.moved(-bars.left - bars.right, 0)
        family, quiet = symbol.symbology.name, quiet_modules(symbol.format.name, symbol.text)
        quality = grade_linear(
            frame, to_frame @ turn, bars, decoded.module, family, quiet, marking.inverse
        )
        # No fault of the picture excuses that.
        return quality.model_copy(update={"caveat": None}) if lost > bars.height / 2 else quality
    extra = symbol.extra if isinstance(symbol.extra, dict) else {}
    if symbol.symbology not in _ON_A_GRID:
        return grade_stacked(frame.sample(to_frame, decoded.box), extra)
    shape = symbol.to_image(add_quiet_zones=False).shape[:2]
    return grade_matrix(frame, to_frame, decoded.quad, shape, symbol.format.name, marking, extra)
