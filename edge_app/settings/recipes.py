"""A station's recipes on disk. docs/rules.md describes the files.

People edit recipes/NAME/recipe.yaml. Whenever it is loaded and differs from the newest kept
version, it is kept as the next one, so the version in a record is always the one that was applied.
Kept versions lie outside the recipe's folder: deleting that must not free their numbers.
"""

import errno
import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import yaml
from pydantic import Field, ValidationError, field_validator, model_validator

from edge_app.errors import UserError, reading, writing
from edge_app.judge.recipe_check import recipe_faults
from edge_app.label.base import NAME_PATTERN, Image
from edge_app.label.recipe import FieldSpec, Recipe, TaughtLabel, reference_name
from edge_app.messages.message import Message, listed
from edge_app.settings.recipe_format_1 import as_format_2, is_format_1
from edge_app.settings.recipe_format_2 import as_format_4
from edge_app.settings.recipe_versions import create_version
from edge_app.settings.yaml_file import dump_yaml, load_yaml, write_atomically

_RECIPE = "recipe.yaml"
_CHECKSUM = "recipe.sha256"
_HEADER = (
    "# A Labelgate recipe. Rules, serials and limits may be edited; docs/rules.md explains them.\n"
    "# A change becomes the next version when the recipe is next loaded.\n"
)

_Pictures = dict[str, bytes]


class RecipeFile(Recipe):
    reference: str = Field(pattern=r"^reference-[0-9a-f]{12}\.png$")

    @property
    def pictures(self) -> tuple[str, ...]:
        return self.reference, *self.further_references

    @field_validator("fields")
    @classmethod
    def _rooms_hold_their_text(cls, fields: dict[str, FieldSpec]) -> dict[str, FieldSpec]:
        for name, spec in fields.items():
            if spec.room and not all(spec.room.contains(box.centre) for box in spec.boxes):
                template = "the room of {} must be a left, top, right and bottom round {}"
                raise ValueError(Message(template, name, list(spec.box)))
        return fields

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, stored: object) -> object:
        if not isinstance(stored, dict):
            return stored
        stored = as_format_2(stored) if is_format_1(stored) else stored
        # A file that lost its format_version must not have its areas taken for scores.
        assumed = 4 if "companions" in stored else 2
        is_format_2 = str(stored.get("format_version", assumed)) == "2"
        return as_format_4(stored) if is_format_2 else stored


def recipe_file(station: Path, name: str) -> Path:
    return _folder(station, name) / _RECIPE


def picture_file(station: Path, name: str) -> Path:
    """The picture of what was learned, for people to look at."""
    return _folder(station, name) / "learned.png"


def recipe_names(station: Path) -> list[str]:
    names = (path.parent.name for path in (station / "recipes").glob(f"*/{_RECIPE}"))
    return sorted(name for name in names if not name.startswith("."))


def load_recipes(station: Path, name: str | None = None) -> list[TaughtLabel]:
    """Every recipe, or the one named. A reference is checked now, and decoded when it is used."""
    names = recipe_names(station) if name is None else [name]
    return [_load_current(station, each) for each in names]


def load_for_job(station: Path, *due: str | None) -> list[TaughtLabel]:
    """The job's recipes, then all the others: a label of theirs must not be taken for its."""
    first = [label for name in due if name is not None for label in load_recipes(station, name)]
    return first + [_load_current(station, n) for n in recipe_names(station) if n not in due]


def peek_recipe(station: Path, name: str) -> Recipe:
    """The recipe as it stands, for display. It writes nothing, so its version means nothing."""
    return as_recipe(_read_current(station, name)[0], 1)


def peek_label(station: Path, name: str) -> TaughtLabel:
    """As `peek_recipe`, with the reference picture."""
    return _label_in(_folder(station.absolute(), name), _read_current(station, name)[0], 1)


def file_digest(station: Path, name: str) -> str | None:
    """The hash of the recipe's file, valid or not. None if there is no file."""
    try:
        return _digest(recipe_file(station, name).read_bytes())
    except OSError:
        return None


def is_unedited(station: Path, name: str, version: int) -> bool:
    """Whether the recipe's file says what this version does."""
    return _holds(versions_folder(station, name) / str(version), _read_current(station, name)[0])


def kept_versions(station: Path, name: str) -> list[int]:
    names = (path.name for path in versions_folder(station, name).glob("*"))
    return sorted(int(each) for each in names if each.isdecimal())


def load_version(station: Path, name: str, version: int) -> TaughtLabel:
    folder = versions_folder(station, name) / str(version)
    if not folder.is_dir():
        raise UserError("Recipe {!r} has no version {}", name, version)
    file = _read_kept(folder)
    _reference_bytes(folder / file.reference)
    return _taught(station, file, version)


def save_recipe(station: Path, taught: TaughtLabel, picture: Image | None) -> TaughtLabel:
    name = taught.recipe.name
    if faults := recipe_faults(taught.recipe):
        raise UserError("Recipe {!r} cannot be saved: {}", name, faults[0])
    png = _png(taught.reference)
    file = RecipeFile(**dict(taught.recipe), reference=reference_name(png, ".png"))
    pictures = {file.reference: png} | {n: taught.further[n] for n in file.further_references}
    folder = _folder(station, name)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _rescue_edits(station, name)
        for each, content in pictures.items():
            write_atomically(folder / each, content)
        write_atomically(folder / _RECIPE, (_HEADER + _content(file)).encode())
        version = _keep(station, file, pictures, always=True)
        if picture is not None:
            write_atomically(picture_file(station, name), _png(picture))
    return _taught(station, file, version)


