"""A recipe's way into service, at the command line."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from edge_app.cli.common import messages, printable, say, station_models, who
from edge_app.errors import Refusal, UserError

if TYPE_CHECKING:
    from edge_app.approval.into_service import Assessment, Origin
    from edge_app.approval.proof import Proof
    from edge_app.label.recipe import TaughtLabel
    from edge_app.reader.models import Models
    from edge_app.teaching.changes import Change
    from edge_app.teaching.widen import Photos

YesOption = Annotated[bool, typer.Option("--yes", help="Accept a recipe that checks less.")]
_SHOWN_A_KIND = 5


def approve(
    station: Path,
    label: "TaughtLabel",
    origin: "Origin",
    models: "Models",
    why: str,
    yes: bool,
    photos: "Photos | None" = None,
    upgrade: "TaughtLabel | None" = None,
) -> int:
    """Show what would change, ask if anything would be lost, and return the saved version."""
    from edge_app.approval.into_service import assess, put_into_service
    from edge_app.maintenance.control import submit

    with proving() as progress:
        assessment = assess(station, label, origin, models, photos, progress, upgrade)
    if assessment.earlier:
        say(f"{label.recipe.name}, against version {assessment.earlier.version}:")
        show_changes(assessment.changes)
    _show_replay(assessment)
    if assessment.objections:
        raise Refusal("\n".join([*map(printable, assessment.objections), "Nothing was saved"]))
    if assessment.to_accept and not (
        yes or (sys.stdin.isatty() and typer.confirm("Put it into service all the same?"))
    ):
        widening = ", or --add to widen the recipe as it is" * (origin == "taught")
        raise UserError(f"Nothing was saved. Add --yes to accept that{widening}")
    return put_into_service(station, assessment, who(), why[:500], partial(submit, station))


@contextmanager
def proving() -> Iterator[Callable[[int, int], None]]:
    """A bar for the progress of a proof."""
    with Progress(console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("Proving what it catches", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_proof(proof: "Proof", most: int | None = _SHOWN_A_KIND) -> None:
    new = [*dict.fromkeys(f"  {each}" for each in proof.new_misses)]
    known = [*dict.fromkeys(f"  {each}" for each in proof.misses if not each.is_new)]
    more = (
        [f"  and {len(known) - most} more; see labelgate recipes prove"]
        if most and known[most:]
        else []
    )
    say(f"{proof}" + ". It misses:" * bool(known), *known[:most], *more)
    if new:
        say("It would newly miss:", *new, style="yellow")
    if proof.unbacked:
        say(f"Only a job or a rule can tell a wrong value in: {', '.join(proof.unbacked)}")


def approve_edits(
    station: Path, names: Sequence[str], models: Path | None, why: str, yes: bool
) -> bool:
    """Approve the edits of the named recipes, or of all that load. Returns whether any had one."""
    from edge_app.approval.into_service import unapproved_edit
    from edge_app.learning.stored import records_of
    from edge_app.settings.recipes import peek_label, recipe_names

    with records_of(station) as reader:
        edited = [name for name in names if unapproved_edit(station, name, reader)]
        for name in [] if names else recipe_names(station):
            with suppress(UserError):  # The station reports it, and stops until it is mended.
                edited += [name] * bool(unapproved_edit(station, name, reader))
    if edited:
        loaded = station_models(station, models)
        for name in edited:
            version = approve(station, peek_label(station, name), "edited", loaded, why, yes)
            say(f"{name} is in service as version {version}")
    return bool(edited)


def show_changes(found: Sequence["Change"]) -> None:
    from edge_app.teaching.changes import describe

    for title, is_loss in (("It would lose some checking:", True), ("Changed:", False)):
        if lines := [f"  {describe(each)}" for each in found if each.is_loss == is_loss]:
            say(title, *lines, style="yellow" if is_loss else None)
    if not found:
        say("Nothing differs")


def _show_replay(assessment: "Assessment") -> None:
    from edge_app.approval.differences import ESCAPES, TITLES

    counts, outcome = assessment.counts(), assessment.outcome
    show_proof(assessment.proof)
    if assessment.earlier or outcome.replayed:
        say(
            f"Replayed {counts['stored']} stored and {counts['spoiled']} spoiled cartons. "
            f"New escapes: {counts['new_escapes']}"
        )
    for kind, title in TITLES.items():
        if names := [f"  {each.name}" for each in outcome.of(kind)]:
            shown = names if kind in ESCAPES else names[:_SHOWN_A_KIND]
            say(f"{title}: {len(names)}", *shown, style="yellow" if kind in ESCAPES else None)
    say(*(f"Known to be bad, and still passed: {e}" for e in outcome.still_passed), style="yellow")
    say(*assessment.warnings, style="yellow")
