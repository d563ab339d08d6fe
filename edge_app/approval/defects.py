"""The defects that a good photo is spoiled with: some for each word, mark, field and bare area."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from random import Random
from statistics import median
from typing import Literal

import numpy as np

from edge_app.approval.spoiling import Kind, Letter, Patch, Sheet, stand_in
from edge_app.label.base import Box, Corners, Image, Point
from edge_app.label.reading import Reading
from edge_app.label.recipe import TaughtLabel
from edge_app.messages.message import Message
from edge_app.reader.geometry import Pyramid, bounds, box_to_quad, crop, project, whole
from edge_app.reader.lines import Line, find_lines, lines_in, recognised
from edge_app.reader.models import Models

Part = Literal["field", "word", "mark", "bare", "barcode", "variable", "ignored"]
"""A `barcode` is its text line here."""
Inspected = tuple[TaughtLabel, Reading]
_IN_TURN: tuple[Kind, ...] = ("erased", "added", "blot")
_SIGN = re.compile(r"[-+<>](?= ?[0-9])|(?<=[0-9])[.,](?= ?[0-9])")
"""A mark that changes a number."""
_DETECTION_SIDE_PX = 1280
_LONGEST_WORD = 12
_CELL = 2.5
"""In text heights: what is neither field nor word is spoiled in cells of this length."""
_MOST_CELLS = 40


@dataclass(frozen=True, eq=False)
class Defect:
    kind: Kind
    part: Part
    place: str
    """A field's name, a word, or where on the label it is."""
    patch: Patch
    is_chosen: bool = False
    """It lies in print that the recipe leaves free, and says so."""


def field_defects(
    frame: Image, corners: Corners, name: str, random: Random, models: Models
) -> Iterator[Defect]:
    sheet = Sheet(frame, corners, margin=2)
    loose = sheet.box.grown(*[sheet.box.height / 6] * 2)
    lines = lines_in(Pyramid(sheet.grey), np.eye(3), sheet.grey, [loose], models)
    letters = [each for line in lines for each in _letters(line) if loose.contains(each.box.centre)]
    for kind, patch in _in_word(sheet, letters, letters, [*_IN_TURN, "clipped_top"], random):
        yield Defect(kind, "field", name, patch)


