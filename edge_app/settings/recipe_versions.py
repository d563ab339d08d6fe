"""The kept versions of a recipe as whole folders, whatever files they hold."""

import hashlib
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

from edge_app.errors import writing
from edge_app.settings.yaml_file import make_durable, write_atomically


def version_folder(station: Path, name: str, version: int) -> Path:
    return station / "recipes" / ".versions" / name / str(version)


def version_hash(station: Path, name: str, version: int) -> str | None:
    """The SHA-256 of what `sha256sum` lists for its files, or None if they cannot be read."""
    try:
        files = version_files(version_folder(station, name, version))
    except OSError:
        return None
    listing = "".join(f"{hashlib.sha256(data).hexdigest()}  {file}\n" for file, data in files)
    return hashlib.sha256(listing.encode(errors="replace")).hexdigest() if files else None


def create_version(folder: Path, files: Mapping[str, bytes]) -> None:
    """The folder appears whole, with read-only files. Raises OSError if its number is taken."""
    draft = folder.with_name(f".{uuid.uuid4().hex}")
    try:
        for file, data in files.items():
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(draft / file, data)
            (draft / file).chmod(0o444)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    make_durable(folder.parent)


def copy_version(station: Path, name: str, version: int, new_version: int) -> None:
    source = version_folder(station, name, version)
    with writing(source.parent):
        create_version(version_folder(station, name, new_version), dict(version_files(source)))


def version_files(folder: Path) -> list[tuple[str, bytes]]:
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return sorted((path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths)
