"""The line view's content, kept up to date from the records and the station's status."""

import time
from collections import deque
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.label.limits import Limits
from edge_app.records.counts import Tally, tally
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.rows import Challenge, CheckResult, RecordDetail, StoredJob
from edge_app.settings.recipes import load_version
from edge_app.station.channel import send
from edge_app.station.commands import GetStatus
from edge_app.station.quality import challenge
from edge_app.station.quality.procedures import first_carton
from edge_app.station.status import Status, Trend
from edge_app.touchscreen import trends, views
from edge_app.touchscreen.setup import Setup
from edge_app.touchscreen.trends import Trends
from edge_app.touchscreen.views import Carton

_REJECTS_SHOWN = 4
_PICTURE_WAIT_S = 1
_RATE_WINDOW_S = 60
_REREAD_AFTER = 1000
"""With more unseen records than this, counting afresh is quicker than catching up."""


class Testing(Frozen):
    challenge: Challenge
    carton: Carton | None
    """The one that waits to be checked."""
    judged: CheckResult | None


class Live(Frozen):
    time: datetime
    status: Status
    job: StoredJob | None
    counts: Tally
    """Of the latest job, or since the station started if there has been none."""
    per_minute: int
    carton: Carton | None
    rejects: list[Carton]
    """Newest first, without test cartons."""
    reject_rate: Trend
    print_quality: Trend
    first_carton: Carton | None
    """While it waits for approval."""
    testing: Testing | None
    test_failed: bool


class Follower:
    """Not thread-safe: one task calls it for all browsers."""

    def __init__(self, setup: Setup, reader: Reader) -> None:
        self._setup, self._reader = setup, reader
        self._scope: Filter | None = None
        self._seen_id = 0
        self._counts = Tally()
        self._trends = self._new_trends()
        self._times: deque[float] = deque(maxlen=2000)
        self._newest: deque[RecordDetail] = deque(maxlen=8)
        self._rejects: deque[RecordDetail] = deque(maxlen=_REJECTS_SHOWN)

    def look(self) -> Live:
        status = send(self._setup.station, GetStatus())
        job = self._reader.latest_job()
        self._catch_up(Filter(job_id=job.id) if job else Filter(since=self._setup.started))
        awaits_approval = job and status.hold and status.hold.code == "first_carton"
        first = first_carton(self._reader, job.id) if job and awaits_approval else None
        last_test = self._reader.last_completed_challenge() if status.test_due else None
        return Live(
            time=datetime.now().astimezone(),
            # The registers are for the set-up screen, which needs a permission.
            status=status.model_copy(update={"from_plc": {}, "to_plc": {}}),
            job=job if job and "ended" not in job.steps else None,
            counts=self._counts,
            per_minute=self._per_minute(),
            carton=next(iter(self._presentable(self._newest)), None),
            rejects=self._presentable(self._rejects),
            reject_rate=self._trends.reject_rate(),
            print_quality=self._trends.print_quality(),
            first_carton=first and self._view(first),
            testing=self._testing() if status.test_mode else None,
            test_failed=last_test is not None and last_test.result == "failed",
        )

    def _catch_up(self, scope: Filter) -> None:
        last_id = self._reader.last_id()
        if scope != self._scope or last_id - self._seen_id > _REREAD_AFTER:
            self._start_over(scope, last_id)
        elif last_id > self._seen_id:
            for detail in self._reader.stream(Filter(after_id=self._seen_id, up_to_id=last_id)):
                self._add(detail, counts=detail.record.job_id == scope.job_id)
        self._scope, self._seen_id = scope, last_id

    def _add(self, detail: RecordDetail, counts: bool) -> None:
        record = detail.record
        self._newest.append(detail)
        if not record.is_test:
            self._times.append(record.time.timestamp())
            if record.inspection.verdict == "reject":
                self._rejects.append(detail)
        if counts:
            self._counts = self._counts.plus(record.inspection.kind, record.is_test)
            if not record.is_test:
                self._trends.add(record.inspection)

    def _start_over(self, scope: Filter, last_id: int) -> None:
        search = self._reader.search
        scope = scope.model_copy(update={"up_to_id": last_id})
        with self._reader.reading() as connection:
            self._counts = tally(connection, scope)
        production = scope.model_copy(update={"is_test": False})
        first = search(production, trends.BASELINE_CARTONS, newest_first=False)
        latest = search(production, trends.CARTONS)
        records = {each.record.id: each.record for each in first + latest}
        self._trends = self._new_trends()
        for key in sorted(records):
            self._trends.add(records[key].inspection)
        rejects = Filter(up_to_id=last_id, verdict="reject", is_test=False)
        for kept, found in (
            (self._times, [each.record.time.timestamp() for each in latest]),
            (self._newest, search(Filter(up_to_id=last_id), 1)),
            (self._rejects, search(rejects, _REJECTS_SHOWN)),
        ):
            kept.clear()
            kept.extendleft(found)  # type: ignore[arg-type]

    def _new_trends(self) -> Trends:
        limits_of = partial(_field_limits, self._setup.station)
        return Trends(limits_of, self._setup.config.reject_limit_percent)

    def _per_minute(self) -> int:
        now = time.time()
        recent = [moment for moment in self._times if 0 <= now - moment < _RATE_WINDOW_S]
        if len(recent) < 2:
            return len(recent)
        return round(60 * (len(recent) - 1) / max(1, now - recent[0]))

    def _view(self, detail: RecordDetail) -> Carton:
        return views.carton(self._setup.station, detail)

    def _presentable(self, details: deque[RecordDetail]) -> list[Carton]:
        """Newest first. A picture is saved just after its record, and the two show together."""
        return [
            carton
            for carton in map(self._view, reversed(details))
            if (carton.picture and all(view.picture for view in carton.views))
            or carton.kind == "not_inspected"
            or abs(time.time() - carton.time.timestamp()) > _PICTURE_WAIT_S
        ]

    def _testing(self) -> Testing | None:
        test = challenge.open_challenge(self._reader)
        if test is None:
            return None
        carton = next(iter(challenge.unchecked(self._reader, test)), None)
        judged = carton and challenge.verdict_result(test.plan[len(test.checks)], carton)
        return Testing(challenge=test, carton=carton and self._view(carton), judged=judged)


@lru_cache(maxsize=64)
def _field_limits(station: Path, name: str, version: int) -> dict[str, Limits]:
    try:
        fields = load_version(station, name, version).recipe.fields
    except UserError:
        return {}
    return {name: field.limits for name, field in fields.items()}
