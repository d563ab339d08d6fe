"""One tied column, indexed by what its cells mean."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from edge_app.catalog.cells import UNCALCULATED
from edge_app.catalog.table import MOST_FAULTS, Table
from edge_app.catalog.ties import IDENTIFIERS, Kind
from edge_app.judge.spellings import in_printed_case, written_value
from edge_app.judge.units import WrongUnit
from edge_app.label.formats import FieldFormat, normalise
from edge_app.label.prose import spelling
from edge_app.messages.message import Message, listed

Rows = NDArray[np.int32]
"""Indices into the table."""
EMPTY = 0
"""The code of a cell with nothing in it."""
ABSENT = -1
"""The code of a value that no cell has."""

_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+[Ee]\+?|[Ee]\+)[0-9]{1,2}")
_DRESSED_AS_A_NUMBER = re.compile(r"[0-9]+\.0+|[0-9]{1,3}(?:,[0-9]{3})+(?:\.0+)?")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|[A-Z/0]+!|#+)")
_NEIGHBOURS = 8


def key_of(kind: Kind, value: str) -> str:
    """A look-up key that is the same for equal canonical values."""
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
    if cell == UNCALCULATED:
        raise ValueError("is a formula with no saved value. Open the workbook, and save it again")
    if cell.startswith("#") and _SPREADSHEET_ERROR.fullmatch(cell):
        raise ValueError("is a spreadsheet's error, not a value")
    if kind == "text":
        return key_of(kind, cell)
    text = cell if cell.isascii() and cell.isalnum() else normalise(cell)
    if kind in IDENTIFIERS:
        return _identifier_key(kind, formats, text)
    if kind == "number":  # One column may serve whole numbers and others.
        formats = [format.model_copy(update={"type": "decimal"}) for format in formats]
    keys, faults = set(), []
    for format in formats:
        try:
            keys.add(key_of(kind, written_value(format, text)))
        except WrongUnit:
            raise
        except ValueError as error:
            faults.append(error)
    if len(keys) > 1:
        raise ValueError(
            Message("could be {}; write it in that way", listed("{} or {}", sorted(keys)))
        )
    if not keys:
        raise faults[0]
    return keys.pop()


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
        if formats and all(in_printed_case(format, text) != text for format in formats):
            text = text.upper()
    key = key_of(kind, text)
    if kind == "gtin" and not (len(key) == 14 and key.isascii() and key.isdigit()):
        raise ValueError("is not a GTIN, which has 8 to 14 digits")
    return key


def _backwards(key: str) -> str:
    return key[::-1]


class Column:
    def __init__(self, table: Table, heading: str, kind: Kind, formats: Sequence[FieldFormat]):
        self.kind, self.cells = kind, table.columns[heading]
        self.faults: list[tuple[int, str]] = []
        """Rows whose cell cannot be used, and why. With any, nor can the column."""
        key_by_cell = dict.fromkeys(self.cells, "")
        exact = set(table.exact_numbers if kind == "number" else ())
        for cell in filter(None, key_by_cell):
            try:
                key = key_of(kind, cell) if cell in exact else cell_key(kind, formats, cell)
            except ValueError as error:
                row = table.numbers[self.cells.index(cell)]
                self.faults.append((row, Message("row {}, {}: {!r} {}", row, heading, cell, error)))
                if len(self.faults) > MOST_FAULTS:
                    break
                continue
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
