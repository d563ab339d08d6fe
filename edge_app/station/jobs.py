"""The job in force. The database says which that is."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from edge_app.errors import UserError
from edge_app.judge.carton_jobs import job_of
from edge_app.label.job import Job
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.label.rules import ScaleRule
from edge_app.records.rows import StoredJob
from edge_app.records.writer import Writer
from edge_app.settings.config import Config, load_config
from edge_app.settings.recipes import load_recipes
from edge_app.station.cameras import views_of
from edge_app.station.commands import StartJob
from edge_app.station.quality.unchecked import accept_texts
from edge_app.station.recorder import Recorder
from edge_app.station.state import JobRefusal


def line_job(recipes: Sequence[Recipe], typed: Job, config: Config) -> Job:
    """As `job_of`, but it must also suit the line's cameras and its scale."""
    job = job_of(recipes, typed)
    views_of(job, config)
    for recipe in recipes if job.count > 1 else ():
        if job.admits(recipe.name) and any(isinstance(each, ScaleRule) for each in recipe.rules):
            raise UserError("{} has a scale rule, and a tray is weighed as a whole", recipe.name)
    return job


def _labels_of(station: Path, job: Job) -> list[TaughtLabel]:
    return [label for name in job.recipes or [None] for label in load_recipes(station, name)]


def start_job(station: Path, records: Writer, command: StartJob) -> None:
    wanted = command.job
    labels = [] if wanted.any_layout else _labels_of(station, wanted)
    job = line_job([one.recipe for one in labels], wanted, load_config(station))
    active = records.reader.active_job()
    if command.origin == "token" and active and (active.job, active.order) == (job, command.order):
        return  # A program repeats a request whose answer was lost. The signatures stand.
    who, why = command.who, command.why
    with records.together():
        started = records.start_job(job, who, command.order, command.number, command.origin, why)
        if command.unchecked:
            accept_texts(records, started, command.unchecked, who, why)


def end_job(records: Writer, who: str, why: str, job_id: int | None = None) -> None:
    active = records.reader.active_job()
    if active is None:
        raise UserError("No job is running")
    if job_id not in (None, active.id):
        raise UserError("The job has changed in the meantime")
    records.add_job_step(active.id, "ended", who, why=why)


class Jobs:
    def __init__(self, records: Writer, recorder: Recorder, stand_in: Job | None) -> None:
        """`stand_in` takes the place of the stored job, until that changes."""
        self._records, self._recorder, self._stand_in = records, recorder, stand_in
        self._latest = records.reader.latest_job()
        self._refusal = self._earlier_refusal = records.reader.state(JobRefusal)

    @property
    def stored(self) -> StoredJob | None:
        latest = self._latest
        if latest is None or "ended" in latest.steps or self._refused:
            return None
        kind = latest.job.model_copy(update={"expected": {}})
        return latest if self._stand_in in (None, kind) else None

    @property
    def job(self) -> Job:
        return self.stored.job if self.stored else self._stand_in or Job()

    @property
    def problem(self) -> str | None:
        """Why nobody can say what is being made."""
        if self._refused or self.stored or self._stand_in:
            return self._refused
        if self._latest:
            return "The job has ended: start the next one"
        return "No job has been started: start one"

    @property
    def new_refusal(self) -> str | None:
        """One that came in this run."""
        return self._refused if self._refusal != self._earlier_refusal else None

    @property
    def _latest_id(self) -> int:
        return self._latest.id if self._latest else 0

    @property
    def _refused(self) -> str | None:
        refusal = self._refusal
        return refusal.message if refusal.message and refusal.after_job == self._latest_id else None

    def refuse(self, who: str, message: str) -> None:
        """Judge nothing until another job is started, whatever the disk does."""
        self._refusal = JobRefusal(after_job=self._latest_id, message=message)
        self._recorder.add(partial(self._store_refusal, self._refusal, who))

    def _store_refusal(self, refusal: JobRefusal, who: str) -> None:
        with self._records.together():
            active = self._records.reader.active_job()
            if active and active.id == refusal.after_job:
                self._records.add_job_step(active.id, "ended", who, why=refusal.message)
            self._records.store(refusal)

    def refresh(self) -> bool:
        """Follow the database. Returns whether a job has started or ended."""
        before = self._identity()
        self._latest = self._records.reader.latest_job()
        if self._identity() == before:
            return False
        self._stand_in = None
        return True

    def _identity(self) -> tuple[int, bool]:
        return self._latest_id, self._latest is not None and "ended" in self._latest.steps
