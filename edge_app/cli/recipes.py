"""labelgate recipes"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from edge_app.cli.approval import (
    YesOption,
    approve,
    approve_edits,
    proving,
    show_changes,
    show_proof,
)
from edge_app.cli.archive import WhyOption, given_reason
from edge_app.cli.common import (
    JsonOption,
    ModelsOption,
    StationOption,
    console,
    group,
    load_photo,
    messages,
    printable,
    say,
    station_models,
    who,
)
from edge_app.cli.teach import save_and_show
from edge_app.errors import UserError, writing

if TYPE_CHECKING:
    from edge_app.label.base import Image

commands = group("recipes", "List, prove, compare, approve, roll back, retire and share recipes.")

_MOST_PASSES = 24
_PARTS = {
    "field": "Fields",
    "word": "Fixed words",
    "mark": "Marks",
    "bare": "Bare areas",
    "barcode": "Barcodes' text",
    "variable": "Blots on variable print",
}


NameArgument = Annotated[str, typer.Argument(help="As `recipes list` shows it.")]


@commands.command("list")
def list_recipes(station: StationOption = Path()) -> None:
    """Show each recipe with its version in service."""
    from edge_app.approval.recipe_history import standings
    from edge_app.learning.stored import records_of

    with records_of(station) as reader:
        listed = standings(station, reader)
    for each in listed:
        fields = ", ".join(each.fields) or "no fields"
        version = f"version {each.version}" if each.version else "not loaded yet"
        state = each.problem or ("Its file has an edit that is not approved" * each.is_edited)
        say(f"{each.name}: {version}; {fields}" + f". {state}" * bool(state))
    if not listed:
        console.print("No label has been taught")


@commands.command()
def show(name: NameArgument, station: StationOption = Path()) -> None:
    """Show every part of the label by kind, the rules, and the versions."""
    from edge_app.approval.recipe_history import good_readings, versions
    from edge_app.learning.stored import records_of
    from edge_app.settings.recipes import peek_recipe
    from edge_app.teaching.changes import describe_item
    from edge_app.teaching.report import describe_format, describe_link, describe_parts
    from edge_app.teaching.sensitivity import sensitivities

    with records_of(station) as reader:
        recipe, history = peek_recipe(station, name), versions(station, name, reader)
        keenness = sensitivities(recipe, good_readings(station, name, reader))
    table = Table("Field", "Format", "Barcode", "Sensitivity", "Margin", box=None)
    for field, spec in recipe.fields.items():
        margin = "" if keenness[field].margin is None else str(keenness[field].margin)
        texts = (field, describe_format(spec), describe_link(spec))
        table.add_row(*map(printable, texts), str(keenness[field].sensitivity), margin)
    for column in table.columns:
        column.overflow = "fold"
    lines = [f"Barcode: {key}, {spec.symbology}" for key, spec in recipe.barcodes.items()]
    lines += describe_parts(recipe)
    if not recipe.code:
        lines.append(
            "It passes nothing until it is upgraded"
            if recipe.awaits_upgrade
            else "All else is fixed"
        )
    lines += [f"Rule: {describe_item(each)}" for each in (*recipe.rules, *recipe.serials)]
    for each in history:
        facts = (
            f"{each.time:%Y-%m-%d %H:%M}",
            each.who,
            each.why,
            "in service" * each.is_in_service,
        )
        lines.append(f"Version {each.version}: {', '.join(filter(None, facts))}")
    if recipe.fields:
        console.print(table)
    say(*lines)


@commands.command()
def prove(
    name: NameArgument,
    rounds: Annotated[
        int, typer.Option(min=1, max=100, help="Each takes the next good photo, and other defects.")
    ] = 3,
    as_json: JsonOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Spoil the recipe's own good photos, and show what it catches and what it would miss."""
    from edge_app.approval import pictures
    from edge_app.approval import proof as proofs
    from edge_app.approval.cases import good_photos, kept_cases
    from edge_app.approval.page import proof_page
    from edge_app.approval.replay import inspections
    from edge_app.inspector import Inspector
    from edge_app.settings.recipes import peek_label, recipe_file
    from edge_app.teaching.report import describe_parts

    with proving() as progress:
        label = peek_label(station, name)
        if label.recipe.awaits_upgrade:
            raise UserError(f"First run: labelgate recipes upgrade {name}")
        loaded = station_models(station, models)
        proof = proofs.prove((label, loaded), None, good_photos(station, label), rounds, progress)
        inspector, page = (
            Inspector([label], loaded),
            recipe_file(station, name).with_name("proof.html"),
        )
        wrong = [
            case.name
            for case in kept_cases(station, name)
            if (inspections(inspector, case)[0].verdict == "pass") != (case.standing == "sound")
        ]
        missing = pictures.missing(station, name)
        with writing(page):
            page.write_text(proof_page(f"What {name} would miss", proof), "utf-8", "replace")
    parts = {part: [count - proof.missed[part], count] for part, count in proof.tried.items()}
    if as_json:
        misses = [{"kind": m.kind, "part": m.part, "place": m.place} for m in proof.misses]
        tried, caught = proof.tried.total(), proof.tried.total() - proof.missed.total()
        found = {"tried": tried, "caught": caught, "parts": parts, "misses": misses}
        of_pictures = {"wrong_verdicts": wrong, "missing_pictures": missing}
        print(json.dumps(found | of_pictures | {"page": str(page)}))
    else:
        show_proof(proof, most=None)
        lines = [f"{_PARTS[part]}: {caught} of {tried}" for part, (caught, tried) in parts.items()]
        lines += [*describe_parts(label.recipe), *(f"The wrong verdict: {each}" for each in wrong)]
        say(*lines, *pictures.warnings_of(missing), f"A picture of each miss: {page}")
    raise typer.Exit(0 if proof.tried else 1)


