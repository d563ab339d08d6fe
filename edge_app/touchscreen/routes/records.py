"""Looking things up."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi import Path as InPath
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import AfterValidator, Field

from edge_app.errors import UserError
from edge_app.label.base import Frozen, Name
from edge_app.maintenance.user_commands import NoteRecall
from edge_app.messages.catalogs import Language
from edge_app.records import tables
from edge_app.records.audit import AuditChoices, AuditFilter, audit_choices, audit_page
from edge_app.records.export.columns import AUDIT_HEADINGS, Cell, csv_cell
from edge_app.records.export.languages import audit_cells_in, headings_in
from edge_app.records.feed import News, news_after
from edge_app.records.picture_files import find_picture, small_path
from edge_app.records.queries import Listing
from edge_app.records.question import Question, ask
from edge_app.records.reader import CHUNK
from edge_app.records.report import Report, report
from edge_app.records.rows import AuditEntry, Challenge, User
from edge_app.records.search import page_of, trace_of
from edge_app.records.trace import Trace
from edge_app.touchscreen import views
from edge_app.touchscreen.access import LOOK, Parts, Screen, needs
from edge_app.touchscreen.views import Carton

router = APIRouter(prefix="/api", tags=["Records"], dependencies=[LOOK])

LONGEST_REPORT = timedelta(days=32)
LARGEST_DOWNLOAD = 100_000


def _with_offset(moment: datetime) -> datetime:
    if not 1970 < moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment.astimezone()


def _latest(moment: datetime) -> datetime:
    """A search takes in both of an hour that comes twice."""
    return max(_with_offset(moment.replace(fold=fold)) for fold in (0, 1))


Moment = Annotated[datetime, AfterValidator(_with_offset)]
"""In the station's time zone unless it has an offset."""
End = Annotated[datetime, AfterValidator(_latest)]
Key = Annotated[int, Field(ge=0, lt=2**62)]
RecordId = Annotated[int, InPath(ge=1, lt=2**62)]
Limit = Annotated[int, Field(ge=1, le=200)]


class Conditions(Listing):
    batch: str | None = None
    serial: str | None = None
    """A serial or box number, or a range such as 400..900."""
    record: str | None = None
    """A record's number, or a range."""
    since: Moment | None = None
    before: End | None = None

    def question(self) -> Question:
        return ask(**self.model_dump(include=set(Conditions.model_fields)))


class Search(Conditions):
    up_to_id: Key | None = None
    """For the next page: one less than the last ID of this one."""
    limit: Limit = 50
    after: Key | None = None
    """A record's ID, or 0. It asks for all that followed, in place of a search."""


class Recalled(Conditions):
    language: Language = "en"


class Found(Frozen):
    total: int
    """On all pages."""
    uncertain: int
    """How many of those only may belong."""
    cartons: list[Carton]


class AuditConditions(AuditFilter):
    since: Moment | None = None
    before: End | None = None


class AuditDownload(AuditConditions):
    language: Language = "en"


class AuditSearch(AuditConditions):
    before_id: Key | None = None
    """For the next page: the last ID of this one."""
    limit: Limit = 50


@router.get("/cartons")
def search_cartons(search: Annotated[Search, Query()], screen: Screen) -> Found | News:
    """Newest first: the cartons that `labelgate trace` lists. With `after`, the feed of MQTT."""
    if search.after is not None:
        if search.model_dump(exclude={"after", "limit"}, exclude_none=True):
            raise HTTPException(422, "With after, only limit may be given")
        return news_after(screen.reader, search.after, search.limit)
    page = page_of(screen.reader, search.question(), search.limit, search.up_to_id)
    cartons = [views.carton(screen.setup.station, *each) for each in page.cartons]
    return Found(total=page.total, uncertain=page.uncertain, cartons=cartons)


@router.get("/recall", response_class=StreamingResponse)
def download_recall(
    conditions: Annotated[Recalled, Query()],
    screen: Screen,
    user: Annotated[User, needs("audit")],
) -> StreamingResponse:
    """A search as a ZIP file: its cartons as CSV and XLSX, and their pictures."""
    question = conditions.question()
    if not question.names_cartons and screen.reader.count(question.listed()) > LARGEST_DOWNLOAD:
        raise UserError("Too many cartons to download. Narrow the search")
    trace = trace_of(screen.reader, question)
    return recall_download(screen, user, conditions, trace, screen.setup.station)


