"""What `teach` proposes from one photo: barcode links, rules and serials."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import permutations

from edge_app.judge.contents import holds_elements, label_elements
from edge_app.judge.elements import Element
from edge_app.judge.links import equals_element, equals_link
from edge_app.judge.parts import candidate_parts, stands_in
from edge_app.judge.rules import unit_error
from edge_app.judge.values import NUMBERS, half_step
from edge_app.label.barcodes import BarcodeLink, BarcodeReading
from edge_app.label.formats import FieldFormat
from edge_app.label.rules import KgLbRule, Rule, Serial, TareRule

# The AIs, words that name them in a field's name, and a group of meanings that plants mix up.
_MEANINGS = (
    ("11|8008|16D|17D", r"\b(prod(uction|uced)?|made|mfg|mfd|manufactur\w*)\b|生产", "made"),
    ("13", r"\bpack(ed|ing|aging|aged)?\b|包装", "made"),
    ("7006", r"\b(freez\w*|frozen)\b", "frozen"),
    ("7007", r"\b(kill\w*|slaughter\w*|harvest\w*|catch|caught)\b|屠宰", "harvested"),
    ("15", r"\b(best|bb|bbd|bbe)\b|保质", "ends"),
    ("16", r"\bsell\b", "ends"),
    ("17|7003|14D|15D", r"\b(exp|expir\w*|use)\b|有效", "ends"),
    ("3[12]0.", r"\bnett?\b|净", "net"),
    ("3[34]0.", r"\bgross\b|毛", "gross"),
    ("30|37|Q", r"\b(count|qty|quantity|pieces?|pcs|units|cases|packs)\b|数量", "count"),
    ("10|1T", r"\b(batch|lot)\b|批", "batch"),
    ("21|00|S|3S", r"\b(serial|sscc|(box|case|carton) (number|no|id))\b|箱号", "serial"),
    ("01|02", r"\b(gtin|ean|upc)\b", "item"),
    ("20", r"\bvariant\b", "variant"),
    ("", r"\b(line|shift|grade|section|lane|machine|size)\b", "other"),
)
# Beside a barcode's serial, count or GTIN, these often stand for another thing.
_LOOSE_NAMES = r"\b(box|case|carton|pieces?|pcs|units?|cases|packs|ean|upc)\b|箱号"
_CHANCE_LENGTH = 2
"""A value of this many characters or fewer often equals an element by chance."""


def propose_link(
    name: str,
    format: FieldFormat,
    value: str,
    barcodes: Mapping[str, BarcodeReading],
    values: Mapping[str, str] | None = None,
) -> BarcodeLink | None:
    """`values` are those of all the photo's fields: of two equal ones, the better named links."""
    rivals = [other for other, same in (values or {}).items() if same == value and other != name]
    candidates = [
        (_fit(name, element), BarcodeLink(barcode=key, element=element.ai))
        for key, element in _elements(barcodes)
        if equals_element(format, value, element) and _is_meant(name, value, element, rivals)
    ]
    if candidates:
        return max(candidates, key=lambda candidate: candidate[0])[1]
    links = [BarcodeLink(barcode=key) for key in barcodes]
    # Of two fields with one value, nothing says which the part belongs to.
    for key, barcode in {} if rivals else barcodes.items():
        codes = {e.ai: e.data for _, e in _elements({key: barcode}) if e.type == "code"}
        contents = codes if holds_elements(barcode) else {None: barcode.content}
        links += [
            BarcodeLink(barcode=key, element=ai, part=part)
            for ai, content in contents.items()
            for part in candidate_parts(format, value, content, barcode.syntax == "in_store")
        ]
    return next((e for e in links if equals_link(format, value, e, barcodes[e.barcode])), None)


def unlinked_in(
    format: FieldFormat,
    value: str,
    link: BarcodeLink | None,
    barcodes: Mapping[str, BarcodeReading],
) -> Iterator[str]:
    """The symbols in which a field's value stands, and is not compared with it."""
    # GS1 elements that are repeated on a label must agree, so one link does for them all.
    linked = link and link.element and link.element.isdecimal() and link.element
    for key, barcode in barcodes.items():
        elements = label_elements([barcode])
        if (link and link.barcode == key) or linked in elements:
            continue
        texts = [each.data for each in elements.values()] or [barcode.content]
        is_element = len(value) > 1 and any(
            equals_element(format, value, each) for each in elements.values()
        )
        if is_element or any(stands_in(format, value, text) for text in texts):
            yield key


def contradicted_element(
    name: str,
    format: FieldFormat,
    value: str,
    barcodes: Mapping[str, BarcodeReading],
    values: Mapping[str, str] | None = None,
) -> Element | None:
    """The element that a field's name and type say it is, where the two values differ."""
    if propose_link(name, format, value, barcodes):
        return None
    others = {same.replace(" ", "") for other, same in (values or {}).items() if other != name}
    named = (
        element
        for _, element in _elements(barcodes)
        if _fit(name, element) == 2 and not re.search(_LOOSE_NAMES, _words(name))
    )
    return next((e for e in named if _contradicts(format, value, e, others)), None)


