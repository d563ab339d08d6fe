"""labelgate train text"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress
from rich.table import Table

from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    announce_candidate,
    check_training,
    console,
    messages,
    station_models,
)
from edge_app.errors import UserError, writing
from edge_app.training.text.options import PAPER_VARIANTS, SCRATCH, Divergence, Variant

commands = typer.Typer()


@commands.command()
def text(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Your images and their truth.jsonl.", show_default="rendered labels"),
    ] = None,
    variant: Annotated[
        list[str] | None,
        typer.Option(
            help="One teacher: plain, or bilstm, dropout, two-stage, long, frozen joined by +.",
            show_default=", ".join(PAPER_VARIANTS),
        ),
    ] = None,
    backbone: Annotated[
        str,
        typer.Option(help="The teachers' encoder: a hub name, a folder, or small from scratch."),
    ] = SCRATCH,
    vancl: Annotated[
        Divergence | None,
        typer.Option(help="Tie a second, painted flow to the first by this loss."),
    ] = None,
    sees: Annotated[
        bool, typer.Option("--sees", help="Give it each token's picture, as --vancl does.")
    ] = False,
    steps: Annotated[int, typer.Option(min=1, help="For each teacher.")] = 1200,
    student_steps: Annotated[
        int, typer.Option(min=0, help="0 exports the one variant itself, undistilled.")
    ] = 2400,
    layouts: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=500_000,
            help="Simulated layouts with modelled OCR errors.",
            show_default="12,000; with a folder, 2,000 if it has a standard field",
        ),
    ] = None,
    recognised: Annotated[
        int, typer.Option(min=4, max=100_000, help="With no folder: layouts for the real OCR.")
    ] = 240,
    cache: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep those here, for the next run.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=10**6)] = 0,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Train the tagger that names fields, as a candidate."""
    from edge_app.approval.candidates.files import new_candidate
    from edge_app.settings.config import load_config

    with ExitStack() as stack:
        sees = sees or vancl is not None
        variants = [Variant(name, backbone, sees, vancl) for name in variant or PAPER_VARIANTS]
        if not student_steps and (len(variants) > 1 or backbone != SCRATCH):
            raise UserError(f"With no student, give one --variant and leave --backbone {SCRATCH}")
        check_training("torch", "transformers", "optuna")
        from edge_app.naming.text_branch import TaggerSpec
        from edge_app.training.text import run, sources
        from edge_app.training.text.fitting import Corpus

        config, draft = load_config(station), stack.enter_context(new_candidate(station))
        progress = stack.enter_context(Progress(console=messages, transient=True))
        loaded = station_models(station, config, models)
        if folder:
            data = sources.from_dataset(folder, layouts, seed, loaded, progress.track)
        else:
            kept = _made(cache) if cache else None
            data = sources.from_simulator(layouts, recognised, kept, loaded, progress.track)
        task = progress.add_task("Training", total=steps * len(variants) + student_steps)
        window = Variant().window if student_steps else variants[0].window
        spec = TaggerSpec(fields=data.fields, window=window, sees=sees)
        network, scores = run.train(
            run.Plan(variants, steps, student_steps, seed),
            Corpus(data.general, data.specific, spec),
            data.validation,
            lambda: progress.advance(task),
        )
        run.export(network, spec, data.validation, _made(draft.folder / "models"))
    table = Table("Model", "Micro-F1", "Weight", box=None)
    for score in scores:
        table.add_row(score.name, f"{score.f1:.2%}", f"{score.weight:.2f}" if score.weight else "")
    console.print(table, f"on {len(data.validation)} validation labels.")
    announce_candidate(draft.number, then="calibrate fusion --candidate")


def _made(folder: Path) -> Path:
    """Before the training, which would be lost if it could not be saved."""
    from tempfile import TemporaryFile

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    return folder
