"""A draft of a recipe, from a photo or from the recipe itself: proposal, trial, approval."""

from dataclasses import replace
from typing import Annotated
from zlib import crc32

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from edge_app.approval.differences import Kind
from edge_app.approval.into_service import put_into_service
from edge_app.errors import UserError
from edge_app.label.base import Corners, Frozen, Name, View
from edge_app.label.dates import parse_date
from edge_app.label.formats import FieldFormat, normalise
from edge_app.label.wording import Said
from edge_app.learning.stored import stored_labels
from edge_app.messages.message import Message
from edge_app.reader.images import decode_image, encode_jpeg
from edge_app.records.rows import User
from edge_app.settings.config import load_config
from edge_app.settings.lens import load_lenses
from edge_app.station.commands import Done, TakePicture, Text
from edge_app.teaching.changes import Change
from edge_app.teaching.edits import TappedField
from edge_app.teaching.options import parse_outline
from edge_app.teaching.refused import picture_of_refusal
from edge_app.teaching.request import AmbiguousFormat, FieldRequest, understand
from edge_app.touchscreen import lessons, views
from edge_app.touchscreen.access import Parts, Screen, needs
from edge_app.touchscreen.design import Design, Print, Proposal
from edge_app.touchscreen.refusals import refused
from edge_app.touchscreen.teacher import Draft, Source, Tried

router = APIRouter(prefix="/api/teach", tags=["Teaching"], dependencies=[needs("teach")])

PHOTO_BODY = {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}
_MOST_GOOD_BYTES = 100_000_000


class Photo(Print):
    draft: str
    picture: str
    """The path of the flat picture."""
    suggested: list[lessons.Suggested]
    """The fields that the station recognises, to be confirmed."""


class Opening(Frozen):
    name: Name
    version: int | None = Field(default=None, ge=1, lt=2**31)
    """An earlier one, to go back to. None is the recipe's file."""


class Opened(Frozen):
    draft: str


class Outline(Frozen):
    corners: Corners
    """On the whole photo, clockwise from the label's top left."""


class GoodPhoto(Frozen):
    index: int
    """For the edit that widens the recipe."""


class Understood(Frozen):
    format: FieldFormat | None = None
    patterns: dict[str, str | None] = {}
    """In place of a format, when a date can be read in several ways: each with its date."""


class Trial(views.Judged):
    record_id: int | None = None
    difference: Kind | None = None
    """From the version in service."""


class Spoiled(Frozen):
    defect: str
    part: str
    place: Said
    is_new: bool
    picture: str
    """The sound print beside the spoiled, as a path."""


class Assessed(Frozen):
    changes: list[Change]
    """Whatever checks less comes first."""
    objections: list[Said]
    """With any, it cannot be approved."""
    warnings: list[Said]
    needs_consent: bool
    counts: dict[str, int]
    spoiled_escapes: list[Spoiled]
    """The painted defects that the version in service catches, and this would not."""
    misses: list[Spoiled]
    """Those that neither catches."""


class Approval(Frozen):
    design: Design
    why: Text
    accept_losses: bool = False
    """Needed if the assessment `needs_consent`."""


class Approved(Frozen):
    version: int


@router.post("/snapshot")
def take_photo(screen: Screen, camera: Name | None = None) -> Photo:
    """Begin with a picture from a camera: by default, the first."""
    return _begin(screen, source_of(screen, screen.send(TakePicture(camera=camera)).jpeg, camera))


@router.post("/upload", openapi_extra={"requestBody": PHOTO_BODY})
async def upload_photo(request: Request, screen: Screen, camera: Name | None = None) -> Photo:
    """Begin with an image file of up to 30 MB, sent as the body."""
    return await run_in_threadpool(_begin, screen, source_of(screen, await request.body(), camera))


@router.post("/open")
def open_recipe(opening: Opening, screen: Screen) -> Opened:
    """Begin with a recipe, to change it."""
    source = replace(source_of(screen, b""), opened=opening.name, version=opening.version)
    return Opened(draft=screen.teacher.keep(Draft(source)))


