"""Cartons, outcomes and reviews as messages for other programs, in the order of their commits."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import select

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.label.inspection import Inspection, Verdict
from edge_app.label.reasons import Code
from edge_app.records import chain, tables
from edge_app.records.lookups import names_of
from edge_app.records.reader import Reader
from edge_app.records.rows import Decision, Outcome, RecordDetail

_TOLD = ("inspections", "outcomes", "reviews")


class Entry(NamedTuple):
    link: chain.Link
    row: dict[str, Any] | None
    """As it is stored, or None if it is gone."""
    carton: RecordDetail | None
    """The one that the event is about, as it stands now."""


def entries(reader: Reader, after: int, limit: int) -> list[Entry]:
    """The links of the chain that follow a position."""
    with reader.reading() as connection:
        links = chain.links(connection, after, limit)
        rows = chain.rows_of(connection, links)
    about = [
        row.get("inspection_id", link.row_id) if row and link.source in (*_TOLD, "images") else 0
        for link, row in zip(links, rows, strict=True)
    ]
    cartons = {each.record.id: each for each in reader.details(sorted(set(about) - {0}))}
    return [*map(Entry, links, rows, map(cartons.get, about))]


class Event(Frozen):
    station: str
    position: int
    """In the station's chain. It rises from message to message, and not by one."""
    hash: str
    """The event's, in the chain. A message that comes twice has the same."""
    record_id: int
    time: datetime


class Objection(Frozen):
    code: Code
    field: str | None
    message: str


class LabelSeen(Frozen):
    view: str | None
    place: tuple[int, int] | None
    """Its row and column in a tray."""
    recipe: str | None
    recipe_version: int | None
    fields: dict[str, str | None]
    barcodes: list[str]


class CartonEvent(Event):
    verdict: Verdict
    reasons: list[Objection]
    fields: dict[str, str | None]
    barcodes: list[str]
    batch: str | None
    serials: list[str]
    carton_id: int
    is_test: bool
    job_id: int | None
    order: str | None
    recipe: str | None
    recipe_version: int | None
    labels: list[LabelSeen]
    """Each one of a carton with views, or of a tray. `fields` are those on which they agree."""


class OutcomeEvent(Event):
    outcome: Outcome


class ReviewEvent(Event):
    decision: Decision
    who: str
    why: str


def events(some: list[Entry]) -> Iterator[tuple[str, Event]]:
    """Each after the name of its kind: cartons, outcomes or reviews."""
    for link, row, carton in some:
        if row is None or carton is None or link.source not in _TOLD:
            continue
        record = carton.record
        common: dict[str, Any] = {
            "station": carton.station,
            "position": link.position,
            "hash": link.hash,
            "record_id": record.id,
            "time": datetime.fromisoformat(row["time"]).astimezone(record.time.tzinfo),
        }
        if link.source == "outcomes":
            yield "outcomes", OutcomeEvent(**common, outcome=row["outcome"])
        elif link.source == "reviews":
            review = {key: row[key] for key in ("decision", "who", "why")}
            yield "reviews", ReviewEvent(**common, **review)
        else:
            yield "cartons", _carton_event(common, carton)


def _carton_event(common: dict[str, Any], carton: RecordDetail) -> CartonEvent:
    inspection, names = carton.record.inspection, names_of(carton)
    return CartonEvent(
        **common,
        **carton.record.model_dump(include={"carton_id", "is_test", "job_id"}),
        verdict=inspection.verdict,
        reasons=[
            Objection(code=each.code, field=each.field, message=each.message)
            for each in inspection.reasons
        ],
        **_read(inspection),
        batch=names.batch,
        serials=names.serials,
        order=carton.order,
        labels=[LabelSeen(view=e.view, place=e.place, **_read(e)) for e in inspection.labels],
    )


def _read(inspection: Inspection) -> dict[str, Any]:
    return {
        "recipe": inspection.label_type,
        "recipe_version": inspection.recipe_version,
        "fields": {name: field.value for name, field in inspection.fields.items()},
        "barcodes": [barcode.text for barcode in inspection.barcodes],
    }


class News(Frozen):
    """What followed a carton, oldest first."""

    follows: str
    """That carton's hash. It is another once a restored station has used its number again."""
    cartons: list[CartonEvent] = []
    outcomes: list[OutcomeEvent] = []
    reviews: list[ReviewEvent] = []


def news_after(reader: Reader, record_id: int, limit: int) -> News:
    """It ends with the `limit`th carton, so that the next call goes on from that one."""
    links = tables.chain.c
    own = select(links.position, links.hash).filter_by(source="inspections", row_id=record_id)
    with reader.reading() as connection:
        found = connection.execute(own).first() if record_id else (0, "")
    if found is None:
        raise UserError("There is no such record")
    position, follows = found
    news: dict[str, Any] = {"cartons": [], "outcomes": [], "reviews": []}
    while some := entries(reader, position, 3 * limit):
        for kind, event in events(some):
            news[kind].append(event)
            if len(news["cartons"]) == limit:
                return News(follows=follows, **news)
        position = some[-1].link.position
    return News(follows=follows, **news)
