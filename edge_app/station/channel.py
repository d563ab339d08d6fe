"""The one way into a running station: a Unix socket that only its owner can reach.

A call is a line with the command's name, a line of JSON, and then the same back: `ok` and the
reply, or `refused` and the message.
"""

import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.label.wording import Worded
from edge_app.messages.message import Message
from edge_app.station.commands import Command, Reply
from edge_app.station.run_folder import run_folder

MAX_COMMAND_BYTES = 16_000_000
TIMEOUT_S = 30
_SOCKET = "commands"


class NotRunning(UserError):
    def __init__(self, station: Path) -> None:
        super().__init__(Message("No station is running in {}", station))


@contextmanager
def _address(station: Path) -> Iterator[str]:
    """A socket's address holds about 100 bytes, so a deep folder is named by its descriptor."""
    descriptor = os.open(run_folder(station), os.O_RDONLY)
    try:
        alias = Path(f"/proc/self/fd/{descriptor}")
        yield str((alias if alias.exists() else run_folder(station)) / _SOCKET)
    finally:
        os.close(descriptor)


def send(station: Path, command: Command[Reply]) -> Reply:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(TIMEOUT_S)
        try:
            with _address(station) as address:
                connection.connect(address)
            connection.sendall(f"{type(command).__name__}\n{command.model_dump_json()}\n".encode())
            with connection.makefile("rb") as stream:
                outcome, body = stream.readline(), stream.read()
        except (FileNotFoundError, NotADirectoryError, ConnectionError):
            raise NotRunning(station) from None
        except OSError as error:
            raise UserError("The station in {} cannot be reached: {}", station, error) from error
    if outcome == b"ok\n":
        return command.reply_type().model_validate_json(body)
    raise UserError(Worded.model_validate_json(body).message) if outcome else NotRunning(station)


@contextmanager
def serving_commands(
    station: Path,
    known: Iterable[type[Command[Any]]],
    answer: Callable[[Command[Any]], Frozen],
) -> Iterator[None]:
    """Each call has its own thread, so a slow caller holds up nobody. Lock the station first."""
    types = {command.__name__: command for command in known}

    def reply_to(name: str, body: bytes) -> str:
        try:
            if name not in types:
                raise UserError("This station does not know the command {!r}", name)
            return f"ok\n{answer(types[name].model_validate_json(body)).model_dump_json()}"
        except (UserError, ValidationError) as error:
            return f"refused\n{Worded(message=str(error)).model_dump_json()}"

    class Call(socketserver.StreamRequestHandler):
        timeout = TIMEOUT_S

        def handle(self) -> None:
            with suppress(OSError):
                name = self.rfile.readline(100).decode(errors="replace").strip()
                self.wfile.write(reply_to(name, self.rfile.readline(MAX_COMMAND_BYTES)).encode())

    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True
        request_queue_size = 64

    folder = run_folder(station)
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    (folder / _SOCKET).unlink(missing_ok=True)
    with _address(station) as address:
        server = Server(address, Call)
    threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
        (folder / _SOCKET).unlink(missing_ok=True)
