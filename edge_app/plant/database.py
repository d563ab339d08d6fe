"""The plant's PostgreSQL: connecting to it, and its tables."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.records.export.columns import visible
from edge_app.records.rows import RecordDetail

# An index entry holds about 2,700 bytes, and a row that it refused would block all after it.
_KEY_LENGTH = 200
_USUAL = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "client_encoding": "UTF8"}

Connection = psycopg.Connection[tuple[Any, ...]]
Sent = TypeVar("Sent", bound=Frozen)


@contextmanager
def in_plain_words() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise UserError("PostgreSQL: {}", str(error).strip().partition("\n")[0]) from error


def connect(url: str) -> Connection:
    try:
        options: dict[str, Any] = {**_USUAL, **conninfo_to_dict(url)}
    except psycopg.ProgrammingError:
        # Its message would quote the password.
        raise UserError("Write the database as postgresql://USER@HOST/DATABASE") from None
    return psycopg.connect(autocommit=True, **options)


@contextmanager
def visiting(url: str) -> Iterator[Connection]:
    with in_plain_words(), connect(url) as plant:
        # Compiling a query takes longer than any of ours runs.
        plant.execute("SET jit = off")
        yield plant


def has_records(plant: Connection) -> bool:
    return plant.execute("SELECT to_regclass('labelgate_numbers')").fetchone() != (None,)


def has_overview(plant: Connection) -> bool:
    return plant.execute("SELECT to_regclass('labelgate_lines')").fetchone() != (None,)


def create_tables(plant: Connection) -> bool:
    """Inside a transaction, which others wait for. Returns whether the overview's are new."""
    scripts = files(__package__)
    plant.execute(scripts.joinpath("records.sql").read_bytes())
    if is_new := not has_overview(plant):
        plant.execute(scripts.joinpath("overview.sql").read_bytes())
    return is_new


def value_key(value: str) -> str:
    return visible(value.lower())[:_KEY_LENGTH]


def parsed(model: type[Sent], text: str) -> Sent:
    """What a line sent, which may be of a later release than this one."""
    try:
        return model.model_validate_json(text)
    except ValueError:
        raise UserError("A record there is from a newer Labelgate: upgrade") from None


def dossiers(rows: Iterable[tuple[Any, ...]]) -> Iterator[RecordDetail]:
    return (parsed(RecordDetail, text) for (text,) in rows)
