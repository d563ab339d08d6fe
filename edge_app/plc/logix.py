"""Two arrays of INT in a Rockwell Logix controller, over EtherNet/IP, through pycomm3.

Its LogixDriver would upload every tag of the controller at each connection, so the two services
that are needed are sent by name instead.
"""

import logging
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pycomm3 import INT, CIPDriver, ClassCode, PycommError, Services
from pycomm3.cip_driver import with_forward_open
from pycomm3.const import HEADER_SIZE
from pycomm3.packets import SendUnitDataRequestPacket, tag_request_path

from edge_app.plc.transport import PortLost, nobody_at
from edge_app.settings.plc_config import PlcConfig

_CONNECT_WITHIN_S = 2.0
_INT = struct.pack("<H", INT.code)
_CONTROLLER = 0x0E
_NO_SUCH_TAG, _NOT_PERMITTED, _BEYOND_OR_MISTYPED = (0x04, 0x05), 0x0F, 0xFF


class _Driver(CIPDriver):  # type: ignore[misc]
    def has_controller(self) -> bool:
        """Asks the module in the slot for its device type."""
        kind = self.generic_message(
            Services.get_attribute_single,
            ClassCode.identity_object,
            instance=1,
            attribute=2,
            data_type=INT,
            connected=False,
            unconnected_send=True,
        )
        return bool(kind) and kind.value == _CONTROLLER

    @with_forward_open  # type: ignore[untyped-decorator]
    def connect_to_cpu(self, timeout_s: float) -> None:
        self._sock.sock.settimeout(timeout_s)

    def ask(self, service: bytes, tag: str, data: bytes) -> Any:
        request = SendUnitDataRequestPacket(self._sequence)
        return self.send(request.add(service, tag_request_path(tag, {}, False), data))

    def _receive(self) -> bytes:
        """pycomm3's own spins for ever when a connection ends in mid-message."""
        header = self._exactly(HEADER_SIZE)
        return header + self._exactly(int.from_bytes(header[2:4], "little"))

    def _exactly(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (more := self._sock.sock.recv(count - len(data))):
                raise ConnectionResetError
            data += more
        return data


class LogixMaster:
    """Any failure drops the connection, so that a late reply can answer nothing."""

    def __init__(self, config: PlcConfig) -> None:
        logging.getLogger("pycomm3").setLevel(logging.CRITICAL)
        self._config = config
        try:
            self._driver = _Driver("{}:{}/backplane/{}".format(*config.address, config.cpu_slot))
            self._driver.socket_timeout = _CONNECT_WITHIN_S
        except PycommError as error:
            raise nobody_at(config) from error
        try:
            self._connect()
            # A controller would take INTs into some other types, so each tag is read first.
            self._read(config.plc_tag, config.plc_words)
            self._read(config.station_tag, config.station_words)
        except PortLost:
            self.close()
            raise

    def _connect(self) -> None:
        config, is_open = self._config, False
        with suppress(PycommError, OSError):
            is_open = self._driver.open()
        if not is_open:
            raise nobody_at(config)
        with suppress(PycommError, OSError):
            if self._driver.has_controller():
                self._driver.connect_to_cpu(config.timeout_ms / 1000)
                return
        raise PortLost(
            "{} has no controller in slot {} that takes a connection: check plc.slot (0 on a "
            "CompactLogix)",
            config.host,
            config.cpu_slot,
        )

    def read(self, address: int, count: int) -> Sequence[int]:
        return self._read(self._config.plc_tag, count)

    def write(self, address: int, words: Sequence[int]) -> None:
        data = _INT + struct.pack(f"<H{len(words)}H", len(words), *words)
        self._ask(Services.write_tag, self._config.station_tag, data, len(words))

    def _read(self, tag: str, count: int) -> Sequence[int]:
        data = self._ask(Services.read_tag, tag, struct.pack("<H", count), count)
        if data[:2] != _INT or len(data) != 2 + 2 * count:
            raise _unfit(tag, count)
        return struct.unpack(f"<{count}H", data[2:])

    def _ask(self, service: bytes, tag: str, data: bytes, count: int) -> bytes:
        try:
            reply = self._driver.ask(service, tag, data)
        except (PycommError, OSError) as error:
            raise PortLost("it does not answer at {}", self._config.host) from error
        if reply:
            return bytes(reply.data)
        if reply.service_status in _NO_SUCH_TAG:
            raise PortLost(
                "it has no tag {}: check plc.plc_tag and plc.station_tag, and the tag's scope and "
                "External Access",
                tag,
            )
        if reply.service_status == _NOT_PERMITTED:
            raise PortLost("it protects the tag {}: set its External Access to Read/Write", tag)
        if reply.service_status == _BEYOND_OR_MISTYPED:
            raise _unfit(tag, count)
        raise PortLost("it refuses the tag {} ({})", tag, reply.error)

    def close(self) -> None:
        with suppress(PycommError):
            self._driver.close()


def _unfit(tag: str, count: int) -> PortLost:
    return PortLost("its tag {} must be an array of at least {} INT", tag, count)
