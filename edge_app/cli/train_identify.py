"""labelgate train identify"""

from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import check_training, console

commands = typer.Typer()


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
    check_training("torch", "transformers", out=out)
    from edge_app.training.identify.train import train_identifier

    train_identifier(out, layouts, steps, teacher, seed, threads, console.print)
    console.print(f"Wrote {out}. To use it, put it in place of models/identifier.onnx.")
