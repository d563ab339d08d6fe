"""Teaching a label from another program."""

import getpass
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from edge_app.approval.into_service import Origin, assess, put_into_service
from edge_app.approval.proof import Proof
from edge_app.errors import ConsentNeeded, UserError, raising
from edge_app.label.base import Box, Corners, Image
from edge_app.library.pictures import Picture, announce, pixels_of
from edge_app.maintenance.control import submit
from edge_app.reader.images import BadImage
from edge_app.reader.models import Models
from edge_app.reader.survey import Survey
from edge_app.settings.config import ensure_config, load_config
from edge_app.settings.recipes import peek_label
from edge_app.settings.station_models import models_of
from edge_app.teaching.options import parse_box, parse_fields, parse_outline
from edge_app.teaching.replace import in_place_of_saved
from edge_app.teaching.report import describe_parts
from edge_app.teaching.request import Choices, FieldRequest, Pick, check_name, understand
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import TeachResult, add_photos, teach_code
from edge_app.teaching.teach import teach as teach_label
from edge_app.teaching.twins import twin_notes


@dataclass(frozen=True)
class Taught:
    """A recipe that has gone into service."""

    version: int
    proof: Proof
    """What it catches of the defects that were painted on its photo."""
    notes: list[str]
    """For a person to read: what may vary, what is not checked, and each photo that would fail."""


@dataclass(frozen=True)
class Lesson:
    """What `teach` is asked for, here or at the command line."""

    name: str
    photos: dict[str, Image]
    fields: Sequence[FieldRequest]
    choices: Choices
    outline: Corners | None
    code_only: bool
    add: bool

    @property
    def origin(self) -> Origin:
        # Dropping a link is a choice to check less, and its escapes are accepted like any other's.
        return "taught" if not self.add else "edited" if self.choices.unlinked else "widened"

    def learn(self, station: Path, models: Models, seen: Survey | None = None) -> TeachResult:
        """`seen` is the first photo's survey, if there is one already."""
        if self.add:
            label = peek_label(station, self.name)
            return add_photos(label, self.photos, models, self.choices.unlinked)
        if self.code_only:
            result = teach_code(self.name, self.photos, self.fields, models)
        else:
            (_, first), *more = self.photos.items()
            wanted = [understand(field).printed for field in self.fields]
            seen = seen or survey(first, models, wanted, self.outline)
            result = teach_label(self.name, seen, self.fields, models, dict(more), self.choices)
        return replace(result, taught=in_place_of_saved(station, result.taught))


def teach(
    station: str | PathLike[str],
    name: str,
    photos: Picture | Sequence[Picture],
    fields: Mapping[str, str] | None = None,
    *,
    formats: Mapping[str, str] | None = None,
    varies: Sequence[str] = (),
    optional: Sequence[str] = (),
    fixed: Sequence[str] = (),
    ignore: Sequence[Box | tuple[float, float, float, float]] = (),
    unlink: Sequence[str] = (),
    outline: Corners | None = None,
    code_only: bool = False,
    add: bool = False,
    why: str = "",
    yes: bool = False,
    models: str | PathLike[str] | None = None,
) -> Taught:
    """Make a recipe in a station's folder, as `labelgate teach` does with the same options.

    `fields` are the values as printed on the first photo; {} is a label with none. Raises Refusal
    if the photos are not good enough, and ConsentNeeded if it would check less without `yes`.
    """
    check_name("recipe", name)
    folder, pictures = Path(station), _named(photos)
    of_a_label = outline is not None or any(map(len, (varies, optional, fixed, ignore)))
    if (fields is None) != add or (add and (formats or code_only or of_a_label)):
        raise UserError("Give the fields as printed, or {} for none; or else add=True alone")
    if code_only and of_a_label:
        raise UserError("A code with no label has only fields and their formats")
    requests = parse_fields(
        {key: str(text) for key, text in (fields or {}).items()}, {**(formats or {})}
    )
    picks = (tuple(map(Pick, [e] if isinstance(e, str) else e)) for e in (varies, optional, fixed))
    areas = tuple(parse_box("ignore", ",".join(map(str, box))) for box in ignore)
    choices = Choices(next(picks), next(picks), next(picks), areas, tuple(unlink))
    corners = None if outline is None else parse_outline(",".join(map(str, np.ravel(outline))))
    lesson = Lesson(name, pictures, requests, choices, corners, code_only, add)
    loaded = models_of(folder, load_config(folder), Path(models) if models else None, announce)
    with loaded.pool:
        result = lesson.learn(folder, loaded)
        twins = twin_notes(folder, result.taught, loaded)
        found = assess(folder, result.taught, lesson.origin, loaded, result.photos)
    if found.to_accept and not (yes or found.objections):
        raise ConsentNeeded(found.to_accept)
    who = f"{getpass.getuser()} (library)"
    version = put_into_service(folder, found, who, why[:500], partial(submit, folder))
    ensure_config(folder)
    return Taught(
        version, found.proof, [*describe_parts(found.label.recipe), *result.notes, *twins]
    )


def _named(photos: Picture | Sequence[Picture]) -> dict[str, Image]:
    several = photos if isinstance(photos, Sequence) and not isinstance(photos, str) else [photos]
    pictures = {}
    for number, photo in enumerate(several, 1):
        key = str(photo) if isinstance(photo, str | PathLike) else f"Photo {number}"
        with raising(UserError, BadImage, "{}: {}", key):
            pictures[key] = pixels_of(photo)
    if not pictures:
        raise UserError("Give at least one photo")
    return pictures
