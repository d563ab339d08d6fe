"""A spawned process that serves one call at a time, and is killed and restarted if it fails."""

import ctypes
import logging
import multiprocessing
import os
import queue
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from edge_app.errors import UserError
from edge_app.plc.wakeup import Wakeup
from edge_app.station.frames import receive_message, send_message
from edge_app.station.status import Health

log = logging.getLogger(__name__)

PATIENT_S = 180
"""The time limit for work that no carton on a belt is waiting for."""
_PING_EVERY_S = 0.2
_RESTART_PAUSES_S = (0.0, 0.5, 1.0, 2.0)
_STEADY_AFTER_S = 10
_TRIM_EVERY_S = 10


class Closable(Protocol):
    def close(self) -> None: ...


Service = TypeVar("Service", bound=Closable)
Answer = TypeVar("Answer")
Post = Callable[[Callable[[], None]], None]
"""Hands work to the supervisor's loop, from any thread."""


@dataclass(frozen=True)
class Failure:
    message: str


class Worker(Generic[Service]):
    """A thread does the waiting. The public state changes only on the supervisor's loop."""

    def __init__(
        self,
        name: str,
        make_service: Callable[[], Service],
        post: Post,
        start_within_s: float,
        which: str | None = None,
    ) -> None:
        """`which` tells its process from others of the kind."""
        self.health: Health = "starting"
        self.problem = ""
        self.starts = 0
        self.answered_at = 0.0
        self._name = f"{name}-{which}" if which else name
        self._make_service, self._post = make_service, post
        self._start_within_s = start_within_s
        self._then: Callable[[Any], None] | None = None
        self._calls: queue.SimpleQueue[tuple[object, float] | None] = queue.SimpleQueue()
        self._connection: socket.socket | None = None
        self._closing, self._wakeup = False, Wakeup()
        self._thread = threading.Thread(target=self._keep_alive, daemon=True)
        self._thread.start()

    @property
    def is_idle(self) -> bool:
        return self.health == "ok" and self._then is None

    def ask(
        self,
        call: Callable[[Service], Answer],
        timeout_s: float,
        then: Callable[[Answer | Failure], None],
    ) -> None:
        """Run `call` in the idle worker, and `then` on the loop."""
        self._then = then
        self._calls.put((call, timeout_s))

    def ping_if_due(self, now: float, timeout_s: float) -> None:
        if self.is_idle and now - self.answered_at > _PING_EVERY_S:
            self.ask(bool, timeout_s, lambda _: None)

    def close(self) -> None:
        self._closing = True
        self._calls.put(None)
        self._wakeup.notify()
        if connection := self._connection:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._wakeup.close()

    def _came_up(self) -> None:
        self.health, self.problem, self.answered_at = "ok", "", time.monotonic()
        self.starts += 1

    def _answered(self, answer: object) -> None:
        if isinstance(answer, Failure):
            self.health, self.problem = "down", answer.message
        else:
            self.answered_at = time.monotonic()
        then, self._then = self._then, None
        if then is not None:
            then(answer)

    def _keep_alive(self) -> None:
        pauses = iter(_RESTART_PAUSES_S)
        while not self._closing:
            started = time.monotonic()
            self._live_once()
            if time.monotonic() - started > _STEADY_AFTER_S:
                pauses = iter(_RESTART_PAUSES_S)
            if not self._closing:
                self._wakeup.wait(next(pauses, _RESTART_PAUSES_S[-1]))

    def _live_once(self) -> None:
        ours, theirs = socket.socketpair()
        self._connection = ours
        process = multiprocessing.get_context("spawn").Process(
            target=_work, args=(theirs, self._name), name=self._name, daemon=True
        )
        try:
            with theirs:
                process.start()
            self._post(partial(self._answered, self._relay(ours)))
        except TimeoutError:
            self._post(partial(self._answered, Failure("it stopped answering")))
        except (OSError, EOFError):
            self._post(partial(self._answered, Failure("its process ended")))
        finally:
            ours.close()
            _end(process)

    def _relay(self, connection: socket.socket) -> Failure:
        answer = _call(connection, self._make_service, self._start_within_s)
        if not isinstance(answer, Failure):
            self._post(self._came_up)
        while not isinstance(answer, Failure):
            answer = self._relay_one(connection)
        return answer

    def _relay_one(self, connection: socket.socket) -> Failure | None:
        """A function of its own, so that no frame is held while it waits for the next call."""
        request = self._calls.get()
        if request is None:
            return Failure("the station is shutting down")
        answer = _call(connection, *request)
        if isinstance(answer, Failure):
            return answer
        self._post(partial(self._answered, answer))
        return None


def _call(connection: socket.socket, call: object, timeout_s: float) -> Any:
    connection.settimeout(timeout_s)
    send_message(connection, call)
    return receive_message(connection)


def _end(process: BaseProcess) -> None:
    if process.pid is not None:
        # A moment to release the camera, which may otherwise stay claimed for seconds.
        process.join(0.3)
        process.kill()
        process.join()


def _work(connection: socket.socket, name: str) -> None:
    # Ctrl-C and systemd signal the whole group, but the cartons in flight still need us.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    stay_with_parent()
    with suppress(OSError):
        Path("/proc/self/comm").write_text(f"lg-{name}")
    service = None
    try:
        service = receive_message(connection)()
        send_message(connection, None)
        trim_at = 0.0
        while True:
            send_message(connection, receive_message(connection)(service))
            if time.monotonic() > trim_at:
                trim_at = time.monotonic() + _TRIM_EVERY_S
                _trim_heap()
    except (EOFError, ConnectionError):
        pass
    except Exception as error:
        if not isinstance(error, UserError):
            log.exception("The %s failed", name)
        with suppress(OSError):
            send_message(connection, Failure(str(error) or type(error).__name__))
    finally:
        if service is not None:
            service.close()


def _trim_heap() -> None:
    """Return freed heap to the system. glibc would keep what the hardest picture needed."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def stay_with_parent() -> None:
    """Leave Ctrl-C to the parent, and exit when it does, even if stuck inside a driver."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
