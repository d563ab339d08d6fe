"""labelgate train recognizer"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    announce_candidate,
    check_training,
    console,
    messages,
    station_weights,
)
from edge_app.cli.crops import NOTHING_CONFIRMED, OnlyOption
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.learning.crops import Crop

commands = typer.Typer()
_FROM_THE_STATION = 1000
_LEAST_TEXTS = 10


@commands.command()
def recognizer(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(help="From `labelgate crops`.", show_default="the station's own cartons"),
    ] = None,
    recipe: OnlyOption = None,
    effort: Annotated[
        float, typer.Option(min=0.001, max=10, help="Multiplies the amount of training.")
    ] = 1,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    threads: Annotated[int, typer.Option(min=1, max=256)] = 1,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Fine-tune the OCR model on your own print. The result is a candidate."""
    from edge_app.approval.candidates.files import new_candidate
    from edge_app.engines.weights import OWN_RECOGNIZER, with_own
    from edge_app.learning.crops import is_held_out, packed
    from edge_app.reader.models import load_models
    from edge_app.settings.config import load_config

    crops = _gather(folders or [], station, recipe)
    held_out = [crop for crop in crops if is_held_out(crop.text)]
    taught = [crop for crop in crops if not is_held_out(crop.text)]
    if (texts := len({packed(crop.text) for crop in taught})) < _LEAST_TEXTS:
        raise UserError(f"It takes {_LEAST_TEXTS} different texts to learn from, not {texts}")
    check_training("torch")
    import torch

    from edge_app.training.recognizer.adapt import Effort, adapt

    torch.set_num_threads(threads)
    weights = station_weights(station, load_config(station), models)
    before = load_models(weights, threads, messages.print).recognizer
    with new_candidate(station) as draft, Progress(console=messages, transient=True) as bar:
        model = adapt(
            weights.recognizer,
            taught,
            Effort().times(effort),
            seed,
            lambda items, stage: bar.track(items, description=stage),
        )
        draft.write(OWN_RECOGNIZER, model)
        after = load_models(with_own(weights, draft.folder), threads, messages.print).recognizer
    console.print(f"Learned from {len(taught)} crops.")
    if held_out:
        was, now = (sum(crop.is_read_by(each) for crop in held_out) for each in (before, after))
        console.print(f"Of {len(held_out)} held out, {was} were read exactly, and {now} are now.")
    announce_candidate(draft.number)


def _gather(folders: list[Path], station: Path, recipe: str | None) -> list["Crop"]:
    from edge_app.learning.collect import collect_crops
    from edge_app.learning.crops import Crop, load_crops

    if folders and recipe:
        raise UserError("--recipe chooses among the station's cartons, not among a folder's crops")
    if folders:
        return [crop for folder in folders for crop in load_crops(folder)]
    found = collect_crops(station, _FROM_THE_STATION, recipe)
    if crops := [Crop(picture, row.text) for each in found for row, picture in each.crops]:
        return crops
    raise UserError(NOTHING_CONFIRMED)
