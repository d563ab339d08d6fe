"""Learning from another good photo which print varies, and which may be absent."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from rapidfuzz import fuzz

from edge_app.label.base import Box
from edge_app.label.reasons import Code
from edge_app.label.recipe import Recipe, Zone
from edge_app.reader.checks import fixed_print
from edge_app.reader.compare.planes import STEP_PX
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import Matrix, Pyramid, bounds, crop
from edge_app.reader.ink import Run, quantile
from edge_app.reader.lines import Line, Word, find_lines, recognised
from edge_app.reader.models import Models
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.ocr.strip import USUAL_FRAMING, cut_strip, text_of
from edge_app.reader.register.layout import STEADY, offset_at
from edge_app.teaching.zones import overlaps, variable_zone

_WHY = "it differs among the good photos"
_DETECTION_SIDE_PX = 960
_MOST_COLUMNS = 0.45
_SURE = 0.9


def changed_zones(label: SeenLabel, lines: Sequence[Line], models: Models) -> tuple[Zone, ...]:
    """The recipe's zones, with more for the taught `lines` that this label words otherwise.

    Ink that differs but reads the same is wear, and is left to a tolerance.
    """
    zones, recipe = list(label.recipe.zones), label.recipe
    hit = [f.taught_box for f in fixed_print.check(label) if f.taught_box]
    parts = (span.slot.part for span in label.spans if span.ink is None)
    absent = [part.box for part in parts if isinstance(part, Zone) and not part.optional]
    for line in lines:
        taken = [*label.layout.registration.template.variable_boxes, *(zone.box for zone in zones)]
        words = list(_words(line, taken))
        touched = [word for word in words if any(_touches(word.box, box) for box in hit)]
        closed = _closing(label, line.box) if words else 0
        if not (touched or closed or any(overlaps(line.box, box) for box in absent)):
            continue
        registration, golden = label.layout.registration, label.golden
        place = golden.on_canvas(line.box)
        place = place.moved(*offset_at(label.layout, place))
        # The grain of bare board reads as text.
        is_blank = quantile(crop(label.layout.ink, place), 0.9) < golden.level / 4
        place = golden.on_label(place)
        seen, is_sure = _row_text(
            registration.frame, registration.to_frame, place, line.inverse, models
        )
        own = _row_text(registration.template.reference, np.eye(3), line.box, line.inverse, models)[
            0
        ]
        if closed or is_blank or (own and not seen):
            zones = _with_optional(zones, line, words, closed, recipe)
            continue
        unread = [
            word for word in touched if _is_in(word.text, own) and not _is_in(word.text, seen)
        ]
        other = [word for word in unread if _is_reworded(label, word, seen, is_sure)]
        # Other wording may be shorter, or differ in one letter further on.
        later = [word for word in touched if other and word.box.left > other[0].box.left]
        other += [word for word in later if loosely(word.text) not in loosely(seen)]
        for differs, group in groupby(words, other.__contains__):
            if differs:
                run = list(group)
                box = bounds([word.box.corners for word in run])
                zones.append(variable_zone(Word(" ".join(w.text for w in run), box), _WHY))
    return tuple(_merged(zones))


def _is_reworded(label: SeenLabel, word: Word, row: str, is_sure: bool) -> bool:
    """Whether other print stands in a word's place. A nick only takes ink, and a blot only adds."""
    place = label.golden.on_canvas(word.box)
    place = place.moved(*offset_at(label.layout, place))
    is_exchanged = label.change_in(place) == "changed"
    scores = crop(label.scores, place.scaled(1 / STEP_PX)).max(axis=0, initial=0)
    is_all_over = (scores > label.recipe.limits.changed).mean() > _MOST_COLUMNS
    # One digit may be a part of another, as 3 is of 8.
    number = re.sub("[0-9]", "[0-9]", re.escape(loosely(word.text)))
    is_a_number = any(map(str.isdigit, word.text)) and re.search(number, loosely(row)) is not None
    return bool((is_exchanged and (is_sure or is_all_over)) or (is_sure and is_a_number))


def _with_optional(
    zones: list[Zone], line: Line, words: Sequence[Word], closed_px: float, recipe: Recipe
) -> list[Zone]:
    """The zones with this line optional. A field never is, so beside one only the `words` are."""
    has_field = any(overlaps(line.box, spec.box) for spec in recipe.fields.values())
    if has_field and not words:
        return zones
    box = bounds([word.box.corners for word in words]) if has_field else line.box
    zone = variable_zone(Word(line.text, box), "it is absent from a good photo")
    others = [z for z in zones if not (z.kind == "variable" and overlaps(z.box, line.box))]
    if any(z.kind == "fixed" and overlaps(z.box, line.box) for z in zones):
        return zones
    reads = "text" if len(others) == len(zones) and not has_field else "anything"
    reads = next((z.reads for z in zones if z.optional and overlaps(z.box, line.box)), reads)
    changes = {"optional": True, "closes_up_px": closed_px, "least_width_px": 0, "reads": reads}
    return [*others, zone.model_copy(update=changes)]


