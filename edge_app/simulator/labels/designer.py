"""Invents a label layout from a seed."""

from dataclasses import dataclass, replace
from itertools import count
from random import Random
from typing import get_args

from edge_app.label.base import Box
from edge_app.simulator.labels import blocks
from edge_app.simulator.labels.blocks import Entry, Grid
from edge_app.simulator.labels.content import DECOYS, Product, draw_values, make_product
from edge_app.simulator.labels.layout import (
    CENTRE,
    LEFT,
    RIGHT,
    Arrangement,
    Block,
    Colour,
    Layout,
    Line,
    Run,
    Style,
)
from edge_app.simulator.labels.lettering import Pen
from edge_app.simulator.labels.printing import variable_text
from edge_app.simulator.labels.symbols import Symbol, SymbolKind, draw_symbol, make_symbol
from edge_app.simulator.labels.typefaces import InkJet, shipped_font
from edge_app.simulator.labels.wording import WORDINGS, Language

LARGEST = (880, 680)
"""A label of this size fits the frame whichever way it is turned."""
_FACES = {
    "en": ("sans", "bold", "serif", "mono", "humanist", "condensed", "stroke"),
    "zh": ("chinese_sans", "chinese_sans", "chinese_serif"),
}
_STOCKS: tuple[Colour, ...] = (
    (240, 243, 244), (246, 244, 242), (222, 236, 242), (232, 232, 230), (130, 226, 240),
)  # fmt: skip
_SYMBOLS: tuple[SymbolKind | None, ...] = (*get_args(SymbolKind), "gs1_128", None, None)


@dataclass(frozen=True)
class _Brief:
    """What is settled before any size is tried, so that the fit favours none of it."""

    seed: int
    style: Style
    language: Language
    arrangement: Arrangement
    symbol: SymbolKind | None
    stock: Colour | None
    capitals: bool
    dense: bool

    def cased(self, text: str) -> str:
        return text.upper() if self.capitals and "{" not in text else text


@dataclass(frozen=True)
class _Pens:
    value: Pen
    caption: Pen
    title: Pen
    small: Pen


