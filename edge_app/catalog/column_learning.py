"""Finding which columns hold which values, from a few cartons that are in the table."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from edge_app.catalog.column import cell_key, key_of
from edge_app.catalog.table import Table, folded
from edge_app.catalog.ties import Kind, Tie, ties_of
from edge_app.label.formats import FieldFormat
from edge_app.label.recipe import Recipe
from edge_app.settings.catalog_config import Columns

LEAST_CARTONS = 3
_LEAST_SHARE = 0.8
_MOST_TELLING_FIRST: tuple[Kind, ...] = ("gtin", "code", "text", "counter", "number", "date")

Carton = Mapping[str, str]
"""Its values, by field name or by GS1 element in brackets."""


def learn_columns(
    table: Table, cartons: Sequence[Carton], recipes: Sequence[Recipe], columns: Columns
) -> Columns:
    """Ties for columns that have none. Each must put the cartons in the same rows as the others."""
    headings = list(table.columns)
    made = [tie for recipe in recipes for tie in ties_of(headings, recipe, columns)]
    taken = {*map(folded, columns), *(folded(tie.column) for tie in made)}
    sources = dict.fromkeys(source for carton in cartons for source in carton)
    possible = [
        tie
        for heading in headings
        for source in sources
        for recipe in recipes
        for tie in ties_of([heading], recipe, {heading: source})
        if tie.source == source
    ]
    possible.sort(key=lambda tie: _MOST_TELLING_FIRST.index(tie.kind))
    rows: list[Sequence[int]] = [range(len(table))] * len(cartons)
    for tie in dict.fromkeys(made):
        rows = _narrowed(table, tie, cartons, rows) or rows
    learned: Columns = {}
    for tie in dict.fromkeys(possible):
        # One value that all cartons share could be in a column by chance, and so could an
        # amount, until something has said which rows are theirs.
        varies = len({carton.get(tie.source) for carton in cartons} - {None}) > 1
        is_anchored = tie.kind not in ("number", "date") or bool(made)
        is_free = folded(tie.column) not in taken and all(t.source != tie.source for t in made)
        if varies and is_anchored and is_free and (fewer := _narrowed(table, tie, cartons, rows)):
            rows, learned[tie.column] = fewer, tie.source
            taken.add(folded(tie.column))
            made.append(tie)
    return learned


def _narrowed(
    table: Table, tie: Tie, cartons: Sequence[Carton], rows: Sequence[Sequence[int]]
) -> list[Sequence[int]] | None:
    """Each carton's rows that also hold its value, or None if too many cartons have none."""
    cells, formats = table.columns[tie.column], [tie.format] if tie.format else []
    key = cache(lambda cell: _key(tie.kind, formats, cell))
    narrowed, tried, found = list(rows), 0, 0
    for place, carton in enumerate(cartons):
        if tie.source in carton and rows[place]:
            wanted = key_of(tie.kind, carton[tie.source])
            narrowed[place] = [row for row in rows[place] if key(cells[row]) == wanted]
            tried, found = tried + 1, found + bool(narrowed[place])
            if tried - found > (1 - _LEAST_SHARE) * len(cartons) + 1:
                return None
    return narrowed if found >= max(LEAST_CARTONS, _LEAST_SHARE * tried) else None


def _key(kind: Kind, formats: Sequence[FieldFormat], cell: str) -> str | None:
    with suppress(ValueError):
        return cell_key(kind, formats, cell) if cell else None
    return None
