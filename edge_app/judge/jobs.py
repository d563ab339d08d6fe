"""Making a job from what a person or a PLC typed, and holding a label against it."""

from collections.abc import Iterator, Mapping, Sequence

from edge_app.errors import UserError, raising
from edge_app.judge.barcodes import Barcodes
from edge_app.judge.contents import GTIN_SYMBOLOGIES, element_type, is_known
from edge_app.judge.elements import InvalidContent, find_element
from edge_app.judge.gs1 import GTIN_AIS, parse_gs1
from edge_app.judge.gs1_rules import rule_fault
from edge_app.judge.links import equals_element
from edge_app.judge.mh10 import identified
from edge_app.judge.spellings import in_printed_case, written_value
from edge_app.judge.units import WrongUnit, element_unit
from edge_app.judge.values import NUMBERS, decimals, is_canonical, spoken, title
from edge_app.label.formats import FieldFormat, normalise, same_value
from edge_app.label.job import Job
from edge_app.label.prose import differing_words, says
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.label.rules import element_named
from edge_app.messages.message import Message, listed


def make_job(
    recipes: Sequence[Recipe], recipe_name: str | None, expected_as_typed: Mapping[str, str]
) -> Job:
    if recipe_name is not None:
        taught = ", ".join(recipe.name for recipe in recipes) or "none"
        recipes = [recipe for recipe in recipes if recipe.name == recipe_name]
        if not recipes:
            raise UserError("There is no recipe {!r}; taught so far: {}", recipe_name, taught)
    expected: dict[str, str] = {}
    for name, typed in expected_as_typed.items():
        key, value = _expectation(recipes, name.strip(), typed)
        if expected.setdefault(key, value) != value:
            raise UserError("The job gives {} two values", key)
    return Job(recipe=recipe_name, expected=expected)


def _expectation(recipes: Sequence[Recipe], name: str, typed: str) -> tuple[str, str]:
    formats = [recipe.fields[name].format for recipe in recipes if name in recipe.fields]
    if formats:
        return name, _field_value(name, typed, formats)
    ai = "01" if name.lower() == "gtin" else element_named(name) or name
    if not (is_known(ai) and (ai.isdecimal() or ai != name)):
        fields = ", ".join(dict.fromkeys(field for recipe in recipes for field in recipe.fields))
        raise UserError(
            "There is no field {!r}; expect one of these, or a GS1 element such as gtin or (10): "
            "{}",
            name,
            fields,
        )
    if not any(may_hold(recipe, ai) for recipe in recipes):
        raise UserError("{} cannot be checked: the label was taught without a barcode for it", name)
    text = normalise(typed)
    for spec in (spec for recipe in recipes for spec in recipe.fields.values()):
        if spec.link and spec.link.element == ai:
            text = in_printed_case(spec.format, text)
    return f"({ai})", _element_value(ai, text)


def may_hold(recipe: Recipe, ai: str) -> bool:
    """Whether one of the label's barcodes is of a kind that can hold this element."""
    return any(
        bool(spec.is_gs1 if ai.isdecimal() else spec.standard)
        or ai in spec.elements
        or (ai == "01" and spec.symbology in GTIN_SYMBOLOGIES)
        for spec in recipe.barcodes.values()
    )


def _field_value(name: str, typed: str, formats: list[FieldFormat]) -> str:
    values, faults = set(), []
    for format in formats:
        try:
            values.add(_printable(format, written_value(format, typed)))
        except ValueError as error:
            faults.append(error)
    faults.sort(key=lambda fault: not isinstance(fault, WrongUnit))
    if not values or (faults and isinstance(faults[0], WrongUnit)):
        raise UserError("{}: {!r} {}", name, typed, faults[0])
    if len(values) > 1:
        either = listed("{} or {}", sorted(values))
        raise UserError("{}: {!r} could be {}; name the recipe", name, typed, either)
    return values.pop()


