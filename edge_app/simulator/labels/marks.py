"""Damage to the ink of one value.

Each function proposes damage, measures the ink that it adds or removes, and keeps it only if it
is within the stated range. It returns the columns that it spoiled, or None with the ink untouched.
"""

import math
from collections.abc import Callable
from random import Random
from statistics import median

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.simulator.labels.lettering import Lettering, region

Span = tuple[float, float]
Mark = Callable[[Image, Lettering, Random], Span | None]

BLOT_RADIUS = (0.28, 0.8)
"""In capital heights."""
BLOT_FILL = 0.45
"""The least share of the bare stock in a character's box that a blot fills."""
VOID_LOSS = (0.3, 0.75)
CUT_LOSS = (0.35, 0.7)
DEAD_COLUMN_LOSS = (0.25, 0.75)
"""These three are shares of one character's ink."""
DEAD_ROW_LOSS = (0.12, 0.4)
"""A share of the whole value's ink."""
STEM_LOSS = 0.55
"""The least that a 1 or an I must lose, since it is whole without its serifs."""
CLIP_DEPTH = (0.08, 0.55)
"""In capital heights."""
CLIP_LOSS = 0.2
"""The least share of its ink that one clipped character loses."""


def blot(ink: Image, value: Lettering, random: Random) -> Span | None:
    cell = random.choice(value.characters)
    low, high = BLOT_RADIUS
    radius = value.height * (low + (high - low) * random.random() ** 1.5)
    shape = _blob(ink, cell, radius, random)
    bare = 255 - region(ink, cell)
    if _weight(np.minimum(bare, region(shape, cell))) < max(
        BLOT_FILL * _weight(bare), 0.1 * value.height**2
    ):
        return None
    np.maximum(ink, cv2.convertScaleAbs(shape, alpha=random.uniform(0.8, 1)), out=ink)
    left, _, width, _ = cv2.boundingRect(shape)
    return left, left + width


def void(ink: Image, value: Lettering, random: Random) -> Span | None:
    cell = random.choice(value.characters)
    shape = _blob(ink, cell, value.height * random.uniform(0.22, 0.6), random)
    return _erase(ink, value, shape, VOID_LOSS)


def scratch(ink: Image, value: Lettering, random: Random) -> Span | None:
    """A straight void, as a wrinkled ribbon or a scuff leaves."""
    x, y = random.choice(value.characters).centre
    angle, reach = random.uniform(0, math.pi), value.height * random.uniform(0.4, 1.5)
    right, down = reach * math.cos(angle), reach * math.sin(angle)
    ends = (round(x - right), round(y - down)), (round(x + right), round(y + down))
    shape = np.zeros_like(ink)
    cv2.line(shape, *ends, (255,), round(value.height * random.uniform(0.15, 0.4)))
    return _erase(ink, value, shape, VOID_LOSS)


def dead_columns(ink: Image, value: Lettering, random: Random) -> Span | None:
    """Burnt-out elements of a head that prints the label from top to bottom."""
    cell = random.choice(value.characters)
    shape = np.zeros_like(ink)
    x = random.uniform(cell.left + 0.15 * cell.width, cell.right - 0.35 * cell.width)
    for _ in range(random.randint(1, 4)):
        width = max(value.height * random.uniform(0.1, 0.3), 2)
        region(shape, Box(x, 0, x + width, len(ink)))[:] = 255
        x += random.choice([-1, 1]) * value.height * random.uniform(0.4, 2.5)
    return _erase(ink, value, shape, DEAD_COLUMN_LOSS)


def dead_rows(ink: Image, value: Lettering, random: Random) -> Span | None:
    """Blocked nozzles, or burnt-out elements of a head that prints the label sideways."""
    cell = value.characters[0]
    shape = np.zeros_like(ink)
    for _ in range(random.randint(1, 2)):
        depth = max(value.height * random.uniform(0.12, 0.28), 2)
        y = random.uniform(cell.top + 0.18 * cell.height, cell.bottom - 0.18 * cell.height - depth)
        region(shape, Box(0, y, ink.shape[1], y + depth))[:] = 255
    if not DEAD_ROW_LOSS[0] <= share_lost(ink, shape, value.box) <= DEAD_ROW_LOSS[1]:
        return None
    ink[shape > 0] = 0
    return value.box.left, value.box.right


