"""What people are shown of a station's recipes: how each stands, its versions, its good cartons."""

from datetime import datetime
from pathlib import Path

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.label.reading import Reading
from edge_app.label.wording import Said
from edge_app.learning.stored import Stored, cartons_of
from edge_app.records.reader import Reader
from edge_app.settings.recipe_versions import version_folder
from edge_app.settings.recipes import is_unedited, kept_versions, peek_recipe, recipe_names
from edge_app.station.recipe_edits import accepted_versions

_TOO_OLD = "The recipe {} checks too little: run labelgate recipes upgrade"
_MOST_GOOD = 24
_MOST_REVIEWED = 200
_MOST_ENTRIES = 1000


class Standing(Frozen):
    name: str
    version: int | None
    """The one in service."""
    fields: list[str] = []
    is_edited: bool = False
    """Its file differs from that version."""
    problem: Said | None = None


class Version(Frozen):
    version: int
    time: datetime
    who: str
    why: str
    is_in_service: bool


def standings(station: Path, reader: Reader | None) -> list[Standing]:
    accepted, found = accepted_versions(reader) if reader else {}, []
    for name in recipe_names(station):
        version = accepted.get(name) or max(kept_versions(station, name), default=None)
        try:
            recipe = peek_recipe(station, name)
            problem = _TOO_OLD.format(name) if recipe.awaits_upgrade else None
            is_edited = version is not None and not is_unedited(station, name, version)
            found.append(
                Standing(
                    name=name,
                    version=version,
                    fields=[*recipe.fields],
                    is_edited=is_edited,
                    problem=problem,
                )
            )
        except UserError as error:
            found.append(Standing(name=name, version=version, problem=str(error)))
    return found


def versions(station: Path, name: str, reader: Reader | None) -> list[Version]:
    """Newest first. One that no approval made has no name to it."""
    kept = kept_versions(station, name)
    current = (accepted_versions(reader) if reader else {}).get(name, max(kept, default=0))
    entries = reader.audit_trail(_MOST_ENTRIES, subject=f"recipe {name}") if reader else []
    saved = {
        entry.new.get("version"): entry
        for entry in entries
        if entry.action == "recipe_saved" and isinstance(entry.new, dict)
    }
    found = []
    for number in reversed(kept):
        entry, made = saved.get(number), version_folder(station, name, number).stat().st_mtime
        found.append(
            Version(
                version=number,
                time=(entry.time if entry else datetime.fromtimestamp(made)).astimezone(),
                who=entry.who if entry else "",
                why=entry.why if entry else "",
                is_in_service=number == current,
            )
        )
    return found


def overturned_rejects(station: Path, name: str, reader: Reader) -> list[Stored]:
    """The rejects that a reviewer called right and readable. Concessions are left out."""
    reviewed = cartons_of(station, reader, name, "reviewed", _MOST_REVIEWED)
    return [carton for carton in reviewed if carton.is_confirmed_good][:_MOST_GOOD]


def good_cartons(station: Path, name: str, reader: Reader) -> list[Stored]:
    """The overturned rejects, and then the latest passes."""
    passes = cartons_of(station, reader, name, "pass", _MOST_GOOD)
    return overturned_rejects(station, name, reader) + passes


def good_readings(station: Path, name: str, reader: Reader | None) -> list[Reading]:
    cartons = good_cartons(station, name, reader) if reader else []
    return [carton.record.inspection.reading for carton in cartons]
