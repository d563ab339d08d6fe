"""A whole simulated line round a real station."""

import multiprocessing
import signal
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path

from edge_app.engines.weights import Weights
from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.reader.models import load_models
from edge_app.records.writer import Writer
from edge_app.settings.camera_config import CameraConfig
from edge_app.settings.config import CONFIG_NAME, Config, LineConfig, load_config
from edge_app.settings.plc_config import PlcConfig
from edge_app.settings.recipes import recipe_names, save_recipe
from edge_app.settings.yaml_file import dump_yaml, write_atomically
from edge_app.simulator.belt import Belt
from edge_app.simulator.belt_camera import belt_folder
from edge_app.simulator.cable import Cable
from edge_app.simulator.feed import FeedCarton, PauseProduction, SetPrinter
from edge_app.simulator.labels import teach_layout
from edge_app.simulator.labels.date_code import DATE_CODE, teach_date_code
from edge_app.simulator.plc import SimulatedPlc
from edge_app.simulator.plc_program import PlcProgram, Tracked
from edge_app.simulator.printer import (
    CAMERAS,
    LAYOUTS,
    MEMORY,
    TOP,
    Printer,
    views_for,
    write_orders,
)
from edge_app.station.command_context import Handlers
from edge_app.station.commands import StartJob
from edge_app.station.jobs import start_job

PER_MINUTE = 60
# Roomy, so that a laptop that is busy with a browser shows verdicts rather than time-outs.
_LINE = LineConfig(deadline_ms=2500, picture_window_ms=850)
_DEMO = "demo"
_MARK = ".labelgate-demo"


@contextmanager
def demo_folder(given: Path | None) -> Iterator[Path]:
    """Never a real station: the demo adds users, recipes and made-up records."""
    if given is None:
        with tempfile.TemporaryDirectory(prefix="labelgate-demo-") as temporary:
            yield Path(temporary)
        return
    try:
        given.mkdir(parents=True, exist_ok=True)
        if any(given.iterdir()) and not (given / _MARK).exists():
            raise UserError(f"{given} was not made by the demo; name a new or empty folder")
        if (given / CONFIG_NAME).exists() and not _is_simulated(load_config(given)):
            raise UserError(f"{given} has been given a real camera or PLC; name another folder")
        (given / _MARK).touch()
    except OSError as error:
        raise UserError(f"{given} cannot hold the demo: {error.strerror}") from None
    yield given.resolve()


def _is_simulated(config: Config) -> bool:
    is_on_belt = Path(config.plc.port).parent.name == belt_folder(Path()).name
    are_unset = all(each == CameraConfig() for each in config.all_cameras.values())
    return is_on_belt and config.plc.link == PlcConfig().link and are_unset


def set_up(
    station: Path, records: Writer, weights: Weights, ends_by_itself: bool, count: int = 1
) -> Config:
    """Teach the demo's labels from one picture each, and start a job that accepts them all.

    What is already there from an earlier demo stays: recipes, orders, config and a user's job.
    """
    cameras = {name: CameraConfig() for name in CAMERAS[:count] if count > 1}
    plc = PlcConfig(port=str(belt_folder(station) / "station_end"), timeout_ms=400)
    if not (station / CONFIG_NAME).exists():
        # On the CPU: a GPU's engines would be compiled into a folder that is thrown away.
        config = Config(name="demo", backend="onnxruntime", cameras=cameras, plc=plc, line=_LINE)
        write_atomically(station / CONFIG_NAME, dump_yaml(config).encode())
    config = load_config(station)
    if config.cameras != cameras:
        raise UserError(f"{station} holds a demo with --cameras {len(config.all_cameras)}")
    # In a process of its own, so that the supervisor does not keep the models' memory.
    spawn, ctrl_c_is_ours = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(1, spawn, signal.signal, ctrl_c_is_ours) as teacher:
        teacher.submit(_teach, station, weights, TOP in cameras).result()
    if not (station / "orders.csv").exists():
        write_orders(station, cameras)
    active = records.reader.active_job()
    if active is None or active.who == _DEMO:
        views = views_for(next(iter(LAYOUTS)), cameras)
        job = Job(views=views, expected={"production_date": str(date.today())})
        start_job(station, records, StartJob(who=_DEMO, job=job, origin="command_line"))
        (station / MEMORY).unlink(missing_ok=True)
    # With nobody there to reset a stop, a counted run would never end.
    line = config.line.model_copy(update={"stop_after_rejects": None} if ends_by_itself else {})
    return config.model_copy(update={"plc": plc, "line": line})


def _teach(station: Path, weights: Weights, has_top: bool) -> None:
    models = load_models(weights)
    if has_top and DATE_CODE not in recipe_names(station):
        save_recipe(station, teach_date_code(models), None)
    for name in sorted(LAYOUTS.keys() - set(recipe_names(station))):
        taught = teach_layout(LAYOUTS[name], models)
        recipe = taught.recipe.model_copy(update={"name": name})
        save_recipe(station, replace(taught, recipe=recipe), None)


@contextmanager
def simulated_line(
    station: Path,
    config: Config,
    first_box: int,
    cartons: int | None,
    on_exit: Callable[[Tracked], None],
) -> Iterator[Handlers]:
    """Yields the handlers of the commands that only a simulated line knows."""
    folder = belt_folder(station)
    printer = Printer(station, folder, first_box, cartons, config.all_cameras)

    with ExitStack() as parts:
        cable = parts.enter_context(closing(Cable(folder)))
        program = PlcProgram(config.line.deadline_ms / 1000, on_exit)
        far_end = config.plc.model_copy(update={"port": str(cable.plc_end)})
        plc = parts.enter_context(closing(SimulatedPlc(far_end, program)))
        belt = Belt(folder, plc, printer.next_parcel, PER_MINUTE, config.all_cameras)
        parts.enter_context(closing(belt)).start()
        yield {
            FeedCarton: lambda _, command: printer.ask_for(command.defect),
            PauseProduction: lambda _, command: printer.pause(command.is_paused),
            SetPrinter: lambda _, command: printer.load(command.job),
        }
