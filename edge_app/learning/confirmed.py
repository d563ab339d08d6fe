"""Which of a carton's fields have a text that can be trusted as a label, and on whose word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from rapidfuzz.distance import Levenshtein

from edge_app.judge.barcodes import check_barcodes, link_reasons, linked_fields
from edge_app.judge.links import linked_element
from edge_app.judge.values import NUMBERS, decimals, first_day, typed_value
from edge_app.label.barcodes import BarcodeReading
from edge_app.label.dates import spell_date, with_year
from edge_app.label.formats import UNIT, FieldFormat, parse_value, same_value
from edge_app.label.months import MONTHS
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec, Recipe
from edge_app.learning.crops import Witness, packed
from edge_app.learning.stored import Stored
from edge_app.reader.ocr.lookalikes import loosely

UNSURE = frozenset({Code.UNCERTAIN})
"""A barcode settles this doubt. It cannot settle two credible readings: one may be a misprint."""
# Any other fault is the print's, and damaged print must not be taught as sound.
_MISREADINGS = UNSURE | {
    Code.READINGS_DISAGREE,
    Code.UNREADABLE,
    Code.FORMAT,
    Code.MISMATCH,
    Code.UNEXPECTED_VALUE,
    Code.NUMBER_SHAPE,
}


@dataclass(frozen=True)
class Confirmed:
    field: str
    text: str
    witness: Witness


def confirmed_fields(carton: Stored, recipe: Recipe) -> Iterator[Confirmed]:
    inspection = carton.record.inspection
    reading = inspection.reading
    if carton.record.is_test or carton.is_confirmed_bad or reading.flaws:
        return
    agreed, told = agreeing_with_barcodes(reading, recipe), known_values(carton, recipe)
    for name, field in reading.fields.items():
        spec, faults = recipe.fields[name], {r.code for r in inspection.reasons if r.field == name}
        if not faults <= _MISREADINGS or field.corners is None:
            continue
        # The first release read, and so cut out, a number with its unit.
        if spec.format.type in NUMBERS and re.search(f"{UNIT}$", field.raw):
            continue
        witness: Witness = "reviewer"
        if name in carton.printed:
            value, text = told.get(name), carton.printed[name]
        elif name in agreed and (faults <= UNSURE or carton.is_confirmed_good):
            value, text, witness = field.value, _as_printed(field.text, field), "barcode"
        elif name in told:
            value, text = told[name], _spelled(told[name], spec, field)
        else:
            continue
        if value and _says(text, value, spec.format) and _is_the_same_print(field.raw, text):
            yield Confirmed(name, text, witness)


def agreeing_with_barcodes(reading: Reading, recipe: Recipe) -> set[str]:
    sound = check_barcodes(reading.barcodes, recipe).sound
    values = {name: field.value for name, field in reading.fields.items() if field.value}
    return {
        name
        for name in linked_fields(recipe, sound) & values.keys()
        if not any(link_reasons({name: values[name]}, recipe, sound))
    }


def known_values(carton: Stored, recipe: Recipe) -> dict[str, str]:
    """The canonical values that a review confirms. A good label agrees with barcode and job."""
    known: dict[str, str | None] = {}
    if carton.is_confirmed_good:
        sound = check_barcodes(carton.record.inspection.reading.barcodes, recipe).sound
        expected = carton.detail.job.expected if carton.detail.job else {}
        for name, spec in recipe.fields.items():
            barcode = sound.get(spec.link.barcode) if spec.link else None
            known[name] = _encoded(spec, barcode) if barcode else expected.get(name)
    for name in carton.printed.keys() & recipe.fields.keys():
        known[name] = parse_value(recipe.fields[name].format, carton.printed[name])
    return {name: value for name, value in known.items() if value}


def _encoded(spec: FieldSpec, barcode: BarcodeReading) -> str | None:
    element = linked_element(spec.link, barcode) if spec.link else None
    if element is None:
        return None
    return typed_value(spec.format, element.value) or typed_value(spec.format, element.data)


def _spelled(value: str, spec: FieldSpec, field: FieldReading) -> str:
    """The value as the printer would print it. Empty where that cannot be known."""
    format = spec.format
    if field.value and same_value(format.type, field.value, value):
        return _as_printed(field.text, field)
    if format.type == "date":
        day = first_day(with_year(value, date.today()))
        return _as_printed(spell_date((format.pattern or "").upper(), day), field)
    if format.type not in ("integer", "decimal"):
        return value
    places = {decimals(example) for example in format.examples}
    # Grouped digits and leading zeros leave no trace in a value.
    if format.thousands or len(places) != 1 or re.match("0[0-9]", field.text):
        return ""
    return _as_printed(f"{Decimal(value):.{places.pop()}f}", field)


def _as_printed(text: str, field: FieldReading) -> str:
    """A decimal comma and a month's small letters are as printed, and not as they were settled."""
    if re.fullmatch(r"[0-9]+\.[0-9]+", packed(text)) and "," in field.raw:
        return text.replace(".", ",")
    month = re.search("|".join(f"{name[:3]}[A-Z]*" for name in MONTHS), text)
    is_in_small_letters = month and month[0].title()[1:] in field.raw
    return text.replace(month[0], month[0].title()) if month and is_in_small_letters else text


def _says(text: str, value: str, format: FieldFormat) -> bool:
    said = parse_value(format, text)
    return said is not None and same_value(format.type, said, value)


def _is_the_same_print(read: str, text: str) -> bool:
    """A reading far from the text is of other ink: a neighbour's too, or only part of the field."""
    read, text = loosely(read), loosely(text)
    is_near = Levenshtein.distance(read, text) <= max(1, len(text) // 2)
    return is_near and abs(len(read) - len(text)) <= 1
