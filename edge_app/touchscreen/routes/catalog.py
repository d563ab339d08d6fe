"""The plant's catalog: a file, a look at how its columns are tied, an approval."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool

from edge_app.catalog import editions
from edge_app.catalog.editions import Edition
from edge_app.catalog.table import Table
from edge_app.errors import UserError
from edge_app.judge.catalog import GTIN, passed_values
from edge_app.label.base import Frozen
from edge_app.label.wording import Said
from edge_app.records.queries import Filter
from edge_app.settings.config import load_config
from edge_app.settings.recipes import peek_recipe, recipe_names
from edge_app.station.catalog_changes import row_changes
from edge_app.station.commands import Done, Text, UseCatalog
from edge_app.touchscreen.access import Caller, Parts, Screen, token_or

if TYPE_CHECKING:
    from edge_app.catalog.shelf import Shelf

router = APIRouter(prefix="/api/catalog", tags=["Catalog"], dependencies=[token_or("teach")])

_FILE_BODY = {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}
_CARTONS_TO_LEARN_FROM = 50
Name = Annotated[str, Query(min_length=1, max_length=255)]


class ColumnView(Frozen):
    heading: str
    example: str
    sources: list[str]
    """The fields and GS1 elements that it is held against."""


class CatalogView(Frozen):
    edition: Edition
    columns: list[ColumnView]
    problem: Said | None
    """Why it cannot be used as it is."""
    untied_recipes: list[str]
    """Their labels would all be rejected."""
    lost_checks: list[str]
    """The values that the catalog in force is held against, and this one is not."""
    unchecked: list[Said] = []
    """The text that it leaves open, and the catalog in force does not."""


class CatalogState(Frozen):
    in_force: CatalogView | None
    problem: Said | None
    """Why the one that was put in force cannot be found."""
    has_source: bool
    """Whether the config names one."""
    sources: list[str]
    """What a column can be tied to."""


class CatalogApproval(Frozen):
    edition: Edition | None
    """None goes on without a catalog."""
    why: Text
    accept_fewer: bool = False
    """Needed if it has `lost_checks`, or text that is `unchecked`."""


@router.get("")
def read_catalog(screen: Screen) -> CatalogState:
    shelf, edition, problem = _shelf(screen), None, None
    try:
        edition = editions.check_in_force(shelf.station, shelf.recorded)
    except UserError as error:
        problem = str(error)
    fields = dict.fromkeys(name for recipe in shelf.recipes for name in recipe.fields)
    return CatalogState(
        in_force=check_catalog(edition, screen) if edition else None,
        problem=problem,
        has_source=shelf.config.source is not None,
        sources=[GTIN, *fields],
    )


@router.post("/upload", openapi_extra={"requestBody": _FILE_BODY})
async def upload_catalog(
    request: Request,
    screen: Screen,
    name: Name,
    encoding: Name | None = None,
    sheet: Name | None = None,
) -> CatalogView:
    """A CSV or XLSX file of up to 30 MB, sent as the body. It is not in force until approved."""
    from edge_app.catalog.sources import parse_table

    def propose(data: bytes) -> CatalogView:
        shelf = _shelf(screen)
        options = {"encoding": encoding or shelf.config.encoding, "table": sheet}
        table = parse_table(
            name, data, shelf.config.model_copy(update=options), shelf.known_names()
        )
        return _propose(screen, shelf, table, None)

    return await run_in_threadpool(propose, await request.body())


@router.post("/source")
def read_source(screen: Screen) -> CatalogView:
    """The config's file or database as it is now. It is not in force until approved."""
    shelf = _shelf(screen)
    if shelf.config.source is None:
        raise UserError("The config names no catalog")
    return _propose(screen, shelf, *shelf.read_source())


@router.post("/check")
def check_catalog(edition: Edition, screen: Screen) -> CatalogView:
    """A proposal again, after its `columns` were changed."""
    shelf, table = _shelf(screen), Table(edition.name, {}, [])
    try:
        table = editions.kept_table(shelf.station, edition)
        index = shelf.index_of(table, edition.columns, accept_fewer=True)
        lost, unchecked, problem = shelf.lost_checks(index), shelf.unchecked(index), None
    except UserError as error:
        lost, unchecked, problem = [], [], str(error)
    tying = shelf.tying(table, edition.columns)
    columns = [
        ColumnView(heading=h, example=next(filter(None, table.columns[h]), ""), sources=sources)
        for h, sources in tying.sources_by_column().items()
    ]
    untied = tying.untied_recipes()
    return CatalogView(
        edition=edition,
        columns=columns,
        problem=problem,
        untied_recipes=untied,
        lost_checks=lost,
        unchecked=unchecked,
    )


@router.post("/approve")
def approve_catalog(
    approval: CatalogApproval, screen: Screen, caller: Annotated[Caller, token_or("teach")]
) -> Done:
    from edge_app.catalog.gaps import left_open

    edition, in_force = approval.edition, screen.reader.catalog_in_force() or {}
    if caller.is_token:
        if edition is None or approval.accept_fewer or _unties(edition, in_force):
            raise HTTPException(403, "Only a person may accept a catalog that checks less")
        if (edition.digest, edition.columns) == (in_force.get("digest"), in_force.get("columns")):
            return Done()
    if edition:
        table = editions.kept_table(screen.setup.station, edition)
        index = _shelf(screen).index_of(table, edition.columns, approval.accept_fewer)
        # What was accepted follows from the table, whatever the caller says.
        found = {"rows": len(table), "unchecked": left_open(table, index.tying)}
        edition = Edition(**edition.model_dump(exclude={"time"}) | found)
    changes = row_changes(screen.setup.station, edition)
    return screen.send(
        UseCatalog(who=caller.name, why=approval.why, edition=edition, changes=changes)
    )


def _unties(edition: Edition, in_force: dict[str, Any]) -> bool:
    before = in_force.get("columns", {})
    return any(not tie and before.get(name, True) for name, tie in edition.columns.items())


def _shelf(screen: Parts) -> "Shelf":
    # Imported late, as the screen should be up before anyone needs this.
    from edge_app.catalog.shelf import Shelf

    station = screen.setup.station
    recipes = [peek_recipe(station, name) for name in recipe_names(station)]
    return Shelf(station, load_config(station).catalog, recipes, screen.reader.catalog_in_force())


def _propose(screen: Parts, shelf: "Shelf", table: Table, mark: str | None) -> CatalogView:
    from edge_app.catalog.column_learning import learn_columns

    recent = screen.reader.search(Filter(verdict="pass", is_test=False), _CARTONS_TO_LEARN_FROM)
    cartons = passed_values(detail.record.inspection for detail in recent)
    columns = shelf.inherited(table)
    columns |= learn_columns(table, cartons, shelf.recipes, columns | shelf.config.columns)
    return check_catalog(shelf.keep(table, columns, mark), screen)
