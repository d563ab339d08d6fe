"""A table from CSV, with commas, semicolons, tabs or bars."""

import codecs
import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count, islice

from edge_app.catalog.table import (
    MAX_CELL_CHARACTERS,
    MAX_COLUMNS,
    MAX_ROWS,
    ROWS_SEARCHED,
    Line,
    Table,
    find_headings,
    from_grid,
    refuse_faults,
    tidy,
)
from edge_app.errors import UserError

_DELIMITERS = ",;\t|"
_CHARACTERS_SEARCHED = 200_000
_MAX_ROW_CHARACTERS = MAX_COLUMNS * (MAX_CELL_CHARACTERS + 3)
_MAX_LINES = 2 * MAX_ROWS
"""Empty ones too."""
_MAX_STRAY_QUOTES = 100
_LINE = re.compile(rf"[^\r\n]{{0,{_MAX_ROW_CHARACTERS + 1}}}(?:\r\n?|\n)?")


def read_delimited(name: str, data: bytes, encoding: str, known: Collection[str]) -> Table:
    text = _decoded(name, data, encoding)
    start = text[:_CHARACTERS_SEARCHED]
    delimiter = max(_DELIMITERS, key=lambda each: _fit(_Rows(name, start, each), known))
    rows = _Rows(name, text, delimiter)
    table = from_grid(name, tidy(rows), known)
    return replace(table, faults=sorted(rows.faults + table.faults))


def _decoded(name: str, data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise UserError(f"There is no encoding {encoding!r}; try gb18030 or cp1252") from None
    except UnicodeError as error:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and encoding != "utf-16":
            raise UserError(
                f"{name} is Unicode Text. Name utf-16, or save it as CSV UTF-8"
            ) from None
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(
            f"{name}: row {row} is not {encoding.upper()} text. "
            "Save it as CSV UTF-8 or XLSX, or name its encoding"
        ) from None
    if "\0" in text:
        raise UserError(f"{name} is not {encoding.upper()} text. Save it as CSV UTF-8 or XLSX")
    # Most code pages take any bytes, and a garbled heading would no longer be tied.
    is_code_page = not codecs.lookup(encoding).name.startswith("utf-8")
    if is_code_page and not data.isascii() and data.decode(errors="ignore").encode() == data:
        raise UserError(f"{name} is UTF-8 text, not {encoding.upper()}. Name utf-8 as its encoding")
    return text


class _Rows:
    """The rows of CSV text. One with a stray quote mark is noted, and those after it are read."""

    def __init__(self, name: str, text: str, delimiter: str) -> None:
        self.faults: list[tuple[int, str]] = []
        self._name, self._text, self._delimiter = name, text, delimiter
        self._row_start = self._position = 0

    def __iter__(self) -> Iterator[Line]:
        rows = self._reader()
        for number in count(1):
            self._row_start = self._position
            if number > _MAX_LINES:
                raise UserError(f"{self._name} has more than {MAX_ROWS:,} rows")
            try:
                if (cells := next(rows, None)) is None:
                    return
                yield number, cells
            except csv.Error as error:
                cause = "a very long cell" if "limit" in str(error) else "a stray quote mark"
                self.faults.append((number, f"row {number} has {cause} ({error})"))
                if len(self.faults) > _MAX_STRAY_QUOTES:
                    refuse_faults(self._name, self.faults)
                self._position, rows = self._row_start, self._reader()
                self._next_line()

    def _reader(self) -> Iterator[list[str]]:
        lines = iter(self._next_line, "")
        # Strict, or a quote that is never closed would swallow the rows after it.
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)

    def _next_line(self) -> str:
        line = _LINE.match(self._text, self._position)
        assert line is not None, "it matches nothing too"
        self._position = line.end()
        if self._position - self._row_start > _MAX_ROW_CHARACTERS:
            limit = f"{_MAX_ROW_CHARACTERS:,} characters"
            raise UserError(f"{self._name} is not a table: it has a row of more than {limit}")
        return line[0]


def _fit(rows: _Rows, known: Collection[str]) -> tuple[int, int, int]:
    """The right delimiter shows the known headings, and rows as wide as they are."""
    try:
        top = list(islice(tidy(rows), ROWS_SEARCHED))
    except UserError:
        top = []
    if not top:
        return 0, 0, 0
    place, named = find_headings(top, known)
    width = len(top[place][1])
    return named, sum(len(cells) == width > 1 for _, cells in top[place:]), width
