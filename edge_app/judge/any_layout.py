"""The verdict on a label with no recipe: it is held against the recipe that it implies itself."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime
from decimal import Decimal

from edge_app.errors import UserError
from edge_app.judge.contents import holds_gs1, label_elements
from edge_app.judge.elements import Element
from edge_app.judge.fields import field_reasons
from edge_app.judge.jobs import make_job
from edge_app.judge.links import equals_element
from edge_app.judge.proposals import propose_serials
from edge_app.judge.rules import unit_error
from edge_app.judge.values import decimals, half_step, spoken, title
from edge_app.judge.verdict import judge
from edge_app.label.barcodes import BarcodeLink, BarcodeReading, BarcodeSpec
from edge_app.label.base import Box
from edge_app.label.formats import FieldFormat, shape_of, unit_named
from edge_app.label.inspection import Inspection
from edge_app.label.job import ANY_LAYOUT, AnyLayout, Job
from edge_app.label.limits import Limits
from edge_app.label.match import Catalog
from edge_app.label.reading import FieldReading, Flaw, Reading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import FieldSpec, Recipe
from edge_app.label.rules import DateOrderRule, KgLbRule, Rule, TareRule
from edge_app.messages.message import Message
from edge_app.naming.encoded import ELEMENTS
from edge_app.naming.untaught_values import STANDARD_FIELDS

REQUIRABLE = tuple(
    name for name, type in STANDARD_FIELDS.items() if type != "text" or name == "product_name"
)
_NOWHERE = Box(0, 0, 40, 20)
_LIMITS = Limits(contrast=0.8 * Limits().contrast)
"""With no reference, nothing makes up for the blur that pales thin strokes."""
_MOST_TARE = 4
"""In net weights. A lost or doubled digit makes it 9."""
_ROUGH_CONVERSION = Decimal("0.003")
"""What multiplying by 2.2 loses."""


def _spec(name: str, value: str | None) -> FieldSpec:
    """With no value, one that any value of the field fits."""
    type = STANDARD_FIELDS.get(name, "text")
    if type == "code":
        format = (
            FieldFormat(type=type, shapes=(shape_of(value),)) if value else FieldFormat(type="text")
        )
    else:
        whole = {"date": "YYYY-MM-DD", "time": "HH:MM:SS" if value else "HH:MM"}.get(type)
        unit = (unit_named(name) or "kg") if "weight" in name else None
        format = FieldFormat(type=type, pattern=whole and whole[: len(value or whole)], unit=unit)
    return FieldSpec(format=format, box=_NOWHERE, limits=_LIMITS)


def _recipe(fields: dict[str, FieldSpec], barcodes: dict[str, BarcodeSpec]) -> Recipe:
    # The name is one that no taught recipe can have.
    return Recipe(name="any", fields=fields, barcodes=barcodes).model_copy(
        update={"name": ANY_LAYOUT}
    )


STAND_IN = _recipe(
    {name: _spec(name, None) for name in REQUIRABLE},
    {"barcode": BarcodeSpec(symbology="", box=_NOWHERE, is_gs1=True, standard="iso15434")},
)
"""What a label may have, for understanding a job's values and a catalog's columns."""


def make_any_layout_job(wanted: AnyLayout, expected_as_typed: Mapping[str, str]) -> Job:
    """A field that has an expected value is required too. A code with no capital gets capitals."""
    choices = ", ".join(REQUIRABLE)
    if unknown := [name for name in wanted.require if name not in REQUIRABLE]:
        raise UserError("{!r} cannot be required; choose from {}", unknown[0], choices)
    if not wanted.require:
        raise UserError("With no recipe, require at least one field: {}", choices)
    months = {n: _spec(n, "2000-01") for n in REQUIRABLE if STANDARD_FIELDS[n] == "date"}
    typed = {
        name: text.upper() if STANDARD_FIELDS.get(name) == "code" and text.islower() else text
        for name, text in expected_as_typed.items()
    }
    expected = make_job([STAND_IN, _recipe(months, {})], None, typed).expected
    require = dict.fromkeys([*wanted.require, *(name for name in expected if name in REQUIRABLE)])
    return Job(any_layout=wanted.model_copy(update={"require": tuple(require)}), expected=expected)


def judge_any_layout(
    reading: Reading, job: Job, now: datetime | None, catalog: Catalog | None = None
) -> Inspection:
    """A field that is not required is checked if it is sound, and otherwise has no value."""
    assert job.any_layout is not None
    if reading.label_type != ANY_LAYOUT:
        return judge(reading, None, job, now)
    required = job.any_layout.require
    known = {*job.expected.values(), *(barcode.text for barcode in reading.barcodes)}
    known |= {element.value for element in label_elements(reading.barcodes).values()}
    fields = {name: _doubting_twins(name, field, known) for name, field in reading.fields.items()}
    values = {
        name: field.value
        for name, field in fields.items()
        if field.value and not field_reasons(name, field, _spec(name, field.value))
    }
    for name in fields.keys() - {*values, *required}:
        fields[name] = fields[name].model_copy(update={"value": None})
    barcodes = {
        name: barcode.model_copy(update={"name": name})
        for number, barcode in enumerate(reading.barcodes, 1)
        for name in [f"barcode_{number}" if number > 1 else "barcode"]
    }
    reading = reading.model_copy(update={"fields": fields, "barcodes": tuple(barcodes.values())})
    recipe = _implied(required, fields, values, barcodes)
    inspection = judge(reading, recipe, job, now, catalog)
    reasons = (*inspection.reasons, *_precision_reasons(values, fields, recipe))
    unplaced = tuple(reason.model_copy(update={"taught_box": None}) for reason in reasons)
    return inspection.model_copy(
        update={"reasons": unplaced, "recipe_version": None, "any_layout": job.any_layout}
    )


def _doubting_twins(name: str, field: FieldReading, known: Set[str]) -> FieldReading:
    """With no taught shape, only a barcode or the job can say that an O by a digit is a letter."""
    twin = re.search("[OoIl](?=[-/]?[0-9])|(?<=[0-9])[OoIl]", field.value or "")
    if STANDARD_FIELDS.get(name) != "code" or twin is None or field.value in known:
        return field
    detail = Message("nothing says whether its {} is a letter or a digit", twin[0])
    return field.model_copy(
        update={"flaws": (*field.flaws, Flaw(code=Code.UNCERTAIN, detail=detail))}
    )


def _implied(
    required: Sequence[str],
    fields: Mapping[str, FieldReading],
    values: Mapping[str, str],
    barcodes: Mapping[str, BarcodeReading],
) -> Recipe:
    specs = {n: _spec(n, fields.get(n, FieldReading()).value) for n in (*required, *values)}
    for name in values:
        link = _link(name, specs[name].format, values, barcodes)
        specs[name] = specs[name].model_copy(update={"link": link})
    symbols = {
        name: BarcodeSpec(symbology=barcode.symbology, box=_NOWHERE, is_gs1=holds_gs1(barcode))
        for name, barcode in barcodes.items()
    }
    # Only what is required is on every carton, so only that can give a serial its scope.
    serials = propose_serials({name: specs[name].format for name in required}, barcodes)
    return _recipe(specs, symbols).model_copy(
        update={"rules": tuple(_rules(values)), "serials": serials}
    )


def _link(
    name: str,
    format: FieldFormat,
    values: Mapping[str, str],
    barcodes: Mapping[str, BarcodeReading],
) -> BarcodeLink | None:
    """To an element that agrees with it if there is one, and else to one that should."""
    value = values[name]
    own = [
        (BarcodeLink(barcode=key, element=ai), element)
        for key, barcode in barcodes.items()
        for ai, element in label_elements([barcode]).items()
        if re.fullmatch(ELEMENTS.get(name, ""), ai)
    ]
    agreed = [link for link, element in own if equals_element(format, value, element)]
    if agreed:
        return agreed[0]
    if own:
        return None if any(_is_excused(name, value, e) for _, e in own) else own[0][0]
    # A plain symbol says nothing of what it holds, unless that is much like this code.
    others = set(values.values()) - {value}
    plain = (k for k, b in barcodes.items() if b.text not in others and _is_nearly(value, b.text))
    key = next(plain, None) if format.type == "code" else None
    return BarcodeLink(barcode=key) if key else None


def _is_nearly(value: str, content: str) -> bool:
    alike = sum(a == b for a, b in zip(value, content, strict=False))
    is_near = alike >= max(len(value) - 1, 0.6 * len(content))
    return len(value) > 3 and (is_near or shape_of(value) == shape_of(content))


def _is_excused(name: str, value: str, element: Element) -> bool:
    """The same weight in another unit or rounded, a padded number, or a count of boxes."""
    if element.type == "decimal":
        printed, encoded = Decimal(value), Decimal(element.value)
        converted = min(unit_error(value, element.value), unit_error(element.value, value))
        return (
            printed == 1000 * encoded
            or abs(printed - encoded) <= half_step(value)
            or converted <= 0
        )
    is_counter = name == "box_number" and 2 * len(value) < len(element.value)
    return (is_counter and not element.value.startswith(value)) or value == element.value.lstrip(
        "0"
    )


def _rules(values: Mapping[str, str]) -> Iterator[Rule]:
    if {"gross_weight", "net_weight"} <= values.keys():
        most = _MOST_TARE * Decimal(values["net_weight"])
        yield TareRule(gross="gross_weight", net="net_weight", max=most or None)
    for kg in ("net_weight", "gross_weight"):
        if kg in values and (pounds := values.get(f"{kg}_lb")):
            slack = _ROUGH_CONVERSION * Decimal(pounds) + half_step(pounds)
            yield KgLbRule(kg=kg, lb=f"{kg}_lb", tolerance_lb=slack)
    made, expires = values.get("production_date"), values.get("expiry_date")
    if made and expires:
        yield DateOrderRule(earlier="production_date", later="expiry_date")


def _precision_reasons(
    values: Mapping[str, str], fields: Mapping[str, FieldReading], recipe: Recipe
) -> Iterator[Reason]:
    """One scale gives both weights, so the one with fewer decimals has lost its end."""
    weights = [name for name in ("net_weight", "gross_weight") if name in values]
    if len({decimals(values[name]) for name in weights}) > 1:
        short, long = sorted(weights, key=lambda name: decimals(values[name]))
        if recipe.fields[short].link is None:
            template = "{} reads {}, with fewer decimals than the {}, {}"
            yield Reason(
                code=Code.NUMBER_SHAPE,
                field=short,
                message=Message(template, title(short), values[short], spoken(long), values[long]),
                read=values[short],
                corners=fields[short].corners,
            )
