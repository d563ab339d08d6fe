"""Reject rate and print quality over a job's latest cartons."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from statistics import fmean, median

from edge_app.label.inspection import Inspection
from edge_app.label.limits import Limits
from edge_app.station.status import Trend

CARTONS = 300
BASELINE_CARTONS = 20
PRINT_WARNING_PERCENT = 60
_POINTS = 30
_RATE_WINDOW = 100
_FEWEST_REJECTS = 3
_PRINT_WINDOW = 9

LimitsOf = Callable[[str, int], dict[str, Limits]]
"""From a recipe's name and version to its fields' limits."""


class Trends:
    def __init__(self, limits_of: LimitsOf, reject_limit_percent: float) -> None:
        self._limits_of = limits_of
        self._reject_limit = reject_limit_percent
        self._rejects: deque[float] = deque(maxlen=CARTONS)
        self._qualities: deque[float] = deque(maxlen=CARTONS)
        self._first_contrasts: dict[tuple[str, str], list[float]] = defaultdict(list)

    def add(self, inspection: Inspection) -> None:
        self._rejects.append(100 * (inspection.verdict == "reject"))
        if qualities := [each for label in inspection.parts for each in self._qualities_of(label)]:
            self._qualities.append(min(qualities))

    def reject_rate(self) -> Trend:
        points = _rolling(list(self._rejects), _RATE_WINDOW, fmean)
        # One reject among the first few cartons is a high rate and means nothing.
        is_telling = sum(map(bool, list(self._rejects)[-_RATE_WINDOW:])) >= _FEWEST_REJECTS
        warning = is_telling and points[-1] > self._reject_limit
        return Trend(points=points, limit=self._reject_limit, warning=warning)

    def print_quality(self) -> Trend:
        points = _rolling(list(self._qualities), _PRINT_WINDOW, median)
        warning = len(self._qualities) >= _PRINT_WINDOW and points[-1] < PRINT_WARNING_PERCENT
        return Trend(points=points, limit=PRINT_WARNING_PERCENT, warning=warning)

    def _qualities_of(self, inspection: Inspection) -> list[float]:
        """100 is the contrast at the job's start, and 0 the contrast at which a field rejects."""
        label_type, version = inspection.reading.label_type, inspection.recipe_version
        if label_type is None or version is None:
            return []
        qualities = []
        for name, limits in self._limits_of(label_type, version).items():
            field = inspection.reading.fields.get(name)
            if field is None or field.contrast <= 0:
                continue
            first = self._first_contrasts[label_type, name]
            if len(first) < BASELINE_CARTONS:
                first.append(field.contrast)
            # A ribbon that is already worn when the job starts does not count as 100.
            fresh = max(median(first), 1.5 * limits.contrast)
            share = (field.contrast - limits.contrast) / (fresh - limits.contrast)
            qualities.append(100 * min(1, max(0, share)))
        return qualities


def _rolling(
    values: list[float], window: int, summary: Callable[[Sequence[float]], float]
) -> list[float]:
    ends = range(len(values), 0, -max(1, len(values) // _POINTS))
    return [round(summary(values[max(0, end - window) : end]), 1) for end in reversed(ends)]
