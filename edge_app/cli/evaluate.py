"""labelgate evaluate"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table

from edge_app.cli.common import (
    JsonOption,
    ModelsOption,
    ReadingOption,
    RecipeOption,
    StationOption,
    console,
    messages,
    parse_pairs,
    printable,
    say,
    station_models,
    tracked,
)

if TYPE_CHECKING:
    from edge_app.evaluation.baselines import Baselines
    from edge_app.evaluation.branches import Comparison, Row
    from edge_app.evaluation.report import Report, Share
    from edge_app.naming.naming import Namer

RenameOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=FIELD", help="Use the dataset's NAME as this field."),
]


def evaluate(
    folder: Annotated[Path, typer.Argument(help="Images and their truth.jsonl.")],
    recipe: RecipeOption = None,
    reading: ReadingOption = None,
    sheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Where to write the page of failures.",
            show_default="STATION/evaluations/FOLDER.html",
        ),
    ] = None,
    rename: RenameOption = None,
    as_json: JsonOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Measure accuracy, false rejects and escapes on images with known values."""
    from edge_app.evaluation.branches import MATRIX
    from edge_app.evaluation.dataset import load_dataset, renamed
    from edge_app.evaluation.report import summarise
    from edge_app.evaluation.sheet import failure_sheet
    from edge_app.evaluation.trial import try_dataset
    from edge_app.inspector import Inspector
    from edge_app.settings.config import load_config
    from edge_app.settings.recipes import load_for_job

    config = load_config(station)
    rows = renamed(load_dataset(folder), parse_pairs("--rename", rename))
    labels = load_for_job(station, recipe)
    if not labels:
        messages.print(f"No label has been taught in {station.resolve()}, so none can pass.")
    loaded = station_models(station, models)
    depth = reading or config.reading
    inspector = Inspector(labels, loaded, depth, None, station)
    namer = inspector.namer if depth == "full" or not labels else None
    baselines = _baselines(station, namer) if namer else None
    trial = try_dataset(folder, rows, inspector, namer, baselines, recipe)
    cartons = list(tracked(trial, "Evaluating", len(rows)))
    report = summarise(cartons, namer.tagger.spec.fields if namer else None)
    if report.naming and not labels:
        # With no recipe a field can be named that is not there, which this counts too.
        f1 = report.naming.branches[MATRIX].micro_f1
        report = report.model_copy(update={"micro_f1": f1})
    path = sheet or station / "evaluations" / f"{folder.resolve().name}.html"
    written = _write_sheet(path, failure_sheet(folder, report.failures, cartons))
    if as_json:
        print(json.dumps(report.model_dump(mode="json") | {"sheet": written}))
    else:
        _show(report, written)


def _baselines(station: Path, namer: "Namer") -> "Baselines | None":
    from edge_app.evaluation.baselines import BASELINES_NAME, Baselines
    from edge_app.naming.naming import fitted_file, load_fitted

    baselines = load_fitted(fitted_file(station, BASELINES_NAME), Baselines)
    if baselines.classes == namer.tagger.spec.classes:
        return baselines
    messages.print("The fusers were fitted for another tagger; see `labelgate calibrate fusion`.")
    return None


def _write_sheet(path: Path, page: str) -> str | None:
    """The figures took long to get, so a sheet that cannot be written does not cost them."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        messages.print(f"{path} cannot be written: {error.strerror}. Choose another with --sheet.")
        return None
    return str(path)


def _table(title: str, *headings: str) -> Table:
    return Table(title, *(Column(text, justify="right") for text in headings), box=None)


def _add(table: Table, name: str, share: "Share") -> None:
    if share.rate is not None and share.interval is not None:
        bounds = "{:.1%} to {:.1%}".format(*share.interval)
        table.add_row(printable(name), f"{share.count} of {share.of}", f"{share.rate:.1%}", bounds)


def _values_table(report: "Report") -> Table:
    table = _table("Values", "Exact", "Rate", "95% interval")
    for name, share in report.fields.items():
        _add(table, f"  {name}", share)
    _add(table, "All fields", report.exact)
    if f1 := report.micro_f1:
        table.add_row("Micro-F1", "", f"{f1.value:.3f}", "{:.3f} to {:.3f}".format(*f1.interval))
    return table


def _cartons_table(report: "Report") -> Table:
    table = _table("Cartons", "Count", "Rate", "95% interval")
    _add(table, "Good, and identified", report.identified)
    _add(table, "Good, and passed", report.passed)
    _add(table, "Passed with a wrong value", report.passed_wrong)
    _add(table, "False rejects", report.false_rejects)
    for code, count in report.false_rejects_by_code.items():
        table.add_row(f"  {code}", str(count))
    _add(table, "Escapes", report.escapes)
    for defect, share in report.escapes_by_defect.items():
        _add(table, f"  {defect}", share)
    _add(table, "Not taught, and passed", report.untaught_passed)
    return table


def _times_table(report: "Report") -> Table:
    table = _table("Stage", "Frames", "p50 ms", "p99 ms", "Max ms")
    for stage, time in report.timings_ms.items():
        table.add_row(stage, str(time.frames), *map(str, (time.p50, time.p99, time.max)))
    return table


def _methods_table(title: str, rows: dict[str, "Row"]) -> Table:
    table = _table(title, "Micro-F1", "95%", "Numeric exact", "95%")
    for method, row in rows.items():
        cells = []
        for score in (row.micro_f1, row.numeric_exact):
            bounds = "{:.1f}-{:.1f}".format(*(100 * end for end in score.interval)) if score else ""
            cells += [f"{100 * score.value:.2f}" if score else "", bounds]
        table.add_row(method, *cells)
    return table


def _naming_tables(naming: "Comparison | None") -> list[Table]:
    from edge_app.evaluation.branches import MATRIX

    if not (naming and naming.fields):
        return []
    confusions = Table("Top confusions: true", "named", Column("Count", justify="right"), box=None)
    for each in naming.confusions:
        confusions.add_row(printable(each.true), printable(each.named), str(each.count))
    fusers = naming.fusers and naming.fusers | {"decision matrix": naming.branches[MATRIX]}
    return [
        _methods_table("With no recipe", naming.branches),
        _methods_table("Fusers", fusers),
        confusions,
    ]


def _show(report: "Report", sheet: str | None) -> None:
    values, naming = _values_table(report), _naming_tables(report.naming)
    for table in (values, *naming, _cartons_table(report), _times_table(report)):
        if table.row_count:
            console.print(table, "")
    marginal, notes = report.marginal, []
    if marginal.exact or marginal.refused or marginal.passed_wrong:
        notes.append(
            f"Marginal values, counted apart: {marginal.exact} exact, {marginal.refused} refused, "
            f"{marginal.passed_wrong} passed wrong."
        )
    if report.unscored_fields:
        notes.append(f"In no recipe, and not scored: {', '.join(report.unscored_fields)}.")
    if report.naming and not report.naming.fields:
        notes.append("The tagger knows none of the dataset's field names; see --rename.")
    where = f": see {sheet}" if sheet and report.failures else "."
    notes.append(f"{len(report.failures)} of {report.images} images failed{where}")
    say(*notes)
