"""labelgate export and labelgate verify."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import StationOption, console, say
from edge_app.cli.moments import SinceOption, UntilOption, parse_span
from edge_app.errors import UserError


def export(
    out: Annotated[Path | None, typer.Option(help="The folder to write to.")] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Include the stored pictures.")
    ] = False,
    new: Annotated[
        bool, typer.Option("--new", help="Export all new records now, as the nightly export does.")
    ] = False,
    station: StationOption = Path(),
) -> None:
    """Write the records as CSV, XLSX and EPCIS, with a summary and a manifest."""
    from edge_app.maintenance.priority import low_priority

    with low_priority(station):
        from edge_app.records.export import delivery
        from edge_app.records.queries import Filter
        from edge_app.records.reader import Reader
        from edge_app.settings.config import load_config

        config = load_config(station)
        if new:
            from edge_app.maintenance.control import submit
            from edge_app.maintenance.nightly_export import export_and_purge

            if out or since or until or pictures:
                raise UserError("--new takes its folder and its range from the nightly export")
            out, now = config.export.target(station), datetime.now().astimezone()
            written = export_and_purge(station, config.export, config.pictures, now, submit)
        elif out is None:
            raise UserError("Name a folder with --out, or do the nightly export with --new")
        else:
            start, end = parse_span(since, until)
            settings = config.export.model_copy(update={"with_pictures": pictures})
            with Reader(station) as reader:
                written = [delivery.export(reader, out, Filter(since=start, before=end), settings)]
    for manifest in written:
        files = out / f"{Path(manifest.files[0].name).stem}.*"
        say(f"Wrote {manifest.records} records to {files}")
        if manifest.pictures_missing:
            console.print(f"{manifest.pictures_missing} pictures are no longer on the station")


def verify(
    manifest: Annotated[
        list[Path] | None,
        typer.Option(help="Also compare with an export's manifest, or a folder of them."),
    ] = None,
    pictures: Annotated[bool, typer.Option(help="Check each stored picture's hash.")] = True,
    station: StationOption = Path(),
) -> None:
    """Check that no record has been edited, removed or reordered. Exits 1 if one has."""
    from edge_app.maintenance.priority import low_priority
    from edge_app.records import verify as verifying
    from edge_app.records.database import Damaged
    from edge_app.records.export.manifest import manifests_in
    from edge_app.records.reader import Reader

    with low_priority(station):
        manifests = [path for given in manifest or [] for path in manifests_in(given)]
        try:
            with Reader(station) as reader:
                findings = verifying.verify(reader, manifests, pictures)
                head = None if findings.problems else reader.mark()
        except Damaged as damage:
            findings, head = verifying.Findings(0, [str(damage)]), None
    say(*findings.problems, style="red")
    if head is None:
        raise typer.Exit(1)
    console.print(f"The records are whole: {findings.records} cartons, none missing.")
    say(f"The head of the chain is link {head.position}, {head.hash}")
    if not manifests:
        console.print("To rule out a cut-off or rewritten chain too, add --manifest.")
