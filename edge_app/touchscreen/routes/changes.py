"""Changes that are one command each. The body is the command, and the session says who."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import create_model

from edge_app.approval.commands import RetireRecipe
from edge_app.approval.reviews import ReviewCarton
from edge_app.label.base import Frozen
from edge_app.records.rows import User
from edge_app.simulator.feed import FeedCarton, PauseProduction
from edge_app.station import commands as line
from edge_app.station.commands import Change, Done
from edge_app.station.quality import commands as quality
from edge_app.touchscreen.access import Screen, needs
from edge_app.touchscreen.sessions import Permission

router = APIRouter(prefix="/api", tags=["Changes"])

CHANGES: dict[str, tuple[type[Change[Done]], Permission]] = {
    "/alarms/acknowledge": (line.AcknowledgeAlarm, "acknowledge"),
    "/job/accept-unchecked": (quality.AcceptUnchecked, "operate"),
    "/job/line-clearance": (quality.SignLineClearance, "operate"),
    "/job/first-carton": (quality.ApproveFirstCarton, "operate"),
    "/job/first-carton/refuse": (quality.RefuseFirstCarton, "operate"),
    "/challenge/start": (quality.StartChallenge, "operate"),
    "/challenge/check": (quality.CheckTestCarton, "operate"),
    "/challenge/abandon": (quality.AbandonChallenge, "operate"),
    "/reviews": (ReviewCarton, "review"),
    "/stop/reset": (line.ResetStop, "release"),
    "/bypass/start": (line.StartBypass, "release"),
    "/bypass/end": (line.EndBypass, "acknowledge"),
    "/recipes/reload": (line.ReloadRecipes, "release"),
    "/recipes/retire": (RetireRecipe, "teach"),
    "/clock/confirm": (line.ConfirmClock, "release"),
}


def _add_route(path: str, command: type[Change[Done]], permission: Permission) -> None:
    fields: dict[str, Any] = {
        name: (field.annotation, field)
        for name, field in command.model_fields.items()
        if name != "who"
    }
    body_type: Any = create_model(command.__name__, __base__=Frozen, **fields)

    def change(body: body_type, screen: Screen, user: Annotated[User, needs(permission)]) -> Done:
        return screen.send(command(**dict(body), who=user.name))

    name = "".join(f"_{each}" if each.isupper() else each for each in command.__name__)[1:].lower()
    router.post(path, name=name, description=f"Needs the permission `{permission}`.")(change)


for _path, _change in CHANGES.items():
    _add_route(_path, *_change)


@router.post("/challenge/feed", dependencies=[needs("operate")])
def feed_carton(command: FeedCarton, screen: Screen) -> Done:
    """Put a test carton on the demo's belt. A real line refuses it."""
    return screen.send(command)


@router.post("/challenge/pause", dependencies=[needs("operate")])
def pause_production(command: PauseProduction, screen: Screen) -> Done:
    """Stop the demo's production for up to five minutes. A real line refuses it."""
    return screen.send(command)
