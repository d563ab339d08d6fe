"""Refusing a workbook past a limit, before openpyxl spends minutes and gigabytes on it.

Tags are counted in the bytes, because an XML parser alone would take ten times as long.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from edge_app.catalog.table import ROWS_SEARCHED, check_columns, check_rows
from edge_app.errors import UserError

_MOST_UNPACKED_BYTES = 500_000_000
_CHUNK_BYTES = 1_000_000
# Excel's own limits, so that no workbook that it saved is refused.
_MOST_ROWS, _MOST_CELLS_A_ROW, _MOST_STYLES = 1_048_576, 16_384, 65_536
_ROOT = re.compile(rb"<(\w+:|)(worksheet|styleSheet|sst)[\s>]")


def check_size(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile reads no further than a part claims to reach.
        if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
            raise UserError("{} unpacks to more than 500 MB; save it as CSV", name)
        parts = (archive.open(each) for each in archive.namelist() if each.endswith(".xml"))
        widths = [_check_part(name, _chunks(part)) for part in parts]
    # A wide sheet does no harm beside a narrow one, which may be the one that is read.
    check_columns(name, min(filter(None, widths), default=0))


def _chunks(part: IO[bytes]) -> Iterator[bytes]:
    with part:
        while chunk := part.read(_CHUNK_BYTES):
            yield chunk.replace(b"\0", b"")  # UTF-16 then has the tags of UTF-8.


def _check_part(name: str, chunks: Iterator[bytes]) -> int:
    """Returns the width of a sheet, and 0 for any other part."""
    if not (root := _ROOT.search(first := next(chunks, b""))):
        return 0
    (prefix, kind), pieces = root.groups(), _with_whole_tags(name, chain([first], chunks))
    if kind == b"worksheet":
        return _check_sheet(name, pieces, prefix)
    style = re.compile(rb"<%b(xf|font|fill|border|cellStyle|dxf|numFmt)[\s/>]" % prefix)
    styles: Counter[bytes] = Counter()
    for piece in pieces:
        styles.update(style.findall(piece) if kind == b"styleSheet" else ())
        # A cell's format and a named style are both an xf.
        if max(styles.values(), default=0) > 2 * _MOST_STYLES:
            raise UserError("{} has more styles than Excel allows; save it as CSV", name)
    return 0


def _with_whole_tags(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        piece, start, text = (rest + chunk).rpartition(b"<")
        if len(rest := start + text) > _CHUNK_BYTES:
            raise UserError(
                "{} has more characters in a cell than Excel allows; save it as CSV", name
            )
        yield piece
    yield rest


def _check_sheet(name: str, pieces: Iterable[bytes], prefix: bytes) -> int:
    """Returns the most values that one of its first rows has."""
    high_number = re.compile(rb"""<%brow\b[^>]*?\sr=["']([^"']{7,})""" % prefix)
    row_tag, value_end, text_end = (tag % prefix for tag in (b"<%brow", b"</%bv>", b"</%bis>"))
    rows = filled = width = 0
    unfinished = b""
    for piece in pieces:
        piece, is_last, _ = piece.partition(b"</%bsheetData>" % prefix)
        *whole, unfinished = (unfinished + piece + row_tag * bool(is_last)).split(row_tag)
        rows += len(whole)
        # What stands before the first row is counted too.
        if max([rows - 1, *map(float, high_number.findall(piece))]) > _MOST_ROWS:
            raise UserError("{} has more rows than Excel allows; save it as CSV", name)
        for row in (each for each in (*whole, unfinished) if len(each) > _MOST_CELLS_A_ROW):
            if sum(row.count(b"<%bc%c" % (prefix, end)) for end in b" />") > _MOST_CELLS_A_ROW:
                raise UserError("{} has more columns than Excel allows; save it as CSV", name)
        with_values = [row for row in whole if value_end in row or text_end in row]
        for row in with_values[: max(0, ROWS_SEARCHED - filled)]:
            width = max(width, row.count(value_end) + row.count(text_end))
        check_rows(name, filled := filled + len(with_values))
        if is_last:
            break
    return width
