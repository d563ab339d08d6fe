"""Modbus RTU for holding registers, both ends.

Frames are found by content and CRC at any offset, never by silence or by trusting a length: USB
adapters hide the silences, and one cut-off header makes pymodbus's framer ignore dozens of polls.
"""

import struct
import time
from collections.abc import Iterator, Sequence
from typing import Protocol

from pymodbus.framer import FramerRTU

from edge_app.plc.port import Port, silence
from edge_app.plc.transport import LinkError

_SERVED = READ, READ_INPUTS, WRITE_ONE, WRITE = 3, 4, 6, 16
_EXCEPTION = 0x80
_ILLEGAL_FUNCTION, _ILLEGAL_ADDRESS, _ILLEGAL_VALUE = 1, 2, 3
_EXCEPTIONS = {
    1: "illegal function: the PLC must serve functions 3 and 16",
    2: "illegal data address: check plc_block and station_block, which count from 0",
    3: "illegal data value: the PLC does not take a block of this length",
    4: "server device failure: look at the PLC's diagnostics",
    5: "acknowledge: the PLC is still working on an earlier request",
    6: "server device busy: raise poll_ms, or remove another master",
    8: "memory parity error: look at the PLC's diagnostics",
    10: "gateway path unavailable: check the gateway's routing, and plc.unit",
    11: "gateway target device failed to respond: check plc.unit and the line behind the gateway",
}
_MAX_FRAME = 256
_ECHO_WITHIN_S = 0.03


class Memory(Protocol):
    def read(self, address: int, count: int) -> Sequence[int] | None:
        """The registers, or None for an address that does not exist."""
        ...

    def write(self, address: int, words: Sequence[int]) -> bool: ...


def crc(body: bytes) -> bytes:
    return FramerRTU.compute_CRC(body).to_bytes(2, "big")


def framed(unit: int, pdu: bytes) -> bytes:
    body = bytes([unit]) + pdu
    return body + crc(body)


def _is_whole(frame: bytes, length: int) -> bool:
    return len(frame) == length and crc(frame[:-2]) == frame[-2:]


def _offsets(heard: bytes, head: bytes) -> Iterator[int]:
    start = heard.find(head)
    while start >= 0:
        yield start
        start = heard.find(head, start + 1)


def find_frame(heard: bytes, head: bytes, length: int) -> bytes | None:
    frames = (heard[start : start + length] for start in _offsets(heard, head))
    return next((frame for frame in frames if _is_whole(frame, length)), None)


def find_request(heard: bytes, unit: int) -> tuple[bytes, bytes] | None:
    """The PDU of the first whole request to this unit, and the bytes after it."""
    for start in _offsets(heard[:-7], bytes([unit])):
        function = heard[start + 1]
        length = 9 + heard[start + 6] if function in (15, WRITE) else 8
        frame = heard[start : start + length]
        if function < _EXCEPTION and _is_whole(frame, length):
            return frame[1:-2], heard[start + length :]
    return None


def unserved_request(burst: bytes, unit: int) -> bytes | None:
    """The PDU, if these bytes are one request for a function that we lack.

    Its length is unknown, and to try every length at every offset would find frames in noise.
    """
    is_ours = len(burst) >= 4 and burst[0] == unit and _is_whole(burst, len(burst))
    return burst[1:-2] if is_ours and burst[1] < _EXCEPTION and burst[1] not in _SERVED else None


def answer(request: bytes, memory: Memory) -> bytes:
    """The reply PDU to a request PDU."""
    function, error = request[0], _ILLEGAL_ADDRESS
    if function not in _SERVED:
        return bytes([function | _EXCEPTION, _ILLEGAL_FUNCTION])
    address, count = struct.unpack_from(">HH", request, 1)
    if function in (READ, READ_INPUTS) and 1 <= count <= 125:
        if words := memory.read(address, count):
            return struct.pack(f">BB{count}H", function, 2 * count, *words)
    elif function == WRITE_ONE:
        if memory.write(address, [count]):
            return request
    elif function == WRITE and count and len(request) == 6 + 2 * count:
        if memory.write(address, struct.unpack_from(f">{count}H", request, 6)):
            return request[:5]
    else:
        error = _ILLEGAL_VALUE
    return bytes([function | _EXCEPTION, error])


def refusal(code: int) -> LinkError:
    meaning = _EXCEPTIONS.get(code, "which the standard does not define")
    return LinkError("it answers with Modbus exception {}, {}", code, meaning)


class Master:
    def __init__(self, port: Port, unit: int, timeout_s: float) -> None:
        self._port, self._unit, self._timeout_s = port, unit, timeout_s

    def read(self, address: int, count: int) -> Sequence[int]:
        request = struct.pack(">BHH", READ, address, count)
        reply = self._ask(request, bytes([READ, 2 * count]), 5 + 2 * count)
        return struct.unpack_from(f">{count}H", reply, 3)

    def write(self, address: int, words: Sequence[int]) -> None:
        count = len(words)
        request = struct.pack(f">BHHB{count}H", WRITE, address, count, 2 * count, *words)
        self._ask(request, request[:5], 8)

    def _ask(self, request: bytes, reply_head: bytes, length: int) -> bytes:
        unit, heard = bytes([self._unit]), b""
        for heard in self._port.ask(framed(self._unit, request), length, self._timeout_s):
            if reply := find_frame(heard, unit + reply_head, length):
                return reply
            if refused := find_frame(heard, unit + bytes([request[0] | _EXCEPTION]), 5):
                raise refusal(refused[2])
        raise LinkError(silence(heard))

    def close(self) -> None:
        self._port.close()


class Slave:
    def __init__(self, port: Port, unit: int, memory: Memory) -> None:
        self._port, self._unit, self._memory = port, unit, memory
        self._heard = self._burst = b""
        self._echo, self._echo_until = b"", 0.0

    def serve(self) -> bytes:
        """Listen for a moment, and return what was heard. Other units' frames get no reply."""
        arrived = self._port.read()
        self._heard = self._heard[-_MAX_FRAME:] + arrived
        if time.monotonic() < self._echo_until and self._echo in self._heard:
            self._heard, self._echo_until = self._heard.replace(self._echo, b"", 1), 0.0
        newest = None
        # The master has given up on all but its newest request.
        while found := find_request(self._heard, self._unit):
            newest, self._heard = found
        self._burst = self._burst[-_MAX_FRAME:] + arrived if arrived else b""
        for burst in (self._burst, arrived):
            newest = newest or unserved_request(burst, self._unit)
        if newest is not None:
            self._burst = b""
            self._echo = framed(self._unit, answer(newest, self._memory))
            self._port.write(self._echo)
            wire_time_s = self._port.wire_time_s(len(self._echo))
            self._echo_until = time.monotonic() + wire_time_s + _ECHO_WITHIN_S
        return arrived

    def close(self) -> None:
        self._port.close()
