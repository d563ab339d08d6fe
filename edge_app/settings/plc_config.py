"""The plc section of the config. conveyor_config.yaml explains each key."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from edge_app.label.base import Frozen
from edge_app.label.rules import element_named

PLC_WORDS = 10
STATION_WORDS = 17
WEIGHT_WORDS = 3
VALUE_WORDS = 12
# With more, a block would not fit one message of Modbus or of an S7-1200.
MAX_VALUES = 7

LinkKind = Literal["rtu_master", "rtu_slave", "tcp", "ascii", "opcua", "s7", "ethernet_ip", "none"]
USUAL_TCP_PORTS = {"tcp": 502, "opcua": 4840, "s7": 102, "ethernet_ip": 44818}

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,39}"


def _tag(text: str) -> str:
    if not re.fullmatch(rf"(Program:)?{_NAME}(\.{_NAME})*", text):
        raise ValueError("write a tag's name with no index, such as Labels or Program:Main.Labels")
    return text


def _value_name(text: str) -> str:
    if not (re.fullmatch(r"\w[\w-]{0,63}", text) or element_named(text)):
        raise ValueError("write a field's name or a GS1 element, as in [batch, (17)]")
    return text


Tag = Annotated[str, AfterValidator(_tag)]
ValueName = Annotated[str, AfterValidator(_value_name)]


class PlcConfig(Frozen):
    link: LinkKind = "rtu_master"
    port: str = Field(default="/dev/ttyUSB0", min_length=1)
    baud: int = Field(default=19200, ge=1200, le=4_000_000)
    parity: Literal["none", "even", "odd"] = "none"
    stop_bits: Literal[1, 2] = 1
    host: str = Field(default="127.0.0.1", min_length=1)
    tcp_port: int | None = Field(default=None, ge=1, le=65535)
    unit: int = Field(default=1, ge=0, le=255)
    plc_block: int = Field(default=0, ge=0, le=65536 - PLC_WORDS)
    station_block: int = Field(default=20, ge=0, le=65536 - STATION_WORDS)
    rack: int = Field(default=0, ge=0, le=7)
    slot: int | None = Field(default=None, ge=0, le=31)
    data_block: int | None = Field(default=None, ge=1, le=65535)
    plc_tag: Tag = "Labelgate_ToStation"
    station_tag: Tag = "Labelgate_FromStation"
    security: Literal["sign_and_encrypt", "none"] = "sign_and_encrypt"
    certificates: Path = Path("opcua")
    weights: bool = False
    expected: tuple[ValueName, ...] = Field(default=(), max_length=MAX_VALUES)
    read_back: tuple[ValueName, ...] = Field(default=(), max_length=MAX_VALUES)
    poll_ms: int = Field(default=15, ge=1, le=500)
    timeout_ms: int = Field(default=150, ge=10, le=5000)
    heartbeat_timeout_ms: int = Field(default=1500, ge=100, le=60_000)

    @model_validator(mode="after")
    def _possible(self) -> "PlcConfig":
        if self.link in ("rtu_master", "rtu_slave", "tcp", "s7"):
            self._check_addresses()
        if self.link.startswith("rtu") and not 1 <= self.unit <= 247:
            raise ValueError("unit must lie between 1 and 247 on a serial line")
        # No default, as the station would write into a block that holds something else.
        if self.link == "s7" and self.data_block is None:
            raise ValueError("link: s7 needs data_block, the number of the DB")
        if self.plc_tag.lower() == self.station_tag.lower():
            raise ValueError("plc_tag and station_tag must differ")
        if any(len(set(names)) < len(names) for names in (self.expected, self.read_back)):
            raise ValueError("expected and read_back may each name a value only once")
        return self

    def _check_addresses(self) -> None:
        blocks = (
            f"plc_block ({self.plc_words} words) and station_block ({self.station_words} words)"
        )
        if -self.station_words < self.station_block - self.plc_block < self.plc_words:
            raise ValueError(f"{blocks} overlap")
        if max(self.plc_block + self.plc_words, self.station_block + self.station_words) > 65536:
            raise ValueError(f"{blocks} must end before 65536")

    @property
    def is_serial(self) -> bool:
        return self.link in ("rtu_master", "rtu_slave", "ascii")

    @property
    def is_polled(self) -> bool:
        """Whether the PLC asks and the station answers."""
        return self.link in ("rtu_slave", "opcua")

    @property
    def address(self) -> tuple[str, int]:
        return self.host, USUAL_TCP_PORTS[self.link] if self.tcp_port is None else self.tcp_port

    @property
    def cpu_slot(self) -> int:
        """Left out, that of an S7-1200 or S7-1500, or of a CompactLogix."""
        return int(self.link == "s7") if self.slot is None else self.slot

    @property
    def cyclic_plc_words(self) -> int:
        """How many of the PLC's words every exchange carries."""
        return PLC_WORDS + WEIGHT_WORDS * self.weights

    @property
    def plc_words(self) -> int:
        if not self.expected:
            return self.cyclic_plc_words
        return PLC_WORDS + WEIGHT_WORDS + VALUE_WORDS * len(self.expected)

    @property
    def station_words(self) -> int:
        return STATION_WORDS + VALUE_WORDS * len(self.read_back)
