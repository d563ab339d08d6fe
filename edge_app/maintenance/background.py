"""The maintenance that goes on while a station runs."""

from edge_app.maintenance.export_scheduler import ExportScheduler
from edge_app.maintenance.priority import InspectionPriority
from edge_app.station.shared import Shared


class Maintenance:
    def __init__(self, shared: Shared) -> None:
        self._priority = InspectionPriority(shared.run.folder)
        shared.resources.callback(self._priority.close)
        self._exports = ExportScheduler(shared)
        shared.resources.callback(self._exports.close)

    def step(self, now: float, is_line_busy: bool) -> None:
        self._priority.claim(is_line_busy)
        self._exports.step(now)

    def is_finished(self, drained_at: float, is_shutting_down: bool) -> bool:
        """A source that ends lets an export finish."""
        return is_shutting_down or not self._exports.is_working
