"""Looking at the recipes and their versions. A change to one is a draft, in teach.py."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from edge_app.approval import recipe_history
from edge_app.approval.recipe_history import Standing, Version
from edge_app.reader.images import encode_jpeg
from edge_app.settings.recipes import load_version, peek_label
from edge_app.teaching.changes import Change, changes
from edge_app.touchscreen import views
from edge_app.touchscreen.access import LOOK, Screen
from edge_app.touchscreen.views import Carton

router = APIRouter(prefix="/api/recipes", tags=["Recipes"], dependencies=[LOOK])

Number = Annotated[int, Query(ge=1, lt=2**31)]


@router.get("")
def read_recipes(screen: Screen) -> list[Standing]:
    return recipe_history.standings(screen.setup.station, screen.reader)


@router.get("/{name}/picture", response_class=Response)
def read_recipe_picture(
    name: str, screen: Screen, version: Annotated[int | None, Query(ge=1, lt=2**31)] = None
) -> Response:
    """The taught label as JPEG: that of the recipe's file, or of a version."""
    station = screen.setup.station
    label = peek_label(station, name) if version is None else load_version(station, name, version)
    return Response(encode_jpeg(label.reference), media_type="image/jpeg")


@router.get("/{name}/versions")
def read_versions(name: str, screen: Screen) -> list[Version]:
    """Newest first."""
    return recipe_history.versions(screen.setup.station, name, screen.reader)


@router.get("/{name}/difference")
def read_difference(name: str, old: Number, new: Number, screen: Screen) -> list[Change]:
    """Between two versions, with whatever checks less first."""
    station = screen.setup.station
    return changes(load_version(station, name, old), load_version(station, name, new))


@router.get("/{name}/cartons")
def read_good_cartons(name: str, screen: Screen) -> list[Carton]:
    """Those that can widen it: rejects that were overturned as right, then the latest passes."""
    station = screen.setup.station
    cartons = recipe_history.good_cartons(station, name, screen.reader)
    # Of a record with several such labels, the first is the one that would be learned from.
    first = {each.record.id: each for each in reversed(cartons)}
    return [views.carton(station, e.detail) for e in cartons if first[e.record.id] is e]
