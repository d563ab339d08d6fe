"""Changing one thing in a taught recipe, and leaving the rest as it is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue, ValidationError

from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.judge.proposals import propose_link
from edge_app.judge.recipe_check import recipe_faults, rule_fields
from edge_app.judge.units import with_unit
from edge_app.label.base import Box, Frozen, Image, Name, Point
from edge_app.label.formats import FieldType
from edge_app.label.limits import PlacementLimits
from edge_app.label.reading import Reading
from edge_app.label.recipe import FieldSpec, Recipe, TaughtLabel, Zone
from edge_app.label.rules import Rule, Serial
from edge_app.reader.barcodes.decode import read_taught
from edge_app.reader.lines import Line
from edge_app.reader.models import Models
from edge_app.reader.survey import Survey
from edge_app.reader.template import Template, on_a_carton
from edge_app.teaching.changes import with_names
from edge_app.teaching.fields import field_spec, printed_unit
from edge_app.teaching.request import Choices, FieldRequest, Pick, understand
from edge_app.teaching.rooms import with_rooms
from edge_app.teaching.sensitivity import damage_limit
from edge_app.teaching.teach import add_photos, chosen_zones
from edge_app.teaching.tolerances import accepting_field
from edge_app.teaching.zones import overlaps


class TappedField(Frozen):
    name: Name
    text: str = Field(min_length=1, max_length=200)
    type: FieldType | None = None
    pattern: str | None = Field(default=None, max_length=100)
    near: Point | None = None
    box: Box | None = None
    """On the flat picture, for print that the detector does not find."""


class Mark(Frozen):
    """Makes whatever is at this place fixed, variable, optional or ignored."""

    op: Literal["mark"] = "mark"
    kind: Literal["fixed", "variable", "optional", "ignored"]
    box: Box
    text: str = Field(default="", max_length=200)


class AddField(Frozen):
    op: Literal["field"] = "field"
    field: TappedField


class SetFormat(Frozen):
    op: Literal["format"] = "format"
    field: Name
    type: FieldType
    pattern: str | None = Field(default=None, max_length=100)


class Rename(Frozen):
    op: Literal["rename"] = "rename"
    field: Name
    to: Name


class SetLink(Frozen):
    op: Literal["link"] = "link"
    field: Name
    is_linked: bool


class SetLimit(Frozen):
    op: Literal["limit"] = "limit"
    of: Name | None = None
    """A field or a barcode, or None for the label."""
    key: str
    """One of its limits, or a field's `sensitivity`."""
    value: float | None


class SetRule(Frozen):
    """Adds, replaces or removes a rule or a serial."""

    op: Literal["rule"] = "rule"
    old: Rule | Serial | None = None
    new: Rule | Serial | None = None


class SetPlacement(Frozen):
    op: Literal["placement"] = "placement"
    placement: PlacementLimits | None


class Widen(Frozen):
    op: Literal["widen"] = "widen"
    photos: tuple[Annotated[int, Field(ge=0)], ...] = Field(min_length=1)
    """Indices into the good photos."""


Edit = Annotated[
    Mark | AddField | SetFormat | Rename | SetLink | SetLimit | SetRule | SetPlacement | Widen,
    Field(discriminator="op"),
]


