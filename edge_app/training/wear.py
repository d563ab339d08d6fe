"""What printers and cameras do to sound print. The network must take none of it for damage."""

import math
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.ink import stock_brightness
from edge_app.simulator.labels.lettering import region
from edge_app.simulator.labels.printing import grain

STILL = (1, 1)


def printed(ink: Image, height: int, random: Random) -> Image:
    """Strokes grow or thin, with ragged edges, uneven density and flaws too small to matter."""
    if random.random() < 0.45:
        spread = cv2.GaussianBlur(ink, (0, 0), random.uniform(0.4, 0.4 + height / 60))
        specks = grain(ink.shape, random, random.choice([0.8, 0.8, 2.0]))
        depth = random.uniform(0, 1.1)
        rough = cv2.multiply(
            spread, cv2.addWeighted(specks, depth, specks, 0, 128 - 128 * depth), scale=1 / 128
        )
        level, gain = random.uniform(0.22, 0.52) * int(spread.max()), random.uniform(1.5, 3.5)
        ink = cv2.addWeighted(rough, gain, rough, 0, min(128 - gain * level, 0))
    if random.random() < 0.3:
        patches = grain(ink.shape, random, random.choice([0.8, 2.0]))
        depth = random.uniform(0.2, 0.8)
        ink = cv2.multiply(
            ink, cv2.addWeighted(patches, depth, patches, 0, 230 - 128 * depth), scale=1 / 230
        )
    rows, columns = ink.shape
    if random.random() < 0.12:
        # The distance from the nozzle varies along a curved pack.
        first, last = random.sample([1, random.uniform(0.5, 0.9)], 2)
        ink = (ink * np.linspace(first, last, columns)).astype(np.uint8)
    if random.random() < 0.05:
        # A flexo plate squeezes ink to the edges of a stroke, and a laser burns them darker.
        inside = cv2.GaussianBlur(cv2.erode(ink, np.ones((3, 3), np.uint8)), (0, 0), 0.7)
        ink = cv2.addWeighted(ink, 1, inside, -random.uniform(0.2, 0.5), 0)
    if random.random() < 0.25:
        for _ in range(random.randint(1, 12)):
            x, y = random.uniform(0, columns), random.uniform(0, rows)
            side = random.uniform(0.04, 0.11) * height
            region(ink, Box(x, y, x + side, y + side))[:] = random.choice([0, 0, 110, 220])
    if random.random() < 0.12:
        for x in random.choices(range(columns), k=random.randint(1, 6)):
            ink[:, x] = ink[:, x] * random.uniform(max(1.3 - height / 25, 0.2), 1)
    return ink


def ground(shape: tuple[int, ...], height: int, random: Random) -> Image:
    """What brushed metal, creased film or fluted board does to the light, as a factor."""
    y, x = np.mgrid[: shape[0], : shape[1]].astype(np.float32)
    angle = random.choice([0, math.pi / 2, random.uniform(0, math.pi)])
    along = x * math.cos(angle) + y * math.sin(angle)
    along += (x - random.uniform(0, shape[1])) ** 2 * random.gauss(0, 0.03) / height
    size_px, scale = random.choice([(0.8, 1), (2.0, 1), (8.0, 20 / height), (8.0, 10 / height)])
    profile = grain((1, 512), random, size_px)[0].astype(np.float32)
    streaks = profile[(along * scale).astype(int) % len(profile)] - 128
    mottle = grain(shape, random, random.choice([0.8, 2.0, 8.0])).astype(np.float32) - 128
    depths = random.uniform(0.01, 0.09), random.uniform(0, 0.05)
    return np.asarray(1 + (streaks * depths[0] + mottle * depths[1]) / 32, np.float32)


