"""Tokens, by which another program uses the HTTP API. Only their hashes are stored."""

import secrets
from datetime import datetime
from hashlib import sha256

from edge_app.errors import UserError
from edge_app.maintenance.user_commands import UserName
from edge_app.maintenance.users import folded
from edge_app.records.reader import Reader
from edge_app.records.state import Token, Tokens
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Done

PREFIX = "lg_"
SUFFIX = "(token)"
"""After its name in the audit trail. No user's name has brackets."""


class AddToken(Change[Done]):
    name: UserName
    hash: str


class RevokeToken(Change[Done]):
    name: UserName


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def hash_of(secret: str) -> str:
    """A quick hash will do, as 256 random bits cannot be guessed."""
    return sha256(secret.encode()).hexdigest()


def bearer_of(reader: Reader, secret: str) -> str | None:
    """How the audit trail names the program that has this secret."""
    known = (each for each in reader.state(Tokens).tokens if each.hash == hash_of(secret))
    return next((f"{each.name} {SUFFIX}" for each in known), None)


def add_token(context: CommandContext, command: AddToken) -> None:
    tokens = context.records.reader.state(Tokens).tokens
    if any(folded(each.name) == folded(command.name) for each in tokens):
        raise UserError("There is already a token of that name")
    new = Token(name=command.name, hash=command.hash, made=datetime.now().astimezone())
    with context.records.together():
        context.records.store(Tokens(tokens=(*tokens, new)))
        context.records.audit(command.who, "token_added", command.name, why=command.why)


def revoke_token(context: CommandContext, command: RevokeToken) -> None:
    tokens = context.records.reader.state(Tokens).tokens
    others = tuple(each for each in tokens if folded(each.name) != folded(command.name))
    if others == tokens:
        raise UserError("There is no token of that name")
    with context.records.together():
        context.records.store(Tokens(tokens=others))
        context.records.audit(command.who, "token_revoked", command.name, why=command.why)