@router.post("/{draft}/outline")
def outline_label(draft: str, outline: Outline, screen: Screen) -> Photo:
    """Begin again with the same photo, where the label was not rightly found."""
    try:
        corners = parse_outline(",".join(str(x) for point in outline.corners for x in point))
    except UserError:
        raise UserError("Those are not a label's corners, clockwise from its top left") from None
    return _begin(screen, replace(screen.teacher.draft(draft).source, outline=corners))


def source_of(screen: Parts, photo: bytes, camera: View = None) -> Source:
    station = screen.setup.station
    lens = load_lenses(station, load_config(station).cameras).get(camera)
    return Source(screen.teacher.models, photo, lens, station)


def _begin(screen: Parts, source: Source) -> Photo:
    found, suggested, flat = screen.teacher.run(lessons.read_print, source, screen.setup.station)
    key = screen.teacher.keep(Draft(source, {"flat": flat}))
    return Photo(**dict(found), draft=key, picture=f"/api/teach/{key}/flat", suggested=suggested)


@router.post("/good/upload", openapi_extra={"requestBody": PHOTO_BODY})
async def upload_good_photo(draft: str, request: Request, screen: Screen) -> GoodPhoto:
    """One more good photo for a draft, sent as the body."""
    return await run_in_threadpool(_add_good, screen, draft, await request.body())


@router.post("/good")
def take_good_photo(
    draft: str,
    screen: Screen,
    record: Annotated[int | None, Query(ge=1, lt=2**62)] = None,
    camera: Name | None = None,
) -> GoodPhoto:
    """The same from the camera, or from a pass or a reject that was overturned as right."""
    if record is None:
        return _add_good(screen, draft, screen.send(TakePicture(camera=camera)).jpeg)
    detail, name = screen.reader.detail(record), screen.teacher.draft(draft).source.opened
    labels = stored_labels(screen.setup.station, detail, {}) if detail else []
    carton = next(
        (each for each in labels if not (name and each.part) or each.is_of(name or "")), None
    )
    if carton is None or (frame := carton.frame()) is None:
        raise UserError("No picture was kept")
    is_pass = carton.record.inspection.verdict == "pass" and not carton.is_confirmed_bad
    if not (carton.is_confirmed_good or is_pass):
        raise UserError("Only a pass, or a reject that was overturned as right, is a good carton")
    return _add_good(screen, draft, encode_jpeg(frame, quality=98), Message("Record {}", record))


def _add_good(screen: Parts, draft: str, photo: bytes, name: str | None = None) -> GoodPhoto:
    good = screen.teacher.draft(draft).good
    decode_image(photo)
    if len(photo) + sum(len(data) for _, data in good) > _MOST_GOOD_BYTES:
        raise UserError("That is too many photos at once. Approve these first")
    good.append((name or Message("Photo {}", len(good) + 1), photo))
    return GoodPhoto(index=len(good) - 1)


@router.post("/format")
def propose_format(field: TappedField) -> Understood:
    """The format that a field's name and text suggest."""
    try:
        return Understood(format=understand(FieldRequest(**dict(field))).format)
    except AmbiguousFormat as doubt:
        text = normalise(field.text)
        return Understood(patterns={each: parse_date(each, text) for each in doubt.patterns})


@router.post("/{draft}/proposal", response_model=Proposal)
def propose_recipe(
    draft: str, design: Design, screen: Screen, skip_unfit: bool = False
) -> Proposal | Response:
    """The recipe that the design makes, if need be without the edits that do not fit.

    A refusal that is about a place on the photo has the path of a `picture` that outlines it.
    """
    held, station = screen.teacher.draft(draft), screen.setup.station
    try:
        proposal, reference = screen.teacher.run(
            lessons.propose, held.source, design, tuple(held.good), station, skip_unfit
        )
    except UserError as error:
        if not error.places:
            raise
        picture = picture_of_refusal(decode_image(held.source.photo), held.source.lens, error)
        path = _shown(draft, held, "refused", encode_jpeg(picture))
        return refused(409, str(error), picture=path)
    return proposal.model_copy(update={"picture": _shown(draft, held, "reference", reference)})


