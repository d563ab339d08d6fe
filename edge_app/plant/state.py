"""What a line tells the plant about itself."""

from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Literal

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.label.job import Job
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.settings.recipe_versions import version_hash
from edge_app.station.channel import send
from edge_app.station.commands import GetStatus
from edge_app.station.recipe_edits import AcceptedRecipes, accepted_versions
from edge_app.station.status import Alarm, Counts, Hold, State

_OF_THE_STATUS = ("state", "ready", "hold", "alarms", "job", "job_id", "counts", "last_record_id")
_kept_hash = cache(version_hash)


class RecipeInService(Frozen):
    version: int
    hash: str | None


class LineState(Frozen):
    station: str
    state: Literal[State, "offline"] = "offline"
    ready: bool = False
    time: datetime | None = None
    hold: Hold | None = None
    alarms: tuple[Alarm, ...] = ()
    job: Job | None = None
    job_id: int | None = None
    order: str | None = None
    per_minute: int = 0
    """Production cartons in the last 60 seconds."""
    counts: Counts = Counts()
    last_record_id: int | None = None
    recipes: dict[str, RecipeInService] = {}


def line_state(station: Path, reader: Reader) -> LineState:
    """Offline, if the line does not answer."""
    retired = reader.state(AcceptedRecipes).retired
    recipes = {
        name: RecipeInService(version=version, hash=_kept_hash(station, name, version))
        for name, version in accepted_versions(reader).items()
        if name not in retired
    }
    offline = LineState(station=reader.station_name(), recipes=recipes)
    try:
        status = send(station, GetStatus())
    except UserError:
        return offline
    now, job = datetime.now().astimezone(), reader.latest_job()
    last_minute = Filter(since=now - timedelta(minutes=1), before=now, is_test=False)
    return offline.model_copy(
        update={
            **{key: getattr(status, key) for key in _OF_THE_STATUS},
            "time": now,
            "order": job.order if job and job.id == status.job_id else None,
            "per_minute": reader.count(last_minute),
        }
    )
