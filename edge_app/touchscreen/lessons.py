"""What needs the models, and so runs in the teacher's process: teaching, set-up, inspecting."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import cv2

from edge_app.approval.into_service import Origin, assess
from edge_app.approval.pictures import kept
from edge_app.approval.recipe_history import good_readings
from edge_app.approval.replay import of_a_photo
from edge_app.engines.weights import Weights, find_weights, with_own
from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.judge.carton_jobs import job_of
from edge_app.judge.recipe_check import recipe_faults
from edge_app.label.base import Box, Frozen, Image, View
from edge_app.label.dates import candidate_patterns
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.recipe import TaughtLabel
from edge_app.learning.stored import records_of
from edge_app.library.inspecting import catalog_for, inspect_frames
from edge_app.library.pictures import announce
from edge_app.messages.message import Message
from edge_app.naming.naming import load_namer
from edge_app.reader.barcodes.lookalikes import symbol_like
from edge_app.reader.geometry import mapped
from edge_app.reader.images import BadImage, decode_image, encode_jpeg
from edge_app.reader.lens import through_lens
from edge_app.reader.lines import Line
from edge_app.reader.models import Models, load_models
from edge_app.reader.survey import surveys
from edge_app.reader.template import Template, on_a_carton
from edge_app.settings.config import load_config
from edge_app.settings.lens import load_lenses
from edge_app.settings.recipes import (
    file_digest,
    load_for_job,
    load_version,
    peek_label,
    recipe_names,
)
from edge_app.teaching.edits import Edit, Mark, TappedField, Widen, edited, own_reading
from edge_app.teaching.replace import in_place_of_saved
from edge_app.teaching.request import Choices, FieldRequest, Pick
from edge_app.teaching.sensitivity import sensitivities
from edge_app.teaching.suggestions import suggest
from edge_app.teaching.survey import Survey, survey
from edge_app.teaching.teach import TeachResult, teach, teach_code, tried
from edge_app.teaching.twins import twin_notes
from edge_app.teaching.widen import taught_lines
from edge_app.touchscreen.design import Design, Print, Proposal, Word
from edge_app.touchscreen.picture_quality import PictureQuality, measure
from edge_app.touchscreen.teacher import Source, Tried, report_progress

Good = tuple[tuple[str, bytes], ...]


class Suggested(Frozen):
    request: TappedField
    box: Box


@dataclass(frozen=True, eq=False)
class _Stage:
    """A recipe on its way from the photo or the file, through the edits."""

    taught: TaughtLabel
    lines: Sequence[Line]
    notes: Sequence[str] = ()


def read_print(source: Source, station: Path) -> tuple[Print, list[Suggested], bytes]:
    """The print on a photo, the fields that it seems to hold, and the flat picture as JPEG.

    Where no print is found, the photo as it is: it may have a code, or need its outline.
    """
    found, photo = _survey(source), decode_image(source.photo)
    if found is None:
        return _print(photo, []), [], encode_jpeg(photo)
    namer = load_namer(_models(source), station)
    suggested = [
        Suggested(
            request=TappedField(
                **{key: getattr(each.request, key) for key in TappedField.model_fields}
            ),
            box=each.box,
        )
        for each in suggest(namer.examine(found), namer)[0]
    ]
    return _print(found.flat, found.lines), suggested, encode_jpeg(found.flat)


def propose(
    source: Source, design: Design, good: Good, station: Path, skips_unfit: bool
) -> tuple[Proposal, bytes]:
    """The recipe that a design makes, and its reference as JPEG."""
    stage, edits = _finished(source, design, good, station, skips_unfit)
    taught = stage.taught
    with records_of(station) as reader:
        readings = good_readings(station, taught.recipe.name, reader)
    own = own_reading(taught, _models(source))
    proposal = Proposal(
        **dict(_print(taught.reference, stage.lines)),
        recipe=taught.recipe,
        notes=[*stage.notes],
        edits=edits,
        sensitivities=sensitivities(taught.recipe, [own, *readings]),
    )
    return proposal, encode_jpeg(taught.reference)


def try_out(source: Source, design: Design, good: Good, station: Path) -> tuple[Tried, bytes]:
    """Assess a design. Also returns the recipe's own picture, as JPEG."""
    taught, models = _finished(source, design, good, station)[0].taught, _models(source)
    used = [good[n] for edit in design.edits if isinstance(edit, Widen) for n in edit.photos]
    given = [("The photo", source.photo)] * bool(source.photo) + used
    photos = {name: decode_image(data) for name, data in given}
    assessment = assess(station, taught, _origin(source, design), models, photos, report_progress)
    # A limit on its place, or a photo that no tolerance covers, shows only on the photos.
    notes = tried(taught, photos, models, are_vouched_for=False).notes
    notes += twin_notes(station, taught, models)
    own, shown, verdict = photos.get("The photo"), on_a_carton(taught), assessment.own_picture
    if own is None and verdict.reasons:
        # The reference is cut close, and may not read as well as the photo that it came from.
        own = next((frame for _, frame in kept(station, taught.recipe.name, "good")), None)
    if own is not None:
        shown = through_lens(own, source.lens)[1]
        verdict = of_a_photo(Inspector([taught], models).inspect(own, now=None))
    return Tried(design, assessment, notes, verdict), encode_jpeg(shown)


