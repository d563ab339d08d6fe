"""A table made ready for some recipes, and finding a label's row in it. Nothing here does I/O."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from edge_app.catalog.alignment import Alignment
from edge_app.catalog.blocking import TextColumn
from edge_app.catalog.column import ABSENT, EMPTY, Column, Rows
from edge_app.catalog.search import Candidates, find_candidates, ranked
from edge_app.catalog.table import Table, refuse_faults
from edge_app.catalog.ties import IDENTIFIERS, Tie, Tying, names_an_identifier
from edge_app.errors import UserError
from edge_app.label.match import CatalogRow, Difference, Lookup
from edge_app.label.prose import says

NEAREST_ROWS = 5
_CELLS_SAMPLED = 1000
_LEAST_LIKENESS = 0.85
"""For a label that was never taught to be given a row."""


@dataclass(frozen=True)
class _Clue:
    """One value of the label, and the column that it is held against."""

    tie: Tie
    column: Column
    value: str
    code: int

    def is_in(self, rows: Rows) -> NDArray[np.bool_]:
        return np.equal(self.column.codes[rows], self.code)

    def is_met_by(self, rows: Rows) -> NDArray[np.bool_]:
        """An empty cell expects nothing, but cannot take an identifier that another row has."""
        may_be_empty = self.tie.kind not in IDENTIFIERS or self.code == ABSENT
        is_met = self.is_in(rows)
        if self.tie.kind == "text":  # The key says nothing of capitals.
            cells = [self.column.cells[row] for row in rows[is_met]]
            agree = {cell for cell in set(cells) if says(self.value, cell)}
            is_met[is_met] = [cell in agree for cell in cells]
        if may_be_empty:
            is_met |= self.column.codes[rows] == EMPTY
        return is_met


class Index:
    def __init__(
        self, table: Table, tying: Tying, digest: str = "", alignment: Alignment | None = None
    ) -> None:
        """Raises UserError for a table that cannot serve the recipes."""
        self.table, self.tying, self.digest, self.alignment = table, tying, digest, alignment
        if not len(table):
            raise UserError("{} has no rows below its headings", table.name)
        tying.check(table.name)
        self._columns = dict(self._indexed())
        refuse_faults(table.name, [f for column in self._columns.values() for f in column.faults])
        self._texts: dict[str, TextColumn] = {}

    def _indexed(self) -> Iterator[tuple[tuple[str, str], Column]]:
        ties, recipes = self.tying.all, self.tying.recipes
        for heading, kind in dict.fromkeys((tie.column, tie.kind) for tie in ties):
            own = [tie for tie in ties if (tie.column, tie.kind) == (heading, kind)]
            sources = {tie.source for tie in own}
            printed = (s.format for r in recipes for n, s in r.fields.items() if n in sources)
            formats = list(dict.fromkeys([*printed, *(tie.format for tie in own if tie.format)]))
            yield (heading, kind), Column(self.table, heading, kind, formats)

    def prepare(self) -> None:
        """Builds now what the first carton that is found by its text would have to wait for."""
        for ties in self.tying.by_recipe.values():
            if not any(tie.kind in IDENTIFIERS for tie in ties):
                self._text_columns([tie.column for tie in ties if tie.kind == "text"])

    def sources(self, recipe: str) -> set[str]:
        return {tie.source for tie in self.tying.by_recipe.get(recipe, [])}

    def look_up(self, recipe: str | None, values: Mapping[str, str]) -> Lookup:
        ties = self.tying.by_barcode if recipe is None else self.tying.by_recipe.get(recipe, [])
        clues = [self._clue(tie, values[tie.source]) for tie in ties if tie.source in values]
        # A label that has an identifier is never found by its text instead.
        for kinds in (IDENTIFIERS, ("text",), ("number", "date")):
            if any(tie.kind in kinds for tie in ties):
                keys = [clue for clue in clues if clue.tie.kind in kinds]
                return self._find(keys, clues) if keys else Lookup()
        return Lookup()

    def _clue(self, tie: Tie, value: str) -> _Clue:
        column = self._columns[tie.column, tie.kind]
        return _Clue(tie, column, value, column.code_of(value))

    def _find(self, keys: list[_Clue], clues: list[_Clue]) -> Lookup:
        sought = tuple((key.tie.source, key.value) for key in keys)
        holders = [key.column.rows_with(key.code) for key in keys if key.code != ABSENT]
        is_by_text = keys[0].tie.kind == "text"
        if not holders:
            # Likeness only proposes rows: a label is never verified by it.
            first = keys[0]
            near = (
                self._by_text(keys)
                if is_by_text
                else first.column.rows_near(first.value, NEAREST_ROWS)
            )
            return Lookup(nearest=self._rows(near), sought=sought)
        if is_by_text:  # A row may leave any of its texts open.
            holders = [np.unique(np.concatenate(holders))]
        rows = min(holders, key=len)
        named = _meeting(keys, rows)
        if len(fitting := _meeting([clue for clue in clues if clue not in keys], named)):
            # A row that states a value is closer than one that leaves it open.
            closeness = np.sum([clue.is_in(fitting) for clue in clues], axis=0)
            best = fitting[closeness == closeness.max()]
            if len(best) > 1:
                return Lookup(nearest=self._rows(best), is_ambiguous=True, sought=sought)
            stated = {clue.tie.source for clue in clues if clue.column.codes[best[0]] != EMPTY}
            left_open = frozenset(clue.tie.source for clue in clues) - stated
            return Lookup(row=self.table.row(best[0]), sought=sought, left_open=left_open)
        return self._misfit(named, holders[0], clues, sought)

    def _misfit(
        self, named: Rows, related: Rows, clues: list[_Clue], sought: tuple[tuple[str, str], ...]
    ) -> Lookup:
        """`named` have all the label's keys, and `related` the first of them that any row has."""
        rows = named if len(named) else related
        met = np.array([clue.is_met_by(rows) for clue in clues])
        order = np.argsort(-met.sum(axis=0), kind="stable")
        differences = tuple(
            Difference(
                clue.tie.source,
                clue.value,
                clue.column.cells[rows[order[0]]],
                clue.tie.kind == "text",
            )
            for clue, is_met in zip(clues, met[:, order[0]], strict=True)
            if not is_met
        )
        if len(named) == 1:
            return Lookup(row=self.table.row(named[0]), differences=differences, sought=sought)
        return Lookup(nearest=self._rows(rows[order]), differences=differences, sought=sought)

    def _by_text(self, keys: Sequence[_Clue]) -> list[int]:
        headings = [key.tie.column for key in keys]
        found = find_candidates(self._text_columns(headings), [key.value for key in keys])
        return [int(found.rows[place]) for place, _ in self._ranked(found)] if found else []

    def candidates(self, lines: Sequence[str]) -> Candidates | None:
        """The rows that may match a label, by all its print and not by its fields."""
        return find_candidates(self._text_columns(self.descriptive_columns), lines)

    def look_up_print(self, lines: Sequence[str], values: Mapping[str, str]) -> Lookup:
        """Find the row of a label that was never taught: by its barcodes, or else by its print."""
        if (by_barcode := self.look_up(None, values)).sought:
            return by_barcode
        found = self.candidates(lines)
        if found is None:
            return Lookup()
        (best, score), *others = order = self._ranked(found)
        is_tied = bool(others) and others[0][1] == score
        nearest = self._rows([found.rows[place] for place, _ in order])
        is_sure = found.likeness[:, best].max() >= _LEAST_LIKENESS and not is_tied
        return Lookup(row=nearest[0] if is_sure else None, nearest=nearest, is_ambiguous=is_tied)

    @cached_property
    def descriptive_columns(self) -> list[str]:
        """The columns that hold words, and not identifiers, dates or amounts."""
        return [
            heading
            for heading, cells in self.table.columns.items()
            if _is_wordy(cells)
            and not (names_an_identifier(heading) or self.tying.is_untied_by_hand(heading))
        ]

    def _ranked(self, found: Candidates) -> list[tuple[int, float]]:
        alignment = self.alignment
        knows_them = alignment is not None and set(found.texts) <= set(alignment.columns.tolist())
        return ranked(found, alignment if knows_them else None)

    def _text_columns(self, headings: Sequence[str]) -> dict[str, TextColumn]:
        for heading in headings:
            if heading not in self._texts:
                self._texts[heading] = TextColumn(self.table.columns[heading])
        return {heading: self._texts[heading] for heading in headings}

    def _rows(self, rows: Rows | Sequence[int]) -> tuple[CatalogRow, ...]:
        return tuple(self.table.row(row) for row in rows[:NEAREST_ROWS])


def _meeting(clues: Sequence[_Clue], rows: Rows) -> Rows:
    for clue in clues:
        rows = rows[clue.is_met_by(rows)]
    return rows


def _is_wordy(cells: Sequence[str]) -> bool:
    sample = "".join(cells[:: 1 + len(cells) // _CELLS_SAMPLED])
    return sum(map(str.isalpha, sample)) > sum(map(str.isdigit, sample))
