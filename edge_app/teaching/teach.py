"""One photo and the choices made about it give a recipe; more good photos widen it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from edge_app.errors import Refusal, UserError
from edge_app.inspector import Inspector
from edge_app.judge.proposals import (
    contradicted_element,
    propose_link,
    propose_rules,
    propose_serials,
)
from edge_app.judge.units import with_unit
from edge_app.label.base import Box, Image
from edge_app.label.formats import same_value
from edge_app.label.inspection import Inspection
from edge_app.label.prose import differing_words, says
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import FieldSpec, Recipe, TaughtLabel, Zone
from edge_app.messages.message import Message, listed
from edge_app.naming.review import tag_lines
from edge_app.reader.geometry import bounds, mapped
from edge_app.reader.lines import Line, Word
from edge_app.reader.models import Models
from edge_app.reader.register.flat import MIN_ANCHORS
from edge_app.reader.survey import Survey
from edge_app.reader.template import Template
from edge_app.teaching.barcodes import barcode_notes, teach_barcodes
from edge_app.teaching.code_only import code_recipe, with_place
from edge_app.teaching.fields import field_spec, printed_unit
from edge_app.teaching.mending import mended
from edge_app.teaching.report import picture_of
from edge_app.teaching.request import (
    Choices,
    FieldRequest,
    ParsedRequest,
    Pick,
    check_name,
    understand,
)
from edge_app.teaching.rooms import with_rooms
from edge_app.teaching.widen import (
    Photos,
    seen_on,
    taught_lines,
    with_field_limits,
    with_tolerances,
    with_what_varies,
)
from edge_app.teaching.zones import evident_zones, left_fixed, overlaps, variable_zone

_FIRST = "The photo"
_PARTIAL = (
    "The item runs out of the photo, so only a part of it was taught. Nothing outside that part "
    "is checked."
)
_LEFT_FIXED = (
    "These look like values, and are fixed print: {}. If one changes from carton to carton, make "
    "it a field or variable."
)
_FIRST_FLAW = "The first photo has a flaw at {} on the label, which was left out."


class OwnPhotoFails(Refusal):
    def __init__(self, message: str, fields: Set[str] = frozenset()) -> None:
        super().__init__(message)
        self.fields = fields
        """Those that are at fault."""


@dataclass(frozen=True)
class TeachResult:
    taught: TaughtLabel
    photos: Photos
    """The good ones that it learned from."""
    trials: list[Inspection]
    """The finished recipe on each photo, the teaching one first."""
    notes: list[str]

    @property
    def picture(self) -> Image:
        return picture_of(self.taught)


def teach(
    name: str,
    survey: Survey,
    requests: Sequence[FieldRequest],
    models: Models,
    more_photos: Photos | None = None,
    choices: Choices | None = None,
) -> TeachResult:
    check_name("recipe", name)
    wanted, more, choices = _parsed(requests), more_photos or {}, choices or Choices()
    taught = TaughtLabel(_recipe(name, survey, wanted, choices, models), survey.reference)
    _check_fixed_print(taught)
    taught = with_what_varies(with_rooms(taught), more, survey.lines, models)
    _check_fixed_print(taught)
    template = Template(taught)
    others = [seen_on(template, key, photo, models)[0] for key, photo in more.items()]
    taught, flaws = mended(taught, others)
    photos = {_FIRST: survey.photo, **more}
    result = tried(with_tolerances(taught, photos, models, True, not flaws), photos, models)
    notes = [_FIRST_FLAW.format([round(side) for side in box]) for box in flaws]
    values = {field.name: field.value for field in wanted}
    notes += barcode_notes(result.trials[0].reading.barcodes, result.taught.recipe.fields, values)
    if loose := left_fixed(survey.lines, result.taught.recipe):
        notes.append(Message(_LEFT_FIXED, ", ".join(loose)))
    if survey.is_partial:
        notes.append(_PARTIAL)
    if not survey.barcodes:
        notes.append("No barcode was read on the photo, so none will be checked.")
    return replace(_verified(result, wanted, flaws), notes=[*notes, *result.notes])


def teach_code(
    name: str, photos: Photos, requests: Sequence[FieldRequest], models: Models
) -> TeachResult:
    check_name("recipe", name)
    wanted = _parsed(requests)
    taught = code_recipe(name, next(iter(photos.values())), wanted, models)
    return _verified(tried(_widened(taught, photos, models, is_first=True), photos, models), wanted)


def add_photos(
    taught: TaughtLabel, photos: Photos, models: Models, unlinked: Sequence[str] = ()
) -> TeachResult:
    """An existing recipe, widened to pass more good photos."""
    _check_unlinked(unlinked, taught.recipe.fields.keys())
    fields = {
        name: spec.model_copy(update={"link": None}) if name in unlinked else spec
        for name, spec in taught.recipe.fields.items()
    }
    taught = replace(taught, recipe=taught.recipe.model_copy(update={"fields": fields}))
    if taught.recipe.awaits_upgrade:
        raise UserError("First run: labelgate recipes upgrade {}", taught.recipe.name)
    inspector = Inspector([taught], models)
    # A photo that passes as it is gives no reason to check less.
    rejected = {key: each for key, each in photos.items() if inspector.inspect(each).reasons}
    if (code := taught.recipe.code) and not code.place:
        taught = with_place(taught, next(iter(photos.values())), models)
    elif rejected and not code:
        taught = with_what_varies(taught, rejected, taught_lines(taught, models), models)
        _check_fixed_print(taught)
    return tried(_widened(taught, rejected, models, False) if rejected else taught, photos, models)


def _parsed(requests: Sequence[FieldRequest]) -> list[ParsedRequest]:
    if len({each.name for each in requests}) < len(requests):
        raise UserError("Name each field once")
    return [understand(each) for each in requests]


def _verified(
    result: TeachResult, wanted: Sequence[ParsedRequest], flaws: Sequence[Box] = ()
) -> TeachResult:
    """Refuse a recipe that does not read the typed values on its own photo, and pass it."""
    trial, causes = result.trials[0], {}
    for field in wanted:
        seen = trial.reading.fields.get(field.name)
        if seen and not (seen.value and _is_as_typed(seen.value, field)):
            is_text = field.format.type == "text"
            pair = (
                differing_words(field.value, seen.text) if is_text else (field.printed, seen.text)
            )
            causes[field.name] = Message(
                "{}: {!r} was not found on the photo. The nearest print reads {!r}. Type the "
                "value exactly as it is printed, put braces round it if it is part of something"
                " longer, or take a sharper photo.",
                field.name,
                *pair,
            )
    reasons = [
        reason
        for reason in trial.reasons
        if reason.field not in causes
        and not (reason.taught_box and any(map(reason.taught_box.meets, flaws)))
    ]
    if causes or reasons:
        fields = {*causes, *(reason.field for reason in reasons if reason.field)}
        places = [trial.reading.fields[name].corners for name in causes]
        places += [reason.corners for reason in reasons]
        message = listed("{} {}", [*causes.values(), *map(_with_remedy, reasons)])
        raise OwnPhotoFails(message, fields).at(*filter(None, places))
    return result


def _with_remedy(reason: Reason) -> str:
    message = Message("The recipe would reject its own photo: {}", reason.message)
    if reason.corners:
        place = ",".join(f"{side:.0f}" for side in bounds(reason.corners))
        message = Message("{}, at {} on the photo", message, place)
    remedy = (
        "Teach from a label on which this value is sound, or make it no field."
        if reason.field
        else "Teach from a sharper photo of a sound label, give its outline, or ignore that area."
    )
    return Message("{}. {}", message, Message(remedy))


def _is_as_typed(value: str, field: ParsedRequest) -> bool:
    type = field.format.type
    return says(value, field.value) if type == "text" else same_value(type, value, field.value)


def _widened(taught: TaughtLabel, photos: Photos, models: Models, is_first: bool) -> TaughtLabel:
    widen = with_field_limits if taught.recipe.code else with_tolerances
    return widen(taught, photos, models, is_first)


def tried(
    taught: TaughtLabel, photos: Photos, models: Models, are_vouched_for: bool = True
) -> TeachResult:
    inspector = Inspector([taught], models)
    trials = {name: inspector.inspect(photo) for name, photo in photos.items()}
    notes: list[str] = []
    for name, trial in trials.items():
        for reason in trial.reasons:
            if reason.code is Code.MISMATCH and reason.field and are_vouched_for:
                raise Refusal(_differs(name, reason.message, reason.field))
            box = None if reason.field else reason.taught_box
            why = reason.message
            if box:
                why = Message("{}, at {} on the label", why, [round(side) for side in box])
            notes.append(Message("{} would be rejected: {}", name, why))
    return TeachResult(taught, photos if are_vouched_for else {}, [*trials.values()], notes)


def _differs(photo: str, message: str, field: str) -> str:
    return Message(
        "{} differs from its barcode: {}. Leave it out if the label is wrong. If the "
        "two need not agree, add --unlink {}",
        photo,
        message,
        field,
    )


def _check_unlinked(unlinked: Sequence[str], fields: Set[str]) -> None:
    if unknown := set(unlinked) - fields:
        raise UserError("--unlink names {}, which is not a field", ", ".join(sorted(unknown)))


def _check_fixed_print(taught: TaughtLabel) -> None:
    if len(Template(taught).fine.boxes) < MIN_ANCHORS:
        raise Refusal(
            "The label has too little fixed print to be found again: the rest changes from one "
            "carton to the next. Teach from a photo that shows all of it, captions included, "
            "or add --code-only to look for the code alone."
        )


def _recipe(
    name: str, survey: Survey, wanted: Sequence[ParsedRequest], choices: Choices, models: Models
) -> Recipe:
    specs = _all_found(survey, wanted, models)
    zones = chosen_zones(survey, choices, models)
    ignored = [zone.box for zone in zones if zone.kind == "ignored"]
    barcodes, barcode_specs = teach_barcodes(survey, ignored, [each.printed for each in wanted])
    values = {field.name: field.value for field in wanted}
    _check_unlinked(choices.unlinked, values.keys())
    tagged = tag_lines(survey.lines, survey.flat, models)
    fields: dict[str, FieldSpec] = {}
    for field, spec in zip(wanted, specs, strict=True):
        place = mapped(survey.to_photo, spec.box).corners
        if twin := next((n for n, other in fields.items() if overlaps(other.box, spec.box)), None):
            raise UserError("{} and {} are the same print on the photo", field.name, twin).at(place)
        link = propose_link(field.name, field.format, field.value, barcodes, values)
        element = contradicted_element(field.name, field.format, field.value, barcodes, values)
        if element and not link and field.name not in choices.unlinked:
            says = Message(
                "{} reads {}; ({}) says {}", field.name, field.value, element.ai, element.value
            )
            raise Refusal(_differs(_FIRST, says, field.name)).at(place)
        learned = {
            "link": None if field.name in choices.unlinked else link,
            "format": with_unit(
                field.name, spec.format, printed_unit(survey.lines, spec.box), link
            ),
            "known_as": tagged.name_at(spec.box),
        }
        fields[field.name] = spec.model_copy(update=learned)
    for zone in zones:
        if twin := next((n for n, spec in fields.items() if overlaps(spec.box, zone.box)), None):
            raise UserError("{} is a field, so it cannot also be {}", twin, zone.kind)
    taken = [
        *(box for spec in fields.values() for box in spec.boxes),
        *(zone.box for zone in zones),
    ]
    zones += evident_zones(
        tagged, {n: (barcodes[n], s.box) for n, s in barcode_specs.items()}, taken
    )
    formats = {field.name: field.format for field in wanted}
    return Recipe(
        name=name,
        has_edge=survey.has_edge,
        dark_stock=survey.dark_stock,
        text_height_px=small_print(survey.lines),
        lines=worded(survey.lines),
        fields=fields,
        barcodes=barcode_specs,
        zones=tuple(zones),
        rules=propose_rules(formats, values),
        serials=propose_serials(formats, barcodes),
    )


def _all_found(survey: Survey, wanted: Sequence[ParsedRequest], models: Models) -> list[FieldSpec]:
    specs, faults = [], []
    for field in wanted:
        try:
            specs.append(field_spec(survey, field, models))
        except UserError as error:
            faults.append(str(error))
    if faults:
        raise UserError(listed("{} {}", faults))
    return specs


def worded(lines: Sequence[Line]) -> tuple[Box, ...]:
    """The boxes of the lines with a letter or a digit. A rivet reads as a dot."""
    return tuple(line.box.rounded() for line in lines if any(map(str.isalnum, line.text)))


def small_print(lines: Sequence[Line]) -> float:
    """Chinese has more strokes in the same height, so it counts as smaller."""
    heights = [
        line.box.height * (1 if line.text.isascii() else 0.8)
        for line in lines
        if len(line.characters) > 2 or not line.text.isascii()
    ]
    return round(max(float(np.percentile(heights or [20], 25)), 8), 1)


def chosen_zones(survey: Survey, choices: Choices, models: Models) -> list[Zone]:
    def word(option: str, pick: Pick) -> Word:
        if pick.box:
            return Word(pick.text, pick.box.rounded())
        wanted = replace(understand(FieldRequest("text", pick.text, "text")), name=option)
        return Word(wanted.printed, field_spec(survey, wanted, models).box)

    why = "it was asked for"
    zones = [variable_zone(word("--varies", text), why) for text in choices.varies]
    for found in (word("--optional", text) for text in choices.optional):
        changes = {
            "optional": True,
            "least_width_px": 0,
            "closes_up_px": _pitch_of_row(survey, found.box),
        }
        zones.append(variable_zone(found, why).model_copy(update=changes))
    for found in (word("--fixed", text) for text in choices.fixed):
        zones.append(Zone(kind="fixed", box=found.box, text=found.text, why=why))
    to_flat = np.linalg.inv(survey.to_photo)
    return zones + [
        Zone(kind="ignored", box=mapped(to_flat, box).rounded(), why=why) for box in choices.ignore
    ]


def _pitch_of_row(survey: Survey, box: Box) -> float:
    """The most by which the print below could move up without this line."""
    below = [line.box.top for line in survey.lines if line.box.top > box.centre[1]]
    return round(min(min(below) - box.top, 4 * box.height), 1) if below else 0
