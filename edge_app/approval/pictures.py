"""The good and the bad pictures that people gave a recipe. Every change replays them.

Each has an empty marker among the recipe's versions, which shows when the picture is gone.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal, get_args

from edge_app.errors import writing
from edge_app.label.base import Image
from edge_app.messages.message import Message
from edge_app.reader.images import BadImage, encode_jpeg, image_files, load_image, load_or_fault
from edge_app.settings.recipes import recipe_file, versions_folder
from edge_app.settings.yaml_file import write_atomically

Quality = Literal["good", "bad"]


def as_kept(photo: Image) -> bytes:
    return encode_jpeg(photo, quality=97)


def keep(station: Path, name: str, quality: Quality, jpeg: bytes) -> None:
    """People's last word on a picture stands."""
    file, folder = f"{sha256(jpeg).hexdigest()[:12]}.jpg", recipe_file(station, name).parent
    with writing(folder / quality):
        (folder / quality).mkdir(exist_ok=True)
        write_atomically(folder / quality / file, jpeg)
        _mark(station, name, f"{quality}/{file}")
        _drop(station, name, f"{'good' if quality == 'bad' else 'bad'}/{file}")


def keep_wrong_pass(station: Path, name: str, record_id: int, picture: Path | None) -> None:
    """Linked, as the line's loop cannot wait for a copy. With no `picture`, it is taken back."""
    file = f"bad/record-{record_id}.jpg"
    kept = recipe_file(station, name).parent / file
    with writing(kept.parent):
        _drop(station, name, file)
        if picture and recipe_file(station, name).exists():
            kept.parent.mkdir(exist_ok=True)
            try:
                os.link(picture, kept)
            except OSError:  # The pictures are on another disk.
                write_atomically(kept, picture.read_bytes())
            _mark(station, name, file)


def kept(station: Path, name: str, quality: Quality) -> Iterator[tuple[str, Image]]:
    """Those that can be read, the newest first, each after its path in the recipe's folder."""
    dated = []
    for file, path in _present(station, name, quality).items():
        with suppress(OSError):
            dated.append((path.stat().st_mtime, file, path))
    for _, file, path in sorted(dated, key=lambda each: -each[0]):
        with suppress(BadImage):
            yield file, load_image(path)


def missing(station: Path, name: str) -> list[str]:
    """The paths, in the recipe's folder, of those that are gone or cannot be read."""
    present = _present(station, name, *get_args(Quality))
    marked = {
        f"{path.parent.name}/{path.stem}" for path in _markers(station, name).glob("*/*.kept")
    }
    broken = {file for file, path in present.items() if isinstance(load_or_fault(path), BadImage)}
    return sorted(broken | (marked - present.keys()))


def warnings_of(files: Sequence[str]) -> list[str]:
    template = "Kept pictures are missing or unreadable, and were not replayed: {}"
    return [Message(template, ", ".join(files))] if files else []


def take_stock(station: Path, name: str, given_up: Sequence[str]) -> None:
    """Forget the missing ones that a person has accepted, and note any that were copied in."""
    with writing(_markers(station, name)):
        for file in _present(station, name, *get_args(Quality)):
            _mark(station, name, file)
        for file in given_up:
            _marker(station, name, file).unlink(missing_ok=True)


def _present(station: Path, name: str, *qualities: Quality) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for quality in qualities:
        with suppress(OSError):  # The markers tell what a lost folder held.
            paths = image_files(recipe_file(station, name).with_name(quality))
            found |= {f"{quality}/{path.name}": path for path in paths}
    return found


def _markers(station: Path, name: str) -> Path:
    return versions_folder(station, name) / "pictures"


def _marker(station: Path, name: str, file: str) -> Path:
    return _markers(station, name) / f"{file}.kept"


def _mark(station: Path, name: str, file: str) -> None:
    marker = _marker(station, name, file)
    if not marker.exists():
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def _drop(station: Path, name: str, file: str) -> None:
    _marker(station, name, file).unlink(missing_ok=True)
    (recipe_file(station, name).parent / file).unlink(missing_ok=True)
