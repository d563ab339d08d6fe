"""Sending a label's lines to the GPU at once, though each field is read by its own thread."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from edge_app.engines.engine import Arrays, Engine

LINE_COUNTS = (1, 4, 8, 16)
LINE_WIDTHS_PX = (256, 512, 1024)
WIDEST_PX = 1600

Result = TypeVar("Result")


def padded(lines: Sequence[NDArray[Any]], least_px: int = 0) -> Arrays:
    """The masked recogniser's inputs, in the smallest bucket, for lines of shape [1, 1, H, W]."""
    count = next(count for count in LINE_COUNTS if count >= len(lines))
    widest = max(least_px, *(line.shape[-1] for line in lines))
    width = next((width for width in LINE_WIDTHS_PX if width >= widest), widest)
    pixels = np.zeros((count, *lines[0].shape[1:-1], width), np.float32)
    inside = np.ones((count, 1, 1, width), np.float32)
    for row, line in enumerate(lines):
        pixels[row, ..., : line.shape[-1]] = line[0]
        inside[row, ..., line.shape[-1] :] = 0
    return [pixels, inside]


def run_together(engine: Engine, lines: Sequence[NDArray[Any]], least_px: int = 0) -> list[Arrays]:
    """What the plain recogniser would answer for each line."""
    inputs = padded(lines, least_px)
    outputs = engine.run(*inputs)
    step_px = inputs[0].shape[-1] // outputs[0].shape[1]
    return [
        [output[row : row + 1, : line.shape[-1] // step_px] for output in outputs]
        for row, line in enumerate(lines)
    ]


class LineBatcher(ThreadPoolExecutor):
    """Both the recogniser's engine and the pool whose tasks use it.

    The tasks of one `map` wait in `run` until each has brought a line or has finished.
    """

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._own = threading.local()

    def run(self, *inputs: NDArray[Any]) -> Arrays:
        (line,) = inputs
        party: _Party | None = getattr(self._own, "party", None)
        if party is None or line.shape[-1] > WIDEST_PX:
            return run_together(self._engine, [line])[0]
        return party.bring(line).result()

    def map(
        self, fn: Callable[..., Result], *iterables: Iterable[Any], **_: Any
    ) -> Iterator[Result]:
        def task(party: _Party, arguments: tuple[Any, ...]) -> Result:
            self._own.party = party
            try:
                return fn(*arguments)
            finally:
                party.leave()

        calls = list(zip(*iterables, strict=False))
        futures = []
        for first in range(0, len(calls), LINE_COUNTS[-1]):
            members = calls[first : first + LINE_COUNTS[-1]]
            party = _Party(self._engine, len(members))
            # A thread for each, or those waiting in `run` would keep the rest from starting.
            with ThreadPoolExecutor(len(members)) as threads:
                futures += [threads.submit(task, party, arguments) for arguments in members]
        return (future.result() for future in futures)


class _Party:
    def __init__(self, engine: Engine, members: int) -> None:
        self._engine, self._members = engine, members
        self._waiting: list[tuple[NDArray[Any], Future[Arrays]]] = []
        self._lock = threading.Lock()

    def bring(self, line: NDArray[Any]) -> Future[Arrays]:
        answer: Future[Arrays] = Future()
        with self._lock:
            self._waiting.append((line, answer))
            self._run_if_complete()
        return answer

    def leave(self) -> None:
        with self._lock:
            self._members -= 1
            self._run_if_complete()

    def _run_if_complete(self) -> None:
        if not self._waiting or len(self._waiting) < self._members:
            return
        waiting, self._waiting = self._waiting, []
        try:
            results = run_together(self._engine, [line for line, _ in waiting])
        except Exception as error:
            for _, answer in waiting:
                answer.set_exception(error)
        else:
            for (_, answer), result in zip(waiting, results, strict=True):
                answer.set_result(result)
