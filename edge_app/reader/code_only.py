"""Finding a code by its format, at any angle, on the item at its taught place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.reading import FieldReading, Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import CodeLine, CodePlace, CodeSearch, Recipe
from edge_app.reader.fields import reading_of
from edge_app.reader.geometry import Matrix, Points, Pyramid, mapped, project, side_lengths, turning
from edge_app.reader.ink import Run
from edge_app.reader.models import Models
from edge_app.reader.ocr import damage
from edge_app.reader.ocr.glyphs import disambiguate_glyphs
from edge_app.reader.ocr.spelling import spell_out
from edge_app.reader.ocr.stacks import stacked_lines
from edge_app.reader.ocr.strip import (
    TEXT_PX,
    USUAL_FRAMING,
    Character,
    Framing,
    Strip,
    cut_strip,
    span_of,
    text_of,
)
from edge_app.reader.taught import held_to_taught
from edge_app.reader.template import Template, ink_channel
from edge_app.reader.values import SURE, Candidate, SeenField, candidate_of, choose, forbidden

_SIZES = (0.7, 1.45)
"""Of the taught height, between which a line may be the code."""
_SHORTEST = 0.65
"""Of the taught length."""
_LONGEST_FIELD = 24


class Sizes(NamedTuple):
    """The size limits for a line that may hold the code."""

    lowest_px: float = 7
    highest_px: float = 1000
    shortest: float = 2
    """In its own heights."""


@dataclass(frozen=True)
class Row:
    """One line of print, one way up."""

    strip: Strip
    to_frame: Matrix
    """From the strip."""
    characters: list[Character]

    @property
    def worth(self) -> float:
        return sum(each.glyph.confidence**4 for each in self.characters)

    @property
    def is_sure(self) -> bool:
        """Whether this is surely the right way up. 6890 never is: it also reads upside down."""
        return self.worth > SURE * len(self.characters) > 4 and bool(
            set(text_of(self.characters)) - set("0125689/-.: ")
        )

    @property
    def corners(self) -> Points:
        return project(self.to_frame, self.strip.line.corners)

    def overlaps(self, corners: Points) -> bool:
        a, b = self.corners.astype(np.float32), corners.astype(np.float32)
        return bool(cv2.intersectConvexConvex(a, b)[0] > min(map(cv2.contourArea, (a, b))) / 2)


@dataclass(frozen=True)
class Found:
    row: Row
    reads: list[Candidate]
    """One for each field of the code's line."""

    @property
    def values(self) -> list[str | None]:
        return [read.value for read in self.reads]


def read_code(picture: Image, template: Template, models: Models) -> dict[str, FieldReading]:
    recipe = template.recipe
    assert recipe.code is not None
    frame = ink_channel(picture, recipe.code)
    rows = find_rows(frame, recipe.code, _sizes(recipe, recipe.code), models)
    rows = [row for row in rows if _is_at(recipe.code.place or CodePlace(), row, picture)]
    fields: dict[str, FieldReading] = {}
    for line in recipe.code.lines:
        found = [
            Found(row, reads) for row in rows for reads in _matches(row.characters, line, recipe)
        ]
        fields |= _read_line(frame, found, line, template, models)
    return {name: fields[name] for name in recipe.fields}


def _is_at(place: CodePlace, row: Row, picture: Image) -> bool:
    size = np.array(picture.shape[1::-1])
    away = row.corners.mean(axis=0) - size * place.centre
    return bool(np.hypot(*away) <= place.reach * size.max())


def _sizes(recipe: Recipe, search: CodeSearch) -> Sizes:
    heights = [spec.height for spec in recipe.fields.values()]
    lengths = [
        sum(recipe.fields[name].box.width / recipe.fields[name].height for name in line.fields)
        for line in search.lines
    ]
    return Sizes(_SIZES[0] * min(heights), _SIZES[1] * max(heights), _SHORTEST * min(lengths))


def framing_of(search: CodeSearch) -> Framing:
    return replace(USUAL_FRAMING, stretch=search.stretch, blur_px=search.blur_px)


def find_rows(frame: Pyramid, search: CodeSearch, sizes: Sizes, models: Models) -> list[Row]:
    """Every line of those sizes, read both ways up."""
    side_px = round(search.zoom * max(frame.image.shape))
    quads = models.detector.find(frame.image, side_px)
    # A detector's box is loose, and may hold up to three lines.
    quads = [
        quad
        for quad in quads
        if sizes.lowest_px < side_lengths(quad)[1] < 5 * sizes.highest_px
        and side_lengths(quad)[0] > sizes.shortest * sizes.lowest_px
    ]
    rows = models.pool.map(lambda quad: _rows(frame, quad, search, sizes, models), quads)
    kept: list[Row] = []
    # One piece of ink has one reading, chosen before any format is looked at.
    for row in sorted((row for each in rows for row in each), key=lambda row: -row.worth):
        kept += [] if any(each.overlaps(row.corners) for each in kept) else [row]
    return kept