@router.post("/{draft}/trial")
def try_recipe(draft: str, design: Design, screen: Screen) -> list[Trial]:
    """Its verdicts on the taught picture, and then on stored cartons, the gravest change first."""
    held = screen.teacher.draft(draft)
    held.tried, own = screen.teacher.run(
        lessons.try_out, held.source, design, tuple(held.good), screen.setup.station
    )
    assessment = held.tried.assessment
    reference = _shown(draft, held, "reference", encode_jpeg(assessment.label.reference))
    first = views.judged(held.tried.own, _shown(draft, held, "own", own), reference)
    return [Trial(**dict(first))] + [
        Trial(
            **dict(
                views.judged(each.after, views.picture_path(each.record_id, each.view), reference)
            ),
            record_id=each.record_id,
            difference=each.kind,
        )
        for each in assessment.outcome.replayed
        if each.record_id
    ]


@router.get("/{draft}/progress")
def read_progress(draft: str, screen: Screen) -> tuple[int, int]:
    """During a trial: how many painted defects are settled, and of how many."""
    return screen.teacher.progress


@router.post("/{draft}/cancel")
def cancel_trial(draft: str, screen: Screen) -> Done:
    """End the draft's trial, which is then refused. The draft stays."""
    screen.teacher.cancel(screen.teacher.draft(draft).source)
    return Done()


@router.get("/{draft}/assessment")
def read_assessment(draft: str, screen: Screen) -> Assessed:
    """What the design that was last tried would change, and what stands against it."""
    held = screen.teacher.draft(draft)
    tried = _tried(held)
    assessment = tried.assessment
    misses = [
        Spoiled(
            defect=m.kind,
            part=m.part,
            place=m.place,
            is_new=m.is_new,
            picture=_shown(draft, held, f"miss{n}", m.jpeg),
        )
        for n, m in enumerate(assessment.proof.misses)
    ]
    return Assessed(
        changes=assessment.changes,
        objections=assessment.objections,
        warnings=[*assessment.warnings, *tried.notes],
        needs_consent=tried.needs_consent,
        counts=assessment.counts(),
        spoiled_escapes=[each for each in misses if each.is_new],
        misses=[each for each in misses if not each.is_new],
    )


@router.post("/{draft}/approval")
def approve_recipe(
    draft: str, approval: Approval, screen: Screen, user: Annotated[User, needs("teach")]
) -> Approved:
    """Put the design that was last tried into service, as the recipe's next version.

    A repeat, as after a lost reply, gives the same version.
    """
    held = screen.teacher.draft(draft)
    if held.saved and held.saved[0] == approval.design and not held.tried:
        return Approved(version=held.saved[1])
    tried = _tried(held, approval.design)
    if tried.needs_consent and not approval.accept_losses:
        raise UserError("The recipe would check less. Accept that first")
    version = put_into_service(
        screen.setup.station, tried.assessment, user.name, approval.why, screen.send
    )
    held.tried, held.saved = None, (approval.design, version)
    return Approved(version=version)


@router.get("/{draft}/{picture}", response_class=Response)
def read_draft_picture(draft: str, picture: str, screen: Screen) -> Response:
    """As JPEG: `whole`, `flat`, `reference`, or `own`, which is the trial's first picture."""
    held = screen.teacher.draft(draft)
    if picture == "whole" and held.source.photo:
        return Response(encode_jpeg(decode_image(held.source.photo)), media_type="image/jpeg")
    if picture not in held.pictures:
        raise UserError("No picture was kept")
    return Response(held.pictures[picture], media_type="image/jpeg")


def _shown(key: str, draft: Draft, name: str, jpeg: bytes) -> str:
    """Keep a draft's picture, and return a URL that changes with it, as browsers cache them."""
    draft.pictures[name] = jpeg
    return f"/api/teach/{key}/{name}?{crc32(jpeg)}"


def _tried(draft: Draft, design: Design | None = None) -> Tried:
    if draft.tried is None or design not in (None, draft.tried.design):
        raise UserError("Try the recipe before approving it")
    return draft.tried
