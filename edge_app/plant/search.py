"""The records of all lines that a question needs to see. `records.trace` then answers it."""

from collections.abc import Iterator
from itertools import chain, islice

from edge_app.errors import UserError
from edge_app.plant.database import dossiers, has_overview, value_key, visiting
from edge_app.records.question import Question
from edge_app.records.rows import RecordDetail
from edge_app.records.trace import Trace

_WITH_VALUE = "SELECT hash FROM labelgate_values WHERE value = %(value)s"
# An older station listed only the numbers that a serial rule counted.
_WITH_NUMBER = """SELECT hash FROM labelgate_numbers WHERE number BETWEEN %(low)s AND %(high)s
    UNION SELECT hash FROM labelgate_cartons
    WHERE substring(serial FROM '[0-9]{1,18}$')::bigint BETWEEN %(low)s AND %(high)s"""
# An older station sends no spans, so any of its rejects may hide any number.
_MAY_HIDE = """ UNION SELECT hash FROM labelgate_spans WHERE low <= %(high)s AND high >= %(low)s
    UNION SELECT hash FROM labelgate_cartons AS reject WHERE verdict = 'reject'
    AND NOT EXISTS (SELECT FROM labelgate_spans WHERE hash = reject.hash)"""
# From those cartons to their neighbours, and on through each run of rejects to its end.
_WITH_THEIR_RUNS = """hash = ANY(ARRAY(
    WITH RECURSIVE near AS (
        SELECT hash, station, record_id, true AS leads_on FROM labelgate_cartons
        WHERE hash = ANY(ARRAY({}))
        UNION
        SELECT next.* FROM near, LATERAL (
            SELECT hash, station, record_id, verdict = 'reject' FROM labelgate_cartons
            WHERE station = near.station AND record_id IN (near.record_id - 1, near.record_id + 1)
            OFFSET 0) AS next
        WHERE leads_on)
    SELECT DISTINCT hash FROM near))"""
# With no overview there is no index to walk by.
_WITH_ALL_RUNS = """hash IN ({}) OR (station, record_id) IN (
    SELECT station, record_id + step FROM labelgate_cartons, generate_series(-1, 1) AS step
    WHERE verdict = 'reject')"""
_IN_STRETCH = {
    "since": "time >= %(since)s",
    "before": "time < %(before)s",
    # A bypassed carton is stored as a reject, and listed with the passes.
    "verdict": "verdict IN (%(verdict)s, 'reject')",
}


def plant_trace(url: str, question: Question, most: int | None = None) -> Trace:
    """`most` limits a question that names no batch or serial, which may be about every carton."""
    candidates = _candidates(url, question, most)
    # The first is fetched now, so that a failure comes before any answer is begun.
    return Trace(question, chain([*islice(candidates, 1)], candidates))


def _candidates(url: str, question: Question, most: int | None) -> Iterator[RecordDetail]:
    low, high = question.counted or (None, None)
    value = value_key(question.batch or question.serial or "")
    given = dict(question) | {"value": value, "low": low, "high": high}
    with visiting(url) as plant, plant.cursor() as cursor:
        matching = f"FROM labelgate_cartons WHERE {_condition(question, has_overview(plant))}"
        if most and not question.names_cartons:
            beyond = plant.execute(f"SELECT {matching} OFFSET {most} LIMIT 1", given)
            if beyond.rowcount:
                raise UserError("That is too many cartons. Narrow the search")
        query = f"SELECT dossier {matching} ORDER BY time, station, record_id"
        yield from dossiers(cursor.stream(query, given))


def _condition(question: Question, is_indexed: bool) -> str:
    if not question.names_cartons:
        given = (sql for name, sql in _IN_STRETCH.items() if getattr(question, name))
        return " AND ".join(["true", *given])
    showing = _WITH_NUMBER if question.by_number and not question.batch else _WITH_VALUE
    if not is_indexed:
        return _WITH_ALL_RUNS.format(showing)
    may_hide = _MAY_HIDE if question.counted and not question.batch else ""
    return _WITH_THEIR_RUNS.format(showing + may_hide)