def _printable(format: FieldFormat, value: str) -> str:
    """A value that no label can show would reject every carton."""
    # A taught number with no unit may be a temperature.
    if format.type in NUMBERS and (format.unit or not format.examples):
        _not_negative(value)
    if format.type == "decimal" and format.examples:
        printed = max(map(decimals, format.examples))
        if decimals(value.rstrip("0")) > printed:
            raise ValueError(
                Message("has more decimals than the label prints, which is {}", printed)
            )
    return value


def _not_negative(number: str) -> str:
    if number.startswith("-"):
        raise ValueError("is below zero")
    return number


def element_format(ai: str, text: str = "") -> FieldFormat:
    """`text` is a value of it, which tells a month from a day."""
    type = element_type(ai)
    if type == "date":
        return FieldFormat(type=type, pattern="YYMM" if len(text) == 7 else "YYMMDD")
    if type == "decimal":
        examples = ("0.000",) * ai.endswith("3")
        return FieldFormat(type=type, examples=examples, unit=element_unit(ai))
    return FieldFormat(type="text" if type == "code" else type)


def _element_value(ai: str, text: str) -> str:
    """Dates, counts and measures may be given by value; the rest is as encoded."""
    type = element_type(ai)
    if type == "decimal" and text.isdecimal() and text.startswith("0") and len(text) > 1:
        raise UserError("({}): give the value, such as 14.4, not the encoded {}", ai, text)
    if type != "code":
        try:
            return _not_negative(written_value(element_format(ai, text), text))
        except ValueError as error:
            if not text.isdecimal():  # Else it may be as encoded, such as a date with day 00.
                raise UserError("{}: {!r} {}", f"({ai})", text, error) from None
    data = text.replace(" ", "")
    if ai in GTIN_AIS and len(data) in (8, 12, 13):
        data = data.zfill(14)
    with raising(UserError, InvalidContent, "{!r} cannot be expected: {}", text):
        element, *rest = parse_gs1(ai + data) if ai.isdecimal() else [identified(ai, text)]
        if fault := ai.isdecimal() and rule_fault(element):
            raise InvalidContent(fault)
    if rest:
        raise UserError("{!r} is too long for ({})", text, ai)
    return element.value


def job_reasons(
    values: Mapping[str, str], barcodes: Barcodes, recipe: Recipe, job: Job
) -> Iterator[Reason]:
    for name, expected in job.expected.items():
        if ai := element_named(name):
            yield from _element_reasons(ai, expected, barcodes)
        elif name not in recipe.fields:
            message = Message(
                "The job expects {} {}; this label has no such field", spoken(name), expected
            )
            yield _unexpected(name, message, None, expected)
        elif name in values:
            format, value = recipe.fields[name].format, values[name]
            # One word of plain characters is an identifier, whose every mark counts.
            is_prose = format.type == "text" and (" " in expected or not expected.isascii())
            is_same = is_canonical(format, expected) and same_value(format.type, value, expected)
            if not (is_same or (is_prose and says(value, expected))):
                pair = differing_words(value, expected) if is_prose else (value, expected)
                message = Message("{} reads {}; the job expects {}", title(name), *pair)
                yield _unexpected(name, message, value, expected)


def _element_reasons(ai: str, expected: str, barcodes: Barcodes) -> Iterator[Reason]:
    element, format = find_element(barcodes.elements, ai), element_format(ai, expected)
    if element is None:
        if not barcodes.reasons:
            message = Message("The job expects ({}) {}; no barcode holds ({})", ai, expected, ai)
            yield _unexpected(f"({ai})", message, None, expected)
    elif not (is_canonical(format, expected) and equals_element(format, expected, element)):
        message = Message(
            "The barcode says ({}) {}; the job expects {}", ai, element.value, expected
        )
        yield _unexpected(f"({ai})", message, element.value, expected)


def _unexpected(name: str, message: str, read: str | None, expected: str) -> Reason:
    return Reason(
        code=Code.UNEXPECTED_VALUE, field=name, message=message, read=read, expected=expected
    )
