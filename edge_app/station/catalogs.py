"""The catalog in force, as the supervisor sees it. Only the reader holds its rows."""

from pathlib import Path
from typing import Any

from edge_app.catalog import editions
from edge_app.catalog.editions import Edition
from edge_app.errors import UserError
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message
from edge_app.records.state import CatalogInForce
from edge_app.records.writer import Writer
from edge_app.station.catalog_changes import row_changes
from edge_app.station.commands import UseCatalog
from edge_app.station.modes import STATION
from edge_app.station.open_catalog import CatalogToLoad
from edge_app.station.run_config import RunConfig


def use_catalog(station: Path, records: Writer, command: UseCatalog) -> None:
    edition, changes = command.edition, command.changes.model_dump() if command.changes else {}
    old, new = records.reader.catalog_in_force(), _summary(edition)
    named = new or old or _summary(editions.in_force(station))
    if named is None:
        raise UserError("No catalog is loaded")
    # Together, so that a change that fails leaves no entry.
    with records.together():
        action = "catalog_loaded" if new else "catalog_removed"
        records.audit(command.who, action, named["name"], old, new and new | changes, command.why)
        records.store(CatalogInForce(edition=new))
        editions.put_in_force(station, edition)


def _summary(edition: Edition | None) -> dict[str, Any] | None:
    return edition.model_dump(mode="json", exclude={"source_mark", "time"}) if edition else None


class Catalogs:
    def __init__(self, run: RunConfig, records: Writer, recipes: list[Recipe]) -> None:
        self._run, self._records = run, records
        self.wanted: CatalogToLoad | None = None
        self.problem: str | None = None
        """Why the catalog that was put in force cannot be shown to be there."""
        self.refusal: str | None = None
        """Why the config's source was not taken up."""
        self._stored: Edition | None = None
        self.refresh()
        if run.catalog or (run.config.catalog.source and not self.problem):
            self._take_up(recipes)

    def _take_up(self, recipes: list[Recipe]) -> None:
        # Imported late: a station with no catalog should not pay for it at every start.
        from edge_app.catalog.shelf import Shelf, still_in_force

        run, records = self._run, self._records
        recorded = records.reader.catalog_in_force()
        shelf = Shelf(run.folder, run.config.catalog, recipes, recorded)
        if run.catalog:
            table = shelf.read(run.catalog)
            shelf.index_of(table, shelf.inherited(table))
            edition = shelf.keep(table, shelf.inherited(table))
            why = "For this run only, by --catalog"
            records.audit(STATION, "catalog_loaded", edition.name, recorded, _summary(edition), why)
            self.wanted = self._to_load(edition)
            return
        try:
            if news := shelf.keep_news():
                why, changes = "The config's source has changed", row_changes(run.folder, news)
                command = UseCatalog(who=STATION, why=why, edition=news, changes=changes)
                use_catalog(run.folder, records, command)
                self.refresh()
        except UserError as error:
            if self._stored is None:
                raise
            self.refusal = still_in_force(self._stored, error)

    def refresh(self) -> None:
        """A command may have changed it, or its file may have gone."""
        try:
            recorded = self._records.reader.catalog_in_force()
            stored = editions.check_in_force(self._run.folder, recorded)
            if stored and not recorded:  # It has outlived the database that knew of it.
                self._records.store(CatalogInForce(edition=_summary(stored)))
        except UserError as error:
            self.problem = Message("The catalog cannot be used. {}", error)
            return
        self.problem = None
        if stored != self._stored:
            self._stored, self.wanted, self.refusal = stored, self._to_load(stored), None

    def _to_load(self, edition: Edition | None) -> CatalogToLoad | None:
        run = self._run
        return CatalogToLoad(run.folder, run.config.catalog, edition) if edition else None
