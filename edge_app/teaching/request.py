"""What the person teaching says about a field, and the format that follows from it."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, cast, get_args

from pydantic import ValidationError

from edge_app.errors import UserError
from edge_app.label.base import NAME_PATTERN, Box, Point
from edge_app.label.dates import candidate_patterns, is_pattern, parse_date
from edge_app.label.formats import (
    UNIT,
    FieldFormat,
    FieldType,
    has_shape,
    normalise,
    parse_value,
    shape_of,
    unit_named,
)
from edge_app.label.months import BILINGUAL
from edge_app.messages.message import Message

_NUMBER = r"[-+]?[0-9]+(?:[.,' ][0-9]+)*"
_DATE_NAME = r"date|expir|best_?before|(use|sell)_?by|日期"
_DATE_LIKE = r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{2,4}|[0-9]{1,4}([-/. ])[^\W\d]{2,9}\2[0-9]{2,4}"
_CODE_NAME = r"batch|lot|serial|code|number|_no$|_id$|gtin|批|号"


@dataclass(frozen=True)
class FieldRequest:
    name: str
    text: str
    """As printed. Braces mark the value inside its surroundings."""
    type: FieldType | None = None
    pattern: str | None = None
    near: Point | None = None
    """Where it was tapped, on the flat picture."""
    box: Box | None = None
    """Its place on the photo, for print that the detector does not find."""


@dataclass(frozen=True)
class Pick:
    """Some print, by its text, which may have braces, or by a box drawn on the flat picture."""

    text: str
    box: Box | None = None


@dataclass(frozen=True)
class Choices:
    """What the person teaching says about the rest of the label."""

    varies: tuple[Pick, ...] = ()
    optional: tuple[Pick, ...] = ()
    fixed: tuple[Pick, ...] = ()
    ignore: tuple[Box, ...] = ()
    """In the photo's pixels."""
    unlinked: tuple[str, ...] = ()
    """Fields that need not agree with a barcode."""


@dataclass(frozen=True)
class ParsedRequest:
    """A request, split into the value and its surroundings, with its format worked out."""

    name: str
    before: str
    printed: str
    after: str
    format: FieldFormat
    near: Point | None
    box: Box | None
    more_lines: tuple["ParsedRequest", ...] = ()

    @property
    def value(self) -> str:
        return self.format.examples[0]


class AmbiguousFormat(UserError):
    def __init__(self, field: str, text: str, patterns: list[str]) -> None:
        choices = " or ".join(f"--format '{field}={pattern}'" for pattern in patterns)
        super().__init__(
            Message("{}: {} can be read in more than one way. Add {}", field, text, choices)
        )
        self.field = field
        self.patterns = patterns


