"""What every kind of link does: carry one block each way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from edge_app.messages.message import Message
from edge_app.plc.registers import PlcBlock, StationBlock
from edge_app.settings.plc_config import USUAL_TCP_PORTS, PlcConfig


class LinkError(Exception):
    """One exchange failed. The message is a clause that says how."""

    def __init__(self, message: str, *arguments: object) -> None:
        super().__init__(Message(message, *arguments) if arguments else message)


class PortLost(LinkError):
    """The port or connection must be opened again."""


class PortBusy(PortLost):
    """Another program holds the port."""


class Unfit(LinkError):
    """The two ends are not set up to match, so trying again will not help."""


def nobody_at(config: PlcConfig) -> PortLost:
    (host, port), usual = config.address, USUAL_TCP_PORTS[config.link]
    if port == usual:
        return PortLost("nothing accepts a connection at {}", f"{host}:{port}")
    hint = "nothing accepts a connection at {} (the usual port for {} is {})"
    return PortLost(hint, f"{host}:{port}", config.link, usual)


class Offer(NamedTuple):
    """What the station shows the PLC."""

    block: StationBlock = StationBlock()
    values: Mapping[str, str] = {}
    """Those read on the carton whose result is in the block."""


@dataclass(frozen=True)
class Report:
    """One exchange. A PLC that is the master reads and writes apart, so a half may be missing."""

    block: PlcBlock | None
    delivered: StationBlock | None
    """What the PLC is known to have received."""
    as_of: float
    """The block is no older than this, on the monotonic clock."""
    grams: int | None = None
    """The weight of the carton that the block's trigger ID names."""
    expected: Mapping[str, str] = field(default_factory=dict)
    """The values that go with the block's command, while that is new."""


class Transport(Protocol):
    def exchange(self, current: Callable[[], Offer]) -> Report:
        """Raises LinkError after a short, bounded time."""
        ...

    def close(self) -> None: ...