def cut_off(ink: Image, value: Lettering, random: Random) -> Span | None:
    """The print stops, or starts, in the middle of a character."""
    at_end = random.random() < 0.7
    cells = value.characters[::-1] if at_end else value.characters
    cell = cells[min(int(random.expovariate(0.8)), len(cells) // 2)]
    x = cell.left + cell.width * random.uniform(0.3, 0.7)
    box = value.box.grown(1, 1)
    shape = np.zeros_like(ink)
    region(shape, box._replace(left=x) if at_end else box._replace(right=x))[:] = 255
    if not _is_hit(ink, value, shape, cell, CUT_LOSS[0]):
        return None
    # A cut down a stem only thins it.
    last_kept = cell._replace(left=x - 1, right=x) if at_end else cell._replace(left=x, right=x + 1)
    if share_lost(ink, shape, cell) > CUT_LOSS[1] or _has_stem(region(ink, last_kept)):
        return None
    ink[shape > 0] = 0
    return (cell.left, x) if at_end else (x, cell.right)


def clip_level(ink: Image, value: Lettering, random: Random, at_top: bool = True) -> int | None:
    """A row at which the stock's edge would take whole strokes off the value. It changes no ink."""
    low, high = CLIP_DEPTH
    depth = value.height * (low + (high - low) * random.random() ** 2)
    cells = value.characters
    shape = np.zeros_like(ink)
    if at_top:
        level = round(median(cell.top for cell in cells) + depth)
        shape[:level] = 255
    else:
        level = round(median(cell.bottom for cell in cells) - depth)
        shape[level:] = 255
    # A character that stands taller than the rest, as Chinese does, proves nothing about them.
    capitals = [cell for cell in cells if cell.height < 1.15 * value.height]
    is_cut = any(_is_hit(ink, value, shape, cell, CLIP_LOSS) for cell in capitals)
    return level if is_cut or depth > 0.4 * value.height else None


def share_lost(ink: Image, shape: Image, box: Box) -> float:
    """How much of the ink in the box lies under the shape."""
    held = region(ink, box)
    return _weight(np.minimum(held, region(shape, box))) / max(_weight(held), 1)


def _erase(ink: Image, value: Lettering, shape: Image, loss: Span) -> Span | None:
    """The worst character's loss must be in range: one wholly gone is another defect."""
    cells = value.characters
    hit = [cell for cell in cells if _is_hit(ink, value, shape, cell, loss[0])]
    if not hit or max(share_lost(ink, shape, cell) for cell in cells) > loss[1]:
        return None
    cv2.subtract(ink, shape, dst=ink)
    return hit[0].left, hit[-1].right


def _is_hit(ink: Image, value: Lettering, shape: Image, cell: Box, least_loss: float) -> bool:
    is_stem = value.text[value.cells.index(cell)] in "1Iil"
    if share_lost(ink, shape, cell) < (STEM_LOSS if is_stem else least_loss):
        return False
    character, lost = region(ink, cell), region(shape, cell)
    if is_stem and _has_stem(cv2.subtract(character, lost)):
        return False
    return _is_broken(character, lost)


def _has_stem(character: Image) -> bool:
    return bool(((character > 100).mean(axis=0) > 0.8).any())


def _is_broken(character: Image, shape: Image) -> bool:
    """Whether some stroke is cut through, and not merely shaved thinner."""
    solid = np.pad(character > 0.5 * character.max(), 1).astype(np.uint8)
    left = solid & np.pad(shape < 128, 1)
    reach = (cv2.distanceTransform(1 - left, cv2.DIST_L2, 3) * solid).max()
    stroke = 2 * cv2.distanceTransform(solid, cv2.DIST_L2, 3).max()
    has_split = _pieces(left) > _pieces(solid)
    has_opened = _pieces(1 - left) < _pieces(1 - solid)
    return bool(has_split or has_opened or reach > stroke)


def _pieces(mask: Image) -> int:
    return cv2.connectedComponents(mask)[0]


def _blob(ink: Image, cell: Box, radius: float, random: Random) -> Image:
    """A round, uneven or square shape centred somewhere in the cell."""
    angles = np.linspace(0, math.tau, 32, endpoint=False)
    reach = np.full_like(angles, radius)
    if random.random() < 0.2:
        reach *= 0.9 / np.maximum(np.abs(np.cos(angles)), np.abs(np.sin(angles)))
    roughness = random.choice([0.0, 0.0, 0.08, 0.16])
    for lobes in (2, 3, 5):
        reach += radius * roughness * random.random() * np.cos(lobes * angles + random.random() * 7)
    aspect = random.uniform(0.75, 1.3)
    x = cell.left + cell.width * random.uniform(0.15, 0.85) + reach * np.cos(angles) * aspect
    y = cell.top + cell.height * random.uniform(0.15, 0.85) + reach * np.sin(angles) / aspect
    shape = np.zeros_like(ink)
    cv2.fillPoly(shape, [(np.stack([x, y], 1) * 16).astype(np.int32)], (255,), cv2.LINE_AA, 4)
    return shape


def _weight(ink: Image) -> float:
    """In solid pixels."""
    return float(ink.sum()) / 255
