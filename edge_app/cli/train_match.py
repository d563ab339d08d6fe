"""labelgate train match"""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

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
    check_training,
    console,
    messages,
    station_models,
    warn,
)
from edge_app.errors import UserError

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EPOCHS = 5

commands = typer.Typer()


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
    check_training("torch", "transformers")
    import torch

    from edge_app.catalog.editions import matcher_file
    from edge_app.evaluation.dataset import load_dataset
    from edge_app.label.job import Job
    from edge_app.library.inspecting import catalog_for
    from edge_app.settings.config import load_config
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
    encode, loaded = Encoder(encoder), station_models(station, config, models)
    pairs = [
        pair_of(index, read_print(dataset, truth, loaded), rows[truth.image])
        for truth in track(truths, description="Reading", console=messages)
        if truth.image in rows
    ]
    alignment = train_matcher(index, pairs, encode, epochs, seed)
    alignment.save(matcher_file(station))
    learned, alone = alignment.top_1
    console.print(f"Top-1 on rows held out: learned {learned:.1%}, fuzzy matching {alone:.1%}")
    use = "is used" if alignment.is_better else "is no better, so only `matcher: learned` uses it"
    console.print(f"Wrote {matcher_file(station)}. It {use} from the next start or catalog load.")
