"""The one way to read a table: from a CSV or XLSX file, or from a SQL URL."""

from collections.abc import Collection
from pathlib import Path

from edge_app.catalog.delimited import read_delimited
from edge_app.catalog.table import Table, refuse_faults
from edge_app.errors import UserError, reading
from edge_app.settings.catalog_config import CatalogConfig

MAX_FILE_BYTES = 200_000_000


def is_url(source: str) -> bool:
    """Whether it looks like a URL. Loose, so that a mistyped one's password is never quoted."""
    return "://" in source or (":" in source and "@" in source)


def read_table(config: CatalogConfig, folder: Path, known: Collection[str]) -> Table:
    """Paths are from `folder`. `known` are folded names that the headings are likely to have."""
    source = config.source or ""
    if is_url(source):
        from edge_app.catalog.database import read_database

        return _whole(read_database(source, config.table, folder))
    path = folder / Path(source).expanduser()
    return parse_table(path.name, read_file(path), config, known)


def read_file(path: Path) -> bytes:
    with reading(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError("{} is larger than 200 MB", path)
        return path.read_bytes()


def parse_table(name: str, data: bytes, config: CatalogConfig, known: Collection[str]) -> Table:
    suffix = Path(name).suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods"):
        raise UserError("{}: save it as XLSX or CSV UTF-8", name)
    if suffix in (".xlsx", ".xlsm"):
        # Imported late: openpyxl is slow to load, and most stations never need it.
        from edge_app.catalog.workbook import read_workbook

        return _whole(read_workbook(name, data, config.table, known))
    return _whole(read_delimited(name, data, config.encoding, known, whole=True))


def _whole(table: Table) -> Table:
    refuse_faults(table.name, table.faults)
    return table
