"""The station's one loop. Every other thread and process hands its news to it."""

import logging
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from functools import partial
from typing import Any, Protocol

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.messages.message import Message
from edge_app.plc.wakeup import Wakeup
from edge_app.reader.images import encode_jpeg
from edge_app.records.writer import Writer
from edge_app.station.alarms import Alarms
from edge_app.station.channel import NotRunning, serving_commands
from edge_app.station.command_context import CommandContext, Handlers
from edge_app.station.commands import Change, Command, Done, GetStatus, Picture, TakePicture
from edge_app.station.frames import SharedFrame
from edge_app.station.line import Line
from edge_app.station.recorder import Recorder
from edge_app.station.replay import Replay
from edge_app.station.run_config import RunConfig
from edge_app.station.service_manager import ServiceManager
from edge_app.station.shared import Shared
from edge_app.station.state import UnacknowledgedAlarms
from edge_app.station.status import Alarm, Status
from edge_app.station.worker import Answer

log = logging.getLogger(__name__)

_TICK_S = 0.025
_DRAIN_WITHIN_S = 10


class Background(Protocol):
    """Work beside the line, which the loop moves on but never waits for."""

    def step(self, now: float, is_line_busy: bool) -> None: ...

    def is_finished(self, drained_at: float, is_shutting_down: bool) -> bool: ...


OpenBackground = Callable[[Shared], Background]


class Supervisor:
    def __init__(
        self, run: RunConfig, records: Writer, handlers: Handlers, *backgrounds: OpenBackground
    ) -> None:
        self._handlers, self._open_backgrounds = handlers, backgrounds
        self._run, self._records = run, records
        self._work: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._recorder = Recorder(records)
        self._wakeup = Wakeup()
        self._stop_by: float | None = None
        self._has_ended = False
        self._drained_at: float | None = None
        self._service_manager = ServiceManager()

    def request_stop(self) -> None:
        """Finish the cartons in flight, then return from `run`. Safe in a signal handler."""
        self._stop_by = self._stop_by or time.monotonic() + _DRAIN_WITHIN_S
        self._wakeup.notify()

    def run(self) -> Status:
        """Loop until the source ends or a stop is requested. Returns the last status."""
        with ExitStack() as resources:
            self.start(resources)
            known: list[type[Command[Any]]] = [*self._handlers, GetStatus, TakePicture]
            resources.enter_context(serving_commands(self._run.folder, known, self._answer))
            try:
                while not self._is_finished():
                    self._wakeup.wait(0 if self._recorder.is_due(time.monotonic()) else _TICK_S)
                    self.turn()
            finally:
                self._has_ended = True
                self._line.shut_down()
            if len(self._recorder):
                raise UserError("The last records could not be saved: {}", self._recorder.problem)
            return self._line.status(time.monotonic())

    def start(self, resources: ExitStack) -> None:
        resources.callback(self._wakeup.close)
        run, records = self._run, self._records
        alarms = Alarms(records.reader.state(UnacknowledgedAlarms).alarms, self._save_alarms)
        shared = Shared(run, records, self._recorder, alarms, self._post, resources)
        self._line = Replay(shared) if run.is_replay else Line(shared)
        self._backgrounds = [each(shared) for each in self._open_backgrounds]
        self._line.refresh()

    def _save_alarms(self, alarms: tuple[Alarm, ...]) -> None:
        self._recorder.add(partial(self._records.store, UnacknowledgedAlarms(alarms=alarms)))

    def _post(self, work: Callable[[], None]) -> None:
        self._work.put(work)
        self._wakeup.notify()

    def turn(self) -> None:
        line = self._line
        if self._stop_by is not None:
            line.begin_shutdown()
        for _ in range(self._work.qsize()):
            self._work.get()()
        line.step(time.monotonic())
        for background in self._backgrounds:
            background.step(time.monotonic(), line.is_inspecting)
        hold = line.publish(time.monotonic())
        summary = Message("Not ready. {}", hold.message) if hold else "Ready"
        self._service_manager.report(time.monotonic(), line.has_started, summary)

    def _is_finished(self) -> bool:
        self._line.raise_if_fatal()
        if self._stop_by is not None and time.monotonic() > self._stop_by:
            return True
        if not self._line.is_finished:
            return False
        self._drained_at = self._drained_at or time.monotonic()
        is_stopping = self._stop_by is not None
        return all(each.is_finished(self._drained_at, is_stopping) for each in self._backgrounds)

    def _answer(self, command: Command[Any]) -> Frozen:
        """Answer a command. This runs on the caller's thread, as does encoding a JPEG."""
        if isinstance(command, TakePicture):
            frame: Future[SharedFrame] = Future()
            self._post(partial(self._line.preview, command.camera, frame))
            return Picture(jpeg=encode_jpeg(self._await(frame).pixels(), quality=92))
        reply: Future[Frozen] = Future()
        self._post(partial(self._reply_to, command, reply))
        return self._await(reply)

    def _await(self, future: Future[Answer]) -> Answer:
        while not wait([future], timeout=0.2).done:
            if self._has_ended:
                raise NotRunning(self._run.folder)
        return future.result()

    def carry_out(self, command: Command[Any]) -> Frozen:
        """Execute a command on the loop's thread, between two turns."""
        if isinstance(command, GetStatus):
            return self._line.status(time.monotonic())
        context = CommandContext(self._run.folder, self._records, self._line)
        try:
            return self._handlers[type(command)](context, command) or Done()
        finally:
            if isinstance(command, Change):
                self._line.refresh()
                self._line.publish(time.monotonic())

    def _reply_to(self, command: Command[Any], reply: Future[Frozen]) -> None:
        try:
            reply.set_result(self.carry_out(command))
        except UserError as error:
            reply.set_exception(error)
        except Exception as error:  # A faulty command must not take the line down.
            log.exception("%s failed", type(command).__name__)
            reply.set_exception(UserError("The command failed: {!r}", error))
