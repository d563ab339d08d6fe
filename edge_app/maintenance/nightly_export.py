"""The nightly export and the purge after it, for the station and for `labelgate export --new`."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from edge_app.errors import UserError, raising
from edge_app.maintenance.archive_commands import NoteExport, NoteNight, NotePurge
from edge_app.records import retention
from edge_app.records.export import nights
from edge_app.records.export.manifest import Manifest
from edge_app.records.export.nightly import catch_up
from edge_app.records.opening import holding
from edge_app.records.reader import Reader
from edge_app.settings.records_config import ExportConfig, PicturesConfig
from edge_app.station.clock import resume_clock
from edge_app.station.commands import Command

Submit = Callable[[Path, Command[Any]], object]


def export_and_purge(
    station: Path,
    export: ExportConfig,
    pictures: PicturesConfig,
    due: datetime | None,
    submit: Submit,
) -> list[Manifest]:
    """Export what is `due`, then purge pictures, also if the export fails."""
    busy = UserError("Another nightly export is under way")
    with Reader(station) as reader, holding(station / ".export.lock", busy):
        try:
            return _export(reader, export, due, submit) if due else []
        finally:
            _purge(reader, pictures, submit)


def _export(reader: Reader, config: ExportConfig, due: datetime, submit: Submit) -> list[Manifest]:
    station = reader.path.parent
    written = catch_up(
        reader, config, due, lambda name, head: submit(station, NoteExport(name=name, up_to=head))
    )
    records = sum(manifest.records for manifest in written)
    submit(station, NoteNight(night=nights.last_night(due, config.at), records=records))
    return written


def _purge(reader: Reader, config: PicturesConfig, submit: Submit) -> None:
    station = reader.path.parent
    now = datetime.now().astimezone() if resume_clock(reader).is_trusted else None

    def note(keys: Any, why: str, newest_hold: int) -> None:
        submit(station, NotePurge(image_ids=keys, why=why, newest_hold=newest_hold))

    with raising(UserError, OSError, "Pictures cannot be purged: {}"):
        retention.purge(reader, config, nights.exported(reader), now, note)
