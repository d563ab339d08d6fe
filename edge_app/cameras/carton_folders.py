"""The pictures of several cameras on disk, and which of them are of one carton."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from edge_app.errors import UserError, reading
from edge_app.label.base import Image, View
from edge_app.reader.images import BadImage, counting_order, image_files, load_or_fault

Files = list[Path]
"""A camera's pictures of one carton. Any number but one rejects it."""


def files_in(carton: Path, camera: str) -> Files:
    return [each for each in image_files(carton) if each.stem.casefold() == camera.casefold()]


def load_one(files: Files) -> Image | BadImage:
    if len(files) > 1:
        return BadImage("both {} and {} are its picture", files[0].name, files[1].name)
    return load_or_fault(files[0])


def load_views(carton: Path, cameras: Iterable[str]) -> dict[View, Image | BadImage]:
    """A camera whose picture is not in the folder is left out."""
    return {name: load_one(files) for name in cameras if (files := files_in(carton, name))}


def carton_folders_in(folder: Path) -> list[Path]:
    found = [each for each in folder.glob("[!.]*") if each.is_dir()]
    if not found:
        raise UserError(f"{folder} must hold a folder for each carton, with CAMERA.jpg in it")
    return sorted(found, key=lambda each: counting_order(each.name))


def by_carton(folder: Path, cameras: Iterable[str]) -> dict[View, dict[str, Files]]:
    """Each camera's pictures by carton, where each carton is a folder with CAMERA.jpg."""
    cartons = carton_folders_in(folder)
    with reading(folder):
        return {camera: {e.name: files_in(e, camera) for e in cartons} for camera in cameras}


def by_camera(folders: Mapping[View, Path]) -> dict[View, dict[str, Files]]:
    """The same from a folder for each camera. By name, so that a lost file shifts no others."""
    found: dict[View, dict[str, Files]] = {camera: {} for camera in folders}
    for camera, folder in folders.items():
        with reading(folder):
            for file in image_files(folder):
                found[camera].setdefault(file.stem, []).append(file)
    if not set.intersection(*map(set, found.values())):
        raise UserError("Give a carton's pictures the same file name in each camera's folder")
    names = sorted({name for own in found.values() for name in own}, key=counting_order)
    return {camera: {name: own.get(name, []) for name in names} for camera, own in found.items()}
