"""The web application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from edge_app.messages import catalogs
from edge_app.records.reader import Reader
from edge_app.touchscreen.access import Parts
from edge_app.touchscreen.feed import Feed
from edge_app.touchscreen.guard import Guard
from edge_app.touchscreen.live import Follower
from edge_app.touchscreen.refusals import ERRORS, refusal
from edge_app.touchscreen.routes import (
    catalog,
    changes,
    jobs,
    line,
    recipes,
    records,
    session,
    set_up,
    teach,
    users,
)
from edge_app.touchscreen.sessions import Sessions
from edge_app.touchscreen.setup import Setup
from edge_app.touchscreen.teacher import Teacher

STATIC = Path(__file__).parent / "static"
_DESCRIPTION = (
    "What the touchscreen uses. POST /api/session sets the cookie that every change needs. "
    'A refusal is {"detail": "a sentence"}.'
)


def create_app(setup: Setup) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="Labelgate",
        version=version("labelgate"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
    )
    reader = Reader(setup.station)
    sessions = Sessions(reader, setup.config.idle_lock_minutes * 60)
    feed = Feed(Follower(setup, reader).look)
    app.state.parts = Parts(setup, reader, sessions, feed, Teacher(setup.models))
    for module in (session, line, jobs, changes, records, recipes, teach, catalog, set_up, users):
        app.include_router(module.router)
    for error in ERRORS:
        app.add_exception_handler(error, refusal)
    app.add_api_route("/docs", lambda: FileResponse(STATIC / "api.html"), include_in_schema=False)
    app.add_api_route("/words.json", _words, include_in_schema=False)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    app.add_middleware(Guard, host_names=setup.config.host_names)
    return app


def _words() -> dict[str, object]:
    """The page's own words. The station's messages reach it already translated."""
    return {
        "zh": {id: text for id, text in catalogs.catalog("zh").items() if "{}" not in id},
        "names": catalogs.NAMES,
    }
