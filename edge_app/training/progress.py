"""How a training tells its caller how far it has come."""

from collections.abc import Callable, Iterable
from typing import Any

Track = Callable[[Iterable[Any], str], Iterable[Any]]
"""Goes through the items of a named stage, and may show its progress."""


def silently(items: Iterable[Any], stage: str) -> Iterable[Any]:
    return items
