"""labelgate train unwarp"""

from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import check_training, console

commands = typer.Typer()


@commands.command()
def unwarp(
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")] = Path("unwarper.onnx"),
    steps: Annotated[int, typer.Option(min=1, help="Of 24 new pictures each.")] = 1320,
    layouts: Annotated[int, typer.Option(min=1, max=900, help="How many labels to bend.")] = 200,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    threads: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Train the network that estimates how a label is bent, on generated sheets."""
    check_training("torch", out=out)
    from edge_app.training.unwarp.fit import train_unwarper

    train_unwarper(out, steps, layouts, seed, threads, console.print)
    console.print(f"Wrote {out}. To use it, put it in place of models/unwarper.onnx.")
