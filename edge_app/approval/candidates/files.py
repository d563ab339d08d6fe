"""A candidate is a numbered folder of files, each at the path that it would have in the station."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from edge_app.engines.weights import OWN_DETECTOR, OWN_RECOGNIZER
from edge_app.errors import UserError, reading, writing
from edge_app.settings.config import CONFIG_NAME
from edge_app.settings.yaml_file import make_durable, write_atomically

Digests = Mapping[str, str | None]
"""From a path in the station to its file's SHA-256, or to None where there is no file."""

FITTED = (
    OWN_DETECTOR,
    OWN_RECOGNIZER,
    "models/tagger.onnx",
    "models/tagger.json",
    "calibration/fusion.json",
    "calibration/fusion_baselines.json",
)
RECIPES = "recipes/*/recipe.yaml"
_RECIPE_PICTURES = "recipes/*/*.png", "recipes/*/*.jpg"


def candidate_numbers(station: Path) -> list[int]:
    names = (path.name for path in (station / "candidates").glob("*"))
    return sorted(int(name) for name in names if name.isdecimal())


def candidate_folder(station: Path, number: int) -> Path:
    folder = station / "candidates" / str(number)
    if not parts_of(folder):
        raise UserError(f"There is no candidate {number}; `labelgate candidates list` shows them")
    return folder


def parts_of(folder: Path) -> list[str]:
    """A recipe's pictures come before it, so that it never names one that is not yet there."""
    patterns = (*FITTED, *_RECIPE_PICTURES, RECIPES)
    paths = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return [path.relative_to(folder).as_posix() for path in paths]


class Draft:
    """A folder to write a candidate in. It has a number once it is whole."""

    def __init__(self, folder: Path, number: int = 0) -> None:
        self.folder, self.number = folder, number

    def write(self, part: str, content: bytes) -> None:
        (self.folder / part).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / part, content)


@contextmanager
def new_candidate(station: Path) -> Iterator[Draft]:
    """Enter it before the work, which would be lost if it could not be saved."""
    draft = Draft(station / "candidates" / f".{uuid.uuid4().hex}")
    try:
        with writing(draft.folder.parent):
            draft.folder.mkdir(parents=True)
            yield draft
            draft.number = max(candidate_numbers(station), default=0) + 1
            draft.folder.rename(draft.folder.with_name(str(draft.number)))
            make_durable(draft.folder.parent)
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)


@contextmanager
def existing_candidate(station: Path, number: int) -> Iterator[Draft]:
    """Open a candidate to add files to it. Any change needs a new replay."""
    folder = candidate_folder(station, number)
    with writing(folder):
        yield Draft(folder, number)


def digests(folder: Path, parts: list[str]) -> dict[str, str | None]:
    with reading(folder):
        return {part: _digest(folder / part) for part in parts}


def in_service_digest(station: Path) -> str:
    """A hash of all that a replay's outcome depends on, other than the candidate."""
    paths = (path for pattern in (RECIPES, "calibration/*") for path in station.glob(pattern))
    found = {path.relative_to(station).as_posix() for path in paths if path.is_file()}
    everything = digests(station, sorted({CONFIG_NAME, *FITTED, *found}))
    return sha256(repr(everything).encode()).hexdigest()


def keep(folder: Path, station: Path, files: Digests) -> None:
    """Set a copy of each aside under its digest, for `put_in_service`."""
    with writing(station / "candidates"):
        for part, digest in files.items():
            if digest is not None:
                _place(folder / part, kept_path(station, digest))


def check_kept(station: Path, files: Digests) -> None:
    for part, digest in files.items():
        if digest is not None and _digest(kept_path(station, digest)) != digest:
            kept = kept_path(station, digest)
            raise UserError(f"{kept}, the earlier {part}, is lost or damaged; restore a backup")


def put_in_service(station: Path, files: Digests) -> None:
    with writing(station):
        for part, digest in files.items():
            if digest is None:
                (station / part).unlink(missing_ok=True)
            else:
                _place(kept_path(station, digest), station / part)


def kept_path(station: Path, digest: str) -> Path:
    return station / "candidates" / "kept" / digest


def _digest(path: Path) -> str | None:
    return sha256(path.read_bytes()).hexdigest() if path.exists() else None


def _place(source: Path, target: Path) -> None:
    """A network is linked, as the line's loop cannot wait for a copy. The rest may be edited."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if ".onnx" not in (source.suffix, target.suffix):
        write_atomically(target, source.read_bytes())
    elif not (target.exists() and target.samefile(source)):
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        os.link(source.resolve(), draft)
        draft.replace(target)
        make_durable(target.parent)
