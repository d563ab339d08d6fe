"""Setting a recipe's limits just wide enough for the good photos."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, get_args

from edge_app.judge.variable_print import disagreement
from edge_app.label.base import Box
from edge_app.label.formats import FieldFormat, has_shape, shape_of
from edge_app.label.limits import Limits, Tolerance
from edge_app.label.reading import FieldReading, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.label.recipe import Alignment, FieldSpec, Recipe, Zone
from edge_app.reader.checks import blur, colour, fixed_print, outline
from edge_app.reader.compare.further import LOCAL, WORST_IN_LETTERS
from edge_app.reader.compare.seen import SeenLabel

_SOME_ROOM = 1.4
_SURE = 0.9
_LEAST_CONTRAST_SHARE = 0.4
_DAMAGE_HEADROOM = 2.5
_PLAIN_DAMAGE = 9.0
"""Both in logits. Print that the network is surer of than that is never taken for sound."""
_HEADROOM = {"print": 1.2, "colour": 2.0, "outline": 2.0}
"""A limit that good photos set is so many times the most that they showed."""
_LONGEST_BREAK = 40
_WORST_WEAR = 13
_OF_PLACES = {"changed": "print", "added": "print", "colour": "colour"}
_CHECKS: dict[Code, Literal["print", "colour", "outline"]] = {
    Code.MISSING_PRINT: "print",
    Code.CHANGED_PRINT: "print",
    Code.ADDED_PRINT: "print",
    Code.GLARE: "print",
    Code.WRONG_COLOUR: "colour",
    Code.BROKEN_OUTLINE: "outline",
}


def accepting_field(spec: FieldSpec, seen: FieldReading) -> FieldSpec:
    """The field with limits that pass a good photo, if its value was read with confidence."""
    if seen.value is None or seen.confidence < spec.limits.confidence:
        return spec
    limits = spec.limits
    logit = math.log(max(seen.damage, 1e-6) / max(1 - seen.damage, 1e-6))
    changes = {"contrast": min(limits.contrast, round(_LEAST_CONTRAST_SHARE * seen.contrast, 2))}
    if logit < _PLAIN_DAMAGE:
        changes["damage"] = max(
            limits.damage, round(1 / (1 + math.exp(-logit - _DAMAGE_HEADROOM)), 6)
        )
    if seen.margin < limits.margin:
        changes["margin"] = round(seen.margin / _SOME_ROOM, 2)
    if spec.format.type == "code" or " " in seen.text or seen.spacing > limits.spacing:
        changes["spacing"] = max(limits.spacing, round(1.2 * seen.spacing, 2))
    is_misaligned = any(
        f.code is Code.GAP and f.score and f.limit != limits.spacing for f in seen.flaws
    )
    align = get_args(Alignment) if is_misaligned else spec.align
    format = _accepting(spec.format, seen.value) if seen.confidence >= _SURE else spec.format
    return spec.model_copy(
        update={
            "format": format,
            "align": align,
            "limits": Limits(**dict(limits) | changes),
            "may_reflow": spec.may_reflow or seen.is_reflowed,
        }
    )


def as_it_reads(recipe: Recipe, reading: Reading, is_first: bool) -> tuple[Zone, ...]:
    """The zones, set free as far as this good photo's variable print is not what they hold it to.

    Only the first photo shows what a barcode's text line holds. In another it may be misread.
    """
    zones, contents = list(recipe.zones), {code.name: code.text for code in reading.barcodes}
    for line in reading.variable:
        zone, reads = zones[line.zone], None
        if zone.reads == "text" and disagreement(line, zone.text):
            reads = "anything"
        elif is_first and zone.barcode and disagreement(line, contents.get(zone.barcode, "")):
            is_part = not disagreement(line, contents.get(zone.barcode, ""), is_part=True)
            reads = "part_of_barcode" if is_part else "anything"
        zones[line.zone] = zone.model_copy(update={"reads": reads or zone.reads})
    return tuple(zones)


def accepting_zones(label: SeenLabel) -> tuple[Zone, ...]:
    """The zones, widened where this good photo's variable print is shorter or absent."""
    widths = {
        s.slot.part: s.ink and s.ink.width / label.golden.zoom
        for s in label.spans
        if not s.slot.name
    }

    def widened(zone: Zone) -> Zone:
        if zone not in widths:
            return zone
        if (width := widths[zone]) is None:
            return zone.model_copy(update={"optional": True})
        if width < zone.least_width_px:
            return zone.model_copy(update={"least_width_px": 1})
        return zone

    return tuple(map(widened, label.recipe.zones))


