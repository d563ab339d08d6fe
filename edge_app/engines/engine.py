"""The little that the rest of the product knows about inference."""

from typing import Any, Protocol

from numpy.typing import NDArray

Arrays = list[NDArray[Any]]
Shape = tuple[int, ...]


class EngineError(Exception):
    """A back end failed. One that was in service cannot be trusted again in this process."""


class Engine(Protocol):
    def run(self, *inputs: NDArray[Any]) -> Arrays:
        """The model's outputs for its inputs, in order. Raises rather than give a stale result."""
        ...
