"""Reading one field from its own ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from edge_app.label.base import Box
from edge_app.label.dates import pattern_tokens
from edge_app.label.formats import FieldFormat, has_shape, parse_value
from edge_app.label.limits import Limits
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec
from edge_app.messages.message import Message
from edge_app.reader.geometry import crop
from edge_app.reader.ink import Run, quantile
from edge_app.reader.models import Models
from edge_app.reader.ocr.damage import Damage, cut_strip, find_damage
from edge_app.reader.ocr.glyphs import disambiguate_glyphs
from edge_app.reader.ocr.lookalikes import LETTER_TWINS, loosely, settle
from edge_app.reader.ocr.spelling import spell_out
from edge_app.reader.ocr.strip import TEXT_PX, USUAL_FRAMING, Character, Framing, Strip, text_of

SURE = 0.95
PLAINLY_SURE = 0.99
"""For the small network, which gives a character that it never saw its nearest name."""
# A rival reading weaker than this is the recogniser failing, not the ink saying something else.
_CREDIBLE = 0.6
_OTHER_FRAMINGS = (Framing(0.5, 0.12, stretch=1.25), Framing(0.3, 0.36, stretch=1.1, blur_px=1.1))
_FAINT_RIVAL = 0.001
_SUSPECT = 0.0001
_LEEWAY = 5
"""In logits of damage."""
_ALONE = 0.53
"""A lone character leans to letters and a run of them to digits, so one look is not enough."""
_USUAL_PITCH = 0.7
_NO_ROOM = 1.2
"""Of the usual step from one character to the next."""


@dataclass(frozen=True)
class Candidate:
    """One reading of a field."""

    characters: list[Character]
    raw: str
    """Before look-alikes were settled."""
    value: str | None
    is_well_formed: bool

    @property
    def confidence(self) -> float:
        return min((character.glyph.confidence for character in self.characters), default=0)

    @property
    def margin(self) -> float:
        return min((character.glyph.margin for character in self.characters), default=0)


@dataclass(frozen=True)
class SeenField:
    """A field as the checks are given it. Places are in its strip's pixels."""

    spec: FieldSpec
    strip: Strip
    span: Run
    taught: Run
    """Where the taught value would lie."""
    read: Candidate
    damage: Damage
    doubts: list[Flaw]

    @property
    def pitch(self) -> float:
        return pitch_of(self.spec)

    @property
    def is_damaged(self) -> bool:
        """Text that fills a room is long, and mostly proved word for word, so it is given leeway.

        The judge holds one that nothing confirms to the limit itself.
        """
        leeway = _LEEWAY if self.spec.room else 0
        return (
            replace(self.damage, logit=self.damage.logit - leeway).score >= self.spec.limits.damage
        )

    @property
    def is_suspect(self) -> bool:
        """Whether the simpler damage checks apply.

        They do not if the network has no doubt at all, or if the good photos showed rough print.
        """
        return self.damage.score > _SUSPECT and self.spec.limits.damage <= Limits().damage

    @cached_property
    def contrast(self) -> float:
        strip, box = self.strip, self.strip.box_of(self.span)
        inked = crop(strip.darkness, box)[crop(strip.mask, box) > 0]
        return quantile(inked, 0.8) / 255


def pitch_of(spec: FieldSpec) -> float:
    """The field's character pitch, in a strip's pixels."""
    return TEXT_PX * (spec.pitch_px / spec.height or _USUAL_PITCH)


def read_plainly(
    strip: Strip, span: Run, taught: Run, spec: FieldSpec, models: Models
) -> SeenField | None:
    """Read with the small network alone. None unless both value and print are beyond doubt."""
    if not _is_plain(spec.format):
        return None
    # Without its tail a Q is a flawless 0.
    glyphs = spell_out(models.damage, cut_strip(strip.without_shade, _with_tails(strip, span), ()))
    characters = disambiguate_glyphs(strip, strip.inked(glyphs, span))
    read = candidate_of(_spaced(characters, spec.format), spec)
    if not (read.is_well_formed and read.confidence >= PLAINLY_SURE):
        return None
    if not all(crop(strip.mask, strip.box_of(each.ink)).any() for each in characters):
        return None
    damage = damage_of(strip, span, read, models)
    # Until the format has settled them, its 0 and 1 stand for O and I as well.
    read = replace(read, raw=text_of(read.characters))
    return SeenField(spec, strip, span, taught, read, damage, []) if damage.is_clear else None


def _is_plain(format: FieldFormat) -> bool:
    """Whether its values can be read without telling accents, commas or where the spaces are."""
    has_short_parts = format.type == "date" and {"D", "M"} & set(
        pattern_tokens(format.pattern or "")
    )
    return (
        not format.thousands
        and not (has_short_parts and " " in (format.pattern or ""))
        and all(map(str.isascii, format.examples))
    )


def _spaced(characters: list[Character], format: FieldFormat) -> list[Character]:
    """The characters with the format's spaces put in the widest blanks."""
    count = (format.pattern or min(format.shapes, default="")).count(" ")
    blanks = {b.ink: b.ink.start - a.ink.end for a, b in pairwise(characters)}
    widest = sorted(blanks, key=lambda ink: -blanks[ink])[:count]
    return [replace(each, after_space=each.ink in widest) for each in characters]


