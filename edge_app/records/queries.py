"""The queries that turn rows into typed values."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from typing import Any, Literal

from pydantic import AwareDatetime
from sqlalchemy import (
    Column,
    ColumnElement,
    CompoundSelect,
    Connection,
    Integer,
    RowMapping,
    ScalarSelect,
    Select,
    Text,
    case,
    func,
    literal_column,
    select,
    text,
    type_coerce,
    union,
)

from edge_app.errors import raising
from edge_app.label.base import Frozen
from edge_app.label.inspection import Inspection, Verdict
from edge_app.label.reasons import Code
from edge_app.records import tables
from edge_app.records.database import StorageError
from edge_app.records.rows import (
    Challenge,
    ChallengeCheck,
    Decision,
    KeptPicture,
    Mark,
    Outcome,
    Record,
    RecordDetail,
    Review,
    SignedStep,
    StoredJob,
    is_misplaced,
)
from edge_app.records.tables import inspections

OutcomeState = Literal[Outcome, "unknown"]
"""`unknown` while the PLC has said nothing of the carton."""
ReviewState = Literal[Decision, "unreviewed"]
"""`unreviewed` is a reject that awaits its review, which a bypassed carton does not."""


class Listing(Frozen):
    """Conditions on how a carton was judged, and what became of it."""

    verdict: Verdict | None = None
    reason: Code | None = None
    is_test: bool | None = None
    is_reviewed: bool | None = None
    outcome: OutcomeState | None = None
    review: ReviewState | None = None


class Filter(Listing):
    """Which records are meant. Every condition that is given must hold."""

    since: AwareDatetime | None = None
    before: AwareDatetime | None = None
    after_id: int | None = None
    up_to_id: int | None = None
    job_id: int | None = None
    was_let_through: bool | None = None
    """Passed or bypassed."""
    serial: str | None = None
    """A serial, which may stand only in a barcode, or the value of any field."""
    made_as: str | None = None
    """A batch in any field, and also every carton of a job that expected it."""
    numbers: tuple[int, int] | None = None
    """The first and last of a range of serials, box numbers or other whole numbers."""

    def clauses(self) -> Iterator[ColumnElement[bool]]:
        column, values = inspections.c, tables.field_values.c
        if self.since or self.before:
            # As a subquery, or SQLite would rather read every record than sort the few that match.
            timed = inspections.alias().c
            since = [timed.time >= self.since] if self.since else []
            before = [timed.time < self.before] if self.before else []
            yield column.id.in_(select(timed.id).where(*since, *before))
        if self.after_id is not None:
            yield column.id > self.after_id
        if self.up_to_id is not None:
            yield column.id <= self.up_to_id
        if self.verdict is not None:
            # Most records are passes, so for them the index on verdict must not be chosen.
            is_reject = self.verdict == "reject"
            yield column.verdict == "reject" if is_reject else column.verdict != "reject"
        if self.was_let_through:
            yield (column.verdict != "reject") | _bypassed()
        elif self.was_let_through is not None:
            yield from (column.verdict == "reject", ~_bypassed())
        for name in ("job_id", "is_test"):
            if getattr(self, name) is not None:
                yield column[name] == getattr(self, name)
        if self.reason is not None:
            yield _among(tables.reason_codes.c.code, self.reason.value)
        if self.is_reviewed is not None:
            reviewed = column.id.in_(select(tables.reviews.c.inspection_id))
            yield reviewed if self.is_reviewed else ~reviewed
        if self.outcome is not None:
            yield func.coalesce(latest(tables.outcomes.c.outcome), "unknown") == self.outcome
        if self.review == "unreviewed":
            yield from Filter(was_let_through=False, is_reviewed=False).clauses()
        elif self.review is not None:
            yield from Filter(is_reviewed=True).clauses()
            yield latest(tables.reviews.c.decision) == self.review
        if self.serial is not None:
            yield _among(values.value, self.serial) | _among(tables.serials.c.value, self.serial)
        if self.made_as is not None:
            yield column.id.in_(_made_as(self.made_as))
        if self.numbers is not None:
            yield column.id.in_(_numbered(*self.numbers))


def _bypassed() -> ColumnElement[bool]:
    return _among(tables.reason_codes.c.code, Code.BYPASSED.value)


def _numbered(first: int, last: int) -> CompoundSelect[Any]:
    serials, values = tables.serials.c, tables.field_values.c
    is_within = literal_column(tables.VALUE_NUMBER, Integer).between(first, last)
    return union(
        select(serials.inspection_id).where(serials.number.between(first, last)),
        select(values.inspection_id).where(text(tables.HAS_NUMBER), is_within),
    )


def _made_as(batch: str) -> CompoundSelect[Any]:
    # Plants name this field as they please, so the value is looked for in every field.
    values, made = tables.field_values.c, inspections.alias().c
    expected = func.json_each(tables.jobs.c.job, "$.expected").table_valued("value")
    expects_it = select(expected).where(expected.c.value.collate("NOCASE") == batch).exists()
    jobs = select(tables.jobs.c.id).where(expects_it)
    return union(
        select(values.inspection_id).where(values.value == batch),
        select(made.id).where(made.job_id.in_(jobs)),
    )


def _among(column: Column[Any], value: str) -> ColumnElement[bool]:
    return inspections.c.id.in_(select(column.table.c.inspection_id).where(column == value))


def latest(column: Column[Any], as_of: Mark | None = None) -> ScalarSelect[Any]:
    """The column's value in an inspection's last event of that kind."""
    events = column.table.alias().c
    query = select(events[column.name]).where(events.inspection_id == inspections.c.id)
    if as_of is not None:
        query = query.where(events.id <= getattr(as_of, column.table.name))
    return query.order_by(events.id.desc()).limit(1).correlate(inspections).scalar_subquery()


def _pictures(as_of: Mark | None) -> ScalarSelect[Any]:
    """A JSON object with each view's."""
    images = tables.images.alias().c
    picture = func.json_object("path", images.path, "sha256", images.sha256)
    query = select(func.json_group_object(images.view, picture))
    query = query.where(images.inspection_id == inspections.c.id)
    if as_of is not None:
        query = query.where(images.id <= as_of.images)
    return query.correlate(inspections).scalar_subquery()


