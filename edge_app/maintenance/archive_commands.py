"""The writes that exports, purges and holds need, so that they too go through the one writer."""

from pydantic import AwareDatetime

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.records import retention, tables
from edge_app.records.queries import Filter
from edge_app.records.rows import Mark
from edge_app.records.state import LastNight
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Command, Done, Text
from edge_app.station.modes import STATION


class NoteExport(Command[Done]):
    name: str
    up_to: Mark


class NoteNight(Command[Done]):
    night: AwareDatetime
    records: int


class NotePurge(Command[Done]):
    image_ids: tuple[int, ...]
    why: str
    newest_hold: int


class Placed(Frozen):
    hold_id: int


class PlaceHold(Change[Placed]):
    why: Text
    matching: Filter


class ReleaseHold(Change[Done]):
    why: Text
    hold_id: int


def note_export(context: CommandContext, command: NoteExport) -> None:
    context.records.append(tables.exports, name=command.name, up_to=command.up_to.model_dump())


def note_night(context: CommandContext, command: NoteNight) -> None:
    night = command.night.isoformat()
    with context.records.together():
        context.records.store(LastNight(night=command.night))
        context.records.audit(STATION, "nightly_export", night, new={"records": command.records})


def note_purge(context: CommandContext, command: NotePurge) -> None:
    with context.records.together() as connection:
        if retention.newest_hold(connection) != command.newest_hold:
            raise UserError("A hold was placed while pictures were being purged")
        for key in command.image_ids:
            context.records.append(tables.purges, image_id=key, why=command.why)


def place_hold(context: CommandContext, command: PlaceHold) -> Placed:
    records, who, why = context.records, command.who, command.why
    matching = command.matching.model_dump(mode="json", exclude_none=True)
    with records.together():
        key = records.append(tables.holds, who=who, why=why, matching=matching)
        records.audit(who, "hold_placed", f"hold {key}", new=matching, why=why)
    return Placed(hold_id=key)


def release_hold(context: CommandContext, command: ReleaseHold) -> None:
    records, key = context.records, command.hold_id
    with records.together() as connection:
        if key not in {hold.id for hold in retention.active_holds(connection)}:
            raise UserError(f"There is no hold {key} in force")
        records.append(tables.releases, hold_id=key, who=command.who, why=command.why)
        records.audit(command.who, "hold_released", f"hold {key}", why=command.why)