def make_layout(
    seed: int, style: Style | None = None, language: Language | None = None, dense: bool = False
) -> Layout:
    """A `dense` label also has addresses in small type and solid bars, as a carrier's does."""
    random = Random(f"layout {seed}")
    drawn_style, is_chinese = random.choice(get_args(Style)), random.random() < 0.35
    style = style or drawn_style
    on_carton = random.random() < (0.4 if style == "dot_matrix" else 0.1)
    brief = _Brief(
        seed=seed,
        style=style,
        language=language or ("zh" if is_chinese else "en"),
        arrangement=random.choice(get_args(Arrangement)),
        symbol=random.choice(_SYMBOLS),
        stock=None if on_carton else random.choice(_STOCKS),
        capitals=style == "dot_matrix" or random.random() < 0.55,
        dense=dense,
    )
    smallest = 21 if style == "dot_matrix" else 16
    height = random.randint(smallest, 40)
    attempts = (_design(brief, max(height - tried // 2, smallest), random) for tried in count())
    return next(
        layout
        for layout in attempts
        if layout.size[0] <= LARGEST[0] and layout.size[1] <= LARGEST[1]
    )


def _design(brief: _Brief, height: int, random: Random) -> Layout:
    product = make_product(random, WORDINGS[brief.language], brief.capitals)
    symbol = make_symbol(brief.symbol, product, random) if brief.symbol else None
    samples = [draw_values(product, random) for _ in range(8)]
    pens = _pens(brief, height, random)
    tightest = 0.65 if brief.language == "zh" else 0.4
    grid = Grid(
        samples=[variable_text(product, symbol, s, s.canonical) for s in samples],
        height=height,
        leading=height * random.uniform(tightest, 1.1),
        align=random.choice([LEFT, LEFT, LEFT, CENTRE, RIGHT]),
        columns=random.choice([1, 2, 2] if brief.arrangement in ("table", "beside") else [1, 2, 3]),
        rule_px=random.randint(1, 3),
    )
    sizes = [draw_symbol(symbol, s.canonical).shape for s in samples] if symbol else [(0, 0)]
    symbol_size = max(size[1] for size in sizes), max(size[0] for size in sizes)
    entries = _entries(brief, product, pens, random)
    stack, width = _stack(brief, grid, pens, entries, symbol, symbol_size, random)
    margin = random.randint(20, 34)
    length = sum(block.height for block in stack) + random.choice([0, 0, height])
    return Layout(
        seed=brief.seed,
        style=brief.style,
        language=brief.language,
        arrangement=brief.arrangement,
        product=product,
        symbol=symbol,
        blocks=tuple(stack),
        size=(round(width) + 2 * margin, round(length) + 2 * margin),
        margin=margin,
        stock=brief.stock,
        closes_up=random.random() < 0.3,
        value_drift=0.15 * height if brief.stock and random.random() < 0.35 else 0.0,
    )


def _pens(brief: _Brief, height: int, random: Random) -> _Pens:
    faces = [shipped_font(name) for name in _FACES[brief.language]]
    if brief.style == "dot_matrix":
        coder = InkJet(random.choice([0.85, 1.0, 1.15, 1.3]), random.choice([0.8, 0.9, 1.05]))
        value = Pen(coder, height)
        # Half of the coders fill in a preprinted form, and the others print it all.
        words = value if random.random() < 0.5 else Pen(faces[0], round(0.75 * height))
    else:
        stretch = random.choice([1, 1, 0.8, 0.9, 1.15])
        value = Pen(random.choice(faces), height, stretch, random.choice([0, 0.02, 0.05, 0.12]))
        face = random.choice([value.face, random.choice(faces)])
        words = Pen(face, max(round(height * random.uniform(0.6, 1)), 15))
    return _Pens(
        value=value,
        caption=words,
        title=replace(words, height=min(round(words.height * random.uniform(1, 1.5)), 40)),
        small=Pen(faces[0] if brief.style == "dot_matrix" else words.face, random.randint(13, 16)),
    )


def _entries(brief: _Brief, product: Product, pens: _Pens, random: Random) -> list[Entry]:
    wording = WORDINGS[brief.language]
    house_style = random.randrange(3)
    is_plain = brief.arrangement in ("beside", "inline")
    colon = wording.colon if is_plain and random.random() < 0.65 else ""
    names = [*product.fields, *random.sample(DECOYS, random.randint(0, 2))]
    if random.random() < 0.6:
        random.shuffle(names)
    entries = []
    for name in names:
        caption = wording.captions[name][house_style]
        if name.endswith("_weight") and not product.fields[name].unit and house_style == 1:
            caption += " (kg)"
        caption_run = Run(pens.caption, brief.cased(caption + colon))
        value_run = Run(pens.value, f"{{{name}}}")
        if name in product.fields:
            caption_run = replace(caption_run, role="caption", field=name)
            value_run = replace(value_run, role="value", field=name)
        entries.append(Entry(caption_run, value_run))
    return entries


def _stack(
    brief: _Brief,
    grid: Grid,
    pens: _Pens,
    entries: list[Entry],
    symbol: Symbol | None,
    symbol_size: tuple[int, int],
    random: Random,
) -> tuple[list[Block], float]:
    """The label's blocks from top to bottom, and their width."""
    wording = WORDINGS[brief.language]
    title = Run(pens.title, brief.cased(random.choice(wording.issuers)))
    goods = Run(pens.caption, brief.cased(random.choice(wording.products)))
    notes = [Run(pens.small, brief.cased(note)) for note in random.sample(wording.notes, 3)]
    corner: tuple[Run, ...] = ()
    if random.random() < 0.25:
        code = next(entry for entry in entries if entry.value.field in ("batch", "box_number"))
        corner, entries = blocks.inline_runs(grid, [code]), [e for e in entries if e is not code]
    heading_width = grid.width(title, *corner) + (2 * grid.height if corner else 0)
    width = max(420, heading_width, *(grid.width(run) for run in (goods, *notes)))
    if symbol:
        width = blocks.symbol_block(grid, symbol, symbol_size, pens.small, width)[1]
    body, width = blocks.arranged(brief.arrangement, grid, entries, width)

    align = LEFT if corner else random.choice([grid.align, CENTRE])
    heading = blocks.text_block(grid, title, width, align)
    if corner:
        baseline = max(heading.lines[0].baseline, grid.height + grid.leading / 2)
        lines = (Line((title,), 0, baseline), Line(corner, width, baseline, RIGHT))
        heading = Block(baseline + grid.leading / 2, lines)
    head, foot = ([heading], []) if corner or random.random() < 0.8 else ([], [heading])
    if head and random.random() < 0.6:
        head.append(blocks.text_block(grid, goods, width, align))
    if head and random.random() < 0.4:
        head.append(blocks.text_block(grid, notes[0], width, align, optional=True))
    if head and brief.arrangement not in ("table", "boxes") and random.random() < 0.4:
        head.append(blocks.rule_block(grid, width))
    if symbol:
        bars = blocks.symbol_block(grid, symbol, symbol_size, pens.small, width)[0]
        (head if random.random() < 0.25 else foot).append(bars)
    for note, optional in zip(notes[1 : random.randint(1, 3)], (True, False), strict=False):
        foot.append(blocks.text_block(grid, note, width, align, optional))
    if brief.dense:
        foot.append(_small_print(brief, Pen(pens.small.face, 12), width, random))
    return [*head, body, *foot], width


def _small_print(brief: _Brief, pen: Pen, width: float, random: Random) -> Block:
    wording = WORDINGS[brief.language]
    texts = [
        each for each in (*wording.issuers, *wording.products, *wording.notes) if "{" not in each
    ]
    lines = tuple(
        Line(
            (Run(pen, brief.cased(random.choice(texts))[: 18 if brief.language == "en" else 9]),),
            x,
            32 + 18 * row,
        )
        for x in (0, width / 2)
        for row in range(5)
    )
    return Block(114, lines, (Box(0, 4, width, 13), Box(width - 26, 22, width, 100)))
