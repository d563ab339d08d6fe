"""Recipes that one line offers to the others. An offer changes no line until that one takes it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from edge_app.errors import UserError, reading
from edge_app.label.recipe import TaughtLabel
from edge_app.plant.database import Connection, has_overview, has_records, visiting
from edge_app.plant.summaries import bring_up_to_date
from edge_app.settings.recipe_versions import (
    create_version,
    version_files,
    version_folder,
    version_hash,
)
from edge_app.settings.recipes import load_version

_NEWEST = """
SELECT version, hashes FROM labelgate_recipes WHERE name = %s ORDER BY version DESC LIMIT 1
"""
_ADD = """
INSERT INTO labelgate_recipes (name, version, station, who, why, hashes, file_names, files)
VALUES (%s, %s, %s, %s, %s, ARRAY[%s], %s, %b)
"""
_FETCH = """
SELECT version, station, who, why, hashes, file_names, files FROM labelgate_recipes
WHERE name = %s AND version = coalesce(%s, version) ORDER BY version DESC LIMIT 1
"""
_NOTE_TAKEN = (
    "UPDATE labelgate_recipes SET hashes = hashes || %s::text WHERE (name, version) = (%s, %s)"
)


@dataclass(frozen=True)
class Offer:
    version: int
    """The plant's number for it. Each line has its own."""
    station: str
    who: str
    why: str
    hashes: list[str]
    label: TaughtLabel


@contextmanager
def _shelf(url: str) -> Iterator[Connection]:
    with visiting(url) as plant:
        if has_records(plant) and not has_overview(plant):
            raise UserError("The plant database is of an earlier release: run labelgate plant once")
        bring_up_to_date(plant)
        yield plant


def publish(url: str, station: Path, name: str, version: int, by: tuple[str, str, str]) -> int:
    """Returns the plant's number for a kept version. `by` is the line's name, who and why."""
    digest, folder = version_hash(station, name, version), version_folder(station, name, version)
    with reading(folder):
        files = dict(version_files(folder))
    with _shelf(url) as plant:
        newest, hashes = plant.execute(_NEWEST, [name]).fetchone() or (0, [])
        if digest in hashes:
            return int(newest)
        plant.execute(_ADD, [name, newest + 1, *by, digest, [*files], [*files.values()]])
        return int(newest + 1)


@contextmanager
def offered(url: str, name: str, version: int | None) -> Iterator[Offer]:
    """The newest, unless a version is named. Its picture can be read only inside the block."""
    with _shelf(url) as plant:
        found = plant.execute(_FETCH, [name, version]).fetchone()
    if found is None:
        raise UserError(f"No line has published {name}" + f" as version {version}" * bool(version))
    number, source, who, why, hashes, names, contents = found
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # Only the last part of each name, so that no file lands outside.
        files = {Path(file).name: data for file, data in zip(names, contents, strict=True)}
        create_version(version_folder(scratch, name, 1), files)
        label = load_version(scratch, name, 1)
        if version_hash(scratch, name, 1) != hashes[0] or label.recipe.name != name:
            raise UserError(f"Version {number} of {name} was changed in the plant database")
        yield Offer(number, source, who, why, hashes, label)


def note_taken(url: str, station: Path, offer: Offer, kept_as: int) -> None:
    """Saving it again may change its bytes, and the plant's page knows a version by its hash."""
    name = offer.label.recipe.name
    if (digest := version_hash(station, name, kept_as)) not in offer.hashes:
        with _shelf(url) as plant:
            plant.execute(_NOTE_TAKEN, [digest, name, offer.version])
