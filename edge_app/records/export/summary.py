"""One page on an export's cartons, as HTML that needs no script and no network."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta, tzinfo

from edge_app.messages.catalogs import Language
from edge_app.pages.render import render
from edge_app.records.export.columns import visible
from edge_app.records.rows import Mark, RecordDetail

_MOST_LINES = 10
_MOST_BARS = 62


class Summary:
    def __init__(self) -> None:
        self._kinds: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._outcomes: Counter[tuple[str, str]] = Counter()
        self._hours: defaultdict[datetime, Counter[str]] = defaultdict(Counter)
        self._batches: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._span: tuple[datetime, datetime] | None = None

    def add(self, detail: RecordDetail, batch: str | None) -> None:
        record, verdict = detail.record, detail.record.inspection.verdict
        first, last = self._span or (record.time, record.time)
        self._span = min(first, record.time), max(last, record.time)
        self._kinds["test" if record.is_test else record.inspection.kind or "passed"] += 1
        if record.is_test:
            return
        self._reasons.update({reason.code.value for reason in record.inspection.reasons})
        self._outcomes[verdict, detail.outcome or "unknown"] += 1
        self._hours[record.time.replace(minute=0, second=0, microsecond=0)][verdict] += 1
        self._batches[visible(batch or "")][verdict] += 1

    def page(self, station: str, name: str, head: Mark, language: Language) -> str:
        unit, bars = _bars(self._hours)
        batches = sorted(self._batches.items(), key=lambda batch: -batch[1].total())
        others = [counts for _, counts in batches[_MOST_LINES:]]
        return render(
            "summary.html",
            language,
            station=visible(station),
            name=visible(name),
            head=head,
            span=[each.isoformat(" ", "seconds") for each in self._span or ()],
            kinds=self._kinds,
            unit=unit,
            bars=bars,
            most=max((counts.total() for _, counts in bars), default=0),
            reasons=self._reasons.most_common(_MOST_LINES),
            outcomes=self._outcomes.most_common(),
            batches=batches[:_MOST_LINES],
            others=len(others),
            of_others=sum(others, Counter[str]()),
        )


def _bars(hours: dict[datetime, Counter[str]]) -> tuple[str, list[tuple[str, Counter[str]]]]:
    """Hours are told apart by their offset, so the one that the clocks repeat has two bars."""
    if not hours:
        return "hour", []
    first, last, hour = min(hours), max(hours), timedelta(hours=1)
    if last - first < _MOST_BARS * hour:
        idle = (first + step * hour for step in range((last - first) // hour))
        every = {start.astimezone(_zone_at(start, hours)): Counter[str]() for start in idle}
        every = {start: counts for start, counts in every.items() if start not in hours} | hours
        return "hour", [(f"{start:%H:%M}", every[start]) for start in sorted(every)]
    by_day = last - first < timedelta(days=_MOST_BARS)
    periods: defaultdict[date, Counter[str]] = defaultdict(Counter)
    for step in range((last - first).days if by_day else 0):
        periods[first.date() + timedelta(days=step)] = Counter()
    for start, counts in hours.items():
        periods[start.date() if by_day else start.date().replace(day=1)] += counts
    unit, pattern = ("day", "%m-%d") if by_day else ("month", "%Y-%m")
    return unit, [(f"{start:{pattern}}", periods[start]) for start in sorted(periods)]


def _zone_at(moment: datetime, hours: Iterable[datetime]) -> tzinfo | None:
    return max(start for start in hours if start <= moment).tzinfo
