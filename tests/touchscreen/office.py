"""The real web application, command channel, handlers and database, with no line behind them."""

from contextlib import ExitStack
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
from fastapi.testclient import TestClient

from edge_app.label.formats import FieldFormat
from edge_app.label.job import Job
from edge_app.label.recipe import FieldSpec, Recipe, TaughtLabel
from edge_app.maintenance.control import HANDLERS, carry_out
from edge_app.maintenance.user_commands import AddUser
from edge_app.maintenance.users import hash_pin
from edge_app.reader.images import encode_jpeg
from edge_app.records.writer import Writer
from edge_app.settings.recipes import save_recipe
from edge_app.settings.screen_config import ScreenConfig
from edge_app.station.alarms import Alarms
from edge_app.station.channel import serving_commands
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import GetStatus, Picture, TakePicture
from edge_app.station.modes import Modes
from edge_app.station.quality import challenge
from edge_app.station.quality.procedures import read_procedures
from edge_app.station.status import Status
from edge_app.touchscreen.app import create_app
from edge_app.touchscreen.process import serving
from edge_app.touchscreen.setup import Setup

PIN = "135790"
ROLES = ("operator", "quality", "admin")
pin_hash = cache(hash_pin)


class Office:
    def __init__(self, station, **config):
        self.parts = ExitStack()
        self.station = station
        self.records = self.parts.enter_context(Writer(station))
        self.records.start_run("line 1")
        self.reader = self.records.reader
        recorder = SimpleNamespace(add=lambda write: write())
        self.modes, self.alarms = Modes(self.records, recorder, 60), Alarms()
        line = SimpleNamespace(
            plc_confirms_rejects=False,
            start_test=self.modes.start_test,
            end_test=self.modes.end_test,
            start_bypass=lambda command: self.modes.start_bypass(command, key_is_on=True),
            end_bypass=self.modes.end_bypass,
            acknowledge=self._acknowledge,
            reset_stop=partial(challenge.release, self.records),
            take_up_recipes=lambda who, why, confirm: None,
            reload=lambda: None,
        )
        self.context = CommandContext(station, self.records, line)
        self.camera = lambda: np.zeros((64, 64), np.uint8)
        self.status = Status(state="ready", ready=True)
        for role in ROLES:
            carry_out(
                self.context, AddUser(who="test", name=role, role=role, pin_hash=pin_hash(PIN))
            )
        self.parts.enter_context(
            serving_commands(station, [*HANDLERS, GetStatus, TakePicture], self._answer)
        )
        self.setup = Setup(station, ScreenConfig(**config))
        self.app = create_app(self.setup)
        self.parts.callback(self.app.state.parts.reader.close)

    def _acknowledge(self, code, who, why):
        self.records.audit(who, "alarm_acknowledged", code, why=why)
        self.alarms.acknowledge(code)

    def _answer(self, command):
        if isinstance(command, TakePicture):
            return Picture(jpeg=encode_jpeg(self.camera()))
        if not isinstance(command, GetStatus):
            return carry_out(self.context, command)
        procedures = self.procedures()
        derived = {
            "job_id": job.id if (job := self.reader.active_job()) else None,
            "hold": procedures.sign_off,
            "test_mode": self.modes.is_testing,
            "test_due": procedures.test_due,
            "alarms": self.alarms.listed,
        }
        return self.status.model_copy(update=derived)

    def procedures(self):
        return read_procedures(self.reader, self.reader.active_job())

    def browser(self, name=None):
        """Signed in as that user, without the time that checking a PIN takes."""
        client = TestClient(self.app, base_url="http://localhost:8700")
        if name:
            user = next(user for user in self.reader.users() if user.name == name)
            client.cookies["labelgate-8700"] = self.app.state.parts.sessions.open(user)
        return client

    def serve(self):
        """From a real web process, on loopback."""
        config = self.setup.config.model_copy(update={"port": 0})
        return self.parts.enter_context(serving(self.station, config))

    def start_job(self):
        batch = FieldSpec(format=FieldFormat(type="code", shapes=["A999"]), box=(0, 0, 40, 10))
        recipe = Recipe(name="carton", fields={"batch": batch})
        save_recipe(self.station, TaughtLabel(recipe, np.zeros((40, 60), np.uint8)), None)
        return self.records.start_job(Job(recipe="carton"), "operator", "PO-1", origin="screen")
