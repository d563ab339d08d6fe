"""A table from CSV, with commas, semicolons, tabs or bars."""

import codecs
import csv
import io
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TextIO

from edge_app.catalog.table import (
    MAX_CELL_CHARACTERS,
    MAX_COLUMNS,
    MAX_ROWS,
    ROWS_SEARCHED,
    Line,
    Table,
    check_columns,
    check_rows,
    find_headings,
    from_grid,
    is_long,
    long_cell,
    refuse_faults,
    tidy,
)
from edge_app.errors import UserError
from edge_app.messages.message import Message

_DELIMITERS = ",;\t|"
_CHARACTERS_SEARCHED = 200_000
_CHUNK_BYTES = 1_000_000
_MAX_ROW_CHARACTERS = MAX_COLUMNS * (MAX_CELL_CHARACTERS + 3)
_MAX_LINES = 2 * MAX_ROWS
"""Empty ones too."""
_MAX_STRAY_QUOTES = 100
_LONG_CELL, _STRAY_QUOTE = "row {} has a very long cell ({})", "row {} has a stray quote mark ({})"


def read_delimited(
    name: str, data: bytes, encoding: str, known: Collection[str], whole: bool = False
) -> Table:
    """A table that is wanted `whole` is refused for a long cell, before any row is kept."""

    def text() -> TextIO:
        """Decoded as it is read: as one string, it could take four times the file's size."""
        file = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        if file.read(1) != "\ufeff":
            file.seek(0)
        return file

    _check_encoding(name, data, encoding)
    start = text().read(_CHARACTERS_SEARCHED)
    delimiter = max(
        _DELIMITERS, key=lambda each: _fit(_Rows(name, io.StringIO(start, ""), each), known)
    )
    _check_size(name, _Rows(name, text(), delimiter), known, whole)
    rows = _Rows(name, text(), delimiter)
    table = from_grid(name, tidy(rows), known)
    return replace(table, faults=sorted(rows.faults + table.faults))


def _check_encoding(name: str, data: bytes, encoding: str) -> None:
    row = 1
    try:
        "".encode(encoding)  # It knows no codec that is not for text, such as hex.
        for text in _decoded(data, encoding):
            row += text.count("\n")
            if "\0" in text:
                raise UserError(
                    "{} is not {} text. Save it as CSV UTF-8 or XLSX", name, encoding.upper()
                )
    except LookupError:
        raise UserError("There is no encoding {!r}; try gb18030 or cp1252", encoding) from None
    except UnicodeError as error:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and encoding != "utf-16":
            raise UserError(
                "{} is Unicode Text. Name utf-16, or save it as CSV UTF-8", name
            ) from None
        row += (
            error.object.count(b"\n", 0, error.start)
            if isinstance(error, UnicodeDecodeError)
            else 0
        )
        raise UserError(
            "{}: row {} is not {} text. Save it as CSV UTF-8 or XLSX, or name its encoding",
            name,
            row,
            encoding.upper(),
        ) from None
    # Most code pages take any bytes, and a garbled heading would no longer be tied.
    if not codecs.lookup(encoding).name.startswith("utf-8") and not data.isascii():
        with suppress(UnicodeError):
            deque(_decoded(data, "utf-8"), 0)
            raise UserError(
                "{} is UTF-8 text, not {}. Name utf-8 as its encoding", name, encoding.upper()
            )


def _decoded(data: bytes, encoding: str) -> Iterator[str]:
    chunks = (data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES))
    return codecs.iterdecode(chunks, encoding)


class _Rows:
    """The rows of CSV text. One with a stray quote mark is noted, and those after it are read."""

    def __init__(self, name: str, text: TextIO, delimiter: str) -> None:
        self.faults: list[tuple[int, str]] = []
        self.row_length = 0
        """Of the latest row, in characters."""
        self._name, self._text, self._delimiter = name, text, delimiter
        self._row: list[str] = []
        self._again: deque[str] = deque()
        """The lines that a stray quote mark had swallowed."""

    def __iter__(self) -> Iterator[Line]:
        rows = self._reader()
        for number in range(1, _MAX_LINES + 2):
            self._row, self.row_length = [], 0
            try:
                if (cells := next(rows, None)) is None:
                    return
                yield number, cells
            except csv.Error as error:
                fault = _LONG_CELL if "limit" in str(error) else _STRAY_QUOTE
                self.faults.append((number, Message(fault, number, error)))
                if len(self.faults) > _MAX_STRAY_QUOTES:
                    refuse_faults(self._name, self.faults)
                self._again.extendleft(reversed(self._row[1:]))
                rows = self._reader()
        raise UserError("{} has more than {:,} rows", self._name, MAX_ROWS)

    def _reader(self) -> Iterator[list[str]]:
        # Strict, or a quote that is never closed would swallow the rows after it.
        return csv.reader(
            self._lines(), delimiter=self._delimiter, skipinitialspace=True, strict=True
        )

    def _lines(self) -> Iterator[str]:
        again, read = self._again, self._text.readline
        while line := again.popleft() if again else read(_MAX_ROW_CHARACTERS + 1):
            self._row.append(line)
            self.row_length += len(line)
            if self.row_length > _MAX_ROW_CHARACTERS:
                template = "{} is not a table: it has a row of more than {:,} characters"
                raise UserError(template, self._name, _MAX_ROW_CHARACTERS)
            yield line


def _check_size(name: str, rows: _Rows, known: Collection[str], whole: bool) -> None:
    """Go through the rows and keep none, so that a refusal is quick and takes no memory."""
    lines, count, faults = iter(rows), 0, []
    if top := list(islice(tidy(lines), ROWS_SEARCHED)):
        check_columns(name, sum(map(bool, top[find_headings(top, known)[0]][1])))
    for number, cells in chain(top, lines):
        count += any(cells)
        may_be_long = rows.row_length > MAX_CELL_CHARACTERS or count <= len(top)
        if whole and may_be_long and any(map(is_long, cells)):
            faults.append(long_cell(number))
    check_rows(name, count)
    refuse_faults(name, faults)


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
