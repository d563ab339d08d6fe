"""Synthetic strips of one value each, sound or damaged, among whatever surrounds real values."""

import math
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.ink import stock_brightness
from edge_app.reader.ocr.damage import LETTERS, STRIDE, Kind, Letter, Strip, cut_strip
from edge_app.simulator.labels import marks, scene
from edge_app.simulator.labels.defects import FADED_DENSITY
from edge_app.simulator.labels.lettering import Lettering, Pen, region, text_width, write
from edge_app.simulator.labels.marks import Span
from edge_app.simulator.labels.printing import grain
from edge_app.simulator.labels.typefaces import InkJet, shipped_font
from edge_app.training import texts, wear
from edge_app.training.coders import Coder
from edge_app.training.faces import Faces

SHARES: dict[Kind | None, float] = {
    None: 0.48, "void": 0.21, "dead_lines": 0.145, "cut_off": 0.11, "blot": 0.06,
    "clipped": 0.07, "covered": 0.11, "faded": 0.015,
}  # fmt: skip
_GROSS: tuple[Kind | None, ...] = (None, "blot", "covered", "faded")
_ATTEMPTS = 12
_REMAINS, _BLOTS = "???((().'\"/[<", "??**#@&"
"""What a recogniser calls what is left of a character, and one that is blotted."""
_CASE_TWINS = "cCkKoOpPsSuUvVwWxXzZ"


class Sample(NamedTuple):
    strip: Strip
    kind: Kind | None
    span: Span
    """The damaged columns of the strip."""
    whole: list[tuple[int, int]]
    """The answer nearest the middle of each unspoiled character, and that character's number."""
    spoiled: list[slice]
    """The answers over each spoiled character that was read."""


@dataclass
class _Sheet:
    """A scrap of label with one value in the middle."""

    ink: Image
    value: Lettering
    stock: Image
    """The brightness of the paper, and of the carton beyond its edge."""
    waves: bool


def make_sample(faces: Faces, random: Random) -> Sample:
    [kind] = random.choices(list(SHARES), list(SHARES.values()))
    while True:
        sheet = _sheet(faces, random, any_words=kind in _GROSS)
        clean = sheet.ink.copy()
        tries = (_damage(sheet, kind, random) for _ in range(_ATTEMPTS))
        span = next(filter(None, tries), None) if kind else (0.0, 0.0)
        if not span:
            continue
        read, whole, spoiled = _reading(sheet, clean, random)
        if strip := _photograph(sheet, kind, span, read, random):
            return Sample(
                strip,
                kind,
                (strip.column(span[0]), strip.column(span[1])),
                [(_answer(strip, (each.left + each.right) / 2), each.number) for each in whole],
                [slice(_answer(strip, s.left), _answer(strip, s.right) + 1) for s in spoiled],
            )


def _answer(strip: Strip, x: float) -> int:
    return min(max(int(strip.column(x) / STRIDE), 0), len(strip.letters) - 1)


def _reading(sheet: _Sheet, clean: Image, random: Random) -> tuple[list[Letter], ...]:
    """What a recogniser might make of the value, its whole characters, and its spoiled ones."""
    value = sheet.value
    read, whole, spoiled = [], [], []
    for character, cell in zip(value.text, value.cells, strict=True):
        if not cell.width:
            continue
        before, after = region(clean, cell), region(sheet.ink, cell)
        weight = max(int(before.sum()), 1)
        slip = value.height * random.gauss(0, random.choice([0.03, 0.03, 0.03, 0.18]))
        letter = Letter(character, cell.left + slip, cell.right + slip)
        if cv2.absdiff(before, after).sum() < 0.15 * weight:
            whole.append(Letter(character, cell.left, cell.right))
            is_kept, is_mistaken = random.random() > 0.002, random.random() < 0.002
        else:
            is_kept = after.sum() > 0.08 * weight and random.random() > 0.1
            is_mistaken = random.random() < 0.05
            if random.random() < 0.25:
                names = _BLOTS if after.sum() > weight else _REMAINS
                letter = letter._replace(character=random.choice(names))
            else:
                spoiled += [letter] if is_kept else []
        if character in _CASE_TWINS and random.random() < 0.1:
            letter = letter._replace(character=character.swapcase())
        if is_mistaken:
            letter = letter._replace(
                character=random.choice(LETTERS[: random.choice([11, 60, None])])
            )
        read += [letter] if is_kept else []
    return read, whole, spoiled


