"""Prints one label, flat."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from string import Formatter

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.simulator.labels.content import Product, Values
from edge_app.simulator.labels.layout import Layout, Line, Run, Style
from edge_app.simulator.labels.lettering import Lettering, region, stamp, text_width, write
from edge_app.simulator.labels.symbols import Symbol, draw_symbol, elements

_DRIFT_PX = 9
_GRAIN_PX = 1200


@dataclass
class Order:
    """What is sent to the printer. A defect may have changed it."""

    values: Values
    encoded: dict[str, str]
    """The values in the barcode."""
    gaps: dict[str, int] = field(default_factory=dict)
    """Field name to the index of a character whose place is left empty."""
    wording: dict[Run, str] = field(default_factory=dict)
    """Fixed print to what is printed in its place."""
    units: dict[str, str] = field(default_factory=dict)
    """Field name to the unit that is printed in place of its own."""


@dataclass
class Print:
    ink: Image
    values: dict[str, Lettering] = field(default_factory=dict)
    """With their units."""
    captions: dict[str, Lettering] = field(default_factory=dict)
    symbol: Box | None = None
    fixed: list[Lettering] = field(default_factory=list)
    varying: list[Lettering] = field(default_factory=list)
    """Print that changes by the carton and is no field."""
    optional: list[Lettering] = field(default_factory=list)
    left_blank: list[tuple[float, float]] = field(default_factory=list)
    """The top and bottom of each optional line that was left out. Any print may stand there."""


def variable_text(
    product: Product, symbol: Symbol | None, values: Values, encoded: dict[str, str]
) -> dict[str, str]:
    """What each name in braces stands for."""
    text = {name: values.printed[name] + plan.unit for name, plan in product.fields.items()}
    parts = elements(symbol, encoded) if symbol else []
    numbered = {f"element_{index}": part for index, part in enumerate(parts)}
    return {**values.decoys, **text, **numbered, "symbol": "".join(parts)}


def print_label(layout: Layout, order: Order, random: Random, steady: bool = False) -> Print:
    """A steady print has every optional line and no drift."""
    printed = Print(np.zeros(layout.size[::-1], np.uint8))
    text = variable_text(layout.product, layout.symbol, order.values, order.encoded)
    text |= {name: order.values.printed[name] + unit for name, unit in order.units.items()}
    drift, wander = (0, 0.0) if steady else (_DRIFT_PX, layout.value_drift)
    left, top = (layout.margin + random.uniform(-drift, drift) for _ in range(2))
    slip = random.uniform(-wander, wander), random.uniform(-wander, wander)
    for block in layout.blocks:
        if block.optional and not steady and random.random() < 0.5:
            printed.left_blank += [] if layout.closes_up else [(top, top + block.height)]
            top += 0 if layout.closes_up else block.height
            continue
        for rule in block.rules:
            region(printed.ink, rule.moved(left, top))[:] = 255
        for line in block.lines:
            _print_line(printed, line, order, text, (left, top), slip, block.optional)
        if layout.symbol and block.symbol_at:
            bars = draw_symbol(layout.symbol, order.encoded)
            x, y, align = block.symbol_at
            x, y = round(left + x - align * bars.shape[1]), round(top + y)
            stamp(printed.ink, bars, x, y)
            printed.symbol = Box(x, y, x + bars.shape[1], y + bars.shape[0])
        top += block.height
    return printed


def _print_line(
    printed: Print,
    line: Line,
    order: Order,
    variables: dict[str, str],
    origin: tuple[float, float],
    slip: tuple[float, float],
    is_optional: bool,
) -> None:
    texts = [order.wording.get(run, run.text.format(**variables)) for run in line.runs]
    widths = [text_width(run.pen, text) for run, text in zip(line.runs, texts, strict=True)]
    x = origin[0] + line.x - line.align * (sum(widths) + sum(run.gap for run in line.runs))
    for run, text, width in zip(line.runs, texts, widths, strict=True):
        x += run.gap
        right, down = slip if "{" in run.text else (0, 0)
        skip = order.gaps.get(run.field or "", -1) if run.role == "value" else -1
        baseline = origin[1] + line.baseline + down
        lettering = write(printed.ink, run.pen, text, x + right, baseline, skip)
        if run.field:
            (printed.values if run.role == "value" else printed.captions)[run.field] = lettering
        if is_optional:
            printed.optional.append(lettering)
        elif "{" not in run.text:
            printed.fixed.append(lettering)
        else:
            printed.varying += _decoys(run, lettering, order)
        x += width


def _decoys(run: Run, lettering: Lettering, order: Order) -> Iterator[Lettering]:
    start, decoys = 0, order.values.decoys
    for literal, name, _, _ in Formatter().parse(run.text):
        start += len(literal)
        if name in decoys:
            end = start + len(decoys[name])
            yield lettering._replace(text=decoys[name], cells=lettering.cells[start:end])
            start = end


def finish(ink: Image, style: Style, random: Random) -> Image:
    """Gives clean artwork the texture of the printer."""
    density = random.uniform(0.8, 0.95)
    if style == "thermal":
        # Heat spreads, and each element burns a little more or less, so edges are ragged.
        spread = cv2.GaussianBlur(ink, (3, 3), 0.6)
        rough = cv2.multiply(spread, grain(ink.shape, random, 0.8), scale=1 / 128)
        ink = cv2.addWeighted(rough, 0.3, ink, 0.8, 0)
    elif style == "dot_matrix":
        ink = cv2.multiply(ink, grain(ink.shape, random, 2.0) // 2 + 64, scale=1.1 / 128)
    return cv2.convertScaleAbs(ink, alpha=density)


def grain(shape: tuple[int, ...], random: Random, size_px: float) -> Image:
    """Noise of mean 128 and deviation 32, in specks of about the given size."""
    top, left = (random.randrange(_GRAIN_PX - side) for side in shape[:2])
    return _grain(size_px)[top : top + shape[0], left : left + shape[1]]


@lru_cache(maxsize=8)
def _grain(size_px: float) -> Image:
    white = np.random.default_rng(0).standard_normal((_GRAIN_PX, _GRAIN_PX), np.float32)
    specks = cv2.GaussianBlur(white, (0, 0), size_px)
    return np.asarray(np.clip(128 + 32 * specks / specks.std(), 0, 255), np.uint8)
