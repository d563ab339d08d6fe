"""Arranges a one-off label from a seed. Each seed is a layout of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from random import Random

from edge_app.label.base import Box
from edge_app.simulator.freeform.wording import Copy
from edge_app.simulator.labels import blocks
from edge_app.simulator.labels.blocks import Entry, Grid
from edge_app.simulator.labels.layout import CENTRE, LEFT, RIGHT, Arrangement, Block, Line, Run
from edge_app.simulator.labels.lettering import Pen, text_width
from edge_app.simulator.labels.typefaces import shipped_font

_LATIN_FACES = ("sans", "sans", "bold", "serif", "mono", "humanist", "condensed", "stroke")
_ARRANGEMENTS: tuple[Arrangement, ...] = ("inline", "inline", "beside", "table", "above", "boxes")
_HEIGHT_PX = 24
_MARGIN_PX = 30


@dataclass(frozen=True)
class Piece:
    """Text that is all one field's value, or all no field's."""

    text: str
    pen: Pen
    x: float
    baseline: float
    field: str | None

    @cached_property
    def box(self) -> Box:
        right = self.x + text_width(self.pen, self.text)
        return Box(self.x, self.baseline - self.pen.height, right, self.baseline)


@dataclass(frozen=True)
class Design:
    size: tuple[int, int]
    pieces: list[Piece]
    rules: list[Box]
    symbols: list[Box]
    """Where barcodes are."""
    encoded: str
    """What they hold: the first element of their text line."""
    fields: dict[str, str]
    """The true values, canonical."""


def make_design(seed: int) -> Design:
    return _Designer(Random(f"freeform {seed}")).design()


class _Designer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.copy = copy = Copy(random)
        faces = ("chinese_wide",) if copy.language == "zh" else _LATIN_FACES
        stretch = random.choice([1, 1, 1, 0.85, 1.15])
        self.value = Pen(shipped_font(random.choice(faces)), _HEIGHT_PX, stretch)
        face = random.choice([self.value.face, shipped_font(random.choice(faces))])
        self.caption = Pen(face, random.choice([15, 17, 20, 24, 24]), stretch)
        self.small = Pen(face, random.choice([15, 17, 20]), stretch)
        self.large = Pen(face, random.choice([22, 26, 30, 36]), stretch)
        self.huge = Pen(face, random.choice([26, 32, 40, 52]), stretch)
        self.grid = Grid(
            samples=[copy.printed],
            height=_HEIGHT_PX,
            leading=_HEIGHT_PX * random.uniform(0.65 if copy.language == "zh" else 0.4, 1.4),
            align=random.choice([LEFT, LEFT, LEFT, LEFT, CENTRE, CENTRE, RIGHT]),
            columns=1,
            rule_px=random.randint(1, 3),
        )
        self.width = 0.0
        self.encoded = ""
        self.symbol_sizes: list[tuple[float, float]] = []

    def design(self) -> Design:
        random, copy = self.random, self.copy
        loose_code = copy.loose_product_code()
        entries = [entry for entry in copy.entries() if any(entry)]
        has_firm, has_title = (copy.chance(share * copy.kind.has_prose) for share in (0.85, 0.8))
        firm_place = random.choice(["top", "top", "top", "foot", "foot", "entry"])
        head = []
        if has_firm and firm_place == "top":
            head.append(Run(self.large, copy.prose("issuer", copy.firm())))
        name, title = copy.title()
        if has_title and name not in copy.canonical:
            pen = random.choice([self.large, self.caption]) if head else self.large
            head.append(Run(pen, copy.prose(name, title)))
            if copy.chance(0.15):
                head.reverse()
        if head and copy.chance(0.45):
            head.append(Run(self.small, copy.prose("section_2", copy.filled("details"))))
        if has_firm and firm_place == "entry":
            entries.append((copy.cased(copy.pick("firm_lead")), copy.prose("issuer", copy.firm())))
        foot = self._notes(entries)
        if has_firm and firm_place == "foot":
            lead = copy.cased(copy.pick("firm_lead") + ": ") * copy.chance(0.3)
            pen = random.choice([self.small, self.caption, self.value])
            foot.append(Run(pen, lead + copy.prose("issuer", copy.firm())))
        for _ in range(random.choice([0, 0, 1, 1, 2])):
            foot.append(Run(self.small, copy.cased(copy.filled("strays"))))
        asides = self._asides()
        runs = [*head, *foot, *(run for aside in asides for run in aside)]
        self.width = max([360, *map(self.grid.width, runs)])
        return self._placed(self._stack(head, entries, foot, asides), loose_code)

    def _asides(self) -> list[list[Run]]:
        """Blocks of lines that are no field: addresses, routing codes, ratings and small print."""
        random, copy, kind = self.random, self.copy, self.copy.kind
        asides = [
            [Run(pen, line) for line in copy.address()]
            for pen in random.choices([self.small, self.caption], k=random.choice(kind.addresses))
        ]
        lines = [copy.filled(kind.clutter) for _ in range(random.choice(kind.clutter_lines))]
        if kind.clutter == "routes":
            pens = (self.small, self.value, self.large, self.huge)
            rows = (line + f"     {copy.filled('routes')}" * copy.chance(0.35) for line in lines)
            asides += [[Run(random.choice(pens), row)] for row in rows]
            lines = [copy.filled("small_print") for _ in range(random.choice([0, 0, 1, 2]))]
        unlisted = [copy.made_up_line() for _ in range(random.choice(kind.unlisted_lines))]
        return [*asides, *([Run(self.small, line) for line in part] for part in (lines, unlisted))]

    def _notes(self, entries: list[tuple[str, str]]) -> list[Run]:
        copy = self.copy
        if not copy.chance(0.6 * copy.kind.has_prose):
            return []
        heading = copy.prose("section_3", copy.pick("subheadings")) if copy.chance(0.4) else ""
        comma = "，" if copy.language == "zh" else ". "
        lines = [
            copy.prose(
                "paragraph", comma.join(copy.filled("notes") for _ in range(1 + copy.chance(0.2)))
            )
            for _ in range(self.random.choice([1, 1, 2, 3]))
        ]
        if heading and len(lines) == 1 and copy.chance(0.5):
            entries.append((heading, lines[0]))
            return []
        pen = self.large if len(lines) == 1 and copy.chance(0.15) else self.small
        if heading and copy.chance(0.5):
            heading, lines[0] = "", f"{heading}: {lines[0]}"
        return [Run(self.caption, heading)] * bool(heading) + [Run(pen, line) for line in lines]

    def _stack(
        self,
        head: list[Run],
        entries: list[tuple[str, str]],
        foot: list[Run],
        asides: list[list[Run]],
    ) -> list[Block]:
        random, copy = self.random, self.copy
        cuts = sorted(random.choices(range(len(entries) + 1), k=random.choice([0, 0, 1, 1, 2, 3])))
        parts = (entries[start:end] for start, end in pairwise([0, *cuts, len(entries)]))
        bodies = [self._body(part) for part in parts if part]
        symbol = [self._symbol()] if copy.chance(0.6) else []
        align = random.choice([self.grid.align, CENTRE])
        top, bottom, *others = (
            [blocks.text_block(self.grid, run, self.width, align) for run in runs]
            for runs in (head, foot, *asides)
        )
        if top and copy.chance(0.3):
            top.append(blocks.rule_block(self.grid, self.width))
        rest = [[body] for body in bodies] + [symbol, bottom, *others]
        if copy.chance(0.9 if copy.kind.name in ("shipping", "pack", "nameplate") else 0.4):
            random.shuffle(rest)
        return top + [block for part in rest for block in part]

    def _body(self, texts: list[tuple[str, str]]) -> Block:
        random, copy = self.random, self.copy
        arrangement = random.choice(_ARRANGEMENTS)
        has_colon = copy.chance(0.65 if arrangement in ("inline", "beside") else 0.12)
        colon = ("：" if copy.language == "zh" else ":") * has_colon
        if not all(caption for caption, _ in texts) and copy.chance(0.5):
            arrangement = "inline"
        entries = [
            Entry(
                Run(self.caption, caption + colon * bool(caption)),
                Run(self.small if re.search("issuer|paragraph", value) else self.value, value),
            )
            for caption, value in texts
        ]
        is_stacked = arrangement in ("above", "boxes")
        columns = random.choice(
            [1, 2, 2, 3, 3, 4, 5] if is_stacked else [1, 1, 1, 1, 2, 2, 2, 3, 4]
        )
        for count in range(min(columns, len(entries)), 0, -1):
            grid = replace(self.grid, columns=count)
            body, width = blocks.arranged(arrangement, grid, entries, self.width)
            if width < 55 * _HEIGHT_PX:
                break
        self.width = width
        return body

    def _symbol(self) -> Block:
        elements, pen = self.copy.barcode_lines(), replace(self.small, height=15)
        self.encoded = elements[0].replace(" ", "")
        if self.copy.chance(0.5):
            run = Run(pen, "".join(elements))
            size = (
                max(32 * min(len(self.encoded), 12) + 110, self.grid.width(run)),
                self.random.uniform(50, 110),
            )
            lines = [Line((run,), size[0] / 2, size[1] + 38, CENTRE)]
            self.width = max(self.width, size[0])
        else:
            size = (120, 120)
            if len(elements) > 3:
                elements[1:3] = ["".join(elements[1:3])]
            lines = [Line((Run(pen, text),), 145, 34 + 29 * n) for n, text in enumerate(elements)]
            self.width = max(self.width, *(145 + self.grid.width(*line.runs) for line in lines))
        self.symbol_sizes.append(size)
        return Block(size[1] + 52, tuple(lines), symbol_at=(0, 12, LEFT))

    def _placed(self, stack: list[Block], loose_code: str | None) -> Design:
        pieces: list[Piece] = []
        rules, symbols = [], []
        top: float = _MARGIN_PX
        for block in stack:
            pieces += [piece for line in block.lines for piece in self._pieces(line, top)]
            rules += [rule.moved(_MARGIN_PX, top) for rule in block.rules]
            if block.symbol_at:
                place = _MARGIN_PX, top + block.symbol_at[1]
                symbols.append(Box(0, 0, *self.symbol_sizes[0]).moved(*place))
            top += block.height + self.random.choice([0, 0, 0, 12, 30])
        right = _MARGIN_PX + self.width
        if loose_code:
            pieces.append(self._corner(right, [piece.box for piece in pieces] + rules + symbols))
            right = max(right, pieces[-1].box.right)
        for _ in range(self.random.choice([0, 0, 1, 2, 4, 7])):
            if stamp := self._stamp(right, top, [piece.box for piece in pieces] + rules + symbols):
                pieces.append(stamp)
        size = round(right) + _MARGIN_PX, round(top) + _MARGIN_PX
        return Design(size, pieces, rules, symbols, self.encoded, self.copy.canonical)

    def _pieces(self, line: Line, top: float) -> Iterator[Piece]:
        printed = self.copy.printed
        width = sum(run.gap + text_width(run.pen, run.text.format(**printed)) for run in line.runs)
        x = _MARGIN_PX + line.x - line.align * width
        for run in line.runs:
            x += run.gap
            for index, part in enumerate(re.split(r"\{(\w+)\}", run.text)):
                text, name = (printed[part], part.split("__")[0]) if index % 2 else (part, None)
                if text.strip():
                    yield Piece(text, run.pen, x, top + line.baseline, name)
                x += text_width(run.pen, text)

    def _corner(self, right: float, taken: list[Box]) -> Piece:
        """The product's code, large, at the top right. The label grows if there is no room."""
        text, baseline = self.copy.printed["product_code"], _MARGIN_PX + self.huge.height
        baseline += self.random.choice([0, 0, 15, 40])
        piece = Piece(
            text, self.huge, right - text_width(self.huge, text), baseline, "product_code"
        )
        beside = [box.right for box in taken if box.overlap_y(piece.box) > -8]
        return replace(piece, x=max([piece.x, *(edge + 2 * _HEIGHT_PX for edge in beside)]))

    def _stamp(self, right: float, bottom: float, taken: list[Box]) -> Piece | None:
        """An approval mark or a plant's number, wherever there is room at the right."""
        text = self.copy.cased(self.copy.filled("strays"))
        pen = self.random.choice([self.value, self.small]) if text.isdigit() else self.small
        x = right - text_width(pen, text) - self.random.uniform(0, 60)
        baseline = self.random.choice([_MARGIN_PX + pen.height, self.random.uniform(60, bottom)])
        stamp = Piece(text, pen, x, baseline, None)
        room = stamp.box.grown(2 * _HEIGHT_PX, 8)
        is_free = all(room.overlap_x(box) < 0 or room.overlap_y(box) < 0 for box in taken)
        return stamp if is_free and x > right / 2 else None
