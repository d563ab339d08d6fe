"""The labelgate command.

Command modules import what they need inside the command, so that a worker process, which imports
this file again when it is spawned, does not pay for the rest.
"""

from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

from edge_app.cli import (
    archive,
    bench,
    calibrate,
    candidates,
    catalog,
    crops,
    demo,
    doctor,
    engines,
    evaluate,
    inspect,
    job,
    plant,
    recipes,
    records,
    run,
    samples,
    simulate,
    teach,
    trace,
    train,
    users,
)
from edge_app.cli.common import messages
from edge_app.errors import Refusal, UserError

SECTIONS: dict[str, list[typer.Typer | Callable[..., None]]] = {
    "Start here": [demo.demo, samples.samples, teach.teach, inspect.inspect],
    "Operators: run the line": [run.run, job.job, job.line],
    "Quality staff: recipes and records": [
        *(recipes.commands, catalog.catalog, crops.review, trace.trace, archive.hold),
        *(records.export, records.verify, plant.plant),
    ],
    "Controls engineers: install and maintain": [
        *(doctor.doctor, simulate.simulate_plc, calibrate.commands, users.users, users.tokens),
        *(archive.backup, archive.restore, trace.forward, engines.commands, bench.bench),
    ],
    "Vision engineers: measure and improve": [
        *(evaluate.evaluate, crops.crops, train.commands, candidates.commands),
    ],
}
"""Every command and group, as --help lists them, by who uses them."""


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Turn a wrong call or config into one message and exit status 2, and a refusal into 1."""
        try:
            return super().invoke(ctx)
        except UserError as error:
            messages.print(f"Error: {error}", style="red")
            raise typer.Exit(1 if isinstance(error, Refusal) else 2) from None


app = typer.Typer(
    cls=_Commands,
    help="Inspect carton labels: read, verify, record, and send the result to the PLC.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for title, members in SECTIONS.items():
    for member in members:
        if isinstance(member, typer.Typer):
            app.add_typer(member, rich_help_panel=title)
        else:
            # In a group with no name, as Typer would list a bare command before all groups.
            unnamed = typer.Typer()
            unnamed.command(rich_help_panel=title)(member)
            app.add_typer(unnamed)