def _sheet(faces: Faces, random: Random, any_words: bool) -> _Sheet:
    height = random.randint(15, 34)
    text = texts.latin_value(random)
    face = faces.latin(random, text)
    stretch = random.choice([1, random.uniform(0.8, 1.2), random.uniform(0.5, 1.6)])
    if isinstance(face, Coder):
        stretch = math.sqrt(stretch)
    if faces.chinese and random.random() < 0.15:
        face, text = random.choice(faces.chinese), texts.chinese_value(random)
        if any_words and random.random() < 0.3:
            text = texts.chinese_words(random)
        elif random.random() < 0.3:
            face, height = InkJet(random.choice([0.85, 1, 1.3]), 0.9), max(height, 21)
        elif random.random() < 0.5:
            face = shipped_font(random.choice(["chinese_sans", "chinese_serif"]))
    tracking = random.choice([0, 0, random.uniform(-0.05, 0.12), random.uniform(0, 0.35)])
    pen = Pen(face, height, stretch, tracking)
    ink = np.zeros((round(2.4 * height), round(text_width(pen, text)) + 2 * height), np.uint8)
    value = write(ink, pen, text, height, 1.65 * height)
    if random.random() < 0.3:
        _pale_separators(ink, value, random)
    stock = np.full_like(ink, random.randint(110, 245))
    _surround(
        ink, value, pen if random.random() < 0.5 else Pen(faces.latin(random), height), random
    )
    waves = random.random() < (0.5 if isinstance(face, Coder) else 0.1)
    sheet = _Sheet(wear.printed(ink, height, random), value, stock, waves)
    if random.random() < 0.18:
        _label_edge(sheet, random.randrange(4), height * random.uniform(0.04, 0.45), random)
    return sheet


def _pale_separators(ink: Image, value: Lettering, random: Random) -> None:
    """A lone drop of ink shows less than one in a stroke, and a colon's two may differ."""
    for character, cell in zip(value.text, value.cells, strict=True):
        if character in ".,:":
            drops = region(ink, cell)
            densities = np.linspace(random.uniform(0.3, 1), random.uniform(0.3, 1), len(drops))
            drops[:] = drops * densities[:, None]


def _surround(ink: Image, value: Lettering, pen: Pen, random: Random) -> None:
    """Captions, units, close lines, barcodes, printed marks and table rules."""
    box, height = value.box, value.height
    pen = replace(pen, height=round(height * random.uniform(0.6, 1.1)))
    baseline = 1.65 * height

    def gap(low: float, high: float) -> float:
        return height * random.uniform(low, high)

    if random.random() < 0.3:
        words = texts.word(random)[-2:]
        write(ink, pen, words, box.left - text_width(pen, words) - gap(0.1, 0.6), baseline)
    if random.random() < 0.2:
        write(ink, pen, texts.word(random)[:2], box.right + gap(0.06, 0.6), baseline)
    for y in (box.top - gap(0, 0.35), box.bottom + pen.height + gap(0, 0.35)):
        if random.random() < 0.22:
            words = texts.latin_value(random) + texts.word(random)
            write(ink, pen, words, random.uniform(-height, box.centre[0]), y)
    rows, columns = ink.shape
    if random.random() < 0.06:
        _mark_beside(ink, box.grown(gap(0.15, 0.6), gap(0.1, 0.4)), height, random)
    if random.random() < 0.05:
        bars = np.repeat([255 * random.getrandbits(1) for _ in range(columns)], 3)[:columns]
        above = random.random() < 0.5
        band = (
            slice(max(round(box.top - gap(0, 0.3)), 0))
            if above
            else slice(round(box.bottom + gap(0, 0.3)), rows)
        )
        ink[band] = bars
    if random.random() < 0.25:
        thick = max(gap(0.03, 0.14), 1)
        inner = box.grown(gap(0.12, 0.6), gap(0.04, 0.35))
        rules = [Box(0, y, columns, y + thick) for y in (inner.top - thick, inner.bottom)]
        rules += [Box(x, 0, x + thick, rows) for x in (inner.left - thick, inner.right)]
        for rule in random.sample(rules, random.randint(1, 4)):
            region(ink, rule)[:] = 255


