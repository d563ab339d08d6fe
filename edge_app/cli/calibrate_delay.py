"""labelgate calibrate delay"""

from contextlib import closing
from pathlib import Path

import typer

from edge_app.cli.common import StationOption, console, say
from edge_app.errors import Refusal, UserError

commands = typer.Typer()


@commands.command()
def delay(station: StationOption = Path()) -> None:
    """Measure a USB or network camera's delay. This terminal flashes, and must be in its view."""
    from edge_app.cameras.delay import measure_delays_ms, safe_latency_ms
    from edge_app.cameras.opencv import OpenCvDevice
    from edge_app.settings.config import CONFIG_NAME, load_config

    camera = load_config(station, required=True).camera
    if camera.driver != "opencv":
        raise UserError(f"Only the opencv driver has a delay to measure, and not {camera.driver}")
    if not (console.is_terminal and console.color_system) or console.no_color:
        raise UserError("Run this in a terminal that shows colours: the camera must see it flash")
    every_frame = camera.model_copy(update={"trigger": "motion"})
    with closing(OpenCvDevice(every_frame)) as stream, console.screen() as screen:
        delays_ms = measure_delays_ms(
            stream, lambda is_light: screen.update(style="on white" if is_light else "on black")
        )
    least, most = min(delays_ms), max(delays_ms)
    say(f"{len(delays_ms)} flashes reached the station after {least:.0f} to {most:.0f} ms.")
    if camera.latency_ms is None or camera.latency_ms < most:
        raise Refusal(
            f"Write `latency_ms: {safe_latency_ms(delays_ms)}` under `camera` in "
            f"{station / CONFIG_NAME}. Until then a picture may be older than its trigger"
        )
    say(f"camera.latency_ms is {camera.latency_ms}, which covers that.")
