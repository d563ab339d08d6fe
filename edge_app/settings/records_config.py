"""The sections of the config on what becomes of records. The packaged copy explains each key."""

import re
from datetime import time
from pathlib import Path

from biip.checksums import gs1_standard_check_digit
from pydantic import Field, field_validator, model_validator

from edge_app.label.base import Frozen
from edge_app.label.rules import TimeOfDay
from edge_app.messages.catalogs import Language


class PicturesConfig(Frozen):
    keep_every_nth_pass: int | None = Field(default=100, ge=1, le=1_000_000)
    keep_small: bool = True
    keep_days: int | None = Field(default=730, ge=1, le=36_500)
    purge_below_gb: float = Field(default=10, ge=0, le=1_000_000)
    alarm_below_gb: float = Field(default=5, ge=1, le=1_000_000)


class ExportConfig(Frozen):
    nightly: bool = True
    at: TimeOfDay = time(0, 0)
    folder: Path = Path("exports")
    with_pictures: bool = True
    language: Language = "en"
    plant_uri: str = "urn:labelgate:plant"
    gln: str | None = None
    gln_extension: str | None = Field(default=None, pattern=r"""^[!"%-?A-Z_a-z]{1,20}$""")
    commission: bool = True

    @field_validator("folder")
    @classmethod
    def _is_local(cls, folder: Path) -> Path:
        if re.match(r"\\\\|[A-Za-z]:\\|[a-z]+:/", str(folder)):
            raise ValueError("mount the share on this machine, and name a folder inside it")
        return folder

    @field_validator("plant_uri")
    @classmethod
    def _is_uri(cls, uri: str) -> str:
        if not re.fullmatch(r"(https?://|urn:|tag:)[A-Za-z0-9][A-Za-z0-9._~:/@,-]*", uri):
            raise ValueError("write a URI of your own, such as https://id.example.com/plant-1")
        return uri.rstrip("/:")

    @field_validator("gln")
    @classmethod
    def _is_gln(cls, gln: str | None) -> str | None:
        if gln is not None and not re.fullmatch("[0-9]{13}", gln):
            raise ValueError("a GLN has 13 digits")
        if gln is not None and gs1_standard_check_digit(gln[:-1]) != int(gln[-1]):
            raise ValueError("its check digit is wrong")
        return gln

    @model_validator(mode="after")
    def _extends_a_gln(self) -> "ExportConfig":
        if self.gln_extension and not self.gln:
            raise ValueError("gln_extension needs a gln")
        return self

    def target(self, station: Path) -> Path:
        return station / self.folder.expanduser()