@lru_cache(maxsize=4)
def _details(as_of: Mark | None) -> Select[Any]:
    chain, images, reviews = tables.chain, tables.images, tables.reviews
    last_outcome = latest(tables.outcomes.c.outcome, as_of)
    is_its_link = (chain.c.source == inspections.name) & (chain.c.row_id == inspections.c.id)
    return select(
        *(inspections.c[name] for name in _STORED_AS_THEY_ARE),
        # As text, which pydantic parses in half the time.
        type_coerce(inspections.c.inspection, Text),
        type_coerce(inspections.c.time, Text),
        inspections.c.utc_offset_s,
        tables.model_sets.c.hashes,
        func.coalesce(chain.c.hash, "").label("hash"),
        tables.sequences.c.run_id,
        tables.runs.c.station,
        tables.runs.c.software_version,
        tables.jobs.c.job,
        tables.jobs.c.order,
        last_outcome.label("outcome"),
        images.c.path.label("image"),
        images.c.sha256.label("image_sha256"),
        case((images.c.view.is_not(None), _pictures(as_of))).label("pictures"),
        *(reviews.c[name].label(f"review_{name}") for name in Review.model_fields),
    ).select_from(
        inspections.outerjoin(tables.sequences)
        .outerjoin(tables.runs)
        .outerjoin(tables.jobs)
        .outerjoin(tables.model_sets)
        .outerjoin(chain, is_its_link)
        .outerjoin(images, images.c.id == latest(images.c.id, as_of))
        .outerjoin(reviews, reviews.c.id == latest(reviews.c.id, as_of))
    )


_STORED_AS_THEY_ARE = (
    "id",
    "carton_id",
    "job_id",
    "is_test",
    "source",
    "latency_ms",
    "recipe_hash",
)
_JOINED = RecordDetail.model_fields.keys() - {"record", "review", "small_image", "pictures"}


