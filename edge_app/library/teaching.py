"""Teaching a label from another program."""

import getpass
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from edge_app.approval.into_service import assess, put_into_service
from edge_app.approval.proof import Proof
from edge_app.errors import ConsentNeeded, UserError
from edge_app.label.base import Box, Corners, Image
from edge_app.library.pictures import Picture, announce, pixels_of
from edge_app.maintenance.control import submit
from edge_app.reader.images import BadImage
from edge_app.settings.config import ensure_config, load_config
from edge_app.settings.recipes import peek_label
from edge_app.settings.station_models import models_of
from edge_app.teaching import teach as teaching
from edge_app.teaching.options import parse_box, parse_fields, parse_outline
from edge_app.teaching.replace import in_place_of_saved
from edge_app.teaching.report import describe_parts
from edge_app.teaching.request import Choices, Pick, check_name, understand
from edge_app.teaching.survey import survey
from edge_app.teaching.twins import twin_notes


@dataclass(frozen=True)
class Taught:
    """A recipe that has gone into service."""

    version: int
    proof: Proof
    """What it catches of the defects that were painted on its photo."""
    notes: list[str]
    """For a person to read: what may vary, what is not checked, and each photo that would fail."""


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
    wanted = [understand(request).printed for request in requests]
    picks = (tuple(map(Pick, [e] if isinstance(e, str) else e)) for e in (varies, optional, fixed))
    areas = tuple(parse_box("ignore", ",".join(map(str, box))) for box in ignore)
    choices = Choices(next(picks), next(picks), next(picks), areas, tuple(unlink))
    corners = None if outline is None else parse_outline(",".join(map(str, np.ravel(outline))))
    loaded = models_of(folder, load_config(folder), Path(models) if models else None, announce)
    with loaded.pool:
        if add:
            result = teaching.add_photos(peek_label(folder, name), pictures, loaded, unlink)
        elif code_only:
            result = teaching.teach_code(name, pictures, requests, loaded)
        else:
            seen = survey(pictures.pop(next(iter(pictures))), loaded, wanted, corners)
            result = teaching.teach(name, seen, requests, loaded, pictures, choices)
        if not add:
            result = replace(result, taught=in_place_of_saved(folder, result.taught))
        twins = twin_notes(folder, result.taught, loaded)
        found = assess(folder, result.taught, "widened" if add else "taught", loaded, result.photos)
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
        try:
            pictures[key] = pixels_of(photo)
        except BadImage as error:
            raise UserError(f"{key}: {error}") from error
    if not pictures:
        raise UserError("Give at least one photo")
    return pictures
