"""labelgate demo"""

import threading
import webbrowser
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_app.cli.common import ModelsOption, console, messages, say
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.engines.weights import Weights
    from edge_app.records.writer import Writer


def demo(
    cartons: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many cartons.")
    ] = None,
    cameras: Annotated[
        int, typer.Option(min=1, max=4, help="Two see the sides, and a third the top.")
    ] = 1,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The touchscreen's port.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Do not open a browser.")
    ] = False,
    station: Annotated[
        Path | None, typer.Option(help="Keep the demo's station in this folder.")
    ] = None,
    models: ModelsOption = None,
) -> None:
    """Run the station on a simulated line, and open its touchscreen."""
    from edge_app.cli.line_view import Output, status_bar, stopping_on_signals, summary
    from edge_app.engines.weights import find_weights
    from edge_app.maintenance.background import Maintenance
    from edge_app.maintenance.control import HANDLERS
    from edge_app.plant.forwarding import Forwarding
    from edge_app.records.writer import Writer
    from edge_app.simulator.belt_camera import belt_cameras
    from edge_app.simulator.demo import demo_folder, set_up, simulated_line
    from edge_app.simulator.plc_program import Tracked
    from edge_app.station.run_config import RunConfig
    from edge_app.station.supervisor import Supervisor

    tally: Counter[str] = Counter()

    def on_exit(carton: Tracked) -> None:
        tally.update(left=1, bad=int(bool(carton.is_bad)), escaped=int(carton.has_escaped))
        if tally["left"] == cartons:
            supervisor.request_stop()

    with ExitStack() as parts:
        folder = parts.enter_context(demo_folder(station))
        records = parts.enter_context(Writer(folder))
        weights = find_weights(models, messages.print)
        messages.print("Teaching an English and a Chinese label, from one picture each...")
        config = set_up(folder, records, weights, ends_by_itself=cartons is not None, count=cameras)
        address = _serve_screen(parts, folder, records, weights, port)
        if not no_browser:
            # A text-mode or freshly started browser does not return.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        if console.is_terminal:
            parts.enter_context(status_bar(folder))
        output = parts.enter_context(Output())
        openers = belt_cameras(config.all_cameras, folder)
        run_config = RunConfig(folder, config, weights, openers, output.show, simulated=True)
        first_box = 1000 + records.reader.last_id()
        feed = parts.enter_context(simulated_line(folder, config, first_box, cartons, on_exit))
        supervisor = Supervisor(run_config, records, {**HANDLERS, **feed}, Maintenance, Forwarding)
        parts.enter_context(stopping_on_signals(supervisor.request_stop))
        status = supervisor.run()
    console.print(summary(status.counts))
    console.print(f"The simulated PLC let {tally['escaped']} of {tally['bad']} bad cartons through")


def _serve_screen(
    parts: ExitStack, station: Path, records: "Writer", weights: "Weights", port: int | None
) -> str:
    from edge_app.maintenance.users import create_demo_users
    from edge_app.settings.screen_config import ScreenConfig
    from edge_app.touchscreen.process import serving

    users = create_demo_users(records)

    def serve(config: ScreenConfig) -> str:
        return parts.enter_context(serving(station, config, weights, demo_users=users))

    try:
        address = serve(ScreenConfig() if port is None else ScreenConfig(port=port))
    except UserError:
        if port is not None:
            raise
        address = serve(ScreenConfig(port=0))
    say(f"The touchscreen is at {address}", style="bold")
    console.print("Sign in as " + ", ".join(f"{user.name} (PIN {user.pin})" for user in users))
    return address
