"""Text on the labels that a table leaves unchecked, and the columns that were likely meant."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from edge_app.catalog.table import Table, folded
from edge_app.catalog.ties import Tying
from edge_app.judge.texts import unchecked_texts
from edge_app.label.job import ANY_LAYOUT
from edge_app.label.prose import spelling
from edge_app.label.recipe import FieldSpec
from edge_app.messages.message import Message

_LIKE_A_FIELD = 75
_ROWS_NAMED = 5
_CELLS_SEARCHED = 5000


@dataclass(frozen=True)
class Gap:
    """A text field that has no column, or an empty cell in one row."""

    source: str
    cells: tuple[str, ...] = ()
    """That row's, by which it is known again in a later table."""
    row: int = field(default=0, compare=False)


def gaps_in(table: Table, tying: Tying) -> list[Gap]:
    gaps: list[Gap] = []
    for recipe in tying.recipes:
        ties = tying.by_recipe[recipe.name]
        for name in unchecked_texts(recipe, set()) if ties and recipe.name != ANY_LAYOUT else ():
            columns = [table.columns[tie.column] for tie in ties if tie.source == name]
            empty = (index for index, row in enumerate(zip(*columns, strict=True)) if not any(row))
            rows = map(table.row, empty)
            gaps += [Gap(name, tuple(each.cells.values()), each.number) for each in rows]
            gaps += [] if columns else [Gap(name)]
    return list(dict.fromkeys(gaps))


def left_open(table: Table, tying: Tying) -> tuple[str, ...]:
    return tuple(dict.fromkeys(gap.source for gap in gaps_in(table, tying)))


def settled(table: Table, tying: Tying, accepted: Iterable[str]) -> dict[str, set[str]]:
    """For each recipe, the values that every row gives, and those that were `accepted` without."""
    full = {heading for heading, cells in table.columns.items() if all(cells)}
    return {
        recipe: {*accepted, *(tie.source for tie in ties if tie.column in full)}
        for recipe, ties in tying.by_recipe.items()
    }


def described(gaps: list[Gap], table: Table, tying: Tying) -> Iterator[str]:
    likely = {name: heading for heading, name in likely_ties(table, tying).items()}
    for name in dict.fromkeys(gap.source for gap in gaps):
        rows = [str(gap.row) for gap in gaps if gap.source == name and gap.row]
        if rows:
            listed = ", ".join(rows[:_ROWS_NAMED]) + ", …" * (len(rows) > _ROWS_NAMED)
            yield Message("The text {} has an empty cell in row {}", name, listed)
        elif name in likely:
            yield Message("The text {} has no column. Is it {!r}?", name, likely[name])
        else:
            yield Message("The text {} has no column", name)


def likely_ties(table: Table, tying: Tying) -> dict[str, str]:
    """For a column that is only carried along, the field with no column that it may hold."""
    tied = {tie.source for tie in tying.all}
    fields = {n: spec for r in tying.recipes for n, spec in r.fields.items() if n not in tied}
    free = [h for h, sources in tying.sources_by_column().items() if not sources]
    pairs = sorted(
        (-_likeness(heading, table.columns[heading], name, spec), heading, name)
        for heading in free
        if not tying.is_untied_by_hand(heading)
        for name, spec in fields.items()
    )
    likely: dict[str, str] = {}
    for score, heading, name in pairs:
        if -score >= _LIKE_A_FIELD and heading not in likely and name not in likely.values():
            likely[heading] = name
    return likely


def _likeness(heading: str, cells: list[str], name: str, spec: FieldSpec) -> float:
    """Out of 100 by their names, and more if the column has the text that was taught."""
    taught = {spelling(each) for each in spec.format.examples if spec.format.type == "text"}
    if taught and not taught.isdisjoint(map(spelling, set(cells[:_CELLS_SEARCHED]))):
        return 200
    names = folded(heading), folded(name)
    return (
        fuzz.partial_ratio(*names) * 0.9 + fuzz.ratio(*names) * 0.1
        if min(map(len, names)) > 2
        else 0
    )
