"""The real `labelgate run`, in its own process, on a simulated line whose parts can be broken."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import psutil
import yaml

from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.maintenance.control import submit
from edge_app.plc.registers import CommandStatus, Disposition, StationBit, Verdict
from edge_app.reader.images import load_image, save_image
from edge_app.reader.template import Template
from edge_app.records.reader import Reader
from edge_app.records.verify import verify
from edge_app.settings.config import CONFIG_NAME, load_config
from edge_app.settings.recipes import save_recipe
from edge_app.simulator.belt import Belt, Parcel
from edge_app.simulator.belt_camera import belt_folder
from edge_app.simulator.cable import Cable
from edge_app.simulator.labels import Defect, make_layout, render_carton, teach_layout
from edge_app.simulator.labels.date_code import render_date_code, teach_date_code
from edge_app.simulator.plc import SimulatedPlc
from edge_app.simulator.plc_program import PlcProgram
from edge_app.simulator.printer import views_for
from edge_app.station.channel import send
from edge_app.station.commands import GetStatus, StartJob
from tests.plc.network import NetworkCable, free_port, trust_simulated_plc
from tests.records.cartons import records_of

LABELGATE = [sys.executable, "-c", "from edge_app.cli.main import app; app()"]
LINK = os.environ.get("LABELGATE_TEST_LINK", "rtu_master")
"""For every test that names none."""
HAS_VIEWS = os.environ.get("LABELGATE_TEST_VIEWS") == "1"
"""Whether every test that says nothing of its cameras has three."""
DAY = date(2026, 3, 9)
BATCH = "K42-1187"
PER_MINUTE = 180
READY_WITHIN_S = 10


def slowness():
    """Time limits hold for an idle machine, and stretch with its load."""
    return max(1, os.getloadavg()[0] / os.cpu_count())


def wait_until(condition, what, within_s=60):
    started = time.monotonic()
    while not (result := condition()):
        assert time.monotonic() - started < within_s * slowness(), f"waited in vain for {what}"
        time.sleep(0.02)
    return result


@dataclass
class Stock:
    """A taught station to copy, and cartons of which every third is bad."""

    station: Path
    recipe: str
    parcels: list[Parcel]
    box_numbers: dict[str, str]

    @classmethod
    def make(cls, folder, models):
        layout = make_layout(1, "thermal", "en")
        taught = teach_layout(layout, models)
        # The pictures go round and round, which must not make them duplicates.
        recipe = taught.recipe.model_copy(update={"serials": ()})
        save_recipe(folder / "station", type(taught)(recipe, taught.reference), None)
        stock = cls(folder / "station", recipe.name, [], {})
        (folder / "pictures").mkdir()
        template, seeds = Template(taught), iter(range(16))
        for number in range(12):
            defect = Defect.BARCODE_MISMATCH if number % 3 == 2 else None
            path = folder / "pictures" / f"{number}.jpg"
            # These tests are about the station, so a picture that the reader doubts is passed over.
            for seed in seeds:
                carton = render_carton(layout, seed, defect, batch=BATCH, day=DAY)
                save_image(path, carton.frame)
                if Inspector([template], models).inspect(load_image(path)).kind == (
                    defect and "wrong"
                ):
                    break
            else:
                raise AssertionError("the reader doubts too many plain cartons")
            stock.parcels.append(Parcel(path, is_bad=defect is not None))
            stock.box_numbers[path.name] = carton.fields["box_number"]
        return stock

    def with_views(self, folder, models):
        """The label on two sides, and a date on top. A bad carton has one bad side."""
        shutil.copytree(self.station, folder / "station")
        save_recipe(folder / "station", teach_date_code(models), None)
        stock = Stock(folder / "station", self.recipe, [], {})
        for number, parcel in enumerate(self.parcels):
            carton, sides = folder / str(number), [parcel.picture] * 2
            if parcel.is_bad:
                # Not the last carton's label: with no serials here, a camera that is a frame
                # behind would then show that very carton again.
                sides[number % 2] = self.parcels[number - 2].picture
            carton.mkdir()
            save_image(carton / "top.jpg", render_date_code(DAY, number))
            for side, picture in zip(("left", "right"), sides, strict=True):
                shutil.copy(picture, carton / f"{side}.jpg")
            stock.parcels.append(Parcel(carton, parcel.is_bad))
            stock.box_numbers[carton.name] = self.box_numbers[parcel.picture.name]
        return stock

    @property
    def views(self):
        has_views = self.parcels[0].picture.is_dir()
        return views_for(self.recipe, ("left", "right", "top") * has_views)

    def copy_to(self, folder, **sections):
        shutil.copytree(self.station, folder)
        (folder / CONFIG_NAME).write_text(yaml.safe_dump(sections))
        return folder


class BadCable(Cable):
    """`fault(cable, data, source, target)` takes the place of sound wire while it is set."""

    fault = None

    def carry(self, data, source, target):
        if fault := self.fault:
            fault(self, data, source, target)
        else:
            self.put(data, target)


class Rig:
    def __init__(self, stock, folder, link=LINK, last_id=0, line=None, **sections):
        self.stock, self.parts = stock, ExitStack()
        self.left = []
        self.fed = []
        self.misled = set()
        """The cartons in whose place a camera was made to show another."""
        self.to_feed = 0
        self.parcels = itertools.cycle(stock.parcels)
        self.process = None
        scale = min(slowness(), 4) * (2 if stock.views else 1)
        self.pitch_s = scale * 60 / PER_MINUTE
        line = {
            "deadline_ms": round(900 * scale),
            "picture_window_ms": round(850 * self.pitch_s),
            "hang_timeout_s": 1.5 * scale,
            **(line or {}),
        }
        if stock.views:
            # One is wired to its own photo-eye, and one is more than a carton further on.
            wired, usual = {"driver": "basler", "trigger": "hardware"}, sections.pop("camera", {})
            further = usual | {"delay_ms": round(1200 * self.pitch_s)}
            sections["cameras"] = {"left": usual, "right": wired, "top": further}
            line["deadline_ms"] += further["delay_ms"]
        plc = {"link": link, "data_block": 7, **sections.get("plc", {})}
        sections |= {"line": line, "plc": plc, "screen": {"enabled": False}}
        self.station = stock.copy_to(folder / "station", **sections)
        program = PlcProgram(line["deadline_ms"] / 1000, self.left.append, last_id)
        plc |= self._wire(folder, load_config(self.station).plc, program)
        (self.station / CONFIG_NAME).write_text(yaml.safe_dump(sections))
        cameras = load_config(self.station).all_cameras
        self.belt = Belt(
            belt_folder(self.station), self.plc, self._supply, 60 / self.pitch_s, cameras
        )
        self.belt.waits_for_ready = False
        self.parts.enter_context(closing(self.belt)).start()
        self.parts.callback(self.kill)
        kind = {"views": stock.views} if stock.views else {"recipe": stock.recipe}
        job = Job(**kind, expected={"batch": BATCH})
        submit(self.station, StartJob(who="test", job=job, origin="command_line"))

    def _wire(self, folder, config, program):
        """Starts the PLC at the far end of a cable. Returns the station's settings for its end."""

        def start(part):
            return self.parts.enter_context(closing(part))

        def start_plc(**far_end):
            self.plc = start(SimulatedPlc(config.model_copy(update=far_end), program))

        if config.is_serial:
            self.cable = start(BadCable(folder / "cable"))
            start_plc(port=str(self.cable.plc_end))
            return {"port": str(self.cable.station_end)}
        if config.link == "opcua":
            own_port = free_port()
            self.cable = start(NetworkCable(own_port))
            trust_simulated_plc(config)
            start_plc(tcp_port=self.cable.port)
            return {"tcp_port": own_port}
        start_plc(tcp_port=0)
        self.cable = start(NetworkCable(self.plc.tcp_port))
        return {"tcp_port": self.cable.port}

    def _supply(self):
        if self.to_feed <= 0:
            return None
        self.to_feed -= 1
        self.fed.append(next(self.parcels))
        return self.fed[-1]

    def start(self, *options):
        call = [*LABELGATE, "run", "--station", self.station, *(options or ["--simulated-camera"])]
        self.process = subprocess.Popen(call, start_new_session=True)

    def kill(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def workers(self, name):
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if child.name().startswith(f"lg-{name}") else []
        return found

    def worker(self, name):
        return self.workers(name)[0]

    def send(self, command):
        return send(self.station, command)

    def status(self):
        return self.send(GetStatus())

    def alarms(self):
        return {alarm.code for alarm in self.status().alarms}

    def seen(self):
        """The station's block, as the PLC last received it."""
        with self.plc.program() as program:
            return program.station

    def signals(self, bit):
        return bool(self.seen().bits & bit)

    def is_ready(self):
        with self.plc.program() as program:
            return program.sees_ready(time.monotonic())

    def wait_for_ready(self, within_s=60):
        """By a heartbeat that is newer than this call, so that an old Ready does not count."""
        before = self.seen().heartbeat
        wait_until(lambda: self.is_ready() and self.seen().heartbeat != before, "Ready", within_s)

    def command(self, command, argument=0, expected=None):
        with self.plc.program() as program:
            sequence = program.command(command, argument, expected)

        def outcome():
            seen = self.seen()
            is_over = seen.command_sequence == sequence and seen.command_status > CommandStatus.BUSY
            return is_over and CommandStatus(seen.command_status)

        return wait_until(outcome, "the command's status")

    def feed(self, count):
        """Returns those cartons once they have left the belt."""
        first, self.to_feed = len(self.fed), count
        wait_until(lambda: len(self.left) >= first + count, "the cartons to leave")
        return self.left[first : first + count]

    def run_belt(self):
        self.to_feed = 10**9

    def let_pass(self, count):
        """Wait while so many more cartons reach the camera."""
        goal = len(self.fed) + count
        wait_until(lambda: len(self.fed) >= goal, "cartons")

    def wait_for_a_pass(self):
        with self.plc.program() as program:
            on_belt = len(program.on_belt)
        first = len(self.left) + on_belt

        def has_passed():
            with self.plc.program() as program:
                later = [*self.left, *program.on_belt][first:]
            return any(carton.verdict == Verdict.PASS for carton in later)

        wait_until(has_passed, "a good carton to pass")

    def recovers(self):
        """Call as the cause of a fault ends."""
        self.wait_for_ready(READY_WITHIN_S)
        self.wait_for_a_pass()

    def records(self):
        with Reader(self.station) as reader:
            return records_of(reader)

    def codes(self):
        return {why.code.value for record in self.records() for why in record.inspection.reasons}

    def finish(self):
        """Empty the belt, stop the station, and hold the whole run to the fail-safe rules."""
        self.to_feed = 0
        time.sleep(0.1)
        wait_until(lambda: len(self.left) == len(self.fed), "the belt to empty")
        wait_until(lambda: self.seen().accepted_id == self.left[-1].id, "the last trigger")
        self.process.terminate()
        assert self.process.wait(60) == 0
        assert not self.signals(StationBit.READY | StationBit.ONLINE)
        self.check()

    def check(self):
        records = self.records()
        assert [record.carton_id for record in records] == [carton.id for carton in self.left]
        for record, carton in zip(records, self.left, strict=True):
            self._check_carton(record, carton)
        with Reader(self.station) as reader:
            assert verify(reader).problems == []

    def _check_carton(self, record, carton):
        if carton.verdict == Verdict.BYPASSED:
            assert [why.code.value for why in record.inspection.reasons] == ["bypassed"]
            return
        if carton.is_bad:
            assert record.inspection.verdict == "reject"
            assert carton.disposition != Disposition.PASSED_EXIT
        if carton.verdict == Verdict.PASS or carton.disposition == Disposition.PASSED_EXIT:
            assert record.inspection.verdict == "pass"
        if record.inspection.labels and (carton.is_bad or carton.id in self.misled):
            assert record.inspection.verdict == "reject"
            return
        for label in record.inspection.parts:
            box = label.fields.get("box_number")
            if box and box.value:
                assert box.value == self.stock.box_numbers[carton.name], "another carton's picture"
