"""A folder of images with a truth.jsonl. docs/learning.md describes the format."""

import difflib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import AwareDatetime, ConfigDict, ValidationError, field_validator

from edge_app.errors import UserError, raising
from edge_app.label.base import Frozen, Image
from edge_app.reader.images import BadImage, load_image
from edge_app.settings.yaml_file import read_text

TRUTH_NAME = "truth.jsonl"
MAX_TRUTH_BYTES = 64 * 2**20
_FORM = 'each line must be one object, such as {"image": "1.jpg", "fields": {}}'


class Transcript(Frozen):
    """A line of print that is already known, so that training need not recognise it."""

    quad: tuple[float, float, float, float, float, float, float, float]
    text: str


class Truth(Frozen):
    """What one image really shows."""

    model_config = ConfigDict(extra="ignore")

    image: str
    label_type: str | None = None
    fields: dict[str, str | None] = {}
    defect: str | None = None
    marginal: tuple[str, ...] = ()
    expected: dict[str, str] = {}
    time: AwareDatetime | None = None
    lines: tuple[Transcript, ...] = ()

    @property
    def true_values(self) -> dict[str, str]:
        return {name: value for name, value in self.fields.items() if value and value.strip()}

    @field_validator("defect")
    @classmethod
    def _names_a_defect(cls, defect: str | None) -> str | None:
        if defect is not None and defect.strip().lower() in ("", "none", "null", "no", "ok"):
            return None
        return defect


def load_dataset(folder: Path) -> list[Truth]:
    path = folder / TRUTH_NAME
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; name the one that holds {TRUTH_NAME}")
    rows: dict[str, Truth] = {}
    for number, line in enumerate(read_text(path, MAX_TRUTH_BYTES).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = _parse(line)
            if row.image in rows:
                raise ValueError(f"{row.image!r} is listed twice")
            if not (folder / row.image).is_file():
                raise ValueError(f"there is no image {row.image!r} in the folder")
        except (ValueError, OSError, RecursionError) as error:
            raise UserError(f"{path}, line {number}: {_cause(error)}") from None
        rows[row.image] = row
    if not rows:
        raise UserError(f"{path} lists no images")
    return list(rows.values())


def load_photo(folder: Path, row: Truth) -> Image:
    """Load an image for fitting, where a faulty file is an error and not a reject."""
    with raising(UserError, BadImage, "{}: {}", folder / row.image):
        return load_image(folder / row.image)


def renamed(rows: Sequence[Truth], names: Mapping[str, str]) -> list[Truth]:
    """`names` takes the dataset's field names to the ones that they are scored under."""
    given = {name for row in rows for name in row.fields}
    if unknown := sorted(names.keys() - given):
        raise UserError(f"--rename names {', '.join(unknown)}, which the dataset does not")
    if len({names.get(name, name) for name in given}) < len(given):
        raise UserError("--rename would give two of the dataset's fields one name")

    def changes(row: Truth) -> dict[str, object]:
        return {
            "fields": {names.get(name, name): value for name, value in row.fields.items()},
            "expected": {names.get(name, name): value for name, value in row.expected.items()},
            "marginal": tuple(names.get(name, name) for name in row.marginal),
        }

    return [row.model_copy(update=changes(row)) for row in rows]


def _parse(line: str) -> Truth:
    # Numbers stay text: 20.10 has printed digits that a float would lose.
    row = json.loads(line, parse_int=str, parse_float=str, object_pairs_hook=_unique)
    if not isinstance(row, dict):
        raise ValueError(_FORM)
    for key in row.keys() - Truth.model_fields.keys():
        # Other keys are welcome, but a misspelt "defect" would turn an escape into a pass.
        scored = Truth.model_fields.keys() - {"lines"}
        if meant := difflib.get_close_matches(key.lower(), scored, 1, 0.8):
            raise ValueError(f"unknown key {key!r}; did you mean {meant[0]!r}?")
    truth = Truth.model_validate({key: value for key, value in row.items() if value is not None})
    if not truth.fields and truth.defect is None:
        raise ValueError("a row needs its fields, or a defect")
    if unknown := [name for name in truth.marginal if name not in truth.fields]:
        raise ValueError(f"marginal: {unknown[0]!r} is not one of the row's fields")
    return truth


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    unique: dict[str, object] = {}
    for key, value in pairs:
        if key in unique:
            raise ValueError(f"the key {key!r} is given twice")
        unique[key] = value
    return unique


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    if isinstance(error, json.JSONDecodeError):
        return f"not one whole JSON object ({error.msg}, column {error.colno}): {_FORM}"
    return str(error)
