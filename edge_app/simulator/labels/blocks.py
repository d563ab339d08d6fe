"""The ways in which captions, values and a barcode are arranged on a label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from edge_app.label.base import Box
from edge_app.simulator.labels.layout import CENTRE, LEFT, RIGHT, Arrangement, Block, Line, Run
from edge_app.simulator.labels.lettering import Pen, text_width
from edge_app.simulator.labels.symbols import Symbol


class Entry(NamedTuple):
    caption: Run
    value: Run


@dataclass(frozen=True)
class Grid:
    """What the blocks of one label have in common."""

    samples: Sequence[dict[str, str]]
    """The variable text of some cartons, to measure with."""
    height: int
    """Of a value's capitals."""
    leading: float
    """The space between lines."""
    align: float
    columns: int
    rule_px: int

    def width(self, *runs: Run) -> float:
        """Room for the runs on any carton."""
        return sum(
            run.gap
            + max(text_width(run.pen, run.text.format(**sample)) for sample in self.samples)
            + (0.5 * run.pen.height if "{" in run.text else 0)
            for run in runs
        )

    def rows(self, entries: Sequence[Entry]) -> list[Sequence[Entry]]:
        return [entries[i : i + self.columns] for i in range(0, len(entries), self.columns)]


def text_block(grid: Grid, run: Run, width: float, align: float, optional: bool = False) -> Block:
    line = Line((run,), align * width, grid.leading / 2 + run.pen.height, align)
    return Block(run.pen.height + grid.leading, (line,), optional=optional)


def rule_block(grid: Grid, width: float) -> Block:
    middle = 0.35 * grid.height
    return Block(2 * middle, rules=(Box(0, middle, width, middle + grid.rule_px),))


def arranged(
    arrangement: Arrangement, grid: Grid, entries: Sequence[Entry], width: float
) -> tuple[Block, float]:
    """The entries as a block, and the width that it takes."""
    if arrangement == "inline":
        return _inline(grid, entries, width)
    arrange = _beside if arrangement in ("table", "beside") else _above
    return arrange(grid, entries, width, ruled=arrangement in ("table", "boxes"))


def inline_runs(grid: Grid, row: Sequence[Entry]) -> tuple[Run, ...]:
    runs: list[Run] = []
    for caption, value in row:
        runs.append(replace(caption, gap=1.1 * grid.height if runs else 0))
        runs.append(replace(value, gap=0.5 * grid.height))
    return tuple(runs)


def _inline(grid: Grid, entries: Sequence[Entry], width: float) -> tuple[Block, float]:
    """LOT: A123  NET 12.5kg."""
    rows = [inline_runs(grid, row) for row in grid.rows(entries)]
    width = max(width, *(grid.width(*runs) for runs in rows))
    pitch = grid.height + grid.leading
    lines = [
        Line(runs, grid.align * width, (index + 1) * pitch - grid.leading / 2, grid.align)
        for index, runs in enumerate(rows)
    ]
    return Block(len(rows) * pitch, tuple(lines)), width


def _beside(grid: Grid, entries: Sequence[Entry], width: float, ruled: bool) -> tuple[Block, float]:
    """Captions in one column and their values in the next."""
    pad = 0.5 * grid.height
    needs = []
    for column in range(grid.columns):
        needs.append(max(grid.width(entry.caption) for entry in entries) + 2 * pad)
        needs.append(max(grid.width(e.value) for e in entries[column :: grid.columns]) + 2 * pad)
    edges = _edges(needs, width)
    pitch = grid.height + (max(grid.leading, 0.9 * grid.height) if ruled else grid.leading)
    lines = []
    for index, entry in enumerate(entries):
        row, column = divmod(index, grid.columns)
        left, middle, right = edges[2 * column : 2 * column + 3]
        baseline = row * pitch + (pitch + grid.height) / 2
        x = middle + pad + grid.align * (right - middle - 2 * pad)
        lines.append(Line((entry.caption,), left + pad, baseline))
        lines.append(Line((entry.value,), x, baseline, grid.align))
    return _framed(grid, lines, edges, pitch, len(grid.rows(entries)), ruled), edges[-1]


def _above(grid: Grid, entries: Sequence[Entry], width: float, ruled: bool) -> tuple[Block, float]:
    """Each caption over its value."""
    pad = 0.5 * grid.height
    needs = [
        max(grid.width(run) for entry in entries[column :: grid.columns] for run in entry) + 2 * pad
        for column in range(grid.columns)
    ]
    edges = _edges(needs, width)
    caption_height = entries[0].caption.pen.height
    between = max(grid.leading, grid.height)
    drop = grid.height + 0.65 * caption_height
    pitch = caption_height + drop + between
    lines = []
    for index, entry in enumerate(entries):
        row, column = divmod(index, grid.columns)
        x = edges[column] + pad + grid.align * (edges[column + 1] - edges[column] - 2 * pad)
        baseline = row * pitch + between / 2 + caption_height
        lines.append(Line((entry.caption,), x, baseline, grid.align))
        lines.append(Line((entry.value,), x, baseline + drop, grid.align))
    return _framed(grid, lines, edges, pitch, len(grid.rows(entries)), ruled), edges[-1]


def _edges(needs: list[float], width: float) -> list[float]:
    spare = max(width - sum(needs), 0) / len(needs)
    return [sum(needs[:count]) + count * spare for count in range(len(needs) + 1)]


def _framed(
    grid: Grid, lines: list[Line], edges: list[float], pitch: float, rows: int, ruled: bool
) -> Block:
    if not ruled:
        return Block(rows * pitch, tuple(lines))
    top, bottom, thick = 0.3 * grid.height, 0.3 * grid.height + rows * pitch, grid.rule_px
    levels = [top + row * pitch for row in range(rows + 1)]
    rules = [Box(0, y, edges[-1] + thick, y + thick) for y in levels]
    rules += [Box(x, top, x + thick, bottom) for x in edges]
    lowered = tuple(replace(line, baseline=line.baseline + top) for line in lines)
    return Block(bottom + top, lowered, tuple(rules))


def symbol_block(
    grid: Grid, symbol: Symbol, size: tuple[int, int], pen: Pen, width: float
) -> tuple[Block, float]:
    """The barcode, of at most the given size, and its human-readable lines."""
    top = 0.4 * grid.height + 6
    if symbol.is_linear:
        run = Run(pen, "{symbol}")
        quiet = 8 * symbol.module_px
        own = max(size[0] + 2 * quiet, grid.width(run))
        width = max(width, own)
        x = own / 2 + grid.align * (width - own)
        line = Line((run,), x, top + size[1] + 1.4 * pen.height, CENTRE)
        return Block(line.baseline + top, (line,), symbol_at=(x, top, CENTRE)), width
    count = 1 + len(symbol.fields) if symbol.is_gs1 else 1
    runs = [Run(pen, f"{{element_{index}}}") for index in range(count)]
    indent = size[0] + 4 * symbol.module_px
    width = max(width, indent + max(grid.width(run) for run in runs))
    side = RIGHT if grid.align == RIGHT else LEFT
    lines = tuple(
        Line((run,), abs(side * width - indent), top + (1.7 * index + 1.2) * pen.height, side)
        for index, run in enumerate(runs)
    )
    height = max(top + size[1], lines[-1].baseline) + top
    return Block(height, lines, symbol_at=(side * width, top, side)), width
