"""What a command's handler works with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from edge_app.label.base import Frozen
from edge_app.records.writer import Writer
from edge_app.station.channel import NotRunning
from edge_app.station.commands import Command, StartBypass
from edge_app.station.status import AlarmCode


class Controls(Protocol):
    """All that a command may do to a running line."""

    @property
    def plc_confirms_rejects(self) -> bool: ...
    def reload(self, models_too: bool = False) -> None: ...
    def take_up_recipes(self, who: str, why: str, confirm: bool) -> None: ...
    def reset_stop(self, who: str, why: str) -> None: ...
    def acknowledge(self, code: AlarmCode, who: str, why: str) -> None: ...
    def trust_clock(self) -> None: ...
    def start_bypass(self, command: StartBypass) -> None: ...
    def end_bypass(self, who: str, why: str) -> None: ...
    def start_test(self, who: str, why: str) -> None: ...
    def end_test(self, who: str, why: str) -> None: ...


@dataclass(frozen=True)
class CommandContext:
    folder: Path
    records: Writer
    running: Controls | None = None

    @property
    def line(self) -> Controls:
        if self.running is None:
            raise NotRunning(self.folder)
        return self.running


Handlers = Mapping[type[Command[Any]], Callable[[CommandContext, Any], Frozen | None]]
"""A handler runs between cartons, so it must be quick. With no reply of its own it is `Done`."""