def details(
    connection: Connection, matching: Filter, limit: int, newest_first: bool
) -> list[RecordDetail]:
    order = inspections.c.id.desc() if newest_first else inspections.c.id
    return _load(connection, _details(None).where(*matching.clauses()).order_by(order).limit(limit))


def details_of(connection: Connection, keys: list[int], as_of: Mark | None) -> list[RecordDetail]:
    """Oldest first, without the events after `as_of`."""
    query = _details(as_of).where(inspections.c.id.in_(keys))
    return _load(connection, query.order_by(inspections.c.id))


def _load(connection: Connection, query: Select[Any]) -> list[RecordDetail]:
    with raising(StorageError, ValueError, "A stored record is damaged: {}"):
        return [_detail(row) for row in connection.execute(query).mappings().all()]


def _detail(row: RowMapping) -> RecordDetail:
    zone = timezone(timedelta(seconds=row["utc_offset_s"]))
    record = Record(
        **{name: row[name] for name in _STORED_AS_THEY_ARE},
        time=datetime.fromisoformat(row["time"]).astimezone(zone),
        inspection=Inspection.model_validate_json(row["inspection"]),
        model_hashes=row["hashes"] or {},
    )
    review = None
    if row["review_time"]:
        review = Review(**{name: row[f"review_{name}"] for name in Review.model_fields})
    joined = {name: row[name] for name in _JOINED}
    # They were saved in the order in which the cameras happened to answer.
    pictures = dict(sorted(json.loads(row["pictures"] or "{}").items()))
    detail = RecordDetail(**joined, record=record, review=review, pictures=pictures)
    if pictures:  # The view at fault may be one that gave none.
        main = detail.pictures.get(record.inspection.main_view or "")
        return detail.showing(main or next(iter(detail.pictures.values())))
    return detail.showing(
        row["image"] and KeptPicture(path=row["image"], sha256=row["image_sha256"])
    )


def runs(numbers: Iterable[int]) -> list[range]:
    """Rising numbers as runs of consecutive ones."""
    found: list[range] = []
    for number in numbers:
        first = found.pop().start if found and found[-1].stop == number else number
        found.append(range(first, number + 1))
    return found


def jobs(connection: Connection, *conditions: ColumnElement[bool], limit: int) -> list[StoredJob]:
    """Newest first."""
    query = select(tables.jobs).where(*conditions).order_by(tables.jobs.c.id.desc()).limit(limit)
    rows = connection.execute(query).mappings().all()
    steps: dict[int, dict[Any, SignedStep]] = {row["id"]: {} for row in rows}
    signed = select(tables.job_steps).where(tables.job_steps.c.job_id.in_(steps))
    for step in connection.execute(signed.order_by(tables.job_steps.c.id)):
        steps[step.job_id][step.step] = SignedStep(
            time=step.time, who=step.who, inspection_id=step.inspection_id
        )
    return [StoredJob(**row, steps=steps[row["id"]]) for row in rows]


def active_job(connection: Connection) -> StoredJob | None:
    return next((job for job in jobs(connection, limit=1) if "ended" not in job.steps), None)


_CHECKS = (
    select(
        *(tables.challenge_checks.c[name] for name in ("time", "who", "inspection_id", "result")),
        latest(tables.outcomes.c.outcome).label("outcome"),
    )
    .select_from(tables.challenge_checks.outerjoin(inspections))
    .order_by(tables.challenge_checks.c.id)
)


def challenges(
    connection: Connection, *conditions: ColumnElement[bool], limit: int
) -> list[Challenge]:
    """Newest first."""
    table, checks = tables.challenges, tables.challenge_checks
    query = select(table).where(*conditions).order_by(table.c.id.desc()).limit(limit)

    def checks_of(test: RowMapping) -> Iterator[ChallengeCheck]:
        rows = connection.execute(_CHECKS.where(checks.c.challenge_id == test["id"])).mappings()
        for kind, row in zip(test["plan"], rows.all(), strict=False):
            is_refuted = row["result"] == "ok" and is_misplaced(kind, row["outcome"])
            yield ChallengeCheck(**dict(row, result="wrong_place") if is_refuted else row)

    rows = connection.execute(query).mappings().all()
    return [Challenge(**row, checks=tuple(checks_of(row))) for row in rows]
