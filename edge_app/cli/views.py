"""The options for a carton of several views or labels, and such cartons as folders."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.label.base import Image
    from edge_app.label.carton import View
    from edge_app.reader.images import BadImage

    Frames = dict[View, Image | BadImage]

ViewOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CAMERA=RECIPE[,RECIPE]",
        help="The labels that a camera must show. Each path is then a folder with CAMERA.jpg.",
    ),
]
CountOption = Annotated[
    int, typer.Option(help="So many labels of the recipe are in the view, as in a tray.")
]


def carton_folders(arguments: list[Path]) -> list[Path]:
    if other := next((each for each in arguments if not each.is_dir()), None):
        raise UserError(f"{other} is no folder. With --view, give a folder for each carton")
    return arguments


def loaded_cartons(
    folders: Iterable[Path], cameras: Collection[str]
) -> Iterator[tuple[Path, "Frames"]]:
    """A camera whose picture is not in the folder is left out."""
    from edge_app.reader.images import BadImage, image_files, load_or_fault

    for folder in folders:
        files = image_files(folder)
        frames: Frames = {}
        for camera in cameras:
            own = [each for each in files if each.stem.casefold() == camera.casefold()]
            if len(own) > 1:
                frames[camera] = BadImage(
                    "both {} and {} are its picture", own[0].name, own[1].name
                )
            elif own:
                frames[camera] = load_or_fault(own[0])
        yield folder, frames
