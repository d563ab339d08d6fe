"""labelgate catalog, and the options by which other commands name a table."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_app.cli.archive import WhyOption
from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    console,
    group,
    load_photo,
    messages,
    printable,
    say,
    station_models,
    who,
)
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.catalog.index import Index
    from edge_app.catalog.shelf import Shelf
    from edge_app.settings.catalog_config import CatalogConfig, Columns
    from edge_app.settings.config import Config

catalog = group("catalog", "Load, show or remove the table of products or orders.")

CatalogOption = Annotated[
    str | None,
    typer.Option(
        "--catalog", metavar="TABLE", help="A CSV or XLSX file or a SQL URL, for this call only."
    ),
]
TableOption = Annotated[
    str | None, typer.Option("--table", help="Which sheet, or which table of the database.")
]
EncodingOption = Annotated[
    str | None,
    typer.Option("--encoding", help="The CSV file's encoding if not UTF-8, such as gb18030."),
]


def named_table(
    config: "Config", source: str | None, table: str | None, encoding: str | None
) -> "CatalogConfig | None":
    from edge_app.settings.catalog_config import CatalogConfig

    if source is None:
        if table or encoding:
            raise UserError("--table and --encoding go with a table that is named in the command")
        return None
    return CatalogConfig(
        source=source,
        table=table or (None if config.catalog.source else config.catalog.table),
        encoding=encoding or config.catalog.encoding,
    )


def station_shelf(station: Path) -> "Shelf":
    from edge_app.catalog.shelf import Shelf
    from edge_app.library.inspecting import recorded_catalog
    from edge_app.settings.config import load_config
    from edge_app.settings.recipes import peek_recipe, recipe_names

    recipes = [peek_recipe(station, name) for name in recipe_names(station)]
    return Shelf(station, load_config(station).catalog, recipes, recorded_catalog(station))


@catalog.command()
def load(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[TABLE]", help="A file or a SQL URL. Default: catalog.source."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING=FIELD", help="Tie a column to a field. HEADING= unties it."),
    ] = None,
    learn_from: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Find the columns' fields from photos of good cartons."
        ),
    ] = None,
    accept_fewer: Annotated[
        bool,
        typer.Option("--accept-fewer", help="Load it even if it checks less, or leaves text open."),
    ] = False,
    table: TableOption = None,
    encoding: EncodingOption = None,
    why: WhyOption = "",
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Check a table and start to use it. If it has errors, the old one stays in use."""
    from edge_app.catalog.column_learning import learn_columns
    from edge_app.maintenance.control import submit
    from edge_app.settings.config import load_config, require_station
    from edge_app.station.catalog_changes import row_changes
    from edge_app.station.commands import UseCatalog

    require_station(station)
    config, shelf, columns = load_config(station), station_shelf(station), _by_hand(column)
    if named := named_table(config, source, table, encoding):
        found, mark = shelf.read(named.model_copy(update={"columns": columns})), None
    elif config.catalog.source:
        found, mark = shelf.read_source(list(columns))
    else:
        raise UserError("Name a table, or set catalog.source in the config")
    columns = shelf.inherited(found) | columns
    if learn_from:
        cartons = _cartons(learn_from, station, models)
        learned = learn_columns(found, cartons, shelf.recipes, columns | config.catalog.columns)
        if not learned:
            messages.print(f"{len(cartons)} cartons passed, and tie no further column.")
        columns |= learned
    index = shelf.index_of(found, columns, accept_fewer)
    edition = shelf.keep(found, columns, mark)
    changes = row_changes(station, edition)
    submit(station, UseCatalog(who=who(), why=why, edition=edition, changes=changes))
    _describe(index)


@catalog.command()
def show(station: StationOption = Path()) -> None:
    """Show the catalog, and what each column is tied to."""
    index = station_shelf(station).current(lambda warning: messages.print(printable(warning)))
    if index is None:
        console.print("No catalog is loaded")
    else:
        _describe(index)


@catalog.command()
def remove(why: WhyOption = "", station: StationOption = Path()) -> None:
    """Stop using the catalog."""
    from edge_app.maintenance.control import submit
    from edge_app.settings.config import require_station
    from edge_app.station.commands import UseCatalog

    require_station(station)
    submit(station, UseCatalog(who=who(), why=why, edition=None))
    console.print("No catalog is loaded")


def _by_hand(pairs: list[str] | None) -> "Columns":
    columns: Columns = {}
    for pair in pairs or []:
        heading, equals, source = (part.strip() for part in pair.rpartition("="))
        if not (heading and equals):
            raise UserError(f"--column {pair!r} is not of the form HEADING=FIELD")
        columns[heading] = source or None
    return columns


def _cartons(folder: Path, station: Path, weights: Path | None) -> list[dict[str, str]]:
    """The values of those photos that pass without a catalog."""
    from edge_app.catalog.column_learning import LEAST_CARTONS
    from edge_app.inspector import Inspector
    from edge_app.judge.catalog import passed_values
    from edge_app.reader.images import image_files
    from edge_app.settings.recipes import load_for_job

    if not folder.is_dir():
        raise UserError(f"--learn-from {folder} is not a folder")
    inspector = Inspector(load_for_job(station, None), station_models(station, weights))
    inspections = [inspector.inspect(load_photo(path)) for path in image_files(folder)]
    if len(cartons := passed_values(inspections)) < LEAST_CARTONS:
        raise UserError(f"Learning needs {LEAST_CARTONS} photos that pass; {len(cartons)} do")
    return cartons


def _describe(index: "Index") -> None:
    from edge_app.catalog.gaps import described, gaps_in, likely_ties

    likely = likely_ties(index.table, index.tying)
    say(f"{index.table.name}: {len(index.table):,} rows")
    for heading, sources in index.tying.sources_by_column().items():
        tied = f"is compared with {', '.join(sources)}" if sources else "is only carried along"
        offer = shlex.quote(f"{heading}={likely.get(heading)}")
        say(f"  {heading} {tied}" + f". To compare it, add --column {offer}" * (heading in likely))
    say(*described(gaps_in(index.table, index.tying), index.table, index.tying), style="yellow")
    if untied := index.tying.untied_recipes():
        console.print(f"No column fits {', '.join(untied)}: those labels are rejected", style="red")
