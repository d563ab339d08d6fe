"""The web application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI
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
    inspect,
    jobs,
    line,
    recipes,
    records,
    session,
    set_up,
    teach,
    users,
)
from edge_app.touchscreen.setup import Setup

STATIC = Path(__file__).parent / "static"
_DESCRIPTION = (
    "POST /api/session sets the cookie that a change needs; a program sends a token as a bearer. "
    'A refusal is {"detail": "a sentence"}.'
)


def create_app(setup: Setup) -> FastAPI:
    reader = Reader(setup.station)
    modules = [session, line, jobs, changes, records, recipes]
    modules += [inspect, teach, catalog, set_up, users]
    parts = Parts(setup, reader, Feed(Follower(setup, reader).look))
    return web_app(parts, [module.router for module in modules])


def web_app(parts: Parts, routers: list[APIRouter]) -> FastAPI:
    """These routes, with the pages' files, their words and their guard."""
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="Labelgate",
        version=version("labelgate"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
    )
    app.state.parts = parts
    for router in routers:
        app.include_router(router)
    for error in ERRORS:
        app.add_exception_handler(error, refusal)
    app.add_api_route("/docs", lambda: FileResponse(STATIC / "api.html"), include_in_schema=False)
    app.add_api_route("/words.json", _words, include_in_schema=False)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    app.add_middleware(Guard, host_names=parts.setup.config.host_names)
    return app


def _words() -> dict[str, object]:
    """The page's own words. The station's messages reach it already translated."""
    return {
        "zh": {id: text for id, text in catalogs.catalog("zh").items() if "{}" not in id},
        "names": catalogs.NAMES,
    }
