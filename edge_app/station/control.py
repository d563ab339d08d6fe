"""Carrying out a command, whether or not the station is running."""

from pathlib import Path
from typing import cast

import edge_app.station.candidates.commands
import edge_app.station.handlers
import edge_app.station.keeping.commands
import edge_app.station.quality.handlers  # noqa: F401  Importing them registers them.
from edge_app.errors import UserError
from edge_app.records.writer import Writer
from edge_app.station.channel import NotRunning, send
from edge_app.station.commands import HANDLERS, Command, Reply
from edge_app.station.desk import Desk


def carry_out(desk: Desk, command: Command[Reply]) -> Reply:
    return cast(Reply, HANDLERS[type(command)](desk, command))


def submit(station: Path, command: Command[Reply]) -> Reply:
    """Through the running station, which is then the only writer, or else directly."""
    if not station.is_dir():
        raise UserError(f"The station folder {station} does not exist")
    try:
        return send(station, command)
    except NotRunning:
        if type(command) not in HANDLERS:
            raise
    with Writer(station) as records:
        return carry_out(Desk(station, records), command)
