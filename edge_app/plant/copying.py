"""Copying a station's records to the plant database.

Rows are keyed by their hash in the chain, so sending one twice changes nothing, and neither two
stations of one name nor a restored one can collide. The database itself says how far it has got.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from edge_app.plant import database
from edge_app.plant.database import Connection, in_plain_words, value_key
from edge_app.plant.state import LineState
from edge_app.plant.summaries import Summaries, bring_up_to_date
from edge_app.records import chain
from edge_app.records.export.columns import visible
from edge_app.records.feed import Entry
from edge_app.records.lookups import box_numbers, names_of
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.rows import RecordDetail
from edge_app.records.state import Tokens

_ADD_EVENTS = """
INSERT INTO labelgate_events (station, hash, position, source, content)
SELECT %s, * FROM unnest(%s::text[], %s::bigint[], %s::text[], %s::text[])
ON CONFLICT DO NOTHING RETURNING hash
"""
_ADD_CARTON = """
INSERT INTO labelgate_cartons VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s) ON CONFLICT (hash)
DO UPDATE SET outcome = excluded.outcome, review = excluded.review, dossier = excluded.dossier
"""
_ADD_VALUES = "INSERT INTO labelgate_values SELECT unnest(%s::text[]), %s ON CONFLICT DO NOTHING"
_ADD_NUMBER = "INSERT INTO labelgate_numbers VALUES (%s, %s) ON CONFLICT DO NOTHING"
_SET_STATE = """
INSERT INTO labelgate_lines VALUES (%s, %s, %s, now())
ON CONFLICT (station, origin) DO UPDATE SET state = excluded.state, heard = excluded.heard
"""


class Copier:
    def __init__(self, url: str, reader: Reader) -> None:
        self._reader, self._origin = reader, reader.chain_start()
        self._summaries, self._summed_id = Summaries(), 0
        with in_plain_words():
            self._plant: Connection = database.connect(url)

    def resume(self) -> int:
        """Links go in order, so a bisection finds the first that is lacking, even if the plant's
        database or this station has been restored since."""

        def is_lacking(position: int) -> bool:
            with self._reader.reading() as connection:
                key = chain.hash_at(connection, position)
            found = self._plant.execute("SELECT 1 FROM labelgate_events WHERE hash = %s", [key])
            return found.fetchone() is None

        with in_plain_words():
            # One that has records is left as it is: its upgrade takes long, and an owner's rights.
            if not database.has_records(self._plant):
                bring_up_to_date(self._plant)
            return bisect_left(range(1, self._reader.mark().position + 1), True, key=is_lacking)

    def send(self, some: list[Entry], state: LineState) -> None:
        plant, station = self._plant, visible(state.station)
        with in_plain_words(), plant.transaction():
            new = self._copy(station, some) if some else []
            # Asked only now, as the copying has waited for an upgrade that was under way.
            if database.has_overview(plant):
                self._sum_up(new)
                plant.execute(_SET_STATE, [station, self._origin, state.model_dump_json()])

    def close(self, is_sound: bool) -> None:
        self._plant.close()

    def _copy(self, station: str, some: list[Entry]) -> list[RecordDetail]:
        """Returns the cartons that were not there before."""
        cartons = {each.carton.hash: each.carton for each in some if each.carton}.values()
        columns = map(list, zip(*map(_event, some), strict=True))
        with self._plant.cursor() as cursor:
            added = {key for (key,) in cursor.execute(_ADD_EVENTS, [station, *columns])}
            cursor.executemany(_ADD_CARTON, map(_carton, cartons))
            cursor.executemany(_ADD_VALUES, ((_keys(each), each.hash) for each in cartons))
            cursor.executemany(_ADD_NUMBER, _numbers(cartons))
        return [each for each in cartons if each.hash in added]

    def _sum_up(self, new: list[RecordDetail]) -> None:
        if not new:
            return
        before = new[0].record.id - 1
        if before != self._summed_id:  # A run of rejects may have begun before this connection.
            passes = self._reader.search(Filter(verdict="pass", up_to_id=before), 1)
            run = Filter(after_id=passes[0].record.id - 1 if passes else 0, up_to_id=before)
            for carton in self._reader.stream(run):
                self._summaries.follow(carton)
        self._summaries.add(self._plant, new)
        self._summed_id = new[-1].record.id


def _event(entry: Entry) -> tuple[str, int, str, str | None]:
    link, row, _ = entry
    # The hashes of PINs and tokens stay on the station.
    is_open = row and link.source != "users" and row.get("name") != Tokens.NAME
    return link.hash, link.position, link.source, chain.content(row) if row and is_open else None


def _carton(detail: RecordDetail) -> tuple[object, ...]:
    record, names = detail.record, names_of(detail)
    return (
        *(detail.hash, visible(detail.station), record.id, record.time),
        *(record.inspection.verdict, record.is_test),
        *(text and visible(text) for text in (names.batch, next(iter(names.serials), None))),
        *(detail.outcome, detail.review and detail.review.decision, detail.model_dump_json()),
    )


def _keys(detail: RecordDetail) -> list[str]:
    names = names_of(detail)
    values = (
        *(value for _, value in names.values),
        *names.serials,
        *(detail.job.expected.values() if detail.job else ()),
    )
    return sorted({value_key(value) for value in values if value})


def _numbers(details: Iterable[RecordDetail]) -> Iterator[tuple[int, str]]:
    for detail in details:
        names = names_of(detail)
        digits = (value for _, value in names.values if re.fullmatch("[0-9]{1,18}", value))
        numbers = {*map(int, digits)}.union(*box_numbers(detail.record.inspection, names).values())
        yield from ((number, detail.hash) for number in numbers)
