"""Carrying out a command, whether or not the station is running."""

from inspect import getmembers, isfunction, signature
from pathlib import Path
from typing import cast

from edge_app.approval import commands as recipe_commands
from edge_app.approval import reviews
from edge_app.approval.candidates import commands as candidate_commands
from edge_app.errors import UserError
from edge_app.maintenance import archive_commands, tokens, user_commands
from edge_app.records.writer import Writer
from edge_app.settings.config import require_station
from edge_app.station import handlers, sent_orders
from edge_app.station.channel import NotRunning, send
from edge_app.station.command_context import CommandContext, Handlers
from edge_app.station.commands import Command, Done, Reply
from edge_app.station.quality import commands as quality_commands

_MODULES = (
    handlers,
    quality_commands,
    recipe_commands,
    reviews,
    archive_commands,
    candidate_commands,
    user_commands,
    tokens,
    sent_orders,
)
HANDLERS: Handlers = {
    function.__annotations__["command"]: function
    for module in _MODULES
    for name, function in getmembers(module, isfunction)
    if not name.startswith("_") and [*signature(function).parameters] == ["context", "command"]
}
"""Each public function of a context and a command, by the type of command that it takes."""


def carry_out(context: CommandContext, command: Command[Reply]) -> Reply:
    return cast(Reply, HANDLERS[type(command)](context, command) or Done())


def submit(station: Path, command: Command[Reply]) -> Reply:
    """Execute a command in the running station, which is then the only writer, or else here."""
    if not station.is_dir():
        raise UserError(f"The station folder {station} does not exist")
    try:
        return send(station, command)
    except NotRunning:
        if type(command) not in HANDLERS:
            raise
    if not isinstance(command, user_commands.AddUser):  # A new station may begin with its users.
        require_station(station)
    with Writer(station) as records:
        return carry_out(CommandContext(station, records), command)