def added_zones(label: SeenLabel, lines: Sequence[Line], models: Models) -> tuple[Zone, ...]:
    """The recipe's zones, with an optional one for each line of text that the reference lacks."""
    zones, registration = list(label.recipe.zones), label.layout.registration
    hit = [
        f.taught_box
        for f in fixed_print.check(label, reads_doubts=False)
        if f.taught_box and f.code is Code.ADDED_PRINT
    ]
    if not hit:
        return tuple(zones)
    extent = registration.template.extent
    found = find_lines(
        registration.frame, registration.to_frame, extent, _DETECTION_SIDE_PX, models
    )
    near = [line for line in found if any(_touches(line.box, box) for box in hit)]
    taught = [*(line.box for line in lines), *(spec.box for spec in label.recipe.fields.values())]
    taught += [spec.box for spec in label.recipe.barcodes.values()] + [zone.box for zone in zones]
    for line in recognised(near, models):
        # The comparison may mark only a part of a new line.
        new = [w for w in line.words if not any(overlaps(w.box, box) for box in taught)]
        if sum(c.glyph.confidence > 0.9 for c in line.characters) >= 2 and new:
            word = Word(" ".join(w.text for w in new), bounds([w.box.corners for w in new]))
            zone = variable_zone(word, "it is on only some of the good photos")
            changes = {"optional": True, "least_width_px": 0, "reads": "text"}
            zones.append(zone.model_copy(update=changes))
    return tuple(_merged(zones))


def _words(line: Line, taken: Sequence[Box]) -> Iterator[Word]:
    """A line's words outside the places that are accounted for. A colon ends a word."""
    cells, start = line.cells, None
    for index in range(len(cells) + 1):
        is_free = index < len(cells) and not any(box.contains(cells[index].centre) for box in taken)
        after_colon = (
            index > 1 and line.packed[index - 1] == ":" and not line.packed[index - 2].isdigit()
        )
        if start is not None and (not is_free or line.breaks_before(index) or after_colon):
            yield line.part(start, index)
            start = None
        start = index if is_free and start is None else start


def _touches(first: Box, second: Box) -> bool:
    return (
        first.overlap_x(second) > 0
        and first.overlap_y(second) > min(first.height, second.height) / 3
    )


def _is_in(word: str, row: str) -> bool:
    """Whether the word is in the row. A long word may have a misread, and a number may not."""
    least = 100 if any(map(str.isdigit, word)) or len(word) < 5 else 80
    return fuzz.partial_ratio(loosely(word), loosely(row).ljust(len(word))) >= least


def _row_text(
    frame: Pyramid, to_frame: Matrix, box: Box, inverse: bool, models: Models
) -> tuple[str, bool]:
    """What a row reads, and whether all of that is sure."""
    strip = cut_strip(frame, to_frame, box, 3 * box.height, box.height / 4, inverse)
    runs = [run for run in strip.runs if strip.height_of(run) > strip.line.height / 3]
    if not any(strip.line_span.holds(run.middle) for run in runs):
        return "", False
    line = strip.read(models.recognizer, Run(runs[0].start, runs[-1].end), USUAL_FRAMING)
    return text_of(line), all(each.glyph.confidence > _SURE for each in line)


def _closing(label: SeenLabel, box: Box) -> float:
    """How far the rows below a line have moved up, against those above it."""
    line, layout = label.golden.on_canvas(box), label.layout
    rows = np.array([block.box.centre[1] for block in label.golden.blocks])
    is_found = layout.scores > STEADY
    above, below = (
        layout.row_shifts[is_found & side] for side in (rows < line.top, rows > line.bottom)
    )
    closed = int(above[-1] - below[0]) if len(above) and len(below) else 0
    is_gone = not is_found[(rows > line.top) & (rows < line.bottom)].any()
    return round(closed / label.golden.zoom, 1) if is_gone and closed > line.height else 0


def _merged(zones: Sequence[Zone]) -> list[Zone]:
    """Join the variable zones that were learned side by side."""
    merged: list[Zone] = []
    for zone in zones:
        twin = next((each for each in merged if _adjoin(each, zone)), None)
        if twin:
            merged.remove(twin)
            first, second = sorted((twin, zone), key=lambda each: each.box.left)
            own = zone if twin.optional and not zone.optional else twin
            box = own.box._replace(
                left=first.box.left, right=max(first.box.right, second.box.right)
            )
            is_new = not overlaps(first.box, second.box)
            text = f"{first.text} {second.text}" if is_new else own.text
            zone = own.model_copy(
                update={
                    "box": box,
                    "text": text,
                    "least_width_px": min(twin.least_width_px, zone.least_width_px),
                }
            )
        merged.append(zone)
    return merged if len(merged) == len(zones) else _merged(merged)


def _adjoin(first: Zone, second: Zone) -> bool:
    """Whether two learned zones are one. Parts of an optional line may have a dash between them."""
    a, b = first.box, second.box
    are_learned = all("good photo" in zone.why for zone in (first, second))
    return (
        are_learned
        and a.overlap_y(b) > 0.6 * max(a.height, b.height)
        and a.overlap_x(b) > -a.height * (2.5 if first.optional and second.optional else 1)
    )