def _mark_beside(ink: Image, clear: Box, height: int, random: Random) -> None:
    """A corner mark, a block or part of a picture, which keeps out of the `clear` box."""
    mark = np.zeros_like(ink)
    x, y = random.choice([clear.left, clear.right]), random.uniform(clear.top, clear.bottom)
    outline = Box(x, y, x, y).grown(*(height * random.uniform(0.3, 1.3) for _ in "xy"))
    points = scene.rounded(outline, random.choice([0.1, min(outline.width, outline.height) / 2]))
    if random.random() < 0.5:
        scene.fill(mark, points, (255,))
    else:
        thickness = round(height * random.uniform(0.08, 0.3))
        cv2.polylines(mark, [points.astype(np.int32)], True, (255,), thickness)
    region(mark, clear)[:] = 0
    np.maximum(ink, mark, out=ink)


def _beyond(sheet: _Sheet, side: int, distance: float) -> Box:
    """All that lies more than so far from the value, on one side in the order of a box's."""
    rows, columns = sheet.ink.shape
    sides = [0.0, 0.0, float(columns), float(rows)]
    sides[(side + 2) % 4] = sheet.value.box.grown(distance, distance)[side]
    return Box(*sides)


def _label_edge(sheet: _Sheet, side: int, distance: float, random: Random) -> None:
    outside = _beyond(sheet, side, distance)
    region(sheet.ink, outside)[:] = 0
    region(sheet.stock, outside)[:] = int(sheet.stock.max()) * random.uniform(0.2, 0.8)


def _damage(sheet: _Sheet, kind: Kind | None, random: Random) -> Span | None:
    if kind == "clipped":
        return _clip(sheet, random)
    if kind == "covered":
        return _cover(sheet, random)
    if kind == "faded":
        return _fade(sheet, random)
    choices: dict[Kind | None, list[marks.Mark]] = {
        "blot": [marks.blot, marks.blot, marks.blot, _smear, _flood],
        "void": [*[marks.void] * 4, marks.scratch, _scuff, _scuff, _wrinkle],
        "cut_off": [marks.cut_off],
        "dead_lines": [*[marks.dead_columns] * 4, marks.dead_rows],
    }
    return random.choice(choices[kind])(sheet.ink, sheet.value, random)


def _smear(ink: Image, value: Lettering, random: Random) -> Span | None:
    """One or two characters are filled in solid, or wiped into a grey streak."""
    first = random.randrange(len(value.characters))
    cells = value.characters[first : first + random.randint(1, 2)]
    box = cells[0]._replace(right=cells[-1].right)
    if box.width < 0.35 * value.height:
        return None
    shape = np.zeros_like(ink)
    region(shape, box.grown(*(value.height * random.uniform(-0.03, 0.2) for _ in "xy")))[:] = 255
    softness = value.height * random.choice([0.02, random.uniform(0.05, 0.2)])
    shape = cv2.GaussianBlur(shape, (0, 0), softness)
    np.maximum(ink, cv2.convertScaleAbs(shape, alpha=random.uniform(0.8, 1.2)), out=ink)
    return box.left, box.right