def recall_download(
    screen: Parts, user: User, conditions: Recalled, trace: Trace, pictures_in: Path | None
) -> StreamingResponse:
    # Imported late: openpyxl is slow to load.
    from edge_app.records.export.recall import LISTS, write_lists, zipped

    asked = conditions.model_dump(mode="json", exclude_none=True, exclude={"language"})
    screen.send(NoteRecall(who=user.name, asked=asked))

    def pieces() -> Iterator[bytes]:
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=screen.setup.station) as scratch:
            recall = write_lists(trace, pictures_in, Path(scratch), conditions.language)
            lists = {name: Path(scratch, name) for name in LISTS}
            yield from zipped((lists | recall.pictures).items())

    return _download(pieces(), "recall", "zip", "application/zip")


def _download(pieces: Iterator[bytes], name: str, suffix: str, kind: str) -> StreamingResponse:
    disposition = f'attachment; filename="{name}-{datetime.now():%Y%m%d-%H%M%S}.{suffix}"'
    return StreamingResponse(pieces, media_type=kind, headers={"Content-Disposition": disposition})


@router.get("/cartons/{record_id}")
def read_carton(record_id: RecordId, screen: Screen) -> Carton:
    detail = screen.reader.detail(record_id)
    if detail is None:
        raise HTTPException(404, "There is no such record")
    return views.carton(screen.setup.station, detail)


@router.get("/cartons/{record_id}/picture", response_class=FileResponse)
def read_picture(record_id: RecordId, screen: Screen, view: Name | None = None) -> FileResponse:
    """The whole frame as JPEG. Every reject has one, a sample of passes, and the latest."""
    return picture_response(find_picture(screen.setup.station, record_id, view))


@router.get("/cartons/{record_id}/label", response_class=FileResponse)
def read_small_picture(
    record_id: RecordId, screen: Screen, view: Name | None = None
) -> FileResponse:
    """The flattened label as a small JPEG, of a pass whose frame was not kept."""
    return picture_response(small_path(screen.setup.station, record_id, view))


def picture_response(path: Path | None) -> FileResponse:
    if path is None or not path.is_file():
        raise HTTPException(404, "No picture was kept")
    return FileResponse(path)


@router.get("/challenges")
def read_challenges(screen: Screen, limit: Limit = 20) -> list[Challenge]:
    """Newest first."""
    return screen.reader.challenges(limit)


@router.get("/report")
def read_report(since: Moment, before: Moment, screen: Screen) -> Report:
    """A shift's report, or that of any span of up to 32 days."""
    if not timedelta() < before - since <= LONGEST_REPORT:
        raise UserError("A report ends after it begins, and covers 32 days at most")
    with screen.reader.reading() as connection:
        return report(connection, since, before)


@router.get("/audit", dependencies=[needs("audit")])
def read_audit(search: Annotated[AuditSearch, Query()], screen: Screen) -> list[AuditEntry]:
    """Newest first."""
    return audit_page(screen.reader, search, search.limit, search.before_id)


@router.get("/audit/choices", dependencies=[needs("audit")])
def read_audit_choices(screen: Screen) -> AuditChoices:
    """The people and the kinds of entry that the audit trail has."""
    return audit_choices(screen.reader)


@router.get("/audit/download", dependencies=[needs("audit")], response_class=StreamingResponse)
def download_audit(
    matching: Annotated[AuditDownload, Query()], screen: Screen
) -> StreamingResponse:
    """Oldest first, and in English as the CSV file of an export."""
    entries = screen.reader.rows(tables.audit, 0, screen.reader.mark().audit, *matching.clauses())

    def pieces() -> Iterator[bytes]:
        yield _csv_lines([headings_in(matching.language, AUDIT_HEADINGS)]).encode("utf-8-sig")
        while some := list(islice(entries, CHUNK)):
            yield _csv_lines(audit_cells_in(matching.language, entry) for entry in some).encode()

    return _download(pieces(), "audit", "csv", "text/csv")


def _csv_lines(rows: Iterable[Iterable[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()
