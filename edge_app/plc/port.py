"""A serial port whose every failure is a PortLost."""

import errno
import os
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from edge_app.plc.transport import PortBusy, PortLost
from edge_app.settings.plc_config import PlcConfig

_BITS_A_CHARACTER = 11
_READ_WAIT_S = 0.01


class Port:
    def __init__(self, config: PlcConfig) -> None:
        self._name = config.port
        self._character_s = _BITS_A_CHARACTER / config.baud
        with self._guarded():
            self._serial = serial.Serial(
                config.port,
                config.baud,
                parity=config.parity[0].upper(),
                stopbits=config.stop_bits,
                timeout=_READ_WAIT_S,
                write_timeout=0.5,
                exclusive=True,
            )

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error, ValueError) as error:
            number = getattr(error, "errno", None)
            if number in (errno.EWOULDBLOCK, errno.EBUSY):
                raise PortBusy("another program or station is using {}", self._name) from error
            why = os.strerror(number) if number else error
            raise PortLost("{} cannot be used ({})", self._name, why) from error

    def wire_time_s(self, characters: float) -> float:
        return characters * self._character_s

    def read(self) -> bytes:
        """All that has arrived, or nothing after a moment's wait."""
        with self._guarded():
            return self._serial.read(1) + self._serial.read(self._serial.in_waiting)

    def write(self, frame: bytes) -> None:
        # Other devices on an RS-485 bus tell frames apart by this silence.
        time.sleep(max(self.wire_time_s(3.5), 0.00175))
        with self._guarded():
            self._serial.write(frame)

    def ask(self, request: bytes, reply_length: int, timeout_s: float) -> Iterator[bytes]:
        """Send, then yield all that has been heard since, less any echo, until time is up."""
        with self._guarded():
            self._serial.reset_input_buffer()
        self.write(request)
        give_up = time.monotonic() + self.wire_time_s(len(request) + reply_length) + timeout_s
        heard = b""
        while time.monotonic() < give_up:
            heard += self.read()
            yield heard.replace(request, b"")

    def close(self) -> None:
        with suppress(OSError):
            self._serial.close()


def silence(heard: bytes) -> str:
    """Why no good reply came, as far as the bytes tell."""
    if heard:
        return "its replies are garbled: check the baud rate, parity and termination"
    return "it does not answer: check the cable, baud rate, parity and unit"
