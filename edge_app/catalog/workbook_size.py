"""Refusing a workbook past a limit, before openpyxl spends minutes and gigabytes on it.

Tags are counted in the bytes, because an XML parser alone would take ten times as long.
"""

import html
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from edge_app.catalog.table import (
    MAX_CELL_CHARACTERS,
    MOST_FAULTS,
    ROWS_SEARCHED,
    check_columns,
    check_rows,
    is_long,
    long_cell,
    refuse_faults,
)
from edge_app.errors import UserError

_MOST_UNPACKED_BYTES = 500_000_000
_CHUNK_BYTES = 1_000_000
# Excel's own limits, so that no workbook that it saved is refused.
_MOST_ROWS, _MOST_CELLS_A_ROW, _MOST_STYLES = 1_048_576, 16_384, 65_536
_SHORT_SHEET_ROWS = 1000
_TEXT = re.compile(rb"<(?:\w+:)?[tv](?:\s[^>]*)?>([^<]*)")
_ROOT = re.compile(rb"<(\w+:|)(worksheet|styleSheet|sst)[\s>]")


def check_size(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile reads no further than a part claims to reach.
        if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
            raise UserError("{} unpacks to more than 500 MB; save it as CSV", name)
        widths, long_texts = [], set()
        for kind, prefix, part in sorted(_parts(archive)):  # The sheets come last.
            pieces = _with_whole_tags(name, _chunks(archive, part))
            if kind == b"sst":
                long_texts = set(_long_texts(pieces, prefix))
            elif kind == b"styleSheet":
                _check_styles(name, pieces, prefix)
            else:
                widths.append(_check_sheet(name, pieces, prefix, long_texts))
    # A wide sheet does no harm beside a narrow one, which may be the one that is read.
    check_columns(name, min(filter(None, widths), default=0))


def _parts(archive: zipfile.ZipFile) -> Iterator[tuple[bytes, bytes, str]]:
    """Those that can be large: each one's root tag, the prefix of its tags, and its name."""
    for part in archive.namelist():
        if part.endswith(".xml") and (root := _ROOT.search(next(_chunks(archive, part), b""))):
            yield root[2], root[1], part


def _chunks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    with archive.open(part) as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk.replace(b"\0", b"")  # UTF-16 then has the tags of UTF-8.


def _long_texts(pieces: Iterable[bytes], prefix: bytes) -> Iterator[bytes]:
    """The numbers by which cells refer to the shared texts that are too long."""
    count, unfinished = -1, b""
    for piece in chain(pieces, [tag := b"<%bsi" % prefix]):
        *whole, unfinished = (unfinished + piece).split(tag)
        if max(map(len, whole), default=0) > MAX_CELL_CHARACTERS:
            yield from (b"%d" % n for n, item in enumerate(whole, count) if _has_long_text(item))
        count += len(whole)


def _has_long_text(xml: bytes) -> bool:
    if len(xml) <= MAX_CELL_CHARACTERS:
        return False
    return is_long(html.unescape(b"".join(_TEXT.findall(xml)).decode(errors="ignore")))


def _check_styles(name: str, pieces: Iterable[bytes], prefix: bytes) -> None:
    style = re.compile(rb"<%b(xf|font|fill|border|cellStyle|dxf|numFmt)[\s/>]" % prefix)
    styles: Counter[bytes] = Counter()
    for piece in pieces:
        styles.update(style.findall(piece))
        # A cell's format and a named style are both an xf.
        if max(styles.values(), default=0) > 2 * _MOST_STYLES:
            raise UserError("{} has more styles than Excel allows; save it as CSV", name)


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


def _check_sheet(name: str, pieces: Iterable[bytes], prefix: bytes, long_texts: set[bytes]) -> int:
    """Returns the most values that one of its first rows has."""
    high_number = re.compile(rb"""<%brow\b[^>]*?\sr=["']([^"']{7,})""" % prefix)
    row_tag, value_end, text_end = (tag % prefix for tag in (b"<%brow", b"</%bv>", b"</%bis>"))
    rows = filled = width = 0
    unfinished, faults = b"", list[tuple[int, str]]()
    for piece in pieces:
        piece, is_last, _ = piece.partition(b"</%bsheetData>" % prefix)
        *whole, unfinished = (unfinished + piece + row_tag * bool(is_last)).split(row_tag)
        if len(faults) <= MOST_FAULTS:
            faults += map(long_cell, _long_rows(whole, rows, prefix, long_texts))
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
    # A short sheet may hold remarks beside the table's, and is quickly read if it is the table.
    refuse_faults(name, faults if filled > _SHORT_SHEET_ROWS else [])
    return width


def _long_rows(
    rows: list[bytes], first: int, prefix: bytes, long_texts: set[bytes]
) -> Iterator[int]:
    """The numbers of those with a long cell, shared or its own. `first` is the first one's."""
    shared = re.compile(rb"""t=["']s["'][^>]*>\s*<%bv>(\d+)""" % prefix)
    may_refer = bool(long_texts) and not long_texts.isdisjoint(shared.findall(b"".join(rows)))
    if not may_refer and max(map(len, rows), default=0) <= MAX_CELL_CHARACTERS:
        return
    for number, row in enumerate(rows, first):
        refers = may_refer and not long_texts.isdisjoint(shared.findall(row))
        if refers or any(map(_has_long_text, row.split(b"</%bc>" % prefix))):
            stated = re.match(rb"""[^>]*\sr=["'](\d+)""", row)
            yield int(stated[1]) if stated else number
