"""The three Modbus transports."""

import logging
import time
from collections.abc import Callable, Sequence

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException
from pymodbus.pdu import ModbusPDU

from edge_app.plc import rtu
from edge_app.plc.port import Port, silence
from edge_app.plc.registers import PlcBlock, StationBlock
from edge_app.plc.transport import LinkError, PortLost, Report
from edge_app.settings.plc_config import PLC_WORDS, STATION_WORDS, PlcConfig

_SLAVE_WAIT_S = 0.5


class TcpMaster:
    """Any failure drops the connection, so that a late reply can answer nothing."""

    def __init__(self, config: PlcConfig) -> None:
        # The link reports each failure once; pymodbus would log every retry.
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
        self._unit, self._name = config.unit, f"{config.host}:{config.tcp_port}"
        self._client = ModbusTcpClient(
            config.host, port=config.tcp_port, timeout=config.timeout_ms / 1000, retries=0
        )
        if not self._client.connect():  # type: ignore[no-untyped-call]
            raise PortLost(f"nothing accepts a connection at {self._name}")

    def read(self, address: int, count: int) -> Sequence[int]:
        words = self._ask(
            lambda: self._client.read_holding_registers(address, count=count, device_id=self._unit)
        ).registers
        if len(words) != count:
            raise PortLost(f"it answers with {len(words)} registers, not {count}")
        return words

    def write(self, address: int, words: Sequence[int]) -> None:
        self._ask(lambda: self._client.write_registers(address, [*words], device_id=self._unit))

    def _ask(self, request: Callable[[], ModbusPDU]) -> ModbusPDU:
        try:
            reply = request()
        except (ModbusException, OSError) as error:
            raise PortLost(f"it does not answer at {self._name}") from error
        if reply.isError():
            raise rtu.refusal(reply.exception_code)
        return reply

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]


class Polling:
    """The station is the master. It writes, then reads: a reply that comes late is therefore of
    the wrong kind for the request that it meets, and is ignored."""

    def __init__(self, master: rtu.Master | TcpMaster, config: PlcConfig) -> None:
        self._master, self._config = master, config

    def exchange(self, current: Callable[[], StationBlock]) -> Report:
        block = current()
        self._master.write(self._config.station_block, block)
        asked_at = time.monotonic()
        words = self._master.read(self._config.plc_block, PLC_WORDS)
        return Report(PlcBlock(*words), block, asked_at)

    def close(self) -> None:
        self._master.close()


class Polled:
    """The PLC is the master."""

    def __init__(self, config: PlcConfig) -> None:
        self._config = config
        self._slave = rtu.Slave(Port(config), config.unit, self)
        self._plc_words = list(PlcBlock())
        self._current: Callable[[], StationBlock] = StationBlock
        self._report: Report | None = None
        self._drained_at = self._asked_at = time.monotonic()
        self._silent_from = self._doubt_until = 0.0

    def exchange(self, current: Callable[[], StationBlock]) -> Report:
        self._current, self._report, heard = current, None, b""
        give_up = time.monotonic() + _SLAVE_WAIT_S
        while (listening_at := time.monotonic()) < give_up:
            heard += self._slave.serve()
            # Bytes can wait in the driver, but not from before the previous read.
            self._drained_at = listening_at
            if self._report is not None:
                return self._report
        raise LinkError(silence(heard) if heard else "it does not poll: check the cable and unit")

    def _date_request(self) -> float:
        """Requests that follow a silence may have been held up on the way for all of it."""
        now, timeout_s = time.monotonic(), self._config.timeout_ms / 1000
        if now - self._asked_at > timeout_s:
            self._silent_from, self._doubt_until = self._asked_at, now + timeout_s
        self._asked_at = now
        return self._silent_from if now < self._doubt_until else self._drained_at

    def read(self, address: int, count: int) -> Sequence[int] | None:
        self._date_request()
        if own := _within(address - self._config.plc_block, count, PLC_WORDS):
            return self._plc_words[own]
        if wanted := _within(address - self._config.station_block, count, STATION_WORDS):
            block = self._current()
            self._report = Report(None, block, self._drained_at)
            return [*block][wanted]
        return None

    def write(self, address: int, words: Sequence[int]) -> bool:
        if written := _within(address - self._config.plc_block, len(words), PLC_WORDS):
            self._plc_words[written] = words
            self._report = Report(PlcBlock(*self._plc_words), None, self._date_request())
        return written is not None

    def close(self) -> None:
        self._slave.close()


def _within(offset: int, count: int, size: int) -> slice | None:
    return slice(offset, offset + count) if 0 <= offset <= size - count else None