def _scuff(ink: Image, value: Lettering, random: Random) -> Span | None:
    """A blade or a grit has gone to and fro over a character or two, and smeared what it took."""
    first = random.randrange(len(value.characters))
    cells = value.characters[first : first + random.choice([1, 1, 2])]
    box, heading = cells[0]._replace(right=cells[-1].right), random.uniform(0, math.pi)
    cuts, dust = np.zeros((2, *ink.shape), np.uint8)
    for _ in range(random.randint(4, 22)):
        middle = np.array(
            [random.uniform(box.left, box.right), random.uniform(box.top, box.bottom)]
        )
        angle, reach = random.gauss(heading, 0.35), value.height * random.uniform(0.15, 0.7)
        way = reach * np.array([math.cos(angle), math.sin(angle)])
        ends = np.round([middle - way, middle + way]).astype(np.int32)
        plane = random.choice([cuts, cuts, cuts, dust])
        cv2.polylines(plane, [ends], False, (random.randint(130, 255),), random.choice([1, 1, 2]))
    if not 0.27 < max(marks.share_lost(ink, cuts, cell) for cell in cells) < 0.8:
        return None
    ink[:] = np.maximum(ink * (1 - cuts / 255), dust * random.uniform(0, 0.7))
    return box.left, box.right


def _wrinkle(ink: Image, value: Lettering, random: Random) -> Span | None:
    """A fold in the ribbon leaves one or two thin, slanting blanks."""
    cell, blank = random.choice(value.characters), np.zeros_like(ink)
    angle = random.choice([-1, 1]) * random.uniform(20, 70)
    size = 6 * value.height, max(value.height * random.uniform(0.11, 0.2), 2)
    for step in (0, random.uniform(0.3, 0.9))[: random.randint(1, 2)]:
        middle = (
            cell.centre[0] + step * value.height,
            cell.top + random.uniform(0.2, 0.8) * cell.height,
        )
        scene.fill(blank, cv2.boxPoints((middle, size, angle)), (255,))
    if cell.width < value.height / 3 or not 0.17 < marks.share_lost(ink, blank, cell) < 0.6:
        return None
    cv2.subtract(ink, blank, dst=ink)
    return cell.left, cell.right


def _flood(ink: Image, value: Lettering, random: Random) -> Span | None:
    """Ink fills a character out to its outline, which leaves no telling a 0 from an 8."""
    cell = random.choice(value.characters)
    character = region(ink, cell)
    points = cv2.findNonZero((character > 100).astype(np.uint8))
    if points is None or cell.width < 0.4 * value.height:
        return None
    filled = cv2.fillConvexPoly(character.copy(), cv2.convexHull(points), (int(character.max()),))
    if filled.sum() < 1.5 * character.sum():
        return None
    character[:] = filled
    return cell.left, cell.right


def _clip(sheet: _Sheet, random: Random) -> Span | None:
    value, side = sheet.value, random.choice([1, 1, 1, 3])
    level = marks.clip_level(sheet.ink, value, random, at_top=side == 1)
    if level is None:
        return None
    depth = abs(level - value.box[side])
    region(sheet.ink, _beyond(sheet, side, -depth))[:] = 0
    if random.random() < 0.6:
        _label_edge(sheet, side, value.height * random.uniform(0, 0.4) - depth, random)
    return value.box.left, value.box.right


