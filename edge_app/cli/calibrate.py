"""labelgate calibrate"""

import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.table import Table

from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    announce_candidate,
    console,
    group,
    image_paths,
    load_photo,
    messages,
    parse_pairs,
    printable,
    say,
    station_models,
    tracked,
)
from edge_app.cli.evaluate import RenameOption
from edge_app.cli.views import CameraOption
from edge_app.errors import Refusal, UserError

commands = group("calibrate", "Calibrate the camera's lens or delay, or the decision matrix.")


@commands.command()
def lens(
    photos: Annotated[
        list[Path], typer.Argument(help="Checkerboard photos from the line's camera, or folders.")
    ],
    corners: Annotated[
        str, typer.Option(metavar="ACROSSxDOWN", help="The points where four squares meet.")
    ] = "9x6",
    camera: CameraOption = None,
    station: StationOption = Path(),
) -> None:
    """Measure the lens distortion from checkerboard photos, so that it is corrected."""
    from edge_app.reader.geometry import Points
    from edge_app.reader.lens import find_board, fit_lens
    from edge_app.settings.config import load_config
    from edge_app.settings.lens import save_lens

    counts, name_in_config = _counts(corners), load_config(station).camera_named(camera)
    boards: list[Points] = []
    size = (0, 0)
    for path in image_paths(photos):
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
    saved = save_lens(station, fitted, name_in_config)
    say(
        f"The lens moves print by up to {fitted.largest_shift_px():.1f} px. The corners in "
        f"{len(boards)} photos fit it to {error_px:.2f} px.",
        f"Wrote {saved}, for frames of {size[0]}x{size[1]}. Restart a running station, and teach "
        "again any label that was taught with this camera.",
    )


def _counts(corners: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,2})\s*[xX×*,]\s*([0-9]{1,2})\s*", corners)
    if not match or min(map(int, match.groups())) < 3:
        raise UserError(f"--corners {corners!r} is not two counts of 3 or more, such as 9x6")
    return int(match[1]), int(match[2])


@commands.command()
def delay(name: CameraOption = None, station: StationOption = Path()) -> None:
    """Measure a USB or network camera's delay. This terminal flashes, and must be in its view."""
    from edge_app.cameras.delay import measure_delays_ms, safe_latency_ms
    from edge_app.cameras.opencv import OpenCvDevice
    from edge_app.settings.config import CONFIG_NAME, load_config

    config = load_config(station, required=True)
    camera = config.all_cameras[config.camera_named(name)]
    if camera.driver != "opencv":
        raise UserError(f"Only the opencv driver has a delay to measure, and not {camera.driver}")
    if not (console.is_terminal and console.color_system) or console.no_color:
        raise UserError("Run this in a terminal that shows colours: the camera must see it flash")
    every_frame = camera.model_copy(update={"trigger": "motion"})
    with closing(OpenCvDevice(every_frame)) as stream, console.screen() as screen:
        delays_ms = measure_delays_ms(
            stream, lambda is_light: screen.update(style="on white" if is_light else "on black")
        )
    least, most = min(delays_ms), max(delays_ms)
    say(f"{len(delays_ms)} flashes reached the station after {least:.0f} to {most:.0f} ms.")
    if camera.latency_ms is None or camera.latency_ms < most:
        raise Refusal(
            f"Write `latency_ms: {safe_latency_ms(delays_ms)}` under `camera` in "
            f"{station / CONFIG_NAME}. Until then a picture may be older than its trigger"
        )
    say(f"camera.latency_ms is {camera.latency_ms}, which covers that.")


@commands.command()
def fusion(
    folder: Annotated[
        Path | None,
        typer.Argument(
            help="Images that the tagger was not trained on, and their truth.jsonl.",
            show_default="rendered labels",
        ),
    ] = None,
    layouts: Annotated[
        int, typer.Option(min=1, max=10_000, help="With no folder, how many to render.")
    ] = 160,
    candidate: Annotated[
        int | None, typer.Option(help="Fit it for this candidate's tagger, and add it to that.")
    ] = None,
    rename: RenameOption = None,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Fit the decision matrix, as a candidate."""
    from edge_app.approval.candidates.files import existing_candidate, new_candidate
    from edge_app.evaluation.dataset import load_dataset, load_photo, renamed
    from edge_app.evaluation.refit import refit, save_fit
    from edge_app.naming.naming import UNFITTED, Namer, load_tagger
    from edge_app.simulator.freeform.other_source import write_other_source
    from edge_app.simulator.freeform.photo import VALIDATION_SEEDS

    target = new_candidate(station) if candidate is None else existing_candidate(station, candidate)
    with TemporaryDirectory() as rendered, target as draft:
        names = parse_pairs("--rename", rename)
        if folder is None:
            folder = Path(rendered)
            write_other_source(VALIDATION_SEEDS[:layouts], folder)
        rows = [row for row in renamed(load_dataset(folder), names) if row.defect is None]
        loaded = station_models(station, models)
        has_tagger = (draft.folder / "models" / "tagger.onnx").exists()
        tagger = load_tagger(loaded, draft.folder if has_tagger else station)
        namer = Namer(loaded, tagger, UNFITTED)
        labels = (
            (namer.find(load_photo(folder, row)), row.true_values)
            for row in tracked(rows, "Reading")
        )
        matrix, baselines = refit(labels, namer.tagger.spec)
        save_fit(draft.folder / "calibration", matrix, baselines)
    table = Table("Text says", "Image says", "Cases", "Text right", "Image right", "Wins", box=None)
    pairs = [(t, i, weights) for t, row in matrix.pairs.items() for i, weights in row.items()]
    rare = [("(rare pairs)", kind.replace("_", " "), w) for kind, w in matrix.back_off.items()]
    for text, image, weights in (*pairs, *rare):
        shares = f"{weights.text:.0%}", f"{weights.image:.0%}"
        table.add_row(text, image, str(weights.cases), *shares, weights.winner)
    console.print(table)
    console.print(f"Correction reaches {matrix.max_edits} edits.")
    announce_candidate(draft.number)
