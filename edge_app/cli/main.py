"""The labelgate command.

Command modules import what they need inside the command, so that a worker process, which imports
this file again when it is spawned, does not pay for the rest.
"""

from typing import Any

import typer
from typer.core import TyperGroup

from edge_app.cli import (
    archive,
    bench,
    calibrate_delay,
    calibrate_fusion,
    calibrate_lens,
    candidates,
    catalog,
    crops,
    demo,
    doctor,
    engines,
    evaluate,
    inspect,
    job,
    recipes,
    records,
    run,
    samples,
    simulate,
    teach,
    trace,
    train_identify,
    train_match,
    train_recognizer,
    train_text,
    train_unwarp,
    users,
)
from edge_app.cli.common import messages
from edge_app.errors import Refusal, UserError

SECTIONS = {
    "Start here": ("demo", "samples", "teach", "inspect"),
    "Operators: run the line": ("run", "job", "line"),
    "Quality staff: recipes and records": (
        *("recipes", "catalog", "review", "trace", "hold", "export", "verify"),
    ),
    "Controls engineers: install and maintain": (
        *("doctor", "simulate-plc", "calibrate", "users", "backup", "restore", "forward"),
        *("engines", "bench"),
    ),
    "Vision engineers: measure and improve": ("evaluate", "crops", "train", "candidates"),
}
"""The commands as --help lists them, by who uses them."""


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Turn a wrong call or config into one message and exit status 2, and a refusal into 1."""
        try:
            return super().invoke(ctx)
        except UserError as error:
            messages.print(f"Error: {error}", style="red")
            raise typer.Exit(1 if isinstance(error, Refusal) else 2) from None

    def list_commands(self, ctx: Any) -> list[str]:
        order = [name for names in SECTIONS.values() for name in names]
        return [name for name in dict.fromkeys([*order, *self.commands]) if name in self.commands]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        command: Any = super().get_command(ctx, cmd_name)
        if command:
            command.rich_help_panel = next(
                (title for title, names in SECTIONS.items() if cmd_name in names), None
            )
        return command


app = typer.Typer(
    cls=_Commands,
    help="Inspect carton labels: read, verify, record, and send the result to the PLC.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    *(demo, samples, teach, inspect, run, job, catalog, evaluate),
    *(crops, records, trace, archive, users, doctor, bench, simulate),
):
    app.add_typer(module.commands)
app.add_typer(recipes.commands, name="recipes")
app.add_typer(candidates.commands, name="candidates")
app.add_typer(engines.commands, name="engines")

for name, summary, modules in (
    (
        "calibrate",
        "Calibrate the camera's lens or delay, or the decision matrix.",
        (calibrate_lens, calibrate_delay, calibrate_fusion),
    ),
    (
        "train",
        "Train a neural network. Needs PyTorch.",
        (train_recognizer, train_text, train_match, train_identify, train_unwarp),
    ),
):
    group = typer.Typer(help=summary, no_args_is_help=True)
    for module in modules:
        group.add_typer(module.commands)
    app.add_typer(group, name=name)
