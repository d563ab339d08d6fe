"""A table of text, and finding one in a grid of cells as people lay them out."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from edge_app.catalog.cells import UNCALCULATED
from edge_app.errors import UserError
from edge_app.label.formats import normalise
from edge_app.label.match import CatalogRow
from edge_app.messages.message import Message, listed

MAX_ROWS = 1_000_000
MAX_COLUMNS = 200
MAX_CELL_CHARACTERS = 2000
ROWS_SEARCHED = 50
"""For the headings."""
MOST_FAULTS = 10
"""How many one refusal names."""

Line = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""
_NUMBER = re.compile(r"[-+0-9][-+0-9 .,:/E]*")
# Two ways in which people keep a spreadsheet from turning digits into a number.
_GUARDED = re.compile(r"""="(.*)"|'([0-9]+)""")
_TOTAL = r"(?i:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|[合总小共] ?计)"
_ONLY_TOTAL = re.compile(rf"{_TOTAL}\s*(?:[:：(].*)?")
_BEGINS_WITH_TOTAL = re.compile(rf"{_TOTAL}(?![A-Za-z])")
_AMOUNT = re.compile(rf"(?![0-9]{{8}})[-0-9][0-9 .,]*(?:\w{{1,8}})?|{UNCALCULATED}|=.*")
_PROSE = re.compile(r"[^\W\d_]{2,}[:,]? \S|[\u3400-\u9fff]{2}")


@dataclass(frozen=True)
class Table:
    name: str
    """For messages and the audit trail. Never a URL, which may hold a password."""
    columns: dict[str, list[str]]
    numbers: list[int]
    exact_numbers: list[str] = field(default_factory=list)
    """Cells such as 1.253 that the source held as numbers, so that their point is no separator."""
    faults: list[tuple[int, str]] = field(default_factory=list)
    """The rows that were left out because they cannot be read, and why."""

    def __len__(self) -> int:
        return len(self.numbers)

    def row(self, index: int) -> CatalogRow:
        cells = {heading: cells[index] for heading, cells in self.columns.items()}
        return CatalogRow(number=self.numbers[index], cells=cells)


def check_rows(name: str, count: int) -> None:
    """Each source counts its rows, the headings' too, before it holds any in memory."""
    if count > MAX_ROWS + 1:
        raise UserError("{} has more than {:,} rows", name, MAX_ROWS)


def check_columns(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise UserError("{} has more than {} columns", name, MAX_COLUMNS)


def is_long(cell: str) -> bool:
    return len(_bare(cell.strip())) > MAX_CELL_CHARACTERS


def long_cell(number: int) -> tuple[int, str]:
    return number, Message(
        "row {} has a cell of more than {:,} characters", number, MAX_CELL_CHARACTERS
    )


def refuse_faults(name: str, faults: Collection[tuple[int, str]]) -> None:
    """Raises UserError for any, and names the first few so that they are mended together."""
    if faults:
        named = [Message("{}: {}", name, fault) for _, fault in sorted(faults)[:MOST_FAULTS]]
        more = ["There are more faulty rows"] * (len(faults) > MOST_FAULTS)
        raise UserError(listed("{}\n{}", [*named, *more]))


def folded(name: str) -> str:
    """A heading or a field's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", normalise(name).casefold()) or name


def tidy(lines: Iterable[Line]) -> Iterator[Line]:
    """Drop the empty rows, and strip what surrounds each cell's text."""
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
    body = without_remarks(top[place], chain(top[place + 1 :], lines))
    return from_rows(name, top[place][1], body)


def without_remarks(headings: Line, lines: Iterable[Line]) -> Iterator[Line]:
    """Drop the totals, and the notes that stand alone after an empty row."""
    previous, has_columns = headings[0], sum(map(bool, headings[1])) > 1
    for number, cells in lines:
        first, *others = filter(None, cells)
        is_set_off = number > previous + 1 and _PROSE.search(first)
        is_note = has_columns and not others and (is_set_off or _BEGINS_WITH_TOTAL.match(first))
        if not (is_note or _is_total(first, others)):
            previous = number
            yield number, cells


def _is_total(first: str, others: Sequence[str]) -> bool:
    """A brand may be called Total, but its row also holds words or a code of many digits."""
    return _ONLY_TOTAL.fullmatch(first) is not None and all(map(_AMOUNT.fullmatch, others))


def from_rows(name: str, headings: Sequence[str], lines: Iterable[Line]) -> Table:
    """A row that repeats the headings or an earlier row says nothing new, and is left out."""
    places = [place for place, heading in enumerate(headings) if heading]
    names = [" ".join(headings[place].split()) for place in places]
    _check_headings(name, names)
    # Cells to the left of the first heading are a margin, or row numbers.
    unnamed = [place for place in range(places[0], len(headings)) if not headings[place]]
    rows = {tuple(headings[place] for place in places): 0}
    faults: list[tuple[int, str]] = []
    for number, cells in lines:
        # In a row as wide as the headings', no cell has slipped: what has no heading is a note.
        if len(cells) != len(headings) and (
            len(cells) <= places[-1]
            or any(cells[len(headings) :])
            or any(cells[place] for place in unnamed if place < len(cells))
        ):
            faults.append(
                (number, Message("row {} does not have one value for each named column", number))
            )
        elif max(map(len, cells)) > MAX_CELL_CHARACTERS:
            faults.append(long_cell(number))
        elif any(row := tuple([cells[place] for place in places])):
            rows.setdefault(row, number)
    body = list(rows)[1:]
    columns = {heading: [row[place] for row in body] for place, heading in enumerate(names)}
    return Table(name, columns, list(rows.values())[1:], faults=faults)


def _check_headings(name: str, headings: Sequence[str]) -> None:
    check_columns(name, len(headings))
    counts = Counter(map(folded, headings))
    if twice := [heading for heading in headings if counts[folded(heading)] > 1]:
        raise UserError("{}: the column {!r} is named twice", name, twice[0])
