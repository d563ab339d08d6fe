"""All that differs between two pictures of sound print: wear, dirt, light and the camera.

`harshness` runs from 0, a fixed camera over clean labels, to 1, a hand-held one over shiny packs.
"""

import math
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.reader.ink import shrunk
from edge_app.simulator.labels.printing import grain
from edge_app.training.pairs import artwork

SIDE_PX = artwork.SIDE_PX // 2
SHAPE = SIDE_PX, SIDE_PX
Y, X = np.mgrid[:SIDE_PX, :SIDE_PX].astype(np.float32)


def noise(random: Random, size_px: float, shape: tuple[int, ...] = SHAPE) -> Image:
    """Of mean 0 and deviation 1."""
    return np.asarray((grain(shape, random, size_px).astype(np.float32) - 128) / 32)


def swell(random: Random, knots: int) -> Image:
    """A smooth field between about -1 and 1."""
    levels = np.frombuffer(random.randbytes(knots**2), np.int8).astype(np.float32) / 128
    return cv2.resize(levels.reshape(knots, knots), SHAPE, interpolation=cv2.INTER_CUBIC)


def _across(random: Random) -> Image:
    """The signed distance from some line, which may curve and wander."""
    angle = random.choice([0, math.pi / 2, random.uniform(0, math.pi)]) + random.gauss(0, 0.05)
    x, y = X - random.uniform(0, SIDE_PX), Y - random.uniform(0, SIDE_PX)
    straight = (x * math.cos(angle) + y * math.sin(angle)) * random.choice([-1, 1])
    return np.asarray(straight + swell(random, random.randint(2, 6)) * random.choice([0, 3, 8, 25]))


def weighted(ink: Image, weight: float, ragged: float, random: Random) -> Image:
    """Strokes grow or thin with a `weight` from -1 to 1, and their edges fray."""
    soft = cv2.GaussianBlur(ink, (7, 7), 1.3)
    extreme = (cv2.dilate if weight > 0 else cv2.erode)(soft, np.ones((3, 3), np.uint8))
    soft = cv2.addWeighted(soft, 1 - abs(weight), extreme, abs(weight), 0)
    specks = grain(ink.shape, random, random.choice([0.8, 2.0]))
    rough = cv2.multiply(
        soft, cv2.addWeighted(specks, ragged, specks, 0, 128 - 128 * ragged), scale=1 / 128
    )
    # Thinning may pale a hairline, and never takes it away.
    return cv2.max(cv2.addWeighted(rough, 1.7, rough, 0, -70), cv2.convertScaleAbs(ink, alpha=0.5))


def cover_of(ink: Image, harshness: float, random: Random) -> Image:
    """The share of each pixel that ink covers, with nicks and fine lines too small to matter."""
    if random.random() < 0.4 * harshness:
        for _ in range(random.randint(5, 120)):
            cv2.circle(
                ink,
                artwork.somewhere(random),
                random.choice([1, 1, 2]),
                (random.choice([0, 90]),),
                -1,
            )
    if random.random() < 0.12 + 0.25 * harshness:
        # A dead dot of a print head leaves a hairline through a whole row, and the row legible.
        lines = random.choice([ink, ink.T])
        for row in random.choices(range(len(ink)), k=random.randint(1, 10)):
            lines[row : row + random.choice([1, 2, 2])] //= random.randint(2, 30)
    # Pinholes, which show most in a solid bar.
    holes = noise(random, random.choice([0.8, 2.0, 2.0])) - random.uniform(0, 1.5)
    holes = (holes * random.choice([0, 0.15, 0.3]) * random.uniform(0.3, 1)).clip(0, 0.45)
    return np.asarray(shrunk(ink, 2).astype(np.float32) / 255 * (1 - holes))


def density(harshness: float, random: Random) -> Image:
    """Of the ink's full strength. It varies in patches, most of all in a laser's mark."""
    field = swell(random, random.choice([2, 3, 6, 10])).clip(-1, 1)
    mottle = noise(random, random.choice([0.8, 2.0])) * random.uniform(0, 0.05 + 0.1 * harshness)
    return np.asarray(1 - harshness * random.random() ** 2 * 0.33 * (1 + field) + mottle)


