"""Who is signed in, and what each role may do. Sessions live in memory only."""

import secrets
import threading
import time
from dataclasses import dataclass
from typing import Literal

from edge_app.records.reader import Reader
from edge_app.records.rows import Role, User

Permission = Literal[
    "acknowledge", "operate", "review", "teach", "release", "set_up", "audit", "manage_users"
]
# Whoever manages the users does not also sign for the product.
PERMISSIONS: dict[Role, tuple[Permission, ...]] = {
    "operator": ("acknowledge", "operate"),
    "quality": ("acknowledge", "operate", "review", "teach", "release", "set_up", "audit"),
    "admin": ("acknowledge", "release", "set_up", "audit", "manage_users"),
}
LIFETIME_S = 16 * 3600


@dataclass
class Session:
    user: User
    user_version: int
    started: float
    last_touched: float
    interrupted: "Session | None" = None
    """Whose screen it is, while this user has stepped in for one thing."""


class Sessions:
    def __init__(self, reader: Reader, idle_lock_s: float) -> None:
        self._reader = reader
        self._idle_lock_s = idle_lock_s
        self._open: dict[str, Session] = {}
        self.signing_in = threading.Lock()
        """Held from the lock-out check until the attempt is recorded."""

    def open(self, user: User, interrupted: Session | None = None) -> str:
        for token, session in list(self._open.items()):
            if _has_expired(session):
                self.close(token)
        token, now = secrets.token_urlsafe(32), time.monotonic()
        self._open[token] = Session(
            user, self._reader.user_version(user.name), now, now, interrupted
        )
        return token

    def hand_back(self, token: str | None) -> None:
        """End the session, and go on with the one that it interrupted."""
        session = self._open.pop(token or "", None)
        if token and session and session.interrupted:
            self._open[token] = session.interrupted

    def close(self, token: str | None) -> None:
        self._open.pop(token or "", None)

    def find(self, token: str | None) -> Session | None:
        """A session ends as soon as its user is changed in any way."""
        session = self._open.get(token or "")
        if session and (_has_expired(session) or self._is_outdated(session)):
            self.close(token)
            return None
        return session

    def _is_outdated(self, session: Session) -> bool:
        """Also if the change was undone, or came while the PIN was being checked."""
        user, reader = session.user, self._reader
        return user not in reader.users() or session.user_version != reader.user_version(user.name)

    def is_locked(self, session: Session) -> bool:
        """A locked session can still look, so that a panel on the network goes on showing."""
        return time.monotonic() - session.last_touched > self._idle_lock_s

    def touch(self, session: Session) -> None:
        if not self.is_locked(session):
            session.last_touched = time.monotonic()


def _has_expired(session: Session) -> bool:
    return time.monotonic() - session.started > LIFETIME_S