def read_with_care(
    strip: Strip, span: Run, taught: Run, spec: FieldSpec, models: Models
) -> SeenField:
    """Read with the recogniser. If unsure, read in two more ways: the credible ones must agree."""
    # Condensed print is widened to a usual shape: a narrow 7 reads as 1.
    widening = float(np.clip(_USUAL_PITCH * TEXT_PX / pitch_of(spec), 1, 1.5))

    def attempt(framing: Framing) -> Candidate:
        widened = replace(framing, stretch=framing.stretch * widening)
        return candidate_of(
            disambiguate_glyphs(strip, strip.read(models.recognizer, span, widened)), spec
        )

    readings = [attempt(USUAL_FRAMING)]
    # With no neighbours to compare it with, a lone character can be misread surely.
    if not (
        readings[0].is_well_formed
        and readings[0].confidence >= SURE
        and len(readings[0].characters) > 1
    ):
        readings += map(attempt, _OTHER_FRAMINGS)
    best, doubts = choose(readings)
    doubts = doubts or forbidden(best, readings, strip, spec, models)
    return SeenField(spec, strip, span, taught, best, damage_of(strip, span, best, models), doubts)


def damage_of(
    strip: Strip, span: Run, read: Candidate, models: Models, odd: Sequence[Run] = ()
) -> Damage:
    letters = [character.letter for character in read.characters]
    has_tail = any(letter.character in "JQgjpqy" for letter in letters)
    box = _with_tails(strip, span) if has_tail else strip.box_of(span)
    skipped = [(run.start - TEXT_PX * 0.7, run.end + TEXT_PX * 0.7) for run in odd]
    return find_damage(models.damage, strip.without_shade, box, letters, skipped)


def candidate_of(characters: Sequence[Character], spec: FieldSpec) -> Candidate:
    settled = settle(_without_specks(characters, spec.format), spec.format)
    text = text_of(settled)
    # A unit is fixed print, so one among a number's own ink was not taught.
    has_unit = spec.format.type in ("integer", "decimal") and not text[-1:].isdigit()
    value = None if has_unit else parse_value(spec.format, text)
    is_well_formed = value is not None and has_shape(spec.format, value)
    return Candidate(settled, text_of(characters), value, is_well_formed)


def _without_specks(characters: Sequence[Character], format: FieldFormat) -> list[Character]:
    """Leave out dust that reads as a point, in a code that has none. A printed point takes room."""
    marks = [each for each in characters if each.glyph.character not in ".,'·"]
    if format.type != "code" or len(marks) < 4 or set(".,'·") & set("".join(format.shapes)):
        return [*characters]
    steps = {(a.ink.middle, b.ink.middle): b.ink.middle - a.ink.middle for a, b in pairwise(marks)}
    close = [ends for ends, step in steps.items() if step < _NO_ROOM * median(steps.values())]
    return [
        each
        for each in characters
        if each in marks or not any(left < each.ink.middle < right for left, right in close)
    ]


def choose(candidates: Sequence[Candidate]) -> tuple[Candidate, list[Flaw]]:
    """The surest well-formed reading, unless another credible one says something else."""
    best = max(candidates, key=lambda c: (c.is_well_formed, c.value is not None, c.confidence))
    text = text_of(best.characters)
    if best.value is None:
        detail = (
            Message("it reads {}, which is not of the taught form", text)
            if text
            else "its ink is not text"
        )
        return best, [Flaw(code=Code.UNREADABLE, detail=detail)]
    for other in candidates:
        is_credible = other.is_well_formed and other.confidence >= _CREDIBLE
        if is_credible and (other.value or "").replace(" ", "") != best.value.replace(" ", ""):
            return best, [_disagreement(text, text_of(other.characters))]
    return best, []


def forbidden(
    best: Candidate, readings: Sequence[Candidate], strip: Strip, spec: FieldSpec, models: Models
) -> list[Flaw]:
    """Find a character that the format forbids and that was read as its twin, as a D for a 0.

    In a line the recogniser expects more of the same, so each one in doubt is read again alone.
    """
    alike = [each for each in readings if len(each.characters) == len(best.characters)]
    for index, own in enumerate(best.characters):
        if not own.glyph.character.isalnum():
            continue
        twin = LETTER_TWINS.get(own.glyph.character, "")
        rivals = {each.characters[index].glyph.character for each in alike}
        rivals |= {twin} if dict(own.glyph.choices).get(twin, 0) > _FAINT_RIVAL else set()
        rivals = {loosely(each) for each in rivals if each.isalnum() and each.isascii()} - {
            loosely(own.glyph.character)
        }
        # The foot has settled those two already.
        rivals -= {"U", "V"} if own.glyph.character in "UV" else set()
        looks = [strip.read_alone(models.recognizer, own.ink, times) for times in (1, 3) if rivals]
        votes = [[each for each in look if loosely(each.character) in rivals] for look in looks]
        chances = [
            sum(each.confidence for each in vote) / max(len(look), 1)
            for vote, look in zip(votes, looks, strict=True)
        ]
        if sum(chances) > 2 * _ALONE:
            other = [
                *best.characters[:index],
                replace(own, glyph=votes[0][0]),
                *best.characters[index + 1 :],
            ]
            return [_disagreement(text_of(best.characters), text_of(other))]
    return []


def _disagreement(text: str, other: str) -> Flaw:
    return Flaw(code=Code.READINGS_DISAGREE, detail=Message("it reads {} and also {}", text, other))


def _with_tails(strip: Strip, span: Run) -> Box:
    """The line, which is as high as a capital, and whatever hangs below it."""
    box = strip.box_of(span)
    below = crop(strip.mask, box.moved(0, TEXT_PX)._replace(bottom=box.bottom + TEXT_PX / 3))
    return box._replace(bottom=box.bottom + int(np.append(below.any(axis=1), False).argmin()))
