"""Inspecting the pictures of a carton that another program sends."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from edge_app.errors import UserError
from edge_app.label.base import Name, View
from edge_app.label.job import Job
from edge_app.library.results import as_json
from edge_app.touchscreen import lessons
from edge_app.touchscreen.access import Screen, token_or
from edge_app.touchscreen.routes.teach import PHOTO_BODY, source_of

router = APIRouter(prefix="/api", tags=["Inspecting"], dependencies=[token_or("operate")])

_FORM = "multipart/form-data"
_FILES = {"type": "object", "additionalProperties": {"type": "string", "format": "binary"}}
_BODY = {"content": PHOTO_BODY["content"] | {_FORM: {"schema": _FILES}}}


@router.post("/inspect", openapi_extra={"requestBody": _BODY})
async def inspect_pictures(
    request: Request,
    screen: Screen,
    recipe: Name | None = None,
    expect: Annotated[list[str] | None, Query(description="FIELD=VALUE, repeated")] = None,
    view: Annotated[list[str] | None, Query(description="CAMERA=RECIPE[,RECIPE], repeated")] = None,
    count: int = 1,
) -> dict[str, Any]:
    """As `labelgate inspect --json`. The body is the picture, or a form with a file for each view.

    Nothing is recorded or signalled.
    """
    asked = Job(
        recipe=recipe, expected=_pairs("expect", expect), views=_pairs("view", view), count=count
    )
    pictures = await _pictures(request, has_views=bool(view))
    source, station = source_of(screen, b""), screen.setup.station
    work = partial(screen.teacher.run, lessons.inspect_pictures, source, station, asked, pictures)
    return as_json(await run_in_threadpool(work))


def _pairs(key: str, given: list[str] | None) -> dict[str, str]:
    pairs = dict(pair.partition("=")[::2] for pair in given or ())
    if len(pairs) < len(given or ()) or not all(pairs.values()):
        raise UserError("Give each name once, as {}=NAME=VALUE", key)
    return pairs


async def _pictures(request: Request, has_views: bool) -> dict[View, bytes]:
    """With no views, a form's one file may have any name."""
    if not request.headers.get("content-type", "").startswith(_FORM):
        return {None: await request.body()}
    pictures: dict[View, bytes] = {}
    async with request.form() as form:
        for name, file in form.multi_items():
            view = name if has_views else None
            if isinstance(file, str) or view in pictures:
                raise UserError("Send one file for each view, and nothing else")
            pictures[view] = await file.read()
    return pictures
