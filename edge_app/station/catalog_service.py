"""The reader's process, with the catalog that it holds labels against."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from edge_app.catalog.editions import Edition
from edge_app.errors import UserError
from edge_app.judge.verdict import judge
from edge_app.label.inspection import Inspection, not_inspected
from edge_app.label.job import Job
from edge_app.label.match import Catalog
from edge_app.label.reasons import Code
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.settings.catalog_config import CatalogConfig
from edge_app.station.frames import SharedFrame
from edge_app.station.reader_service import ReaderService

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CatalogToLoad:
    station: Path
    config: CatalogConfig
    edition: Edition


@dataclass(frozen=True)
class Loaded:
    model_hashes: dict[str, str]
    catalog_problem: str | None


class CatalogService:
    def __init__(self, make_reader: Callable[[], ReaderService]) -> None:
        self._reader = make_reader()
        self._recipes: dict[str, Recipe] = {}
        self._wanted: CatalogToLoad | None = None
        self._catalog: Catalog | None = None
        self._problem: str | None = None

    def load(self, labels: list[TaughtLabel], catalog: CatalogToLoad | None) -> Loaded:
        recipes = {label.recipe.name: label.recipe for label in labels}
        # A change of job changes neither, and a large table takes seconds.
        if self._problem or (catalog, recipes) != (self._wanted, self._recipes):
            self._wanted, self._recipes = catalog, recipes
            self._catalog = self._problem = None
            try:
                self._catalog = _open(catalog, list(recipes.values())) if catalog else None
            except UserError as error:
                self._problem = f"The catalog cannot be used. {error}"
        return Loaded(self._reader.load(labels), self._problem)

    def prepare(self, index: int) -> None:
        self._reader.prepare(index)

    def inspect(self, frame: SharedFrame, job: Job, now: datetime | None) -> Inspection:
        if self._problem:
            return not_inspected(Code.STATION_FAULT, self._problem)
        inspection = self._reader.inspect(frame, job, now)
        recipe = self._recipes.get(inspection.reading.label_type or "")
        if self._catalog is None or recipe is None:
            return inspection
        try:
            return judge(inspection.reading, recipe, job, now, self._catalog)
        except Exception as error:  # One odd value must cost one carton, not a restart.
            log.exception("A look-up in the catalog failed")
            return not_inspected(Code.STATION_FAULT, f"The look-up failed: {error!r}")

    def close(self) -> None:
        self._reader.close()


def _open(wanted: CatalogToLoad, recipes: list[Recipe]) -> Catalog:
    from edge_app.catalog.shelf import Shelf

    index = Shelf(wanted.station, wanted.config, recipes).open(wanted.edition)
    index.prepare()
    return index
