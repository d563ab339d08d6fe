"""The options for a carton of several views or labels."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import warn
from edge_app.errors import UserError

ViewOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CAMERA=RECIPE[,RECIPE]",
        help="The labels that a camera must show. On disk, a carton is a folder with CAMERA.jpg.",
    ),
]
CountOption = Annotated[
    int, typer.Option(help="So many labels of the recipe are in the view, as in a tray.")
]
CameraOption = Annotated[
    str | None, typer.Option("--camera", help="The camera's name, if the station has several.")
]


def warn_of_unused(cameras: Iterable[str], views: Collection[str]) -> None:
    if views and (unused := [name for name in cameras if name not in views]):
        warn(f"The job names no label for {', '.join(unused)}, so nothing is checked there")


def carton_folders(arguments: list[Path]) -> list[Path]:
    if other := next((each for each in arguments if not each.is_dir()), None):
        raise UserError(f"{other} is no folder. With --view, give a folder for each carton")
    return arguments
