"""Two pictures of one artwork, with the places where the second one's print was changed."""

import math
from dataclasses import replace
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.compare.planes import STEP_PX, Change, logarithm, planes_of
from edge_app.reader.ink import above, shrunk, spread
from edge_app.simulator.labels.lettering import Pen, region
from edge_app.training.faces import Faces
from edge_app.training.pairs import artwork, changes, optics
from edge_app.training.pairs.artwork import Artwork, Word
from edge_app.training.pairs.changes import Impression
from edge_app.training.pairs.optics import SHAPE, SIDE_PX, Camera, X, Y, swell

MOST_CHANGES = 6
SOUND, UNSURE = 0, 255
"""An answer's owner is one of these, or the number of a change, from 1."""
_PLAIN = 0.17
"""The share of full ink, after the blur, from which a change can be told from wear."""
_LEAST_PX: dict[Change, float] = {"missing": 2.5, "added": 7, "changed": 4}
"""The area of ink from which a change is sure. A lost point is the smallest."""
_PENS = 12
_CLEAR_CELLS = 9
"""No answer this near a change is taken to be wrong."""


class Pair(NamedTuple):
    planes: Image
    owners: Image
    """For each answer."""


class _Shot(NamedTuple):
    grey: Image
    legibility: Image
    """How far ink would stand out of the noise at each place. From 1 it is plain."""


def make_pairs(count: int, faces: Faces, random: Random) -> list[Pair]:
    """They share a few pens, as drawing a character anew takes longer than all else."""
    pens = [artwork.some_pen(faces, random) for _ in range(_PENS)]
    return [_pair(pens, faces, random) for _ in range(count)]


