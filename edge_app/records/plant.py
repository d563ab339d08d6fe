"""The plant's PostgreSQL: a copy of many stations' records, sent on and searched.

Rows are keyed by their hash in the chain, so sending one twice changes nothing, and neither two
stations of one name nor a restored one can collide. The database itself says how far it has got.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from edge_app.errors import UserError
from edge_app.records import chain
from edge_app.records.export.columns import visible
from edge_app.records.lookups import box_numbers, names_of
from edge_app.records.question import Question
from edge_app.records.reader import Reader
from edge_app.records.rows import RecordDetail

LINKS_AT_ONCE = 500
# An index entry holds about 2,700 bytes, and a row that it refused would block all after it.
_KEY_LENGTH = 200
_USUAL = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "client_encoding": "UTF8"}
_LATER_EVENTS = ("outcomes", "images", "reviews")
_SCHEMA = """
SELECT pg_advisory_xact_lock(hashtext('labelgate'));
CREATE TABLE IF NOT EXISTS labelgate_events (
    hash text PRIMARY KEY, station text NOT NULL, position bigint NOT NULL,
    source text NOT NULL, content text, received timestamptz NOT NULL DEFAULT now());
CREATE TABLE IF NOT EXISTS labelgate_cartons (
    hash text PRIMARY KEY, station text NOT NULL, record_id bigint NOT NULL,
    time timestamptz NOT NULL, verdict text NOT NULL, is_test boolean NOT NULL,
    batch text, serial text, outcome text, review text, dossier text NOT NULL);
CREATE INDEX IF NOT EXISTS labelgate_cartons_time ON labelgate_cartons (time);
CREATE TABLE IF NOT EXISTS labelgate_values (
    value text, hash text REFERENCES labelgate_cartons, PRIMARY KEY (value, hash));
CREATE TABLE IF NOT EXISTS labelgate_numbers (
    number bigint, hash text REFERENCES labelgate_cartons, PRIMARY KEY (number, hash));