def _contradicts(format: FieldFormat, value: str, element: Element, others: set[str]) -> bool:
    """Whether the values really differ: not by a unit or prefix, and no other field has it."""
    if element.type in NUMBERS:
        if format.type not in NUMBERS:
            return False
        printed, encoded = Decimal(value), Decimal(element.value)
        rivals = [Decimal(other) for other in others if re.fullmatch(r"[0-9]+(\.[0-9]+)?", other)]
        is_converted = element.type == "decimal" and (
            encoded * 1000 == printed
            or abs(encoded - printed) < half_step(value)
            or min(unit_error(value, element.value), unit_error(element.value, value)) <= 0
        )
        return printed != encoded and not is_converted and encoded not in rivals
    if (element.type == "date") != (format.type == "date") or element.value in others:
        return False
    packed = value.replace(" ", "")
    return packed not in element.value and element.value not in packed


def _elements(barcodes: Mapping[str, BarcodeReading]) -> Iterator[tuple[str, Element]]:
    for key, barcode in barcodes.items():
        if holds_elements(barcode):
            yield from ((key, element) for element in label_elements([barcode]).values())


def _words(name: str) -> str:
    return re.sub(r"[_-]+", " ", name.lower())


def _fit(name: str, element: Element) -> int:
    """2 if the name says this AI, 1 a kindred one, 0 nothing, and -1 something else."""
    named = [(ais, group) for ais, pattern, group in _MEANINGS if re.search(pattern, _words(name))]
    if any(re.fullmatch(ais, element.ai) for ais, _ in named):
        return 2
    groups = {group for ais, _, group in _MEANINGS if re.fullmatch(ais, element.ai)}
    if any(group in groups for _, group in named):
        return 1
    return -1 if named else 0


def _is_meant(name: str, value: str, element: Element, rivals: list[str]) -> bool:
    is_short = len(value) <= _CHANCE_LENGTH
    if element.type == "code" and not is_short:
        return True
    fit = _fit(name, element)
    if any(_fit(rival, element) > fit for rival in rivals):
        return False
    return fit >= (1 if is_short and element.type != "integer" else 0)


def propose_rules(
    formats: Mapping[str, FieldFormat], values: Mapping[str, str]
) -> tuple[Rule, ...]:
    """Rules that the photo itself obeys. None depends on the calendar."""
    numbers = {name: value for name, value in values.items() if formats[name].type in NUMBERS}
    decimals = {name: value for name, value in numbers.items() if formats[name].type == "decimal"}
    return (*_tare_rules(numbers), *_kg_lb_rules(decimals))


def _tare_rules(numbers: Mapping[str, str]) -> Iterator[TareRule]:
    for gross, value in numbers.items():
        net = gross.replace("gross", "net")
        if net in numbers and Decimal(value) > Decimal(numbers[net]):
            # Wide enough for any packaging, yet less than a lost or doubled digit adds.
            taught_net = Decimal(numbers[net])
            most = max(5 * (Decimal(value) - taught_net), round(taught_net * Decimal("0.3"), 1))
            yield TareRule(gross=gross, net=net, max=most)


def _kg_lb_rules(weights: Mapping[str, str]) -> Iterator[KgLbRule]:
    pairs = sorted(
        (unit_error(weights[kg], weights[lb]), kg, lb)
        for kg, lb in permutations(weights, 2)
        # With a single significant digit, almost any two numbers are in the ratio.
        if Decimal(weights[kg]) >= 20 * half_step(weights[kg])
    )
    paired: set[str] = set()
    for error, kg, lb in pairs:
        is_tare = kg.replace("net", "gross") == lb
        if error <= 0 and not is_tare and paired.isdisjoint((kg, lb)):
            paired.update((kg, lb))
            yield KgLbRule(kg=kg, lb=lb)


def propose_serials(
    formats: Mapping[str, FieldFormat], barcodes: Mapping[str, BarcodeReading]
) -> tuple[Serial, ...]:
    elements = label_elements(barcodes.values())
    serials = []
    if "box_number" in formats:
        batch = "batch" if "batch" in formats else "(10)" if "10" in elements else None
        within = (batch,) if batch else ()
        serials.append(Serial(source="box_number", within=within, per_recipe=not within))
    if "21" in elements and "01" in elements:
        serials.append(Serial(source="(21)", within=("(01)",)))
    product = tuple(f"({each})" for each in ("LIC", "9N", "1P") if each in elements)
    serials += (
        Serial(source=f"({each})", within=product, per_recipe=not product)
        for each in ("S", "3S")
        if each in elements
    )
    if "00" in elements:
        serials.append(Serial(source="(00)"))
    return tuple(serials)
