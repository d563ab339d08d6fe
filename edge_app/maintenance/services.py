"""What runs in the export's process. The supervisor names it, so imports are late."""

import os
from datetime import datetime
from pathlib import Path

from edge_app.maintenance.priority import low_priority
from edge_app.settings.records_config import ExportConfig, PicturesConfig
from edge_app.station.channel import send

_NICENESS = 10


class ExportService:
    def __init__(self, station: Path, export: ExportConfig, pictures: PicturesConfig) -> None:
        self._station, self._export, self._pictures = station, export, pictures
        os.nice(_NICENESS)

    def run(self, due: datetime | None) -> None:
        with low_priority(self._station):
            from edge_app.maintenance.nightly_export import export_and_purge

            export_and_purge(self._station, self._export, self._pictures, due, send)

    def close(self) -> None:
        """Nothing outlives the process."""
