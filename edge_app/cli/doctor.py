"""labelgate doctor"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table
from rich.text import Text

from edge_app.cli.common import JsonOption, ModelsOption, StationOption, console, printable

if TYPE_CHECKING:
    from edge_app.maintenance.doctor_findings import Finding


_STYLES = {"ok": "green", "warning": "bold yellow", "failed": "bold red", "skipped": "dim"}


def doctor(
    software: Annotated[
        bool, typer.Option("--software", help="Only config, recipes, catalog, models and records.")
    ] = False,
    build_engines: Annotated[
        bool, typer.Option("--build-engines", help="Compile the GPU engines that are missing.")
    ] = False,
    as_json: JsonOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Check config, models, camera, PLC link, disk and clock. Exits 1 if any check fails."""
    from edge_app.maintenance.doctor import examine

    checks = []
    for name, finding in examine(station, models, software, build_engines):
        checks.append({"name": name} | finding.model_dump())
        if not as_json:
            _show(name, finding)
    is_well = all(check["result"] != "failed" for check in checks)
    if as_json:
        print(json.dumps({"ok": is_well, "checks": checks}))
    raise typer.Exit(0 if is_well else 1)


def _show(name: str, finding: "Finding") -> None:
    row = Table.grid(Column(width=9), Column(width=9), Column(overflow="fold"))
    text = Text("\n".join(map(printable, finding.detail.split("\n"))))
    if finding.remedy:
        text.append(f"\n{printable(finding.remedy)}", "bold")
    row.add_row(Text(finding.result, _STYLES[finding.result]), name, text)
    console.print(row)
