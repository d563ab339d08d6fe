"""Recipes that changed with no approval, as by an edit of the file.

Each change goes into the audit trail as the line takes it up. One that checks less waits.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from edge_app.errors import UserError
from edge_app.label.recipe import TaughtLabel
from edge_app.records.reader import Reader
from edge_app.records.state import State
from edge_app.records.writer import Writer
from edge_app.settings.recipes import load_version
from edge_app.station.modes import STATION
from edge_app.station.state import KnownSetUp
from edge_app.teaching.changes import Change, as_audited, changes


class AcceptedRecipes(State):
    NAME = "accepted_recipes"
    versions: dict[str, int] = {}
    """The last of each that was approved, or that checked no less than the one before."""
    waiting: dict[str, int] = {}
    retired: tuple[str, ...] = ()


def accepted_versions(reader: Reader) -> dict[str, int]:
    """A station of the first release accepted whatever it ran with."""
    ran_with = {name: each.version for name, each in reader.state(KnownSetUp).recipes.items()}
    return ran_with | reader.state(AcceptedRecipes).versions


def accepted_label(station: Path, name: str, versions: Mapping[str, int]) -> TaughtLabel | None:
    """The accepted version. None for a new recipe, or a lost history, which has its own alarm."""
    with suppress(UserError):
        return load_version(station, name, versions[name]) if name in versions else None
    return None


def accept(records: Writer, name: str, version: int) -> None:
    known = records.reader.state(AcceptedRecipes)
    records.store(
        AcceptedRecipes(
            versions={**known.versions, name: version},
            waiting={key: each for key, each in known.waiting.items() if key != name},
            retired=tuple(each for each in known.retired if each != name),
        )
    )


def note_retired(records: Writer, name: str) -> None:
    """So that the line does not log it again, as a folder that vanished."""
    known = records.reader.state(AcceptedRecipes)
    records.store(known.model_copy(update={"retired": tuple(sorted({*known.retired, name}))}))


def needs_approval(found: Sequence[Change]) -> bool:
    return any(each.is_loss or each.path == "reference" for each in found)


def take_up_edits(station: Path, records: Writer, labels: Sequence[TaughtLabel]) -> tuple[str, ...]:
    """Returns the recipes that wait for an approval."""
    known, versions = records.reader.state(AcceptedRecipes), accepted_versions(records.reader)
    current = {label.recipe.name: label for label in labels}
    entries: list[tuple[str, str, object, object]] = []
    waiting = {}
    for name, label in current.items():
        version = label.recipe.version
        if known.waiting.get(name) == version:
            waiting[name] = version
        elif versions.get(name) != version or name in known.retired:
            found = changes(accepted_label(station, name, versions), label)
            old, new = as_audited(found)
            must_wait = needs_approval(found)
            action = "recipe_held" if must_wait else "recipe_taken_up"
            entries.append(
                (action, name, {"version": versions.get(name), **old}, {"version": version, **new})
            )
            (waiting if must_wait else versions)[name] = version
    retired = tuple(sorted(versions.keys() - current.keys()))
    entries += [
        ("recipe_retired", name, {"version": versions[name]}, None)
        for name in retired
        if name not in known.retired
    ]
    state = AcceptedRecipes(versions=versions, waiting=waiting, retired=retired)
    if state != known:
        with records.together():
            for action, name, before, after in entries:
                records.audit(STATION, action, f"recipe {name}", before, after)
            records.store(state)
    return tuple(waiting)