def edited(
    taught: TaughtLabel,
    edit: Edit,
    lines: Sequence[Line],
    good: Sequence[tuple[str, Image]],
    models: Models,
) -> TaughtLabel:
    """Apply one edit. `lines` are the reference's, and `good` the photos with their names."""
    recipe = taught.recipe
    if isinstance(edit, Rename | SetLink | SetFormat) and edit.field not in recipe.fields:
        raise UserError("There is no field {!r}", edit.field)
    if recipe.code and isinstance(edit, Mark | AddField):
        raise UserError("A code with no label has no other parts. Teach it again")
    match edit:
        case Mark():
            recipe = _marked(recipe, edit, _survey(taught, lines), models)
        case SetFormat():
            recipe = _with_format(taught, edit, models)
        case AddField():
            recipe = _with_field(taught, edit.field, lines, models)
        case Rename():
            if edit.to != edit.field and edit.to in recipe.fields | recipe.barcodes:
                raise UserError("Name each field once")
            recipe = with_names(recipe, {edit.field: edit.to})
        case SetLink():
            spec = recipe.fields[edit.field]
            spec = _linked(taught, edit.field, spec) if edit.is_linked else _unlinked(spec)
            if edit.is_linked and not spec.link:
                raise UserError("No barcode on the taught label holds this value")
            recipe = _with(recipe, fields={**recipe.fields, edit.field: spec})
        case SetLimit():
            recipe = _with_limit(recipe, edit)
        case SetRule():
            recipe = _with_rule(recipe, edit)
        case SetPlacement():
            recipe = _with(recipe, placement=edit.placement)
        case Widen():
            if max(edit.photos) >= len(good):
                raise UserError("That photo is no longer held. Take it again")
            taught = add_photos(taught, dict(good[n] for n in edit.photos), models).taught
            recipe = taught.recipe
    if faults := recipe_faults(recipe):
        raise UserError(faults[0].partition(": ")[2])
    return replace(taught, recipe=recipe)


def own_reading(taught: TaughtLabel, models: Models) -> Reading:
    return Inspector([taught.anywhere()], models).inspect(on_a_carton(taught)).reading


def _with_format(taught: TaughtLabel, edit: SetFormat, models: Models) -> Recipe:
    recipe, name = taught.recipe, edit.field
    spec, seen = recipe.fields[name], own_reading(taught, models).fields.get(name)
    printed = seen.text if seen and seen.text else "".join(spec.format.examples[:1])
    format = understand(FieldRequest(name, printed, edit.type, edit.pattern)).format
    if format.type == spec.format.type != "date":
        format = spec.format.model_copy(
            update={"shapes": format.shapes, "is_given": format.is_given}
        )
    format = format.model_copy(update={"unit": spec.format.unit})
    fields = {**recipe.fields, name: spec.model_copy(update={"format": format, "room": None})}
    return with_rooms(replace(taught, recipe=_with(recipe, fields=fields)), [name]).recipe


def _with(recipe: Recipe, **parts: object) -> Recipe:
    return recipe.model_copy(update=parts)


def _survey(taught: TaughtLabel, lines: Sequence[Line]) -> Survey:
    """The reference, as if it were a teaching photo that needs no flattening."""
    recipe, grey = taught.recipe, Template(taught).reference
    return Survey(
        photo=taught.reference,
        frame=grey,
        flat=grey.image,
        to_photo=np.eye(3),
        has_edge=recipe.has_edge,
        dark_stock=recipe.dark_stock,
        lines=[*lines],
        barcodes=[],
    )


def _marked(recipe: Recipe, mark: Mark, survey: Survey, models: Models) -> Recipe:
    if min(mark.box.width, mark.box.height) < 4:
        raise UserError("That area is too small")
    picks = (Pick(mark.text, mark.box),)
    choices = {
        "fixed": Choices(fixed=picks),
        "variable": Choices(varies=picks),
        "optional": Choices(optional=picks),
        "ignored": Choices(ignore=(mark.box,)),
    }[mark.kind]
    covered = [n for n, spec in recipe.barcodes.items() if mark.box.contains(spec.box.centre)]
    if covered and mark.kind != "ignored":
        raise UserError("A barcode is either checked or ignored")
    fields = [n for n, spec in recipe.fields.items() if overlaps(spec.box, mark.box)]
    recipe = _without(recipe, fields, covered)
    zone = chosen_zones(survey, choices, models)[0].model_copy(update={"text": mark.text})
    return _with(recipe, zones=(*_zones_beside(recipe, mark.box), zone))


def _zones_beside(recipe: Recipe, box: Box) -> tuple[Zone, ...]:
    return tuple(zone for zone in recipe.zones if not overlaps(zone.box, box))


