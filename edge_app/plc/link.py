"""The thread that keeps the blocks moving. It decides nothing."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress

from edge_app.errors import UserError, raising
from edge_app.plc import rtu
from edge_app.plc.modbus import Polled, TcpMaster
from edge_app.plc.polling import Master, Polling
from edge_app.plc.port import Port
from edge_app.plc.registers import StationBit, StationBlock
from edge_app.plc.stx import Ascii
from edge_app.plc.transport import LinkError, Offer, PortLost, Report, Transport
from edge_app.plc.wakeup import Wakeup
from edge_app.settings.plc_config import PlcConfig

_REOPEN_AFTER_S = 0.2
# Making an OPC UA server takes a second of the processor.
_SERVE_AGAIN_AFTER_S = 5.0
_LAST_EXCHANGES = 3


def needing_extra(config: PlcConfig) -> AbstractContextManager[None]:
    lack = "The link {} is not installed ({}); install labelgate[plc]"
    return raising(UserError, ModuleNotFoundError, lack, config.link)


def open_transport(config: PlcConfig) -> Transport:
    """Raises PortLost, or UserError if the link's library is absent."""
    with needing_extra(config):
        if config.link == "opcua":
            from edge_app.plc.opcua import OpcUaServer

            return OpcUaServer(config)
        if config.link == "rtu_slave":
            return Polled(config)
        return Ascii(config) if config.link == "ascii" else Polling(_master(config), config)


def _master(config: PlcConfig) -> Master:
    if config.link == "s7":
        from edge_app.plc.s7 import S7Master

        return S7Master(config)
    if config.link == "ethernet_ip":
        from edge_app.plc.logix import LogixMaster

        return LogixMaster(config)
    if config.link == "tcp":
        return TcpMaster(config)
    return rtu.Master(Port(config), config.unit, config.timeout_ms / 1000)


class Link:
    def __init__(self, config: PlcConfig) -> None:
        self.error: LinkError | None = None
        """Of the latest attempt."""
        self._config = config
        self._transport: Transport | None = None
        self._offer = (Offer(), math.inf)
        self._news = Wakeup()
        self._closing = False
        self._thread: threading.Thread | None = None
        try:
            self._transport = open_transport(config)
        except PortLost as error:
            self.error = error

    def start(self, on_report: Callable[[Report], None]) -> None:
        self._thread = threading.Thread(target=self._run, args=(on_report,), daemon=True)
        self._thread.start()

    def offer(
        self, block: StationBlock, result_expires_at: float, values: Mapping[str, str] | None = None
    ) -> None:
        is_news = block.result_id not in (0, self._offer[0].block.result_id)
        self._offer = (Offer(block, values or {}), result_expires_at)
        if is_news:
            self._news.notify()

    def _current(self) -> Offer:
        """A result is withdrawn on time even if the supervisor has stalled."""
        offer, result_expires_at = self._offer
        if time.monotonic() < result_expires_at:
            return offer
        bits = offer.block.bits & ~int(StationBit.RESULT_VALID)
        return Offer(offer.block._replace(bits=bits, verdict=0, reason_bits=0, result_id=0))

    def _run(self, on_report: Callable[[Report], None]) -> None:
        while not self._closing:
            try:
                self._transport = self._transport or open_transport(self._config)
                on_report(self._transport.exchange(self._current))
                self.error = None
            except PortLost as error:
                self.error = error
                self._drop_transport()
                time.sleep(
                    _SERVE_AGAIN_AFTER_S if self._config.link == "opcua" else _REOPEN_AFTER_S
                )
            except LinkError as error:
                self.error = error
            if not self._config.is_polled:
                self._news.wait(self._config.poll_ms / 1000)

    def _drop_transport(self) -> None:
        if self._transport is not None:
            self._transport.close()
        self._transport = None

    def _send_offline(self) -> None:
        """A PLC that is the master may write before it reads again."""
        with suppress(LinkError):
            for _ in range(_LAST_EXCHANGES):
                if self._transport is None:
                    return
                if self._transport.exchange(self._current).delivered == self._current().block:
                    return

    def close(self) -> None:
        """Tell the PLC that the station is offline, if it still listens."""
        self._closing = True
        if self._thread is not None:
            self._thread.join()
            self._send_offline()
        self._drop_transport()
        self._news.close()
