"""Whether a label's barcodes are there, valid and well printed, and agree with its text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from edge_app.judge.barcode_quality import quality_fault
from edge_app.judge.contents import barcode_elements, holds_gs1, is_retail, label_elements
from edge_app.judge.elements import Element, InvalidContent, find_element
from edge_app.judge.gs1_pairings import pairing_faults
from edge_app.judge.gs1_rules import content_faults
from edge_app.judge.hibc import link_faults, parse_hibc
from edge_app.judge.links import equals_element, linked_element
from edge_app.judge.values import spoken, title
from edge_app.label.barcodes import BarcodeLink, BarcodeReading, BarcodeSpec
from edge_app.label.formats import FieldFormat
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message

_STANDARDS = {"iso15434": "ISO/IEC 15434", "hibc": "HIBC"}


@dataclass(frozen=True)
class Barcodes:
    sound: dict[str, BarcodeReading]
    """The taught symbols that were read and are valid, by name."""
    elements: list[Element]
    reasons: list[Reason]


def check_barcodes(found: Sequence[BarcodeReading], recipe: Recipe) -> Barcodes:
    sound: dict[str, BarcodeReading] = {}
    reasons = []
    for barcode in found:
        name = barcode.name if barcode.name in recipe.barcodes else None
        spec = recipe.barcodes.get(name or "")
        fault = symbol_fault(barcode, spec) if spec else "none was taught in its place"
        if name in sound and sound[name].raw != barcode.raw:
            fault = "another symbol with other content lies in the same place"
        if fault:
            reasons.append(_invalid(fault, name, barcode.text))
        elif name:
            sound[name] = barcode
    read = {barcode.name for barcode in found}
    for name, spec in recipe.barcodes.items():
        if spec.required and name not in read:
            message = Message("The {} barcode cannot be read", spec.symbology)
            reasons.append(Reason(code=Code.BARCODE_UNREADABLE, field=name, message=message))
    if not reasons:
        reasons += map(_invalid, label_faults(found, recipe.barcodes.values()))
    for name, barcode in sound.items():
        if poor := quality_fault(barcode, recipe.barcodes[name]):
            reasons.append(Reason(code=Code.BARCODE_QUALITY, field=name, message=poor))
    return Barcodes(sound, list(label_elements(found).values()), reasons)


def label_faults(barcodes: Sequence[BarcodeReading], specs: Collection[BarcodeSpec]) -> list[str]:
    """Between the symbols of one label, each of which is valid by itself."""
    needs_measure = all(spec.needs_measure for spec in specs)
    taught = [ai for spec in specs for ai in spec.elements]
    elements = [each for each in _all_elements(barcodes) if each.ai.isdecimal()]
    hibc = [parse_hibc(each.raw) for each in barcodes if each.standard == "hibc"]
    return [*pairing_faults(elements, needs_measure, taught), *link_faults(hibc)]


def symbol_fault(barcode: BarcodeReading, spec: BarcodeSpec) -> str | None:
    try:
        elements = barcode_elements(barcode)
    except InvalidContent as error:
        return str(error)
    if barcode.symbology != spec.symbology:
        return Message("it is {}, not {}", barcode.symbology, spec.symbology)
    if spec.is_gs1 and not holds_gs1(barcode):
        return "it is neither marked as GS1 by a leading FNC1, nor a GS1 Digital Link"
    if spec.standard not in (None, barcode.standard):
        return Message("it does not follow {}", _STANDARDS[spec.standard])
    if spec.length is not None and len(barcode.raw) != spec.length:
        return Message("it has {} characters, not {}", len(barcode.raw), spec.length)
    for ai in spec.elements:
        if find_element(elements, ai) is None:
            return Message("({}) is missing, or the separator before it is", ai)
    return next(content_faults(barcode, elements, spec.elements), None)


def _all_elements(barcodes: Sequence[BarcodeReading]) -> list[Element]:
    """A retail symbol's GTIN counts only where no other symbol says what the item is."""
    own = [e for barcode in barcodes if not is_retail(barcode) for e in barcode_elements(barcode)]
    if any(element.ai in ("01", "02", "03") for element in own):
        return own
    return (
        own
        + [e for barcode in barcodes if is_retail(barcode) for e in barcode_elements(barcode)][:1]
    )


def _invalid(fault: str, name: str | None = None, read: str | None = None) -> Reason:
    message = Message("The barcode is not valid: {}", fault)
    return Reason(code=Code.BARCODE_INVALID, field=name, message=message, read=read)


def linked_fields(recipe: Recipe, sound: Mapping[str, BarcodeReading]) -> set[str]:
    """The fields that `link_reasons` holds against a barcode."""
    return {
        name for name, spec in recipe.fields.items() if spec.link and spec.link.barcode in sound
    }


def link_reasons(
    values: Mapping[str, str], recipe: Recipe, sound: Mapping[str, BarcodeReading]
) -> Iterator[Reason]:
    for name, value in values.items():
        spec = recipe.fields[name]
        if spec.link and spec.link.barcode in sound:
            yield from _compare(name, value, spec.format, spec.link, sound[spec.link.barcode])


def _compare(
    name: str, value: str, format: FieldFormat, link: BarcodeLink, barcode: BarcodeReading
) -> Iterator[Reason]:
    element = linked_element(link, barcode)
    if element is None:
        lacking = "part" if link.part else f"({link.element})"
        yield _invalid(
            Message("it has no {} to confirm {}", lacking, spoken(name)), name, barcode.text
        )
    elif not equals_element(format, value, element):
        encoded = element.value
        message = Message("{} reads {}; the barcode says {}", title(name), value, encoded)
        yield Reason(code=Code.MISMATCH, field=name, message=message, read=value, expected=encoded)
