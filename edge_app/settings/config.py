"""A station's conveyor_config.yaml. The packaged copy explains each key."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidatorFunctionWrapHandler, field_validator, model_validator

from edge_app.engines.choice import Backend, EngineChoice, Precision
from edge_app.errors import UserError
from edge_app.label.base import Frozen, Name, View, unless
from edge_app.label.job import MOST_VIEWS, Job
from edge_app.label.reading import Depth
from edge_app.packaged import DEFAULT_CONFIG
from edge_app.settings.camera_config import CameraConfig
from edge_app.settings.catalog_config import CatalogConfig
from edge_app.settings.plant_config import MqttConfig, PlantDatabaseConfig
from edge_app.settings.plc_config import PlcConfig
from edge_app.settings.records_config import ExportConfig, PicturesConfig
from edge_app.settings.screen_config import ScreenConfig
from edge_app.settings.yaml_file import load_yaml, write_atomically

CONFIG_NAME = "conveyor_config.yaml"
# One reading keeps only so many cores busy, and each reader holds its own models in memory.
_CORES_A_READER, _MOST_READERS = 3, 4


class LineConfig(Frozen):
    deadline_ms: int = Field(default=500, ge=50, le=600_000)
    picture_window_ms: int = Field(default=200, ge=10, le=60_000)
    plc_scan_ms: int = Field(default=50, ge=1, le=1000)
    queue_size: int = Field(default=4, ge=1, le=32)
    hang_timeout_s: float = Field(default=4, ge=1, le=600)
    stop_after_rejects: int | None = Field(default=5, ge=1, le=32767)
    confirm_rejects_s: float | None = Field(default=30, gt=0, le=3600)
    max_bypass_minutes: float = Field(default=60, gt=0, le=1440)
    sign_off_all_jobs: bool = False

    @model_validator(mode="after")
    def _possible(self) -> "LineConfig":
        if self.picture_window_ms > self.deadline_ms:
            raise ValueError("picture_window_ms must not be longer than deadline_ms")
        return self


class WantedJob(Job):
    """A job as it is asked for. Its values are checked against the recipe when it starts."""

    @model_validator(mode="after")
    def _of_one_kind(self) -> "WantedJob":
        if sum(map(bool, (self.recipe, self.any_layout, self.views))) != 1:
            raise ValueError("a job needs either a recipe or any_layout, or else views")
        return self

    @property
    def job(self) -> Job:
        return Job(**{name: getattr(self, name) for name in Job.model_fields})


class Config(Frozen):
    name: str = Field(default="line-1", min_length=1, max_length=64)
    reading: Depth = "fast"
    models: Path | None = None
    threads: int = Field(default=0, ge=0, le=256)
    readers: int = Field(default=0, ge=0, le=16)
    backend: Backend = "auto"
    precision: Precision = "auto"
    camera: CameraConfig = CameraConfig()
    cameras: Annotated[dict[Name, CameraConfig], Field(max_length=MOST_VIEWS)] = unless({})
    """In place of `camera`."""
    plc: PlcConfig = PlcConfig()
    line: LineConfig = LineConfig()
    jobs: dict[Annotated[int, Field(ge=1, le=32767)], WantedJob] = {}
    catalog: CatalogConfig = CatalogConfig()
    screen: ScreenConfig = ScreenConfig()
    pictures: PicturesConfig = PicturesConfig()
    export: ExportConfig = ExportConfig()
    plant_database: PlantDatabaseConfig = PlantDatabaseConfig()
    mqtt: MqttConfig = MqttConfig()

    @field_validator("jobs", mode="wrap")
    @classmethod
    def _each_once(cls, typed: Any, parse: ValidatorFunctionWrapHandler) -> Any:
        jobs = parse(typed)
        seen: dict[int, object] = {}
        for key, job in typed.items():
            (number,) = parse({key: job})
            if seen.setdefault(number, key) != key:
                raise ValueError(f"{seen[number]} and {key} are the same job number")
        return jobs

    @model_validator(mode="after")
    def _cameras_work_together(self) -> "Config":
        cameras = self.all_cameras.values()
        if self.cameras and self.camera != CameraConfig():
            raise ValueError("give either camera or cameras")
        if len({name.casefold() for name in self.cameras}) < len(self.cameras):
            raise ValueError("two cameras' names differ only in their case")
        are_folders = all(each.driver == "folder" for each in cameras)
        is_untimed = any(each.finite or each.trigger == "motion" for each in cameras)
        if len(cameras) > 1 and is_untimed and not are_folders:
            raise ValueError(
                "several cameras each need trigger: plc or hardware, or are all folders"
            )
        if max(e.delay_ms for e in cameras) + self.line.picture_window_ms > self.line.deadline_ms:
            raise ValueError("a camera's delay_ms and the picture window must end by deadline_ms")
        return self

    @property
    def all_cameras(self) -> dict[View, CameraConfig]:
        return dict(self.cameras.items()) or {None: self.camera}

    @property
    def first_camera(self) -> CameraConfig:
        """It speaks for all on whether they are live, and on who numbers the cartons."""
        return next(iter(self.all_cameras.values()))

    def camera_named(self, view: View) -> View:
        """The camera's key in `all_cameras`. With no name given, there must be only one."""
        if view in self.all_cameras:
            return view
        if view is None and len(self.cameras) == 1:
            return next(iter(self.cameras))
        if not self.cameras:
            raise UserError("There is no camera {!r}: name it under cameras in the config", view)
        raise UserError("Name the cameras from among these: {}", ", ".join(self.cameras))

    def readers_and_threads(self) -> tuple[int, int]:
        """How many cartons a station reads at once, and with how many cores each."""
        cores = self.threads or os.cpu_count() or 1
        readers = self.readers or min(_MOST_READERS, max(1, cores // _CORES_A_READER))
        return readers, max(1, cores // readers)

    def engine_choice(self, station: Path) -> EngineChoice:
        return EngineChoice(station, self.backend, self.precision)


def load_config(station: Path, required: bool = False) -> Config:
    """The defaults where the station has no config, unless one is `required`."""
    path = station / CONFIG_NAME
    if not (path.exists() or path.is_symlink()):
        if required:
            raise UserError(
                f"{path} does not exist. `labelgate teach` creates it; "
                "or name the station's folder with --station"
            )
        return Config()
    config = load_yaml(path, Config)
    models = config.models and station / config.models.expanduser()
    certificates = station / config.plc.certificates.expanduser()
    plc = config.plc.model_copy(
        update={"port": str(station / config.plc.port), "certificates": certificates}
    )
    return config.model_copy(update={"models": models, "plc": plc})


def require_station(folder: Path) -> None:
    """For a command that changes a station: a mistyped folder must not become a new one."""
    if not any((folder / name).exists() for name in (CONFIG_NAME, "recipes", "records.db")):
        raise UserError(
            f"{folder.resolve()} is not a station: it has no {CONFIG_NAME}, recipes or records. "
            "Name the station's folder with --station"
        )


def ensure_config(station: Path) -> None:
    """Give a new station the commented default config."""
    if not (station / CONFIG_NAME).exists():
        station.mkdir(parents=True, exist_ok=True)
        write_atomically(station / CONFIG_NAME, DEFAULT_CONFIG.read_bytes())
