"""Where on a surveyed label a wanted value is printed."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from edge_app.errors import UserError
from edge_app.label.base import Box
from edge_app.label.formats import UNIT
from edge_app.reader.lines import Line, Word
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.teaching.request import ParsedRequest
from edge_app.teaching.survey import Survey


@dataclass(frozen=True)
class Occurrence:
    line: Line
    start: int
    end: int
    errors: int = 0

    @property
    def box(self) -> Box:
        return self.line.part(self.start, self.end).box


def find_occurrences(
    survey: Survey, lines: Sequence[Line], wanted: ParsedRequest
) -> list[Occurrence]:
    """The places that fit best. The first look at a line may slip, so near misses count last."""
    found = [occurrence for line in lines for occurrence in _in_line(line, wanted.printed)]
    found = [o for o in found if _has_surroundings(survey, o, wanted)]
    if wanted.near is not None:
        near = wanted.near
        # The same value in another place, such as a barcode's text, is not the one that was meant.
        # A text's further lines share one tap.
        if wanted.format.type != "text":
            found = [o for o in found if o.box.grown(*[2 * o.box.height] * 2).contains(near)]
        return sorted(found, key=lambda o: math.dist(o.box.centre, near))[:1]
    ranks = [(_nesting_depth(survey, o, wanted) + 1.5 * o.errors, _is_in_a_word(o)) for o in found]
    return [o for o, rank in zip(found, ranks, strict=True) if rank == min(ranks)]


def _is_in_a_word(occurrence: Occurrence) -> bool:
    """Such as the Mi of Mills, which looks like M1 before the unit l."""
    return bool(re.match("[a-z]{3}", occurrence.line.packed[occurrence.end :]))


def explain_absence(survey: Survey, wanted: ParsedRequest) -> UserError:
    given = f"{wanted.before}{wanted.printed}{wanted.after}"
    texts = [line.text for line in survey.lines]
    nearest = [repr(text) for text, _, _ in process.extract(given, texts, limit=3)]
    return UserError(
        "{}: {!r} was not found on the photo. The nearest print reads {}. Type the "
        "value exactly as it is printed, or take a sharper photo.",
        wanted.name,
        given,
        ", ".join(nearest),
    )


def explain_tie(survey: Survey, wanted: ParsedRequest, tied: Sequence[Occurrence]) -> UserError:
    choices = []
    for occurrence in tied:
        before, after = (words_beside(survey, occurrence, side) for side in (-1, 1))
        above = _text_above(survey, occurrence.box)
        lead = " ".join(word.text for word in before[:2][::-1]) or above
        trail = after[0].text if after and not lead else ""
        text = f"{lead} {{{wanted.printed}}} {trail}".strip()
        is_option = wanted.name.startswith("--")
        choices.append(
            f"{wanted.name} '{text}'" if is_option else f"--field '{wanted.name}={text}'"
        )
    return UserError(
        "{}: {!r} is printed {} times. Choose one by the print around it: {}; or use a "
        "photo on which the values differ.",
        wanted.name,
        wanted.printed,
        len(tied),
        " or ".join(choices),
    )


def words_beside(survey: Survey, occurrence: Occurrence, side: int) -> list[Word]:
    """The print on the same row to the left (-1) or right (1), the nearest first."""
    line, box = occurrence.line, occurrence.box
    first, last = (0, occurrence.start) if side < 0 else (occurrence.end, len(line.characters))
    breaks = [i for i in range(first, last + 1) if i in (first, last) or line.breaks_before(i)]
    words = [line.part(start, end) for start, end in pairwise(breaks)]
    for other in survey.lines:
        on_the_row = other.box.overlap_y(box) > 0.5 * min(box.height, other.box.height)
        if other is not line and on_the_row:
            words += [
                w for w in other.words if side * (w.box.centre[0] - box.centre[0]) > box.width / 2
            ]
    return sorted(words, key=lambda word: side * word.box.centre[0])


def lines_above(survey: Survey, box: Box) -> list[Line]:
    """The nearest row of print over a box."""
    above = [line for line in survey.lines if -0.3 < (box.top - line.box.bottom) / box.height < 2]
    over = [line.box for line in above if line.box.overlap_x(box) > 0]
    if not over:
        return []
    row = max(over, key=lambda other: other.bottom)
    return [line for line in above if line.box.overlap_y(row) > 0.5 * row.height]


def _text_above(survey: Survey, box: Box) -> str:
    lines = [line for line in lines_above(survey, box) if line.box.overlap_x(box) > 0]
    return " ".join(line.text for line in sorted(lines, key=lambda line: line.box.left))


def _in_line(line: Line, printed: str) -> list[Occurrence]:
    target = _comparable(printed)
    text = [_comparable(character.glyph.character) for character in line.characters]
    allowed = len(target) // 4
    spans = [
        Occurrence(line, start, end, errors)
        for start in range(len(text))
        for end in range(start + max(1, len(target) - allowed), start + len(target) + allowed + 1)
        if end <= len(text)
        and (errors := Levenshtein.distance("".join(text[start:end]), target)) <= allowed
    ]
    kept: list[Occurrence] = []
    for span in sorted(
        spans, key=lambda s: (s.errors, -line.breaks_before(s.start) - line.breaks_before(s.end))
    ):
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
    return kept


def _comparable(text: str) -> str:
    # Only a field's own reading tells a dot-matrix V from a U.
    return loosely(text).replace(",", ".").replace("U", "V")


def _has_surroundings(survey: Survey, occurrence: Occurrence, wanted: ParsedRequest) -> bool:
    left = "".join(word.text for word in words_beside(survey, occurrence, -1)[::-1])
    right = "".join(word.text for word in words_beside(survey, occurrence, 1))
    above = _text_above(survey, occurrence.box)
    before, after = loosely(wanted.before), loosely(wanted.after)
    return fuzz.ratio(loosely(right).lstrip("~_'")[: len(after)], after) >= 65 and (
        not before
        or fuzz.ratio(loosely(left)[-len(before) :], before) >= 85
        or fuzz.ratio(loosely(above), before) >= 85
    )


def _nesting_depth(survey: Survey, occurrence: Occurrence, wanted: ParsedRequest) -> int:
    """0 for a value that stands alone, and more the deeper it lies inside something longer."""
    line = occurrence.line
    left, right = line.packed[: occurrence.start], line.packed[occurrence.end :]
    depth = 0
    if not (wanted.before or line.breaks_before(occurrence.start)):
        # A letter just before may be a caption whose colon or space was not read.
        depth += 2 if re.search(r"[0-9][-./,]?$", left) else bool(re.search("[A-Za-z]$", left))
    if not (wanted.after or line.breaks_before(occurrence.end) or re.match(UNIT, right)):
        depth += 2 * bool(re.match(r"[0-9A-Za-z]|[-./,][0-9]", right))
    in_gs1_line = re.search(r"\([0-9]{2,4}\)", line.packed) is not None
    repeats_a_barcode = any(loosely(line.packed) == loosely(b.text) for b in survey.barcodes)
    if in_gs1_line or (repeats_a_barcode and _is_under_a_barcode(survey, line)):
        depth += 2
    return depth


def _is_under_a_barcode(survey: Survey, line: Line) -> bool:
    return any(
        box.overlap_x(line.box) > 0 and box.top < line.box.top < box.bottom + 2 * line.box.height
        for box in survey.barcode_boxes
    )
