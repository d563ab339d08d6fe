"""Layouts that differ from another only in a little of their fixed print."""

from collections.abc import Callable
from dataclasses import replace

from edge_app.simulator.labels.layout import Layout

_SEEDS_APART = 1_000_000


def reworded(layout: Layout, change: Callable[[str], str], sibling: int = 1) -> Layout:
    """The same design with its first fixed line changed. Each sibling has cartons of its own."""
    fixed = (run for run in layout.runs(with_optional=False) if "{" not in run.text)
    first = next(run for run in fixed if run.role == "other" and len(run.text) > 4)
    twin = layout.with_runs(lambda r: replace(r, text=change(r.text)) if r is first else r)
    return replace(twin, seed=layout.seed + sibling * _SEEDS_APART)


def another_word(text: str) -> str:
    """The first word backward; in Chinese, the first three characters."""
    length = len(text.split()[0]) if text.isascii() else 3
    return text[:length][::-1] + text[length:]


def ending_in(mark: str) -> Callable[[str], str]:
    return lambda text: f"{text[:-2].rstrip()} {mark}"
