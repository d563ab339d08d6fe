"""What the routes depend on: the screen's shared parts, and the checks on who is asking."""

from functools import lru_cache
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request

from edge_app.label.job import MOST_VIEWS
from edge_app.maintenance import tokens
from edge_app.records.reader import Reader
from edge_app.records.rows import User
from edge_app.station import channel
from edge_app.station.commands import Command, Reply
from edge_app.touchscreen.feed import Feed
from edge_app.touchscreen.sessions import PERMISSIONS, Permission, Session, Sessions
from edge_app.touchscreen.setup import Setup
from edge_app.touchscreen.teacher import Teacher
from edge_app.touchscreen.viewfinder import Viewfinder

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


class Parts:
    def __init__(self, setup: Setup, reader: Reader, feed: Feed) -> None:
        self.setup, self.reader, self.feed = setup, reader, feed
        self.sessions = Sessions(reader, setup.config.idle_lock_minutes * 60)
        self.teacher = Teacher(setup.models)
        self.viewfinder = lru_cache(MOST_VIEWS + 1)(lambda camera: Viewfinder())

    def send(self, command: Command[Reply]) -> Reply:
        return channel.send(self.setup.station, command)

    def session_of(self, request: Request) -> Session | None:
        return self.sessions.find(request.cookies.get(cookie_name(request)))

    def is_at_station(self, request: Request) -> bool:
        """A proxy's visitors arrive on loopback too, but it names them or passes on their Host."""
        is_proxied = any(name in request.headers for name in _PROXY_HEADERS)
        is_local = request.url.hostname in ("localhost", "::1", self.setup.config.host)
        return is_local and not (is_proxied or self.setup.config.is_on_network)

    def token_of(self, request: Request) -> str | None:
        """Who bears a token. One that is unknown is refused, even where none is needed."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip().startswith(tokens.PREFIX):
            return None
        if bearer := tokens.bearer_of(self.reader, secret.strip()):
            return bearer
        raise HTTPException(401, "That token is unknown, or was revoked")

    def may_look(self, request: Request) -> bool:
        if self.token_of(request):
            return True
        return self.is_at_station(request) or self.session_of(request) is not None


async def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.parts
    return parts


Screen = Annotated[Parts, Depends(_parts)]


def cookie_name(request: Request) -> str:
    """Cookies ignore ports, and two stations may share a machine."""
    return f"labelgate-{request.url.port or 0}"


def _looking(request: Request, screen: Screen) -> None:
    if not screen.may_look(request):
        raise HTTPException(401, "Sign in first")


LOOK = Depends(_looking)


def _signed_in(request: Request, screen: Parts, permission: Permission) -> User:
    if screen.token_of(request):
        raise HTTPException(403, "Only a person may do this, and no token")
    session = screen.session_of(request)
    if session is None or screen.sessions.is_locked(session):
        raise HTTPException(401, "Sign in first")
    if permission not in PERMISSIONS[session.user.role]:
        raise HTTPException(403, "Your role may not do this")
    if request.method != "GET":
        # Another tab may have signed somebody else in since this page last asked.
        if unquote(request.headers.get("labelgate-user", "")) not in ("", session.user.name):
            raise HTTPException(401, "Somebody else has signed in. Check the name, and try again")
        screen.sessions.touch(session)
    return session.user


def needs(permission: Permission) -> Any:
    """A dependency that gives the signed-in user, if their role has the permission."""

    def signed_in(request: Request, screen: Screen) -> User:
        return _signed_in(request, screen, permission)

    return Depends(signed_in)


class Caller(NamedTuple):
    name: str
    is_token: bool


def token_or(permission: Permission) -> Any:
    """As `needs`, for the few things that a program may do too. It gives a `Caller`."""

    def caller(request: Request, screen: Screen) -> Caller:
        bearer = screen.token_of(request)
        return Caller(bearer or _signed_in(request, screen, permission).name, bearer is not None)

    return Depends(caller)
