"""The quality of a job's barcodes over its latest cartons, to warn before they reject. No I/O."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

from edge_app.judge.barcode_quality import least_grade, print_grade
from edge_app.label.inspection import Inspection
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message
from edge_app.records.rows import NewRecord
from edge_app.station.status import Trend

_WINDOW = 15
_CARTONS = 300
_POINTS = 30
_WARNING_FALL = 1.0
_WARNING_HEADROOM = 0.5
_RECOVERY = 0.3
"""How far above its limit a trend must come to end the warning, so that it does not flicker."""


@dataclass
class _Series:
    least: float = 0
    start: float | None = None
    grades: deque[float] = field(default_factory=lambda: deque(maxlen=_WINDOW))
    medians: deque[float] = field(default_factory=lambda: deque(maxlen=_CARTONS))
    warning: bool = False

    @property
    def limit(self) -> float:
        near_rejects = self.least + _WARNING_HEADROOM if self.least else 0
        return round(min(4, max(near_rejects, (self.start or 0) - _WARNING_FALL)), 1)

    def add(self, grade: float) -> None:
        self.grades.append(grade)
        self.medians.append(now := median(self.grades))
        if len(self.grades) == _WINDOW:
            self.start = now if self.start is None else self.start
            self.warning = now < min(4, self.limit + _RECOVERY * self.warning)


class BarcodeTrends:
    def __init__(self) -> None:
        self._job_id: int | None = None
        self._series: dict[tuple[str, str], _Series] = {}

    def add(self, record: NewRecord, recipes: Iterable[Recipe]) -> None:
        if record.job_id != self._job_id:
            self._job_id, self._series = record.job_id, {}
        by_name = {recipe.name: recipe for recipe in recipes}
        for label in () if record.is_test else record.inspection.parts:
            if recipe := by_name.get(label.label_type or ""):
                self._add_label(label, recipe)

    def _add_label(self, label: Inspection, recipe: Recipe) -> None:
        for barcode in label.barcodes:
            if barcode.name in recipe.barcodes and (grade := print_grade(barcode)) is not None:
                series = self._series.setdefault((recipe.name, barcode.name), _Series())
                series.least = least_grade(recipe.barcodes[barcode.name])
                series.add(grade)

    def weakest(self) -> Trend | None:
        """The trend of the symbol that is nearest to its limit."""
        if not self._series:
            return None
        series = min(self._series.values(), key=lambda s: (not s.warning, s.medians[-1] - s.limit))
        points = list(series.medians)[:: -max(1, len(series.medians) // _POINTS)][::-1]
        return Trend(
            points=[round(point, 1) for point in points], limit=series.limit, warning=series.warning
        )

    @property
    def warning(self) -> str | None:
        for (recipe, name), series in self._series.items():
            if series.warning:
                return Message(
                    "The quality of {} on {} has fallen below {} of 4", name, recipe, series.limit
                )
        return None
