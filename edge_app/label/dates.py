"""Dates as printers spell them."""

import re
from datetime import date, timedelta
from functools import lru_cache

MONTHS = (
    "JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE",
    "JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER",
)  # fmt: skip
_SHORT_MONTHS = tuple(month[:3] for month in MONTHS)
_PARTS = {
    "YYYY": r"(?P<year>(?:19|20|21)[0-9]{2})",
    "YY": r"(?P<year>[0-9]{2})",
    "MMMM": f"(?P<month>{'|'.join(MONTHS)})",
    "MMM": f"(?P<month>{'|'.join(_SHORT_MONTHS)})",
    "MM": r"(?P<month>[0-9]{2})",
    "M": r"(?P<month>[0-9]{1,2})",
    "JJJ": r"(?P<ordinal>[0-9]{3})",
    "DD": r"(?P<day>[0-9]{2})",
    "D": r"(?P<day>[0-9]{1,2})",
}
_TOKEN = re.compile("|".join([*_PARTS, r"\S"]))


def pattern_tokens(pattern: str) -> list[str]:
    """The pattern's parts, such as DD, and its literal characters, without spaces."""
    return _TOKEN.findall(pattern.upper())


def check_pattern(pattern: str) -> None:
    kinds = sorted(token[0] for token in pattern_tokens(pattern) if token in _PARTS)
    if "".join(kinds) not in ("DMY", "MY", "JY"):
        raise ValueError(
            f"{pattern!r} is not a date pattern; spell it with YYYY or YY, MM, M, MMM or MMMM, "
            "and DD, D or JJJ, as in DD-MMM-YY"
        )


@lru_cache(maxsize=256)
def _expression(pattern: str) -> re.Pattern[str]:
    tokens = pattern_tokens(pattern)
    return re.compile(r"\s*".join(_PARTS.get(token, re.escape(token)) for token in tokens))


def parse_date(pattern: str, text: str) -> str | None:
    """ISO 8601, as YYYY-MM when the pattern has no day. A two-digit year is 20YY."""
    match = _expression(pattern).fullmatch(text.upper())
    if match is None:
        return None
    parts = match.groupdict()
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if "ordinal" in parts:
        day = date(year, 1, 1) + timedelta(days=int(parts["ordinal"]) - 1)
        return day.isoformat() if day.year == year else None
    printed = parts["month"]
    month = int(printed) if printed.isdigit() else _SHORT_MONTHS.index(printed[:3]) + 1
    try:
        day = date(year, month, int(parts.get("day", 1)))
    except ValueError:
        return None
    return day.isoformat() if "day" in parts else day.isoformat()[:7]


def candidate_patterns(text: str) -> list[str]:
    """Every usual pattern under which the text is a real date."""
    pieces = re.split(r"([0-9]+|[A-Z]+)", text.upper())
    separators, parts = pieces[0::2], pieces[1::2]
    if len(parts) == 1:
        patterns = ["YYYYMMDD", "DDMMYYYY", "MMDDYYYY", "YYMMDD", "DDMMYY", "MMDDYY"]
    else:
        orders = {2: ["MY", "YM"], 3: ["YMD", "DMY", "MDY"]}.get(len(parts), [])
        if "年" in text:
            orders = [order for order in orders if order[0] == "Y"]
        # A printer that leaves one leading zero out leaves them all out.
        padded = all(len(part) > 1 for part in parts)
        patterns = [
            separators[0]
            + "".join(
                _spell(kind, part, padded) + separator
                for kind, part, separator in zip(order, parts, separators[1:], strict=True)
            )
            for order in orders
        ]
    return [pattern for pattern in patterns if parse_date(pattern, text)]


def _spell(kind: str, part: str, padded: bool) -> str:
    if kind == "Y":
        return "YYYY" if len(part) == 4 else "YY"
    if kind == "M" and part.isalpha():
        return "MMM" if len(part) == 3 else "MMMM"
    return kind * (2 if padded else 1)
