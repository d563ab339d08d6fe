"""The screen section of the config. docs/touchscreen.md explains each key."""

from datetime import time
from ipaddress import ip_address
from pathlib import Path

from pydantic import Field, field_validator, model_validator

from edge_app.label.base import Frozen
from edge_app.label.rules import TimeOfDay
from edge_app.messages.catalogs import Language


class ScreenConfig(Frozen):
    enabled: bool = True
    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback makes everyone sign in, even to look."""
    port: int = Field(default=8700, ge=0, le=65535)
    """0 takes any free port."""
    host_names: tuple[str, ...] = ()
    """Names by which browsers reach the station, besides localhost and its addresses."""
    certificate: Path | None = None
    private_key: Path | None = None
    metrics_token: str | None = Field(default=None, min_length=16)
    """Lets Prometheus in where a sign-in is needed."""
    idle_lock_minutes: float = Field(default=5, gt=0, le=480)
    language: Language = "en"
    shifts: tuple[TimeOfDay, ...] = Field(default=(time(6), time(14), time(22)), min_length=1)
    """When each shift begins."""
    reject_limit_percent: float = Field(default=2, gt=0, le=100)

    @field_validator("host")
    @classmethod
    def _is_address(cls, host: str) -> str:
        address = "127.0.0.1" if host == "localhost" else host
        try:
            return str(ip_address(address))
        except ValueError:
            raise ValueError("write an IP address, such as 127.0.0.1 or 0.0.0.0") from None

    @model_validator(mode="after")
    def _has_both(self) -> "ScreenConfig":
        if (self.certificate is None) != (self.private_key is None):
            raise ValueError("certificate and private_key go together")
        return self

    @property
    def is_on_network(self) -> bool:
        """A host name on loopback means that a proxy brings the network in."""
        return bool(self.host_names) or not ip_address(self.host).is_loopback
