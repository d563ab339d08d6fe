"""What the plant's catalog says about one label."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from edge_app.label.base import Frozen


class CatalogRow(Frozen):
    number: int
    """As a spreadsheet shows it, counting the title and the headings."""
    cells: dict[str, str]


@dataclass(frozen=True)
class Difference:
    source: str
    """A field's name, or a GS1 element in brackets."""
    read: str
    expected: str
    is_text: bool = False


@dataclass(frozen=True)
class Lookup:
    row: CatalogRow | None = None
    """The one row that the label names. Its other values may still differ."""
    nearest: tuple[CatalogRow, ...] = ()
    """When there is none: the best first."""
    differences: tuple[Difference, ...] = ()
    """From `row`, or else from the nearest."""
    is_ambiguous: bool = False
    sought: tuple[tuple[str, str], ...] = ()
    """The sources and values by which a row was looked for."""
    left_open: frozenset[str] = frozenset()
    """The sources whose cells are empty in a `row` that fits."""


class Catalog(Protocol):
    @property
    def digest(self) -> str: ...

    def sources(self, recipe: str) -> set[str]:
        """The values of that recipe's labels that are tied to a column."""

    def look_up(self, recipe: str | None, values: Mapping[str, str]) -> Lookup:
        """`values` are canonical, by field name or by GS1 element in brackets."""
