"""labelgate calibrate fusion"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.progress import track
from rich.table import Table

from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    announce_candidate,
    console,
    parse_pairs,
    station_models,
)
from edge_app.cli.evaluate import RenameOption

commands = typer.Typer()


@commands.command()
def fusion(
    folder: Annotated[
        Path | None,
        typer.Argument(
            help="Images that the tagger was not trained on, and their truth.jsonl.",
            show_default="rendered labels",
        ),
    ] = None,
    layouts: Annotated[
        int, typer.Option(min=1, max=10_000, help="With no folder, how many to render.")
    ] = 160,
    candidate: Annotated[
        int | None, typer.Option(help="Fit it for this candidate's tagger, and add it to that.")
    ] = None,
    rename: RenameOption = None,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Fit the decision matrix, as a candidate."""
    from edge_app.approval.candidates.files import existing_candidate, new_candidate
    from edge_app.evaluation.dataset import load_dataset, load_photo, renamed
    from edge_app.evaluation.refit import refit, save_fit
    from edge_app.naming.naming import UNFITTED, Namer, load_tagger
    from edge_app.settings.config import load_config
    from edge_app.simulator.freeform.other_source import write_other_source
    from edge_app.simulator.freeform.photo import VALIDATION_SEEDS

    target = new_candidate(station) if candidate is None else existing_candidate(station, candidate)
    with TemporaryDirectory() as rendered, target as draft:
        config, names = load_config(station), parse_pairs("--rename", rename)
        if folder is None:
            folder = Path(rendered)
            write_other_source(VALIDATION_SEEDS[:layouts], folder)
        rows = [row for row in renamed(load_dataset(folder), names) if row.defect is None]
        loaded = station_models(station, config, models)
        has_tagger = (draft.folder / "models" / "tagger.onnx").exists()
        tagger = load_tagger(loaded, draft.folder if has_tagger else station)
        namer = Namer(loaded, tagger, UNFITTED)
        quiet = not console.is_terminal
        labels = (
            (namer.find(load_photo(folder, row)), row.true_values)
            for row in track(rows, "Reading", console=console, transient=True, disable=quiet)
        )
        matrix, baselines = refit(labels, namer.tagger.spec)
        save_fit(draft.folder / "calibration", matrix, baselines)
    table = Table("Text says", "Image says", "Cases", "Text right", "Image right", "Wins", box=None)
    pairs = [(t, i, weights) for t, row in matrix.pairs.items() for i, weights in row.items()]
    rare = [("(rare pairs)", kind.replace("_", " "), w) for kind, w in matrix.back_off.items()]
    for text, image, weights in (*pairs, *rare):
        shares = f"{weights.text:.0%}", f"{weights.image:.0%}"
        table.add_row(text, image, str(weights.cases), *shares, weights.winner)
    console.print(table)
    console.print(f"Correction reaches {matrix.max_edits} edits.")
    announce_candidate(draft.number)
