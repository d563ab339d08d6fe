"""A table or a view from a SQL database. No message repeats the URL: it may hold a password."""

import sqlite3
import sys
from dataclasses import replace
from pathlib import Path

from sqlalchemy import (
    URL,
    Connection,
    TableClause,
    Text,
    case,
    cast,
    column,
    create_engine,
    func,
    inspect,
    make_url,
    select,
    table,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError
from sqlalchemy.pool import NullPool

from edge_app.catalog.cells import CellTexts
from edge_app.catalog.table import (
    MAX_CELL_CHARACTERS,
    MAX_ROWS,
    MOST_FAULTS,
    Table,
    check_columns,
    check_rows,
    from_rows,
    is_long,
    long_cell,
    refuse_faults,
    tidy,
)
from edge_app.errors import UserError
from edge_app.messages.message import Message

_FORM = "Write the catalog's database as postgresql://USER@HOST/DATABASE or sqlite:///FILE"
_MOST_LOADED_BYTES = 100_000_000
_POSTGRESQL = {"connect_timeout": 5, "options": "-c statement_timeout=60s"}


def read_database(address: str, name: str | None, folder: Path) -> Table:
    """An SQLite file's path is from `folder`."""
    url = _parsed(address, folder)
    backend = url.get_backend_name()
    options = _POSTGRESQL if backend == "postgresql" else {}
    options = {key: value for key, value in options.items() if key not in url.query}
    try:
        with create_engine(url, poolclass=NullPool, connect_args=options).connect() as connection:
            return _read(connection, name or _only_table(connection), backend)
    except ImportError as error:
        extra = "pip install '.[postgres]'" if backend == "postgresql" else "install it"
        raise UserError("The catalog's database needs {}: {}", error.name, extra) from None
    except SQLAlchemyError as error:
        cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
        if cause == "string or blob too big":
            cause = Message("it has a cell of more than {:,} characters", MAX_CELL_CHARACTERS)
        raise UserError("The catalog's database cannot be read: {}", cause) from None


def _parsed(address: str, folder: Path) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise UserError(_FORM) from None
    # The driver would take the end of such a password for the host, and quote it.
    if address.count("@") > 1:
        raise UserError("Write an @ in the catalog database's user or password as %40")
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite":
        path = folder / (url.database or "")
        if not path.is_file():  # SQLite would create it.
            raise UserError("{} does not exist", path)
        return url.set(database=str(path))
    return url


def _only_table(connection: Connection) -> str:
    about = inspect(connection)
    names = sorted([*about.get_table_names(), *about.get_view_names()])
    if len(names) != 1:
        choices = ", ".join(names[:20]) or "it has none"
        raise UserError("Name the table to use in the catalog's database: {}", choices)
    return names[0]


def _check_size(connection: Connection, source: TableClause, title: str) -> None:
    """The database looks for long cells, and no row is kept, so that a refusal is quick."""
    names = connection.execute(select(text("*")).select_from(source).limit(0)).keys()
    check_columns(title, len(names))
    # SQLite measures any value, and would turn a stored picture into text if asked.
    is_sqlite = connection.dialect.name == "sqlite"
    if is_sqlite and sys.version_info >= (3, 11):
        # It loads a cell to measure it.
        driver = connection.connection.driver_connection
        driver.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_LOADED_BYTES)  # type: ignore[union-attr]
    cells = [column(name) if is_sqlite else cast(column(name), Text) for name in names]
    starts = [
        (
            func.char_length(each) > MAX_CELL_CHARACTERS,
            func.substr(each, 1, 2 * MAX_CELL_CHARACTERS),
        )
        for each in cells
    ]
    query = select(case(*starts)).select_from(source).limit(MAX_ROWS + 1)
    number, faults = 0, []
    with connection.execute(query.execution_options(yield_per=10_000)) as result:
        for number, start in enumerate(result.scalars(), start=1):
            # PostgreSQL spells binary data so, which is no cell's text.
            if isinstance(start, str) and is_long(start) and not start.startswith("\\x"):
                faults.append(long_cell(number))
                if len(faults) > MOST_FAULTS:
                    break
    check_rows(title, 1 + number)
    refuse_faults(title, faults)


def _read(connection: Connection, name: str, backend: str) -> Table:
    schema, _, own = name.rpartition(".")
    source, title = table(own, schema=schema or None), f"{name} ({backend})"
    _check_size(connection, source, title)
    # Streamed, or the driver would hold every row a second time.
    query = select(text("*")).select_from(source).execution_options(stream_results=True)
    texts = CellTexts()
    with connection.execute(query) as result:
        lines = tidy((number, list(map(texts, row))) for number, row in enumerate(result, start=1))
        found = from_rows(title, list(result.keys()), lines)
    return replace(found, exact_numbers=texts.exact_numbers)
