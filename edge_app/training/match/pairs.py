"""Labels whose row is known, and how often a matcher finds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from edge_app.catalog.alignment import Alignment
from edge_app.catalog.index import Index
from edge_app.catalog.search import Candidates, printed_lines, ranked
from edge_app.catalog.table import folded
from edge_app.errors import UserError
from edge_app.evaluation.dataset import Truth, load_photo
from edge_app.label.prose import spelling
from edge_app.naming.page import page_of
from edge_app.reader.models import Models
from edge_app.reader.survey import surveys

_HELD_OUT_SHARE = 0.25
_LEAST_ROWS = 4


@dataclass(frozen=True)
class Pair:
    lines: Sequence[str]
    row: int
    candidates: Candidates | None


def pair_of(index: Index, lines: Sequence[str], row: int) -> Pair:
    return Pair(lines, row, index.candidates(lines))


def read_print(folder: Path, truth: Truth, models: Models) -> list[str]:
    found = next(surveys(load_photo(folder, truth), models), None)
    return printed_lines(page_of(found.lines, None)) if found else []


def true_rows(index: Index, truths: Sequence[Truth]) -> dict[str, int]:
    """By image: the one row that has its true values, in the columns named like them."""
    spelt = {folded(heading): cells for heading, cells in index.table.columns.items()}
    finders: dict[tuple[str, ...], dict[tuple[str, ...], int | None]] = {}
    rows: dict[str, int] = {}
    for truth in truths:
        values = {folded(name): value for name, value in truth.true_values.items()}
        if names := tuple(name for name in spelt if name in values):
            if names not in finders:
                finders[names] = _rows_by_values(spelt, names)
            row = finders[names].get(tuple(spelling(values[name]) for name in names))
            rows |= {} if row is None else {truth.image: row}
    return rows


def _rows_by_values(
    columns: Mapping[str, Sequence[str]], names: Sequence[str]
) -> dict[tuple[str, ...], int | None]:
    rows: dict[tuple[str, ...], int | None] = {}
    for row, cells in enumerate(zip(*(columns[name] for name in names), strict=True)):
        key = tuple(map(spelling, cells))
        rows[key] = None if key in rows else row
    return rows


def check_enough(rows: Sequence[int]) -> None:
    if len(set(rows)) < _LEAST_ROWS:
        raise UserError(
            f"Training needs labels of {_LEAST_ROWS} different rows, and has {len(set(rows))}. "
            "An image's `fields` must equal one row's cells, in columns of the same names"
        )


def split_by_row(pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """To train on, and to hold out. No row is in both."""
    rows = sorted({pair.row for pair in pairs})
    held = set(Random(seed).sample(rows, round(_HELD_OUT_SHARE * len(rows))))
    return [p for p in pairs if p.row not in held], [p for p in pairs if p.row in held]


def is_found(pair: Pair, alignment: Alignment | None, among: int = 1) -> bool:
    """A tie counts against it."""
    if (found := pair.candidates) is None or pair.row not in found.rows:
        return False
    scores = {found.rows[place]: score for place, score in ranked(found, alignment)}
    return sum(score >= scores[pair.row] for score in scores.values()) <= among
