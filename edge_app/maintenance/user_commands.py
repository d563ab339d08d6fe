"""Adding and changing users, and noting their sign-ins and downloads."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, JsonValue

from edge_app.errors import UserError
from edge_app.maintenance.users import (
    count_wrong_pin,
    find_user,
    folded,
    forget_wrong_pins,
    store_user,
    subject_of,
)
from edge_app.records.rows import MACHINES, Role, User
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Done


def _checked_name(name: str) -> str:
    # Input methods give the middle dot of 买买提·艾力 as any of these.
    name = re.sub("[•‧・･]", "·", name.strip())
    if not re.fullmatch(r"\w[\w .'’·-]{0,39}", name):
        raise ValueError("A name has up to 40 letters, digits, spaces and the marks . ' - ·")
    return name


UserName = Annotated[str, AfterValidator(_checked_name)]


class AddUser(Change[Done]):
    name: UserName
    role: Role
    pin_hash: str


class ChangeUser(Change[Done]):
    """What is left out stays as it is. Any change lifts a lock-out."""

    name: UserName
    role: Role | None = None
    pin_hash: str | None = None
    is_active: bool | None = None


class NoteSignIn(Change[Done]):
    succeeded: bool
    refused_as: Literal["locked", "disabled", "unknown"] | None = None
    """For an attempt whose PIN was not even looked at."""


class NoteRecall(Change[Done]):
    """That its lists and pictures were taken away."""

    asked: dict[str, JsonValue]


def add_user(context: CommandContext, command: AddUser) -> None:
    if folded(command.name) in map(folded, MACHINES):
        raise UserError("The audit trail uses that name for a machine")
    if find_user(context.records.reader, command.name):
        raise UserError("There is already a user of that name")
    user = User(name=command.name, role=command.role, pin_hash=command.pin_hash)
    store_user(context.records, user, None, command.who, command.why)


def change_user(context: CommandContext, command: ChangeUser) -> None:
    before = find_user(context.records.reader, command.name)
    if before is None:
        raise UserError("There is no user of that name")
    changes = command.model_dump(include={"role", "pin_hash", "is_active"}, exclude_none=True)
    user = before.model_copy(update=changes)
    admins = [each for each in context.records.reader.users() if _is_admin(each)]
    if admins == [before] and not _is_admin(user):
        raise UserError("The last admin must stay an admin")
    store_user(context.records, user, before, command.who, command.why)


def _is_admin(user: User) -> bool:
    return user.role == "admin" and user.is_active


def note_sign_in(context: CommandContext, command: NoteSignIn) -> None:
    if command.refused_as:
        context.records.audit(command.who, "sign_in_refused", new={"user": command.refused_as})
        return
    action = "signed_in" if command.succeeded else "sign_in_failed"
    with context.records.together():
        context.records.audit(command.who, action, subject_of(command.who))
        (forget_wrong_pins if command.succeeded else count_wrong_pin)(context.records, command.who)


def note_recall(context: CommandContext, command: NoteRecall) -> None:
    context.records.audit(command.who, "recall_downloaded", new=command.asked)
