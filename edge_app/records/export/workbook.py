"""Tables as an XLSX workbook, written row by row."""

import csv
import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from edge_app.records.export.columns import Cell, csv_cell, visible

ROWS_A_SHEET = 1_048_576
_WIDE = {"inspected_at", "time", "reasons", "barcodes", "old", "new", "why"}
# Excel holds 15 digits. A leading zero marks a code, which stays text.
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,7})\.([0-9]{1,6})")
# Excel reads _x0041_ as A.
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


class Sheets:
    """One table. It goes on in a further sheet when Excel's rows run out."""

    def __init__(
        self, book: Workbook, title: str, headings: Sequence[str], measures: Container[int] = ()
    ) -> None:
        """Decimals in the columns `measures` become numbers, so that weights can be summed."""
        self._book, self._title, self._headings, self._measures = book, title, headings, measures
        self._count = 0
        self._begin_sheet()

    def add(self, cells: Sequence[Cell]) -> None:
        if self._rows == ROWS_A_SHEET:
            self._begin_sheet()
        self._sheet.append([self._cell(value, column) for column, value in enumerate(cells)])
        self._rows += 1

    def _begin_sheet(self) -> None:
        self._count += 1
        title = self._title if self._count == 1 else f"{self._title} {self._count}"
        self._sheet: Any = self._book.create_sheet(title)
        self._sheet.freeze_panes = "A2"
        headings = [self._text(heading) for heading in self._headings]
        for column, heading in enumerate(headings, start=1):
            heading.font = Font(bold=True)
            width = 32 if heading.value in _WIDE else max(len(heading.value) + 5, 14)
            self._sheet.column_dimensions[get_column_letter(column)].width = width
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(len(headings))}{ROWS_A_SHEET}"
        self._sheet.append(headings)
        self._rows = 1

    def _cell(self, value: Cell, column: int) -> object:
        if not isinstance(value, str):
            return value
        if column in self._measures and (decimal := _DECIMAL.fullmatch(value)):
            cell = WriteOnlyCell(self._sheet, float(value))
            cell.number_format = f"0.{'0' * len(decimal[1])}"
            return cell
        text = visible(value)
        if "_x" in text:
            text = _ESCAPE.sub("_x005F_", text)
        return self._text(text) if text.startswith(("=", "#")) else text or None

    def _text(self, text: str) -> Any:
        """openpyxl would make a formula of =A1, and an error of #N/A."""
        cell = WriteOnlyCell(self._sheet, text)
        cell.data_type, cell.quotePrefix = "s", text.startswith("=")
        return cell


class Table:
    """The same rows in a CSV file and in the workbook."""

    def __init__(self, file: IO[str], headings: Sequence[str], sheets: Sheets) -> None:
        self.path, self.rows = Path(file.name), 0
        self._csv, self._sheets = csv.writer(file), sheets
        self._csv.writerow(map(csv_cell, headings))

    def add(self, cells: Sequence[Cell]) -> None:
        self._csv.writerow(map(csv_cell, cells))
        self._sheets.add(cells)
        self.rows += 1
