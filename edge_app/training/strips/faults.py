"""The damage that a value may have. Each kind works in place, and returns its columns."""

import math
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.ocr.damage import Kind
from edge_app.simulator.labels import marks, scene
from edge_app.simulator.labels.defects import FADED_DENSITY
from edge_app.simulator.labels.lettering import Lettering, Pen, region, write
from edge_app.simulator.labels.marks import Span
from edge_app.simulator.labels.typefaces import shipped_font
from edge_app.training import texts
from edge_app.training.strips.sheet import Sheet, beyond, label_edge


def damage(sheet: Sheet, kind: Kind | None, random: Random) -> Span | None:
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


def _clip(sheet: Sheet, random: Random) -> Span | None:
    value, side = sheet.value, random.choice([1, 1, 1, 3])
    level = marks.clip_level(sheet.ink, value, random, at_top=side == 1)
    if level is None:
        return None
    depth = abs(level - value.box[side])
    region(sheet.ink, beyond(sheet, side, -depth))[:] = 0
    if random.random() < 0.6:
        label_edge(sheet, side, value.height * random.uniform(0, 0.4) - depth, random)
    return value.box.left, value.box.right


def _cover(sheet: Sheet, random: Random) -> Span | None:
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


def _fade(sheet: Sheet, random: Random) -> Span | None:
    """One end pales. A value that is pale throughout is left to the check on contrast."""
    box, cells = sheet.value.box, sheet.value.characters
    if len(cells) < 3:
        return None
    x = random.choice(cells[1:-1]).centre[0]
    reach = sheet.value.height * random.choice([-1, 1]) * random.uniform(0.1, 0.6)
    progress = np.clip((np.arange(sheet.ink.shape[1]) - x) / reach + 0.5, 0, 1)
    sheet.ink[:] = sheet.ink * (1 - progress * (1 - random.uniform(*FADED_DENSITY)))
    return (x, box.right) if reach > 0 else (box.left, x)
