"""Dates as printers spell them."""

import re
from calendar import isleap
from datetime import date, timedelta
from functools import lru_cache

from edge_app.label.months import BILINGUAL, MONTHS, month_number, plain
from edge_app.messages.message import Message

_PARTS = {
    "YYYY": r"(?P<year>(?:19|20|21)[0-9]{2})",
    "YY": r"(?P<year>[0-9]{2})",
    "BBBB": r"(?P<year>2[56][0-9]{2})",
    "RRR": r"(?P<year>[01][0-9]{2})",
    "MMMM": r"(?P<month>[A-Z]{3,})",
    "MMM": r"(?P<month>[A-Z]{3,5})\.??",
    "MMB": r"(?P<month>[A-Z]{2})",
    "MM": r"(?P<month>[0-9]{2})",
    "M": r"(?P<month>[0-9]{1,2})",
    "JJJ": r"(?P<ordinal>[0-9]{3})",
    "DD": r"(?P<day>[0-9]{2})",
    "D": r"(?P<day>[0-9]{1,2})",
}
_KINDS = {token: "Y" if token[0] in "BR" else token[0] for token in _PARTS}
_ERAS = {"YYYY": 0, "YY": 2000, "BBBB": -543, "RRR": 1911}
"""What makes a printed year Gregorian. BBBB is the Buddhist year, and RRR is Taiwan's."""
# In DDMMBBBB the month is MM.
_TOKEN = re.compile("|".join([*_PARTS, r"\S"]).replace("MMB", "MMB(?!BBB(?!B))"))
NO_YEAR = "--"
"""Stands for the year in a canonical date that has none, as in ISO 8601's --11-24."""
_A_LEAP_YEAR = 2000


def pattern_tokens(pattern: str) -> list[str]:
    """The pattern's parts, such as DD, and its literal characters, without spaces."""
    return _TOKEN.findall(pattern.upper())


def parts_of(pattern: str) -> str:
    """Which of day, ordinal day, month and year a pattern has: such as DMY, MY, DM or JY."""
    return "".join(sorted(_KINDS[token] for token in pattern_tokens(pattern) if token in _PARTS))


def is_pattern(pattern: str) -> bool:
    return parts_of(pattern) in ("DMY", "MY", "DM", "JY")


def check_pattern(pattern: str) -> None:
    if not is_pattern(pattern):
        template = (
            "{!r} is not a date pattern; spell it with YYYY or YY, MM, M, MMM or MMMM, "
            "and DD, D or JJJ, as in DD-MMM-YY"
        )
        raise ValueError(Message(template, pattern))


@lru_cache(maxsize=256)
def _expression(pattern: str) -> re.Pattern[str]:
    tokens = pattern_tokens(plain(pattern))
    # A point is one faint dot, and says nothing where every part has its own width.
    parts = _PARTS if {"M", "D"} & set(tokens) else _PARTS | {".": "[.,:·]?"}
    return re.compile(r"\s*".join(parts.get(token, re.escape(token)) for token in tokens))


def parse_date(pattern: str, text: str) -> str | None:
    """ISO 8601: YYYY-MM if the pattern has no day, and --MM-DD if it has no year."""
    spelt = pattern_tokens(pattern)
    # Where every part has its own width, a space says nothing: ink jet is spaced unevenly.
    is_padded = not {"M", "D"} & set(spelt)
    match = _expression(pattern).fullmatch(plain(text.replace(" ", "") if is_padded else text))
    if match is None:
        return None
    parts = match.groupdict()
    tokens = {_KINDS.get(token): token for token in spelt}
    year = int(parts["year"]) + _ERAS[tokens["Y"]] if "year" in parts else _A_LEAP_YEAR
    if "ordinal" in parts:
        day = date(year, 1, 1) + timedelta(days=int(parts["ordinal"]) - 1)
        return day.isoformat() if day.year == year else None
    printed = parts["month"]
    month = int(printed) if printed.isdigit() else month_number(tokens["M"], printed) or 0
    try:
        day = date(year, month, int(parts.get("day", 1)))
    except ValueError:
        return None
    return canonical_date(pattern, day)


def canonical_date(pattern: str, day: date) -> str:
    """As much of a day as that pattern prints."""
    return {"MY": f"{day:%Y-%m}", "DM": f"{NO_YEAR}{day:%m-%d}"}.get(parts_of(pattern), str(day))


def with_year(value: str, near: date) -> str:
    """A canonical date. One that has no year gets that which brings it nearest to a day."""
    if not value.startswith(NO_YEAR):
        return value
    month, day = map(int, value.removeprefix(NO_YEAR).split("-"))
    years = (y for y in range(near.year - 4, near.year + 5) if isleap(y) or (month, day) != (2, 29))
    return str(min((date(year, month, day) for year in years), key=lambda each: abs(each - near)))


def candidate_patterns(text: str, has_year: bool = True) -> list[str]:
    """Every usual pattern under which the text is a real date."""
    pieces = re.split(r"([0-9]+|[A-Z]+)", plain(text))
    separators, parts = pieces[0::2], pieces[1::2]
    if len(parts) == 1 and has_year:
        patterns = ["YYYYMMDD", "DDMMYYYY", "MMDDYYYY", "YYMMDD", "DDMMYY", "MMDDYY"]
    else:
        orders = {2: ["MY", "YM"], 3: ["YMD", "DMY", "MDY"]}.get(len(parts), [])
        if not has_year:
            orders = ["DM", "MD"]["月" in text :] if len(parts) == 2 and "年" not in text else []
        elif "年" in text:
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


def spell_date(pattern: str, day: date, title_case: bool = False) -> str:
    """The date as it is printed in that pattern, with English names of months."""
    month = MONTHS[day.month - 1].title() if title_case else MONTHS[day.month - 1]
    parts = {"YYYY": f"{day:%Y}", "YY": f"{day:%y}", "MMMM": month, "MMM": month[:3]}
    parts |= {"MMB": BILINGUAL[day.month - 1], "MM": f"{day:%m}", "M": str(day.month)}
    parts |= {"JJJ": f"{day:%j}", "DD": f"{day:%d}", "D": str(day.day)}
    parts |= {era: f"{day.year - _ERAS[era]:03}" for era in ("BBBB", "RRR")}
    return _TOKEN.sub(lambda match: parts.get(match[0], match[0]), pattern)


def _spell(kind: str, part: str, padded: bool) -> str:
    if kind == "Y":
        return "YYYY" if len(part) == 4 else "YY"
    if kind == "M" and part.isalpha():
        return "MMB" if part in BILINGUAL else "MMM" if month_number("MMM", part) else "MMMM"
    return kind * (2 if padded else 1)
