"""labelgate run"""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_app.cli.any_layout import AnyLayoutOption, DateOrderOption, RequireOption, any_layout_of
from edge_app.cli.catalog import CatalogOption, EncodingOption, TableOption, named_table
from edge_app.cli.common import (
    ModelsOption,
    RecipeOption,
    StationOption,
    console,
    messages,
    parse_pairs,
    warn,
)
from edge_app.cli.views import CountOption, ViewOption, warn_of_unused
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.cameras.camera import Openers
    from edge_app.label.job import Job
    from edge_app.settings.config import Config


def run(
    source: Annotated[
        Path | None, typer.Option(help="A folder of images or a video, in place of the camera.")
    ] = None,
    recipe: RecipeOption = None,
    view: ViewOption = None,
    count: CountOption = 1,
    any_layout: AnyLayoutOption = False,
    require: RequireOption = None,
    date_order: DateOrderOption = None,
    catalog: CatalogOption = None,
    table: TableOption = None,
    encoding: EncodingOption = None,
    no_plc: Annotated[
        bool, typer.Option("--no-plc", help="Record, but do not connect to a PLC.")
    ] = False,
    plc_port: Annotated[
        Path | None, typer.Option(help="The PLC's serial port, in place of the config's.")
    ] = None,
    simulated_camera: Annotated[
        bool,
        typer.Option("--simulated-camera", help="Take the images from `simulate-plc --pictures`."),
    ] = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Run the station: inspect each carton, record it, and signal the PLC."""
    from edge_app.cli.line_view import Output, stopping_on_signals, summary
    from edge_app.engines.weights import find_weights
    from edge_app.label.job import Job
    from edge_app.maintenance.background import Maintenance
    from edge_app.maintenance.control import HANDLERS
    from edge_app.plant.forwarding import Forwarding
    from edge_app.records.writer import Writer
    from edge_app.settings.config import ensure_config, load_config
    from edge_app.station.run_config import RunConfig
    from edge_app.station.supervisor import Supervisor

    with ExitStack() as parts:
        station = station.resolve()
        if wanted := any_layout_of(any_layout, require, date_order, recipe):
            ensure_config(station)  # No teaching has done it.
        asked = Job(
            recipe=recipe, any_layout=wanted, views=parse_pairs("--view", view), count=count
        )
        config = load_config(station, required=True)
        config = _overridden(config, source, asked.views, no_plc, plc_port)
        job = _stand_in(station, config, asked)
        warn_of_unused(config.cameras, asked.views)
        named = named_table(config, catalog, table, encoding)
        records = parts.enter_context(Writer(station))
        weights = find_weights(models or config.models, messages.print)
        if config.screen.enabled and not config.first_camera.finite:
            from edge_app.touchscreen.process import serving

            address = parts.enter_context(serving(station, config.screen, weights))
            messages.print(f"The touchscreen is at {address}")
        with Output() as output:
            cameras = _cameras(config, station, simulated_camera)
            run_config = RunConfig(
                station, config, weights, cameras, output.show, job, catalog=named
            )
            supervisor = Supervisor(run_config, records, HANDLERS, Maintenance, Forwarding)
            with stopping_on_signals(supervisor.request_stop):
                status = supervisor.run()
    console.print(summary(status.counts))
    if run_config.is_replay and status.undelivered:
        messages.print(f"Error: {status.undelivered} verdicts did not reach the PLC", style="red")
        raise typer.Exit(1)


def _stand_in(station: Path, config: "Config", asked: "Job") -> "Job | None":
    """The job that the options give, if they give one."""
    from edge_app.settings.recipes import peek_recipe
    from edge_app.station.jobs import line_job

    if asked.due:
        return line_job([peek_recipe(station, name) for name in asked.recipes], asked, config)
    return asked if asked.recipe or asked.any_layout else None


def _overridden(
    config: "Config", source: Path | None, views: Iterable[str], no_plc: bool, port: Path | None
) -> "Config":
    from edge_app.settings.camera_config import CameraConfig

    cameras, plc, first = config.all_cameras, config.plc, config.first_camera
    if source is not None:
        cameras = dict.fromkeys([*views] or cameras, CameraConfig.replaying(source, first.motion))
        if len(cameras) > 1 and not source.is_dir():
            raise UserError("Several cameras cannot share a video: give a folder of cartons")
    if port is not None:
        plc = plc.model_copy(update={"port": str(port)})
    if no_plc:
        plc = plc.model_copy(update={"link": "none"})
    if plc.link == "none" and source is None and not first.finite:
        if len(cameras) > 1:
            raise UserError(
                "Several cameras need a PLC, whose trigger ties their pictures together"
            )
        if first.trigger == "plc":
            messages.print("With no PLC to trigger the camera, cartons are found by their motion.")
            cameras = dict.fromkeys(cameras, first.model_copy(update={"trigger": "motion"}))
    own = {"camera": cameras[None]} if None in cameras else {"cameras": cameras}
    return config.model_copy(update={**own, "plc": plc})


def _cameras(config: "Config", station: Path, is_simulated: bool) -> "Openers":
    from edge_app.cameras.open import openers
    from edge_app.maintenance.doctor_devices import UNMEASURED, UNMEASURED_REMEDY
    from edge_app.simulator.belt_camera import belt_cameras

    if not is_simulated:
        if any(each.guesses_latency for each in config.all_cameras.values()):
            warn(f"{UNMEASURED}. {UNMEASURED_REMEDY}")
        return openers(config.all_cameras, station)
    if config.first_camera.finite:
        raise UserError("--simulated-camera takes the place of a live camera, not of a source")
    return belt_cameras(config.all_cameras, station)
