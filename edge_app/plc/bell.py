"""A wake-up call between threads."""

import select
import socket
from contextlib import suppress


class Bell:
    """Not threading.Event: on Python 3.10 its time-out follows the wall clock, which can jump."""

    def __init__(self) -> None:
        self._ear, self._rope = socket.socketpair()
        self._rope.setblocking(False)

    def ring(self) -> None:
        with suppress(OSError):
            self._rope.send(b"!")

    def wait(self, timeout_s: float) -> None:
        if select.select([self._ear], [], [], max(timeout_s, 0))[0]:
            self._ear.recv(4096)

    def close(self) -> None:
        self._ear.close()
        self._rope.close()
