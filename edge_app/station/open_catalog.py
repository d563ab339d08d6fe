"""The catalog that the reader's process holds labels against."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from edge_app.catalog.editions import Edition
from edge_app.errors import UserError
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message
from edge_app.settings.catalog_config import CatalogConfig

if TYPE_CHECKING:
    from edge_app.catalog.index import Index


@dataclass(frozen=True)
class CatalogToLoad:
    station: Path
    config: CatalogConfig
    edition: Edition


class OpenCatalog:
    def __init__(self) -> None:
        self.index: Index | None = None
        self.problem: str | None = None
        self.settled: dict[str, set[str]] = {}
        """For each recipe, the values that no job need give."""
        self._made_from: tuple[CatalogToLoad | None, dict[str, Recipe]] = None, {}

    def load(self, wanted: CatalogToLoad | None, recipes: dict[str, Recipe]) -> None:
        # A change of job changes neither, and a large table takes seconds.
        if (wanted, recipes) == self._made_from and not self.problem:
            return
        self._made_from, self.index, self.settled, self.problem = (wanted, recipes), None, {}, None
        try:
            if wanted:
                self.index, self.settled = _open(wanted, list(recipes.values()))
        except UserError as error:
            self.problem = Message("The catalog cannot be used. {}", error)


def _open(wanted: CatalogToLoad, recipes: list[Recipe]) -> tuple["Index", dict[str, set[str]]]:
    from edge_app.catalog.gaps import settled
    from edge_app.catalog.shelf import Shelf

    index = Shelf(wanted.station, wanted.config, recipes).open(wanted.edition)
    index.prepare()
    return index, settled(index.table, index.tying, wanted.edition.unchecked)
