"""The real supervisor, database, files, judge and PLC program in one thread, on a clock of its own.

A restart then costs milliseconds. What stands in: the processes, the wire, and reading a picture.
"""

import time
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import numpy as np

from edge_app.cameras.camera import Frame
from edge_app.inspector import Inspector
from edge_app.label.inspection import not_inspected
from edge_app.label.job import Job
from edge_app.label.reasons import Code
from edge_app.maintenance.control import HANDLERS, submit
from edge_app.plc.registers import StationBlock
from edge_app.plc.transport import Report
from edge_app.records.writer import Writer
from edge_app.settings.config import load_config
from edge_app.simulator.plc_program import PlcProgram
from edge_app.station import capture, plc_side, readers
from edge_app.station.commands import GetStatus
from edge_app.station.open_catalog import OpenCatalog
from edge_app.station.reader_service import Loaded
from edge_app.station.run_config import RunConfig
from edge_app.station.supervisor import Supervisor

TICK_S = 0.05
TRAVEL_S = 0.6


class InlineWorker:
    """It answers at the loop's next turn."""

    health, problem, starts, is_idle = "ok", "", 1, True
    answered_at = property(lambda self: time.monotonic())

    def __init__(self, name, make_service, post, *_):
        self._service, self._post = make_service(), post

    def ask(self, call, timeout_s, then):
        self.is_idle = False
        self._post(partial(self._answer, then, call(self._service)))

    def _answer(self, then, answer):
        self.is_idle = True
        then(answer)

    def ping_if_due(self, now, timeout_s):
        pass

    def close(self):
        pass


class Wire:
    error = None

    def __init__(self, config):
        self.block = StationBlock()

    def start(self, on_report):
        self.report = on_report

    def offer(self, block, *_):
        self.block = block

    def close(self):
        pass


class Bench:
    def __init__(self, station, monkeypatch):
        self.station, self.now = station, 1000.0
        self.plc = PlcProgram(TRAVEL_S, lambda carton: None)
        self.is_linked = self.replies_arrive = True
        self.in_view = None
        """The reading of the carton at the camera."""
        self.faults = {}
        """By camera: "dead", or the reading that it shows in place of the carton's."""
        self._pictured = []
        self.lost_gpu = None
        self._supervisor = None
        self._parts = ExitStack()
        bench = self

        class Reading:
            def __init__(self, *_):
                self.catalog = OpenCatalog()

            def load(self, labels, catalog, **_):
                self.inspector = Inspector(labels, None)
                self.catalog.load(catalog, self.inspector.recipes)
                return Loaded({}, self.catalog.problem, bench.lost_gpu, self.catalog.settled)

            def prepare(self, index):
                pass

            def inspect(self, frames, job, now, **_):
                if self.catalog.problem:
                    return not_inspected(Code.STATION_FAULT, self.catalog.problem)
                seen = {view: [bench.shown_by(frame)] for view, frame in frames.items()}
                return self.inspector.judge(seen, job, now, self.catalog.index)

        def plug_in(config):
            self._wire = Wire(config)
            return self._wire

        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        monkeypatch.setattr(readers, "ReaderService", Reading)
        monkeypatch.setattr(plc_side, "Link", plug_in)
        for module in (capture, readers):
            monkeypatch.setattr(module, "Worker", InlineWorker)

    def _grab(self, camera):
        """A picture is only the number of its reading."""
        self._pictured.append(self.faults.get(camera, self.in_view))
        number = np.full((32, 32), len(self._pictured) - 1, np.uint32)
        image = number.view(np.uint8).reshape(32, 32, 4)
        return Frame(None if self._pictured[-1] == "dead" else image, self.now)

    def shown_by(self, frame):
        return self._pictured[frame.pixels().view(np.uint32)[0, 0, 0]]

    @property
    def is_running(self):
        return self._supervisor is not None

    def start(self, recipe=None):
        """Raises UserError where `labelgate run` would end."""
        config = load_config(self.station)
        cameras = {
            name: partial(SimpleNamespace, grab=partial(self._grab, name))
            for name in config.all_cameras
        }
        idle = SimpleNamespace(step=lambda *_: None)
        run = RunConfig(self.station, config, None, cameras, id, recipe and Job(recipe=recipe))
        with ExitStack() as parts:
            records = parts.enter_context(Writer(self.station))
            supervisor = Supervisor(run, records, HANDLERS, lambda *_: idle)
            supervisor.start(parts)
            self._supervisor, self._parts = supervisor, parts.pop_all()

    def kill(self):
        """Whatever waits in memory is lost."""
        self._supervisor = None
        self._parts.close()

    def send(self, command):
        if self.is_running:
            return self._supervisor.carry_out(command)
        return submit(self.station, command)

    def status(self):
        return self.send(GetStatus())

    def wait(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self.now += TICK_S
            self.plc.scan(self.now)
            if not self.is_running:
                continue
            if self.is_linked:
                self.plc.receive(self._wire.block, self.now)
                if self.replies_arrive:
                    self._wire.report(Report(self.plc.block(), self._wire.block, self.now))
            self._supervisor.turn()
