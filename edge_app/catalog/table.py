"""A table of text, and finding one in a grid of cells as people lay them out."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from edge_app.errors import UserError
from edge_app.label.formats import normalise
from edge_app.label.match import CatalogRow

MAX_ROWS = 1_000_000
MAX_COLUMNS = 200
MAX_CELL_CHARACTERS = 2000
ROWS_SEARCHED = 50
"""For the headings."""

Line = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""
_NUMBER = re.compile(r"[-+0-9][-+0-9 .,:/E]*")
# Two ways in which people keep a spreadsheet from turning digits into a number.
_GUARDED = re.compile(r"""="(.*)"|'([0-9]+)""")


@dataclass(frozen=True)
class Table:
    name: str
    """For messages and the audit trail. Never a URL, which may hold a password."""
    columns: dict[str, list[str]]
    numbers: list[int]

    def __len__(self) -> int:
        return len(self.numbers)

    def row(self, index: int) -> CatalogRow:
        cells = {heading: cells[index] for heading, cells in self.columns.items()}
        return CatalogRow(number=self.numbers[index], cells=cells)


def folded(name: str) -> str:
    """A heading or a field's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", normalise(name).casefold()) or name


def tidy(lines: Iterable[Line]) -> Iterator[Line]:
    """Without empty rows, and without what surrounds a cell's text."""
    for number, cells in lines:
        stripped = [_bare(cell.strip()) for cell in cells]
        if any(stripped):
            yield number, stripped


def _bare(cell: str) -> str:
    guarded = _GUARDED.fullmatch(cell) if cell.startswith(("=", "'")) else None
    return guarded[1] or guarded[2] or "" if guarded else cell


def find_headings(top: Sequence[Line], known: Collection[str]) -> tuple[int, int]:
    """Which of the first rows holds the headings, and how many `known` folded names it has."""
    filled = [[cell for cell in cells if cell] for _, cells in top]
    named = [sum(folded(cell) in known for cell in cells) for cells in filled]
    if any(named):
        best = max(range(len(top)), key=lambda index: (named[index], len(filled[index])))
        return best, named[best]
    widths = Counter(map(len, filled))
    usual = max(widths, key=lambda width: (widths[width] * width, width))
    wide = [index for index, cells in enumerate(filled) if len(cells) >= usual]
    wordy = (index for index in wide[:5] if not any(map(_NUMBER.fullmatch, filled[index])))
    return next(wordy, wide[0]), 0


def from_grid(name: str, lines: Iterator[Line], known: Collection[str]) -> Table:
    """`lines` are tidy. Whatever stands above the headings is a title."""
    top = list(islice(lines, ROWS_SEARCHED))
    if not top:
        return Table(name, {}, [])
    place, _ = find_headings(top, known)
    return from_rows(name, top[place][1], chain(top[place + 1 :], lines))


def from_rows(name: str, headings: Sequence[str], lines: Iterable[Line]) -> Table:
    """A row that repeats the headings or an earlier row says nothing new, and is left out."""
    places = [place for place, heading in enumerate(headings) if heading]
    names = [" ".join(headings[place].split()) for place in places]
    _check_headings(name, names)
    # Cells to the left of the first heading are a margin, or row numbers.
    first, end = places[0], places[-1] + 1
    gaps = [place for place in range(first, end) if not headings[place]]
    rows = {tuple(headings[first:end]): 0}
    for count, (number, cells) in enumerate(lines):
        if count == MAX_ROWS:
            raise UserError(f"{name} has more than {MAX_ROWS:,} rows")
        if len(cells) < end or any(cells[end:]) or (gaps and any(cells[gap] for gap in gaps)):
            raise UserError(f"{name}: row {number} does not have one value for each named column")
        if max(map(len, cells)) > MAX_CELL_CHARACTERS:
            raise UserError(
                f"{name}: row {number} has a cell of more than {MAX_CELL_CHARACTERS:,} characters"
            )
        rows.setdefault(tuple(cells[first:end]), number)
    body = list(rows)[1:]
    columns = {
        heading: [row[place - first] for row in body]
        for heading, place in zip(names, places, strict=True)
    }
    return Table(name, columns, list(rows.values())[1:])


def _check_headings(name: str, headings: Sequence[str]) -> None:
    if len(headings) > MAX_COLUMNS:
        raise UserError(f"{name} has more than {MAX_COLUMNS} columns")
    counts = Counter(map(folded, headings))
    if twice := [heading for heading in headings if counts[folded(heading)] > 1]:
        raise UserError(f"{name}: the column {twice[0]!r} is named twice")
