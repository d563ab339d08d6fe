"""Text of a job's labels that nothing would confirm. The line waits until a person accepts it."""

from collections.abc import Iterable, Mapping, Set

from edge_app.judge.texts import unchecked_texts
from edge_app.label.job import Job
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message
from edge_app.records.rows import StoredJob
from edge_app.records.state import State
from edge_app.records.writer import Writer

Texts = dict[str, tuple[str, ...]]
"""The names of text fields, by their recipe."""


class AcceptedTexts(State):
    NAME = "accepted_texts"
    job_id: int | None = None
    of_job: Texts = {}
    standing: Texts = {}
    """For the jobs that start with nobody there: the PLC's, and those of `run --recipe`."""

    def of(self, job: StoredJob | None) -> Texts:
        if job is None or job.number:
            return self.standing
        return self.of_job if job.id == self.job_id else {}


def accept_texts(records: Writer, job: StoredJob | None, texts: Texts, who: str, why: str) -> None:
    known = records.reader.state(AcceptedTexts)
    old, stands = known.of(job), job is None or bool(job.number)
    new = old | {name: tuple(sorted({*old.get(name, ()), *texts[name]})) for name in texts}
    change = {"job_id": job.id, "of_job": new} if job and not stands else {"standing": new}
    entry = {"texts": texts, "later_jobs": stands}
    with records.together():
        records.store(known.model_copy(update=change))
        records.audit(who, "unchecked_accepted", f"job {job.id}" if job else "", None, entry, why)


def open_texts(
    job: Job, recipes: Iterable[Recipe], by_catalog: Mapping[str, Set[str]], accepted: Texts
) -> Texts:
    """`by_catalog` has, for each recipe, what the catalog gives or was accepted without."""
    found = {}
    for recipe in (each for each in recipes if job.admits(each.name)):
        name = recipe.name
        given = {*job.expected, *by_catalog.get(name, ()), *accepted.get(name, ())}
        if texts := unchecked_texts(recipe, given):
            found[name] = tuple(texts)
    return {} if job.any_layout else found


def described(texts: Texts) -> str:
    names = "; ".join(f"{recipe}: {', '.join(fields)}" for recipe, fields in texts.items())
    return Message("Any words would pass where no job or catalog gives the text ({})", names)
