"""The camera section of the config. docs/cameras.md explains each key."""

from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from edge_app.errors import UserError
from edge_app.label.base import Frozen

Driver = Literal["opencv", "basler", "genicam", "folder", "video"]
Trigger = Literal["plc", "hardware", "motion"]
MAX_LATENCY_MS = 5000


class MotionConfig(Frozen):
    """How a carton is told from the belt when there is no sensor."""

    travel: Literal["horizontal", "vertical"] = "horizontal"
    """Which way cartons cross the picture."""
    min_area: float = Field(default=0.04, gt=0, lt=1)
    """The least share of the picture that a carton covers."""
    min_contrast: int = Field(default=25, ge=1, le=254)
    """By how many levels of 255 a carton differs from the belt."""


class CameraConfig(Frozen):
    driver: Driver = "opencv"
    source: str | None = Field(default=None, min_length=1)
    """A device, address, pipeline, serial number or path. None takes the only camera."""
    trigger: Trigger = "plc"
    delay_ms: int = Field(default=0, ge=0, le=600_000)
    """How long a carton takes from the PLC's trigger to this camera."""
    trigger_line: str = "Line1"
    trigger_edge: Literal["rising", "falling"] | None = None
    exposure_us: float | None = Field(default=None, gt=0, le=1_000_000)
    gain: float | None = Field(default=None, ge=0)
    """Decibels on an industrial camera; its own steps if it has only GainRaw, or is a USB one."""
    width: int | None = Field(default=None, ge=16, le=20_000)
    height: int | None = Field(default=None, ge=16, le=20_000)
    packet_bytes: int | None = Field(default=None, ge=576, le=16_384)
    packet_delay: int | None = Field(default=None, ge=0, le=10_000_000)
    """Both for a GigE camera. The delay is in the ticks of its clock."""
    timeout_ms: int = Field(default=1000, ge=10, le=60_000)
    """How long a frame may take to arrive."""
    latency_ms: int | None = Field(default=None, ge=0, le=MAX_LATENCY_MS)
    """For the opencv driver: how old a frame is when it arrives. None takes a usual figure."""
    gentl_producer: Path | None = None
    """The camera maker's .cti file, for the genicam driver."""
    motion: MotionConfig = MotionConfig()

    @model_validator(mode="after")
    def _possible(self) -> "CameraConfig":
        if self.finite and self.source is None:
            raise ValueError(f"the {self.driver} driver needs a path as its source")
        if self.trigger == "hardware" and self.driver not in ("basler", "genicam"):
            raise ValueError("trigger: hardware needs the basler or genicam driver")
        if self.trigger == "motion" and self.delay_ms:
            raise ValueError("delay_ms counts from the PLC's trigger, so not with trigger: motion")
        if self.driver == "genicam" and self.gentl_producer is None:
            raise ValueError("the genicam driver needs gentl_producer, the maker's .cti file")
        return self

    @property
    def finite(self) -> bool:
        return self.driver in ("folder", "video")

    @property
    def guesses_latency(self) -> bool:
        """Whether a trigger's picture is chosen by a delay that nobody has measured."""
        return self.driver == "opencv" and self.trigger == "plc" and self.latency_ms is None

    @classmethod
    def replaying(cls, path: Path, motion: MotionConfig | None = None) -> "CameraConfig":
        """The config for a folder of pictures, one carton each, or a video of the belt."""
        if not path.exists():
            raise UserError(f"{path} does not exist; name a folder of images or a video file")
        source = str(path.resolve())
        if path.is_dir():
            return cls(driver="folder", source=source)
        return cls(driver="video", source=source, trigger="motion", motion=motion or MotionConfig())
