"""Checking a station part by part, without changing it."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from edge_app.cameras.open import check_sources
from edge_app.catalog.gaps import described, gaps_in
from edge_app.catalog.shelf import Shelf
from edge_app.engines import cores
from edge_app.engines.choice import EngineChoice
from edge_app.engines.engine_files import lost_gpu
from edge_app.engines.weights import Weights, find_weights, with_own
from edge_app.errors import UserError
from edge_app.label.recipe import Recipe
from edge_app.label.rules import ScaleRule, element_named
from edge_app.maintenance.doctor_devices import (
    CAMERA_REMEDY,
    PLC_REMEDY,
    check_camera,
    check_in_use,
    check_plc,
    with_delay,
)
from edge_app.maintenance.doctor_findings import Finding, failed, ok, skipped, warning
from edge_app.records import database, opening
from edge_app.records.reader import Reader
from edge_app.records.retention import RESERVE_BYTES, limit_bytes
from edge_app.settings.config import CONFIG_NAME, Config, load_config
from edge_app.settings.lens import load_lenses
from edge_app.settings.plc_config import PlcConfig
from edge_app.settings.recipes import peek_recipe, recipe_names
from edge_app.settings.records_config import ExportConfig
from edge_app.station.channel import NotRunning, send
from edge_app.station.clock import resume_clock
from edge_app.station.commands import GetStatus
from edge_app.station.jobs import line_job
from edge_app.station.status import Status

_ROOMY_GB = 5
# A verdict waits for its commit, so a slower disk eats the deadline.
_SLOW_COMMIT_MS = 100
_GPU_REMEDY = "Check the GPU's driver, and run `labelgate engines build`."
_CATALOG_REMEDY = "Correct the table or the config, and run `labelgate catalog load`."

Findings = Iterator[tuple[str, Finding]]


def examine(
    station: Path, models: Path | None, only_software: bool = False, may_build: bool = False
) -> Findings:
    """Each part's name and finding, as soon as it is known. No failure hides another."""
    config = None
    try:
        config = load_config(station, required=True)
        load_lenses(station, config.cameras)
        check_sources(config.all_cameras)
        yield "config", ok(str(station / CONFIG_NAME))
    except UserError as error:
        yield "config", failed(error, "Correct or create the file; its comments explain each key.")
    settings = config or Config()
    yield "recipes", check_recipes(station, settings)
    yield "catalog", check_catalog(station, settings)
    choice = replace(settings.engine_choice(station), may_build=may_build)
    yield from _check_models(models or settings.models, settings.threads, choice)
    if only_software:
        yield "records", check_records(station)
        return
    status = None
    try:
        with suppress(NotRunning):
            status = send(station, GetStatus())
    except UserError as error:
        yield "station", failed(error, "Run the doctor as the station's user, or restart it.")
        config = None  # It may still hold the devices.
    yield from _check_devices(station, config, status)
    yield "records", check_records(station)
    yield "disk", check_disk(station)
    yield "export", check_export(station, settings.export)
    yield "clock", check_clock(station, status)


@contextmanager
def _records(station: Path) -> Iterator[Reader | None]:
    """None for records of an earlier release too: opening them would migrate them."""
    with ExitStack() as opened:
        reader = None
        with suppress(UserError):  # check_records tells of it.
            if database.examine(station / database.FILE_NAME) == database.REVISIONS[-1]:
                reader = opened.enter_context(Reader(station))
        yield reader


def check_recipes(station: Path, config: Config) -> Finding:
    try:
        recipes = [peek_recipe(station, name) for name in recipe_names(station)]
    except UserError as error:
        return failed(error, "Correct the recipe, or teach the label again.")
    for number, job in config.jobs.items():
        try:
            line_job(recipes, job.job, config)
        except UserError as error:
            return failed(f"jobs.{number}: {error}", "Correct that job in the config.")
    if not recipes:
        return warning("No label has been taught", "Teach one, by touch or with `labelgate teach`.")
    if old := ", ".join(each.name for each in recipes if each.awaits_upgrade):
        detail = f"These recipes of 0.1.0 pass nothing: {old}"
        return failed(
            UserError(detail), "Run `labelgate recipes upgrade` to check the whole label."
        )
    return check_plc_data(recipes, config.plc) or ok(", ".join(each.name for each in recipes))


def check_plc_data(recipes: list[Recipe], plc: PlcConfig) -> Finding | None:
    fields = {name for recipe in recipes for name in recipe.fields}
    for name in (*plc.expected, *plc.read_back):
        if name not in fields and not element_named(name):
            remedy = "Correct plc.expected or plc.read_back. A GS1 element is written as (01)."
            return warning(f"No recipe has the field {name}", remedy)
    for recipe in () if plc.weights else recipes:
        if any(isinstance(rule, ScaleRule) for rule in recipe.rules):
            detail = f"{recipe.name} has a scale rule, so every carton with no weight is rejected"
            return warning(detail, "Set plc.weights, and have the PLC give each weight.")
    return None


