"""Showing what was learned."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.label.limits import Limits
from edge_app.label.recipe import CodePlace, FieldSpec, Recipe, TaughtLabel, Zone
from edge_app.reader.annotate import GOOD, NEUTRAL, Mark, draw
from edge_app.reader.geometry import crop, warp
from edge_app.reader.register.golden import Golden
from edge_app.reader.template import Template
from edge_app.teaching.changes import describe_companion

_FIXED = (150, 30, 110)
_ZONES = {"fixed": _FIXED, "variable": (20, 130, 220), "ignored": (110, 110, 110)}
_TOLERANT = (0, 170, 190)


def picture_of(taught: TaughtLabel) -> Image:
    """The reference with each part tinted by its kind."""
    recipe, reference = taught.recipe, taught.reference
    picture = (
        reference.copy() if reference.ndim == 3 else cv2.cvtColor(reference, cv2.COLOR_GRAY2BGR)
    )
    if not recipe.code:
        share = _fixed_ink(taught)[..., None] / 255
        picture = (picture * (1 - share) + share * _FIXED).astype(np.uint8)
    parts = [(zone.box, "", _ZONES[zone.kind]) for zone in recipe.zones]
    parts += [(code.box, "", NEUTRAL) for code in recipe.barcodes.values()]
    legend = []
    for number, (name, spec) in enumerate(recipe.fields.items(), 1):
        parts += [(box, str(number), GOOD) for box in spec.boxes]
        link = f", linked to {describe_link(spec)}" if spec.link else ""
        # OpenCV's font has no Chinese.
        format = describe_format(spec) if describe_format(spec).isascii() else spec.format.type
        legend.append((f"{number}  {name}: {format}{link}", GOOD))
    for box, _, colour in parts:
        under = crop(picture, box.grown(2, 2))
        under[:] = 0.75 * under + 0.25 * np.array(colour)
    marks: list[Mark] = [(box.corners, tag, colour) for box, tag, colour in parts]
    marks += [(spec.room.corners, "", GOOD) for spec in recipe.fields.values() if spec.room]
    marks += [(each.box.corners, "", _TOLERANT) for each in recipe.tolerances]
    legend += [(f"{name}: {code.symbology}", NEUTRAL) for name, code in recipe.barcodes.items()]
    if recipe.zones_of("variable"):
        legend.append(("variable: may change, but must be there", _ZONES["variable"]))
    if recipe.zones_of("ignored"):
        legend.append(("ignored: not checked", _ZONES["ignored"]))
    if recipe.tolerances:
        legend.append(("worn on the good photos: checked less closely", _TOLERANT))
    legend.append((f"all else is {'ignored' if recipe.code else 'fixed'}", _FIXED))
    return draw(picture, marks, legend)


def _fixed_ink(taught: TaughtLabel) -> Image:
    golden = Golden(Template(taught))
    ink = np.zeros_like(golden.faint)
    for block in golden.blocks:
        crop(ink, block.box)[block.ink > golden.level / 4] = 255
    return warp(ink, np.linalg.inv(golden.to_label), taught.reference.shape[1::-1])


def describe_format(spec: FieldSpec) -> str:
    format = spec.format
    return f"{format.type} {format.pattern or ' or '.join(format.shapes)}".strip()


def describe_link(spec: FieldSpec) -> str:
    return str(spec.link or "")


def describe_zone(zone: Zone) -> str:
    kind = "Optional" if zone.optional else zone.kind.capitalize()
    what = repr(zone.text) if zone.text else f"the area at {[round(side) for side in zone.box]}"
    held = {
        "anything": ". It is not compared with the barcode" * bool(zone.barcode),
        "text": ". If it is there, it must read so",
    }.get(zone.reads, ". It must agree with the barcode")
    return f"{kind}: {what}" + f", as {zone.why}" * bool(zone.why) + held


def describe_parts(recipe: Recipe) -> Iterator[str]:
    """All but plain fields and plain fixed print."""
    yield from map(describe_zone, recipe.zones)
    for name, spec in recipe.fields.items():
        if spec.limits.damage > Limits().damage:
            yield f"Checked less closely for damage: {name}, which is rough on a good photo"
        if spec.may_reflow:
            yield f"Any number of lines is accepted, as on the good photos: {name}"
    for companion in recipe.companions:
        yield f"Allowed, and not checked: {describe_companion(companion.size)}"
    if recipe.tolerances:
        yield f"Checked less closely: {len(recipe.tolerances)} places worn on the good photos"
    if count := len(recipe.further_references):
        yield f"Further references, whose small marks are accepted in the same place: {count}"
    if recipe.code:
        place = recipe.code.place or CodePlace()
        across, down = (f"{share:.0%}" for share in place.centre)
        yield (
            f"The code must lie within {place.reach:.0%} of the picture's long side from "
            f"{across} across and {down} down. Nothing else is checked"
        )
