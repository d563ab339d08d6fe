"""Which catalog a station uses, and taking up a new one."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge_app.catalog import editions
from edge_app.catalog.alignment import Alignment, load_alignment
from edge_app.catalog.editions import Edition
from edge_app.catalog.index import Index
from edge_app.catalog.sources import is_url, read_file, read_table
from edge_app.catalog.table import Table, folded
from edge_app.catalog.ties import Tying, known_names
from edge_app.errors import UserError
from edge_app.label.recipe import Recipe
from edge_app.settings.catalog_config import CatalogConfig, Columns


@dataclass(frozen=True)
class Shelf:
    station: Path
    config: CatalogConfig
    recipes: Sequence[Recipe]

    def known_names(self, headings: Sequence[str] = ()) -> set[str]:
        return known_names(self.recipes, [*self._stored_columns(), *self.config.columns, *headings])

    def read(self, named: CatalogConfig) -> Table:
        """A table that was named on the command line."""
        return read_table(named, Path(), self.known_names(list(named.columns)))

    def read_source(self, headings: Sequence[str] = ()) -> tuple[Table, str]:
        """The config's table, and its mark."""
        mark = self._file_mark()
        table = read_table(self.config, self.station, self.known_names(headings))
        return table, mark or editions.digest_of(table)

    def inherited(self, table: Table) -> Columns:
        """A new table's columns keep the ties that they have in the catalog in force."""
        headings = set(map(folded, table.columns))
        return {h: source for h, source in self._stored_columns().items() if folded(h) in headings}

    def tying(self, table: Table, columns: Columns) -> Tying:
        return Tying(list(table.columns), self.recipes, {**columns, **self.config.columns})

    def index_of(self, table: Table, columns: Columns, digest: str | None = None) -> Index:
        """Raises UserError for a table that cannot serve the recipes."""
        digest = digest or editions.digest_of(table)
        return Index(table, self.tying(table, columns), digest, self._alignment())

    def keep(self, table: Table, columns: Columns, source_mark: str | None = None) -> Edition:
        """It is not in force until the station is told."""
        current = editions.in_force(self.station)
        return Edition(
            digest=editions.keep(self.station, table),
            name=table.name,
            rows=len(table),
            columns=columns,
            source_mark=source_mark or (current.source_mark if current else None),
        )

    def open(self, edition: Edition) -> Index:
        table = editions.kept_table(self.station, edition)
        return self.index_of(table, edition.columns, edition.digest)

    def keep_news(self) -> Edition | None:
        news = self._news()
        return self.keep(news[0].table, self._stored_columns(), news[1]) if news else None

    def current(self, warn: Callable[[str], None]) -> Index | None:
        """What the station would use if it started now. It writes nothing."""
        edition = editions.in_force(self.station)
        try:
            if news := self._news():
                return news[0]
        except UserError as error:
            if edition is None:
                raise
            warn(still_in_force(edition, error))
        return self.open(edition) if edition else None

    def _news(self) -> tuple[Index, str] | None:
        """The config's source and its mark, if it has changed since it was last taken up."""
        current = editions.in_force(self.station)
        taken = current and current.source_mark
        if self.config.source is None or (taken and taken == self._file_mark()):
            return None
        table, mark = self.read_source()
        # Nobody is there to see which columns are tied, so no stored tie may be dropped.
        return None if mark == taken else (self.index_of(table, self._stored_columns()), mark)

    def _stored_columns(self) -> Columns:
        current = editions.in_force(self.station)
        return current.columns if current else {}

    def _file_mark(self) -> str | None:
        """Quicker than parsing a large workbook at every start."""
        source = self.config.source or ""
        if is_url(source):
            return None
        data = read_file(self.station / Path(source).expanduser())
        options = f"{self.config.encoding} {self.config.table}".encode()
        return hashlib.sha256(data + options).hexdigest()

    def _alignment(self) -> Alignment | None:
        path, matcher = editions.matcher_file(self.station), self.config.matcher
        if matcher == "fuzzy" or (matcher == "auto" and not path.exists()):
            return None
        alignment = load_alignment(path)
        return alignment if matcher == "learned" or alignment.is_better else None


def still_in_force(edition: Edition, error: UserError) -> str:
    loaded = f"{edition.time:%Y-%m-%d %H:%M}"
    return f"The new catalog is refused, and that of {loaded} stays in force. {error}"
