"""labelgate users and labelgate tokens: the people and the programs that a station lets in."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from edge_app.cli.archive import WhyOption
from edge_app.cli.common import StationOption, console, group, who
from edge_app.errors import UserError

users = group("users", "Manage who may sign in at the touchscreen.")
tokens = group("tokens", "Manage which programs, such as an MES, may use the HTTP API.")

RoleName = Literal["operator", "quality", "admin"]


@users.command()
def add(
    name: str,
    role: Annotated[RoleName, typer.Option(help="What the user may do.")],
    station: StationOption = Path(),
    why: WhyOption = "",
) -> None:
    """Add a user. The PIN is asked for, or read from standard input."""
    from edge_app.maintenance.user_commands import AddUser

    _submit(station, AddUser, name=name, role=role, pin_hash=_new_pin_hash(), why=why)
    console.print(f"Added {name} as {role}.")


@users.command()
def change(
    name: str,
    role: Annotated[RoleName | None, typer.Option(help="A new role.")] = None,
    new_pin: Annotated[bool, typer.Option("--new-pin", help="Ask for a new PIN.")] = False,
    active: Annotated[
        bool | None, typer.Option("--enable/--disable", help="Allow or stop signing in.")
    ] = None,
    station: StationOption = Path(),
    why: WhyOption = "",
) -> None:
    """Change a user's role or PIN, or disable them. Any change ends a lock-out."""
    from edge_app.maintenance.user_commands import ChangeUser

    pin_hash = _new_pin_hash() if new_pin else None
    _submit(station, ChangeUser, name=name, role=role, pin_hash=pin_hash, is_active=active, why=why)
    console.print(f"Changed {name}.")


@users.command("list")
def list_users(station: StationOption = Path()) -> None:
    """Show every user."""
    from edge_app.records.reader import Reader

    with Reader(station) as reader:
        for user in reader.users():
            console.print(f"{user.role:<9} {user.name}{'' if user.is_active else ' (disabled)'}")


@tokens.command("add")
def add_token(name: str, station: StationOption = Path(), why: WhyOption = "") -> None:
    """Make a token and print it. It cannot be shown again."""
    from edge_app.maintenance.tokens import AddToken, hash_of, new_secret

    secret = new_secret()
    _submit(station, AddToken, name=name, hash=hash_of(secret), why=why)
    print(secret)


@tokens.command()
def revoke(name: str, station: StationOption = Path(), why: WhyOption = "") -> None:
    """End a token at once."""
    from edge_app.maintenance.tokens import RevokeToken

    _submit(station, RevokeToken, name=name, why=why)
    console.print(f"Revoked {name}.")


@tokens.command("list")
def list_tokens(station: StationOption = Path()) -> None:
    """Show each token's name, and when it was made."""
    from edge_app.records.reader import Reader
    from edge_app.records.state import Tokens

    with Reader(station) as reader:
        for token in reader.state(Tokens).tokens:
            console.print(f"{token.made:%Y-%m-%d %H:%M} {token.name}")


def _new_pin_hash() -> str:
    from edge_app.maintenance.users import hash_pin

    # Never an argument, which the shell's history and the process list would show.
    if sys.stdin.isatty():
        return hash_pin(typer.prompt("PIN", hide_input=True, confirmation_prompt=True))
    return hash_pin(sys.stdin.readline().strip())


def _submit(station: Path, command_type: Any, **values: object) -> None:
    from pydantic import ValidationError

    from edge_app.maintenance.control import submit

    try:
        command = command_type(who=who(), **values)
    except ValidationError:
        raise UserError("A name has up to 40 letters, digits, spaces or . ' - _") from None
    submit(station, command)