def defects_of(
    frame: Image, own: Inspected, earlier: Inspected | None, turn: int, models: Models
) -> Iterator[Defect]:
    """Each `turn` takes other letters and other kinds of defect.

    Print that the `earlier` recipe checked is spoiled as closely as then, though it is now free.
    """
    random, both = Random(turn), [each for each in (earlier, own) if each]
    fields = {f.corners: name for _, seen in both for name, f in seen.fields.items() if f.corners}
    for name, corners in {name: corners for corners, name in fields.items()}.items():
        yield from field_defects(frame, corners, name, random, models)
    if own[1].corners is None:
        return
    sheet = Sheet(frame, own[1].corners)
    now, before = _parts(sheet, own), _parts(sheet, earlier or own)
    side_px = min(_DETECTION_SIDE_PX, round(1.5 * max(sheet.box)))
    lines = find_lines(Pyramid(sheet.grey), np.eye(3), sheet.box, side_px, models)
    words = [word for line in recognised(lines, models) for word in _words(line, now + before)]
    letters = [letter for word in words for letter in word]
    for number, word in enumerate(words, turn):
        centre = word[len(word) // 2].box.centre
        part, was = _part_at(centre, now), _part_at(centre, before)
        is_free = {part, was} <= {"variable", "ignored"}
        kinds: list[Kind] = ["blot"] if is_free else [_IN_TURN[number % len(_IN_TURN)]]
        for kind, patch in _in_word(sheet, word, letters, kinds, random):
            is_chosen = part == "ignored" or (part == "variable" and kind != "blot")
            if "field" not in (part, was) and not (is_chosen and is_free):
                yield Defect(kind, part, "".join(e.character for e in word), patch, is_chosen)
    taken = [box for part, box in before if part != "ignored"]
    yield from _between(sheet, words, taken, now, turn, random)


def _parts(sheet: Sheet, inspected: Inspected) -> list[tuple[Part, Box]]:
    """Where on the sheet the print is not plain fixed print."""
    label, seen = inspected
    assert seen.corners is not None
    to_frame, zones = box_to_quad(whole(label.reference), seen.corners), label.recipe.zones
    lines = {each.zone: each.corners for each in seen.variable}
    parts: list[tuple[Part, Box]] = []
    parts += [("field", sheet.place_of(f.corners)) for f in seen.fields.values() if f.corners]
    for index, zone in enumerate(zones):
        box = sheet.place_of(lines.get(index) or project(to_frame, zone.box.corners))
        if zone.kind == "ignored" or (zone.kind == "variable" and zone.reads == "anything"):
            parts.append((zone.kind, box))
        elif zone.barcode:
            parts.append(("barcode", box))
    # A symbol is spoiled nowhere: it has its own check digits and its grade.
    return parts + [("field", sheet.place_of(b.corners)) for b in seen.barcodes if b.corners]


def _part_at(point: Point, parts: Sequence[tuple[Part, Box]]) -> Part:
    return next((part for part, box in parts if box.contains(point)), "word")


def _letters(line: Line) -> list[Letter]:
    """Each with the pale fringe of its ink, as far as its neighbours leave room."""
    cells, letters = [line.box.moved(-2 * line.box.width, 0), *line.cells], []
    cells.append(line.box.moved(2 * line.box.width, 0))
    for character, before, own, after in zip(
        line.packed, cells, cells[1:], cells[2:], strict=False
    ):
        left = max((before.right + own.left) / 2, own.left - own.height / 8)
        right = min((own.right + after.left) / 2, own.right + own.height / 8)
        letters.append(Letter(character, own._replace(left=left, right=right)))
    return letters


def _words(line: Line, parts: Sequence[tuple[Part, Box]]) -> Iterator[list[Letter]]:
    """Those that read surely, cut where another part begins. Other print counts as marks."""
    letters, starts = _letters(line), np.cumsum([*map(line.breaks_before, range(len(line.cells)))])

    def word_of(index: int) -> tuple[int, list[bool]]:
        return starts[index], [box.contains(letters[index].box.centre) for _, box in parts]

    for _, group in groupby(range(len(letters)), word_of):
        own = list(group)
        if median(line.characters[index].glyph.confidence for index in own) > 0.9:
            for piece in np.array_split(own, 1 + len(own) // _LONGEST_WORD):
                yield [letters[index] for index in piece]


def _in_word(
    sheet: Sheet,
    word: Sequence[Letter],
    letters: Sequence[Letter],
    kinds: Sequence[Kind],
    random: Random,
) -> Iterator[tuple[Kind, Patch]]:
    """One letter replaced, each sign or point lost, and a defect of each of the `kinds`."""
    own = [each for each in word if each.character.isalnum() and each.box.width > 1]
    if not own:
        return
    signs = _SIGN.finditer("".join(each.character for each in word))
    plans: list[tuple[Kind, Box, Box]] = [
        ("sign_lost", word[m.start()].box, own[0].box) for m in signs
    ]
    pairs = [(each, other) for each in own if (other := stand_in(each, letters, random))]
    plans += [("replaced", a.box, b.box) for a, b in random.sample(pairs, min(1, len(pairs)))]
    for kind in kinds:
        box = model = random.choice(own).box
        if kind == "clipped_top":
            box = bounds([each.box.corners for each in word])
        elif kind == "added":
            box = box.moved(word[-1].box.right - box.left + box.height / 6, 0)
        plans.append(
            (kind if kind != "added" or sheet.is_bare(box, model) else "erased", box, model)
        )
    for kind, box, model in plans:
        if patch := sheet.spoil(kind, model if kind == "erased" else box, model):
            yield kind, patch


def _between(
    sheet: Sheet,
    words: Sequence[Sequence[Letter]],
    taken: Sequence[Box],
    parts: Sequence[tuple[Part, Box]],
    turn: int,
    random: Random,
) -> Iterator[Defect]:
    """A further line or a blot in each bare cell, and an erasure in each cell of a mark."""
    boxes = [bounds([each.box.corners for each in word]) for word in words]
    if not boxes:
        return
    height = float(np.quantile([box.height for box in boxes], 0.3))
    model = min(boxes, key=lambda box: abs(box.height - height) + abs(box.width - 3 * height) / 4)
    model = model._replace(right=min(model.right, model.left + _CELL * height))
    inner = sheet.box.grown(*[-0.03 * max(sheet.box) - height / 2] * 2)
    xs = np.arange(inner.left, inner.right - model.width, height)
    ys = np.arange(inner.top, inner.bottom - height, height / 2)
    places = [Box(x, y, x + model.width, y + model.height) for y, x in product(ys, xs)]
    cells: list[Box] = []
    random.shuffle(places)
    for each in places:
        is_taken = any(map(each.grown(2, height / 3).meets, (*taken, *boxes)))
        if not (is_taken or any(map(each.grown(2 * height, height).meets, cells))):
            cells.append(each)
    for number, cell in enumerate(cells[:_MOST_CELLS], turn):
        part = next((part for part, box in parts if box.meets(cell)), None)
        is_bare = sheet.is_bare(cell.grown(2, height / 4), model)
        kind: Kind = "erased" if not is_bare else "blot" if number % 3 == 0 else "further_line"
        patch = sheet.spoil(kind, cell, model)
        # The fringe of a mark is too little to be missed.
        if patch and (
            is_bare or np.std(crop(sheet.grey, cell)) > np.std(crop(sheet.grey, model)) / 2
        ):
            across, down = np.divide(cell.centre, sheet.box[2:])
            place = Message("{:.0%} across, {:.0%} down", across, down)
            is_chosen = part in ("variable", "ignored")
            yield Defect(kind, "bare" if is_bare else "mark", place, patch, is_chosen)
