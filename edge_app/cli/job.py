"""labelgate job, and labelgate line: a station's controls without the touchscreen."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_app.cli.any_layout import AnyLayoutOption, DateOrderOption, RequireOption, any_layout_of
from edge_app.cli.archive import WhyOption, given_reason
from edge_app.cli.catalog import station_shelf
from edge_app.cli.common import (
    JsonOption,
    ModelsOption,
    StationOption,
    console,
    group,
    parse_pairs,
    printable,
    say,
    warn,
    who,
)
from edge_app.cli.views import CountOption, ViewOption, warn_of_unused
from edge_app.errors import ConsentNeeded, UserError

if TYPE_CHECKING:
    from edge_app.label.job import Job
    from edge_app.station.quality.unchecked import Texts

UncheckedOption = Annotated[bool, typer.Option("--yes", help="Accept text that nothing checks.")]

job = group("job", "Start, change, end and show the job.")
line = group("line", "Show the status, reset a stop, and acknowledge alarms.")


@job.command()
def start(
    recipe: Annotated[
        str | None, typer.Argument(help="Default: accept every taught label.")
    ] = None,
    expect: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="A value every label must show.")
    ] = None,
    view: ViewOption = None,
    count: CountOption = 1,
    any_layout: AnyLayoutOption = False,
    require: RequireOption = None,
    date_order: DateOrderOption = None,
    order: Annotated[str | None, typer.Option(help="The production order's number.")] = None,
    yes: UncheckedOption = False,
    why: WhyOption = "",
    station: StationOption = Path(),
) -> None:
    """Start a job, and end the current one. A stopped station loads it at its next start."""
    from edge_app.label.job import Job
    from edge_app.maintenance.control import submit
    from edge_app.settings.config import ensure_config, load_config
    from edge_app.station.commands import StartJob

    untaught = any_layout_of(any_layout, require, date_order, recipe)
    # No teaching makes this station. Any other folder may be a mistyped one.
    if untaught and station.is_dir() and not any(station.iterdir()):
        ensure_config(station)
    views, expected = parse_pairs("--view", view), parse_pairs("--expect", expect)
    wanted = Job(recipe=recipe, any_layout=untaught, views=views, count=count, expected=expected)
    texts = _left_open(station, wanted)
    _need_yes(texts, yes)
    command = StartJob(
        who=who(), why=why, job=wanted, order=order, origin="command_line", unchecked=texts
    )
    submit(station, command)
    warn_of_unused(load_config(station).cameras, views)
    show(station)


@job.command()
def accept(
    yes: UncheckedOption = False, why: WhyOption = "", station: StationOption = Path()
) -> None:
    """Let the running job go on with text that neither it nor the catalog gives."""
    from edge_app.station.channel import send
    from edge_app.station.commands import GetStatus
    from edge_app.station.quality.commands import AcceptUnchecked

    now = send(station, GetStatus())
    if not now.unchecked:
        raise UserError("No unchecked text waits to be accepted")
    _need_yes(now.unchecked, yes)
    send(station, AcceptUnchecked(who=who(), why=why, job_id=now.job_id, texts=now.unchecked))


def _need_yes(texts: "Texts", yes: bool) -> None:
    from edge_app.station.quality.unchecked import described

    if texts and not yes:
        raise ConsentNeeded([described(texts)])
    if texts:
        warn(described(texts))


def _left_open(station: Path, wanted: "Job") -> "Texts":
    from edge_app.catalog.editions import in_force
    from edge_app.catalog.gaps import settled
    from edge_app.settings.recipes import peek_recipe, recipe_names
    from edge_app.station.quality.unchecked import open_texts

    names = [] if wanted.any_layout else recipe_names(station)
    recipes = [peek_recipe(station, name) for name in names if wanted.admits(name)]
    if not open_texts(wanted, recipes, {}, {}):  # A large table takes seconds to open.
        return {}
    index, edition = station_shelf(station).current(warn), in_force(station)
    accepted = edition.unchecked if edition else ()
    by_catalog = settled(index.table, index.tying, accepted) if index else {}
    return open_texts(wanted, recipes, by_catalog, {})


@job.command()
def end(why: WhyOption = "", station: StationOption = Path()) -> None:
    """End the job. The station is not ready until the next one starts."""
    from edge_app.maintenance.control import submit
    from edge_app.station.commands import EndJob

    submit(station, EndJob(who=who(), why=why))
    console.print("The job has ended")


@job.command()
def show(station: StationOption = Path()) -> None:
    """Show the current job."""
    from edge_app.learning.stored import records_of

    with records_of(station) as reader:
        active = reader.active_job() if reader else None
    if active is None:
        console.print("No job is running")
        return
    order = f", order {active.order}" if active.order else ""
    started = f"started by {active.who} at {active.time.astimezone():%Y-%m-%d %H:%M}"
    recipe = active.job.recipe or "any taught label"
    if active.job.any_layout:
        recipe = f"any layout with {', '.join(active.job.any_layout.require)}"
    if views := active.job.views:
        recipe = " ".join(f"{view}={','.join(names)}" for view, names in views.items())
    packs = f", {active.job.count} in view" if active.job.count > 1 else ""
    say(f"Job {active.id}: {recipe}{packs}{order}, {started}")
    for name, value in active.job.expected.items():
        say(f"  {name} = {value}")


@line.command()
def status(json: JsonOption = False, station: StationOption = Path()) -> None:
    """Show the state, the counts and the alarms."""
    from edge_app.cli.line_view import summary
    from edge_app.station.channel import send
    from edge_app.station.commands import GetStatus

    now = send(station, GetStatus())
    if json:
        print(now.model_dump_json())
        return
    console.print(printable(f"Not ready. {now.hold.message}") if now.hold else now.state.title())
    console.print(summary(now.counts))
    for alarm in now.alarms:
        state = "active" if alarm.active else "over"
        say(f"Alarm {alarm.code} ({state}): {alarm.message}")


@line.command()
def reset_stop(why: WhyOption, station: StationOption = Path()) -> None:
    """Reset a latched stop, after its cause is removed."""
    from edge_app.station.channel import send
    from edge_app.station.commands import ResetStop

    send(station, ResetStop(who=who(), why=given_reason(why)))
    console.print("The stop is reset")


@line.command()
def acknowledge(station: StationOption = Path()) -> None:
    """Acknowledge every alarm."""
    from edge_app.station.channel import send
    from edge_app.station.commands import AcknowledgeAlarm, GetStatus

    for alarm in send(station, GetStatus()).alarms:
        if not alarm.acknowledged:
            send(station, AcknowledgeAlarm(who=who(), code=alarm.code))
            say(f"Acknowledged: {alarm.message}")


@line.command()
def confirm_clock(why: WhyOption = "", station: StationOption = Path()) -> None:
    """Confirm that the clock is correct after it jumped, so that date checks can pass."""
    from edge_app.maintenance.control import submit
    from edge_app.station.commands import ConfirmClock

    submit(station, ConfirmClock(who=who(), why=why))
    console.print("The clock is trusted again")


@line.command()
def accept_lost_records(why: WhyOption, station: StationOption = Path()) -> None:
    """Continue after records.db was lost, damaged or replaced by an older copy."""
    from edge_app.records.recovery import accept_loss

    count = accept_loss(station, who(), given_reason(why))
    console.print(f"The station goes on from {count} records. Start a job before it runs")


@line.command()
def reload(
    why: WhyOption = "",
    yes: Annotated[bool, typer.Option("--yes", help="Accept an edit that checks less.")] = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Test edited recipes on stored cartons, then load them into the running station."""
    from edge_app.cli.approval import approve_edits
    from edge_app.station.channel import send
    from edge_app.station.commands import GetStatus, ReloadRecipes

    send(station, GetStatus())
    approve_edits(station, [], models, why, yes)
    send(station, ReloadRecipes(who=who(), why=why))
    console.print("The recipes are reloaded")
