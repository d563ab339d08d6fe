"""The nightly export: what is new, a night at a time, with each record exactly once.

A night is drafted in the target, then noted in the database, then moved into view. After a crash,
a draft that was noted is published and any other is dropped, so it does not matter whether the
receiver has already taken files away.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from sqlalchemy import Table, func, select

from edge_app.errors import UserError
from edge_app.records import tables
from edge_app.records.export import nights
from edge_app.records.export.delivery import export_name, naming_the_folder, prepare, publish
from edge_app.records.export.files import Contents
from edge_app.records.export.manifest import SUFFIX, Manifest, read_manifest
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.rows import Mark
from edge_app.records.state import Restores
from edge_app.settings.records_config import ExportConfig

Note = Callable[[str, Mark], object]
"""Commits an export's name and how far it goes, through the station's one writer."""


def catch_up(reader: Reader, config: ExportConfig, due: datetime, note: Note) -> list[Manifest]:
    """Everything from before `due`. Only one may run at a time for a station."""
    station = reader.path.parent
    folder = config.target(station)
    with naming_the_folder(folder):
        # Creating a missing folder elsewhere would hide a share that is not mounted.
        if folder.resolve().is_relative_to(station.resolve()):
            folder.mkdir(parents=True, exist_ok=True)
        # Stations may share a folder and even a name, but not their first link.
        prefix = f".draft-{reader.chain_start()[:16]}-"
        _recover(reader, folder, prefix)
        _skip_already_exported(reader, folder, note)
        written = []
        for contents in _nights(reader, config, due):
            draft = folder / f"{prefix}{contents.name}"
            written.append(prepare(reader, contents, config, draft))
            note(contents.name, contents.head)
            publish(draft)
        return written


def _recover(reader: Reader, folder: Path, prefix: str) -> None:
    for draft in [path for path in folder.iterdir() if path.name.startswith(prefix)]:
        noted = select(tables.exports.c.id).filter_by(name=draft.name.removeprefix(prefix))
        if reader.scalar(noted) is not None:
            publish(draft)
        else:
            shutil.rmtree(draft)


def _nights(reader: Reader, config: ExportConfig, due: datetime) -> Iterator[Contents]:
    """Each is worked out once the one before has been noted. Idle days before `due` get none."""
    night = None
    while night != due:
        sent, now = nights.exported(reader), reader.mark()
        waiting = reader.search(Filter(after_id=sent.inspections), 1, newest_first=False)
        night = min(due, nights.next_night(waiting[0].record.time, config.at)) if waiting else due
        # By key from here on, so that a clock that jumped neither skips a record nor repeats one.
        ends = {
            table.name: _last_before(reader, table, night, sent, now)
            for table in (tables.inspections, tables.audit)
        }
        head = now.model_copy(update=ends)
        # The hash keeps the name apart from those of another station, or of a restored one.
        day = nights.day_before(nights.next_night(night - timedelta(microseconds=1), config.at))
        name = export_name(reader, f"{day}-{head.hash[:8]}")
        matching = Filter(after_id=sent.inspections, up_to_id=head.inspections)
        yield Contents(name, matching, head, follows=sent)


def _last_before(reader: Reader, table: Table, night: datetime, sent: Mark, now: Mark) -> int:
    first: int = getattr(sent, table.name)
    waiting = table.c.id.between(first + 1, getattr(now, table.name))
    return reader.scalar(select(func.max(table.c.id)).where(waiting, table.c.time < night)) or first


def _skip_already_exported(reader: Reader, folder: Path, note: Note) -> None:
    """A backup knows nothing of the exports made after it, but their manifests do."""
    restores = reader.state(Restores).restores
    if not restores:
        return
    (restored_at, restore), sent = restores[0], nights.exported(reader)
    # What a box before the lost one sent says nothing of the lost one's records.
    took_over = restores[1][0] if restores[1:] else datetime.min.replace(tzinfo=timezone.utc)
    backup = restore.head
    if sent.position >= backup.position:
        return
    ours, heads = reader.chain_start(), []
    for path in folder.glob(f"*{SUFFIX}"):
        with suppress(UserError):
            manifest = read_manifest(path)
            is_ours = manifest.follows is not None and manifest.chain_start == ours
            if is_ours and took_over < manifest.created < restored_at:
                heads.append(manifest.chain_head)
    reached = max(heads, key=lambda head: head.position, default=sent)
    if reached.position > sent.position:
        # What lies past the backup went with the lost box, and its keys are used anew.
        shared = {name: min(getattr(reached, name), value) for name, value in backup}
        link = min(reached, backup, key=lambda mark: mark.position)
        note("before the restore", Mark(**shared | {"hash": link.hash}))
