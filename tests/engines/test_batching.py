import numpy as np
import pytest

from edge_app.engines.batching import LineBatcher
from edge_app.engines.engine import EngineError


class Echo:
    """Answers each step of a line with that step's first pixel."""

    def __init__(self):
        self.batches = []

    def run(self, pixels, inside):
        self.batches.append(int(pixels.any(axis=(1, 2, 3)).sum()))
        if (pixels == -1).any():
            raise EngineError("lost")
        return [pixels[:, 0, 0, ::8]]


def line(number):
    return np.full((1, 1, 48, 8 * abs(number)), number, np.float32)


def test_fields_that_read_different_numbers_of_times_each_get_their_own_answers():
    engine = Echo()
    batcher = LineBatcher(engine)

    def read(number):
        return [batcher.run(line(number))[0].tolist() for _ in range(number % 3)]

    numbers = range(1, 21)
    assert list(batcher.map(read, numbers)) == [[[[n] * n]] * (n % 3) for n in numbers]
    assert engine.batches == [11, 5, 3, 2]


def test_a_failure_of_the_engine_or_of_one_field_leaves_none_waiting():
    batcher = LineBatcher(Echo())
    with pytest.raises(EngineError):
        next(batcher.map(lambda number: batcher.run(line(number)), [1, -1, 2]))
    with pytest.raises(ZeroDivisionError):
        list(batcher.map(lambda number: batcher.run(line(2 // number)), [1, 0, 2]))
