"""Starting the web process. The supervisor imports this file, so it stays light."""

import logging
import multiprocessing
import os
import socket
import ssl
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

from edge_app.engines.weights import Weights
from edge_app.errors import UserError, raising
from edge_app.maintenance.users import DemoUser
from edge_app.settings.screen_config import ScreenConfig
from edge_app.station.worker import stay_with_parent
from edge_app.touchscreen.setup import Setup

if TYPE_CHECKING:
    from fastapi import FastAPI
    from uvicorn import Server

_RESTART_PAUSE_S = 2
_MOST_CONNECTIONS = 256
_NICENESS = 5


@contextmanager
def serving(
    station: Path,
    config: ScreenConfig,
    models: Path | Weights | None = None,
    demo_users: Sequence[DemoUser] = (),
) -> Iterator[str]:
    """Serve the screen and yield its address. The station's database must exist."""
    setup = Setup(station.resolve(), config, models, demo_users)
    with listening(setup, "screen.host or screen.port") as (listener, address):
        ending = threading.Event()
        keeper = threading.Thread(target=_keep_alive, args=(setup, listener, ending), daemon=True)
        keeper.start()
        try:
            yield address
        finally:
            ending.set()
            keeper.join()


@contextmanager
def listening(setup: Setup, settings: str) -> Iterator[tuple[socket.socket, str]]:
    """The socket, and the address for a browser. `settings` are what an error advises to change."""
    _check_tls(setup)
    with _listen(setup.config, settings) as listener:
        yield listener, _address(setup, listener.getsockname()[1])


def _check_tls(setup: Setup) -> None:
    if files := setup.tls_files:
        with raising(UserError, OSError, "screen.certificate and screen.private_key: {}"):
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*files, password="")


def _listen(config: ScreenConfig, settings: str) -> socket.socket:
    family = socket.AF_INET6 if ip_address(config.host).version == 6 else socket.AF_INET
    try:
        return socket.create_server((config.host, config.port), family=family)
    except OSError as error:
        raise UserError(
            f"The web server cannot listen on {config.host}, port {config.port}: "
            f"{error.strerror}. Choose another {settings}"
        ) from error


def _address(setup: Setup, port: int) -> str:
    address = ip_address(setup.config.host)
    host = f"[{address}]" if address.version == 6 else str(address)
    scheme = "https" if setup.tls_files else "http"
    return f"{scheme}://{'localhost' if address.is_unspecified else host}:{port}/"


def _keep_alive(setup: Setup, listener: socket.socket, ending: threading.Event) -> None:
    while True:
        # Not a daemon, because a daemon may not start the process that teaches.
        web = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(setup, listener), name="touchscreen", daemon=False
        )
        web.start()
        while web.is_alive() and not ending.wait(0.5):
            pass
        # It writes nothing, so it has nothing to finish.
        web.kill()
        web.join()
        if ending.wait(_RESTART_PAUSE_S):
            return
        logging.getLogger(__name__).warning("The touchscreen's process ended; starting it again")


def _serve(setup: Setup, listener: socket.socket) -> None:
    stay_with_parent()
    import cv2

    from edge_app.touchscreen.app import create_app

    cv2.setNumThreads(1)
    web = web_server(setup, create_app(setup))
    # Only now, so that a busy machine does not draw out the start. New threads inherit it.
    os.nice(_NICENESS)
    # Off the main thread uvicorn leaves signals alone, so Ctrl-C lets it show the line drain.
    server = threading.Thread(target=web.run, args=([listener],))
    server.start()
    server.join()


def web_server(setup: Setup, app: "FastAPI") -> "Server":
    import uvicorn

    certificate, key = setup.tls_files or (None, None)
    settings = uvicorn.Config(
        app,
        log_level="error",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        ssl_certfile=certificate,
        ssl_keyfile=key,
        # A live view never ends by itself.
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(settings)
