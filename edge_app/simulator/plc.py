"""A simulated PLC: the program, scanning, at the far end of any of the station's links."""

import socket
import struct
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from edge_app.errors import UserError
from edge_app.plc import rtu, stx
from edge_app.plc.port import Port
from edge_app.plc.registers import StationBlock
from edge_app.plc.transport import LinkError, PortLost
from edge_app.settings.plc_config import PLC_WORDS, STATION_WORDS, PlcConfig
from edge_app.simulator.plc_program import PlcProgram

_SCAN_S = 0.02
_TCP_HEADER = struct.Struct(">HHHB")


class SimulatedPlc:
    """`config` is the station's, except that its port names the PLC's end of the cable."""

    def __init__(self, config: PlcConfig, program: PlcProgram) -> None:
        self._config, self._program = config, program
        self._lock = threading.RLock()
        self._closing = False
        self._listener = _listen(config) if config.link == "tcp" else None
        self._threads = [
            threading.Thread(target=work, daemon=True) for work in (self._scan, self._talk)
        ]
        for thread in self._threads:
            thread.start()

    @contextmanager
    def program(self) -> Iterator[PlcProgram]:
        with self._lock:
            self._program.scan(time.monotonic())
            yield self._program

    @property
    def tcp_port(self) -> int:
        return int(self._listener.getsockname()[1]) if self._listener else 0

    def close(self) -> None:
        self._closing = True
        for thread in self._threads:
            thread.join()
        if self._listener:
            self._listener.close()

    def read(self, address: int, count: int) -> Sequence[int] | None:
        with self.program() as program:
            is_ours = (address, count) == (self._config.plc_block, PLC_WORDS)
            return program.block() if is_ours else None

    def write(self, address: int, words: Sequence[int]) -> bool:
        if (address, len(words)) != (self._config.station_block, STATION_WORDS):
            return False
        with self.program() as program:
            program.receive(StationBlock(*words), time.monotonic())
        return True

    def _own_words(self) -> Sequence[int]:
        with self.program() as program:
            return program.block()

    def _scan(self) -> None:
        while not self._closing:
            with self.program():
                pass
            time.sleep(_SCAN_S)

    def _talk(self) -> None:
        talkers: dict[str, Callable[[Port], None]] = {
            "rtu_master": self._be_slave,
            "rtu_slave": self._be_master,
            "ascii": self._answer_ascii,
        }
        while not self._closing:
            try:
                if self._listener:
                    self._answer_tcp(self._listener)
                else:
                    with closing(Port(self._config)) as port:
                        talkers[self._config.link](port)
            except (PortLost, OSError):
                time.sleep(0.05)

    def _be_slave(self, port: Port) -> None:
        slave = rtu.Slave(port, self._config.unit, self)
        while not self._closing:
            slave.serve()

    def _be_master(self, port: Port) -> None:
        config = self._config
        master = rtu.Master(port, config.unit, config.timeout_ms / 1000)
        while not self._closing:
            try:
                master.write(config.plc_block, self._own_words())
                self.write(config.station_block, master.read(config.station_block, STATION_WORDS))
            except PortLost:
                raise
            except LinkError:
                pass
            time.sleep(config.poll_ms / 1000)

    def _answer_ascii(self, port: Port) -> None:
        heard = b""
        while not self._closing:
            heard = (heard + port.read())[-512:]
            message = heard[heard.rfind(stx.STX) :]
            is_whole = len(message.partition(stx.ETX)[2]) >= 4
            if not (is_whole and message.startswith(stx.STX + stx.FROM_STATION)):
                continue
            heard, reply = b"", stx.NAK
            for sequence, words in stx.decode(message, stx.FROM_STATION, STATION_WORDS):
                self.write(self._config.station_block, words)
                reply = stx.ACK + stx.encode(stx.FROM_PLC, sequence, self._own_words())
            port.write(reply)

    def _answer_tcp(self, listener: socket.socket) -> None:
        connection, _ = listener.accept()
        connection.settimeout(1)
        with connection, connection.makefile("rb") as stream, suppress(struct.error):
            while not self._closing:
                transaction, _, length, unit = _TCP_HEADER.unpack(stream.read(_TCP_HEADER.size))
                reply = rtu.answer(stream.read(max(length - 1, 0)), self)
                connection.sendall(_TCP_HEADER.pack(transaction, 0, len(reply) + 1, unit) + reply)


def _listen(config: PlcConfig) -> socket.socket:
    try:
        listener = socket.create_server((config.host, config.tcp_port))
    except OSError as error:
        address = f"{config.host}:{config.tcp_port}"
        raise UserError(f"The simulated PLC cannot listen at {address}: {error.strerror}") from None
    listener.settimeout(0.1)
    return listener
