"""labelgate crops and review: the confirmed print that a recogniser learns from."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    console,
    parse_pairs,
    say,
    station_models,
    who,
)
from edge_app.errors import UserError, writing

if TYPE_CHECKING:
    from edge_app.records.rows import Record

NOTHING_CONFIRMED = (
    "No stored picture has a field that a barcode or a reviewer confirmed. Keep more passes with "
    "`pictures.keep_every_nth_pass` in the config, or review some rejects"
)
OnlyOption = Annotated[str | None, typer.Option("--recipe", help="Only from this recipe.")]


def crops(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    most: Annotated[int, typer.Option(min=1, help="How many crops at most.")] = 5000,
    recipe: OnlyOption = None,
    detector: Annotated[
        bool, typer.Option("--detector", help="Add whole labels, for PaddleOCR's detector.")
    ] = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Export images of confirmed fields as OCR training data, also for PaddleOCR."""
    from edge_app.learning.collect import DetectionSet, collect_crops
    from edge_app.learning.crops import save_crops

    with writing(out):
        if out.exists() and any(out.iterdir()):
            raise UserError(f"{out} is not empty; name a new folder")
        finder = detector and station_models(station, models).detector
        labels, found = DetectionSet(out, finder) if finder else None, []
        for each in collect_crops(station, most, recipe):
            found += each.crops
            if labels:
                labels.add(each)
        if not found:
            raise UserError(NOTHING_CONFIRMED)
        save_crops(out, found)
        if labels:
            labels.save()
    by = Counter(row.confirmed_by for row, _ in found)
    witnesses = f"{by['barcode']} confirmed by a barcode, {by['reviewer']} by a reviewer"
    say(f"Wrote {len(found)} crops to {out}: {witnesses}.")


def review(
    record: Annotated[int, typer.Argument(min=1, max=2**62, help="The record's number.")],
    sound: Annotated[
        bool, typer.Option("--sound", help="A false reject: the label is good.")
    ] = False,
    faulty: Annotated[
        str | None,
        typer.Option(metavar="WHY", help="The label is bad: a true reject, or a wrong pass."),
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="What a field shows, as printed, without its unit."),
    ] = None,
    station: StationOption = Path(),
) -> None:
    """Review a recorded carton: judge its verdict, or enter its values."""
    from edge_app.approval.reviews import ConfirmValues, ReviewCarton
    from edge_app.learning.stored import SOUND
    from edge_app.maintenance.control import submit
    from edge_app.records.reader import Reader

    printed, why = parse_pairs("--field", field), (faulty or "").strip()[:500]
    if bool(why) == bool(sound or printed):
        raise UserError("Give --sound, --field or both; or else --faulty with its reason")
    with Reader(station) as reader:
        stored = reader.record(record)
    if stored is None:
        raise UserError(f"There is no record {record}")
    _check_printed(station, stored, printed)
    if sound or why:
        bad = "wrong_pass" if stored.inspection.verdict == "pass" else "confirmed"
        said = {"decision": "overturned" if sound else bad, "why": why or SOUND}
        submit(station, ReviewCarton.model_validate({"who": who(), "record_id": record} | said))
    if printed:
        submit(station, ConfirmValues(who=who(), record_id=record, printed=printed))
    console.print(f"Record {record} is reviewed.")


def _check_printed(station: Path, record: "Record", printed: dict[str, str]) -> None:
    from edge_app.judge.values import describe
    from edge_app.label.formats import has_shape, parse_value
    from edge_app.settings.recipes import load_version

    if not printed:
        return
    if record.inspection.is_tray:
        raise UserError(f"Record {record.id} is of a tray, whose packs have values of their own")
    judged_by = ((each.label_type, each.recipe_version) for each in record.inspection.parts)
    recipes = [
        load_version(station, n, version).recipe for n, version in judged_by if n and version
    ]
    if not recipes:
        raise UserError(f"Record {record.id} is not of a taught label, so it has no fields")
    fields = {name: spec for recipe in recipes for name, spec in recipe.fields.items()}
    for name, text in printed.items():
        if name not in fields:
            raise UserError(f"There is no field {name!r}; it has {', '.join(fields)}")
        value = parse_value(fields[name].format, text)
        if value is None or not has_shape(fields[name].format, value) or len(text) > 500:
            raise UserError(f"{name}: {text!r} is not {describe(fields[name].format)}")
