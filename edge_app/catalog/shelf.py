"""Which catalog a station uses, and taking up a new one."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from edge_app.catalog import editions
from edge_app.catalog.alignment import Alignment, load_alignment
from edge_app.catalog.editions import Edition, Recorded
from edge_app.catalog.gaps import described, gaps_in, left_open
from edge_app.catalog.index import Index
from edge_app.catalog.sources import is_url, read_file, read_table
from edge_app.catalog.table import Table, folded
from edge_app.catalog.ties import Tying, known_names
from edge_app.errors import UserError
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message, listed
from edge_app.settings.catalog_config import CatalogConfig, Columns


class FewerChecks(UserError):
    """A new table would check less than the one in force, and nobody has accepted that."""

    def __init__(self, name: str, lost: Sequence[str]) -> None:
        super().__init__(
            "{} would check less than the current catalog: it has no values for {}. Look for a "
            "renamed heading or an emptied column. If that is intended, load it with `labelgate "
            "catalog load --accept-fewer` or on the screen",
            name,
            ", ".join(lost),
        )


@dataclass(frozen=True)
class Shelf:
    station: Path
    config: CatalogConfig
    recipes: Sequence[Recipe]
    recorded: Recorded = None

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

    def index_of(
        self,
        table: Table,
        columns: Columns,
        accept_fewer: bool = False,
        warn: Callable[[str], None] | None = None,
    ) -> Index:
        """Index a new table. Raises UserError if it does not fit the recipes, or checks less.

        Also if it leaves text unchecked, unless it is only being tried and one can `warn` of that.
        """
        index = self._index(table, columns, editions.digest_of(table))
        if not accept_fewer and (lost := self.lost_checks(index)):
            raise FewerChecks(table.name, lost)
        unchecked = [] if accept_fewer else self.unchecked(index)
        if unchecked and warn:
            warn(listed("{}. {}", unchecked))
        elif unchecked:
            raise UserError(
                "{} leaves print unchecked. {}. Fill the cell, or tie a column with `--column "
                "HEADING=FIELD`. If each job gives that text, or it need not be checked, load the "
                "table with `labelgate catalog load --accept-fewer` or on the screen",
                table.name,
                listed("{}. {}", unchecked),
            )
        return index

    def unchecked(self, new: Index) -> list[str]:
        """The text that a table leaves open, but for what was accepted of the catalog in force."""
        gaps, current = gaps_in(new.table, new.tying), self._last_in_force()
        if gaps and current and current.unchecked:
            with suppress(UserError):
                old = editions.kept_table(self.station, current)
                earlier = gaps_in(old, self.tying(old, current.columns))
                # A text that was taught after the loading has been shown to nobody.
                accepted = {gap for gap in earlier if gap.source in current.unchecked}
                gaps = [gap for gap in gaps if gap not in accepted]
        return [*described(gaps, new.table, new.tying)] if gaps else []

    def lost_checks(self, new: Index) -> list[str]:
        """The label's values that the catalog in force is held against, and this one is not.

        A column that was untied by hand is no loss: somebody chose that.
        """
        current = self._last_in_force()
        if current is None:
            return []
        try:
            is_same = current.digest == new.digest
            old = new.table if is_same else editions.kept_table(self.station, current)
        except UserError:
            return [Message("whatever {} checked, whose copy is lost", current.name)]
        wanted = [h for h in _filled(old) if not new.tying.is_untied_by_hand(h)]
        kept = new.tying.sources_in(_filled(new.table))
        return [s for s in self.tying(old, current.columns).sources_in(wanted) if s not in kept]

    def keep(self, table: Table, columns: Columns, source_mark: str | None = None) -> Edition:
        """Copy a table into the station. It is not in force until the station is told."""
        current = self._last_in_force()
        return Edition(
            digest=editions.keep(self.station, table, current),
            name=table.name,
            rows=len(table),
            columns=columns,
            unchecked=left_open(table, self.tying(table, columns)),
            source_mark=source_mark or (current.source_mark if current else None),
        )

    def open(self, edition: Edition) -> Index:
        table = editions.kept_table(self.station, edition)
        return self._index(table, edition.columns, edition.digest)

    def _index(self, table: Table, columns: Columns, digest: str) -> Index:
        return Index(table, self.tying(table, columns), digest, self._alignment())

    def keep_news(self) -> Edition | None:
        news = self._news()
        return self.keep(news[0].table, self._stored_columns(), news[1]) if news else None

    def current(self, warn: Callable[[str], None]) -> Index | None:
        """What the station would use if it started now. It writes nothing."""
        edition = editions.check_in_force(self.station, self.recorded)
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
        current = editions.check_in_force(self.station, self.recorded)
        taken = current and current.source_mark
        if self.config.source is None or (taken and taken == self._file_mark()):
            return None
        table, mark = self.read_source()
        # Nobody is there to see which columns are tied, so no stored tie may be dropped.
        return None if mark == taken else (self.index_of(table, self._stored_columns()), mark)

    def _last_in_force(self) -> Edition | None:
        """What a new table follows, even if the file that says so is lost."""
        try:
            return editions.check_in_force(self.station, self.recorded)
        except UserError:
            return Edition.model_validate(self.recorded) if self.recorded else None

    def _stored_columns(self) -> Columns:
        current = self._last_in_force()
        return current.columns if current else {}

    def _file_mark(self) -> str | None:
        """A hash of the source file, to notice a change without parsing a workbook at every
        start."""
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


def _filled(table: Table) -> list[str]:
    """An empty cell expects nothing, so an empty column checks nothing."""
    return [heading for heading, cells in table.columns.items() if any(cells)]


def still_in_force(edition: Edition, error: UserError) -> str:
    loaded = f"{edition.time:%Y-%m-%d %H:%M}"
    return Message("The new catalog is refused, and that of {} stays in use. {}", loaded, error)
