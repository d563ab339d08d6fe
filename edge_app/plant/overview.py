"""What the plant's page shows, as the plant database has it."""

import threading
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from edge_app.label.base import Frozen
from edge_app.plant.database import Connection, connect, in_plain_words, parsed
from edge_app.plant.state import LineState
from edge_app.records.history import NEVER_LEFT

SILENT_AFTER_S = 5
MOST_REPEATS = 100
_STEPS = 24
# Ages are by the database's clock alone, so a station's wrong one cannot hide its silence.
_LINES = """
SELECT state, extract(epoch FROM now() - heard), coalesce(cartons, 0), coalesce(rejects, 0)
FROM labelgate_lines LEFT JOIN (
    SELECT station, sum(cartons) AS cartons, sum(cartons) FILTER (WHERE reason <> '') AS rejects
    FROM labelgate_minutes WHERE minute > now() - interval '1 hour' GROUP BY station
) AS counted USING (station) ORDER BY station, origin
"""
# A pass that the PLC then put in the reject bin has given its serial back.
_REPEATS = """
SELECT key, scope, value, passes FROM labelgate_serials, LATERAL (
    SELECT json_agg(json_build_object('station', station, 'record_id', record_id, 'time', time)
        ORDER BY time) AS passes
    FROM labelgate_cartons WHERE hash = ANY(hashes) AND coalesce(outcome, '') <> ALL(%s)) AS held
WHERE cardinality(hashes) > 1 AND acknowledged_by IS NULL AND json_array_length(passes) > 1
ORDER BY key LIMIT %s
"""
_ACKNOWLEDGE = "UPDATE labelgate_serials SET acknowledged_by = %s WHERE key = ANY(%s)"
_BY_REASON = """
SELECT reason, floor(extract(epoch FROM minute - %(since)s) / %(step_s)s)::int, sum(cartons)
FROM labelgate_minutes WHERE minute >= %(since)s AND minute < %(before)s
    AND station = coalesce(%(station)s, station) GROUP BY 1, 2
"""
_OFFERS = "SELECT name, version, hashes FROM labelgate_recipes ORDER BY name, version"


class Line(Frozen):
    state: LineState
    """The last that it sent, but for its recipes."""
    silent_s: int | None
    """For how long it has not been heard, once that is too long."""
    cartons: int
    rejects: int
    """Both of the last hour, without test cartons."""


class Pass(Frozen):
    station: str
    record_id: int
    time: datetime


class Repeat(Frozen):
    """A serial that passed more than once."""

    key: UUID
    scope: str
    serial: str
    passes: list[Pass]


class Plant(Frozen):
    time: datetime
    lines: list[Line]
    repeats: list[Repeat]
    """The first hundred that nobody has acknowledged."""


class Trends(Frozen):
    """Cartons in each of 24 equal steps of time."""

    since: datetime
    before: datetime
    cartons: list[int]
    rejects: dict[str, list[int]]
    """By their leading reason, the commonest first."""


class InUse(Frozen):
    station: str
    version: int
    """The line's own number, as in its records."""
    published: int | None
    """The published version that it is, if any."""
    is_running: bool


class RecipeUse(Frozen):
    name: str
    newest: int | None
    """Of the published versions."""
    lines: list[InUse]


class Overview:
    """It keeps one connection, for which threads take turns."""

    def __init__(self, url: str) -> None:
        self._url, self._turn = url, threading.Lock()
        self._plant: Connection | None = None

    def _ask(self, query: str, values: Any = None) -> list[tuple[Any, ...]]:
        with self._turn, in_plain_words():
            if self._plant is None or self._plant.closed:
                self._plant = connect(self._url)
                self._plant.execute("SET jit = off")
            answer = self._plant.execute(query, values)
            return answer.fetchall() if answer.description else []

    def look(self) -> Plant:
        repeats = []
        for key, scope, serial, passes in self._ask(_REPEATS, [list(NEVER_LEFT), MOST_REPEATS]):
            local = [Pass(**each) for each in passes]
            local = [each.model_copy(update={"time": each.time.astimezone()}) for each in local]
            repeats.append(Repeat(key=key, scope=scope, serial=serial, passes=local))
        lines = [
            Line(
                state=parsed(LineState, text).model_copy(update={"recipes": {}}),
                silent_s=int(age_s) if age_s > SILENT_AFTER_S else None,
                cartons=cartons,
                rejects=rejects,
            )
            for text, age_s, cartons, rejects in self._ask(_LINES)
        ]
        return Plant(time=datetime.now().astimezone(), lines=lines, repeats=repeats)

    def acknowledge(self, keys: list[UUID], who: str) -> None:
        self._ask(_ACKNOWLEDGE, [who, keys])

    def trends(self, hours: int, station: str | None) -> Trends:
        before = datetime.now().astimezone().replace(second=0, microsecond=0) + timedelta(minutes=1)
        since, step_s = before - timedelta(hours=hours), hours * 3600 / _STEPS
        asked = {"since": since, "before": before, "step_s": step_s, "station": station}
        counts: defaultdict[str, list[int]] = defaultdict(lambda: [0] * _STEPS)
        cartons = [0] * _STEPS
        for reason, step, count in self._ask(_BY_REASON, asked):
            counts[reason][step] = count
            cartons[step] += count
        reasons = sorted(counts.keys() - {""}, key=lambda reason: (-sum(counts[reason]), reason))
        rejects = {reason: counts[reason] for reason in reasons}
        return Trends(since=since, before=before, cartons=cartons, rejects=rejects)

    def recipes(self) -> list[RecipeUse]:
        newest: dict[str, int] = {}
        published: dict[str | None, int] = {}
        for name, version, hashes in self._ask(_OFFERS):
            newest[name] = version
            published |= dict.fromkeys(hashes, version)
        uses = defaultdict(list)
        for text, *_ in self._ask(_LINES):
            state = parsed(LineState, text)
            for name, kept in state.recipes.items():
                use = InUse(
                    station=state.station,
                    version=kept.version,
                    published=published.get(kept.hash),
                    is_running=state.job is not None and name in state.job.recipes,
                )
                uses[name].append(use)
        names = sorted(newest.keys() | uses.keys())
        return [RecipeUse(name=name, newest=newest.get(name), lines=uses[name]) for name in names]