def dirt(contrast: float, harshness: float, random: Random) -> Image:
    """Grain, flutes, dust, stains, hairs and scuffs, as a logarithm of brightness.

    `contrast` is that of the ink, signed.
    """
    scale = min(abs(contrast), 0.8) * (0.25 + harshness)
    log = noise(random, random.choice([0.8, 2.0, 8.0])) * scale * random.random() ** 2 * 0.1
    if random.random() < 0.2:
        profile = noise(random, random.choice([0.8, 2.0]), (1, 512))[0]
        log += profile[_across(random).astype(int) % 512] * scale * random.uniform(0, 0.08)
    marks = np.full(artwork.SHAPE, 128, np.uint8)

    def level(most: float) -> tuple[int]:
        return (round(128 + 127 * random.uniform(0.15, 1) * most * random.choice([1, 1, -0.5])),)

    if random.random() < 0.15 + 0.6 * harshness:
        for _ in range(random.choice([1, 2, 4, 8, 30])):
            size = random.uniform(1, 5), random.uniform(1, 7)
            cv2.ellipse(
                marks, (artwork.somewhere(random), size, random.uniform(0, 180)), level(0.9), -1
            )
    for _ in range(random.choice([0, 0, 1, 2, 6]) * (random.random() < harshness)):
        steps = [[random.gauss(0, 12), random.gauss(0, 12)] for _ in range(random.randint(2, 6))]
        path = artwork.somewhere(random) + np.cumsum(np.add(steps, steps[0]), axis=0)
        cv2.polylines(marks, [path.astype(np.int32)], False, level(0.45), random.choice([1, 1, 2]))
    if random.random() < 0.25 * harshness:
        # A crimped seam, or a sparkling varnish.
        rough = noise(random, random.choice([0.8, 2.0])) * random.uniform(0.05, 0.3)
        log += rough * scale * np.exp(-((_across(random) / random.uniform(4, 25)) ** 2))
    if random.random() < 0.3 * harshness:
        marks[artwork.blob(artwork.somewhere(random), random.uniform(4, 40), random) > 0] = level(
            0.2
        )[0]
    return np.asarray(
        log + (shrunk(marks, 2).astype(np.float32) - 128) / 127 * np.clip(contrast, -1.5, 1.5)
    )


class Surface(NamedTuple):
    """What both pictures share, and shows differently under each one's light."""

    heights: Image | None
    fitting: Image | None
    """The rings of a rivet's head or a moulded dimple, numbered from 1."""
    varnish: Image | float
    """How glossy each place is. The window for an overprint is often left matt."""


def some_surface(harshness: float, random: Random) -> Surface:
    radius = np.hypot(X - random.uniform(0, SIDE_PX), Y - random.uniform(0, SIDE_PX))
    size = random.uniform(5, 20)
    rings = sum(radius < size * share for share in (1, random.uniform(0.6, 0.9), random.random()))
    areas = [artwork.area(random, (50, 250)) for _ in range(random.randint(1, 4))]
    window = shrunk(np.max(areas, axis=0), 2) * np.float32(random.uniform(0.5, 1) / 255)
    return Surface(
        relief(random) if random.random() < 0.3 * harshness else None,
        np.asarray(rings) if random.random() < 0.3 * harshness else None,
        random.choice([window, 1 - window, 2 - 2 * window]) if random.random() < 0.4 else 1,
    )


def relief_shade(surface: Surface, cover: Image, harshness: float, random: Random) -> Image:
    """The light and shade of all that is not flat, as a logarithm. Print may be embossed,
    and wet.
    """
    shade, shift = np.zeros(SHAPE, np.float32), (random.randint(-4, 4), random.getrandbits(1))
    if surface.heights is not None:
        shade += shading(np.roll(surface.heights, *shift), random)
    if surface.fitting is not None:
        rim = random.choice([-1, -1, 1]) * random.uniform(0.2, 0.7)
        levels = np.array([0, rim, random.gauss(0, 0.3), random.gauss(0, 0.4)], np.float32)
        rings = cv2.GaussianBlur(levels[np.roll(surface.fitting, *shift)], (0, 0), 1)
        shade += rings * (1 + 0.7 * swell(random, 16))
    if random.random() < 0.15 * harshness:
        drops = (noise(random, random.choice([2.0, 2.0, 4.0])) - random.uniform(1.3, 2.5)).clip(0)
        shade += 0.5 * shading(np.sqrt(drops) * random.uniform(1, 4), random)
    if random.random() < 0.15 * harshness:
        shade += 0.5 * shading(random.choice([cover, relief(random)]), random)
    return shade


def relief(random: Random) -> Image:
    """The heights of a rivet, a dimple, a seam or a crease."""
    if random.random() < 0.5:
        return np.asarray(
            np.exp(-np.abs(_across(random)) / random.uniform(1, 8)) * random.uniform(0.5, 2.5)
        )
    radius = np.hypot(X - random.uniform(0, SIDE_PX), Y - random.uniform(0, SIDE_PX))
    size, edge = random.uniform(3, 18), random.uniform(0.7, 3)
    rim, hole = (np.tanh((size * share - radius) / edge) for share in (1, random.uniform(0, 0.6)))
    return np.asarray((rim - hole * random.getrandbits(1)) * random.uniform(0.3, 1) * edge)


