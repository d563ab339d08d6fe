"""labelgate train"""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from edge_app.cli.catalog import (
    CatalogOption,
    EncodingOption,
    TableOption,
    named_table,
    station_shelf,
)
from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    announce_candidate,
    console,
    group,
    messages,
    station_models,
    station_weights,
    tracked,
    warn,
)
from edge_app.cli.crops import NOTHING_CONFIRMED, OnlyOption
from edge_app.errors import UserError
from edge_app.training.text.options import PAPER_VARIANTS, SCRATCH, Divergence, Variant

if TYPE_CHECKING:
    from edge_app.learning.crops import Crop

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EPOCHS = 5
_FROM_THE_STATION = 1000
_LEAST_TEXTS = 10

commands = group("train", "Train a neural network. Needs PyTorch.")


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

    crops = _gather(folders or [], station, recipe)
    held_out = [crop for crop in crops if is_held_out(crop.text)]
    taught = [crop for crop in crops if not is_held_out(crop.text)]
    if (texts := len({packed(crop.text) for crop in taught})) < _LEAST_TEXTS:
        raise UserError(f"It takes {_LEAST_TEXTS} different texts to learn from, not {texts}")
    _check_training("torch")
    import torch

    from edge_app.training.recognizer.adapt import Effort, adapt

    torch.set_num_threads(threads)
    weights = station_weights(station, models)
    before = load_models(weights, threads, messages.print).recognizer
    with new_candidate(station) as draft:
        model = adapt(weights.recognizer, taught, Effort().times(effort), seed, tracked)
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
    seed: Annotated[int, typer.Option(min=0, max=10**6)] = 0,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Train the tagger that names fields, as a candidate."""
    from edge_app.approval.candidates.files import new_candidate

    sees = sees or vancl is not None
    variants = [Variant(name, backbone, sees, vancl) for name in variant or PAPER_VARIANTS]
    if not student_steps and (len(variants) > 1 or backbone != SCRATCH):
        raise UserError(f"With no student, give one --variant and leave --backbone {SCRATCH}")
    _check_training("torch", "transformers", "optuna")
    from edge_app.naming.text_branch import TaggerSpec
    from edge_app.training.text import run, sources
    from edge_app.training.text.fitting import Corpus

    with new_candidate(station) as draft:
        loaded = station_models(station, models)
        if folder:
            data = sources.from_dataset(folder, layouts, seed, loaded, tracked)
        else:
            data = sources.from_simulator(layouts, recognised, loaded, tracked)
        window = Variant().window if student_steps else variants[0].window
        spec = TaggerSpec(fields=data.fields, window=window, sees=sees)
        plan = run.Plan(variants, steps, student_steps, seed)
        corpus = Corpus(data.general, data.specific, spec)
        network, scores = run.train(plan, corpus, data.validation, tracked)
        (draft.folder / "models").mkdir()
        run.export(network, spec, data.validation, draft.folder / "models")
    table = Table("Model", "Micro-F1", "Weight", box=None)
    for score in scores:
        table.add_row(score.name, f"{score.f1:.2%}", f"{score.weight:.2f}" if score.weight else "")
    console.print(table, f"on {len(data.validation)} validation labels.")
    announce_candidate(draft.number, then="calibrate fusion --candidate")


@commands.command()
def match(
    dataset: Annotated[
        Path, typer.Argument(help="Images and a truth.jsonl that names their rows.")
    ],
    catalog: CatalogOption = None,
    table: TableOption = None,
    encoding: EncodingOption = None,
    encoder: Annotated[
        str, typer.Option(help="A sentence encoder: a hub name or a folder.")
    ] = ENCODER,
    epochs: Annotated[int, typer.Option(min=1, max=1000)] = EPOCHS,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    threads: Annotated[int, typer.Option(min=1)] = 1,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Learn to match print to the catalog's descriptive text."""
    _check_training("torch", "transformers")
    import torch

    from edge_app.catalog.editions import matcher_file
    from edge_app.evaluation.dataset import load_dataset
    from edge_app.label.job import Job
    from edge_app.library.inspecting import catalog_for
    from edge_app.settings.config import load_config
    from edge_app.settings.station_models import models_of
    from edge_app.training.encoder import Encoder
    from edge_app.training.match.fit import train_matcher
    from edge_app.training.match.pairs import check_enough, pair_of, read_print, true_rows

    torch.set_num_threads(threads)
    config = load_config(station)
    # The matcher that is being replaced may be missing or broken.
    fuzzy = config.catalog.model_copy(update={"matcher": "fuzzy"})
    config = config.model_copy(update={"catalog": fuzzy, "threads": threads})
    named = named_table(config, catalog, table, encoding)
    index = catalog_for(station, config, station_shelf(station).recipes, Job(), warn, named)
    if index is None or not index.descriptive_columns:
        raise UserError("Training needs a catalog with a column of words: name one with --catalog")
    truths = [truth for truth in load_dataset(dataset) if truth.defect is None]
    rows = true_rows(index, truths)
    check_enough(list(rows.values()))
    console.print(f"{len(rows)} of {len(truths)} images have their row in {index.table.name}")
    encode, loaded = Encoder(encoder), models_of(station, config, models, messages.print)
    pairs = [
        pair_of(index, read_print(dataset, truth, loaded), rows[truth.image])
        for truth in tracked(truths, "Reading")
        if truth.image in rows
    ]
    alignment = train_matcher(index, pairs, encode, epochs, seed)
    alignment.save(matcher_file(station))
    learned, alone = alignment.top_1
    console.print(f"Top-1 on rows held out: learned {learned:.1%}, fuzzy matching {alone:.1%}")
    use = "is used" if alignment.is_better else "is no better, so only `matcher: learned` uses it"
    console.print(f"Wrote {matcher_file(station)}. It {use} from the next start or catalog load.")


