"""What can be asked of a station. A command's class name is its name on the wire."""

from typing import Annotated, Generic, TypeVar

from pydantic import ConfigDict, Field, StringConstraints

from edge_app.catalog.editions import Edition
from edge_app.label.base import Frozen
from edge_app.label.job import Job
from edge_app.records.rows import Origin
from edge_app.station.catalog_changes import RowChanges
from edge_app.station.status import AlarmCode, Status

Reply = TypeVar("Reply", bound=Frozen)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class Command(Frozen, Generic[Reply]):
    @classmethod
    def reply_type(cls) -> type[Reply]:
        for base in cls.__mro__:
            if arguments := getattr(base, "__pydantic_generic_metadata__", {}).get("args"):
                return arguments[0]  # type: ignore[no-any-return]
        raise TypeError(f"{cls.__name__} does not name its reply, as in Command[Done]")


class Change(Command[Reply], Generic[Reply]):
    """A command that goes into the audit trail."""

    who: Text
    why: str = ""


class Done(Frozen):
    pass


class Picture(Frozen):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    jpeg: bytes


class GetStatus(Command[Status]):
    pass


class TakePicture(Command[Picture]):
    """A fresh frame, or the latest one from a camera that only takes pictures of cartons."""

    camera: str | None = None
    """None is the first."""


class StartJob(Change[Done]):
    """It takes effect once the cartons in flight have their verdicts."""

    job: Job
    order: str | None = None
    origin: Origin = "screen"
    number: int | None = None
    unchecked: dict[str, tuple[str, ...]] = {}
    """By recipe, the text fields that the person who starts it has accepted as unchecked."""


class EndJob(Change[Done]):
    job_id: int | None = None
    """The job that is meant. None ends whichever is running."""


class ResetStop(Change[Done]):
    why: Text


class AcknowledgeAlarm(Change[Done]):
    code: AlarmCode


class ReloadRecipes(Change[Done]):
    """It also confirms recipes and lost files that the station could not prove."""


class UseCatalog(Change[Done]):
    """One that the caller has checked, and copied into the station. None removes the catalog."""

    edition: Edition | None
    changes: RowChanges | None = None


class StartBypass(Change[Done]):
    why: Text
    minutes: float = Field(gt=0)


class EndBypass(Change[Done]):
    pass


class ConfirmClock(Change[Done]):
    """The station's date and time are right, although they jumped."""