def _rows(
    frame: Pyramid, quad: Points, search: CodeSearch, sizes: Sizes, models: Models
) -> list[Row]:
    rows: list[Row] = []
    for to_frame, line, own in stacked_lines(frame, quad):
        corners = project(to_frame, line.corners)
        height = side_lengths(corners)[1]
        is_of_size = sizes.lowest_px <= height <= sizes.highest_px
        if not is_of_size or line.width < sizes.shortest * line.height:
            continue
        for turn in _ways_up(frame, to_frame, line, models):
            if any(other.is_sure and other.overlaps(corners) for other in rows):
                break
            to_upright = to_frame @ turn
            strip = cut_strip(
                frame, to_upright, mapped(turn, line), line.height, between=mapped(turn, own)
            )
            characters = read_row(strip, framing_of(search), models)
            rows.append(Row(strip, to_upright @ strip.to_label, characters))
    return rows


def _ways_up(frame: Pyramid, to_frame: Matrix, line: Box, models: Models) -> list[Matrix]:
    """Both orientations, the likelier first by the small network, so the other is seldom read."""
    zoom, around = TEXT_PX / line.height, line.grown(line.height, line.height / 4)
    grey = frame.sample(to_frame, around, zoom)
    inside = line.moved(-around.left, -around.top).scaled(zoom)

    def chance(turns: int) -> float:
        picture = np.ascontiguousarray(np.rot90(grey, turns))
        glyphs = spell_out(models.damage, damage.cut_strip(picture, inside, ()))
        return sum(share for glyph in glyphs for _, share in glyph.choices)

    return [turning(turns) for turns in sorted((0, 2), key=lambda turns: -chance(turns))]


def read_row(strip: Strip, framing: Framing, models: Models) -> list[Character]:
    """Read from the first to the last character: a scratch beside them may have widened the box."""
    span = strip.line_span
    marks = [r for r in strip.runs if span.holds(r.middle) and strip.height_of(r) > TEXT_PX / 3]
    span = Run(marks[0].start, marks[-1].end) if marks else span
    return disambiguate_glyphs(strip, strip.read(models.recognizer, span, framing))


def _matches(
    characters: Sequence[Character], line: CodeLine, recipe: Recipe
) -> Iterator[list[Candidate]]:
    """Each way in which the line's fields follow one another as no part of a longer number."""

    def is_apart(index: int) -> bool:
        pair = characters[max(0, index - 1) : index + 1]
        return (
            len(pair) < 2
            or pair[1].after_space
            or not all(c.glyph.character.isdigit() for c in pair)
        )

    def from_here(start: int, names: Sequence[str]) -> Iterator[list[Candidate]]:
        if not names:
            if _letters(text_of(characters[start:])).startswith(_letters(line.after)) and (
                line.after or is_apart(start)
            ):
                yield []
            return
        for end in range(min(len(characters), start + _LONGEST_FIELD), start, -1):
            read = candidate_of(characters[start:end], recipe.fields[names[0]])
            if read.is_well_formed:
                yield from ([read, *rest] for rest in from_here(end, names[1:]))

    for start in range(len(characters)):
        if _letters(text_of(characters[:start])).endswith(_letters(line.before)) and (
            line.before or is_apart(start)
        ):
            yield from from_here(start, line.fields)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.upper().replace("O", "0")))


def _with_remains(own: list[Character], row: Row) -> list[Character]:
    """With a sign that stands right against either end: it may be what is left of a digit."""
    before = [each for each in row.characters if each.ink.middle < own[0].ink.start][-1:]
    after = [each for each in row.characters if each.ink.middle > own[-1].ink.end][:1]
    return [
        *(each for each in before if not (own[0].after_space or each.glyph.character.isalnum())),
        *own,
        *(each for each in after if not (each.after_space or each.glyph.character.isalnum())),
    ]


def _read_line(
    frame: Pyramid, found: Sequence[Found], line: CodeLine, template: Template, models: Models
) -> dict[str, FieldReading]:
    recipe = template.recipe
    assert recipe.code is not None
    if not found:
        missing = Flaw(code=Code.MISSING_FIELD, detail="no line of its form is at the taught place")
        return dict.fromkeys(line.fields, FieldReading(flaws=(missing,)))
    best = max(found, key=lambda each: min(read.confidence for read in each.reads))
    strip, framing, others = best.row.strip, framing_of(recipe.code), list(found)
    if min(read.confidence for read in best.reads) < SURE:
        for other in (
            replace(framing, stretch=1.2 * framing.stretch),
            replace(framing, blur_px=framing.blur_px + 1),
        ):
            others += [
                Found(best.row, reads)
                for reads in _matches(read_row(strip, other, models), line, recipe)
            ]
    characters = _with_remains([each for read in best.reads for each in read.characters], best.row)
    worst = damage.find_damage(
        models.damage,
        strip.without_shade,
        strip.box_of(span_of(characters)),
        [c.letter for c in characters],
    )
    fields = {}
    for index, name in enumerate(line.fields):
        spec = recipe.fields[name]
        here = [each.reads[index] for each in others if each.row is best.row]
        doubts = choose([each.reads[index] for each in others])[1]
        read = max(here, key=lambda each: (each.value == best.values[index], each.confidence))
        span = span_of(read.characters)
        seen = SeenField(
            spec,
            strip,
            span,
            span,
            read,
            worst,
            doubts or forbidden(read, here, strip, spec, models),
        )
        fields[name] = reading_of(held_to_taught(seen, template, models), frame, best.row.to_frame)
    return fields