@commands.command()
def identify(
    out: Annotated[Path, typer.Option(help="Where to write the ONNX file.")] = Path(
        "identifier.onnx"
    ),
    layouts: Annotated[
        int,
        typer.Option(min=16, max=90_000, help="How many to generate, at 130 kB of memory each."),
    ] = 6400,
    steps: Annotated[int, typer.Option(min=1, help="Of 64 pictures each.")] = 3000,
    teacher: Annotated[
        str, typer.Option(help="A DINOv2 or CLIP model, by its Hugging Face name or its folder.")
    ] = "facebook/dinov2-small",
    seed: Annotated[int, typer.Option(min=0)] = 1,
    threads: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Train the network that tells label types apart, on generated layouts."""
    _check_training("torch", "transformers", out=out)
    from edge_app.training.identify.train import train_identifier

    train_identifier(out, layouts, steps, teacher, seed, threads, console.print)
    console.print(f"Wrote {out}. To use it, put it in place of models/identifier.onnx.")


@commands.command()
def unwarp(
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")] = Path("unwarper.onnx"),
    steps: Annotated[int, typer.Option(min=1, help="Of 24 new pictures each.")] = 1320,
    layouts: Annotated[int, typer.Option(min=1, max=900, help="How many labels to bend.")] = 200,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    threads: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Train the network that estimates how a label is bent, on generated sheets."""
    _check_training("torch", out=out)
    from edge_app.training.unwarp.fit import train_unwarper

    train_unwarper(out, steps, layouts, seed, threads, console.print)
    console.print(f"Wrote {out}. To use it, put it in place of models/unwarper.onnx.")


def _check_training(*modules: str, out: Path | None = None) -> None:
    """Check, before training starts, that its libraries are installed and `out` is usable."""
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise UserError(f"--out {out} is not a file in a folder that exists")
    if missing := [module for module in modules if not find_spec(module)]:
        raise UserError(f"Training needs {missing[0]}. In a clone: pip install '.[training]'")
