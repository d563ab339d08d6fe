"""A label's design. Lengths are pixels of the flat label, which are about those of the frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from edge_app.label.base import Box
from edge_app.simulator.labels.content import FieldPlan, Product
from edge_app.simulator.labels.lettering import Pen
from edge_app.simulator.labels.symbols import Symbol
from edge_app.simulator.labels.wording import Language

Style = Literal["thermal", "laser", "dot_matrix"]
Arrangement = Literal["table", "boxes", "above", "beside", "inline"]
Colour = tuple[int, int, int]
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


@dataclass(frozen=True)
class Run:
    pen: Pen
    text: str
    """A name in braces stands for the text of a field, a decoy or a barcode."""
    role: Literal["caption", "value", "other"] = "other"
    field: str | None = None
    gap: float = 0.0
    """Before it."""


@dataclass(frozen=True)
class Line:
    """Runs that follow one another, so that a wider value moves the rest."""

    runs: tuple[Run, ...]
    x: float
    baseline: float
    align: float = LEFT
    """The share of its width that lies left of x."""


@dataclass(frozen=True)
class Block:
    """A band across the label. What it holds is placed from its top left corner."""

    height: float
    lines: tuple[Line, ...] = ()
    rules: tuple[Box, ...] = ()
    symbol_at: tuple[float, float, float] | None = None
    """The barcode's x, top and alignment."""
    optional: bool = False


@dataclass(frozen=True)
class Layout:
    seed: int
    style: Style
    language: Language
    arrangement: Arrangement
    product: Product
    symbol: Symbol | None
    blocks: tuple[Block, ...]
    size: tuple[int, int]
    margin: int
    stock: Colour | None
    """None for print made straight on the carton."""
    closes_up: bool
    """Whether the rest moves up when an optional line is left out."""
    value_drift: float
    """How far values wander from preprinted captions and rules."""

    @property
    def name(self) -> str:
        return f"{self.language}_{self.style}_{self.seed}"

    @property
    def has_edge(self) -> bool:
        return self.stock is not None

    @property
    def fields(self) -> tuple[FieldPlan, ...]:
        return tuple(self.product.fields.values())

    def runs(self, with_optional: bool = True) -> list[Run]:
        blocks = (block for block in self.blocks if with_optional or not block.optional)
        return [run for block in blocks for line in block.lines for run in line.runs]

    def with_runs(self, change: Callable[[Run], Run]) -> "Layout":
        """The same design, with each run changed."""

        def changed(line: Line) -> Line:
            return replace(line, runs=tuple(map(change, line.runs)))

        blocks = (replace(block, lines=tuple(map(changed, block.lines))) for block in self.blocks)
        return replace(self, blocks=tuple(blocks))
