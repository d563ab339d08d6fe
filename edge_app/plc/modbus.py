"""The station as a Modbus TCP client, and as a Modbus RTU slave."""

import logging
import time
from collections.abc import Callable, Sequence

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException
from pymodbus.pdu import ModbusPDU

from edge_app.plc import rtu
from edge_app.plc.port import Port, silence
from edge_app.plc.registers import StationBlock
from edge_app.plc.request_ages import RequestAges
from edge_app.plc.transport import LinkError, Offer, PortLost, Report, nobody_at
from edge_app.plc.words import report_from, station_words
from edge_app.settings.plc_config import PlcConfig

_SLAVE_WAIT_S = 0.5


class TcpMaster:
    """Any failure drops the connection, so that a late reply can answer nothing."""

    def __init__(self, config: PlcConfig) -> None:
        # The link reports each failure once; pymodbus would log every retry.
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
        self._unit, self._name = config.unit, "{}:{}".format(*config.address)
        self._client = ModbusTcpClient(
            config.host, port=config.address[1], timeout=config.timeout_ms / 1000, retries=0
        )
        if not self._client.connect():  # type: ignore[no-untyped-call]
            raise nobody_at(config)

    def read(self, address: int, count: int) -> Sequence[int]:
        words = self._ask(
            lambda: self._client.read_holding_registers(address, count=count, device_id=self._unit)
        ).registers
        if len(words) != count:
            raise PortLost("it answers with {} registers, not {}", len(words), count)
        return words

    def write(self, address: int, words: Sequence[int]) -> None:
        self._ask(lambda: self._client.write_registers(address, [*words], device_id=self._unit))

    def _ask(self, request: Callable[[], ModbusPDU]) -> ModbusPDU:
        try:
            reply = request()
        except (ModbusException, OSError) as error:
            raise PortLost("it does not answer at {}", self._name) from error
        if reply.isError():
            raise rtu.refusal(reply.exception_code)
        return reply

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]


class Polled:
    """The PLC is the master."""

    def __init__(self, config: PlcConfig) -> None:
        self._config = config
        self._slave = rtu.Slave(Port(config), config.unit, self)
        self._plc_words = [0] * config.plc_words
        self._current: Callable[[], Offer] = Offer
        self._report: Report | None = None
        self._drained_at = time.monotonic()
        self._ages = RequestAges(config.timeout_ms / 1000)

    def exchange(self, current: Callable[[], Offer]) -> Report:
        self._current, self._report, heard = current, None, b""
        give_up = time.monotonic() + _SLAVE_WAIT_S
        while (listening_at := time.monotonic()) < give_up:
            heard += self._slave.serve()
            # Bytes can wait in the driver, but not from before the previous read.
            self._drained_at = listening_at
            if self._report is not None:
                return self._report
        raise LinkError(silence(heard) if heard else "it does not poll: check the cable and unit")

    def read(self, address: int, count: int) -> Sequence[int] | None:
        config = self._config
        self._ages.sent_after(self._drained_at)
        if own := _within(address - config.plc_block, count, config.plc_words):
            return self._plc_words[own]
        if wanted := _within(address - config.station_block, count, config.station_words):
            offer = self._current()
            if wanted.start <= StationBlock._fields.index("result_id") < wanted.stop:
                self._report = Report(None, offer.block, self._drained_at)
            return station_words(config, offer)[wanted]
        return None

    def write(self, address: int, words: Sequence[int]) -> bool:
        config = self._config
        if written := _within(address - config.plc_block, len(words), config.plc_words):
            self._plc_words[written] = words
            as_of = self._ages.sent_after(self._drained_at)
            self._report = report_from(config, self._plc_words, None, as_of)
        return written is not None

    def close(self) -> None:
        self._slave.close()


def _within(offset: int, count: int, size: int) -> slice | None:
    return slice(offset, offset + count) if 0 <= offset <= size - count else None
