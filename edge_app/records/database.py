"""Opening the SQLite file: the pragmas, the version check, and errors in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, create_engine, event, inspect
from sqlalchemy.exc import DBAPIError

from edge_app.errors import UserError, raising
from edge_app.settings.yaml_file import make_durable

FILE_NAME = "records.db"
ACCEPT_LOSS = "`labelgate line accept-lost-records --why TEXT`"
MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
WAL_LIMIT_BYTES = 16 * 2**20
# Checking a larger file would keep the line waiting; `labelgate verify` checks any size.
CHECKED_AT_START_BYTES = 256 * 2**20

_WRITER_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    f"journal_size_limit={WAL_LIMIT_BYTES}",
)


class StorageError(UserError):
    """The records cannot be read or written. A write that failed has left nothing behind."""


class Damaged(StorageError):
    def __init__(self, path: Path, detail: object) -> None:
        super().__init__(
            "{} is damaged ({}). It has been left as it is. Restore a backup, or set "
            "it aside and start a new one with {}",
            path,
            detail,
            ACCEPT_LOSS,
        )


def _open(path: Path, writable: bool) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'ro'}"
    # With no isolation level the driver leaves BEGIN to us, so reads and DDL are atomic too.
    file = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
    for pragma in _WRITER_PRAGMAS if writable else ():
        file.execute(f"PRAGMA {pragma}")
    return file


def connect(path: Path, writable: bool) -> Engine:
    open_file = partial(_open, path, writable)
    # SQLite before 3.51.3 can lose commits when two connections write and checkpoint at once.
    size = {"pool_size": 1, "max_overflow": 0} if writable else {"max_overflow": -1}
    engine = create_engine("sqlite://", creator=open_file, poolclass=QueuePool, **size)
    begin = "BEGIN IMMEDIATE" if writable else "BEGIN"
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


@contextmanager
def transaction(engine: Engine, path: Path) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            yield connection
    except DBAPIError as error:
        # The driver raises the bare base class for a corrupt file, and for nothing else.
        if type(error.orig) is sqlite3.DatabaseError:
            raise Damaged(path, error.orig) from error
        raise StorageError("{}: {}", path, error.orig) from error


def stored_revision(connection: Connection, path: Path) -> str | None:
    """The file's format, or None while it is empty. Refuses what this release cannot read."""
    names = inspect(connection).get_table_names()
    if not names:
        return None
    if "alembic_version" not in names:
        raise StorageError("{} is not a Labelgate database. It has been left as it is", path)
    revision = str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
    if revision not in REVISIONS:
        raise StorageError(
            f"{path} was written by a newer Labelgate (format {revision}; this release knows up "
            f"to {REVISIONS[-1]}). It has been left as it is. Upgrade Labelgate to open it"
        )
    return revision


@contextmanager
def visit(path: Path, writable: bool = False) -> Iterator[Connection]:
    """One transaction on a file of any format."""
    engine = connect(path, writable)
    try:
        with transaction(engine, path) as connection:
            yield connection
    finally:
        engine.dispose()


def examine(path: Path) -> str | None:
    """The format of a file that is about to be written to, found without changing it."""
    # SQLite deletes the log of an empty file, and that log may be all that is left.
    if not path.exists() or not path.stat().st_size:
        return None
    with visit(path) as connection:
        revision = stored_revision(connection, path)
        if path.stat().st_size <= CHECKED_AT_START_BYTES:
            finding = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
            if finding != "ok":
                raise Damaged(path, finding)
        return revision


def snapshot(path: Path, copy: Path) -> None:
    """A whole copy as of one commit, made through a read-only connection. Of any format."""
    with (
        raising(StorageError, sqlite3.Error, "{} cannot be copied to {}: {}", path, copy.parent),
        closing(_open(path, writable=False)) as file,
    ):
        copy_open_file(file, copy)


def copy_open_file(file: sqlite3.Connection, copy: Path) -> None:
    draft = copy.with_name(f".{copy.name}.tmp")
    draft.unlink(missing_ok=True)
    try:
        draft.touch(0o600)
        file.execute("VACUUM INTO ?", (str(draft.absolute()),))
        make_durable(draft)
        draft.replace(copy)
        make_durable(copy.parent)
    finally:
        draft.unlink(missing_ok=True)


def migrate(connection: Connection) -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
