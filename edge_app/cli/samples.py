"""labelgate samples"""

from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import say


def samples(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Write sample pictures, to try the other commands with no camera."""
    from edge_app.simulator.samples import write_samples

    write_samples(folder)
    teach_from, cartons = folder / "photo.jpg", folder / "photos"
    say(f"Teach from {teach_from}, and inspect {cartons}")
