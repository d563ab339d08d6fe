"""Keeping the plant's database up to date. The loop only ever asks, and never waits."""

import math
from functools import partial
from importlib.util import find_spec

from edge_app.errors import UserError
from edge_app.maintenance.services import ForwardService
from edge_app.messages.message import Message
from edge_app.station.shared import Shared
from edge_app.station.worker import PATIENT_S, Failure, Worker

_SEND_EVERY_S = 1.0
_ANSWER_WITHIN_S = 60


def require_driver() -> None:
    if find_spec("psycopg") is None:
        raise UserError("A plant database needs psycopg: install with the extra `postgres`")


class Forwarding:
    def __init__(self, shared: Shared, url: str) -> None:
        require_driver()
        service = partial(ForwardService, shared.run.folder, url)
        self.worker = Worker("forwarder", service, shared.post, PATIENT_S)
        self._alarms = shared.alarms
        self._alarm_after_s = shared.run.config.plant_database.alarm_after_s
        self._send_at = 0.0
        self._problem: str | None = None
        self._failing_since = math.inf
        self._settled_at = -math.inf

    def has_tried_since(self, moment: float) -> bool:
        """Whether all that was committed by then has been sent, or has failed to be."""
        return self._settled_at >= moment or self.worker.health == "down"

    def step(self, now: float) -> None:
        if self.worker.is_idle and now >= self._send_at:
            self.worker.ask(ForwardService.send_some, _ANSWER_WITHIN_S, partial(self._sent, now))
        problem = self.worker.problem or self._problem
        self._failing_since = min(self._failing_since, now) if problem else math.inf
        is_long = now - self._failing_since >= self._alarm_after_s
        message = Message("Records are waiting for the plant database. {}", problem)
        self._alarms.follow("plant_database", message if is_long else None)

    def _sent(self, asked_at: float, answer: bool | str | Failure) -> None:
        outcome = answer.message if isinstance(answer, Failure) else answer
        self._problem = outcome if isinstance(outcome, str) else None
        if outcome is not True:
            self._settled_at, self._send_at = asked_at, asked_at + _SEND_EVERY_S
