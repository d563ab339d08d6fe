"""labelgate simulate-plc"""

import itertools
import shlex
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_app.cli.common import StationOption, messages, say
from edge_app.errors import UserError, raising

if TYPE_CHECKING:
    from collections.abc import Iterator

    from edge_app.simulator.belt import Parcel
    from edge_app.simulator.plc_program import Tracked


def simulate_plc(
    port: Annotated[
        Path | None, typer.Option(help="The PLC's serial port. Default: a new virtual port.")
    ] = None,
    pictures: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Images to carry past the camera, once."),
    ] = None,
    per_minute: Annotated[float, typer.Option(min=0.1, max=3000, help="Cartons a minute.")] = 30,
    station: StationOption = Path(),
) -> None:
    """Simulate the PLC and the conveyor, on the link that the station's config names."""
    from edge_app.cli.line_view import stopping_on_signals
    from edge_app.plc.port import Port
    from edge_app.plc.transport import PortLost
    from edge_app.settings.config import load_config
    from edge_app.simulator.belt import Belt
    from edge_app.simulator.belt_camera import belt_folder
    from edge_app.simulator.cable import Cable
    from edge_app.simulator.plc import SimulatedPlc
    from edge_app.simulator.plc_program import PlcProgram

    stops: list[bool] = []
    with ExitStack() as parts:
        parts.enter_context(stopping_on_signals(lambda: stops.append(True)))
        config, folder = load_config(station, required=True), belt_folder(station.resolve())
        if config.plc.link == "none":
            raise UserError("The config says `link: none`; choose the link to simulate")
        parcels = _parcels(pictures, len(config.cameras) > 1)
        call = ["labelgate", "run", "--station", str(station)]
        if config.plc.is_serial and port is None:
            cable = parts.enter_context(closing(Cable(folder)))
            port, call = cable.plc_end, [*call, "--plc-port", str(cable.station_end)]
        far_end = config.plc.model_copy(update={"port": str(port)})
        if config.plc.is_serial:
            with raising(UserError, PortLost, "The simulated PLC has no port: {}"):
                Port(far_end).close()
        program = PlcProgram(config.line.deadline_ms / 1000, _report)
        plc = parts.enter_context(closing(SimulatedPlc(far_end, program)))
        belt = Belt(folder, plc, lambda: next(parcels, None), per_minute, config.all_cameras)
        parts.enter_context(closing(belt)).start()
        call += ["--simulated-camera"] if pictures else []
        messages.print(
            f"The PLC is running; Ctrl-C stops it. Start the station with\n  {shlex.join(call)}"
        )
        while not stops:
            time.sleep(0.1)
    for carton in program.on_belt:
        _report(carton)


def _parcels(pictures: Path | None, has_views: bool) -> "Iterator[Parcel]":
    """What the belt carries. With no pictures it only triggers, for a real camera."""
    from edge_app.cameras.carton_folders import carton_folders_in
    from edge_app.reader.images import image_files
    from edge_app.simulator.belt import Parcel

    if pictures is None:
        return itertools.repeat(Parcel(Path()))
    if has_views:
        return map(Parcel, carton_folders_in(pictures))
    if not (files := image_files(pictures)):
        raise UserError(f"{pictures} holds no image files")
    return map(Parcel, files)


def _report(carton: "Tracked") -> None:
    took = (carton.answered_at or 0) - carton.triggered_at
    words = [
        f"carton {carton.id}: {carton.verdict.name.lower()}",
        f"after {1000 * took:.0f} ms" if took > 0 else "",
        carton.disposition.name.lower().replace("_", " ") if carton.disposition else "",
        carton.name,
    ]
    with suppress(OSError):
        say(", ".join(filter(None, words)))
