"""The recipes, models and calibrations in force, held against what the line last ran with."""

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.label.recipe import TaughtLabel
from edge_app.messages.message import Message
from edge_app.records.database import StorageError
from edge_app.records.writer import Writer
from edge_app.settings.recipe_versions import copy_version, version_folder, version_hash
from edge_app.settings.recipes import load_for_job
from edge_app.station.config_log import log_config
from edge_app.station.former_names import with_former_names
from edge_app.station.recipe_edits import take_up_edits
from edge_app.station.state import AppliedRecipe, KnownSetUp

_CONFIRM = "confirm at the screen or with `labelgate line reload`"


class SetUp:
    def __init__(self, station: Path, records: Writer, job: Job) -> None:
        """Raises UserError if any recipe cannot be loaded."""
        self._station, self._records, self._job = station, records, job
        self.labels: list[TaughtLabel] = []
        self.applied: dict[str, AppliedRecipe] = {}
        self.generation = 0
        """Counts the changes that the reader must take up."""
        self._error: UserError | None = None
        self._missing: set[str] = set()
        self.edited: tuple[str, ...] = ()
        """The recipes whose files check less than was approved."""
        log_config(station, records)
        self._load()

    @property
    def problem(self) -> str | None:
        if self._error:
            return Message("The recipes cannot be loaded. {}", self._error)
        needed = [each.recipe for each in self.labels if self._job.admits(each.recipe.name)]
        old = ", ".join(recipe.name for recipe in needed if recipe.awaits_upgrade)
        template = "The recipe {} checks too little: run labelgate recipes upgrade"
        return Message(template, old) if old else None

    @property
    def doubt(self) -> str | None:
        """What cannot be shown to be as it was, until a person confirms it."""
        if self._missing:
            return Message(
                "The line ran with {}, which went missing. Put it back and restart the station, "
                "or to continue without it {}",
                ", ".join(sorted(self._missing)),
                _CONFIRM,
            )
        if self._known.unproved:
            return Message(
                "The kept versions of {} were lost or changed, so the recipe may not be the one "
                "that was applied. Check it, then {}",
                ", ".join(self._known.unproved),
                _CONFIRM,
            )
        if needed := [name for name in self.edited if self._job.admits(name)]:
            return Message(
                "The file of {} was changed, and may check less than before. Approve or undo "
                "that at the screen, or with `labelgate recipes`",
                ", ".join(needed),
            )
        return None

    def reload(self, job: Job, models_too: bool = False) -> None:
        """Recipes that cannot be loaded keep the station offline (rule 10)."""
        self._job = job
        self.generation += models_too
        try:
            self._load()
            self._error = None
        except UserError as error:
            self._error = error

    def confirm(self) -> None:
        known = self._known.model_copy(update={"files": _own_files(self._station), "unproved": ()})
        self._store(known)
        self._missing.clear()

    def watch(self) -> None:
        """Notice files that go while the line runs."""
        self._missing |= {each for each in self._known.files if not (self._station / each).exists()}
        folders = (version_folder(self._station, n, a.version) for n, a in self.applied.items())
        is_lost = not self._error and not all(folder.is_dir() for folder in folders)
        if is_lost or isinstance(self._error, StorageError):
            self.reload(self._job)

    def _load(self) -> None:
        self._known = known = self._records.reader.state(KnownSetUp)
        files = _own_files(self._station)
        self._missing = {each for each in known.files if each in self._missing or each not in files}
        labels, applied, unproved = _load_and_prove(self._station, self._job, known)
        self.edited = take_up_edits(self._station, self._records, labels)
        self._store(
            KnownSetUp(
                recipes={**known.recipes, **applied},
                files=tuple(sorted({*known.files, *files})),
                unproved=tuple(sorted({*known.unproved, *unproved})),
            )
        )
        if list(applied.items()) != list(self.applied.items()):
            held = {(each.recipe.name, each.recipe.version): each for each in self.labels}
            self.labels = [
                held.get((each.recipe.name, each.recipe.version))
                or with_former_names(self._station, each)
                for each in labels
            ]
            self.applied = applied
            self.generation += 1

    def _store(self, known: KnownSetUp) -> None:
        if known != self._known:
            self._records.store(known)
            self._known = known


def forget_files(records: Writer, removed: Collection[str]) -> None:
    """Stop expecting these files, which were taken out of service on purpose."""
    known = records.reader.state(KnownSetUp)
    if (files := tuple(each for each in known.files if each not in removed)) != known.files:
        records.store(known.model_copy(update={"files": files}))


def _own_files(station: Path) -> tuple[str, ...]:
    paths = (path for name in ("calibration", "models") for path in station.glob(f"{name}/[!.]*"))
    return tuple(sorted(path.relative_to(station).as_posix() for path in paths if path.is_file()))


def _load_and_prove(
    station: Path, job: Job, known: KnownSetUp
) -> tuple[list[TaughtLabel], dict[str, AppliedRecipe], list[str]]:
    """A recipe whose history was lost starts again at 1, so it is moved past the used numbers."""
    labels, unproved, has_moved = load_for_job(station, *job.recipes), [], False
    hash_of = cache(partial(version_hash, station))
    for name, version in ((label.recipe.name, label.recipe.version) for label in labels):
        last = known.recipes.get(name)
        if last is None:
            continue
        if (kept := hash_of(name, last.version)) and last.hash in (None, kept):
            continue
        is_same = hash_of(name, version) == last.hash
        if not is_same:
            unproved.append(name)
        if version <= last.version:
            copy_version(station, name, version, last.version if is_same else last.version + 1)
            has_moved = True
    if has_moved:
        labels = load_for_job(station, *job.recipes)
        hash_of.cache_clear()
    applied = {
        recipe.name: AppliedRecipe(
            version=recipe.version, hash=hash_of(recipe.name, recipe.version)
        )
        for recipe in (label.recipe for label in labels)
    }
    return labels, applied, unproved