def check_catalog(station: Path, config: Config) -> Finding:
    try:
        recipes = [peek_recipe(station, name) for name in recipe_names(station)]
    except UserError:
        return skipped("Fix the recipes first")
    refusals: list[str] = []
    with _records(station) as reader:
        recorded = reader.catalog_in_force() if reader else None
    try:
        index = Shelf(station, config.catalog, recipes, recorded).current(refusals.append)
    except UserError as error:
        return failed(error, _CATALOG_REMEDY)
    if index is None:
        return ok("None is loaded")
    if refusals:
        return warning(refusals[0], _CATALOG_REMEDY)
    if untied := index.tying.untied_recipes():
        detail = f"No column fits {', '.join(untied)}, so those labels are rejected"
        return warning(detail, "Tie a column with `labelgate catalog load --column`.")
    if gaps := gaps_in(index.table, index.tying):
        detail = ". ".join(described(gaps, index.table, index.tying))
        return warning(detail, "Tie or fill a column, or have each job give that text.")
    tied = ", ".join(dict.fromkeys(tie.column for tie in index.tying.all)) or "no column"
    return ok(f"{index.table.name}: {len(index.table):,} rows; {tied} tied")


def _check_models(folder: Path | None, threads: int, choice: EngineChoice) -> Findings:
    try:
        weights = with_own(find_weights(folder, announce=lambda _: None), choice.station)
    except UserError as error:
        yield "models", failed(error, "Name the folder with --models, or `models` in the config.")
        yield "engine", skipped("There are no models to run")
        return
    yield "models", ok(f"{weights.detector} and {weights.recognizer}")
    yield "engine", check_engine(weights, threads, choice)


def check_engine(weights: Weights, threads: int, choice: EngineChoice) -> Finding:
    notes: list[str] = []
    try:
        cores.check_cores()
        from edge_app.reader.models import load_models

        models = load_models(weights, threads, notes.append, choice)
    except cores.CoresOffline as error:
        return failed(error.cause, cores.REMEDY)
    except UserError as error:
        if choice.gpu_backends and choice.backend != "auto":
            return failed(error, f"{_GPU_REMEDY} Or set `backend: auto` in the config.")
        return failed(error, "Fetch the weights again; if that does not help, reinstall Labelgate.")
    working = f"{models.backend}, reads the self-test picture"
    lost = lost_gpu(choice, models.passed_over)
    troubles = [lost] if lost else models.passed_over
    detail = "\n".join(dict.fromkeys([working, *notes, *troubles]))
    return warning(detail, _GPU_REMEDY) if troubles else ok(detail)


def _check_devices(station: Path, config: Config | None, status: Status | None) -> Findings:
    if status is not None:
        for name, health in status.cameras.items() or [("", status.camera)]:
            in_use = check_in_use(status, "camera", health, CAMERA_REMEDY)
            own = config.all_cameras.get(name or None) if config else None
            yield f"camera {name}".strip(), with_delay(in_use, own) if own else in_use
        yield "plc", check_in_use(status, "plc", status.plc, PLC_REMEDY)
    elif config is None:
        for part in ("camera", "plc"):
            yield part, skipped("Fix the failure above first")
    else:
        for view, camera in config.all_cameras.items():
            yield f"camera {view or ''}".strip(), with_delay(check_camera(camera, station), camera)
        yield "plc", check_plc(config.plc)


def check_records(station: Path) -> Finding:
    try:
        revision = database.examine(station / database.FILE_NAME)
        opening.require_no_loss(station / database.FILE_NAME, revision)
    except UserError as error:
        return failed(error, "Keep a copy of the file before you change anything.")
    return ok("The database opens" if revision else "There are none yet")


def check_disk(station: Path) -> Finding:
    try:
        total, _, free = shutil.disk_usage(station)
        with tempfile.TemporaryFile(dir=station, buffering=0) as file:
            started = time.monotonic()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            commit_ms = (time.monotonic() - started) * 1000
    except OSError as error:
        remedy = "Check --station, the folder's owner and the free space."
        return failed(f"{station} cannot be written: {error.strerror}", remedy)
    detail = f"{free / 2**30:.1f} GB free; a safe write takes {commit_ms:.0f} ms"
    if free <= RESERVE_BYTES:
        return failed(detail, "Make room: pictures are no longer saved, and records are next.")
    if free < limit_bytes(_ROOMY_GB, total):
        return warning(detail, "Make room, or move the station to a larger disk.")
    if commit_ms > _SLOW_COMMIT_MS:
        return warning(detail, "Move the station to an SSD: every verdict waits for this write.")
    return ok(detail)


def check_export(station: Path, config: ExportConfig) -> Finding:
    """A wrong folder would otherwise show only in the night."""
    folder = config.target(station)
    if not config.nightly:
        return warning("The nightly export is off", "No picture is purged until it is exported.")
    if not folder.resolve().is_relative_to(station.resolve()):
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            remedy = "Mount or create it, or correct export.folder."
            return failed(f"{folder} cannot be written: {error.strerror}", remedy)
    return ok(f"At {config.at:%H:%M}, to {folder}")


def check_clock(station: Path, status: Status | None) -> Finding:
    with _records(station) as reader:
        is_trusted = resume_clock(reader).is_trusted
    has_alarm = status and any(alarm.code == "clock" and alarm.active for alarm in status.alarms)
    detail = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %Z (UTC%z)}"
    if has_alarm or not is_trusted:
        return failed(
            f"{detail}: it has jumped, or lies in the past, so rules about today reject",
            "Set the clock, then run `labelgate line confirm-clock` while the station runs.",
        )
    return ok(detail)