def near_misses(label: SeenLabel, legible: Callable[[], Sequence[Box]]) -> list[Flaw]:
    """The findings that a good photo would have if the limits left it no headroom.

    `legible` gives the places of the reference's words that can be read.
    """
    recipe = label.recipe
    limits = {key: getattr(recipe.limits, key) / _HEADROOM[c] for key, c in _OF_PLACES.items()}
    places = tuple(
        t.model_copy(update={"limit": t.limit / _HEADROOM[t.check]}) for t in recipe.tolerances
    )
    strict = recipe.model_copy(
        update={"limits": recipe.limits.model_copy(update=limits), "tolerances": places}
    )
    label = replace(label, recipe=strict)
    found = [*blur.check(label), *outline.check(label)]
    found += [*fixed_print.check(label, reads_doubts=False), *colour.check(label)]
    return [
        flaw for flaw in found if flaw.code is Code.BLURRED or _may_be_wear(flaw, recipe, legible)
    ]


def _may_be_wear(flaw: Flaw, recipe: Recipe, legible: Callable[[], Sequence[Box]]) -> bool:
    """Whether a tolerance may cover it, and still leave a useful check.

    In a word it must be slight and local, and print that a person fixed gets none.
    """
    box, score = flaw.taught_box, flaw.score or 0
    of_the_whole = recipe.limits.stock_colour, recipe.limits.ink_colour
    if box is None or flaw.code not in _CHECKS or flaw.limit in of_the_whole:
        return False
    if _CHECKS[flaw.code] != "print":
        return score < _LONGEST_BREAK
    place = _place(flaw, recipe).box
    if any(place.meets(zone.box) for zone in recipe.zones_of("fixed")):
        return False
    if any(map(place.meets, legible())):
        is_local = max(box.width, box.height) < LOCAL * recipe.text_height_px
        return is_local and score < WORST_IN_LETTERS
    return score < _WORST_WEAR


def without_lone_flaws(photos: Sequence[Sequence[Flaw]]) -> list[list[Flaw]]:
    """Leave out what would reject one photo, in a place where all the others are sound."""

    def is_lone(flaw: Flaw, own: Sequence[Flaw]) -> bool:
        others = (other for each in photos if each is not own for other in each)
        check = _CHECKS.get(flaw.code)
        rejects = not check or (flaw.score or 0) > _HEADROOM[check] * (flaw.limit or 0)
        return rejects and not any(in_one_place(flaw, other) for other in others)

    return [[flaw for flaw in own if not is_lone(flaw, own)] for own in photos]


def in_one_place(first: Flaw, second: Flaw) -> bool:
    a, b = first.taught_box, second.taught_box
    return bool(a and b and a.meets(b) and _CHECKS.get(first.code) == _CHECKS.get(second.code))


def accepting_findings(recipe: Recipe, flaws: Sequence[Flaw]) -> Recipe:
    """The recipe with a tolerance for each near miss. No limit on the whole print is raised."""
    blurs = (_SOME_ROOM * (flaw.score or 0) for flaw in flaws if flaw.code is Code.BLURRED)
    blur_px = round(max([recipe.limits.blur_px, *blurs]), 3)
    places = [*recipe.tolerances, *(_place(flaw, recipe) for flaw in flaws if flaw.code in _CHECKS)]
    kept: list[Tolerance] = []
    for place in sorted(places, key=lambda each: -each.limit):
        kept += [] if any(_covers(other, place) for other in kept) else [place]
    limits = recipe.limits.model_copy(update={"blur_px": blur_px})
    return recipe.model_copy(update={"limits": limits, "tolerances": tuple(kept)})


def _place(flaw: Flaw, recipe: Recipe) -> Tolerance:
    assert flaw.taught_box and flaw.score
    box = flaw.taught_box.grown(*[recipe.text_height_px / 2] * 2)
    check = _CHECKS[flaw.code]
    return Tolerance(check=check, box=box.rounded(), limit=round(_HEADROOM[check] * flaw.score, 3))


def _covers(outer: Tolerance, inner: Tolerance) -> bool:
    box = inner.box
    shares = box.overlap_x(outer.box) / box.width, box.overlap_y(outer.box) / box.height
    return outer.check == inner.check and min(shares) > 0.8


def _accepting(format: FieldFormat, value: str) -> FieldFormat:
    if format.is_given and not has_shape(format, value):
        return format
    shapes = format.shapes if has_shape(format, value) else _merged(format.shapes, shape_of(value))
    examples = tuple(dict.fromkeys((*format.examples, value)))
    return format.model_copy(update={"shapes": shapes, "examples": examples})


def _merged(shapes: tuple[str, ...], new: str) -> tuple[str, ...]:
    """The shapes with a new one. A place that has held a letter and a digit may hold either."""
    for index, shape in enumerate(shapes):
        pairs = list(zip(shape, new, strict=False))
        if len(shape) == len(new) and all(a == b or {a, b} <= set("9AX") for a, b in pairs):
            merged = "".join(a if a == b else "X" for a, b in pairs)
            return (*shapes[:index], merged, *shapes[index + 1 :])
    return (*shapes, new)
