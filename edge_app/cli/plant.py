"""labelgate plant, and the commands by which lines share recipes."""

from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.approval import YesOption, approve
from edge_app.cli.archive import WhyOption
from edge_app.cli.common import ModelsOption, StationOption, messages, say, station_models, who
from edge_app.cli.recipes import NameArgument, commands
from edge_app.cli.trace import DatabaseOption, database_url
from edge_app.errors import UserError


def plant(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on, in place of screen.host.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8800,
    database: DatabaseOption = None,
    station: StationOption = Path(),
) -> None:
    """Serve one page for all the lines of a plant database. This folder's users may sign in."""
    url = database_url(station, database)
    from edge_app.learning.stored import records_of
    from edge_app.plant.database import visiting
    from edge_app.plant.page import create_plant_app
    from edge_app.plant.summaries import bring_up_to_date
    from edge_app.settings.config import load_config
    from edge_app.touchscreen.process import listening, web_server
    from edge_app.touchscreen.setup import Setup

    with records_of(station) as reader:
        if not (reader and any(user.is_active for user in reader.users())):
            raise UserError(
                "Nobody could sign in. First run: labelgate users add NAME --role quality"
            )
    screen = load_config(station).screen
    screen = screen.model_copy(update={"host": _address(host or screen.host), "port": port})
    setup = Setup(station.resolve(), screen)
    with listening(setup, "--host or --port") as (listener, address):
        with visiting(url) as connection, messages.status("Bringing the database up to date"):
            bring_up_to_date(connection)
        server = web_server(setup, create_plant_app(setup, url))
        messages.print(f"The plant's page is at {address}")
        server.run([listener])


def _address(host: str) -> str:
    from edge_app.settings.screen_config import ScreenConfig

    try:
        return ScreenConfig(host=host).host
    except ValueError:
        raise UserError("--host: write an IP address, such as 127.0.0.1 or 0.0.0.0") from None


@commands.command()
def publish(
    name: NameArgument,
    why: WhyOption = "",
    database: DatabaseOption = None,
    station: StationOption = Path(),
) -> None:
    """Offer the version in service to the other lines of the plant database."""
    url = database_url(station, database)
    from edge_app.approval.commands import NotePublished
    from edge_app.approval.into_service import in_service
    from edge_app.learning.stored import records_of
    from edge_app.maintenance.control import submit
    from edge_app.plant import recipes
    from edge_app.settings.config import load_config
    from edge_app.settings.recipes import peek_recipe

    peek_recipe(station, name)
    with records_of(station) as reader:
        label, has_records = in_service(station, name, reader), reader is not None
    if label is None or label.recipe.awaits_upgrade:
        raise UserError(f"{name} has no version in service that another line could run")
    version, by = label.recipe.version, (load_config(station).name, who(), why)
    number = recipes.publish(url, station, name, version, by)
    if has_records:
        note = NotePublished(who=who(), why=why, name=name, version=version, published=number)
        submit(station, note)
    say(f"Version {version} of {name} is published as number {number}.")
    say(f"On each other line: labelgate recipes take {name}")


@commands.command()
def take(
    name: Annotated[str, typer.Argument(help="As it was published.")],
    number: Annotated[int | None, typer.Argument(min=1, help="By default, the newest.")] = None,
    why: WhyOption = "",
    yes: YesOption = False,
    database: DatabaseOption = None,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Prove and replay a recipe that another line has published, and put it into service here."""
    url = database_url(station, database)
    from edge_app.plant.recipes import note_taken, offered
    from edge_app.settings.config import require_station

    require_station(station)
    with offered(url, name, number) as offer:
        source = f"Published as number {offer.version} on {offer.station} by {offer.who}"
        say(". ".join(filter(None, [source, offer.why])))
        reason = ". ".join(filter(None, [source, why]))
        version = approve(
            station, offer.label, "restored", station_models(station, models), reason, yes
        )
        say(f"{name} is in service as version {version}")
        note_taken(url, station, offer, version)
