"""Teaching a code that is printed straight on a can or a pack.

What the person typed picks the colour, size and framing in which the print reads best. The line
then reads it unaided.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from rapidfuzz import fuzz

from edge_app.errors import Refusal, UserError
from edge_app.judge.proposals import propose_rules
from edge_app.label.base import Image
from edge_app.label.formats import pitches_in, same_value
from edge_app.label.recipe import (
    ANYWHERE,
    CodeLine,
    CodePlace,
    CodeSearch,
    FieldSpec,
    Recipe,
    TaughtLabel,
)
from edge_app.reader.code_only import (
    Row,
    Sizes,
    find_rows,
    framing_of,
    read_code,
    read_row,
)
from edge_app.reader.geometry import (
    Points,
    Pyramid,
    bounds,
    mapped,
    project,
    scaling,
    shifting,
    side_lengths,
)
from edge_app.reader.images import has_colour, to_grey
from edge_app.reader.models import Models
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.reader.ocr.strip import TEXT_PX, span_of, text_of
from edge_app.reader.template import Template, ink_channel
from edge_app.reader.values import SURE, candidate_of
from edge_app.teaching.request import ParsedRequest

_SIDES_PX = (640, 960, 400, 1440)
_FRAMINGS = tuple(product((0, 1.2, 2), (1, 0.7, 0.5, 1.3)))
"""Blur joins dots into strokes, and a stretch brings wide or narrow print to a usual shape."""
_DETECTED_TEXT_PX = (11, 15, 20)
_TURNS_DEG = (0, 35, 100, 205)
_USUAL_REACH = 0.25
_SIDE_PX = 160


@dataclass(frozen=True)
class _Place:
    row: Row
    start: int
    end: int
    confidence: float


def code_recipe(
    name: str, photo: Image, wanted: Sequence[ParsedRequest], models: Models
) -> TaughtLabel:
    if not wanted:
        raise UserError("--code-only needs each value as printed, as in --field date=2027/03/14")
    if prose := next((each.name for each in wanted if each.format.type == "text"), None):
        raise UserError(
            "{}: --code-only finds a value by its form, and text has none. Write {}:code",
            prose,
            prose,
        )
    search, places = _best_search(photo, wanted, models)
    first = places[0].row
    to_photo = first.to_frame @ scaling(
        TEXT_PX / side_lengths(project(first.to_frame, first.strip.line.corners))[1]
    )
    boxes = [
        mapped(
            np.linalg.inv(to_photo) @ each.row.to_frame,
            each.row.strip.box_of(span_of(each.row.characters[each.start : each.end])),
        )
        for each in places
    ]
    around = bounds([box.corners for box in boxes]).grown(*[2 * boxes[0].height] * 2)
    fields = {}
    for field, place, box in zip(wanted, places, boxes, strict=True):
        height = side_lengths(project(place.row.to_frame, place.row.strip.line.corners))[1]
        box = box._replace(top=box.centre[1] - height / 2, bottom=box.centre[1] + height / 2)
        pitch = round(box.width / pitches_in(field.printed), 1)
        fields[field.name] = FieldSpec(
            format=field.format,
            box=mapped(shifting(-around.left, -around.top), box).rounded(),
            pitch_px=pitch,
        )
    recipe = Recipe(
        name=name,
        has_edge=False,
        fields=fields,
        code=search.model_copy(update={"lines": tuple(_lines(wanted, places)), "place": ANYWHERE}),
        rules=propose_rules({f.name: f.format for f in wanted}, {f.name: f.value for f in wanted}),
    )
    centre = project(to_photo, around.centre)[0]
    taught = TaughtLabel(recipe, Pyramid(photo).sample(to_photo, around))
    recipe = _quickest(taught, photo, centre, wanted, models)
    return replace(taught, recipe=_placed(recipe, photo, centre))


def with_place(taught: TaughtLabel, photo: Image, models: Models) -> TaughtLabel:
    """A recipe that was taught without its place, with that of the code on a good photo."""
    seen = read_code(photo, Template(taught.anywhere()), models).values()
    if not (corners := [field.corners for field in seen if field.corners]):
        raise Refusal("The photo does not show the code {}", taught.recipe.name)
    return replace(taught, recipe=_placed(taught.recipe, photo, np.array(bounds(corners).centre)))


def _placed(recipe: Recipe, photo: Image, centre: Points) -> Recipe:
    """The item is the even surface round the code, such as a can's end, if all of it is in view."""
    zoom = _SIDE_PX / max(photo.shape)
    small = cv2.resize(to_grey(photo), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    length = zoom * bounds([spec.box.corners for spec in recipe.fields.values()]).width
    plain, size = cv2.medianBlur(small, round(length / 2) | 3), np.array(small.shape[::-1])
    x, y = np.minimum(centre * zoom, size - 1).astype(int)
    owners = cv2.connectedComponents(cv2.inRange(plain, 0.6 * plain[y, x], 1.4 * plain[y, x]))[1]
    item = (owners == owners[y, x]).astype(np.uint8)
    _, radius, _, middle = cv2.minMaxLoc(cv2.distanceTransform(item, cv2.DIST_L2, 5))
    is_whole = item[1:-1, 1:-1].sum() == item.sum()
    if not (is_whole and radius > math.dist(middle, (x, y)) + length / 2):
        radius, middle = _USUAL_REACH * _SIDE_PX, (x, y)
    a, b = (middle / size).round(3).tolist()
    assert recipe.code is not None
    place = CodePlace(centre=(a, b), reach=round(radius / _SIDE_PX, 3))
    return recipe.model_copy(update={"code": recipe.code.model_copy(update={"place": place})})


def _quickest(
    taught: TaughtLabel,
    photo: Image,
    centre: Points,
    wanted: Sequence[ParsedRequest],
    models: Models,
) -> Recipe:
    """The recipe with the smallest detection picture in which the code is read at every angle.

    Detection is the slowest step.
    """
    recipe = taught.recipe
    assert recipe.code is not None
    turns = (cv2.getRotationMatrix2D(centre.tolist(), angle, 1) for angle in _TURNS_DEG)
    views = [
        cv2.warpAffine(photo, turn, photo.shape[1::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        for turn in turns
    ]

    def reads_rightly(trial: Recipe, view: Image) -> bool:
        fields = read_code(view, Template(replace(taught, recipe=trial)), models)
        pairs = ((each, fields[each.name].value) for each in wanted)
        return all(seen and same_value(each.format.type, seen, each.value) for each, seen in pairs)

    for text_px in _DETECTED_TEXT_PX:
        zoom = round(text_px / min(spec.height for spec in recipe.fields.values()), 3)
        trial = recipe.model_copy(update={"code": recipe.code.model_copy(update={"zoom": zoom})})
        if 0.02 < zoom < recipe.code.zoom and all(reads_rightly(trial, view) for view in views):
            return trial
    return recipe


def _best_search(
    photo: Image, wanted: Sequence[ParsedRequest], models: Models
) -> tuple[CodeSearch, list[_Place]]:
    """The cheapest search that reads every value with confidence, or else the most confident."""
    best: tuple[float, CodeSearch, list[_Place]] | None = None
    texts: list[str] = []
    for search, rows in _searches(photo, wanted, models):
        texts += [text_of(row.characters) for row in rows]
        places = [place for field in wanted if (place := _place(rows, field))]
        if len(places) == len(wanted):
            confidence = min(place.confidence for place in places)
            best = (confidence, search, places) if best is None or confidence > best[0] else best
            if confidence > (1 + SURE) / 2:
                break
    if best is None:
        given = " and ".join(repr(field.printed) for field in wanted)
        nearest = max(texts, key=lambda text: fuzz.ratio(text, wanted[0].printed), default="")
        raise Refusal(
            "{} could not be read on the photo. The nearest print reads {!r}. Type each "
            "value exactly as it is printed, or take a sharper photo.",
            given,
            nearest,
        )
    return best[1:]


def _searches(
    photo: Image, wanted: Sequence[ParsedRequest], models: Models
) -> Iterator[tuple[CodeSearch, list[Row]]]:
    channels = ("grey", "blue", "red", "green") if has_colour(photo) else ("grey",)
    for channel, side_px, light_ink in product(channels, _SIDES_PX, (False, True)):
        zoom = round(min(side_px / max(photo.shape), 2), 3)
        plain = CodeSearch.model_validate(
            {"channel": channel, "light_ink": light_ink, "zoom": zoom}
        )
        frame = ink_channel(photo, plain)
        rows = [row for row in find_rows(frame, plain, Sizes(), models) if _is_dark(row, frame)]
        # Only what is much like a wanted value is worth reading in other ways.
        near = [
            row
            for row in rows
            if len(row.characters) >= min(4, *(len(f.printed) for f in wanted))
            and any(
                fuzz.partial_ratio(loosely(f.printed), loosely(text_of(row.characters))) > 55
                for f in wanted
            )
        ]
        for blur_px, stretch in _FRAMINGS if near else ():
            search = plain.model_copy(update={"blur_px": blur_px, "stretch": stretch})
            framing = framing_of(search)
            yield search, [replace(r, characters=read_row(r.strip, framing, models)) for r in near]


def _is_dark(row: Row, frame: Pyramid) -> bool:
    """Against what lies round it. Heavy light print also reads, from the stock between strokes."""
    line, around = (
        frame.sample(row.to_frame, row.strip.line.grown(reach, reach)) for reach in (0, TEXT_PX)
    )
    ink, stock = np.quantile(line, (0.05, 0.95))
    return bool(np.median(around) > 0.7 * ink + 0.3 * stock)


def _place(rows: Sequence[Row], field: ParsedRequest) -> _Place | None:
    spec = FieldSpec(format=field.format, box=(0, 0, 9, 9))
    length = len(field.printed.replace(" ", ""))
    places = []
    for row in rows:
        for start, end in (
            (s, s + length + more) for s in range(len(row.characters)) for more in (0, -1, -2)
        ):
            read = candidate_of(row.characters[start:end], spec)
            if (
                end <= len(row.characters)
                and read.value
                and same_value(field.format.type, read.value, field.value)
            ):
                places.append(_Place(row, start, end, read.confidence))
    return max(places, key=lambda place: (place.end - place.start, place.confidence), default=None)


def _lines(wanted: Sequence[ParsedRequest], places: Sequence[_Place]) -> Iterator[CodeLine]:
    """Group the fields that follow one another directly: they are looked for together."""
    groups: list[list[tuple[ParsedRequest, _Place]]] = []
    for field, place in sorted(zip(wanted, places, strict=True), key=lambda pair: pair[1].start):
        group = next(
            (g for g in groups if g[-1][1].row is place.row and g[-1][1].end == place.start), None
        )
        if group is None:
            groups.append(group := [])
        group.append((field, place))
    for group in groups:
        yield CodeLine(
            fields=tuple(field.name for field, _ in group),
            before=group[0][0].before,
            after=group[-1][0].after,
        )
