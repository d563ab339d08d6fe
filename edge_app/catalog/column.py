"""One tied column, indexed by what its cells mean."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from edge_app.catalog.table import Table
from edge_app.catalog.ties import IDENTIFIERS, Kind
from edge_app.catalog.wording import spelling
from edge_app.errors import UserError
from edge_app.judge.values import describe, typed_value
from edge_app.label.dates import parse_date
from edge_app.label.formats import FieldFormat, normalise

Rows = NDArray[np.int32]
"""Indices into the table."""
EMPTY = 0
"""The code of a cell with nothing in it."""
ABSENT = -1
"""The code of a value that no cell has."""

_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+[Ee]\+?|[Ee]\+)[0-9]{1,2}")
_DRESSED_AS_A_NUMBER = re.compile(r"[0-9]+\.0+|[0-9]{1,3}(?:,[0-9]{3})+(?:\.0+)?")
_YEAR_FIRST = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})(?:[ T]0?0:00(?::00)?)?")
_PLAIN_DATES = ("D MMM YYYY", "D-MMM-YYYY", "YYYY年M月D日")
# With both marks, it is clear which is which.
_GROUPED = re.compile(
    r"(?P<whole>[0-9]{1,3}(?:(?P<group>[,.])[0-9]{3})+)(?!(?P=group))[,.](?P<fraction>[0-9]+)"
)
_NEIGHBOURS = 8


def key_of(kind: Kind, value: str) -> str:
    """The same for canonical values that are equal."""
    if kind == "text":
        return spelling(value)
    if kind == "number":
        return f"{Decimal(value).normalize():f}"
    packed = value.replace(" ", "")
    if kind == "gtin":
        return packed.replace("-", "").zfill(14)
    return packed.lstrip("0") or "0" if kind == "counter" else packed


def cell_key(kind: Kind, formats: Sequence[FieldFormat], cell: str) -> str:
    """Raises ValueError, with what is wrong with the cell as a predicate."""
    if kind == "text":
        return key_of(kind, cell)
    text = cell if cell.isascii() and cell.isalnum() else normalise(cell)
    if kind in IDENTIFIERS:
        return _identifier_key(kind, formats, text)
    if kind == "date" and (parts := _YEAR_FIRST.fullmatch(text)):
        text = f"{parts[1]}-{parts[2]:0>2}-{parts[3]:0>2}"
    elif kind == "date":
        text = next(filter(None, (parse_date(pattern, text) for pattern in _PLAIN_DATES)), text)
    if kind == "number":
        if grouped := _GROUPED.fullmatch(text):
            text = f"{grouped['whole'].replace(grouped['group'], '')}.{grouped['fraction']}"
        formats = [format.model_copy(update={"type": "decimal"}) for format in formats]
    keys = sorted({key_of(kind, value) for f in formats if (value := typed_value(f, text))})
    if len(keys) > 1:
        raise ValueError(f"could be {' or '.join(keys)}; write it in that way")
    if not keys:
        raise ValueError(f"is not {describe(formats[0])}" + " or YYYY-MM-DD" * (kind == "date"))
    return keys[0]


def _identifier_key(kind: Kind, formats: Sequence[FieldFormat], text: str) -> str:
    if not text.isdigit():
        if _SCIENTIFIC.fullmatch(text):
            raise ValueError(
                "is a number that a spreadsheet has rounded (scientific notation). "
                "Format the column as text, and enter its values again"
            )
        is_never_printed = not any(set(",.") & set(s) for f in formats for s in f.shapes)
        if is_never_printed and _DRESSED_AS_A_NUMBER.fullmatch(text):
            text = text.partition(".")[0].replace(",", "")
    key = key_of(kind, text)
    if kind == "gtin" and not (len(key) == 14 and key.isascii() and key.isdigit()):
        raise ValueError("is not a GTIN, which has 8 to 14 digits")
    return key


def _backwards(key: str) -> str:
    return key[::-1]


class Column:
    def __init__(self, table: Table, heading: str, kind: Kind, formats: Sequence[FieldFormat]):
        self.kind, self.cells = kind, table.columns[heading]
        key_by_cell = dict.fromkeys(self.cells, "")
        for cell in filter(None, key_by_cell):
            try:
                key = cell_key(kind, formats, cell)
            except ValueError as error:
                row = table.numbers[self.cells.index(cell)]
                raise UserError(f"{table.name}: row {row}, {heading}: {cell!r} {error}") from None
            key_by_cell[cell] = cell if key == cell else key  # One string in memory, not two.
        self.keys = sorted({"", *key_by_cell.values()})
        self._by_ending = sorted(self.keys, key=_backwards) if kind != "text" else []
        code_by_key = {key: code for code, key in enumerate(self.keys)}
        self.codes: Rows = np.array([code_by_key[key_by_cell[c]] for c in self.cells], np.int32)
        self._order = np.argsort(self.codes, kind="stable").astype(np.int32)
        self._starts = np.searchsorted(self.codes[self._order], np.arange(len(self.keys) + 1))

    def code_of(self, value: str) -> int:
        return self._code(key_of(self.kind, value))

    def _code(self, key: str) -> int:
        code = bisect_left(self.keys, key)
        return code if key and self.keys[code : code + 1] == [key] else ABSENT

    def rows_with(self, code: int) -> Rows:
        return self._order[self._starts[code] : self._starts[code + 1]]

    def rows_near(self, value: str, count: int) -> list[int]:
        """A value that is a character away shares its start or its end, so it sorts close by."""
        key = key_of(self.kind, value)
        places = (
            (self.keys, bisect_left(self.keys, key)),
            (self._by_ending, bisect_left(self._by_ending, key[::-1], key=_backwards)),
        )
        around = {
            k for keys, at in places for k in keys[max(1, at - _NEIGHBOURS) : at + _NEIGHBOURS]
        }
        nearest = sorted(around, key=lambda other: (Levenshtein.distance(key, other), other))
        return [int(self.rows_with(self._code(other))[0]) for other in nearest[:count]]
