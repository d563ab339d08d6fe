"""A station in one ZIP file, and back again."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, ValidationError

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.records import database
from edge_app.records.database import FILE_NAME
from edge_app.records.rows import RESTORED_ACTION, Restore
from edge_app.records.verify import verify
from edge_app.records.writer import Writer
from edge_app.settings.yaml_file import replacing, sync_folder

_ABOUT = "backup.json"
_FOLDERS = ("recipes", "calibration", "catalog", "models", "candidates")
_PICTURES = ("images/rejects", "images/passes")
# The config, and what lies beside it: orders, tables and the screen's certificate.
_LOOSE_FILES = (".yaml", ".csv", ".xlsx", ".pem", ".crt", ".key")


class About(Frozen):
    format_version: Literal[1] = 1
    created: AwareDatetime
    software_version: str
    has_pictures: bool


def back_up(station: Path, archive: Path, with_pictures: bool) -> None:
    """The station may be running, and its database of an older format."""
    paths = [station / FILE_NAME, *_files(station, _FOLDERS)]
    if not any(path.exists() for path in paths):
        raise UserError(f"{station} has no records and no recipes, so there is nothing to back up")
    about = About(
        created=datetime.now().astimezone(),
        software_version=version("labelgate"),
        has_pictures=with_pictures,
    )
    try:
        archive.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix=".draft-", dir=archive.parent) as scratch,
            replacing(archive) as file,
            zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as bundle,
        ):
            # It holds the hashes of PINs, and perhaps a password and a private key.
            os.fchmod(file.fileno(), 0o600)
            bundle.writestr(_ABOUT, about.model_dump_json(indent=2))
            # First, so that every recipe and picture that it refers to is already there.
            if (station / FILE_NAME).exists():
                database.snapshot(station / FILE_NAME, Path(scratch) / FILE_NAME)
                bundle.write(Path(scratch) / FILE_NAME, FILE_NAME)
            for path in _files(station, _FOLDERS + (_PICTURES if with_pictures else ())):
                with suppress(FileNotFoundError):  # Purged meanwhile.
                    bundle.write(path, path.relative_to(station))
    except OSError as error:
        raise UserError(f"Cannot back up to {archive}: {error}") from error


def _files(station: Path, folders: tuple[str, ...]) -> Iterator[Path]:
    loose = (path for path in station.glob("*") if path.suffix.lower() in _LOOSE_FILES)
    yield from sorted(path for path in loose if path.is_file())
    for folder in folders:
        inside = (station / folder).rglob("*")
        yield from sorted(path for path in inside if path.is_file() and path.suffix != ".tmp")


def restore(archive: Path, station: Path, who: str) -> int:
    """Returns the count of records. Nothing appears unless the backup is whole."""
    if any((station / "recipes").glob("*")) or _has_cartons(station):
        raise UserError(
            f"{station} already has records or recipes. Restore into a new or empty folder"
        )
    try:
        station.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=station) as scratch:
            about = _unpack(archive, Path(scratch))
            records = _take_over(Path(scratch), archive, about, who)
            _move_in(Path(scratch), station)
    except OSError as error:
        raise UserError(f"Cannot restore {archive} to {station}: {error}") from error
    return records


def _has_cartons(station: Path) -> bool:
    """A new box's service has already made a database. As its writer, we know that it is off."""
    if not (station / FILE_NAME).exists():
        return False
    with Writer(station) as records:
        return records.reader.last_id() > 0


def _unpack(archive: Path, folder: Path) -> About:
    try:
        with zipfile.ZipFile(archive) as bundle:
            about = About.model_validate_json(bundle.read(_ABOUT))
            for entry in bundle.infolist():
                if entry.filename != _ABOUT and not entry.is_dir():
                    path = Path(bundle.extract(entry, folder))
                    path.chmod(entry.external_attr >> 16 & 0o666 or 0o644)
            return about
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise UserError(f"{archive} is damaged, or is no Labelgate backup: {error}") from None
    except ValidationError:
        raise UserError(f"{archive} is from a newer Labelgate. Upgrade to restore it") from None


def _take_over(folder: Path, archive: Path, about: About, who: str) -> int:
    if not (folder / FILE_NAME).exists():
        return 0
    with Writer(folder) as records:
        head = records.reader.mark()
        new = Restore(made=about.created, head=head, has_pictures=about.has_pictures)
        records.audit(who, RESTORED_ACTION, archive.name, new=new.model_dump(mode="json"))
        findings = verify(records.reader, pictures=False)
    if findings.problems:
        raise UserError(f"The records in {archive} are not whole: {findings.problems[0]}")
    return findings.records


def _move_in(draft: Path, station: Path) -> None:
    """The database goes last. A file in the way, such as a new box's config, is kept."""
    for stale in (f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"):
        _set_aside(station / stale)
    files = [path for path in draft.rglob("*") if path.is_file() and path.suffix != ".lock"]
    for path in sorted(files, key=lambda path: path.name == FILE_NAME):
        place = station / path.relative_to(draft)
        place.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as file:
            os.fsync(file.fileno())
        _set_aside(place)
        shutil.move(path, place)
        sync_folder(place.parent)


def _set_aside(path: Path) -> None:
    if path.exists():
        path.replace(path.with_name(f"{path.name}.before-restore"))
