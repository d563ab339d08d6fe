"""One data block of a Siemens S7, by PUT/GET, through python-snap7."""

import logging
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import snap7
from snap7.error import S7ConnectionError, S7Error, S7TimeoutError

from edge_app.plc.transport import PortLost, nobody_at
from edge_app.settings.plc_config import PlcConfig

# Only by its text does the library tell a wrong address from a wrong slot.
_NO_TCP = "TCP connection failed"


class S7Master:
    """Any failure drops the connection, so that a late reply can answer nothing."""

    def __init__(self, config: PlcConfig) -> None:
        logging.getLogger("snap7").setLevel(logging.CRITICAL)
        self._config, self._number = config, config.data_block or 0
        self._client = snap7.Client()
        host, port = config.address
        try:
            self._client.connect(host, config.rack, config.cpu_slot, port)
        except S7Error as error:
            if _NO_TCP in str(error):
                raise nobody_at(config) from error
            raise PortLost(
                "{} takes no S7 connection to rack {}, slot {}: check plc.rack and plc.slot (1 on "
                "an S7-1200 or S7-1500, 2 on an S7-300)",
                host,
                config.rack,
                config.cpu_slot,
            ) from error
        connection = self._client.connection
        assert connection is not None and connection.socket is not None
        connection.socket.settimeout(config.timeout_ms / 1000)
        try:  # Nothing is written to a block that is not all there.
            self.read(config.plc_block, config.plc_words)
            self.read(config.station_block, config.station_words)
        except PortLost:
            self.close()
            raise

    def read(self, address: int, count: int) -> Sequence[int]:
        with self._explaining(address + count):
            data = self._client.db_read(self._number, 2 * address, 2 * count)
        return struct.unpack(f">{count}H", data)

    def write(self, address: int, words: Sequence[int]) -> None:
        data = bytearray(struct.pack(f">{len(words)}H", *words))
        with self._explaining(address + len(words)):
            self._client.db_write(self._number, 2 * address, data)

    @contextmanager
    def _explaining(self, words_needed: int) -> Iterator[None]:
        try:
            yield
        except (S7ConnectionError, S7TimeoutError, OSError) as error:
            raise PortLost("it does not answer at {}", self._config.host) from error
        except (S7Error, struct.error) as error:
            # A refusal of the whole request has a code; one of the block or its range has none.
            if getattr(error, "error_code", None):
                raise PortLost(
                    "it refuses the request ({}): in the CPU's protection, turn \"Permit access "
                    'with PUT/GET" on',
                    error,
                ) from error
            raise PortLost(
                "it has no DB{} with {} bytes: check plc.data_block and the block's length, and "
                'turn its "Optimized block access" off',
                self._number,
                2 * words_needed,
            ) from error

    def close(self) -> None:
        self._client.disconnect()
