"""Which pictures may go. Records never do."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from edge_app.label.base import Frozen
from edge_app.records import tables
from edge_app.records.export.nights import exported
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.settings.records_config import PicturesConfig

GB = 10**9
RESERVE_BYTES = 500 * 2**20
"""Below this much free space no picture is saved or export begun: the rest is for records."""
AT_ONCE = 10
"""Few enough that noting them does not hold up the line."""
IS_KEPT = ~select(tables.purges).where(tables.purges.c.image_id == tables.images.c.id).exists()

Note = Callable[[Sequence[int], str, int], object]
"""Commits the keys of pictures and why they go, or raises if there is a newer hold than this."""


class PictureHold(Frozen):
    id: int
    time: datetime
    who: str
    why: str
    matching: Filter


def active_holds(connection: Connection) -> list[PictureHold]:
    holds = tables.holds
    query = select(holds).where(holds.c.id.not_in(select(tables.releases.c.hold_id)))
    return [PictureHold(**row) for row in connection.execute(query.order_by("id")).mappings()]


def newest_hold(connection: Connection) -> int:
    return connection.scalar(select(func.max(tables.holds.c.id))) or 0


def purge(reader: Reader, config: PicturesConfig, now: datetime, note: Note) -> int:
    """A picture is noted as purged before it is deleted, so that `verify` never misses one."""
    station = reader.path.parent
    with reader.reading() as connection:
        holds, newest = active_holds(connection), newest_hold(connection)
        last_noted = select(tables.images.c.path).join(tables.purges)
        for path in connection.scalars(
            last_noted.order_by(tables.purges.c.id.desc()).limit(AT_ONCE)
        ):
            _delete(station, path)
    held = [keys for hold in holds for keys in reader.keys(hold.matching)]

    def remove(pictures: Iterator[Row[Any]], why: str, is_enough: Callable[[], bool]) -> int:
        free = (row for row in pictures if not any(row.inspection_id in keys for keys in held))
        removed = 0
        while not is_enough() and (some := list(islice(free, AT_ONCE))):
            note([row.id for row in some], why, newest)
            for row in some:
                _delete(station, row.path)
            removed += len(some)
        return removed

    def has_room() -> bool:
        return shutil.disk_usage(station).free >= config.purge_below_gb * GB

    purged = 0
    if config.keep_days is not None:
        expired = tables.images.c.time < now - timedelta(days=config.keep_days)
        purged += remove(_exported_pictures(reader, expired), "age", lambda: False)
    for verdict in ("pass", "reject"):
        of_it = select(tables.inspections.c.verdict).where(
            tables.inspections.c.id == tables.images.c.inspection_id
        )
        pictures = _exported_pictures(reader, of_it.scalar_subquery() == verdict)
        freeing = (row for row in pictures if _is_only_copy_here(station / row.path))
        purged += remove(freeing, "space", has_room)
    return purged


def _exported_pictures(reader: Reader, condition: ColumnElement[bool]) -> Iterator[Row[Any]]:
    """Oldest first."""
    images, sent = tables.images, exported(reader)
    went_out = images.c.inspection_id <= sent.inspections
    return reader.rows(images, 0, sent.images, went_out, IS_KEPT, condition)


def _is_only_copy_here(path: Path) -> bool:
    """An export on the same disk links to the file, and then deleting it frees nothing."""
    return path.is_file() and path.stat().st_nlink == 1


def _delete(station: Path, name: str) -> None:
    """A restored database could name any file."""
    path = Path(name)
    if path.parts[:1] == ("images",) and ".." not in path.parts:
        (station / path).unlink(missing_ok=True)
