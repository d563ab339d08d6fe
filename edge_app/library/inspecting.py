"""Inspecting pictures with a station's recipes, catalog and settings."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

from edge_app import inspector
from edge_app.catalog.editions import Recorded
from edge_app.catalog.index import Index
from edge_app.catalog.shelf import Shelf
from edge_app.errors import UserError
from edge_app.judge.any_layout import STAND_IN
from edge_app.judge.carton_jobs import job_of
from edge_app.label.base import Image
from edge_app.label.inspection import Inspection
from edge_app.label.job import AnyLayout, DateOrder, Job
from edge_app.label.reading import Depth
from edge_app.label.recipe import Recipe
from edge_app.library.pictures import Picture, announce, pixels_or_fault
from edge_app.reader.barcodes.loose import read_loose
from edge_app.reader.images import BadImage
from edge_app.reader.models import Announce
from edge_app.reader.stopwatch import Stopwatch
from edge_app.settings.catalog_config import CatalogConfig
from edge_app.settings.config import Config, load_config
from edge_app.settings.recipes import load_for_job
from edge_app.settings.station_models import models_of


class Inspector:
    """Inspects pictures as the station in a folder would, and records nothing.

    It loads the models and the recipes once, which takes a second or two, so keep it. Threads may
    share it; their calls take turns.
    """

    def __init__(
        self,
        station: str | PathLike[str] = ".",
        *,
        reading: Depth | None = None,
        models: str | PathLike[str] | None = None,
    ) -> None:
        """`reading` and `models`, a folder with the OCR models, take the place of the config's."""
        self._station, self._turn = Path(station), Lock()
        if not self._station.is_dir():
            raise UserError(f"The station folder {station} does not exist")
        config, labels = load_config(self._station), load_for_job(self._station, None)
        loaded = models_of(self._station, config, Path(models) if models else None, announce)
        self._own = inspector.Inspector(
            labels, loaded, reading or config.reading, None, self._station
        )
        self._config, self._catalog_is_for = config, ""

    def inspect(
        self,
        frame: Picture | Mapping[str, Picture],
        recipe: str | None = None,
        expect: Mapping[str, str] | None = None,
        *,
        views: Mapping[str, str | Sequence[str]] | None = None,
        count: int = 1,
        require: Sequence[str] | None = None,
        date_order: DateOrder | None = None,
    ) -> Inspection:
        """Inspect one carton. A picture that cannot be opened is a reject, as `bad_image`.

        With `recipe`, only that recipe's labels pass. `expect` gives the job's values by field, as
        text. With `require`, no recipe is used, and the label must show these fields.
        `views` gives each camera's recipes, and `frame` then each camera's picture. `count` is
        how many labels of each are in a view. Raises UserError for a job that no label could meet.
        """
        if require is not None and recipe is not None:
            raise UserError("Name a recipe or the fields to require, not both")
        wanted = require is not None and AnyLayout(require=tuple(require), date_order=date_order)
        expected = {name: str(value) for name, value in (expect or {}).items()}
        recipes = [*self._own.recipes.values()]
        kind = {"recipe": recipe, "any_layout": wanted or None, "views": views or {}}
        job = job_of(recipes, Job(**kind, count=count, expected=expected))
        pictures: Mapping[Any, Picture] = frame if isinstance(frame, Mapping) else {None: frame}
        frames = {view: pixels_or_fault(each) for view, each in pictures.items()}
        with self._turn:
            if self._catalog_is_for != (use := "any layout" if wanted else "recipes"):
                self._own.catalog = catalog_for(self._station, self._config, recipes, job, announce)
                self._catalog_is_for = use
            return inspect_frames(self._own, frames, job)

    def close(self) -> None:
        """End the threads that read."""
        self._own.models.pool.shutdown()

    def __enter__(self) -> "Inspector":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def inspect_frames(own: inspector.Inspector, frames: inspector.Frames, job: Job) -> Inspection:
    views = [*job.due] or [None]
    if frames.keys() - {*views} or (views == [None] and not frames):
        if views == [None]:
            raise UserError("Give one picture, or say which labels each view must show")
        raise UserError(
            "Give a picture for each of these views, and no other: {}", ", ".join(map(str, views))
        )
    return own.inspect(frames, job) if job.due else _inspect_and_name(own, frames[None], job)


def _inspect_and_name(own: inspector.Inspector, frame: Image | BadImage, job: Job) -> Inspection:
    """Away from the line there is time to name the fields and symbols of what has no recipe."""
    found = own.inspect(frame, job)
    if found.label_type or job.any_layout or isinstance(frame, BadImage):
        return found
    watch = Stopwatch()
    named = own.named(found, own.namer.find(frame, watch), watch)
    if named.reading.barcodes:
        return named
    reading = named.reading.model_copy(update={"barcodes": tuple(read_loose(frame))})
    return named.model_copy(update={"reading": reading})


def catalog_for(
    station: Path,
    config: Config,
    recipes: Sequence[Recipe],
    job: Job,
    warn: Announce,
    named: CatalogConfig | None = None,
) -> Index | None:
    """The table that is `named`, or else the station's."""
    recipes = [*recipes, STAND_IN] if job.any_layout else recipes
    shelf = Shelf(station, config.catalog, recipes, recorded_catalog(station))
    table = shelf.read(named) if named else None
    index = (
        shelf.current(warn)
        if table is None
        else shelf.index_of(table, shelf.inherited(table), warn=warn)
    )
    if index:
        index.prepare()
    return index


def recorded_catalog(station: Path) -> Recorded:
    """Nothing, for a user who may not read the records."""
    if (station / "records.db").exists():
        from edge_app.records.database import StorageError
        from edge_app.records.reader import Reader

        with suppress(StorageError), Reader(station) as reader:
            return reader.catalog_in_force()
    return None
