"""The text of a typed cell from a workbook or a database."""

from datetime import date, datetime, time
from decimal import Decimal

# A spreadsheet keeps this many digits of a number, and turns the rest into zeros.
_EXACT_DIGITS = 15


def cell_text(value: object) -> str:
    if value is None or isinstance(value, bytes | memoryview):
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float):
        if abs(value) >= 10**_EXACT_DIGITS:
            return f"{value:.{_EXACT_DIGITS - 1}E}"
        value = Decimal(f"{value:.{_EXACT_DIGITS}g}")
    return f"{value:f}" if isinstance(value, Decimal) else str(value)
