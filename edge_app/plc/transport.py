"""What every kind of link does: carry one block each way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from edge_app.plc.registers import PlcBlock, StationBlock


class LinkError(Exception):
    """One exchange failed. The message is a clause that says how."""


class PortLost(LinkError):
    """The port or connection must be opened again."""


class PortBusy(PortLost):
    """Another program holds the port."""


@dataclass(frozen=True)
class Report:
    """One exchange. A PLC that is the master reads and writes apart, so a half may be missing."""

    block: PlcBlock | None
    delivered: StationBlock | None
    """What the PLC is known to have received."""
    as_of: float
    """The block is no older than this, on the monotonic clock."""


class Transport(Protocol):
    def exchange(self, current: Callable[[], StationBlock]) -> Report:
        """Raises LinkError after a short, bounded time."""
        ...

    def close(self) -> None: ...