def _without(recipe: Recipe, fields: Sequence[str], barcodes: Sequence[str]) -> Recipe:
    """The recipe without these fields and barcodes, and the links, rules and serials on them."""
    kept = {name: spec for name, spec in recipe.barcodes.items() if name not in barcodes}
    held = {ai for spec in kept.values() for ai in spec.elements}
    lost = {ai for name in barcodes for ai in recipe.barcodes[name].elements} - held
    gone = {*fields, *(f"({ai})" for ai in lost)}
    return _with(
        recipe,
        fields={
            name: _unlinked(spec) if spec.link and spec.link.barcode in barcodes else spec
            for name, spec in recipe.fields.items()
            if name not in gone
        },
        barcodes=kept,
        zones=tuple(_free(zone) if zone.barcode in barcodes else zone for zone in recipe.zones),
        rules=tuple(rule for rule in recipe.rules if gone.isdisjoint(rule_fields(rule))),
        serials=tuple(s for s in recipe.serials if gone.isdisjoint((s.source, *s.within))),
    )


def _free(zone: Zone) -> Zone:
    return zone.model_copy(update={"reads": "anything", "barcode": None})


def _with_field(
    taught: TaughtLabel, tapped: TappedField, lines: Sequence[Line], models: Models
) -> Recipe:
    recipe, name = taught.recipe, tapped.name
    if name in recipe.fields | recipe.barcodes:
        raise UserError("Name each field once")
    spec = field_spec(_survey(taught, lines), understand(FieldRequest(**dict(tapped))), models)
    for other, each in recipe.fields.items():
        if overlaps(each.box, spec.box):
            raise UserError("{} and {} are the same print on the photo", name, other)
    spec = _linked(taught, name, spec)
    format = with_unit(name, spec.format, printed_unit(lines, spec.box), spec.link)
    fields = {**recipe.fields, name: spec.model_copy(update={"format": format})}
    trial = replace(
        taught, recipe=_with(recipe, fields=fields, zones=_zones_beside(recipe, spec.box))
    )
    trial = with_rooms(trial, [name])
    fields, seen = dict(trial.recipe.fields), own_reading(trial, models).fields.get(name)
    fields[name] = accepting_field(fields[name], seen) if seen else fields[name]
    return _with(trial.recipe, fields=fields)


def _unlinked(spec: FieldSpec) -> FieldSpec:
    return spec.model_copy(update={"link": None})


def _linked(taught: TaughtLabel, name: str, spec: FieldSpec) -> FieldSpec:
    template, recipe = Template(taught), taught.recipe
    grey = template.reference.inverted() if recipe.dark_stock else template.reference
    symbols = read_taught(grey, np.eye(3), template.extent, recipe.barcodes)
    specs = {**recipe.fields, name: spec}
    values = {n: each.format.examples[0] for n, each in specs.items() if each.format.examples}
    named = {symbol.name: symbol for symbol in symbols if symbol.name}
    link = propose_link(name, spec.format, values[name], named, values) if name in values else None
    return spec.model_copy(update={"link": link})


def _with_limit(recipe: Recipe, edit: SetLimit) -> Recipe:
    key, value = edit.key, edit.value
    if key == "sensitivity":
        if value is None or not 0 <= value <= 100:
            raise UserError("A sensitivity lies between 0 and 100")
        key, value = "damage", damage_limit(value)
    content: dict[str, JsonValue] = recipe.model_dump(mode="json")
    if edit.of in recipe.barcodes and key == "min_quality":
        path = ["barcodes", edit.of]
    elif edit.of is None or edit.of in recipe.fields:
        path = ["fields", edit.of, "limits"] if edit.of else ["limits"]
    else:
        raise UserError("There is no field {!r}", edit.of)
    limits = content
    for step in path:
        inner = limits[step]
        assert isinstance(inner, dict)
        limits = inner
    limits[key] = value
    try:
        return Recipe.model_validate(content)
    except ValidationError:
        raise UserError("That is not a valid value") from None


def _with_rule(recipe: Recipe, edit: SetRule) -> Recipe:
    every: list[Rule | Serial] = [*recipe.rules, *recipe.serials]
    if edit.old is not None and edit.old not in every:
        raise UserError("That rule is no longer there")
    place = len(every) if edit.old is None else every.index(edit.old)
    every[place : place + 1] = [] if edit.new is None else [edit.new]
    return _with(
        recipe,
        rules=tuple(dict.fromkeys(each for each in every if not isinstance(each, Serial))),
        serials=tuple(dict.fromkeys(each for each in every if isinstance(each, Serial))),
    )
