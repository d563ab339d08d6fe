"""Layouts that differ from another only in a little of their fixed print."""

from collections.abc import Callable
from dataclasses import replace

from edge_app.simulator.labels.layout import Layout, Line

_SEEDS_APART = 1_000_000


def reworded(layout: Layout, change: Callable[[str], str], sibling: int = 1) -> Layout:
    """The same design with its first fixed line changed. Each sibling has cartons of its own."""
    first = next(
        run
        for block in layout.blocks
        for line in block.lines
        for run in line.runs
        if not block.optional and run.role == "other" and "{" not in run.text and len(run.text) > 4
    )

    def rewrite(line: Line) -> Line:
        runs = (replace(run, text=change(run.text)) if run is first else run for run in line.runs)
        return replace(line, runs=tuple(runs))

    blocks = (replace(block, lines=tuple(map(rewrite, block.lines))) for block in layout.blocks)
    return replace(layout, seed=layout.seed + sibling * _SEEDS_APART, blocks=tuple(blocks))


def another_word(text: str) -> str:
    """The first word backward; in Chinese, the first three characters."""
    length = len(text.split()[0]) if text.isascii() else 3
    return text[:length][::-1] + text[length:]


def ending_in(mark: str) -> Callable[[str], str]:
    return lambda text: f"{text[:-2].rstrip()} {mark}"
