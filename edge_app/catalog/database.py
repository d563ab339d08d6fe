"""A table or a view from a SQL database. No message repeats the URL: it may hold a password."""

from dataclasses import replace
from pathlib import Path

from sqlalchemy import (
    URL,
    Connection,
    Integer,
    create_engine,
    func,
    inspect,
    literal_column,
    make_url,
    select,
    table,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError
from sqlalchemy.pool import NullPool

from edge_app.catalog.cells import CellTexts
from edge_app.catalog.table import MAX_ROWS, Table, check_rows, from_rows, tidy
from edge_app.errors import UserError

_FORM = "Write the catalog's database as postgresql://USER@HOST/DATABASE or sqlite:///FILE"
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


def _read(connection: Connection, name: str, backend: str) -> Table:
    schema, _, own = name.rpartition(".")
    source, title = table(own, schema=schema or None), f"{name} ({backend})"
    ones = select(literal_column("1", Integer).label("one")).select_from(source).limit(MAX_ROWS + 1)
    check_rows(
        title, 1 + connection.scalars(select(func.count()).select_from(ones.subquery())).one()
    )
    # Streamed, or the driver would fetch every row before the columns are counted.
    query = select(text("*")).select_from(source).execution_options(stream_results=True)
    texts = CellTexts()
    with connection.execute(query) as result:
        lines = tidy((number, list(map(texts, row))) for number, row in enumerate(result, start=1))
        found = from_rows(title, list(result.keys()), lines)
    return replace(found, exact_numbers=texts.exact_numbers)
