"""labelgate inspect"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress
from rich.table import Table

from edge_app.cli.any_layout import AnyLayoutOption, DateOrderOption, RequireOption, any_layout_of
from edge_app.cli.catalog import (
    CatalogOption,
    EncodingOption,
    TableOption,
    named_table,
)
from edge_app.cli.common import (
    JsonOption,
    ModelsOption,
    ReadingOption,
    RecipeOption,
    StationOption,
    console,
    image_paths,
    messages,
    parse_pairs,
    printable,
    say,
    station_models,
    warn,
)
from edge_app.cli.views import CountOption, ViewOption, carton_folders
from edge_app.errors import writing

if TYPE_CHECKING:
    from edge_app.inspector import Frames
    from edge_app.label.base import Image
    from edge_app.label.inspection import Inspection
    from edge_app.label.recipe import TaughtLabel


def inspect(
    images: Annotated[list[Path], typer.Argument(help="Image files, or folders of them.")],
    recipe: RecipeOption = None,
    expect: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="A value that must be printed.")
    ] = None,
    view: ViewOption = None,
    count: CountOption = 1,
    any_layout: AnyLayoutOption = False,
    require: RequireOption = None,
    date_order: DateOrderOption = None,
    catalog: CatalogOption = None,
    table: TableOption = None,
    encoding: EncodingOption = None,
    reading: ReadingOption = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save annotated pictures here.")
    ] = None,
    as_json: JsonOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Inspect image files. Records nothing. Exits 1 if any is rejected."""
    from edge_app.cameras.carton_folders import load_views
    from edge_app.inspector import Inspector
    from edge_app.judge.carton_jobs import job_of
    from edge_app.label.job import Job
    from edge_app.library import results
    from edge_app.library.inspecting import catalog_for, inspect_frames
    from edge_app.reader.images import BadImage, loaded_ahead
    from edge_app.settings.config import load_config
    from edge_app.settings.recipes import load_for_job

    views, expected = parse_pairs("--view", view), parse_pairs("--expect", expect)
    paths, config = carton_folders(images) if views else image_paths(images), load_config(station)
    wanted = any_layout_of(any_layout, require, date_order, recipe)
    labels = {label.recipe.name: label for label in load_for_job(station, recipe)}
    recipes = [label.recipe for label in labels.values()]
    job = job_of(
        recipes, Job(recipe=recipe, any_layout=wanted, views=views, count=count, expected=expected)
    )
    named = named_table(config, catalog, table, encoding)
    index = catalog_for(station, config, recipes, job, warn, named)
    loaded = station_models(station, models)
    depth = reading or config.reading
    inspector = Inspector(labels.values(), loaded, depth, index, station)
    if not (labels or wanted):
        messages.print(f"No label has been taught in {station.resolve()}; see `labelgate teach`.")

    def inspect_carton(path: Path, frames: "Frames") -> "Inspection":
        inspection = inspect_frames(inspector, frames, job)
        for camera, frame in frames.items():
            if isinstance(frame, BadImage):
                continue
            lens = loaded.through(camera).lens
            if lens and frame.shape[1::-1] != lens.frame_px:
                messages.print(
                    printable(f"{path} is not of the size that the lens was calibrated at.")
                )
            if annotate:
                name = ".".join(filter(None, (path.absolute().name, camera, "annotated.jpg")))
                _save_picture(annotate / name, frame, inspection, camera, labels)
        return inspection

    cartons: Iterable[tuple[Path, Frames]] = (
        ((path, load_views(path, views)) for path in paths)
        if views
        else ((path, {None: frame}) for path, frame in loaded_ahead(paths))
    )
    rejects = 0
    quiet = len(paths) < 2 or not console.is_terminal or as_json
    with Progress(console=console, transient=True, disable=quiet) as progress:
        for path, frames in progress.track(cartons, len(paths), description="Inspecting"):
            inspection = inspect_carton(path, frames)
            rejects += inspection.verdict == "reject"
            if as_json:
                source = {"image": path.name, "path": str(path)}
                print(json.dumps(source | results.as_json(inspection)), flush=True)
            else:
                _show(path, inspection)
    if not as_json and len(paths) > 1:
        console.print(f"{len(paths) - rejects} passed, {rejects} rejected", style="bold")
    raise typer.Exit(1 if rejects else 0)


def _save_picture(
    file: Path,
    frame: "Image",
    inspection: "Inspection",
    view: str | None,
    taught: Mapping[str, "TaughtLabel"],
) -> None:
    from edge_app.reader.annotate import annotate, annotate_view
    from edge_app.reader.images import save_image

    if inspection.labels or view:
        picture = annotate_view(frame, inspection, view)
    else:
        own = taught.get(inspection.label_type or "")
        picture = annotate(frame, inspection, own.reference if own else None)
    with writing(file.parent):
        file.parent.mkdir(parents=True, exist_ok=True)
        save_image(file, picture)


def _show(path: Path, inspection: "Inspection") -> None:
    from edge_app.judge.barcode_quality import describe_quality
    from edge_app.judge.catalog import summary

    reading = inspection.reading
    passed = inspection.verdict == "pass"
    heading = f"{inspection.verdict.upper()}  {path}  {reading.label_type or ''}"
    took = f"{reading.timings_ms.get('total', 0):.0f} ms"
    style = "bold green" if passed else "bold red"
    say(f"{heading}  {took}", style=style)
    if reading.fields:
        table = Table("Field", "Value", "Printed", "Confidence", box=None, padding=(0, 2))
        for name, field in reading.fields.items():
            texts = map(printable, (field.value or "unread", field.text))
            table.add_row(name, *texts, f"{field.confidence:.2f}")
        console.print(table)
    for barcode in reading.barcodes:
        quality = f"; {describe_quality(barcode.quality)}" if barcode.quality else ""
        say(f"  {barcode.symbology}: {barcode.text}{quality}")
    for printed in reading.variable:
        say(f"  Variable: {printed.text}")
    if inspection.match:
        say(f"  Catalog {summary(inspection.match)}")
    for reason in inspection.reasons:
        say(f"  {reason.code.value}: {reason.message}", style="red")
    console.print()
