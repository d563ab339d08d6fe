"""labelgate candidates"""

import json
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table

from edge_app.cli.approval import YesOption
from edge_app.cli.archive import WhyOption, given_reason
from edge_app.cli.common import (
    JsonOption,
    ModelsOption,
    StationOption,
    announce_candidate,
    console,
    group,
    messages,
    say,
    station_weights,
    tracked,
    who,
)
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.approval.replay import Outcome

commands = group("candidates", "Test a new model, recipe or matrix, approve it, or roll it back.")
NumberArgument = Annotated[int, typer.Argument(help="As `candidates list` shows it.")]
_SHOWN_A_KIND = 5


@commands.command()
def add(
    recognizer: Annotated[
        Path | None, typer.Option(help="An ONNX file, or the folder that PaddleOCR exported.")
    ] = None,
    detector: Annotated[Path | None, typer.Option(help="The same, for the text detector.")] = None,
    recipe: Annotated[
        list[Path] | None, typer.Option(help="A recipe.yaml: an edited copy, or taught elsewhere.")
    ] = None,
    fusion: Annotated[Path | None, typer.Option(help="A fusion.json.")] = None,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Make one candidate of these files. Nothing goes into service."""
    from edge_app.approval import proposing
    from edge_app.approval.candidates.files import new_candidate

    if not (recognizer or detector or recipe or fusion):
        raise UserError("Give --recognizer, --detector, --recipe or --fusion")
    with new_candidate(station) as draft:
        for path in recipe or []:
            proposing.add_recipe(draft, station, path)
        if fusion:
            proposing.add_matrix(draft, fusion)
        if recognizer or detector:
            weights = station_weights(station, models)
            proposing.add_ocr(draft, weights, detector, recognizer, messages.print)
    announce_candidate(draft.number)


@commands.command("list")
def list_candidates(station: StationOption = Path()) -> None:
    """Show each candidate, and whether it could be approved."""
    from edge_app.approval.candidates.history import describe_candidates

    lines = describe_candidates(station)
    say(*(lines or ["There is no candidate"]))


@commands.command()
def replay(
    number: NumberArgument,
    cartons: Annotated[
        int, typer.Option(min=50, help="How many each of reviewed cartons, rejects and passes.")
    ] = 200,
    layouts: Annotated[
        int, typer.Option(min=1, max=100, help="Rendered label types, each with every defect.")
    ] = 3,
    dataset: Annotated[
        list[Path] | None, typer.Option(help="Also your own samples, with their truth.jsonl.")
    ] = None,
    as_json: JsonOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Test a candidate on stored cartons and simulated defects. Exits 1 on a new escape."""
    from edge_app.approval import cases, page
    from edge_app.approval.candidates import files
    from edge_app.approval.candidates.commands import NoteReplay
    from edge_app.approval.candidates.history import Replayed
    from edge_app.approval.candidates.trial import load_trial
    from edge_app.engines.weights import find_weights
    from edge_app.evaluation.dataset import load_dataset
    from edge_app.maintenance.control import submit
    from edge_app.settings.config import load_config
    from edge_app.simulator.suite import rendered_cases

    with TemporaryDirectory() as scratch:
        folder, config = files.candidate_folder(station, number), load_config(station)
        samples = {path: load_dataset(path) for path in dataset or []}
        # Before anything is loaded, so that a change during the replay makes it stale.
        tried = files.digests(folder, files.parts_of(folder))
        against = files.in_service_digest(station)
        weights = find_weights(models or config.models, messages.print)
        trial = load_trial(station, folder, Path(scratch), config, weights, messages.print)
        recipes = trial.after.recipes
        every = chain(
            *(cases.dataset_cases(path, rows, recipes) for path, rows in samples.items()),
            cases.stored_cases(station, cases.recent_cartons(station, cartons)),
            rendered_cases(layouts, trial.before.models),
        )
        outcome, proofs = trial.replay(tracked(every, "Replaying")), trial.proofs()
        labels = ([each.taught for each in own.templates] for own in (trial.before, trial.after))
        changes = list(page.recipe_changes(next(labels), next(labels)))
        misses = {f"{n} would now pass {m}": m for n, p in proofs.items() for m in p.new_misses}
        title = f"Replay of candidate {number}"
        html = page.difference_page(title, outcome, changes, [*misses.values()])
        with files.existing_candidate(station, number) as candidate:
            candidate.write("replay.html", html.encode(errors="replace"))
        summary = Replayed(
            files=tried,
            against=against,
            cartons={str(source): count for source, count in outcome.cartons.items()}
            | {"spoiled": sum(each.tried.total() for each in proofs.values())},
            new_escapes=outcome.new_escapes,
            new_false_rejects=len(outcome.of("false_reject")),
            new_misses=tuple(misses),
            warnings=tuple(trial.warnings(proofs)),
        )
        submit(station, NoteReplay(who=who(), number=number, outcome=summary))
    if as_json:
        listed = [
            {"kind": each.kind, "source": each.source, "what": page.in_words(each)}
            for each in outcome.of()
        ] + [{"kind": "escape", "source": "spoiled", "what": each} for each in misses]
        print(json.dumps(summary.model_dump() | {"differences": listed, "recipes": changes}))
    else:
        _show(outcome, [*changes, *misses, *summary.warnings], number, folder / "replay.html")
    raise typer.Exit(1 if outcome.new_escapes or misses else 0)


def _show(outcome: "Outcome", changes: list[str], number: int, page: Path) -> None:
    from edge_app.approval.differences import TITLES
    from edge_app.approval.page import in_words

    table = Table("", *(Column(name, justify="right") for name in outcome.cartons), box=None)
    table.add_row("Cartons", *map(str, outcome.cartons.values()))
    lines = list(changes)
    for kind, title in TITLES.items():
        if found := outcome.of(kind):
            counts = (sum(each.source == source for each in found) for source in outcome.cartons)
            table.add_row(title, *map(str, counts))
            lines += [f"{title}:", *(f"  {in_words(each)}" for each in found[:_SHOWN_A_KIND])]
    if not outcome.cartons["stored"]:
        lines.append("The station has no stored picture, so none of its own cartons was tried.")
    if outcome.of():
        lines.append(f"All {len(outcome.of())} differences are in {page}")
    if outcome.of("unproved"):
        lines.append("Review those that were not reviewed, and replay it again.")
    if outcome.new_escapes:
        lines.append(f"New escapes: {outcome.new_escapes}. It cannot be approved.")
    else:
        lines.append(f"No new escape. Next: labelgate candidates approve {number} --why REASON")
    console.print(table, "")
    say(*lines)


@commands.command()
def approve(
    number: NumberArgument, why: WhyOption, yes: YesOption = False, station: StationOption = Path()
) -> None:
    """Put a candidate into service, if its replay is current and found no new escape."""
    from edge_app.approval.candidates.commands import ApproveCandidate
    from edge_app.maintenance.control import submit

    submit(
        station,
        ApproveCandidate(who=who(), why=given_reason(why), number=number, accepts_losses=yes),
    )
    console.print(f"Candidate {number} is in service")


@commands.command()
def rollback(
    why: WhyOption,
    number: Annotated[int | None, typer.Argument(show_default="the last one approved")] = None,
    yes: YesOption = False,
    station: StationOption = Path(),
) -> None:
    """Put back what an approved candidate replaced."""
    from edge_app.approval.candidates.commands import RollBack
    from edge_app.maintenance.control import submit

    undone = submit(
        station, RollBack(who=who(), why=given_reason(why), number=number, accepts_losses=yes)
    )
    console.print(f"Candidate {undone.number} is out of service")
