"""What is worked out once for each carton, so that the plant's page need not read them all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from uuid import UUID

from edge_app.judge.causes import likeliest_first
from edge_app.label.reasons import Code
from edge_app.plant.database import Connection, create_tables, dossiers, has_overview
from edge_app.records.export.columns import visible
from edge_app.records.lookups import box_numbers, names_of
from edge_app.records.question import Span
from edge_app.records.rows import RecordDetail

_AT_ONCE = 1000
_ADD_SPAN = "INSERT INTO labelgate_spans VALUES (%s, %s, %s)"
_COUNT = """
INSERT INTO labelgate_minutes AS known VALUES (%s, %s, %s, %s)
ON CONFLICT (minute, station, reason) DO UPDATE SET cartons = known.cartons + excluded.cartons
"""
_ADD_SERIAL = """
INSERT INTO labelgate_serials AS known VALUES (%s, %s, %s, ARRAY[%s])
ON CONFLICT (key) DO UPDATE SET hashes = known.hashes || excluded.hashes, acknowledged_by = NULL
"""


@dataclass(frozen=True)
class Run:
    """A line's latest rejects in a row, and the pass before them."""

    rejects: int = 0
    seen: Mapping[str, Span] = field(default_factory=dict)
    """The least and the greatest box number, by its source."""
    packs: int = 1
    """The most numbers that one of them had, as a tray has several."""

    def after(self, carton: RecordDetail) -> tuple["Run", list[Span]]:
        """The run with one more carton, and the numbers that its unread ones may have had."""
        inspection = carton.record.inspection
        numbers = box_numbers(inspection, names_of(carton))
        own = {source: (min(each), max(each)) for source, each in numbers.items()}
        seen, packs = dict(self.seen), max(map(len, numbers.values()), default=1)
        for source, span in own.items():
            ends = (*span, *seen.get(source, ()))
            seen[source] = min(ends), max(ends)
        rejects = self.rejects + (inspection.verdict == "reject")
        most = max(packs, self.packs)
        spans = [
            (low - rejects * most, high + rejects * most) for low, high in seen.values() if rejects
        ]
        return Run(rejects, seen, most) if inspection.verdict == "reject" else Run(
            0, own, packs
        ), spans


class Summaries:
    """Give it each carton once, and each line's in their order."""

    def __init__(self) -> None:
        self._runs: defaultdict[str, Run] = defaultdict(Run)

    def follow(self, carton: RecordDetail) -> list[Span]:
        self._runs[carton.station], spans = self._runs[carton.station].after(carton)
        return spans

    def add(self, plant: Connection, cartons: Iterable[RecordDetail]) -> None:
        spans: list[tuple[str, int | None, int | None]] = []
        minutes: Counter[tuple[object, str, str]] = Counter()
        serials = set()
        for carton in cartons:
            record, inspection = carton.record, carton.record.inspection
            is_pass, hidden = inspection.verdict == "pass", self.follow(carton)
            spans += [(carton.hash, *span) for span in hidden]
            if not (hidden or is_pass):  # A reject with no row is one that was never looked at.
                spans.append((carton.hash, None, None))
            if record.is_test:
                continue
            cause = next((why.code for why in likeliest_first(inspection)), Code.UNKNOWN_LABEL)
            minute = record.time.replace(second=0, microsecond=0)
            minutes[minute, visible(carton.station), "" if is_pass else cause.value] += 1
            for serial in inspection.serials if is_pass else ():
                scope, value = visible(serial.scope), visible(serial.value)
                key = UUID(bytes=sha256(f"{scope}\n{value}".encode()).digest()[:16])
                serials.add((key, scope, value, carton.hash))
        with plant.cursor() as cursor:
            cursor.executemany(_ADD_SPAN, spans)
            # In one order on all lines, or two could wait for each other's rows.
            cursor.executemany(_ADD_SERIAL, sorted(serials))
            cursor.executemany(_COUNT, [(*key, minutes[key]) for key in sorted(minutes)])


def bring_up_to_date(plant: Connection) -> None:
    """Make the tables that are lacking, and sum up the cartons that are already there."""
    if has_overview(plant):
        return
    with plant.transaction(), plant.cursor("earlier") as earlier:
        if create_tables(plant):
            summaries = Summaries()
            earlier.execute("SELECT dossier FROM labelgate_cartons ORDER BY time, record_id")
            while some := earlier.fetchmany(_AT_ONCE):
                summaries.add(plant, dossiers(some))
