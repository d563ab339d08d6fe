"""What one photo says about print that is no field: which of it may change."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from rapidfuzz import fuzz

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Box
from edge_app.label.dates import candidate_patterns
from edge_app.label.formats import UNIT, pitches_in
from edge_app.label.recipe import Recipe, Zone
from edge_app.naming.review import Tagged
from edge_app.naming.untaught_image_branch import find_captions, headed_spans
from edge_app.reader.lines import Line, Word
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.register.golden import on_one_row
from edge_app.teaching.request import is_day_and_month

_PATTERNS = (
    (
        "it looks like a time",
        r"(?<![0-9:])((?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9])?)(?![0-9:])",
    ),
    ("it looks like an order number", r"(?i:order|订单)[^0-9,]{0,8}?([0-9][-0-9]{3,})"),
    (
        "it looks like the number of an operator, a station or a shift",
        r"(?i)^(?:op|operator|stn|station|shift|工号|班次)\W?([0-9]{1,5})$",
    ),
)
_MEASURED = r"(?i)[0-9]+[.,][0-9]+(?=kg|[l1i]b|千克|公斤)|(?<![0-9.,])[0-9]{1,3}(?=pcs?|件)"
_LIKE_A_VALUE = (
    r"(?P<date>\b[0-9]{1,4}[-/. ]?(?:[0-9]{1,2}[-/.]|[A-Za-z]{3}\b[-/. ]?)[0-9]{0,4}\b)"
    rf"|[0-9]+(?:[.,][0-9]+)? ?{UNIT}(?![A-Za-z])|\b[A-Z]{{0,3}}[0-9]{{5,}}\b"
)
_LEAST_SPELLED = 6
_SHORTER = 1.4
"""In pitches. A number may lose a digit from one carton to the next, but not two."""

Symbols = Mapping[str, tuple[BarcodeReading, Box]]
"""Each barcode with its place, by its name in the recipe."""


def variable_zone(word: Word, why: str, is_whole_value: bool = False) -> Zone:
    """Words may be of any length, and push their row further than a number can."""
    box, least = word.box, 0
    if is_whole_value:
        least = max(1, round(box.width * (0.95 - _SHORTER / pitches_in(word.text))))
    elif 2 * sum(map(str.isdigit, word.text)) >= len(word.text):
        least = 1
    return Zone(kind="variable", box=box.rounded(), text=word.text, why=why, least_width_px=least)


def evident_zones(tagged: Tagged, barcodes: Symbols, taken: Sequence[Box]) -> list[Zone]:
    """A barcode's text lines, and values that are evidently the carton's own."""
    zones: list[Zone] = []
    for zone in (*_candidates(tagged, barcodes), *_beside_values(tagged.lines, taken)):
        if not any(overlaps(zone.box, box) for box in (*taken, *(each.box for each in zones))):
            zones.append(zone)
    return zones


def overlaps(first: Box, second: Box) -> bool:
    shares = first.overlap_x(second) / min(first.width, second.width)
    return min(shares, first.overlap_y(second) / min(first.height, second.height)) > 0.4


def _candidates(tagged: Tagged, barcodes: Symbols) -> Iterator[Zone]:
    for line in tagged.lines:
        for name in sorted(
            barcodes, key=lambda n: math.dist(barcodes[n][1].centre, line.box.centre)
        ):
            if word := _spelled_out(line, *barcodes[name]):
                zone = variable_zone(word, "it is a barcode's text")
                yield zone.model_copy(update={"reads": "barcode", "barcode": name})
    for line in tagged.lines:
        for why, pattern in _PATTERNS:
            for match in re.finditer(pattern, line.packed):
                yield variable_zone(line.part(*match.span(1)), why, len(match[1]) > 3)
        if _is_a_rough_time(line):
            yield variable_zone(Word(line.text, line.box), "it looks like a time", True)
    headed = headed_spans(tagged.page, list(find_captions(tagged.page)))
    captioned = {index for span in headed for index in span.tokens}
    for span in tagged.spans:
        first, last = (tagged.page.tokens[span.tokens[end]] for end in (0, -1))
        kind, text = tagged.types[span.name], tagged.page.text(span.tokens)
        # A house number or a postcode looks like a batch, so a caption must say so too.
        is_evident = (
            bool(candidate_patterns(text))
            if kind == "date"
            else not captioned.isdisjoint(span.tokens)
        )
        # Another product code is another product.
        may_vary = kind != "text" and span.name != "product_code"
        if may_vary and is_evident and first.line == last.line:
            word = tagged.lines[first.line].part(first.start, last.start + len(last.text))
            why = f"it looks like the {span.name.replace('_', ' ')}"
            yield variable_zone(word, why, is_whole_value=kind != "integer" and len(text) > 3)


def _is_a_rough_time(line: Line) -> bool:
    """A tiny colon is read as another mark or as none, and still takes room."""
    if not re.fullmatch("([01][0-9]|2[0-3])[-.;·]?[0-5][0-9]", line.packed):
        return False
    a, b, *_, c, d = (cell.centre[0] for cell in line.cells)
    return c - b > 1.4 * max(b - a, d - c)


def _beside_values(lines: Sequence[Line], values: Sequence[Box]) -> Iterator[Zone]:
    """A weight with decimals, or a count, on the row of a value was printed along with it."""
    for line in lines:
        for match in re.finditer(_MEASURED, line.packed):
            word = line.part(*match.span())
            if any(on_one_row(word.box, box) for box in values):
                is_weight = not word.text.isdigit()
                why = "it looks like a weight" if is_weight else "it looks like a count"
                yield variable_zone(word, why, is_whole_value=is_weight)


def left_fixed(lines: Sequence[Line], recipe: Recipe) -> list[str]:
    """Fixed print that looks like a date, count, weight or serial, and that nobody chose to fix."""
    taken = [*(box for spec in recipe.fields.values() for box in spec.boxes)]
    taken += [*(zone.box for zone in recipe.zones), *(e.box for e in recipe.barcodes.values())]
    found = []
    for line in lines:
        for match in re.finditer(_LIKE_A_VALUE, line.text):
            start, end = (len(line.text[:at].replace(" ", "")) for at in match.span())
            word = line.part(start, end)
            is_a_date = is_day_and_month(match[0]) or candidate_patterns(match[0])
            if (is_a_date or not match["date"]) and not any(overlaps(word.box, b) for b in taken):
                found.append(match[0])
    return list(dict.fromkeys(found))


def _spelled_out(line: Line, barcode: BarcodeReading, box: Box) -> Word | None:
    """A line with a symbol's AIs in brackets, or the part of one beside it with its content."""
    printed, content = loosely(line.packed), loosely(barcode.text)
    gaps = -box.overlap_x(line.box), -box.overlap_y(line.box)
    is_next = min(gaps) < 0 and max(gaps) < 2.5 * line.box.height
    is_long = is_next and gaps[0] < 0 and barcode.is_gs1 and box.width > 2 * box.height
    if is_next and not is_long and fuzz.ratio(printed, content) >= 80:
        return Word(line.text, line.box)
    starts = tuple(re.findall(r"\([0-9]{2,4}\)", barcode.text) if barcode.is_gs1 else ())
    if not is_long and line.packed.startswith(starts):
        return Word(line.text, line.box)
    match = fuzz.partial_ratio_alignment(printed, content, score_cutoff=75)
    if (
        match is None
        or min(len(printed), len(content)) < _LEAST_SPELLED
        or len(printed) != len(line.packed)
    ):
        return None
    word = line.part(match.src_start, match.src_end)
    if is_long:
        # Such a line is long and tiny, and the detector may find only a part of it.
        left, right = min(box.left, line.box.left), max(box.right, line.box.right)
        return Word(line.text, line.box._replace(left=left, right=right))
    if re.match(r"\(?[0-9]{2,4}\)", line.packed):
        return Word(line.text, line.box)
    return word if is_next else None
