"""labelgate run"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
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
    warn,
)
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.cameras.camera import Camera
    from edge_app.settings.config import Config


def run(
    source: Annotated[
        Path | None, typer.Option(help="A folder of images or a video, in place of the camera.")
    ] = None,
    recipe: RecipeOption = None,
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
        config = _overridden(load_config(station, required=True), source, no_plc, plc_port)
        named = named_table(config, catalog, table, encoding)
        records = parts.enter_context(Writer(station))
        weights = find_weights(models or config.models, messages.print)
        if config.screen.enabled and not config.camera.finite:
            from edge_app.touchscreen.process import serving

            address = parts.enter_context(serving(station, config.screen, weights))
            messages.print(f"The touchscreen is at {address}")
        with Output() as output:
            camera = _camera(config, station, simulated_camera)
            run_config = RunConfig(
                station,
                config,
                weights,
                camera,
                output.show,
                recipe,
                catalog=named,
                any_layout=wanted,
            )
            supervisor = Supervisor(run_config, records, HANDLERS, Maintenance, Forwarding)
            with stopping_on_signals(supervisor.request_stop):
                status = supervisor.run()
    console.print(summary(status.counts))
    if run_config.is_replay and status.undelivered:
        messages.print(f"Error: {status.undelivered} verdicts did not reach the PLC", style="red")
        raise typer.Exit(1)


def _overridden(config: "Config", source: Path | None, no_plc: bool, port: Path | None) -> "Config":
    from edge_app.settings.camera_config import CameraConfig

    camera, plc = config.camera, config.plc
    if source is not None:
        camera = CameraConfig.replaying(source, camera.motion)
    if port is not None:
        plc = plc.model_copy(update={"port": str(port)})
    if no_plc:
        plc = plc.model_copy(update={"link": "none"})
    if plc.link == "none" and camera.trigger == "plc" and not camera.finite:
        messages.print("With no PLC to trigger the camera, cartons are found by their motion.")
        camera = camera.model_copy(update={"trigger": "motion"})
    return config.model_copy(update={"camera": camera, "plc": plc})


def _camera(config: "Config", station: Path, is_simulated: bool) -> Callable[[], "Camera"]:
    from edge_app.cameras.open import open_camera
    from edge_app.maintenance.doctor_devices import UNMEASURED, UNMEASURED_REMEDY
    from edge_app.simulator.belt_camera import BeltCamera, belt_folder

    if not is_simulated:
        if config.camera.guesses_latency:
            warn(f"{UNMEASURED}. {UNMEASURED_REMEDY}")
        return partial(open_camera, config.camera, station)
    if config.camera.finite:
        raise UserError("--simulated-camera takes the place of a live camera, not of a source")
    return partial(BeltCamera, belt_folder(station), config.camera.trigger != "plc")
