"""Inspecting a picture that another program sends."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from edge_app.errors import UserError
from edge_app.label.base import Name
from edge_app.touchscreen import lessons
from edge_app.touchscreen.access import Screen, token_or
from edge_app.touchscreen.routes.teach import PHOTO_BODY, source_of
from edge_app.touchscreen.views import Judged, judged

router = APIRouter(prefix="/api", tags=["Inspecting"], dependencies=[token_or("operate")])


@router.post("/inspect", openapi_extra={"requestBody": PHOTO_BODY})
async def inspect_picture(
    request: Request,
    screen: Screen,
    recipe: Name | None = None,
    expect: Annotated[list[str] | None, Query(description="FIELD=VALUE, repeated")] = None,
) -> Judged:
    """As `labelgate inspect`, of the picture in the body. Nothing is recorded or signalled."""
    expected = dict(pair.partition("=")[::2] for pair in expect or ())
    if len(expected) < len(expect or ()) or not all(expected.values()):
        raise UserError("Give each field once, as expect=FIELD=VALUE")
    source, station = source_of(screen, await request.body()), screen.setup.station
    work = partial(screen.teacher.run, lessons.inspect_picture, source, station, recipe, expected)
    return judged(await run_in_threadpool(work), None, None)
