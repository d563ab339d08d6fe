"""Signing in and out."""

import re
from datetime import datetime, time
from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import Field

from edge_app.label.base import Frozen
from edge_app.maintenance import users
from edge_app.maintenance.user_commands import NoteSignIn
from edge_app.messages.catalogs import Language
from edge_app.records.rows import Role, User
from edge_app.touchscreen.access import Parts, Screen, cookie_name
from edge_app.touchscreen.sessions import PERMISSIONS, Permission, Session

router = APIRouter(prefix="/api/session", tags=["Session"])

_WRONG = "Wrong name or PIN"


class Credentials(Frozen):
    name: str = Field(max_length=100)
    pin: str = Field(max_length=100)
    steps_in: bool = False
    """Keep the present session, for `/api/session/hand-back` to return to."""


class Person(Frozen):
    name: str
    role: Role


class SessionState(Frozen):
    user: Person | None
    """Null when nobody is signed in, or the idle lock has closed."""
    may_look: bool
    permissions: dict[Role, tuple[Permission, ...]]
    people: list[Person] | None
    """To pick from when signing in. Null for a stranger on the network."""
    demo_users: list[users.DemoUser]
    language: Language
    shifts: tuple[time, ...]


@router.get("")
def read_session(request: Request, screen: Screen) -> SessionState:
    """Who is signed in. Asking does not put off the idle lock."""
    return _state(screen, request, screen.session_of(request))


@router.post("")
def sign_in(
    credentials: Credentials, request: Request, response: Response, screen: Screen
) -> SessionState:
    """Five wrong PINs in a row lock the user out for five minutes."""
    with screen.sessions.signing_in:
        user = _authenticate(screen, credentials)
    interrupted = screen.session_of(request) if credentials.steps_in else None
    screen.sessions.close(request.cookies.get(cookie_name(request)))
    token = screen.sessions.open(user, interrupted)
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        cookie_name(request), token, httponly=True, samesite="strict", secure=is_secure
    )
    return _state(screen, request, screen.sessions.find(token))


@router.post("/activity")
def note_activity(request: Request, screen: Screen) -> SessionState:
    """Put off the idle lock, unless it has already closed."""
    if session := screen.session_of(request):
        screen.sessions.touch(session)
    return _state(screen, request, session)


@router.post("/hand-back")
def hand_back(request: Request, screen: Screen) -> SessionState:
    """Sign out whoever stepped in, and return to the user before, if there was one."""
    screen.sessions.hand_back(request.cookies.get(cookie_name(request)))
    return _state(screen, request, screen.session_of(request))


@router.delete("")
def sign_out(request: Request, response: Response, screen: Screen) -> SessionState:
    screen.sessions.close(request.cookies.get(cookie_name(request)))
    response.delete_cookie(cookie_name(request))
    return _state(screen, request, None)


def _authenticate(screen: Parts, credentials: Credentials) -> User:
    user = users.find_user(screen.reader, credentials.name)
    if user is None or not user.is_active:
        # A PIN that was typed in place of the name must not reach the audit trail.
        name = user.name if user else re.sub(r"\d{6,}", "…", credentials.name).strip() or "?"
        _refuse(screen, name, "disabled" if user else "unknown")
        raise HTTPException(401, _WRONG)
    if users.is_locked_out(screen.reader, user.name, datetime.now().astimezone()):
        _refuse(screen, user.name, "locked")
        raise HTTPException(429, "Too many wrong PINs. Wait five minutes, or ask an admin")
    succeeded = users.pin_matches(credentials.pin, user.pin_hash)
    # An attempt that cannot be recorded fails here, so it reveals nothing.
    screen.send(NoteSignIn(who=user.name, succeeded=succeeded))
    if not succeeded:
        raise HTTPException(401, _WRONG)
    return user


def _refuse(screen: Parts, name: str, cause: Literal["locked", "disabled", "unknown"]) -> None:
    # As slow as a wrong PIN, which hides who is a user, and limits how fast entries can be made.
    users.hash_pin("000000")
    screen.send(NoteSignIn(who=name, succeeded=False, refused_as=cause))


def _state(screen: Parts, request: Request, session: Session | None) -> SessionState:
    config = screen.setup.config
    is_at_station = screen.is_at_station(request)
    may_look = is_at_station or session is not None
    user = session.user if session and not screen.sessions.is_locked(session) else None
    active = [each for each in screen.reader.users() if each.is_active]
    return SessionState(
        user=user and Person(name=user.name, role=user.role),
        may_look=may_look,
        permissions=PERMISSIONS,
        people=[Person(name=each.name, role=each.role) for each in active] if may_look else None,
        demo_users=list(screen.setup.demo_users) if is_at_station else [],
        language=config.language,
        shifts=config.shifts,
    )