def _cover(sheet: _Sheet, random: Random) -> Span | None:
    """A sticker's corner or a fingertip comes in from any side."""
    value = sheet.value
    cell = random.choice(
        [value.characters[0], value.characters[-1], random.choice(value.characters)]
    )
    width = value.height * random.uniform(1.2, 4)
    outline = scene.rounded(
        Box(0, -width / 2, 12 * width, width / 2), width * random.uniform(0.03, 0.5)
    )
    outward = 0 if cell.centre[0] > value.box.centre[0] else math.pi
    angle = random.choice([outward, outward, random.uniform(0, math.tau)]) + random.gauss(0, 0.25)
    cos, sin = math.cos(angle), math.sin(angle)
    tip = (
        cell.left + cell.width * random.uniform(-0.2, 1.2),
        cell.top + cell.height * random.random(),
    )
    points = outline @ [[cos, sin], [-sin, cos]] + tip
    shape = np.zeros_like(sheet.ink)
    scene.fill(shape, points, (255,))
    shares = [marks.share_lost(sheet.ink, shape, cell) for cell in value.characters]
    if max(shares) < 0.4 or min(shares) > 0.9:
        return None
    sheet.ink[shape > 127] = 0
    if random.random() < 0.65:
        words = np.zeros_like(shape)
        pen = Pen(shipped_font("bold"), round(value.height * random.uniform(0.6, 2)))
        text = random.choice([texts.latin_value(random), texts.word(random).upper()])
        write(words, pen, text * 3, 0, (len(words) + pen.height) * random.uniform(0.4, 0.65))
        turn = cv2.getRotationMatrix2D(value.box.centre, -math.degrees(angle), 1)
        inside = cv2.erode(shape, np.ones((random.choice([9, 15]),) * 2))
        sheet.ink |= cv2.bitwise_and(cv2.warpAffine(words, turn, words.shape[::-1]), inside)
    paper = int(sheet.stock.max())
    level = min(paper * random.choice([random.uniform(0.3, 1.3), 1.03]), 255)
    scene.fill(sheet.stock, points, (level,))
    rim = (min(level, paper) * random.uniform(0.55, 0.92),)
    cv2.polylines(sheet.stock, [points.astype(np.int32)], True, rim, random.choice([1, 1, 2, 3]))
    left, _, columns, _ = cv2.boundingRect(region(shape, value.box._replace(left=0)))
    return left, left + columns


def _fade(sheet: _Sheet, random: Random) -> Span | None:
    """One end pales. A value that is pale throughout is left to the check on contrast."""
    box, cells = sheet.value.box, sheet.value.characters
    if len(cells) < 3:
        return None
    x = random.choice(cells[1:-1]).centre[0]
    reach = sheet.value.height * random.choice([-1, 1]) * random.uniform(0.1, 0.6)
    progress = np.clip((np.arange(sheet.ink.shape[1]) - x) / reach + 0.5, 0, 1)
    sheet.ink[:] = sheet.ink * (1 - progress * (1 - random.uniform(*FADED_DENSITY)))
    return (x, box.right) if reach > 0 else (box.left, x)


