"""Keeping the plant's database and its broker up to date, each from a process of its own.

The supervisor's loop only ever asks, and never waits. It imports neither's driver.
"""

import math
import os
from contextlib import nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from edge_app.errors import UserError
from edge_app.maintenance.priority import low_priority
from edge_app.messages.message import Message
from edge_app.plant.forwarder import Forwarder, OpenReceiver, Receiver
from edge_app.records.reader import Reader
from edge_app.settings.plant_config import MqttConfig
from edge_app.station.shared import Shared
from edge_app.station.status import AlarmCode
from edge_app.station.worker import PATIENT_S, Failure, Worker

_SEND_EVERY_S, _RETRY_AFTER_S = 0.5, 2.0
_ANSWER_WITHIN_S = 60
_NICENESS = 10
_WAITING: dict[AlarmCode, str] = {
    "plant_database": "Records are waiting for the plant database. {}",
    "mqtt": "Records are waiting for the MQTT broker. {}",
}


def require_driver() -> None:
    if find_spec("psycopg") is None:
        raise UserError("A plant database needs psycopg: install with the extra `postgres`")


def to_database(url: str, reader: Reader) -> Receiver:
    from edge_app.plant.copying import Copier

    return Copier(url, reader)


def to_broker(config: MqttConfig, reader: Reader) -> Receiver:
    from edge_app.plant.mqtt import Publisher

    return Publisher(config, reader)


class Forwarding:
    def __init__(self, shared: Shared) -> None:
        database, mqtt = shared.run.config.plant_database, shared.run.config.mqtt
        self._routes: list[_Route] = []
        if database.url:
            require_driver()
            receiver: OpenReceiver = partial(to_database, database.url)
            self._routes.append(_Route(shared, "plant_database", receiver, database.alarm_after_s))
        if mqtt.url:
            receiver = partial(to_broker, mqtt)
            self._routes.append(_Route(shared, "mqtt", receiver, mqtt.alarm_after_s))

    def step(self, now: float, is_line_busy: bool) -> None:
        for route in self._routes:
            route.step(now)

    def is_finished(self, drained_at: float, is_shutting_down: bool) -> bool:
        """Each receiver gets one more try."""
        return all(route.has_tried_since(drained_at) for route in self._routes)


class _Service(Forwarder):
    def __init__(self, station: Path, open_receiver: OpenReceiver) -> None:
        super().__init__(station, open_receiver)
        self._is_behind = True
        os.nice(_NICENESS)

    def try_some(self) -> bool | str:
        """Whether more is waiting, or why nothing can be sent. An outage costs no restart."""
        try:
            # Only a backlog waits for gaps between cartons, of which a fast line has few.
            with low_priority(self._station) if self._is_behind else nullcontext():
                self._is_behind = self.send_some()
            return self._is_behind
        except UserError as error:
            self._is_behind = True
            return str(error)


class _Route:
    def __init__(
        self, shared: Shared, code: AlarmCode, receiver: OpenReceiver, alarm_after_s: float
    ) -> None:
        service = partial(_Service, shared.run.folder, receiver)
        self._worker = Worker(code, service, shared.post, PATIENT_S)
        shared.resources.callback(self._worker.close)
        self._alarms, self._code, self._alarm_after_s = shared.alarms, code, alarm_after_s
        self._send_at = 0.0
        self._problem: str | None = None
        self._failing_since = math.inf
        self._settled_at = -math.inf

    def has_tried_since(self, moment: float) -> bool:
        """Whether all that was committed by then has been sent, or has failed to be."""
        return self._settled_at >= moment or self._worker.health == "down"

    def step(self, now: float) -> None:
        if self._worker.is_idle and now >= self._send_at:
            self._worker.ask(_Service.try_some, _ANSWER_WITHIN_S, partial(self._sent, now))
        problem = self._worker.problem or self._problem
        self._failing_since = min(self._failing_since, now) if problem else math.inf
        is_long = now - self._failing_since >= self._alarm_after_s
        self._alarms.follow(self._code, Message(_WAITING[self._code], problem) if is_long else None)

    def _sent(self, asked_at: float, answer: bool | str | Failure) -> None:
        outcome = answer.message if isinstance(answer, Failure) else answer
        self._problem = outcome if isinstance(outcome, str) else None
        if outcome is not True:
            pause_s = _RETRY_AFTER_S if self._problem else _SEND_EVERY_S
            self._settled_at, self._send_at = asked_at, asked_at + pause_s
