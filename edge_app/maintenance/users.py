"""PINs and lock-out."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from datetime import datetime, timedelta
from typing import get_args

from pydantic import AwareDatetime

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.records import tables
from edge_app.records.reader import Reader
from edge_app.records.rows import Role, User
from edge_app.records.state import State
from edge_app.records.writer import Writer

TRIES = 5
LOCK_OUT = timedelta(minutes=5)
_SCRYPT_COST = 2**14


class DemoUser(Frozen):
    name: str
    role: Role
    pin: str


class _Run(Frozen):
    count: int
    latest: AwareDatetime


class WrongPins(State):
    """Those given in a row. Stored, so that a restart does not lift a lock-out."""

    NAME = "wrong_pins"
    by_user: dict[str, _Run] = {}


def hash_pin(pin: str) -> str:
    if not re.fullmatch("[0-9]{6,12}", pin):
        raise UserError("A PIN has 6 to 12 digits")
    return _derive(pin, _SCRYPT_COST, secrets.token_hex(16))


def pin_matches(pin: str, pin_hash: str) -> bool:
    _, cost, salt, _ = pin_hash.split("$")
    return hmac.compare_digest(_derive(pin, int(cost), salt), pin_hash)


def _derive(pin: str, cost: int, salt: str) -> str:
    key = hashlib.scrypt(pin.encode(), salt=salt.encode(), n=cost, r=8, p=5, dklen=32)
    return f"scrypt${cost}${salt}${key.hex()}"


def folded(name: str) -> list[str]:
    """Names that look alike are one name, so that a signature has one owner."""
    return unicodedata.normalize("NFKC", name).casefold().split()


def find_user(reader: Reader, name: str) -> User | None:
    return next((user for user in reader.users() if folded(user.name) == folded(name)), None)


def subject_of(name: str) -> str:
    return f"user {name}"


def is_locked_out(reader: Reader, name: str, now: datetime) -> bool:
    run = reader.state(WrongPins).by_user.get(name)
    # abs: a clock that is set back must not lock someone out for years.
    return run is not None and run.count >= TRIES and abs(now - run.latest) < LOCK_OUT


def count_wrong_pin(records: Writer, name: str) -> None:
    runs = records.reader.state(WrongPins).by_user
    count = runs[name].count + 1 if name in runs else 1
    run = _Run(count=count, latest=datetime.now().astimezone())
    records.store(WrongPins(by_user=runs | {name: run}))


def forget_wrong_pins(records: Writer, name: str) -> None:
    runs = dict(records.reader.state(WrongPins).by_user)
    if runs.pop(name, None):
        records.store(WrongPins(by_user=runs))


def store_user(records: Writer, user: User, before: User | None, who: str, why: str = "") -> None:
    old = before and before.model_dump(include={"role", "is_active"})
    new = user.model_dump(include={"role", "is_active"})
    if before and before.pin_hash != user.pin_hash:
        new["pin"] = "changed"
    if is_locked_out(records.reader, user.name, datetime.now().astimezone()):
        new["lock_out"] = "lifted"
    with records.together():
        records.append(tables.users, **user.model_dump())
        action = "user_changed" if before else "user_added"
        records.audit(who, action, subject_of(user.name), old, new, why)
        forget_wrong_pins(records, user.name)


def create_demo_users(records: Writer) -> list[DemoUser]:
    """One for each role and named after it, with new PINs at every start."""
    created = []
    for role in get_args(Role):
        pin = f"{secrets.randbelow(10**6):06}"
        user = User(name=role, role=role, pin_hash=hash_pin(pin))
        store_user(records, user, find_user(records.reader, role), who="demo")
        created.append(DemoUser(name=role, role=role, pin=pin))
    return created
