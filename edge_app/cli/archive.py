"""labelgate backup, restore and hold."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import StationOption, console, group, say, who
from edge_app.cli.moments import SinceOption, UntilOption, parse_span
from edge_app.errors import UserError

hold = group("hold", "Protect pictures from automatic deletion.")

WhyOption = Annotated[str, typer.Option(help="The reason, for the audit trail.")]


def backup(
    out: Annotated[Path, typer.Option(help="A .zip file, or a folder for a dated one.")],
    pictures: Annotated[bool, typer.Option("--pictures", help="Add the kept pictures.")] = False,
    despite_damage: Annotated[
        bool, typer.Option("--despite-damage", help="Back up even if `verify` finds errors.")
    ] = False,
    station: StationOption = Path(),
) -> None:
    """Save records, recipes, calibration and config in one file, also while the line runs."""
    from edge_app.maintenance.priority import low_priority
    from edge_app.records.backup import back_up

    if out.suffix.lower() != ".zip":
        out /= f"labelgate-{station.resolve().name}-{datetime.now():%Y%m%d-%H%M%S}.zip"
    with low_priority(station):
        left_out = back_up(station, out, pictures, despite_damage)
    say(f"Wrote {out}")
    for each in left_out:
        say(f"It does not hold {each}", style="yellow")
    if out.stat().st_dev == station.stat().st_dev:
        console.print("That is the station's own disk: copy the file to another one")


def restore(
    archive: Annotated[Path, typer.Argument(help="A file from `labelgate backup`.")],
    station: StationOption = Path(),
) -> None:
    """Check a backup, and restore it into a new or empty folder."""
    from edge_app.records import backup as backups

    findings = backups.restore(archive, station, who())
    if findings.problems:
        damage = f"Restored {station}, but its records are not whole: {findings.problems[0]}"
        say(damage, style="red")
    else:
        say(f"Restored {station}, with {findings.records} verified records")
    say("No token is restored. Give each program that had one a new one: labelgate tokens add")


@hold.command()
def add(
    why: WhyOption,
    batch: Annotated[str | None, typer.Option(help="This batch.")] = None,
    serial: Annotated[str | None, typer.Option(help="This serial.")] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    station: StationOption = Path(),
) -> None:
    """Protect the pictures of matching cartons, future ones too. With no option: all."""
    from edge_app.maintenance.archive_commands import PlaceHold
    from edge_app.maintenance.control import submit
    from edge_app.records.queries import Filter
    from edge_app.records.reader import Reader
    from edge_app.records.retention import covered

    with Reader(station) as reader:
        start, end = parse_span(since, until)
        matching = Filter(made_as=batch, serial=serial, since=start, before=end)
        placed = submit(station, PlaceHold(who=who(), why=given_reason(why), matching=matching))
        count = sum(map(len, covered(reader, matching)))
        console.print(f"Hold {placed.hold_id} covers {count} cartons so far")


@hold.command()
def release(
    number: Annotated[int, typer.Argument(help="As `hold list` shows it.")],
    why: WhyOption,
    station: StationOption = Path(),
) -> None:
    """End a hold, so that its pictures may be deleted again."""
    from edge_app.maintenance.archive_commands import ReleaseHold
    from edge_app.maintenance.control import submit

    submit(station, ReleaseHold(who=who(), why=given_reason(why), hold_id=number))
    console.print(f"Hold {number} is released")


@hold.command("list")
def list_holds(station: StationOption = Path()) -> None:
    """Show the active holds."""
    from edge_app.records.reader import Reader
    from edge_app.records.retention import active_holds

    with Reader(station) as reader, reader.reading() as connection:
        holds = active_holds(connection)
    for each in holds:
        terms = each.matching.model_dump(exclude_none=True).items()
        given = ", ".join(f"{name.replace('made_as', 'batch')} {value}" for name, value in terms)
        placed = f"{each.who}, {each.time:%Y-%m-%d %H:%M}: {each.why}"
        say(f"Hold {each.id}: {given or 'everything'}. {placed}")
    if not holds:
        console.print("Nothing is on hold")


def given_reason(why: str) -> str:
    if not why.strip():
        raise UserError("Give a reason with --why")
    return why[:500]
