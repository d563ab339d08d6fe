"""Gathering the pages of a training run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge_app.errors import UserError
from edge_app.evaluation.dataset import load_dataset
from edge_app.label.formats import FieldType
from edge_app.naming.untaught_values import STANDARD_FIELDS
from edge_app.reader.models import Models
from edge_app.simulator.freeform.photo import TRAINING_SEEDS, VALIDATION_SEEDS
from edge_app.training.progress import Track
from edge_app.training.text.examples import (
    Example,
    dataset_example,
    field_types,
    split_by_layout,
)
from edge_app.training.text.simulated import modelled_example, recognised_example

_LAYOUTS, _LAYOUTS_BESIDE_A_DATASET = 12_000, 2000


@dataclass(frozen=True)
class Data:
    fields: dict[str, FieldType]
    general: list[Example]
    specific: list[Example]
    """Those that are most like the labels to come. A second stage trains on these alone."""
    validation: list[Example]


def from_simulator(layouts: int | None, recognised: int, models: Models, track: Track) -> Data:
    def read(seeds: range) -> list[Example]:
        return [recognised_example(seed, models) for seed in track(seeds, "Recognising")]

    general = _modelled(_LAYOUTS if layouts is None else layouts, track)
    specific, validation = TRAINING_SEEDS[:recognised], VALIDATION_SEEDS[: recognised // 4]
    return Data(STANDARD_FIELDS, general, read(specific), read(validation))


def from_dataset(
    folder: Path, layouts: int | None, seed: int, models: Models, track: Track
) -> Data:
    rows = [row for row in load_dataset(folder) if row.defect is None]
    types = field_types(rows)
    specific, validation = (
        [dataset_example(folder, row, types, models) for row in track(part, "Reading")]
        for part in split_by_layout(rows, seed)
    )
    found = {name for example in specific for name in example.names}
    if lost := [name for name in types if name not in found]:
        raise UserError(f"No value of {', '.join(lost)} was found on the images kept for training")
    if not types or not any(example.page.tokens for example in validation):
        raise UserError("No value was given, or no print was found on the validation images")
    if layouts is None:
        layouts = _LAYOUTS_BESIDE_A_DATASET * bool(types.keys() & STANDARD_FIELDS.keys())
    return Data(types, _modelled(layouts, track), specific, validation)


def _modelled(count: int, track: Track) -> list[Example]:
    seeds: Sequence[int] = TRAINING_SEEDS[::-1][:count]
    return [modelled_example(seed) for seed in track(seeds, "Designing")]
