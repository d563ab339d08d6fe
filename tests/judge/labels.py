"""A case label as a recipe and as readings, with no pixels."""

from datetime import datetime, timezone

from edge_app.judge.verdict import judge
from edge_app.label.barcodes import BarcodeLink, BarcodeReading, BarcodeSpec, syntax_of
from edge_app.label.base import Box
from edge_app.label.formats import FieldFormat
from edge_app.label.job import Job
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.recipe import FieldSpec, Recipe

BOX = Box(0, 0, 100, 20)
GTIN = "04012345678901"
NOON = datetime(2028, 3, 14, 12, tzinfo=timezone.utc)
DATE = FieldFormat(type="date", pattern="DD-MMM-YY")
MONTH = FieldFormat(type="date", pattern="MM/YYYY")
TEXT = FieldFormat(type="text")


def code(*shapes):
    return FieldFormat(type="code", shapes=shapes)


def decimal(*examples):
    return FieldFormat(type="decimal", examples=examples, unit="kg")


def integer(*examples):
    return FieldFormat(type="integer", examples=examples)


def recipe_of(formats, links=None, **parts):
    links = {name: BarcodeLink(barcode="main", element=ai) for name, ai in (links or {}).items()}
    fields = {
        name: FieldSpec(format=format, box=BOX, link=links.get(name))
        for name, format in formats.items()
    }
    if links:
        parts.setdefault("barcodes", {"main": symbol_spec()})
    return Recipe(**{"name": "case", "fields": fields} | parts)


def symbol_spec(**changes):
    return BarcodeSpec(**{"symbology": "Code128", "box": BOX, "is_gs1": True} | changes)


def symbol(raw, **changes):
    """A GS1-128 in the taught place; ^ stands for the separator."""
    parts = {"symbology": "Code128", "is_gs1": True, "name": "main", "text": raw}
    return BarcodeReading(raw=raw.replace("^", "\x1d"), **parts | changes)


def plain(raw, symbology="QRCode", **changes):
    """A symbol in the taught place that is not marked as GS1."""
    syntax = syntax_of(symbology, raw)
    return symbol(raw, symbology=symbology, is_gs1=False, syntax=syntax, **changes)


def clear(value, **changes):
    parts = {"text": value or "", "confidence": 0.99, "margin": 0.98, "contrast": 0.7}
    return FieldReading(value=value, **parts | changes)


def reading_of(values, *barcodes, **parts):
    fields = {name: clear(v) if isinstance(v, str) else v for name, v in values.items()}
    return Reading(**{"label_type": "case", "fields": fields, "barcodes": barcodes} | parts)


def inspect(recipe, values, *barcodes, job=None, now=NOON):
    return judge(reading_of(values, *barcodes), recipe, job or Job(), now)


def codes(inspection):
    return [reason.code.value for reason in inspection.reasons]


FORMATS = {
    "batch": code("A999"),
    "box_number": code("9999"),
    "net_weight": decimal("12.5"),
    "gross_weight": decimal("13.4"),
    "production_date": DATE,
}
VALUES = {
    "batch": "K204",
    "box_number": "0017",
    "net_weight": "12.5",
    "gross_weight": "13.4",
    "production_date": "2028-03-14",
}
LINKS = {"batch": "10", "net_weight": "3101", "production_date": "11"}
CASE = recipe_of(FORMATS, LINKS, version=3)
SYMBOL = symbol(f"01{GTIN}31010001251128031410K204")
