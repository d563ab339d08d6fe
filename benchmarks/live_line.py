"""What the benchmarks of a running station share: the real `labelgate run`, touchscreen included,
on a simulated belt, with a wired camera and a simulated PLC on Modbus TCP."""

import multiprocessing
import socket
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psutil
import yaml

from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.maintenance.control import submit
from edge_app.reader.models import load_models
from edge_app.settings.config import CONFIG_NAME, load_config
from edge_app.settings.recipes import recipe_names, save_recipe
from edge_app.simulator.belt import Belt
from edge_app.simulator.belt_camera import belt_folder
from edge_app.simulator.labels import teach_layout
from edge_app.simulator.plc import SimulatedPlc
from edge_app.simulator.plc_program import PlcProgram
from edge_app.station.channel import NotRunning, send
from edge_app.station.commands import GetStatus, StartJob

LABELGATE = [sys.executable, "-c", "from edge_app.cli.main import app; app()"]
PLC_SCAN_MS = 2
# getrusage would report the peak of this process, from before the child's exec.
WITH_PEAK = """
import atexit, sys
atexit.register(lambda: print(*[l.split()[1] for l in open('/proc/self/status') if 'VmHWM' in l]))
from edge_app.cli.main import app
app()
"""


def command(station, *arguments):
    """The seconds that it takes, and its own process's peak in MB."""
    call = [sys.executable, "-c", WITH_PEAK, *map(str, arguments), "--station", station]
    started = time.perf_counter()
    done = subprocess.run(call, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    return time.perf_counter() - started, int(done.stdout.split()[-1]) * 1024 / 1e6


def apart(function, *arguments):
    """In a process of its own, so that this one stays small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def teach_layouts(station, layouts):
    """Returns those that the station then has: teaching refuses a few."""
    known = recipe_names(station)
    new = [layout for layout in layouts if layout.name not in known]
    models = load_models(None) if new else None
    for layout in new:
        with suppress(UserError):
            save_recipe(station, teach_layout(layout, models), None)
    return [layout for layout in layouts if layout.name in recipe_names(station)]


class LiveLine(ExitStack):
    """It replaces the station's config. The belt never waits for a station that falls behind."""

    def __init__(self, station: Path, per_minute, deadline_ms, job=None, cameras=(), **settings):
        super().__init__()
        self.station, self.left, self._waiting = station, [], deque()
        self.fetch = build_opener(ProxyHandler({}), HTTPCookieProcessor()).open
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}"
        pitch_ms = 60_000 / per_minute
        wired = {"driver": "basler", "trigger": "hardware"}
        settings |= {"cameras": {n: {**wired} for n in cameras}} if cameras else {"camera": wired}
        settings |= {
            "plc": {"link": "tcp", "poll_ms": 8},
            "line": {
                "deadline_ms": deadline_ms,
                "picture_window_ms": round(min(pitch_ms - PLC_SCAN_MS, deadline_ms)),
                "plc_scan_ms": PLC_SCAN_MS,
                "queue_size": min(32, round(deadline_ms / pitch_ms) + 1),
                "stop_after_rejects": None,
            },
            "screen": {"port": port},
            "export": {"nightly": False},
        }
        (station / CONFIG_NAME).write_text(yaml.safe_dump(settings))
        far_end = load_config(station).plc.model_copy(update={"tcp_port": 0})
        program = PlcProgram(deadline_ms / 1000, self.left.append)
        plc = self.enter_context(closing(SimulatedPlc(far_end, program)))
        settings["plc"]["tcp_port"] = plc.tcp_port
        (station / CONFIG_NAME).write_text(yaml.safe_dump(settings))
        submit(station, StartJob(who="benchmark", job=job or Job(), origin="command_line"))
        self._belt = Belt(
            belt_folder(station),
            plc,
            self._next_parcel,
            per_minute,
            load_config(station).all_cameras,
        )
        self._belt.waits_for_ready = False
        self.enter_context(closing(self._belt)).start()
        self._start()

    def _start(self):
        self._log = self.enter_context((self.station / "run.log").open("w"))
        call = [*LABELGATE, "run", "--simulated-camera", "--station", self.station]
        started = time.monotonic()
        self.process = psutil.Popen(call, stdout=self._log, stderr=subprocess.STDOUT)
        self.callback(self.process.wait)
        self.callback(lambda: self.process.poll() is None and self.process.terminate())
        while not self._is_ready():
            self._wait(0.05, has_hope=time.monotonic() - started < 120)
        self.ready_s = time.monotonic() - started

    def _is_ready(self):
        with suppress(NotRunning):
            return send(self.station, GetStatus()).ready

    def _wait(self, seconds, has_hope=True):
        if self.process.poll() is not None or not has_hope:
            self.close()
            sys.exit(f"The station ended or is not ready; see {self._log.name}")
        time.sleep(seconds)

    def _next_parcel(self):
        return self._waiting.popleft() if self._waiting else None

    def start_job(self, job):
        """With the belt empty, as an operator would."""
        send(self.station, StartJob(who="benchmark", job=job, origin="command_line"))
        while not self._is_ready():
            self._wait(0.05)

    def run(self, parcels, meanwhile=lambda: None):
        """Returns the cartons once they have all left the belt."""
        first = len(self.left)
        self._waiting.extend(parcels)
        while len(self.left) < first + len(parcels):
            self._wait(0.5)
            meanwhile()
        return self.left[first:]

    def processes(self):
        return [self.process, *self.process.children(recursive=True)]


def took_ms(carton):
    """From the trigger until the PLC had the verdict. None if it never did."""
    return carton.answered_at and 1000 * (carton.answered_at - carton.triggered_at)


def resident_mb(processes):
    """By name. In a sum, shared libraries and frames count once for each process that uses them."""
    sizes = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            sizes[process.name()] = sizes.get(process.name(), 0) + process.memory_info().rss / 1e6
    return sizes
