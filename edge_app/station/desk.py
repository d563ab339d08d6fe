"""What a command's handler works with."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from edge_app.records.writer import Writer
from edge_app.station.channel import NotRunning

if TYPE_CHECKING:
    from edge_app.station.line import Line
    from edge_app.station.quality.procedures import Procedures


@dataclass(frozen=True)
class Desk:
    folder: Path
    records: Writer
    running: "Line | None" = None

    @property
    def line(self) -> "Line":
        if self.running is None:
            raise NotRunning(self.folder)
        return self.running

    @property
    def procedures(self) -> "Procedures":
        return self.line.procedures.procedures