"""
_ADD_EVENT = "INSERT INTO labelgate_events VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING"
_ADD_CARTON = """
INSERT INTO labelgate_cartons VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s) ON CONFLICT (hash)
DO UPDATE SET outcome = excluded.outcome, review = excluded.review, dossier = excluded.dossier
"""
_ADD_VALUES = "INSERT INTO labelgate_values SELECT unnest(%s::text[]), %s ON CONFLICT DO NOTHING"
_ADD_NUMBER = "INSERT INTO labelgate_numbers VALUES (%s, %s) ON CONFLICT DO NOTHING"
_NEAR_A_REJECT = """(station, record_id) IN (
    SELECT station, record_id + step FROM labelgate_cartons, generate_series(-1, 1) AS step
    WHERE verdict = 'reject')"""
# An older station listed only the numbers that a serial rule counted.
_WITH_NUMBER = """hash IN (SELECT hash FROM labelgate_numbers WHERE number BETWEEN %s AND %s)
    OR substring(serial FROM '[0-9]{1,18}$')::bigint BETWEEN %s AND %s"""

Connection = psycopg.Connection[tuple[Any, ...]]


@contextmanager
def _in_plain_words() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"PostgreSQL: {cause}") from error


def _connect(url: str) -> Connection:
    try:
        options: dict[str, Any] = {**_USUAL, **conninfo_to_dict(url)}
    except psycopg.ProgrammingError:
        # Its message would quote the password.
        raise UserError("Write the database as postgresql://USER@HOST/DATABASE") from None
    return psycopg.connect(autocommit=True, **options)


class Forwarder:
    def __init__(self, reader: Reader, url: str) -> None:
        self.position = 0
        """Of the last link that is known to be across."""
        self._reader, self._url = reader, url
        self._plant: Connection | None = None

    def close(self) -> None:
        if self._plant is not None:
            self._plant.close()
        self._plant = None

    def send_some(self) -> bool:
        """One transaction. Returns whether more may be waiting."""
        try:
            with _in_plain_words():
                return self._send(self._plant or self._resume())
        except UserError:
            self.close()
            raise

    def _resume(self) -> Connection:
        """Links go in order, so a bisection finds the first that is lacking, even if the plant's
        database or this station has been restored since."""
        self._plant = plant = _connect(self._url)
        if plant.execute("SELECT to_regclass('labelgate_numbers')").fetchone() == (None,):
            with plant.transaction():
                plant.execute(_SCHEMA)

        def is_lacking(position: int) -> bool:
            with self._reader.reading() as connection:
                key = chain.hash_at(connection, position)
            found = plant.execute("SELECT 1 FROM labelgate_events WHERE hash = %s", [key])
            return found.fetchone() is None

        positions = range(1, self._reader.mark().position + 1)
        self.position = bisect_left(positions, True, key=is_lacking)
        return plant

    def _send(self, plant: Connection) -> bool:
        with self._reader.reading() as connection:
            links = chain.links(connection, self.position, LINKS_AT_ONCE)
            rows = chain.rows_of(connection, links)
        if not links:
            plant.execute("SELECT 1")
            return False
        station, events, touched = visible(self._reader.station_name()), [], set()
        for link, row in zip(links, rows, strict=True):
            # The hashes of PINs stay on the station.
            content = chain.content(row) if row and link.source != "users" else None
            events.append((link.hash, station, link.position, link.source, content))
            if row and link.source in ("inspections", *_LATER_EVENTS):
                touched.add(row.get("inspection_id", link.row_id))
        details = list(self._reader.details(sorted(touched)))
        with plant.transaction(), plant.cursor() as cursor:
            cursor.executemany(_ADD_EVENT, events)
            cursor.executemany(_ADD_CARTON, map(_carton, details))
            cursor.executemany(_ADD_VALUES, ((_keys(each), each.hash) for each in details))
            cursor.executemany(_ADD_NUMBER, _numbers(details))
        self.position = links[-1].position
        return len(links) == LINKS_AT_ONCE


def _carton(detail: RecordDetail) -> tuple[object, ...]:
    record, names = detail.record, names_of(detail)
    return (
        *(detail.hash, visible(detail.station), record.id, record.time),
        *(record.inspection.verdict, record.is_test),
        *(text and visible(text) for text in (names.batch, next(iter(names.serials), None))),
        *(detail.outcome, detail.review and detail.review.decision, detail.model_dump_json()),
    )


def _key(value: str) -> str:
    return visible(value.lower())[:_KEY_LENGTH]


def _keys(detail: RecordDetail) -> list[str]:
    names = names_of(detail)
    values = (
        *names.values.values(),
        *names.serials,
        *(detail.job.expected.values() if detail.job else ()),
    )
    return sorted({_key(value) for value in values if value})


def _numbers(details: list[RecordDetail]) -> Iterator[tuple[int, str]]:
    for detail in details:
        names = names_of(detail)
        digits = (value for value in names.values.values() if re.fullmatch("[0-9]{1,18}", value))
        numbers = {*box_numbers(detail.record.inspection, names).values(), *map(int, digits)}
        yield from ((number, detail.hash) for number in numbers)


def plant_candidates(url: str, question: Question) -> Iterator[RecordDetail]:
    """Oldest first, from every station. Any reject may be a carton that was not read."""
    with_value = "hash IN (SELECT hash FROM labelgate_values WHERE value = %s)"
    conditions: list[tuple[str, tuple[str | int | datetime | None, ...]]]
    if question.batch or (question.serial and not question.by_number):
        conditions = [
            (
                f"({with_value} OR {_NEAR_A_REJECT})",
                (_key(question.batch or question.serial or ""),),
            )
        ]
    elif question.by_number:
        conditions = [(f"({_WITH_NUMBER} OR {_NEAR_A_REJECT})", question.by_number * 2)]
    else:
        conditions = [
            ("time >= %s", (question.since,)),
            ("time < %s", (question.before,)),
            # A bypassed carton is stored as a reject, and listed with the passes.
            ("verdict IN (%s, 'reject')", (question.verdict,)),
        ]
    given = [(sql, values) for sql, values in conditions if values[0] is not None]
    where = " AND ".join(["true", *(sql for sql, _ in given)])
    query = f"SELECT dossier FROM labelgate_cartons WHERE {where} ORDER BY time, station, record_id"
    with _in_plain_words(), _connect(url) as plant, plant.cursor() as cursor:
        for (text,) in cursor.stream(query, [value for _, values in given for value in values]):
            try:
                yield RecordDetail.model_validate_json(text)
            except ValueError:
                raise UserError("A record there is from a newer Labelgate: upgrade") from None
