"""The line's own commands. Those of the quality procedures are in quality/handlers.py."""

from functools import partial

from edge_app.errors import UserError
from edge_app.settings.config import load_config
from edge_app.station import catalogs, clock, commands, jobs
from edge_app.station.commands import Done, handles
from edge_app.station.desk import Desk


@handles(commands.StartJob)
def start_job(desk: Desk, command: commands.StartJob) -> Done:
    jobs.start_job(desk.folder, desk.records, command)
    return Done()


@handles(commands.EndJob)
def end_job(desk: Desk, command: commands.EndJob) -> Done:
    jobs.end_job(desk.records, command.who, command.why)
    return Done()


@handles(commands.ReloadRecipes)
def reload_recipes(desk: Desk, command: commands.ReloadRecipes) -> Done:
    desk.line.jobs.reload_recipes()
    versions = {label.recipe.name: label.recipe.version for label in desk.line.jobs.labels}
    desk.records.audit(command.who, "recipes_reloaded", new=versions, why=command.why)
    return Done()


@handles(commands.UseCatalog)
def use_catalog(desk: Desk, command: commands.UseCatalog) -> Done:
    if command.edition is None and load_config(desk.folder).catalog.source:
        raise UserError("The config names a catalog: clear catalog.source first")
    catalogs.use_catalog(desk.folder, desk.records, command.edition, command.who, command.why)
    return Done()


@handles(commands.ResetStop)
def reset_stop(desk: Desk, command: commands.ResetStop) -> Done:
    if desk.line.plc is None:
        raise UserError("The line is not stopped")
    desk.line.plc.reset_stop(command.who, command.why)
    desk.line.alarms.acknowledge("stop")
    return Done()


@handles(commands.AcknowledgeAlarm)
def acknowledge_alarm(desk: Desk, command: commands.AcknowledgeAlarm) -> Done:
    desk.line.alarms.acknowledge(command.code)
    # By way of the backlog, so that a full disk's alarm can be acknowledged too.
    audit = partial(desk.records.audit, command.who, "alarm_acknowledged", command.code)
    desk.line.recorder.add(partial(audit, why=command.why))
    return Done()


@handles(commands.SetTestMode)
def set_test_mode(desk: Desk, command: commands.SetTestMode) -> Done:
    switch = desk.line.modes.start_test if command.on else desk.line.modes.end_test
    switch(command.who, command.why)
    return Done()


@handles(commands.StartBypass)
def start_bypass(desk: Desk, command: commands.StartBypass) -> Done:
    desk.line.modes.start_bypass(command, desk.line.bypass_key_is_on)
    return Done()


@handles(commands.EndBypass)
def end_bypass(desk: Desk, command: commands.EndBypass) -> Done:
    desk.line.modes.end_bypass(command.who, command.why)
    return Done()


@handles(commands.ConfirmClock)
def confirm_clock(desk: Desk, command: commands.ConfirmClock) -> Done:
    clock.confirm_clock(desk.records, command.who, command.why)
    if desk.running:
        desk.running.trust_clock()
    return Done()
