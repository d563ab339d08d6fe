"""The station's own copy of its catalog, so that a file gone bad or missing changes nothing."""

import hashlib
import json
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from edge_app.catalog.table import Table
from edge_app.errors import UserError, writing
from edge_app.label.base import Frozen
from edge_app.settings.catalog_config import Columns
from edge_app.settings.yaml_file import write_atomically

FOLDER = "catalog"
_IN_FORCE = "in-force.json"
_COPIES_KEPT = 5
_MEND = "load the catalog again with `labelgate catalog load`"


class Edition(Frozen):
    """One table as it was loaded."""

    digest: str = Field(pattern="^[0-9a-f]{64}$")
    name: str = Field(max_length=300)
    rows: int
    columns: Columns = {}
    """The ties that were set or learned as it was loaded. The config's come on top."""
    unchecked: tuple[str, ...] = ()
    """The text fields that it was loaded without, in some rows or in all, by a person's choice."""
    source_mark: str | None = None
    """What the config's source held when it was last taken up. Only a change there is news."""
    time: datetime = Field(default_factory=lambda: datetime.now().astimezone())


Recorded = Mapping[str, Any] | None
"""The edition that the database says is in force, without its `source_mark` and `time`."""


def matcher_file(station: Path) -> Path:
    return station / FOLDER / "matcher.npz"


def in_force(station: Path) -> Edition | None:
    path = station / FOLDER / _IN_FORCE
    try:
        return Edition.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError):
        raise UserError("{} cannot be read: {}", path, _MEND) from None


def check_in_force(station: Path, recorded: Recorded) -> Edition | None:
    """As `in_force`, but a file that is lost or not the recorded one raises UserError."""
    edition = in_force(station)
    if recorded is None:
        return edition
    if not edition or (edition.digest, edition.columns) != (
        recorded["digest"],
        recorded["columns"],
    ):
        raise UserError(
            "{} was loaded, but {} is missing or changed: {}, or continue without one with "
            "`labelgate catalog remove`",
            recorded["name"],
            station / FOLDER / _IN_FORCE,
            _MEND,
        )
    return edition


def put_in_force(station: Path, edition: Edition | None) -> None:
    path = station / FOLDER / _IN_FORCE
    if edition and not _copy(station, edition.digest).is_file():
        raise UserError("The station has no copy of {}: {}", edition.name, _MEND)
    with writing(path):
        if edition is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, edition.model_dump_json(indent=2).encode())


def digest_of(table: Table) -> str:
    return hashlib.sha256(_serialised(table)).hexdigest()


def keep(station: Path, table: Table, current: Edition | None) -> str:
    """Returns the digest by which the copy is found again."""
    data = _serialised(table)
    digest = hashlib.sha256(data).hexdigest()
    path = _copy(station, digest)
    with writing(path.parent):
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, data)
        copies = sorted(path.parent.glob("*.table"), key=lambda copy: copy.stat().st_mtime)
        for copy in copies[:-_COPIES_KEPT]:
            if copy.stem not in (digest, current and current.digest):
                copy.unlink()
    return digest


def kept_table(station: Path, edition: Edition) -> Table:
    try:
        data = _copy(station, edition.digest).read_bytes()
    except OSError:
        data = b""
    if hashlib.sha256(data).hexdigest() != edition.digest:
        raise UserError("The station's copy of {} is missing or changed: {}", edition.name, _MEND)
    return Table(edition.name, **json.loads(data))


def _copy(station: Path, digest: str) -> Path:
    return station / FOLDER / f"{digest}.table"


def _serialised(table: Table) -> bytes:
    content: dict[str, object] = {"columns": table.columns, "numbers": table.numbers}
    if table.exact_numbers:
        content["exact_numbers"] = table.exact_numbers
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()