def _pair(pens: list[Pen], faces: Faces, random: Random) -> Pair:
    art, harshness = (
        artwork.design(pens, faces, random),
        random.choice([0.1, 0.2, 0.3, 0.5, 0.7, 1]) * random.uniform(0.6, 1),
    )
    taught, seen = _impression(art, 0, random), _impression(art, harshness, random)
    strokes = shrunk(seen.ink, 2)
    spare = Word(random.choice(pens), "8", *artwork.somewhere(random))
    sound = seen.ink.copy(), seen.ground.copy()
    made = [
        _changed(seen, art, spare, random)
        for _ in range(random.choice([0, 2, 3, 4, MOST_CHANGES - 1]))
    ]
    # One change may undo another.
    lasts = shrunk(np.uint8(255) * ((sound[0] != seen.ink) | (sound[1] != seen.ground)), 2) > 0
    if random.random() < 0.15:
        # What shows through the stock, or is left of a value that was painted out.
        ghost, haunted = np.zeros_like(seen.ink), random.choice([taught, seen])
        replace(spare, text=artwork.some_text(spare.pen, faces, random)).write_on(ghost)
        haunted.ground[ghost > 99] = cv2.addWeighted(haunted.ground, 0.92, art.tone, 0.08, 0)[
            ghost > 99
        ]
    mask = _mask(strokes, random)
    if random.random() < 0.3:
        # What is left out may reach a little way in, and need not be on both pictures.
        rim = cv2.resize(spread(~mask, random.choice([3, 7, 11])), seen.ink.shape) > 0
        rim &= spread(sound[0], 9) == 0
        rim &= artwork.area(random, (20, 300)) > 0
        random.choice([taught, seen]).ground[rim] = random.randint(15, 245)
    tilt = random.choice([0, 0, random.gauss(0, 1), random.gauss(0, 4), random.gauss(0, 30)])
    turn = cv2.getRotationMatrix2D((SIDE_PX / 2, SIDE_PX / 2), tilt, 1).astype(np.float32)
    xs, ys = (a * X + b * Y + c + random.random() - 0.5 for a, b, c in turn)

    def turned(plane: Image) -> Image:
        return cv2.remap(plane, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    # What is left of a bend after registration.
    slack, knots = random.random() ** 1.5 * (0.5 + 1.7 * harshness), random.choice([2, 3, 5])
    askew = xs + slack * swell(random, knots), ys + slack * swell(random, knots)
    cameras, weight = optics.cameras(harshness, random), random.uniform(-0.3, 0.7)
    surface = optics.some_surface(harshness, random)
    shots = [
        _shot(each, art.tone, places, surface, weight, camera, harshness, random)
        for each, places, camera in zip((taught, seen), (askew, (xs, ys)), cameras, strict=True)
    ]
    mask, strokes = turned(mask) > 250, turned(strokes)
    softness = max(camera.softness_px for camera in cameras)
    owners = _owners(
        [(k, turned(d * lasts)) for k, d in made], strokes, mask, shots, softness, harshness
    )
    inked = np.flatnonzero((strokes > 100) & mask)
    usual = max(abs(math.log((int(art.tone[0, 0]) + 8) / (int(art.ground[0, 0]) + 8))) / 2, 0.15)
    planes = planes_of(
        logarithm(shots[0].grey),
        logarithm(shots[1].grey),
        mask,
        inked,
        usual if len(inked) < 100 else 0,
    )
    # The reader measures the contrast over a whole label, of which this is only a part.
    planes[:2] *= math.exp(random.gauss(0, 0.25))
    planes[2] += random.gauss(0, 0.25) * mask
    return Pair(planes.clip(-2, 2), owners)


def _impression(art: Artwork, harshness: float, random: Random) -> Impression:
    """Lines, words and rules each lie a little off, and all the ink may drift over the ground."""
    reach = random.choice([0, 1, 1 + 3 * harshness]) * bool(harshness)

    def offset(share: float) -> tuple[float, float]:
        return share * random.triangular(-reach, reach), share * random.triangular(-reach, reach)

    ink, ground = (
        np.roll(each, np.round(offset(1)).astype(int), (0, 1))
        for each in (art.graphics, art.ground)
    )
    shifts = [offset(1) for _ in art.lines]
    words = [
        w.moved(*s).moved(offset(0.6)[0], 0)
        for line, s in zip(art.lines, shifts, strict=True)
        for w in line
    ]
    # A printer rounds each character's place. It is done to the reference, which no change lifts.
    step = 0 if harshness else random.choice([0, 0, 1, 1.6])
    for word in words:
        for each in word.letters() if step else [word]:
            each.moved(random.uniform(-step, step), random.uniform(-step, step) / 2).write_on(ink)
    return Impression(ink, ground, [w for w in words if 0 < w.baseline < artwork.SIDE_PX])


def _changed(seen: Impression, art: Artwork, spare: Word, random: Random) -> tuple[Change, Image]:
    """Make a change. Returns how much ink it took or gave, beyond what wear could."""
    [change] = random.choices(list(changes.SHARES), list(changes.SHARES.values()))
    ink, ground = seen.ink.copy(), seen.ground.copy()
    kind = change(seen, random.choice(seen.words or [spare]), random)
    lost, gained = (cv2.subtract(a, spread(b, 3)) for a, b in ((ink, seen.ink), (seen.ink, ink)))
    amount = shrunk(cv2.max(lost, gained), 2).astype(np.float32) / 255
    if (ground != seen.ground).any():
        # Of the ground only lost or added detail counts, since a plain step may be a shadow's.
        before, after, tone = (
            logarithm(shrunk(each, 2)) for each in (ground, seen.ground, art.tone)
        )
        is_new = spread((before != after).astype(np.float32), 3)
        detail = cv2.erode(is_new, np.ones((13, 13), np.uint8)) * np.abs(
            after - before - cv2.blur(after - before, (9, 9))
        )
        amount = np.maximum(amount, detail / (np.abs(tone - before).mean() + 0.3) + 0.03 * is_new)
    return kind, amount


def _mask(ink: Image, random: Random) -> Image:
    """Less some values, and what lies beyond the label's edge. Fixed print may reach into both."""
    mask = np.full(SHAPE, 255, np.uint8)
    if random.random() < 0.08:
        # Or only a box round each character, as when a value is held to its taught picture.
        mask[:] = 0
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(above(ink, 110))[2][1:]:
            region(mask, Box(x, y, x + width, y + height).grown(2, 3))[:] = 255
        return mask
    for _ in range(random.choice([0, 1, 1, 2, 3, 5])):
        box = Box(*artwork.somewhere(random) * 2).scaled(1 / 2)
        box = box.grown(random.uniform(4, 65), random.uniform(5, 22))
        if random.random() < 0.45:
            side = random.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
            box = Box(0, 0, *SHAPE).moved(*np.multiply(side, SIDE_PX * random.uniform(0.55, 1)))
        region(mask, box)[:] = 0
    if random.random() < 0.4:
        mask |= spread(above(ink, 110), random.choice([5, 7, 7, 11]))
    return mask


def _shot(
    printed: Impression,
    tone: Image,
    places: tuple[Image, Image],
    surface: optics.Surface,
    weight: float,
    camera: Camera,
    harshness: float,
    random: Random,
) -> _Shot:
    weight = float(np.clip(weight + random.gauss(0, 0.1 + 0.3 * harshness), -0.6, 1))
    ink = optics.weighted(
        printed.ink, weight, random.random() ** 2 * (0.4 + 0.6 * harshness), random
    )
    layers = [
        optics.cover_of(ink, harshness, random),
        *(logarithm(shrunk(each, 2)) - math.log(240) for each in (printed.ground, tone)),
    ]
    cover, ground, tone = cv2.split(
        cv2.remap(cv2.merge(layers), *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    )
    contrast = float(np.median((tone - ground)[::16, ::16]))
    shade = optics.dirt(contrast, harshness, random)
    shade += min(abs(contrast), 1) * optics.relief_shade(surface, cover, harshness, random)
    lamp, gloss = optics.light(harshness, random), optics.glare(harshness, random) * surface.varnish
    # A panel is printed too, and is as uneven and as pitted as other ink.
    stock = np.median(ground[::16, ::16]) if random.random() < 0.5 else ground[::16, ::16].max()
    panels = optics.density(harshness, random) * math.exp(random.gauss(0, 0.05 + 0.25 * harshness))
    if random.random() < 0.3:
        panels *= 1 - (1.5 * (optics.noise(random, 2.0) - random.uniform(2, 3))).clip(0, 0.7)
    ground = stock + (ground - stock) * panels
    full = ground + (tone - ground) * optics.density(harshness, random)
    bare, inked = (np.exp(each + shade) * lamp + gloss for each in (ground, full))
    if random.random() < 0.5:
        # Dark ink may be glossier than its stock, and then pales with little shine round it.
        inked += (bare - inked).clip(0) * np.tanh(gloss * random.uniform(0.5, 8)) * 0.9
    grey = camera.shoot(bare + (inked - bare) * cover, random)
    bare, inked = camera.exposed(bare), camera.exposed(inked)
    clutter = cv2.blur(np.abs(bare - cv2.blur(bare, (7, 7))), (9, 9))
    legibility = np.abs(bare - inked) / (4 + 3 * camera.noise + 3 * clutter)
    return _Shot(grey, cv2.blur(legibility, (3, 3)))


def _owners(
    made: list[tuple[Change, Image]],
    strokes: Image,
    mask: Image,
    shots: list[_Shot],
    softness_px: float,
    harshness: float,
) -> Image:
    """A change too faint to be sure of is neither sound nor a change. Hidden print is a change."""
    taught, seen = (shot.legibility for shot in shots)
    legible, printed = np.minimum(taught, seen), strokes.astype(np.float32) / 255

    interior = (
        cv2.erode(np.pad(mask[4:-4, 4:-4], 4).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    )

    def cells(place: Image, reach: int = 1) -> Image:
        return spread(shrunk(place.astype(np.uint8) * 255, STEP_PX), reach) > 0

    hidden = printed * cv2.erode(
        ((seen < 0.15) & (taught > 2)).astype(np.float32), np.ones((7, 7), np.uint8)
    )
    unsure, sure = cells((printed > 0.3) & (legible < 0.4), 3), []
    for kind, amount in [*made, ("missing", hidden)]:
        unsure |= cells(amount > 0.02, _CLEAR_CELLS)
        shows = cv2.GaussianBlur(amount, (0, 0), softness_px)
        # On clean print even a hairline makes another letter.
        wear = min(0.4 + harshness, 1) if kind == "changed" else 1
        is_plain = (shows > wear * _PLAIN) & (
            shows * (taught if amount is hidden else legible) > 0.45
        )
        is_plain &= interior
        area, shown = amount.sum(), amount[spread(is_plain.astype(np.uint8), 3) > 0].sum()
        # A sliver of a change, of which the rest is hidden, looks like dust.
        sure += [cells(is_plain)] * bool(shown > min(max(0.55 * area, wear * _LEAST_PX[kind]), 25))
    owners = np.where(unsure, UNSURE, SOUND).astype(np.uint8)
    owners[[0, -1]] = owners[:, [0, -1]] = UNSURE
    for number, place in enumerate(sure, 1):
        owners[place] = number
    return owners
