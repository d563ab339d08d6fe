"""labelgate trace and labelgate forward."""

from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from edge_app.cli.common import JsonOption, StationOption, console, messages
from edge_app.cli.moments import SinceOption, UntilOption, parse_span
from edge_app.errors import UserError
from edge_app.messages.catalogs import Language

DatabaseOption = Annotated[
    str | None, typer.Option(metavar="URL", help="A plant database other than the config's.")
]


# Spelt out, as the records' own types are slow to import.
VerdictName = Literal["pass", "reject"]
OutcomeName = Literal["passed_exit", "reject_confirmed", "reject_failed", "lost", "late", "unknown"]
ReviewName = Literal["confirmed", "overturned", "wrong_pass", "unreviewed"]


def trace(
    batch: Annotated[str | None, typer.Option(help="As printed, or in the barcode.")] = None,
    serial: Annotated[
        str | None, typer.Option(help="A serial or box number, or a range such as 400..900.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    record: Annotated[str | None, typer.Option(help="A record's number, or a range.")] = None,
    verdict: Annotated[VerdictName | None, typer.Option(help="Show only these.")] = None,
    outcome: Annotated[OutcomeName | None, typer.Option(help="Show only these.")] = None,
    review: Annotated[ReviewName | None, typer.Option(help="Show only these.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the list as CSV and XLSX, with the pictures.")
    ] = None,
    language: Annotated[Language, typer.Option(help="Of the files of --out.")] = "en",
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    json: JsonOption = False,
    plant: Annotated[
        bool, typer.Option("--plant", help="Search all stations, in the plant database.")
    ] = False,
    database: DatabaseOption = None,
    station: StationOption = Path(),
) -> None:
    """Find cartons for a recall, with missing and duplicate serials. Exits 1 if none match."""
    from edge_app.cli import trace_view
    from edge_app.records.question import ask
    from edge_app.records.reader import Reader
    from edge_app.records.search import trace_of
    from edge_app.records.trace import Trace

    with ExitStack() as parts:
        if csv and json:
            raise UserError("Choose one of --csv and --json")
        start, end = parse_span(since, until)
        listed = {"verdict": verdict, "outcome": outcome, "review": review}
        question = ask(batch, serial, record, since=start, before=end, **listed)
        reader = None if plant or database else parts.enter_context(Reader(station))

        def traced() -> Trace:
            if reader:
                return trace_of(reader, question)
            url = database_url(station, database)
            from edge_app.plant.search import plant_trace

            return plant_trace(url, question)

        if out:
            from edge_app.records.export.recall import write_recall

            counts = write_recall(traced(), station if reader else None, out, language).counts
        show = trace_view.as_json if json else trace_view.as_csv if csv else trace_view.as_table
        shown = show(traced())
        if out:
            messages.print(
                f"Wrote {counts['cartons']} cartons to {out}: {counts['uncertain']:d} uncertain, "
                f"{counts['no_picture']:d} with no picture"
            )
        if not shown:
            if "-" in (question.serial or ""):
                messages.print("Write a range with two dots: 400..900")
            raise typer.Exit(1)


def forward(database: DatabaseOption = None, station: StationOption = Path()) -> None:
    """Send new records to the plant database. A running station does this by itself."""
    from edge_app.maintenance.priority import low_priority
    from edge_app.plant.forwarder import Forwarder
    from edge_app.plant.forwarding import to_database

    receiver = partial(to_database, database_url(station, database))
    with closing(Forwarder(station, receiver)) as forwarder, low_priority(station):
        while forwarder.send_some():
            pass
    console.print(f"The plant database has the chain up to link {forwarder.position}")


def database_url(station: Path, given: str | None) -> str:
    from edge_app.plant.forwarding import require_driver
    from edge_app.settings.config import load_config

    url = given or load_config(station).plant_database.url
    if url is None:
        raise UserError("Set plant_database.url in the config, or give --database")
    require_driver()
    return url
