"""Values of fields that have a type but no taught format."""

import re

from edge_app.label.dates import candidate_patterns, parse_date
from edge_app.label.formats import FieldType, normalise
from edge_app.label.months import MONTHS

STANDARD_FIELDS: dict[str, FieldType] = {
    "batch": "code",
    "box_number": "code",
    "gross_weight": "decimal",
    "net_weight": "decimal",
    "production_date": "date",
    "expiry_date": "date",
    "pieces": "integer",
    "product_code": "code",
    "order_number": "code",
    "gross_weight_lb": "decimal",
    "net_weight_lb": "decimal",
    "harvest_date": "date",
    "ship_date": "date",
    "other_date": "date",
    "time": "time",
    "product_name": "text",
    "issuer": "text",
    "section_1": "text",
    "section_2": "text",
    "section_3": "text",
    "paragraph": "text",
}
_AS_DIGIT = str.maketrans("OoIl|", "00111")
_SPELT_AS_A_DATE = re.compile(r"(?:Y+年?|M+B?月?|D+[日号]?|[-/.,' ])+")
"""Numbers with other marks between them, such as a line and a time, are no date."""
_MONTH = re.compile(
    "|".join([*MONTHS, *(month[:3] for month in MONTHS)])
    .replace("O", "[O0]")
    .replace("L", "[LI1]"),
    re.IGNORECASE,
)


def settled(type: FieldType, text: str) -> str:
    """The text with O and 0, and I and 1, told apart wherever the type leaves one possible."""
    text = normalise(text)
    if type == "text":
        return text
    if type == "code":
        # A code may hold any letter, so only one that stands among digits is taken for a digit.
        among_digits = r"(?<=[0-9])[OoIl]+(?=-?[0-9])|(?<=[0-9]-)[OoIl]+(?=[0-9]{2})"
        return re.sub(among_digits, lambda m: m[0].translate(_AS_DIGIT), text.replace(" ", ""))
    if type == "date" and (month := _MONTH.search(text)):
        name = month[0].replace("0", "O")
        name = re.sub("(?i)(?<=JU)[I1]", "L" if name.isupper() else "l", name)
        before, after = text[: month.start()], text[month.end() :]
        return before.translate(_AS_DIGIT) + name + after.translate(_AS_DIGIT)
    text = text.translate(_AS_DIGIT)
    # A space among digits with no point may be where the point was.
    return text if type == "decimal" and not re.search("[.,]", text) else text.replace(" ", "")


def value_of(type: FieldType, text: str, is_chinese: bool = False) -> str | None:
    """The canonical value, or None if the text is not of the type or could be two values."""
    meanings = meanings_of(type, text, is_chinese)
    return meanings[0] if len(meanings) == 1 else None


def meanings_of(type: FieldType, text: str, is_chinese: bool = False) -> list[str]:
    """Every value that the text could stand for. With none, it is ill-formed."""
    text = settled(type, text)
    if type == "text":
        return [text] if text else []
    if type == "code":
        is_code = re.fullmatch(r"[0-9A-Za-z]+(?:[-/._][0-9A-Za-z]+)*", text)
        return [text] if is_code and re.search("[0-9]", text) else []
    if type == "date":
        dates = (parse_date(pattern, text) for pattern in date_patterns(text, is_chinese))
        return sorted(set(filter(None, dates)))
    if type == "time":
        is_time = re.fullmatch(r"([01]?[0-9]|2[0-3])([:.][0-5][0-9]){1,2}", text)
        return [":".join(part.zfill(2) for part in re.split("[:.]", text))] if is_time else []
    return _numbers(text, type == "decimal")


def date_patterns(text: str, is_chinese: bool = False, first: str | None = None) -> list[str]:
    """The patterns that the date fits, less those that custom rules out. `first`, one of D, M
    and Y, overrules custom."""
    patterns = [each for each in candidate_patterns(text) if _SPELT_AS_A_DATE.fullmatch(each)]
    # 14-MAY is a date that has lost its year, and not May 2014.
    patterns = [pattern for pattern in patterns if "D" in pattern or "YYYY" in pattern]
    if text.isdigit() and len(text) == 8:
        patterns = [p for p in patterns if (parse_date(p, text) or "").startswith("20")]
    if stated := [pattern for pattern in patterns if pattern[0] == first]:
        return stated
    if _MONTH.search(text):
        customary = [pattern for pattern in patterns if not re.match(r"YY\W*M", pattern)]
    elif is_chinese:
        customary = [pattern for pattern in patterns if pattern[0] == "Y"]
    else:
        customary = [pattern for pattern in patterns if "." in text and pattern[0] == "D"]
    return customary or patterns


def _numbers(text: str, has_decimals: bool) -> list[str]:
    numbers = []
    if has_decimals and re.fullmatch(r"[0-9]+[.,][0-9]{1,4}", text):
        numbers.append(text.replace(",", "."))
    fraction = r"(\.[0-9]+)?" if has_decimals else ""
    if re.fullmatch(rf"[1-9][0-9]{{0,2}}(,[0-9]{{3}})+{fraction}", text):
        numbers.append(text.replace(",", ""))
    if has_decimals and re.fullmatch(r"[1-9][0-9]{0,2}(\.[0-9]{3})+,[0-9]+", text):
        numbers.append(text.replace(".", "").replace(",", "."))
    if re.fullmatch("[0-9]{1,7}", text):
        numbers.append(text.lstrip("0") or "0")
    return numbers
