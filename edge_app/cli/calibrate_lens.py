"""labelgate calibrate lens"""

import re
from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import StationOption, console, load_photo, messages, printable
from edge_app.errors import UserError

commands = typer.Typer()


@commands.command()
def lens(
    photos: Annotated[
        list[Path], typer.Argument(help="Checkerboard photos from the line's camera, or folders.")
    ],
    corners: Annotated[
        str, typer.Option(metavar="ACROSSxDOWN", help="The points where four squares meet.")
    ] = "9x6",
    station: StationOption = Path(),
) -> None:
    """Measure the lens distortion from checkerboard photos, so that it is corrected."""
    from edge_app.reader.geometry import Points
    from edge_app.reader.images import image_files
    from edge_app.reader.lens import find_board, fit_lens
    from edge_app.settings.lens import save_lens

    counts = _counts(corners)
    paths = [file for p in photos for file in (image_files(p) if p.is_dir() else [p])]
    if not paths:
        raise UserError(f"There are no images in {', '.join(map(str, photos))}")
    boards: list[Points] = []
    size = (0, 0)
    for path in paths:
        name, photo = printable(str(path)), load_photo(path)
        height, width = photo.shape[:2]
        if boards and (width, height) != size:
            raise UserError(
                f"{name} is {width}x{height} pixels, and the photos before it are "
                f"{size[0]}x{size[1]}. All must be whole frames from one camera."
            )
        size = width, height
        if (board := find_board(photo, counts)) is None:
            messages.print(f"{name} is left out: it shows no whole board of that size.")
        else:
            boards.append(board)
    fitted, error_px = fit_lens(boards, counts, size)
    saved = save_lens(station, fitted)
    console.print(
        f"The lens moves print by up to {fitted.largest_shift_px():.1f} px. The corners in "
        f"{len(boards)} photos fit it to {error_px:.2f} px.\n"
        f"Wrote {saved}, for frames of {size[0]}x{size[1]}. Restart a running station, and teach "
        "again any label that was taught with this camera.",
        soft_wrap=True,
    )


def _counts(corners: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,2})\s*[xX×*,]\s*([0-9]{1,2})\s*", corners)
    if not match or min(map(int, match.groups())) < 3:
        raise UserError(f"--corners {corners!r} is not two counts of 3 or more, such as 9x6")
    return int(match[1]), int(match[2])
