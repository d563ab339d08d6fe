"""labelgate teach"""

import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from edge_app.cli.approval import approve
from edge_app.cli.archive import WhyOption
from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    console,
    load_photo,
    messages,
    parse_pairs,
    say,
    station_models,
)
from edge_app.cli.views import CameraOption
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.approval.into_service import Origin
    from edge_app.label.base import Corners, Image
    from edge_app.label.recipe import TaughtLabel
    from edge_app.reader.models import Models
    from edge_app.reader.survey import Survey
    from edge_app.teaching.request import FieldRequest
    from edge_app.teaching.teach import TeachResult


def _texts(metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=help)
    return option


Texts = list[str] | None


def teach(
    name: Annotated[str, typer.Argument(help="The recipe's name.")],
    photos: Annotated[
        list[Path],
        typer.Argument(help="A photo of a good label. More good photos show what varies."),
    ],
    field: Annotated[
        Texts,
        _texts(
            "NAME[:TYPE][@X0,Y0,X1,Y1]=TEXT",
            "A value to read, as printed on the first photo. Default: propose fields.",
        ),
    ] = None,
    format: Annotated[
        Texts, _texts("NAME=PATTERN", "A date's format (DD-MMM-YY) or a code's (A999).")
    ] = None,
    varies: Annotated[
        Texts, _texts("TEXT", "Print that may change. It is read and recorded.")
    ] = None,
    optional: Annotated[Texts, _texts("TEXT", "A line that may change or be absent.")] = None,
    fixed: Annotated[
        Texts, _texts("TEXT", "Print that must not change, whatever it looks like.")
    ] = None,
    ignore: Annotated[Texts, _texts("X0,Y0,X1,Y1", "An area that is not checked.")] = None,
    unlink: Annotated[Texts, _texts("NAME", "Do not compare this field with the barcode.")] = None,
    outline: Annotated[
        str | None, _texts("X,Y,X,Y,X,Y,X,Y", "The label's corners, clockwise from its top left.")
    ] = None,
    no_fields: Annotated[
        bool, typer.Option("--no-fields", help="A label with no variable print.")
    ] = False,
    code_only: Annotated[
        bool,
        typer.Option(
            "--code-only",
            help="For a code with no label: find these fields at any angle, and no more.",
        ),
    ] = False,
    add: Annotated[
        bool, typer.Option("--add", help="Add these good photos to the existing recipe.")
    ] = False,
    yes: Annotated[
        bool,
        typer.Option("--yes", help="Accept the proposed fields, and any checks that are removed."),
    ] = False,
    camera: CameraOption = None,
    why: WhyOption = "",
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Make a recipe from a photo of a good label."""
    from edge_app.library.teaching import Lesson
    from edge_app.settings.config import ensure_config
    from edge_app.settings.recipes import recipe_names
    from edge_app.settings.station_models import through_camera
    from edge_app.teaching.options import parse_box, parse_fields, parse_outline
    from edge_app.teaching.request import Choices, Pick, check_name, understand

    check_name("recipe", name)
    about_label = {
        "--varies": varies,
        "--optional": optional,
        "--fixed": fixed,
        "--ignore": ignore,
        "--outline": outline,
        "--no-fields": no_fields,
    }
    _refuse_together(
        "--add",
        add,
        {"--field": field, "--format": format, "--code-only": code_only, **about_label},
    )
    _refuse_together("--code-only", code_only, about_label)
    _refuse_together("--no-fields", no_fields, {"--field": field, "--format": format})
    patterns = parse_pairs("--format", format)
    requests = parse_fields(parse_pairs("--field", field), patterns) if field else []
    for request in requests:  # Before the models are loaded.
        understand(request)
    choices = Choices(
        varies=tuple(map(Pick, varies or ())),
        optional=tuple(map(Pick, optional or ())),
        fixed=tuple(map(Pick, fixed or ())),
        ignore=tuple(parse_box("--ignore", each) for each in ignore or ()),
        unlinked=tuple(unlink or ()),
    )
    corners = parse_outline(outline) if outline else None
    pictures = {str(path): load_photo(path) for path in photos}
    loaded = through_camera(station_models(station, models), camera)
    seen = None
    if not (add or code_only or requests or no_fields):
        seen, requests = _proposed(pictures[str(photos[0])], corners, patterns, loaded, station)
        _confirm_proposal(yes, replaces=name in recipe_names(station))
    lesson = Lesson(name, pictures, requests, choices, corners, code_only, add)
    try:
        with messages.status("Learning from the photos"):
            result = lesson.learn(station, loaded, seen)
    except UserError as error:
        if error.places:
            _show_places(pictures[str(photos[0])], loaded, error)
        raise
    save_and_show(station, result, lesson.origin, loaded, why, yes)
    ensure_config(station)


def save_and_show(
    station: Path,
    result: "TeachResult",
    origin: "Origin",
    models: "Models",
    why: str,
    yes: bool,
    upgrade: "TaughtLabel | None" = None,
) -> None:
    from edge_app.settings.recipes import picture_file, recipe_file
    from edge_app.teaching.report import describe_parts
    from edge_app.teaching.twins import twin_notes

    recipe, twins = result.taught.recipe, twin_notes(station, result.taught, models)
    version = approve(station, result.taught, origin, models, why, yes, result.photos, upgrade)
    if recipe.fields and all(trial.fields for trial in result.trials[:1]) and result.trials:
        console.print(_summary(result))
    say(*describe_parts(recipe))
    say(*result.notes, *twins, style="yellow")
    say(f"Saved {recipe.name} version {version}: {recipe_file(station, recipe.name)}")
    say(f"What it learned: {picture_file(station, recipe.name)}")


def _show_places(photo: "Image", models: "Models", error: UserError) -> None:
    """Outside the station, in which a refusal changes nothing."""
    from edge_app.reader.images import encode_jpeg
    from edge_app.teaching.refused import picture_of_refusal

    with (
        suppress(OSError),
        NamedTemporaryFile(prefix="labelgate-refused-", suffix=".jpg", delete=False) as file,
    ):
        file.write(encode_jpeg(picture_of_refusal(photo, models.lens, error)))
        say(f"Where it was refused: {file.name}")


def _refuse_together(option: str, is_given: bool, others: Mapping[str, object]) -> None:
    if is_given and (given := [name for name, value in others.items() if value]):
        raise UserError(f"{option} cannot go with {given[0]}")


def _proposed(
    photo: "Image",
    outline: "Corners | None",
    patterns: dict[str, str],
    models: "Models",
    station: Path,
) -> tuple["Survey", list["FieldRequest"]]:
    from edge_app.naming.naming import load_namer
    from edge_app.reader.survey import surveys
    from edge_app.teaching.request import understand
    from edge_app.teaching.suggestions import suggest

    with messages.status("Looking for fields"):
        namer = load_namer(models, station)
        findings = namer.best_of(surveys(photo, models, outline))
        suggestions, notes = suggest(findings, namer) if findings else ([], [])
    say(*notes, style="yellow")
    if not (findings and suggestions):
        raise UserError(
            "No field was recognised on the photo. Use --field NAME=TEXT, or --no-fields"
        )
    found = [suggestion.request for suggestion in suggestions]
    console.print("Proposed fields. To change any, run this again with these options:")
    for request in found:
        option = f"  --field {shlex.quote(f'{request.name}={request.text}')}"
        if request.pattern:
            option += f" --format {shlex.quote(f'{request.name}={request.pattern}')}"
        say(option)
    if unknown := patterns.keys() - {request.name for request in found}:
        raise UserError(f"--format names {', '.join(sorted(unknown))}, which was not proposed")
    requests = [replace(each, pattern=patterns.get(each.name, each.pattern)) for each in found]
    for request in requests:
        understand(request)
    return findings.survey, requests


def _confirm_proposal(yes: bool, replaces: bool) -> None:
    """Unseen, proposed fields may start a recipe. Replacing one could drop a field's checks."""
    if not yes and sys.stdin.isatty():
        question = "Replace the recipe's fields with these?" if replaces else "Teach these?"
        if not typer.confirm(question, default=not replaces):
            raise UserError("Nothing was saved")
    elif not yes and replaces:
        raise UserError("That recipe exists. Add --yes to replace its fields with these")


def _summary(result: "TeachResult") -> Table:
    from edge_app.teaching.report import describe_format, describe_link
    from edge_app.teaching.sensitivity import sensitivities

    table = Table(
        "Field", "Format", "Barcode", "Confidence", "Margin", "Contrast", "Sensitivity",
        box=None, padding=(0, 1, 0, 0),
        caption="The worst over all photos, and in brackets the limit that rejects. "
        "A sensitivity could be raised by the margin in its brackets before a photo is rejected",
    )  # fmt: skip
    keenness = sensitivities(result.taught.recipe, (trial.reading for trial in result.trials))
    for name, spec in result.taught.recipe.fields.items():
        seen = [t.reading.fields[name] for t in result.trials if name in t.reading.fields]
        nearness = (
            f"{min(getattr(field, measure) for field in seen):.2f} "
            f"({getattr(spec.limits, measure):.2f})"
            for measure in ("confidence", "margin", "contrast")
        )
        damage = f"{keenness[name].sensitivity} ({keenness[name].margin or 0:+})"
        table.add_row(name, describe_format(spec), describe_link(spec), *nearness, damage)
    for column in table.columns:
        column.overflow, column.no_wrap = "fold", column.header in ("Field", "Sensitivity")
    return table
