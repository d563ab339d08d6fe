"""Defects in print that is no field, and in the label as a whole.

Each function names what it spoiled, or returns None to be tried again.
"""

import math
import string
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.geometry import project
from edge_app.simulator.labels import marks, scene
from edge_app.simulator.labels.layout import Layout, Run
from edge_app.simulator.labels.lettering import region, text_width, write
from edge_app.simulator.labels.printing import Order, Print
from edge_app.simulator.labels.wording import WORDINGS

FIXED = "fixed print"
# Letters that differ by less than a stroke are left out: 0 for O changes no meaning.
_ALIKE = (
    "O0QDCG",
    "Il1ijtfTJ",
    "S58B3",
    "Z2",
    "ceo",
    "uv",
    "UV",
    "nh",
    "6G",
    "g9q",
    "RPB",
    "68",
    "98",
)
_OTHER_UNITS = {"kg": "lb", "lb": "kg", "KG": "LB", "LB": "KG", "千克": "公斤", "公斤": "千克"}
_STREAK_PX = (3, 7)


def other_letter(layout: Layout, order: Order, random: Random) -> str | None:
    run = _some_run(layout, random)
    index = random.randrange(len(run.text))
    old = run.text[index]
    kinds = (string.ascii_uppercase, string.ascii_lowercase, string.digits)
    chinese = "".join(c for c in "".join(WORDINGS["zh"].issuers) if not c.isascii())
    new = random.choice(next((kind for kind in kinds if old in kind), chinese))
    if not old.isalnum() or new == old or any(old in each and new in each for each in _ALIKE):
        return None
    order.wording[run] = run.text[:index] + new + run.text[index + 1 :]
    return FIXED


def other_words(layout: Layout, order: Order, random: Random) -> str | None:
    run, text = _some_run(layout, random), random.choice(WORDINGS[layout.language].products)
    if text[: len(run.text)].upper() == run.text.upper():
        return None
    order.wording[run] = text[: len(run.text)]
    return FIXED


def other_unit(layout: Layout, order: Order, random: Random) -> str | None:
    plan = random.choice(layout.fields)
    unit = plan.unit.strip()
    if not unit:
        return None
    order.units[plan.name] = plan.unit.replace(
        unit, random.choice([_OTHER_UNITS.get(unit, ""), ""])
    )
    return FIXED


def word_missing(layout: Layout, printed: Print, random: Random) -> str | None:
    line = random.choice(printed.fixed)
    word = random.choice(line.text.split())[: None if line.text.isascii() else 2]
    start = line.text.index(word)
    if not any(map(str.isalnum, word)):
        return None
    for cell in line.cells[start : start + len(word)]:
        region(printed.ink, cell)[:] = 0
    return FIXED


def added_words(layout: Layout, printed: Print, random: Random) -> str | None:
    """On bare stock, well clear of other print."""
    pen, text = _some_run(layout, random).pen, random.choice(["NUTS", "VOID", "HOLD", "NO"])
    x, y = _somewhere(printed, random)
    box = Box(x, y - pen.height, x + text_width(pen, text), y)
    near = region(printed.ink, box.grown(2 * pen.height, 6))
    is_within = all(map(_printed_part(printed).contains, box.corners))
    is_allowed = any(top < box.centre[1] < bottom for top, bottom in printed.left_blank)
    if near.any() or is_allowed or not is_within:
        return None
    write(printed.ink, pen, text, x, y)
    return FIXED


def smear(layout: Layout, printed: Print, random: Random) -> str | None:
    return FIXED if marks.blot(printed.ink, random.choice(printed.fixed), random) else None


def streak(layout: Layout, printed: Print, random: Random) -> str | None:
    """A stuck element, or dirt on the head, draws a line down the label."""
    x = _somewhere(printed, random)[0]
    printed.ink[:, x : x + random.randint(*_STREAK_PX)] = 255
    return FIXED


def dead_head(layout: Layout, printed: Print, random: Random) -> str | None:
    return FIXED if marks.dead_columns(printed.ink, random.choice(printed.fixed), random) else None


def tear(
    frame: Image, carton: Image, pose: scene.Pose, size: tuple[int, int], random: Random
) -> None:
    """A ragged corner is gone, and shows the `carton` as it was before the label."""
    corner = np.array(random.choice(scene.outline(size).corners))
    inward = np.sign(np.divide(size, 2) - corner)
    across, down = (random.uniform(0.14, 0.3) * max(size) for _ in range(2))
    shares = np.linspace(-0.2, 1.2, 15)
    edge = np.stack([shares * across, (1 - shares) * down], axis=1)
    edge += [[random.uniform(-4, 4)] * 2 for _ in shares]
    gone = np.zeros(frame.shape[:2], np.uint8)
    scene.fill(gone, project(pose, corner + inward * np.vstack([edge, (-30, -30)])), (255,))
    cv2.copyTo(carton, gone, frame)


def _some_run(layout: Layout, random: Random) -> Run:
    return random.choice([run for run in layout.runs(with_optional=False) if "{" not in run.text])


def _printed_part(printed: Print) -> Box:
    x, y, width, height = cv2.boundingRect(printed.ink)
    return Box(x, y, x + width, y + height)


def _somewhere(printed: Print, random: Random) -> tuple[int, int]:
    box = _printed_part(printed)
    return math.floor(random.uniform(box.left, box.right)), math.floor(
        random.uniform(box.top, box.bottom)
    )