def check_name(what: str, name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise UserError("The {} name {!r} must be 1 to 64 letters, digits, _ or -", what, name)


def field_type(name: str, text: str) -> FieldType:
    if text not in get_args(FieldType):
        raise UserError(
            "{}: {!r} is not a type; use {}", name, text, ", ".join(get_args(FieldType))
        )
    return cast(FieldType, text)


def understand(request: FieldRequest) -> ParsedRequest:
    check_name("field", request.name)
    first, *more = re.split(r"\n|\\n", request.text)
    if more:
        return _of_several_lines(request, first, more)
    before, printed, after = _split(request)
    kind = request.type or _infer_type(request, printed, after)
    try:
        format = _format(request, kind, printed)
    except ValidationError as error:
        raise UserError("{}: {}", request.name, error.errors()[0]["ctx"]["error"]) from error
    value = parse_value(format, printed)
    if value is None or not has_shape(format, value):
        about = request.name, printed, kind
        if request.pattern:
            raise UserError("{}: {!r} is not a valid {} of the form {}", *about, request.pattern)
        raise UserError("{}: {!r} is not a valid {}", *about)
    format = format.model_copy(update={"examples": (value,)})
    return ParsedRequest(request.name, before, printed, after, format, request.near, request.box)


def _of_several_lines(request: FieldRequest, first: str, more: list[str]) -> ParsedRequest:
    if request.type not in (None, "text"):
        raise UserError("{}: {}", request.name, "only text can have several lines")
    top, *rest = (understand(replace(request, text=line, type="text")) for line in (first, *more))
    format = FieldFormat(type="text", examples=(" ".join(line.value for line in (top, *rest)),))
    return replace(top, format=format, more_lines=tuple(rest))


def _split(request: FieldRequest) -> tuple[str, str, str]:
    text = normalise(request.text)
    braced = re.fullmatch(r"([^{}]*)\{([^{}]*[^{} ][^{}]*)\}([^{}]*)", text)
    if braced:
        return braced[1].strip(), braced[2].strip(), braced[3].strip()
    if "{" in text or "}" in text or not text:
        raise UserError(
            "{}: {}",
            request.name,
            Message("give the value, or one pair of braces round it: {}", "{2}PC"),
        )
    with_unit = re.fullmatch(f"({_NUMBER}) ?({UNIT})", text)
    is_code = request.type is None and re.search(_CODE_NAME, request.name.lower())
    if with_unit and request.type in (None, "integer", "decimal") and not is_code:
        return "", with_unit[1], with_unit[2]
    return "", text, ""


def _infer_type(request: FieldRequest, printed: str, unit: str) -> FieldType:
    name = request.name.lower()
    if request.pattern:
        # In a code's shape, such as MD-999, those letters stand for themselves.
        shapes = tuple(request.pattern.split("|"))
        fits = has_shape(FieldFormat(type="code", shapes=shapes), printed)
        is_date = "YY" in request.pattern.upper() or (is_pattern(request.pattern) and not fits)
        return "date" if is_date else "code"
    if re.fullmatch("[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?", printed):
        return "time"
    has_three_parts = len(re.findall("[0-9]+|[A-Za-z]+", printed)) == 3
    named_as_code = re.search(_CODE_NAME, name) and not re.search(_DATE_NAME, name)
    may_be_date = has_three_parts or re.search(_DATE_NAME, name)
    # One that only looks like a date is refused later, or it would pass unchecked as text.
    looks_it = re.fullmatch(_DATE_LIKE, printed) or (
        re.search(_DATE_NAME, name) and re.search("[0-9]{2}", printed)
    )
    reads_as_one = is_day_and_month(printed) or (may_be_date and candidate_patterns(printed))
    if not named_as_code and (looks_it or reads_as_one):
        return "date"
    if re.fullmatch(_NUMBER, printed) and not named_as_code:
        if not printed.lstrip("-+").isdigit():
            return "decimal"
        if unit or "weight" in name or (len(printed) <= 4 and not printed.startswith("0")):
            return "integer"
    is_code = re.fullmatch(r"[!-~]+", printed) and re.search("[0-9]", printed)
    return "code" if is_code or (named_as_code and printed.isascii()) else "text"


def _format(request: FieldRequest, kind: FieldType, printed: str) -> FieldFormat:
    if kind == "date":
        pattern = request.pattern or _date_pattern(request, printed)
        is_bilingual = set(re.findall("[A-Z]+", printed.upper())) & set(BILINGUAL)
        return FieldFormat(
            type=kind, pattern=re.sub(r"\bMMM\b", "MMB", pattern) if is_bilingual else pattern
        )
    if kind == "time":
        has_seconds = len(re.findall("[0-9]", printed)) > 4
        return FieldFormat(type=kind, pattern=request.pattern or "HH:MM" + ":SS" * has_seconds)
    if kind == "code":
        shapes = (request.pattern or shape_of(printed)).split("|")
        return FieldFormat(type=kind, shapes=tuple(shapes), is_given=bool(request.pattern))
    if request.pattern:
        raise UserError(
            "{}: {}",
            request.name,
            Message("only a date or a code takes a format, and this is {}", kind),
        )
    if kind == "text":
        return FieldFormat(type=kind)
    unit = unit_named(_split(request)[2])
    return FieldFormat(type=kind, thousands=_thousands(request, kind, printed), unit=unit)


def _date_pattern(request: FieldRequest, printed: str) -> str:
    patterns = candidate_patterns(printed)
    # With the month in words and between the numbers, the day comes first by convention.
    patterns = [p for p in patterns if not re.match(r"YY\W*MMM\W*D", p)] or patterns
    if not patterns or (is_day_and_month(printed) and not _is_a_coming_month(printed, patterns)):
        patterns = candidate_patterns(printed, has_year=False)
    if not patterns:
        raise UserError(
            "{}: {!r} is not a date in a usual form. Spell it with --format, as in "
            "'{}=DD-MMM-YY', or write {}:text if it is not a date",
            request.name,
            printed,
            request.name,
            request.name,
        )
    if len(patterns) > 1:
        raise AmbiguousFormat(request.name, printed, patterns)
    return patterns[0]


def is_day_and_month(text: str) -> bool:
    """Whether it may be a date with no year, such as 24 NOV or 3月14日, and no bare numbers."""
    return any("MMM" in each or "月" in each for each in candidate_patterns(text, has_year=False))


def _is_a_coming_month(printed: str, patterns: list[str]) -> bool:
    """Whether the number in APR 29 is likelier a year than a day. Before the month it is a day."""
    months = (parse_date(each, printed) or "" for each in patterns if each.startswith("MM"))
    return any(month >= str(date.today().year - 1) for month in months)


def _thousands(
    request: FieldRequest, kind: FieldType, printed: str
) -> Literal[",", ".", "'"] | None:
    """The mark that groups digits: every mark of an integer, all but the last of a decimal."""
    marks = re.findall("[.,']", printed)
    if request.type is None and re.fullmatch("[1-9][0-9]{0,2},[0-9]{3}", printed):
        raise UserError(
            "{}: {} may be whole or have decimals. Write {}:integer or {}:decimal",
            request.name,
            printed,
            request.name,
            request.name,
        )
    grouping = marks if kind == "integer" else marks[:-1]
    return cast(Literal[",", ".", "'"], grouping[0]) if grouping else None