@commands.command()
def keep(
    name: NameArgument,
    photos: Annotated[list[Path], typer.Argument(help="Pictures of its label.")],
    is_good: Annotated[bool, typer.Option("--good/--bad", help="Whether they must pass.")],
    station: StationOption = Path(),
) -> None:
    """Give a recipe pictures that every change is replayed on. It learns nothing from them."""
    from edge_app.approval import pictures
    from edge_app.settings.recipes import peek_recipe

    peek_recipe(station, name)
    for jpeg in [pictures.as_kept(load_photo(path)) for path in photos]:
        pictures.keep(station, name, "good" if is_good else "bad", jpeg)
    console.print(f"{name} keeps them")


@commands.command()
def diff(
    name: NameArgument,
    first: Annotated[int | None, typer.Argument(metavar="[A]", show_default=False)] = None,
    second: Annotated[int | None, typer.Argument(metavar="[B]", show_default=False)] = None,
    station: StationOption = Path(),
) -> None:
    """Show what differs from version A to B. By default: an unapproved edit, or the last change."""
    from edge_app.approval.into_service import in_service, unapproved_edit
    from edge_app.learning.stored import records_of
    from edge_app.settings.recipes import kept_versions, load_version, peek_label
    from edge_app.teaching.changes import changes

    with records_of(station) as reader:
        new = peek_label(station, name) if second is None else load_version(station, name, second)
        target = "its file" if second is None else f"version {second}"
        if first is None and (current := in_service(station, name, reader)):
            first = current.recipe.version
            if not unapproved_edit(station, name, reader):
                new, target = current, f"version {first}"
                first = max((n for n in kept_versions(station, name) if n < first), default=None)
        old = None if first is None else load_version(station, name, first)
        found = changes(old, new)
    console.print(f"{name}, from {f'version {first}' if old else 'nothing'} to {target}")
    show_changes(found)


@commands.command()
def rollback(
    name: NameArgument,
    version: Annotated[int, typer.Argument(help="As `recipes show` lists it.")],
    why: WhyOption,
    yes: YesOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Put an earlier version back into service, under a new version number."""
    from edge_app.settings.recipes import load_version

    reason, label = given_reason(why), load_version(station, name, version)
    loaded = station_models(station, models)
    saved = approve(station, label, "restored", loaded, reason, yes)
    console.print(f"Version {version} of {name} is back in service as version {saved}")


@commands.command()
def retire(name: NameArgument, why: WhyOption, station: StationOption = Path()) -> None:
    """Take a recipe out of service. Its versions and records stay."""
    from edge_app.approval.commands import RetireRecipe
    from edge_app.maintenance.control import submit
    from edge_app.teaching.request import check_name

    check_name("recipe", name)
    submit(station, RetireRecipe(who=who(), why=given_reason(why), name=name))
    say(f"{name} is retired. `labelgate recipes rollback` brings a version of it back")


@commands.command("approve")
def approve_file(
    name: NameArgument,
    why: WhyOption,
    yes: YesOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Test an edited recipe.yaml on stored cartons, and put it into service."""
    if not approve_edits(station, [name], models, given_reason(why), yes):
        console.print("Its file has no edit that awaits approval")


@commands.command()
def widen(
    name: NameArgument,
    why: WhyOption = "",
    yes: YesOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Widen the tolerances to accept the false rejects that a reviewer has found."""
    from edge_app.approval.recipe_history import overturned_rejects
    from edge_app.learning.stored import records_of
    from edge_app.settings.recipes import peek_label
    from edge_app.teaching.teach import add_photos

    label = peek_label(station, name)
    with records_of(station) as reader:
        cartons = overturned_rejects(station, name, reader) if reader else []
    frames = {f"Record {each.name}": each.frame() for each in cartons}
    photos = {key: frame for key, frame in frames.items() if frame is not None}
    if not photos:
        raise UserError(f"No reject of {name} with a picture was overturned as right")
    loaded = station_models(station, models)
    with messages.status("Learning from the overturned rejects"):
        result = add_photos(label, photos, loaded)
    save_and_show(station, result, "widened", loaded, why, yes)


@commands.command()
def upgrade(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all that need it.")] = None,
    yes: YesOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Upgrade recipes of an earlier release. Those of 0.1.0 pass nothing until then."""
    from edge_app.settings.recipes import load_recipes, recipe_names
    from edge_app.teaching.upgrade import upgraded, with_what_often_varies

    labels = [load_recipes(station, name)[0] for name in names or recipe_names(station)]
    loaded, count = station_models(station, models), 0
    for label in labels:
        name = label.recipe.name
        with messages.status(f"Upgrading {name}"):
            passes = _stored_passes(station, name) if label.recipe.awaits_upgrade else {}
            plain = upgraded(label, loaded)
            result = with_what_often_varies(plain, passes, loaded)
        if result.taught.recipe != label.recipe:
            count += 1
            save_and_show(station, result, "edited", loaded, "Upgraded", yes, plain)
        if label.recipe.awaits_upgrade:
            say(
                f"It was tried on {len(passes)} stored passes. If good labels are rejected, "
                f"show it some: labelgate teach {name} PHOTO... --add"
            )
    if not count:
        console.print("No recipe needs it.")


def _stored_passes(station: Path, name: str) -> dict[str, "Image"]:
    """Spread over all that are kept, as one batch shows little of what varies."""
    from edge_app.learning.stored import cartons_of, records_of

    with records_of(station) as reader:
        passes = cartons_of(station, reader, name, "pass", 200 * _MOST_PASSES) if reader else []
    frames = ((each.name, each.frame()) for each in passes[:: 1 + len(passes) // _MOST_PASSES])
    return {f"Record {number}": frame for number, frame in frames if frame is not None}