def retire_recipe(station: Path, name: str) -> None:
    """Move its folder aside, with its kept pictures. Its versions stay where they are."""
    folder = _folder(station, name)
    shelf = folder.parent / ".retired"
    places = (shelf / f"{name}-{number}" for number in count(1))
    with writing(shelf):
        shelf.mkdir(exist_ok=True)
        folder.rename(next(place for place in places if not place.exists()))


def _folder(station: Path, name: str) -> Path:
    if not re.fullmatch(NAME_PATTERN, name):
        raise UserError("{!r} is not a recipe name: use letters, digits, - and _", name)
    return station / "recipes" / name


def versions_folder(station: Path, name: str) -> Path:
    return _folder(station, name).parent / ".versions" / name


def _read_current(station: Path, name: str) -> tuple[RecipeFile, _Pictures]:
    if not (re.fullmatch(NAME_PATTERN, name) and recipe_file(station, name).exists()):
        names = recipe_names(station)
        if name not in names:
            taught = ", ".join(names) or "none"
            raise UserError(
                "There is no recipe {!r} in {}; taught so far: {}", name, station, taught
            )
    path = recipe_file(station, name)
    file = _unedited(station, name) or load_yaml(path, RecipeFile)
    if faults := recipe_faults(file):
        raise UserError(listed("{}\n{}", [Message("{}: {}", path, fault) for fault in faults]))
    if file.name != name:
        raise UserError("{}: name: must be {!r}, like its folder, not {!r}", path, name, file.name)
    return file, _pictures_in(path.parent, file.pictures)


def _unedited(station: Path, name: str) -> RecipeFile | None:
    """The newest version, if the file is still as it was saved. That is far quicker to parse."""
    path, newest = recipe_file(station, name), max(kept_versions(station, name), default=0)
    folder = versions_folder(station, name) / str(newest)
    with suppress(OSError, UserError):
        saved = _HEADER.encode() + (folder / _RECIPE).read_bytes()
        if path.stat().st_size == len(saved) and path.read_bytes() == saved:
            return _read_kept(folder)
    return None


def _load_current(station: Path, name: str) -> TaughtLabel:
    file, pictures = _read_current(station, name)
    with writing(versions_folder(station, name)):
        return _taught(station, file, _keep(station, file, pictures))


def _rescue_edits(station: Path, name: str) -> None:
    """Teaching again must not destroy edits that were never loaded, even faulty ones."""
    path = recipe_file(station, name)
    if path.exists():
        try:
            _load_current(station, name)
        except UserError:
            content = path.read_bytes()
            write_atomically(path.with_name(f"faulty-{_digest(content)[:12]}.yaml"), content)


def _pictures_in(folder: Path, names: Sequence[str]) -> _Pictures:
    return {name: _reference_bytes(folder / name) for name in names}


def _reference_bytes(path: Path) -> bytes:
    with reading(path):
        content = path.read_bytes()
    if reference_name(content, path.suffix) != path.name:
        raise UserError("{} is damaged or was edited; restore it or teach again", path)
    return content


def _read_kept(folder: Path) -> RecipeFile:
    with suppress(OSError, ValidationError):
        content = (folder / _RECIPE).read_bytes()
        if (folder / _CHECKSUM).read_bytes().strip() == _digest(content).encode():
            return _parse_kept(content)
    raise UserError("{} was changed after it was kept; restore it from a backup", folder)


@lru_cache(maxsize=1)
def _parse_kept(content: bytes) -> RecipeFile:
    # Nobody typed this, so it needs none of the care that load_yaml takes.
    return RecipeFile.model_validate(yaml.load(content, yaml.CSafeLoader))


def _keep(station: Path, file: RecipeFile, pictures: _Pictures, always: bool = False) -> int:
    """The version with this content: the newest, or a new one."""
    versions = versions_folder(station, file.name)
    while True:
        newest = max(kept_versions(station, file.name), default=0)
        if newest and not always and _holds(versions / str(newest), file):
            return newest
        if _create_version(versions / str(newest + 1), file, pictures):
            return newest + 1


def _holds(folder: Path, file: RecipeFile) -> bool:
    try:
        kept = _read_kept(folder)
        _pictures_in(folder, kept.pictures)
    except UserError:
        return False
    return kept.model_dump_json(exclude={"version"}) == file.model_dump_json(exclude={"version"})


def _create_version(folder: Path, file: RecipeFile, pictures: _Pictures) -> bool:
    """False if another process took the number first."""
    content = _content(file).encode()
    files = {_RECIPE: content, _CHECKSUM: _digest(content).encode(), **pictures}
    try:
        create_version(folder, files)
    except OSError as error:
        if error.errno in (errno.EEXIST, errno.ENOTEMPTY):
            return False
        raise
    return True


def _content(file: RecipeFile) -> str:
    return dump_yaml(file, exclude={"version"})


def as_recipe(file: RecipeFile, version: int = 1) -> Recipe:
    return Recipe(
        **{key: value for key, value in file if key != "reference"} | {"version": version}
    )


def _taught(station: Path, file: RecipeFile, version: int) -> TaughtLabel:
    # The kept copy, which teaching again or retiring the recipe leaves alone.
    return _label_in(versions_folder(station.absolute(), file.name) / str(version), file, version)


def _label_in(folder: Path, file: RecipeFile, version: int) -> TaughtLabel:
    further = _pictures_in(folder, file.further_references)
    return TaughtLabel(as_recipe(file, version), partial(_decode, folder / file.reference), further)


def _decode(path: Path) -> Image:
    reference = cv2.imdecode(np.frombuffer(_reference_bytes(path), np.uint8), cv2.IMREAD_ANYCOLOR)
    if reference is None:
        raise UserError("{} is not a PNG picture", path)
    return reference


def _png(image: Image) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
