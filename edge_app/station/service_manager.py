"""Telling systemd that the station has started, is alive, and why it is not ready."""

import os
import socket
from contextlib import suppress

_EVERY_S = 1.0
_MORE_TIME_US = 30_000_000


class ServiceManager:
    """Does nothing outside a unit of Type=notify."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._has_started = False
        self._due_at = 0.0

    def report(self, now: float, has_started: bool, status: str) -> None:
        """Call it at every turn of the loop, whose turning is what the watchdog guards.

        `has_started` is about the software: an absent camera or PLC is no cause for a restart.
        """
        is_news = has_started and not self._has_started
        if not self._address or (now < self._due_at and not is_news):
            return
        self._has_started |= has_started
        self._due_at = now + _EVERY_S
        # Compiling TensorRT engines can take many minutes.
        progress = "READY=1" if self._has_started else f"EXTEND_TIMEOUT_USEC={_MORE_TIME_US}"
        message = f"{progress}\nWATCHDOG=1\nSTATUS={' '.join(status.split())[:200]}"
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.sendto(message.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)