def _photograph(
    sheet: _Sheet, kind: Kind | None, span: Span, read: list[Letter], random: Random
) -> Strip | None:
    height, box = sheet.value.height, sheet.value.box
    if kind == "blot" and random.random() < 0.5:
        reach = random.uniform(0, 0.25) * height
        box = Box(
            min(box.left, span[0]), box.top - reach, max(box.right, span[1]), box.bottom + reach
        )
    own = np.zeros_like(sheet.ink)
    region(own, box)[:] = region(sheet.ink, box)
    layers = cv2.merge([sheet.ink, own, sheet.stock])
    ink, own, stock = cv2.split(wear.bent(layers, height, sheet.waves, random))
    left, top, columns, rows = cv2.boundingRect(
        cv2.compare(own, np.full_like(own, 20 if kind == "faded" else 60), cv2.CMP_GT)
    )
    if rows < 0.4 * height:
        return None
    found = Box(left, top, left + columns, top + rows)
    if random.random() < 0.35:
        # The reader's box is a capital high, whatever brackets and commas reach beyond it.
        cells = sheet.value.characters
        found = found._replace(top=min(c.top for c in cells), bottom=max(c.bottom for c in cells))
    if kind in ("covered", "cut_off"):
        found = box if random.random() < (0.65 if kind == "covered" else 0.45) else found
    elif kind != "faded" and random.random() < 0.08:
        found = _out_to_a_speck(ink, stock, found, height, random)
    ends = found.grown(height * random.uniform(0.06, 0.35), 0)
    found = _misjudged(found, height, random)
    if kind in (None, "void") and random.random() < 0.08:
        # Sheen or a seam beside the value has drawn its box out.
        found = found._replace(
            left=found.left - height * random.uniform(0, 0.6),
            right=found.right + height * random.uniform(0, 0.4),
        )
    if sheet.waves and random.random() < 0.5:
        # A long line that waves or tilts leaves this part of it high or low in its box.
        slack = height * random.uniform(0, 0.3)
        found = found.grown(0, slack * random.uniform(0.3, 1)).moved(
            0, random.choice([-slack, slack])
        )
    texture = grain(ink.shape, random, 2.0)
    depth = random.choice([0, 0.05, 0.2])
    stock = cv2.addWeighted(stock, 1, texture, depth, -128 * depth)
    bare = cv2.bitwise_not(cv2.convertScaleAbs(ink, alpha=random.uniform(0.5, 0.97)))
    grey = cv2.multiply(stock, bare, scale=1 / 255)
    if random.random() < 0.05:
        grey = wear.embossed(ink, stock, height, random)
    elif random.random() < 0.1:
        grey = wear.with_sheen(grey, bare, height, random)
    if random.random() < 0.14:
        grey = cv2.convertScaleAbs(grey * wear.ground(grey.shape, height, random))
    # Fine damage is lost in a coarse picture, and would only teach the network to guess.
    is_coarse = not sheet.waves and random.random() < (0.12 if kind else 0.25)
    seen = min(random.uniform(12 if kind else 9, 20), height) if is_coarse else height
    streak = wear.STILL
    if not is_coarse and random.random() < (0.16 if kind else 0.26):
        farthest = 0.22 if kind == "dead_lines" else 0.32 if kind else 0.42
        length = 2 * round(random.uniform(0.1, farthest) * height / 2) + 1
        streak = random.choice([(length, 1), (length, 1), (1, length)])
        found = found.grown(*((side - 1) * random.uniform(0, 0.3) for side in streak))
    if random.random() < 0.06:
        # Light print on dark, which the reader makes negative.
        light = cv2.subtract(np.full_like(grey, min(int(stock.max()) + 25, 255)), grey)
        grey = 255 - wear.photographed(light, height, seen, streak, random)
    else:
        grey = wear.photographed(grey, height, seen, streak, random)
    if random.random() < 0.35:
        # The reader paints out fixed print that stands beside the value.
        paint, x = stock_brightness(grey, 2 * height), np.arange(grey.shape[1])
        sides = random.choice([x < ends.left, x > ends.right, (x < ends.left) | (x > ends.right)])
        if kind == "covered":
            sides &= (x < span[0] - height) | (x > span[1] + height)
        grey = np.where(sides, paint, grey)
    if random.random() < 0.75:
        grey = wear.without_shade(grey, height)
    return cut_strip(grey, found, read)


def _out_to_a_speck(ink: Image, stock: Image, box: Box, height: int, random: Random) -> Box:
    """A satellite drop or a hair beyond one end, which the reader takes into its box."""
    reach = height * random.uniform(0.3, 0.9)
    x, y = random.choice([box.left - reach, box.right + reach]), random.uniform(box.top, box.bottom)
    left, right = (0, box.left - 2) if x < box.left else (box.right + 2, ink.shape[1])
    if (region(ink, box._replace(left=left, right=right)) > 60).any() or np.ptp(stock):
        return box
    rise = height * random.choice([0, 0, random.uniform(0, 0.3)])
    speck = Box(x, y - rise, x, y).grown(0.03 * height, 0.03 * height)
    region(ink, speck)[:] = random.randint(60, 220)
    return box._replace(left=min(box.left, x), right=max(box.right, x))


def _misjudged(box: Box, height: int, random: Random) -> Box:
    """A reader's box is loose or tight by a tenth of its height, and now and then by more."""
    error = height * random.choice([0.1, 0.12, 0.12, 0.2])
    left, top, right, bottom = (side + random.triangular(-error, error) for side in box)
    if random.random() < 0.06:
        top -= random.uniform(0, 0.25) * height
        bottom += random.uniform(0, 0.25) * height
    elif random.random() < 0.03:
        reach = random.uniform(0.2, 0.55) * height
        top, bottom = random.choice([(top - reach, bottom), (top, bottom + reach)])
    return Box(left, top, right, bottom).grown(0.3, 0.3)
