"""A table from an XLSX workbook."""

import io
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.utils import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from edge_app.catalog.cells import UNCALCULATED, CellTexts
from edge_app.catalog.table import (
    MAX_COLUMNS,
    ROWS_SEARCHED,
    Line,
    Table,
    find_headings,
    from_rows,
    tidy,
    without_remarks,
)
from edge_app.catalog.workbook_size import check_size
from edge_app.errors import ChoiceNeeded, UserError
from edge_app.messages.message import Message


def read_workbook(name: str, data: bytes, sheet: str | None, known: Collection[str]) -> Table:
    try:
        check_size(name, data)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which hold no values.
            with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
                return _table(name, _choose(name, book, sheet, known), known)
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise UserError("{} is not a whole XLSX workbook: {}", name, error) from error


def _choose(name: str, book: Any, title: str | None, known: Collection[str]) -> Any:
    if title is not None:
        if title not in book.sheetnames:
            raise UserError(
                "{} has no sheet {!r}, only {}", name, title, ", ".join(book.sheetnames)
            )
        return book[title]
    named = {
        sheet.title: find_headings(top, known)[1]
        for sheet in book.worksheets
        if sheet.sheet_state == "visible" and (top := _top(_lines(sheet, CellTexts(), {})))
    }
    best = [title for title, count in named.items() if count == max(named.values())]
    if len(best) > 1:
        message = Message("{}: name the sheet to use, one of {}", name, ", ".join(best))
        raise ChoiceNeeded(message, best)
    return book[best[0]] if best else book.worksheets[0]


def _table(name: str, sheet: Any, known: Collection[str]) -> Table:
    texts, (merged, uncalculated) = CellTexts(), _merges_and_formulas(sheet)
    top = _top(_lines(sheet, texts, uncalculated))
    if not top:
        return Table(name, {}, [])
    # A title that is merged across the columns must not become a row of headings.
    downward = [area for area in merged if area.min_col == area.max_col]
    top = list(_unmerged(top, downward, iter))
    headings = top[find_headings(top, known)[0]]
    last_of_headings, names = headings

    def body(lines: Iterable[Line]) -> Iterator[Line]:
        # What stands under no heading is a note beside the table.
        named = (
            (number, [cell if name else "" for name, cell in zip(names, cells, strict=False)])
            for number, cells in lines
            if number > last_of_headings
        )
        return without_remarks(headings, tidy(named))

    rows = _unmerged(_lines(sheet, texts, uncalculated), merged, body)
    return replace(from_rows(name, names, rows), exact_numbers=texts.exact_numbers)


def _top(lines: Iterator[Line]) -> list[Line]:
    return list(islice(lines, ROWS_SEARCHED))


def _merges_and_formulas(sheet: Any) -> tuple[list[CellRange], dict[int, list[int]]]:
    """The merged areas, and by row the columns (from 0) of formulas that have no saved value.

    Reading a sheet row by row, openpyxl gives both as empty cells, which expect nothing.
    """
    merged: list[CellRange] = []
    uncalculated: dict[int, list[int]] = {}
    row = 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                merged.append(CellRange(element.attrib["ref"]))
            elif tag == "row":
                row = int(element.get("r", row + 1))
                if element.find("{*}c/{*}f") is not None:
                    uncalculated[row] = list(_uncalculated(element))
                element.clear()
    return merged, uncalculated


def _uncalculated(row: Any) -> Iterator[int]:
    column = 0
    for cell in row:
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        value = cell.findtext("{*}v")
        is_saved = bool(value) or (value == "" and cell.get("t") == "str")
        if cell.find("{*}f") is not None and not is_saved:
            yield column - 1


def _unmerged(
    lines: Iterable[Line],
    merged: Iterable[CellRange],
    select: Callable[[Iterable[Line]], Iterator[Line]],
) -> Iterator[Line]:
    """Each cell of a merged area gets the value that a person sees across all of it.

    `select` drops rows by their own cells, so that a merge cannot make a row of an empty one.
    """
    waiting = sorted(merged, key=lambda area: -area.min_row)
    spreading: list[tuple[CellRange, str]] = []

    def noted() -> Iterator[Line]:
        for number, cells in lines:
            spreading[:] = [(area, value) for area, value in spreading if area.max_row >= number]
            while waiting and waiting[-1].min_row <= number:
                area = waiting.pop()
                if area.min_row == number and area.min_col <= len(cells):
                    spreading.append((area, cells[area.min_col - 1]))
            yield number, cells

    for number, cells in select(noted()):
        for area, value in spreading:
            for column in range(area.min_col - 1, min(area.max_col, len(cells))):
                cells[column] = value
        yield number, cells


def _lines(sheet: Any, texts: CellTexts, uncalculated: dict[int, list[int]]) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs state a wrong size.

    def shown(number: int, row: Any) -> list[str]:
        unsaved = uncalculated.get(number, ())
        return [
            UNCALCULATED if column in unsaved else _text(cell, texts)
            for column, cell in enumerate(row[: 2 * MAX_COLUMNS])
        ]

    width = 0
    for number, cells in tidy((n, shown(n, row)) for n, row in enumerate(sheet.iter_rows(), 1)):
        # A workbook leaves out a row's last cells when they are empty.
        width = max(width, len(cells))
        yield number, cells + [""] * (width - len(cells))


def _text(cell: Any, texts: CellTexts) -> str:
    if cell.data_type != "n" or cell.value is None:
        return texts(cell.value)
    text = texts(float(cell.value))
    # The format 000000 is how a sheet shows a number's leading zeros.
    is_padded = text.isdigit() and re.fullmatch("0+", cell.number_format or "")
    return text.zfill(len(cell.number_format)) if is_padded else text
