"""A table from an XLSX workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from openpyxl import load_workbook

from edge_app.catalog.cells import cell_text
from edge_app.catalog.table import (
    MAX_COLUMNS,
    ROWS_SEARCHED,
    Line,
    Table,
    find_headings,
    from_grid,
    tidy,
)
from edge_app.errors import UserError

MAX_UNPACKED_BYTES = 500_000_000


def read_workbook(name: str, data: bytes, sheet: str | None, known: Collection[str]) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{name} unpacks to more than 500 MB; save it as CSV")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which hold no values.
            with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
                return from_grid(name, _lines(_choose(name, book, sheet, known)), known)
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise UserError(f"{name} is not a whole XLSX workbook: {error}") from error


def _choose(name: str, book: Any, title: str | None, known: Collection[str]) -> Any:
    if title is not None:
        if title not in book.sheetnames:
            raise UserError(f"{name} has no sheet {title!r}, only {', '.join(book.sheetnames)}")
        return book[title]
    named = {
        sheet.title: find_headings(top, known)[1]
        for sheet in book.worksheets
        if sheet.sheet_state == "visible" and (top := list(islice(_lines(sheet), ROWS_SEARCHED)))
    }
    best = [title for title, count in named.items() if count == max(named.values())]
    if len(best) > 1:
        raise UserError(f"{name}: name the sheet to use, one of {', '.join(best)}")
    return book[best[0]] if best else book.worksheets[0]


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    width = 0
    rows = enumerate(sheet.iter_rows(), start=1)
    for number, cells in tidy((n, list(map(_text, row[: 2 * MAX_COLUMNS]))) for n, row in rows):
        # A workbook leaves out a row's last cells when they are empty.
        width = max(width, len(cells))
        yield number, cells + [""] * (width - len(cells))


def _text(cell: Any) -> str:
    if cell.data_type != "n" or cell.value is None:
        return cell_text(cell.value)
    text = cell_text(float(cell.value))
    # The format 000000 is how a sheet shows a number's leading zeros.
    is_padded = text.isdigit() and re.fullmatch("0+", cell.number_format or "")
    return text.zfill(len(cell.number_format)) if is_padded else text