def embossed(ink: Image, stock: Image, height: int, random: Random) -> Image:
    """Characters pressed in with no ink: one wall of each stroke is lit, and the other shaded."""
    depths = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), height * random.uniform(0.03, 0.06))
    x, y = (cv2.Sobel(depths, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    lamp = random.choice([1, 3, 5, 7]) * math.pi / 4 + random.gauss(0, 0.25)
    slopes = x * math.cos(lamp) + y * math.sin(lamp)
    shade = slopes / (np.abs(slopes).max() + 1) - random.uniform(0, 0.3) * depths / 255
    return np.asarray(cv2.convertScaleAbs(stock * (0.8 + random.uniform(0.2, 0.5) * shade).clip(0)))


def with_sheen(grey: Image, bare: Image, height: int, random: Random) -> Image:
    """A lamp's reflection along a capsule or a can. In the negative it looks like pale ink."""
    y, x = np.mgrid[: grey.shape[0], : grey.shape[1]] / height
    across = y - random.uniform(0.5, 1.9) - x * random.gauss(0, 0.03)
    band = np.exp(-((across / random.uniform(0.05, 0.25)) ** 2))
    band *= np.linspace(random.random(), random.random(), grey.shape[1])
    return np.asarray(
        cv2.convertScaleAbs(grey * (1 - band * random.uniform(0.2, 0.75) * (1 - bare.min() / 255)))
    )


def bent(layers: Image, height: int, waves: bool, random: Random) -> Image:
    """Slant, the skew that flattening leaves, and the wobble of an ink jet or of creased stock."""
    rows, columns = layers.shape[:2]
    y, x = np.mgrid[:rows, :columns].astype(np.float32)
    slant = random.uniform(-0.12, 0.3) if random.random() < 0.15 else random.gauss(0, 0.02)
    skew = random.gauss(0, min(0.012, 0.08 * height / columns))
    across, down = x + slant * (y - rows / 2), y + skew * (x - columns / 2) + random.random() - 0.5
    if waves:
        phase = x[0] / (height * random.uniform(0.5, 2.5)) + random.uniform(0, math.tau)
        swell = random.uniform(0, 0.12) * np.sin(phase * random.uniform(0.3, 1) + random.random())
        down += height * random.uniform(0.02, 0.15) * np.sin(phase) + swell * (y - rows / 2)
        across += random.gauss(0, 0.1) * (y - rows / 2)
        # The pack's speed varies, and with it the width of the characters.
        across += height * random.uniform(0, 0.16) * np.sin(phase + random.uniform(0, math.tau))
    if random.random() < 0.3:
        size_px = random.choice([2.0, 8.0])
        depth = height * random.uniform(0.005, 0.02 if size_px < 8 else 0.04) / 32
        across += (grain(x.shape, random, size_px).astype(np.float32) - 128) * depth
        down += (grain(x.shape, random, size_px).astype(np.float32) - 128) * depth
    return cv2.remap(layers, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def without_shade(grey: Image, height: float) -> Image:
    """As the reader evens the stock."""
    return cv2.divide(grey, stock_brightness(grey, 2.5 * height), scale=230)


def photographed(
    grey: Image, height: int, seen: float, streak: tuple[int, int], random: Random
) -> Image:
    """The same size, having been through a camera in which its capitals were `seen` px high.
    Motion during the exposure draws each point out to the columns and rows of `streak`."""
    rows, columns = grey.shape
    picture: Image = grey.astype(np.float32)
    if random.random() < 0.6:
        light = np.array(
            [[random.uniform(0.78, 1) for _ in range(3)] for _ in range(2)], np.float32
        )
        picture *= cv2.resize(light, (columns, rows))
    if random.random() < 0.2:
        distance = (np.arange(columns) - random.uniform(0, columns)) / height / random.uniform(1, 5)
        glare = random.uniform(0.1, 0.5) * np.exp(-(distance**2))
        picture += (255 - picture) * glare.astype(np.float32)
    if random.random() < 0.08:
        edge, penumbra = random.uniform(0, columns), height * random.uniform(0.4, 2.5)
        levels = random.sample([1, random.uniform(0.5, 0.8)], 2)
        picture *= np.interp(np.arange(columns), (edge - penumbra, edge), levels).astype(np.float32)
    picture = cv2.blur(picture, streak)
    size = round(columns * seen / height), round(rows * seen / height)
    picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    focus = random.uniform(0.3, min(0.25 + seen / 28, 1.3))
    picture = cv2.GaussianBlur(picture, (0, 0), focus * random.uniform(1, 1.2), sigmaY=focus)
    specks = grain(picture.shape, random, random.choice([0.3, 0.3, 0.8])).astype(np.float32)
    picture = picture + (specks - 128) * (random.uniform(0, 0.04) * float(picture.mean()) / 32)
    if random.random() < 0.35:
        picture += random.uniform(0.4, 2) * (
            picture - cv2.GaussianBlur(picture, (0, 0), random.uniform(0.8, 2))
        )
    shot: Image = np.clip(picture, 0, 255).astype(np.uint8)
    if random.random() < 0.35:
        encoded = cv2.imencode(".jpg", shot, [cv2.IMWRITE_JPEG_QUALITY, random.randint(45, 95)])[1]
        shot = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    if random.random() < 0.08 and streak == STILL and seen > 22:
        shot = cv2.threshold(without_shade(shot, seen), 0, 255, cv2.THRESH_OTSU)[1]
    return cv2.resize(
        shot, (columns, rows), interpolation=random.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC])
    )
