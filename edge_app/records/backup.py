"""A station in one ZIP file, and back again."""

import os
import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, ValidationError

from edge_app.errors import UserError, raising
from edge_app.label.base import Frozen
from edge_app.records import database
from edge_app.records.backup_files import StationFiles
from edge_app.records.database import FILE_NAME, StorageError
from edge_app.records.retention import kept_pictures
from edge_app.records.rows import Restore
from edge_app.records.state import Restores, Tokens
from edge_app.records.verify import Findings, verify
from edge_app.records.writer import Writer
from edge_app.settings.yaml_file import make_durable, replacing

_ABOUT = "backup.json"


class About(Frozen):
    format_version: Literal[1] = 1
    created: AwareDatetime
    software_version: str
    has_pictures: bool
    damage: str | None = None
    """The first thing wrong with the records, if they were backed up in spite of it."""


def back_up(station: Path, archive: Path, with_pictures: bool, despite_damage: bool) -> list[str]:
    """Returns what the backup lacks. The station may run, and its database may be older."""
    if not ((station / FILE_NAME).exists() or any((station / "recipes").glob("*"))):
        raise UserError(f"{station} has no records and no recipes, so there is nothing to back up")
    # Making it would hide a stick or a share that is not mounted.
    if not archive.parent.is_dir():
        raise UserError(f"The folder {archive.parent} does not exist. Mount it, or make it first")
    about = About(
        created=datetime.now().astimezone(),
        software_version=version("labelgate"),
        has_pictures=with_pictures,
    )
    try:
        with (
            tempfile.TemporaryDirectory(prefix=".draft-", dir=archive.parent) as scratch,
            replacing(archive) as file,
            zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as bundle,
        ):
            # It holds the hashes of PINs, and perhaps a password and a private key.
            os.fchmod(file.fileno(), 0o600)
            pictures: list[Path] = []
            # First, so that every recipe and picture that it refers to is already there.
            if (station / FILE_NAME).exists():
                database.snapshot(station / FILE_NAME, Path(scratch) / FILE_NAME)
                bundle.write(Path(scratch) / FILE_NAME, FILE_NAME)
                damage, pictures = _try_restoring(Path(scratch), with_pictures)
                if damage and not despite_damage:
                    raise UserError(
                        f"The records are not whole: {damage}. Run `labelgate verify`. "
                        "To back them up as they are, add --despite-damage"
                    )
                about = about.model_copy(update={"damage": damage})
            bundle.writestr(_ABOUT, about.model_dump_json(indent=2, exclude_none=True))
            files = StationFiles(station)
            for path in [*files.listed(), *pictures]:
                with suppress(FileNotFoundError):  # Purged meanwhile.
                    bundle.write(station / path, path)
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot back up to {archive}: {error}") from error
    return files.left_out


def _try_restoring(copy: Path, with_pictures: bool) -> tuple[str | None, list[Path]]:
    """The first thing wrong with a copy of the records, and the pictures to go with it."""
    with (
        raising(UserError, StorageError, "The records could not be restored from a backup: {}"),
        Writer(copy) as records,
    ):
        problems = verify(records.reader, pictures=False, recipes=False).problems
        pictures = list(kept_pictures(records.reader, only_held=not with_pictures))
    return next(iter(problems), None), pictures


def restore(archive: Path, station: Path, who: str) -> Findings:
    """Nothing appears unless the backup is whole, or was made in spite of known damage."""
    if any(station.glob("recipes/*")) or any(station.glob("images/*/*")) or _has_cartons(station):
        raise UserError(
            f"{station} already has records, recipes or pictures. Restore into a new folder"
        )
    with raising(UserError, OSError, "Cannot restore {} to {}: {}", archive, station):
        station.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=station) as scratch:
            about = _unpack(archive, Path(scratch))
            findings = _take_over(Path(scratch), archive, about, who)
            _move_in(Path(scratch), station)
    return findings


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


def _take_over(folder: Path, archive: Path, about: About, who: str) -> Findings:
    if not (folder / FILE_NAME).exists():
        return Findings(0, [])
    with Writer(folder) as records:
        head = records.reader.mark()
        new = Restore(made=about.created, head=head, has_pictures=about.has_pictures)
        records.audit(who, "restored", archive.name, new=new.model_dump(mode="json"))
        earlier = records.reader.state(Restores).restores
        records.store(Restores(restores=((datetime.now().astimezone(), new), *earlier)))
        records.reset_job_and_numbering(who, "Restored from a backup")
        # The backup cannot know which were revoked after it was made.
        for token in records.reader.state(Tokens).tokens:
            records.audit(who, "token_revoked", token.name, why="Restored from a backup")
        records.store(Tokens())
        findings = verify(records.reader, pictures=False, recipes=False)
    if findings.problems and about.damage is None:
        raise UserError(f"The records in {archive} are not whole: {findings.problems[0]}")
    return findings


def _move_in(draft: Path, station: Path) -> None:
    """The database goes last. A file in the way, such as a new box's config, is kept."""
    for stale in (f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"):
        _set_aside(station / stale)
    files = [path for path in draft.rglob("*") if path.is_file() and path.suffix != ".lock"]
    for path in sorted(files, key=lambda path: path.name == FILE_NAME):
        place = station / path.relative_to(draft)
        place.parent.mkdir(parents=True, exist_ok=True)
        make_durable(path)
        _set_aside(place)
        shutil.move(path, place)
        make_durable(place.parent)


def _set_aside(path: Path) -> None:
    if path.exists():
        path.replace(path.with_name(f"{path.name}.before-restore"))
