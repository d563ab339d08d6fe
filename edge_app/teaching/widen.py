"""Learning from good photos what one photo cannot show: what varies, and how much wear is usual."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from statistics import median

import numpy as np

from edge_app.errors import Refusal
from edge_app.judge.barcode_quality import accepting
from edge_app.label.base import Box, Image
from edge_app.label.reading import FieldReading, Flaw, Reading
from edge_app.label.recipe import FieldSpec, Recipe, TaughtLabel, reference_name
from edge_app.reader.code_only import read_code
from edge_app.reader.companions import find_companions
from edge_app.reader.compare.further import further_jpeg
from edge_app.reader.compare.seen import SeenLabel, examine
from edge_app.reader.fields import read_fields
from edge_app.reader.geometry import Points
from edge_app.reader.lines import Line, find_lines, recognised
from edge_app.reader.locate.search import find_labels
from edge_app.reader.models import Models
from edge_app.reader.register.flat import Registration
from edge_app.reader.register.layout import Layout, find_layout
from edge_app.reader.template import Template
from edge_app.reader.values import SURE
from edge_app.reader.variable import read_variable
from edge_app.teaching.tolerances import (
    accepting_field,
    accepting_findings,
    accepting_zones,
    as_it_reads,
    near_misses,
    without_lone_flaws,
)
from edge_app.teaching.varying import added_zones, changed_zones

_DETECTION_SIDE_PX = 1280
_MOST_FURTHER = 8
_ENOUGH_TO_TELL = 3
"""Of two photos that differ, neither is the odd one."""

Photos = Mapping[str, Image]
"""By the names that messages call them."""


def taught_lines(taught: TaughtLabel, models: Models) -> list[Line]:
    template = Template(taught)
    side_px = min(_DETECTION_SIDE_PX, round(max(template.extent)))
    return recognised(
        find_lines(template.reference, np.eye(3), template.extent, side_px, models), models
    )


def with_what_varies(
    taught: TaughtLabel, photos: Photos, lines: Sequence[Line], models: Models
) -> TaughtLabel:
    """The label with zones for the print that differs, is absent or is added on good photos."""
    # As yet any row may close up, and the reference's wording may be mostly another.
    loose = Template(taught, any_row_may_close=True)
    template = Template(taught)
    for name, photo in photos.items():
        registration = _found(loose, name, photo, models)[0].registration
        # A value that grew pushes the words after it, which only a second look can tell.
        for learn in (changed_zones, changed_zones, added_zones):
            zones = learn(_examined(template, registration, photo, models), lines, models)
            if zones != template.recipe.zones:
                template = Template(_with(taught, zones=zones))
    return template.taught


def with_tolerances(
    taught: TaughtLabel, photos: Photos, models: Models, is_first: bool, is_own: bool = False
) -> TaughtLabel:
    """The label with limits wide enough for these good photos, and with their other labels allowed.

    At the `first` teaching nobody has picked them out as false rejects, so a lone flaw is left out.
    If the first photo `is_own`, the reference was cut from it and not mended.
    """
    template, readings = Template(taught), []
    findings: list[list[Flaw]] = []
    jpegs: list[bytes] = []
    barcodes, legible = dict(taught.recipe.barcodes), cache(partial(_legible, taught, models))
    for name, photo in photos.items():
        label, sheets = seen_on(template, name, photo, models)
        if (zones := accepting_zones(label)) != template.recipe.zones:
            template = Template(_with(template.taught, zones=zones))
            label, sheets = seen_on(template, name, photo, models)
        # On the reference's own photo no word is worn: a difference there is a cut-off scrap.
        findings.append(near_misses(label, list if is_own and not findings else legible))
        readings.append(read_fields(label, models))
        jpegs.append(further_jpeg(label))
        for code in label.barcodes:
            if code.name:
                barcodes[code.name] = accepting(barcodes[code.name], code)
        varying = (span for span in label.spans if span.ink and not span.slot.name)
        lines = tuple(read_variable(label, span, models) for span in varying)
        seen = Reading(barcodes=label.barcodes, variable=lines)
        zones = as_it_reads(label.recipe, seen, is_first and len(readings) == 1)
        others = tuple(each for each, _ in find_companions(label, sheets, models))
        if others or zones != label.recipe.zones:
            companions = label.recipe.companions + others
            template = Template(_with(template.taught, zones=zones, companions=companions))
    if is_first and len(photos) >= _ENOUGH_TO_TELL:
        findings[1:] = without_lone_flaws(findings)[1:]
    recipe = accepting_findings(template.recipe, [flaw for each in findings for flaw in each])
    fields = _accepting_fields(recipe, readings, is_first)
    further = {reference_name(each, ".jpg"): each for each in jpegs[is_first:]}
    names = tuple(dict.fromkeys([*further, *recipe.further_references]))[:_MOST_FURTHER]
    taught = replace(taught, recipe=recipe, further={**taught.further, **further})
    return _with(taught, fields=fields, barcodes=barcodes, further_references=names)


def _legible(taught: TaughtLabel, models: Models) -> list[Box]:
    lines = taught_lines(taught, models)
    return [e.box for e in lines if median(c.glyph.confidence for c in e.characters) > SURE]


def with_field_limits(
    taught: TaughtLabel, photos: Photos, models: Models, is_first: bool
) -> TaughtLabel:
    """As `with_tolerances`, for a code with no label."""
    template = Template(taught)
    readings = [read_code(photo, template, models) for photo in photos.values()]
    return _with(taught, fields=_accepting_fields(taught.recipe, readings, is_first))


def _accepting_fields(
    recipe: Recipe, readings: Sequence[Mapping[str, FieldReading]], is_first: bool
) -> dict[str, FieldSpec]:
    fields = dict(recipe.fields)
    for name in fields:
        first, *more = (each[name] for each in readings)
        is_lone = sum(bool(each.flaws) for each in (first, *more)) == 1
        if is_first and is_lone and len(readings) >= _ENOUGH_TO_TELL:
            more = [each for each in more if not each.flaws]
        fields[name] = reduce(accepting_field, (first, *more), fields[name])
    return fields


def seen_on(
    template: Template, name: str, photo: Image, models: Models
) -> tuple[SeenLabel, list[Points]]:
    """The label on a good photo, and the outlines of all else like a label there."""
    layout, sheets = _found(template, name, photo, models)
    return examine(photo, layout, models), sheets


def _with(taught: TaughtLabel, **parts: object) -> TaughtLabel:
    return replace(taught, recipe=taught.recipe.model_copy(update=parts))


def _found(
    template: Template, name: str, photo: Image, models: Models
) -> tuple[Layout, list[Points]]:
    layouts, sheets, _ = find_labels(photo, [template], models)
    if not layouts:
        raise Refusal("{} does not show the label {}", name, template.recipe.name)
    return max(layouts, key=lambda layout: (layout.registration.is_in_view, layout.fit)), sheets


def _examined(template: Template, found: Registration, photo: Image, models: Models) -> SeenLabel:
    """Compare a photo with the template, and allow any row to move up."""
    free = Template(template.taught, any_row_may_close=True)
    layout = find_layout(replace(found, template=free))
    return examine(photo, replace(layout, registration=replace(found, template=template)), models)
