"""The verdict on one reading."""

from datetime import datetime

from edge_app.judge.barcodes import check_barcodes, link_reasons, linked_fields
from edge_app.judge.catalog import catalog_values, with_lookup
from edge_app.judge.fields import fading_reasons, field_reasons
from edge_app.judge.jobs import job_reasons
from edge_app.judge.number_shape import number_shape_reasons
from edge_app.judge.placement import placement_reasons
from edge_app.judge.recipe_check import recipe_faults
from edge_app.judge.rules import rule_reasons
from edge_app.judge.serials import read_serials
from edge_app.judge.texts import text_reasons
from edge_app.judge.variable_print import variable_reasons
from edge_app.label.inspection import Inspection, SerialNumber
from edge_app.label.job import Job
from edge_app.label.match import Catalog, Lookup
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message, capitalised


def judge(
    reading: Reading,
    recipe: Recipe | None,
    job: Job,
    now: datetime | None,
    catalog: Catalog | None = None,
) -> Inspection:
    """`recipe` is the one that the reading names. `now` is in the plant's time zone, or None
    when the clock is not trusted.
    """
    reasons = [
        Reason(message=capitalised(flaw.detail), **flaw.model_dump(exclude={"detail"}))
        for flaw in reading.flaws
    ]
    if recipe is None or recipe.name != reading.label_type:
        return Inspection(reading=reading, reasons=tuple(reasons or [_unidentified(reading)]))
    serials: list[SerialNumber] = []
    lookup: Lookup | None = None
    if job.recipe not in (None, recipe.name):
        reasons.append(_wrong_label(recipe.name, job))
    elif recipe.awaits_upgrade:
        message = Message(
            "The recipe {} checks too little: run labelgate recipes upgrade", recipe.name
        )
        reasons.insert(0, Reason(code=Code.STATION_FAULT, message=message))
    elif faults := recipe_faults(recipe):
        message = Message("The recipe cannot be applied: {}", faults[0])
        reasons.append(Reason(code=Code.STATION_FAULT, message=message))
    elif not reading.is_cut_short:
        found, serials, values = _check_label(reading, recipe, job, now)
        given = set(job.expected)
        if catalog is not None:
            lookup = catalog.look_up(recipe.name, values)
            given |= catalog.sources(recipe.name) - lookup.left_open
        found += text_reasons(reading.fields, recipe, given)
        reasons += [
            *(_placed(each, reading, recipe) for each in found),
            *placement_reasons(reading, recipe.placement),
        ]
    # With two labels in view, or half of one, the serial may be the neighbour's.
    is_its_own = not any(flaw.code in (Code.TWO_LABELS, Code.NO_LABEL) for flaw in reading.flaws)
    inspection = Inspection(
        reading=reading,
        reasons=tuple(reasons),
        recipe_version=recipe.version,
        serials=tuple(serials) if is_its_own else (),
    )
    if catalog is None or lookup is None:
        return inspection
    return with_lookup(inspection, catalog, lookup)


def _check_label(
    reading: Reading, recipe: Recipe, job: Job, now: datetime | None
) -> tuple[list[Reason], list[SerialNumber], dict[str, str]]:
    """The reasons, the serials, and every value that was read beyond doubt."""
    reasons: list[Reason] = []
    # Only a field that was read soundly is compared, so that a misread is never called wrong.
    values: dict[str, str] = {}
    for name, spec in recipe.fields.items():
        field = reading.fields.get(name, FieldReading())
        faults = field_reasons(name, field, spec)
        reasons += faults
        if field.value is not None and not faults:
            values[name] = field.value
    if not reasons:
        reasons += fading_reasons(reading.fields, recipe)
    barcodes = check_barcodes(reading.barcodes, recipe)
    confirmed = linked_fields(recipe, barcodes.sound) | job.expected.keys()
    reasons += [
        *barcodes.reasons,
        *link_reasons(values, recipe, barcodes.sound),
        *variable_reasons(reading.variable, recipe, barcodes.sound),
        *job_reasons(values, barcodes, recipe, job),
        *rule_reasons(values, recipe, now),
        *number_shape_reasons(values, recipe, confirmed),
    ]
    doubted = {reason.field for reason in reasons}
    undoubted = {name: value for name, value in values.items() if name not in doubted}
    serials, absent = read_serials(undoubted, barcodes, recipe)
    return reasons + absent, serials, catalog_values(values, barcodes.elements)


def _placed(reason: Reason, reading: Reading, recipe: Recipe) -> Reason:
    """The reason with the position of its field or barcode."""
    if reason.corners:
        return reason
    name = reason.field or ""
    seen = reading.fields.get(name) or next((b for b in reading.barcodes if b.name == name), None)
    taught = recipe.fields.get(name) or recipe.barcodes.get(name)
    return reason.model_copy(
        update={"corners": seen and seen.corners, "taught_box": taught and taught.box}
    )


def _unidentified(reading: Reading) -> Reason:
    if reading.label_type is None and reading.corners is None:
        return Reason(code=Code.NO_LABEL, message="No label is in view")
    message = "The label is not one that has been taught"
    return Reason(code=Code.UNKNOWN_LABEL, message=message, read=reading.label_type)


def _wrong_label(label_type: str, job: Job) -> Reason:
    message = Message("The label is {}; the job is for {}", label_type, job.recipe)
    return Reason(code=Code.WRONG_LABEL, message=message, read=label_type, expected=job.recipe)
