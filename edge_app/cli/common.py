"""Options and error handling that the commands share."""

import getpass
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer
from rich.console import Console
from rich.progress import track

from edge_app.errors import UserError, raising

if TYPE_CHECKING:
    from edge_app.engines.weights import Weights
    from edge_app.label.base import Image
    from edge_app.reader.models import Models

# Markup is off so that text from a label or a user stays text.
console = Console(markup=False, highlight=False, emoji=False)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

Item = TypeVar("Item")

ReadingOption = Annotated[
    Literal["fast", "full"] | None,
    typer.Option("--reading", help="full also runs OCR on the whole label."),
]
StationOption = Annotated[
    Path,
    typer.Option("--station", envvar="LABELGATE_STATION", help="The station's folder."),
]
ModelsOption = Annotated[
    Path | None,
    typer.Option("--models", envvar="LABELGATE_MODELS", help="A folder with the OCR models."),
]
RecipeOption = Annotated[
    str | None, typer.Option("--recipe", help="Accept only labels of this recipe.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def group(name: str, summary: str) -> typer.Typer:
    """A command that only holds others."""
    return typer.Typer(name=name, help=summary, no_args_is_help=True)


def who() -> str:
    return f"{getpass.getuser()} (command line)"


def station_weights(station: Path, folder: Path | None) -> "Weights":
    """The OCR weights that the station uses. `folder` is the --models option."""
    from edge_app.settings.config import load_config
    from edge_app.settings.station_models import weights_of

    return weights_of(station, load_config(station), folder, messages.print)


def station_models(station: Path, folder: Path | None) -> "Models":
    """Load the models with the station's back end and lens. `folder` is the --models option."""
    from edge_app.settings.config import load_config
    from edge_app.settings.station_models import models_of

    return models_of(station, load_config(station), folder, messages.print)


def image_paths(arguments: list[Path]) -> list[Path]:
    """The named files, and the images in the named folders."""
    from edge_app.reader.images import image_files

    paths = []
    for argument in arguments:
        if not argument.exists():
            raise UserError(f"{argument} does not exist")
        paths += image_files(argument) if argument.is_dir() else [argument]
    if not paths:
        raise UserError(f"There are no images in {', '.join(map(str, arguments))}")
    return paths


def load_photo(path: Path) -> "Image":
    from edge_app.reader.images import BadImage, load_image

    with raising(UserError, BadImage, "{}: {}", printable(str(path))):
        return load_image(path)


def tracked(items: Iterable[Item], stage: str, total: int | None = None) -> Iterable[Item]:
    """The items, with a bar for their progress on a terminal."""
    quiet = not messages.is_terminal
    return track(items, stage, total, console=messages, transient=True, disable=quiet)


def announce_candidate(number: int, then: str = "candidates replay") -> None:
    say(f"Saved as candidate {number}. Next: labelgate {then} {number}")


def parse_pairs(option: str, pairs: list[str] | None) -> dict[str, str]:
    """The NAME=VALUE arguments of a repeated option."""
    parsed: dict[str, str] = {}
    for pair in pairs or []:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not (name and equals and value):
            raise UserError(f"{option} {pair!r} is not of the form NAME=VALUE")
        if name in parsed:
            raise UserError(f"{option} names {name!r} twice")
        parsed[name] = value
    return parsed


def say(*lines: str, style: str | None = None) -> None:
    """Print each line unbroken, and safe for a terminal."""
    for line in lines:
        console.print(printable(line), style=style, soft_wrap=True)


def warn(message: str) -> None:
    messages.print(printable(message), style="yellow")


def printable(text: str) -> str:
    """A barcode or a file name may hold control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
