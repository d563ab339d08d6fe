"""Giving a recipe of an earlier release what that release did not learn from its photo."""

from collections.abc import Sequence
from dataclasses import replace

from edge_app.errors import Refusal
from edge_app.judge.units import with_unit
from edge_app.label.recipe import TaughtLabel, Zone
from edge_app.naming.review import tag_lines
from edge_app.reader.barcodes.decode import place_of, read_taught
from edge_app.reader.geometry import shifting
from edge_app.reader.models import Models
from edge_app.reader.template import Template, on_a_carton
from edge_app.teaching.fields import printed_unit
from edge_app.teaching.rooms import with_rooms
from edge_app.teaching.teach import TeachResult, small_print, tried, worded
from edge_app.teaching.widen import Photos, taught_lines, with_tolerances, with_what_varies
from edge_app.teaching.zones import evident_zones, overlaps

_USUAL = 0.25
"""Of the stored passes. Print that differs on fewer is more likely an escape."""


def upgraded(taught: TaughtLabel, models: Models) -> TaughtLabel:
    """From its reference alone: units, lines, rooms, and for format 1 the check of it all."""
    recipe, lines = taught.recipe, [] if taught.recipe.code else taught_lines(taught, models)
    fields = {
        name: spec.model_copy(
            update={
                "format": with_unit(name, spec.format, printed_unit(lines, spec.box), spec.link)
            }
        )
        for name, spec in recipe.fields.items()
    }
    recipe = recipe.model_copy(update={"fields": fields, "lines": recipe.lines or worded(lines)})
    if not recipe.awaits_upgrade:
        return with_rooms(replace(taught, recipe=recipe))
    template, same = Template(taught), shifting(0, 0)
    read = read_taught(template.reference, same, template.extent, recipe.barcodes)
    symbols = {each.name: (each, place_of(each, same).rounded()) for each in read if each.name}
    tagged = tag_lines(lines, template.reference.image, models)
    # Format 1 kept only the part of a symbol that it had scanned.
    barcodes = {
        name: spec.model_copy(update={"box": symbols[name][1]}) if name in symbols else spec
        for name, spec in recipe.barcodes.items()
    }
    changes = {
        "rest": "fixed",
        "zones": tuple(evident_zones(tagged, symbols, [spec.box for spec in fields.values()])),
        "barcodes": barcodes,
        "text_height_px": small_print(lines),
    }
    taught = with_rooms(replace(taught, recipe=recipe.model_copy(update=changes)))
    return with_tolerances(taught, {"Its reference": on_a_carton(taught)}, models, is_first=True)


def with_what_often_varies(taught: TaughtLabel, passes: Photos, models: Models) -> TeachResult:
    """Nobody has vouched for these passes, so they set no limit, and one alone frees no print."""
    lines, own = taught_lines(taught, models) if passes else [], taught.recipe.zones
    learned: list[Sequence[Zone]] = []
    for name, photo in passes.items():
        try:
            zones = with_what_varies(taught, {name: photo}, lines, models).recipe.zones
        except Refusal:
            continue
        learned.append([zone for zone in zones if zone not in own])

    def support(zone: Zone) -> int:
        alike = ([z for z in zones if z.optional == zone.optional] for zones in learned)
        return sum(any(overlaps(zone.box, other.box) for other in zones) for zones in alike)

    usual = [z for zones in learned for z in zones if support(z) >= max(2, _USUAL * len(passes))]
    kept: list[Zone] = []
    for zone in [*sorted(usual, key=lambda z: (not z.optional, -z.box.width)), *own]:
        kept += [] if any(overlaps(zone.box, other.box) for other in kept) else [zone]
    recipe = taught.recipe.model_copy(update={"zones": tuple(kept) if usual else own})
    return tried(replace(taught, recipe=recipe), passes, models, are_vouched_for=False)
