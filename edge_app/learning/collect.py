"""Cutting the confirmed fields out of a station's stored pictures."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from edge_app.label.base import Box, Corners, Image
from edge_app.label.recipe import Recipe
from edge_app.learning.confirmed import Confirmed, confirmed_fields
from edge_app.learning.crops import CropRow, as_shown, is_held_out, packed, write_lines
from edge_app.learning.stored import Stored, stored_cartons
from edge_app.reader.geometry import Pyramid, bounds, box_to_quad, project, side_lengths
from edge_app.reader.images import save_image, to_grey
from edge_app.reader.ocr.detector import Detector
from edge_app.records.reader import Reader
from edge_app.settings.recipes import load_version

# A batch or a date is printed all day, and would be learned by heart.
MOST_OF_ONE_TEXT = 5
_LABEL_SIDE_PX = 960


@dataclass(frozen=True)
class CartonCrops:
    """What one carton gave."""

    carton: Stored
    grey: Image
    crops: list[tuple[CropRow, Image]]


def recipe_lookup(station: Path) -> Callable[[Stored], Recipe | None]:
    """A cached function that gives the recipe version by which a carton was judged."""
    load = cache(lambda name, version: load_version(station, name, version).recipe)

    def recipe_of(carton: Stored) -> Recipe | None:
        inspection = carton.record.inspection
        name, version = inspection.reading.label_type, inspection.recipe_version
        return load(name, version) if name and version else None

    return recipe_of


def collect_crops(station: Path, most: int, only: str | None = None) -> Iterator[CartonCrops]:
    """Up to `most` crops, of the recipe `only` if it is given. Reviewed cartons come first, then
    other rejects: they show what the recogniser has yet to learn."""
    recipe_of, seen = recipe_lookup(station), Counter[str]()
    with Reader(station) as reader:
        cartons = sorted(stored_cartons(station, reader), key=_urgency)

    def is_wanted(field: Confirmed) -> bool:
        return seen[packed(field.text)] < MOST_OF_ONE_TEXT and seen.total() < most

    for carton in cartons:
        recipe = recipe_of(carton)
        if recipe is None or only not in (None, recipe.name):
            continue
        fields = list(filter(is_wanted, confirmed_fields(carton, recipe)))
        if not fields or (frame := carton.frame()) is None:
            continue
        grey, key, crops = to_grey(frame), carton.record.id, []
        for field in filter(is_wanted, fields):
            seen[packed(field.text)] += 1
            row = CropRow(
                image=f"crops/{carton.name}-{field.field}.png",
                text=field.text,
                record=key,
                field=field.field,
                confirmed_by=field.witness,
            )
            inverse = recipe.fields[field.field].inverse
            crops.append((row, as_shown(grey, _corners(carton, field.field), inverse)))
        yield CartonCrops(carton, grey, crops)


def _urgency(carton: Stored) -> tuple[bool, bool]:
    is_reviewed = carton.is_confirmed_good or bool(carton.printed)
    return not is_reviewed, carton.record.inspection.verdict == "pass"


def _corners(carton: Stored, field: str | None = None) -> Corners:
    reading = carton.record.inspection.reading
    corners = reading.fields[field].corners if field else reading.corners
    assert corners is not None
    return corners


class DetectionSet:
    """Upright labels with their lines' boxes, as PaddleOCR trains a detector on them.

    Lines that hold no confirmed field are marked ###, so that they count neither way.
    """

    def __init__(self, folder: Path, detector: Detector) -> None:
        self._folder, self._detector = folder, detector
        self._lists: dict[bool, list[str]] = {False: [], True: []}

    def add(self, found: CartonCrops) -> None:
        outline = _corners(found.carton)
        extent = Box(0, 0, *side_lengths(outline))
        extent = extent.scaled(min(1, _LABEL_SIDE_PX / max(extent.width, extent.height)))
        to_frame = box_to_quad(extent, outline)
        picture = Pyramid(found.grey).sample(to_frame, extent)
        fields = [
            (bounds(project(np.linalg.inv(to_frame), _corners(found.carton, row.field))), row.text)
            for row, _ in found.crops
        ]
        lines = [bounds(line) for line in self._detector.find(picture, max(picture.shape))]
        boxes = [
            (line, " ".join(text for box, text in fields if line.contains(box.centre)) or "###")
            for line in lines
        ]
        boxes += [f for f in fields if not any(line.contains(f[0].centre) for line in lines)]
        marks = [
            {"transcription": text, "points": np.rint(box.corners).astype(int).tolist()}
            for box, text in boxes
        ]
        name = f"labels/{found.carton.name}.png"
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        save_image(self._folder / name, picture)
        self._lists[is_held_out(name)].append(f"{name}\t{json.dumps(marks)}")

    def save(self) -> None:
        write_lines(self._folder / "det_train_list.txt", self._lists[False])
        write_lines(self._folder / "det_val_list.txt", self._lists[True])
