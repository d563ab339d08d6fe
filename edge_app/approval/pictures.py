"""The good and the bad pictures that people gave a recipe. Every change replays them."""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Literal

from edge_app.errors import writing
from edge_app.label.base import Image
from edge_app.reader.images import BadImage, encode_jpeg, image_files, load_image
from edge_app.settings.recipes import recipe_file
from edge_app.settings.yaml_file import write_atomically

Quality = Literal["good", "bad"]


def pictures_folder(station: Path, name: str, quality: Quality) -> Path:
    return recipe_file(station, name).with_name(quality)


def as_kept(photo: Image) -> bytes:
    return encode_jpeg(photo, quality=97)


def keep(station: Path, name: str, quality: Quality, jpeg: bytes) -> None:
    """People's last word on a picture stands."""
    file = f"{sha256(jpeg).hexdigest()[:12]}.jpg"
    folder = pictures_folder(station, name, quality)
    with writing(folder):
        folder.mkdir(exist_ok=True)
        write_atomically(folder / file, jpeg)
        (folder.with_name("good" if quality == "bad" else "bad") / file).unlink(missing_ok=True)


def keep_wrong_pass(station: Path, name: str, record_id: int, picture: Path | None) -> None:
    """Linked, as the line's loop cannot wait for a copy. With no `picture`, it is taken back."""
    kept = pictures_folder(station, name, "bad") / f"record-{record_id}.jpg"
    with writing(kept.parent):
        kept.unlink(missing_ok=True)
        if picture and recipe_file(station, name).exists():
            kept.parent.mkdir(exist_ok=True)
            try:
                os.link(picture, kept)
            except OSError:  # The pictures are on another disk.
                write_atomically(kept, picture.read_bytes())


def kept(station: Path, name: str, quality: Quality) -> Iterator[tuple[str, Image]]:
    """The newest first, each after its path in the recipe's folder."""
    folder = pictures_folder(station, name, quality)
    paths = image_files(folder) if folder.is_dir() else []
    for path in sorted(paths, key=lambda each: -each.stat().st_mtime):
        try:
            yield f"{quality}/{path.name}", load_image(path)
        except BadImage as error:
            raise BadImage(f"{path}: {error}. Restore or delete it") from None