def shading(heights: Image, random: Random) -> Image:
    """Of a relief under a lamp from any side, as a logarithm."""
    x, y = (cv2.Sobel(heights, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    slopes = x * random.gauss(0, 0.5) + y * random.gauss(0, 0.5)
    return np.asarray(np.tanh(slopes + cv2.magnitude(x, y) * random.uniform(-0.6, 0.3)))


def light(harshness: float, random: Random) -> Image:
    """Uneven, and with the shadows of hands and of a pack's own edge."""
    log = swell(random, random.choice([2, 3, 4])) * random.uniform(0, 0.1 + 0.4 * harshness)
    for _ in range(random.choice([0, 1, 1, 2]) * (random.random() < 0.15 + 0.45 * harshness)):
        distance, penumbra = _across(random), 0.7 / random.uniform(0.05, 1)
        if random.random() < 0.3:
            distance, penumbra = random.uniform(6, 40) - np.abs(distance), penumbra + 1.5
        log -= (1 + np.tanh(distance / penumbra)) / 2 * random.uniform(0.1, 1.1)
    return np.asarray(np.exp(log - log.mean() / 2))


def glare(harshness: float, random: Random) -> Image:
    """What gloss adds, in the stock's brightnesses: a sheen, or the streaks of crinkled film."""
    added = np.zeros(SHAPE, np.float32)
    for _ in range(random.choice([1, 1, 2, 3]) * (random.random() < 0.1 + 0.6 * harshness)):
        distance = _across(random)
        patch = np.exp(-((_across(random) / random.uniform(12, 150)) ** 2))
        if random.random() < 0.5:
            shine = np.exp(-((distance / random.uniform(12, 90)) ** 2))
        else:
            distance += noise(random, 8.0) * random.choice([0, 1, 3]) + noise(
                random, 2.0
            ) * random.choice([0, 0.5])
            profile = noise(random, random.choice([2.0, 4.0, 8.0]), (1, 512))
            streaks = cv2.remap(profile, distance + 256, 0 * X, cv2.INTER_LINEAR)
            shine = (streaks * 0.7).clip(0, 1.3) ** 2 * np.exp(
                -((distance / random.uniform(5, 70)) ** 2)
            )
            shine += np.exp(-((distance / random.uniform(1, 9)) ** 2)) * random.getrandbits(1)
        sparkle = np.exp(
            noise(random, random.choice([0.8, 0.8, 2.0])) * random.choice([0, 0, 0.1, 0.2, 0.5])
        )
        added += shine * patch * sparkle * harshness * math.exp(random.uniform(-2, 1.3))
    if random.random() < 0.2 * harshness:
        # Glints off grit and scratches.
        glints = noise(random, 0.8) - random.uniform(2.7, 3.5)
        added += glints.clip(0, 0.5) * random.uniform(0.5, 3)
    return added


@dataclass(frozen=True)
class Camera:
    white: float
    """The grey level of white stock."""
    gamma: float
    noise: float
    zoom: float
    """Its pixels for one of the networks'."""
    blur_px: tuple[float, float]

    @property
    def softness_px(self) -> float:
        return math.hypot(max(self.blur_px), 0.45 / self.zoom)

    def exposed(self, brightness: Image) -> Image:
        return np.asarray(np.minimum(self.white * brightness**self.gamma, 255))

    def shoot(self, brightness: Image, random: Random) -> Image:
        picture: Image = self.exposed(
            cv2.GaussianBlur(brightness, (0, 0), self.blur_px[0], sigmaY=self.blur_px[1])
        )
        picture = np.asarray(cv2.resize(picture, None, fx=self.zoom, fy=self.zoom))
        picture += noise(random, random.choice([0.3, 0.3, 0.8]), picture.shape) * self.noise
        if random.random() < 0.3:
            picture += random.uniform(0.3, 1.5) * (
                picture - cv2.GaussianBlur(picture, (0, 0), random.uniform(0.8, 2))
            )
        shot = picture.clip(0, 255).astype(np.uint8)
        if random.random() < 0.3:
            encoded = cv2.imencode(
                ".jpg", shot, [cv2.IMWRITE_JPEG_QUALITY, random.randint(55, 95)]
            )[1]
            shot = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
        return cv2.resize(shot, SHAPE)


def cameras(harshness: float, random: Random) -> list[Camera]:
    """One camera at two moments."""
    white, gamma = (
        random.choice([random.uniform(170, 265), random.uniform(55, 290)]),
        random.uniform(0.75, 1.2),
    )
    zoom, focus = random.choice([1, 1, random.uniform(0.38, 1)]), random.uniform(0.3, 0.8)

    def moment() -> Camera:
        blur = math.hypot(focus, random.random() ** 3 * (0.8 + 1.4 * harshness))
        shake = math.hypot(blur, random.random() ** 4 * (0.6 + 1.8 * harshness))
        return Camera(
            min(white * math.exp(random.gauss(0, 0.05 + 0.25 * harshness)), 300),
            gamma * math.exp(random.gauss(0, 0.08 * harshness)),
            (0.5 + 4 * random.random() ** 2) * math.sqrt(white / 220),
            zoom * random.uniform(1 - 0.2 * harshness, 1) if zoom < 1 else 1,
            random.choice([(blur, shake), (shake, blur)]),
        )

    return [moment(), moment()]
