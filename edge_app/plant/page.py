"""The web application of `labelgate plant`. Its users are those of the folder that it runs in."""

import threading
from collections import deque
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, FastAPI, Query, Request
from fastapi.responses import HTMLResponse, Response, StreamingResponse
from pydantic import Field

from edge_app.label.base import Frozen
from edge_app.label.wording import Said
from edge_app.maintenance.control import submit
from edge_app.plant.overview import MOST_REPEATS, Overview, Plant, RecipeUse, Trends
from edge_app.plant.search import plant_trace
from edge_app.records.belonging import Found
from edge_app.records.reader import Reader
from edge_app.records.rows import Outcome, User
from edge_app.station.commands import Command, Done, Reply
from edge_app.touchscreen import views
from edge_app.touchscreen.access import LOOK, Parts, Screen, needs
from edge_app.touchscreen.app import STATIC, web_app
from edge_app.touchscreen.feed import Feed
from edge_app.touchscreen.routes import session
from edge_app.touchscreen.routes.line import EventStream
from edge_app.touchscreen.routes.records import (
    LARGEST_DOWNLOAD,
    Conditions,
    Recalled,
    recall_download,
)
from edge_app.touchscreen.setup import Setup

_MOST_LISTED = 100
_ONE_WRITER = threading.Lock()


class _PlantParts(Parts):
    def send(self, command: Command[Reply]) -> Reply:
        """Sign-ins are audited in the folder, whether or not a station runs there."""
        with _ONE_WRITER:
            return submit(self.setup.station, command)

    def is_at_station(self, request: Request) -> bool:
        return False

    def token_of(self, request: Request) -> None:
        """A token is for its own line."""


class Listed(Frozen):
    station: str
    record_id: int
    time: datetime
    kind: str | None
    reasons: list[views.Finding]
    batch: str | None
    serials: list[str]
    is_test: bool
    outcome: Outcome | None
    doubts: tuple[str, ...]


class Searched(Frozen):
    total: int
    uncertain: int
    cartons: list[Listed]
    """The newest hundred."""
    findings: list[Said]
    """The first hundred gaps and duplicates."""


class Acknowledgement(Frozen):
    keys: list[UUID] = Field(max_length=MOST_REPEATS)


def create_plant_app(setup: Setup, url: str) -> FastAPI:
    overview, router = Overview(url), APIRouter(prefix="/api", dependencies=[LOOK])

    @router.get("/plant", response_model=Plant)
    async def read_plant(screen: Screen) -> Response:
        return Response(await screen.feed.latest(), media_type="application/json")

    @router.get("/plant/events", response_class=EventStream)
    async def follow_plant(request: Request, screen: Screen) -> EventStream:
        return EventStream(screen.feed.events(lambda: screen.may_look(request)))

    @router.post("/repeats/acknowledge")
    def acknowledge(seen: Acknowledgement, user: Annotated[User, needs("review")]) -> Done:
        overview.acknowledge(seen.keys, user.name)
        return Done()

    @router.get("/trends")
    def read_trends(hours: Annotated[int, Query(ge=1, le=768)], line: str | None = None) -> Trends:
        return overview.trends(hours, line)

    @router.get("/recipes")
    def read_recipes() -> list[RecipeUse]:
        return overview.recipes()

    @router.get("/cartons")
    def search_cartons(conditions: Annotated[Conditions, Query()]) -> Searched:
        trace = plant_trace(url, conditions.question(), LARGEST_DOWNLOAD)
        newest: deque[Found] = deque(maxlen=_MOST_LISTED)
        total = uncertain = 0
        for found in trace:
            newest.appendleft(found)
            total, uncertain = total + 1, uncertain + bool(found.doubts)
        findings = [*trace.findings()][:_MOST_LISTED] if total else []
        cartons = [*map(_listed, newest)]
        return Searched(total=total, uncertain=uncertain, cartons=cartons, findings=findings)

    @router.get("/recall", response_class=StreamingResponse)
    def download_recall(
        conditions: Annotated[Recalled, Query()],
        screen: Screen,
        user: Annotated[User, needs("audit")],
    ) -> StreamingResponse:
        trace = plant_trace(url, conditions.question(), LARGEST_DOWNLOAD)
        return recall_download(screen, user, conditions, trace, pictures_in=None)

    front = APIRouter(include_in_schema=False)
    page = (STATIC / "index.html").read_text("utf-8").replace("js/main.js", "js/plant.js")
    front.add_api_route("/", lambda: HTMLResponse(page))
    # The live view has its own connection, so that a long trend does not hold it up.
    parts = _PlantParts(setup, Reader(setup.station), Feed(Overview(url).look))
    return web_app(parts, [front, session.router, router])


def _listed(found: Found) -> Listed:
    detail, record = found.detail, found.detail.record
    return Listed(
        station=detail.station,
        record_id=record.id,
        time=record.time,
        kind=record.inspection.kind,
        reasons=views.judged(record.inspection, None, None).reasons,
        batch=found.names.batch,
        serials=found.names.serials,
        is_test=record.is_test,
        outcome=detail.outcome,
        doubts=found.doubts,
    )
