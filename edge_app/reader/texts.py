"""Reading one line of a text field, of which every word counts."""

from collections.abc import Sequence
from dataclasses import replace

from edge_app.label.prose import spelling
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec
from edge_app.reader.ink import Run
from edge_app.reader.models import Models
from edge_app.reader.ocr.glyphs import disambiguate_glyphs
from edge_app.reader.ocr.prose import has_unread_ink, is_ordinary, settle_prose
from edge_app.reader.ocr.strip import Framing, Strip
from edge_app.reader.values import SURE, Candidate, SeenField, candidate_of, choose, damage_of

_FRAMINGS = (Framing(0.35, 0.42, 1.1), Framing(0.5, 0.34, 1.3), Framing(0.3, 0.55, 1.3, 0.7))
"""With room for accents and commas."""
_UNREAD = Flaw(code=Code.DAMAGED_PRINT, detail="it has more ink than the characters read")


def read_text(strip: Strip, span: Run, taught: Run, spec: FieldSpec, models: Models) -> SeenField:
    """If the recogniser is unsure of the line, it is read in two more ways, and two must agree."""

    def attempt(framing: Framing) -> Candidate:
        characters = disambiguate_glyphs(strip, strip.read(models.recognizer, span, framing))
        return candidate_of(settle_prose(strip, characters), spec)

    def is_whole(read: Candidate) -> bool:
        return not has_unread_ink(strip, read.characters)

    def agreeing(read: Candidate) -> list[Candidate]:
        return [each for each in readings if spelling(each.raw) == spelling(read.raw)]

    readings = [first := attempt(_FRAMINGS[0])]
    if first.confidence < SURE or len(first.characters) == 1 or not is_whole(first):
        readings += map(attempt, _FRAMINGS[1:])
    whole = [*filter(is_whole, readings)]
    readings = whole or readings
    best = max(readings, key=lambda each: (len(agreeing(each)), each.confidence))
    alike = agreeing(best)
    best, doubts = choose([_surest(best, alike)] if len(alike) > 1 else readings)
    odd = [each.ink for each in best.characters if not is_ordinary(each.glyph.character)]
    damage = damage_of(strip, span, best, models, odd)
    return SeenField(spec, strip, span, taught, best, damage, doubts or [_UNREAD] * (not whole))


def _surest(best: Candidate, alike: Sequence[Candidate]) -> Candidate:
    """Each character as sure as it was in any of the readings that agree."""
    rows = [each.characters for each in alike if len(each.characters) == len(best.characters)]
    characters = [
        max(
            (each for each in others if each.glyph.character == own.glyph.character),
            key=lambda each: each.glyph.margin,
        )
        for own, *others in zip(best.characters, *rows, strict=True)
    ]
    pairs = zip(best.characters, characters, strict=True)
    return replace(best, characters=[replace(own, glyph=other.glyph) for own, other in pairs])
