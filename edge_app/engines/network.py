"""What a back end must know of a network to compile it, and to prove the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge_app.engines.engine import Arrays, Engine, EngineError, Shape

Shapes = tuple[Shape, ...]
"""One for each input."""

_TOLERANCE = 0.02


@dataclass(frozen=True)
class Network:
    name: str
    model: bytes
    """ONNX, in FP32."""
    smallest: Shapes
    largest: Shapes
    sample: Arrays
    """An input of the usual size, to tune for and to time."""
    check: Callable[[Engine], None]
    """Raises EngineError unless the engine reads the reference pictures as ONNX Runtime does."""
    buckets: tuple[Shapes, ...] = ()
    """The shapes that are worth a CUDA graph of their own."""

    def takes(self, shapes: Shapes) -> bool:
        return all(
            len(shape) == len(low) and (np.clip(shape, low, high) == shape).all()
            for low, shape, high in zip(self.smallest, shapes, self.largest, strict=True)
        )


def shapes_of(arrays: Sequence[NDArray[Any]]) -> Shapes:
    return tuple(array.shape for array in arrays)


def check_numbers(reference: Engine, samples: Sequence[Arrays], engine: Engine) -> None:
    """Each sample runs twice, because a CUDA graph may stand in for the second run."""
    answers = [reference.run(*sample) for sample in samples]
    for sample, expected in [*zip(samples, answers, strict=True)] * 2:
        found = engine.run(*sample)
        if shapes_of(found) != shapes_of(expected):
            raise EngineError(f"it answers in shapes {shapes_of(found)}, not {shapes_of(expected)}")
        for ours, theirs in zip(found, expected, strict=True):
            tolerance = _TOLERANCE if theirs.dtype.kind == "f" else 0
            if not np.allclose(ours, theirs, rtol=tolerance, atol=tolerance):
                worst = np.abs(ours.astype(float) - theirs).max()
                raise EngineError(f"its answer to a reference picture is off by {worst:.3g}")
