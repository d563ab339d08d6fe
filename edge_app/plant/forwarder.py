"""Sending a station's committed records on, in order, from wherever the receiver has got to."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from edge_app.errors import UserError
from edge_app.plant.state import LineState, line_state
from edge_app.records.feed import Entry, entries
from edge_app.records.reader import Reader

LINKS_AT_ONCE = 500


class Receiver(Protocol):
    """One connection. It is made anew after any UserError, which is how it fails."""

    def resume(self) -> int:
        """Connect, and return the position in the chain up to which all is known to be across."""
        ...

    def send(self, some: list[Entry], state: LineState) -> None:
        """Return only when the other end has it all."""
        ...

    def close(self, is_sound: bool) -> None: ...


OpenReceiver = Callable[[Reader], Receiver]


class Forwarder:
    def __init__(self, station: Path, open_receiver: OpenReceiver) -> None:
        self.position = 0
        """Of the last link that is known to be across."""
        self._station, self._open_receiver = station, open_receiver
        self._reader = Reader(station)
        self._receiver: Receiver | None = None

    def send_some(self) -> bool:
        """Returns whether more may be waiting."""
        try:
            if self._receiver is None:
                self._receiver = self._open_receiver(self._reader)
                self.position = self._receiver.resume()
            state = line_state(self._station, self._reader)
            some = entries(self._reader, self.position, LINKS_AT_ONCE)
            self._receiver.send(some, state)
        except UserError:
            self._disconnect(is_sound=False)
            raise
        self.position = some[-1].link.position if some else self.position
        return len(some) == LINKS_AT_ONCE

    def close(self) -> None:
        self._disconnect(is_sound=True)
        self._reader.close()

    def _disconnect(self, is_sound: bool) -> None:
        receiver, self._receiver = self._receiver, None
        if receiver:
            receiver.close(is_sound)
