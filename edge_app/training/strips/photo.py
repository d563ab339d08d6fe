"""A sheet as a camera sees it, and as the reader boxes and cuts out its value."""

from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.ink import stock_brightness
from edge_app.reader.ocr.damage import Kind, Letter, Strip, cut_strip
from edge_app.simulator.labels.lettering import region
from edge_app.simulator.labels.marks import Span
from edge_app.simulator.labels.printing import grain
from edge_app.training import wear
from edge_app.training.strips.sheet import Sheet


def photograph(
    sheet: Sheet, kind: Kind | None, span: Span, read: list[Letter], random: Random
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
