"""The line's own commands. Those of the quality procedures are in quality/commands.py."""

from edge_app.errors import UserError
from edge_app.settings.config import load_config
from edge_app.station import catalogs, clock, commands, jobs
from edge_app.station.command_context import CommandContext


def start_job(context: CommandContext, command: commands.StartJob) -> None:
    jobs.start_job(context.folder, context.records, command)


def end_job(context: CommandContext, command: commands.EndJob) -> None:
    jobs.end_job(context.records, command.who, command.why, command.job_id)


def reload_recipes(context: CommandContext, command: commands.ReloadRecipes) -> None:
    context.line.take_up_recipes(command.who, command.why, confirm=True)


def use_catalog(context: CommandContext, command: commands.UseCatalog) -> None:
    if command.edition is None and load_config(context.folder).catalog.source:
        raise UserError("The config names a catalog: clear catalog.source first")
    catalogs.use_catalog(context.folder, context.records, command)


def reset_stop(context: CommandContext, command: commands.ResetStop) -> None:
    context.line.reset_stop(command.who, command.why)


def acknowledge_alarm(context: CommandContext, command: commands.AcknowledgeAlarm) -> None:
    context.line.acknowledge(command.code, command.who, command.why)


def start_bypass(context: CommandContext, command: commands.StartBypass) -> None:
    context.line.start_bypass(command)


def end_bypass(context: CommandContext, command: commands.EndBypass) -> None:
    context.line.end_bypass(command.who, command.why)


def confirm_clock(context: CommandContext, command: commands.ConfirmClock) -> None:
    clock.confirm_clock(context.records, command.who, command.why)
    if context.running:
        context.running.trust_clock()