@lru_cache(maxsize=1)
def measure_picture(source: Source, station: Path, recipe: str | None) -> PictureQuality:
    """Measure a camera picture, and try to read it by the job's `recipe`, or else by any."""
    templates = []
    for name in [recipe] if recipe else recipe_names(station):
        with suppress(UserError):  # It has its own alarm.
            templates.append(_template(station, name, file_digest(station, name)))
    return measure(decode_image(source.photo), _models(source), templates, recipe)


def inspect_pictures(
    source: Source, station: Path, asked: Job, pictures: Mapping[View, bytes]
) -> Inspection:
    """By the recipes and the catalog as they are now. What is no picture is a reject."""
    config, labels = load_config(station), load_for_job(station, asked.recipe)
    recipes = [label.recipe for label in labels]
    job = job_of(recipes, asked)
    index = catalog_for(station, config, recipes, job, announce)
    frames: dict[View, Image | BadImage] = {}
    for view, data in pictures.items():
        try:
            frames[view] = decode_image(data)
        except BadImage as error:
            frames[view] = error
    inspector = Inspector(labels, _models(source), config.reading, index, station)
    return inspect_frames(inspector, frames, job)


@lru_cache(maxsize=1024)
def _template(station: Path, name: str, digest: str | None) -> Template:
    return Template(peek_label(station, name))


def _origin(source: Source, design: Design) -> Origin:
    if source.opened is None:
        return "taught"
    if any(isinstance(edit, Widen) for edit in design.edits):
        return "widened"
    return "edited" if source.version is None or design.edits else "restored"


def _models(source: Source) -> Models:
    models, station = _loaded(source.models, source.station), source.station
    lenses = load_lenses(station, load_config(station).cameras) if station else {}
    return replace(models, lens=source.lens, lenses=lenses)


@lru_cache(maxsize=1)
def _loaded(given: Path | Weights | None, station: Path | None) -> Models:
    cv2.setNumThreads(1)
    weights = given if isinstance(given, Weights) else find_weights(given, lambda _: None)
    weights = with_own(weights, station) if station else weights
    return load_models(weights, threads=1, announce=lambda _: None)


@lru_cache(maxsize=1)
def _survey(source: Source) -> Survey | None:
    return next(surveys(decode_image(source.photo), _models(source), source.outline), None)


def _finished(
    source: Source, design: Design, good: Good, station: Path, skips_unfit: bool = False
) -> tuple[_Stage, list[Edit]]:
    """The recipe after the design's edits, and those that were applied: some may no longer fit."""
    digest = file_digest(station, source.opened or design.name)
    stage, made = _begun(source, design.model_copy(update={"edits": ()}), station, digest), []
    for edit in design.edits:
        try:
            photos = good[: max(edit.photos) + 1] if isinstance(edit, Widen) else ()
            stage = _edited(stage, edit, photos, source)
            made.append(edit)
        except UserError as error:
            if not skips_unfit:
                raise
            stage = replace(
                stage, notes=[*stage.notes, Message("A change no longer fits: {}", error)]
            )
    return stage, made


