"""The same two blocks as lines of ASCII between STX and ETX (docs/registers.md)."""

import re
import time
from collections.abc import Callable, Iterator, Sequence

from edge_app.plc.port import Port, silence
from edge_app.plc.registers import PlcBlock, StationBlock, next_id
from edge_app.plc.rtu import crc
from edge_app.plc.transport import LinkError, Report
from edge_app.settings.plc_config import PLC_WORDS, PlcConfig

STX, ETX, ACK, NAK = b"\x02", b"\x03", b"\x06", b"\x15"
FROM_STATION, FROM_PLC = b"S", b"P"
_MESSAGE = re.compile(rb"\x02(([SP])((?:,[0-9]{1,5})+)\x03)([0-9A-Fa-f]{4})")
_LONGEST_REPLY = 8 + 6 * (PLC_WORDS + 1)


def _checksum(body: bytes) -> int:
    return int.from_bytes(crc(body), "little")


def encode(sender: bytes, sequence: int, words: Sequence[int]) -> bytes:
    body = sender + b"".join(b",%d" % number for number in (sequence, *words)) + ETX
    return b"%s%s%04X" % (STX, body, _checksum(body))


def decode(heard: bytes, sender: bytes, count: int) -> Iterator[tuple[int, list[int]]]:
    """The sequence number and words of every sound message from this sender."""
    for body, kind, numbers, checksum in _MESSAGE.findall(heard):
        sequence, *words = (int(number) for number in numbers[1:].split(b","))
        if kind == sender and len(words) == count and int(checksum, 16) == _checksum(body):
            yield sequence, words


class Ascii:
    def __init__(self, config: PlcConfig) -> None:
        self._port, self._timeout_s = Port(config), config.timeout_ms / 1000
        self._sequence = 0

    def exchange(self, current: Callable[[], StationBlock]) -> Report:
        """A failed message is not repeated: the next carries the same result, and is newer."""
        self._sequence = next_id(self._sequence)
        block, asked_at, heard = current(), time.monotonic(), b""
        request = encode(FROM_STATION, self._sequence, block)
        for heard in self._port.ask(request, _LONGEST_REPLY, self._timeout_s):
            for sequence, words in decode(heard.partition(ACK)[2], FROM_PLC, PLC_WORDS):
                if sequence == self._sequence:
                    return Report(PlcBlock(*words), block, asked_at)
        raise LinkError("it refuses our messages with NAK" if heard == NAK else silence(heard))

    def close(self) -> None:
        self._port.close()
