"""The plc section of the config. conveyor_config.yaml explains each key."""

from typing import Literal

from pydantic import Field, model_validator

from edge_app.label.base import Frozen

PLC_WORDS = 10
STATION_WORDS = 17

LinkKind = Literal["rtu_master", "rtu_slave", "tcp", "ascii", "none"]


class PlcConfig(Frozen):
    link: LinkKind = "rtu_master"
    port: str = Field(default="/dev/ttyUSB0", min_length=1)
    baud: int = Field(default=19200, ge=1200, le=4_000_000)
    parity: Literal["none", "even", "odd"] = "none"
    stop_bits: Literal[1, 2] = 1
    host: str = Field(default="127.0.0.1", min_length=1)
    tcp_port: int = Field(default=502, ge=1, le=65535)
    unit: int = Field(default=1, ge=0, le=255)
    plc_block: int = Field(default=0, ge=0, le=65536 - PLC_WORDS)
    station_block: int = Field(default=20, ge=0, le=65536 - STATION_WORDS)
    poll_ms: int = Field(default=15, ge=1, le=500)
    timeout_ms: int = Field(default=150, ge=10, le=5000)
    heartbeat_timeout_ms: int = Field(default=1500, ge=100, le=60_000)

    @model_validator(mode="after")
    def _possible(self) -> "PlcConfig":
        if -STATION_WORDS < self.station_block - self.plc_block < PLC_WORDS:
            raise ValueError(
                f"plc_block ({PLC_WORDS} words) and station_block ({STATION_WORDS} words) overlap"
            )
        if self.link.startswith("rtu") and not 1 <= self.unit <= 247:
            raise ValueError("unit must lie between 1 and 247 on a serial line")
        return self