@lru_cache(maxsize=64)
def _edited(stage: _Stage, edit: Edit, good: Good, source: Source) -> _Stage:
    photos = [(name, decode_image(data)) for name, data in good]
    return replace(stage, taught=edited(stage.taught, edit, stage.lines, photos, _models(source)))


@lru_cache(maxsize=1)
def _begun(source: Source, design: Design, station: Path, digest: str | None) -> _Stage:
    """The recipe before any edit. `digest` only keys the cache, so a changed file is reloaded."""
    if (name := source.opened) is None:
        return _taught(source, design, station)
    version = source.version
    label = peek_label(station, name) if version is None else load_version(station, name, version)
    label = replace(label, picture=label.reference)
    return _Stage(label, [] if label.recipe.code else taught_lines(label, _models(source)))


def _taught(source: Source, design: Design, station: Path) -> _Stage:
    models = _models(source)
    if design.code_only:
        requests = [FieldRequest(f.name, f.text, f.type, f.pattern) for f in design.fields]
        result = teach_code(
            design.name, {"The photo": decode_image(source.photo)}, requests, models
        )
        stage = _Stage(result.taught, [], result.notes)
    else:
        found = _survey(source) or survey(decode_image(source.photo), models, (), source.outline)
        result = _label(found, design, models)
        stage = _Stage(result.taught, found.lines, result.notes)
        for mark in (mark for mark in design.marks if mark.kind == "ignored"):
            stage = _edited(stage, mark, (), source)
    taught = in_place_of_saved(station, stage.taught)
    chosen = {k: value for k, value in design if k in ("rules", "serials") and value is not None}
    recipe = taught.recipe.model_copy(update=chosen)
    if faults := recipe_faults(recipe):
        raise UserError(faults[0])
    return replace(stage, taught=replace(taught, recipe=recipe))


def _label(found: Survey, design: Design, models: Models) -> TeachResult:
    def marked(kind: str) -> list[Mark]:
        return [mark for mark in design.marks if mark.kind == kind]

    requests = [
        replace(FieldRequest(**dict(field)), box=field.box and mapped(found.to_photo, field.box))
        for field in design.fields
    ]
    varies, optional, fixed = (
        tuple(Pick(mark.text, mark.box) for mark in marked(kind))
        for kind in ("variable", "optional", "fixed")
    )
    # A box would grow on its way to a tilted photo and back, so the drawn ones are put in later.
    # Teaching itself need only pass over the symbols in them, which it may be unable to read.
    ignore = tuple(
        mapped(found.to_photo, Box(*box.centre, *box.centre).grown(4, 4))
        for box in (*symbol_like(found.flat), *found.barcode_boxes)
        if any(mark.box.contains(box.centre) for mark in marked("ignored"))
    )
    choices = Choices(varies, optional, fixed, ignore, design.unlinked)
    return teach(design.name, found, requests, models, choices=choices)


def _print(picture: Image, lines: Sequence[Line]) -> Print:
    height, width = picture.shape[:2]
    return Print(width=width, height=height, lines=[list(_words(line)) for line in lines])


def _words(line: Line) -> Iterator[Word]:
    """What one tap picks: a caption ends at its colon, and a date with spaces is one word."""
    packed = line.packed
    colons = {match.end() for match in re.finditer(r"(?<![0-9])[:：]", packed)}
    breaks = [i for i in range(len(packed) + 1) if line.breaks_before(i) or i in colons]
    for start, *inner, end in zip(breaks, breaks[1:], breaks[2:], breaks[3:], strict=False):
        text = line.part(start, end).text
        if re.fullmatch(r"\w+ [A-Za-z]+ \w+", text) and candidate_patterns(text):
            breaks = [i for i in breaks if i not in inner]
    for start, end in pairwise(breaks):
        word = line.part(start, end)
        is_apart = start > 0 and line.breaks_before(start)
        yield Word(text=word.text, box=word.box, after_space=is_apart)
