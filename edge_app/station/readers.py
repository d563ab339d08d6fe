"""Keeping the readers' processes fed."""

import statistics
import time
from collections import deque
from dataclasses import dataclass, field
from functools import partial

from edge_app.judge.scale import weighed
from edge_app.label.inspection import Inspection
from edge_app.label.reasons import Code
from edge_app.label.recipe import TaughtLabel
from edge_app.messages.message import Message
from edge_app.reader.lens import Lenses
from edge_app.station.carton_queue import Carton, CartonQueue
from edge_app.station.open_catalog import CatalogToLoad
from edge_app.station.reader_service import Loaded, ReaderService
from edge_app.station.run_config import RunConfig
from edge_app.station.state import AppliedRecipe
from edge_app.station.worker import PATIENT_S, Failure, Post, Worker

_COMPILING_S = 3600
"""A stale TensorRT engine is rebuilt as the reader starts, or takes up another model."""
_LAST_STEP_SHARE = 0.5
"""Of a usual reading. With less time left, the fields could not be read in it."""


@dataclass(frozen=True)
class Workload:
    """What the readers are to read with. Two are the same when the first four fields are."""

    generation: int
    catalog: CatalogToLoad | None
    any_layout: bool
    due: int
    """How many recipes the job names. They are the first."""
    labels: list[TaughtLabel] = field(compare=False)
    applied: dict[str, AppliedRecipe] = field(compare=False)


class ReaderProcess:
    """One reader, and what it has loaded."""

    def __init__(self, worker: Worker[ReaderService]) -> None:
        self.worker, self.loaded = worker, Loaded({}, None)
        self.is_loading = False
        self.prepared = 0
        self._workload: Workload | None = None
        self._loaded_in_start = 0

    @property
    def is_warm(self) -> bool:
        return self.worker.health == "ok" and self._loaded_in_start == self.worker.starts

    def has_loaded(self, workload: Workload) -> bool:
        return workload == self._workload and self.is_warm and not self.is_loading

    def load(self, workload: Workload, within_s: float) -> None:
        self.is_loading = True
        call = partial(
            ReaderService.load,
            labels=workload.labels,
            catalog=workload.catalog,
            any_layout=workload.any_layout,
            due=workload.due,
        )
        self.worker.ask(call, within_s, partial(self._finished, workload))

    def _finished(self, workload: Workload, answer: Loaded | Failure) -> None:
        self.is_loading = False
        if not isinstance(answer, Failure):
            self.loaded, self.prepared = answer, 1
            self._workload, self._loaded_in_start = workload, self.worker.starts


class Readers:
    def __init__(self, run: RunConfig, lenses: Lenses, queue: CartonQueue, post: Post) -> None:
        config, (count, threads) = run.config, run.config.readers_and_threads()
        choice = config.engine_choice(run.folder)
        service = partial(ReaderService, run.weights, threads, config.reading, choice, lenses)
        self._load_s = _COMPILING_S if choice.gpu_backends else PATIENT_S
        self.readers = [
            ReaderProcess(Worker("reader", service, post, self._load_s)) for _ in range(count)
        ]
        self._queue, self._hang_s = queue, run.pace.hang_timeout_s
        self._is_live = not run.is_replay
        self._workload = Workload(-1, None, False, 0, [], {})
        self.warm_at = time.monotonic()
        self._read_times_s = deque([0.0], maxlen=9)

    def close(self) -> None:
        for reader in self.readers:
            reader.worker.close()

    def has_loaded(self, workload: Workload) -> bool:
        return all(reader.has_loaded(workload) for reader in self.readers)

    @property
    def is_warm(self) -> bool:
        return all(reader.is_warm for reader in self.readers)

    @property
    def loaded(self) -> Loaded:
        """Of the reader that fared worst."""
        answers = (reader.loaded for reader in self.readers)
        return max(answers, key=lambda each: (bool(each.catalog_problem), bool(each.lost_gpu)))

    def step(self, now: float, workload: Workload) -> None:
        if self.is_warm:
            self.warm_at = now
        # Rule 10: the cartons in flight are read with the recipes that they were triggered under.
        is_drained = len(self._queue) == len(self._queue.at("decided"))
        if is_drained:
            self._workload = workload
        for reader in self.readers:
            if reader.worker.is_idle:
                self._feed(reader, now, is_drained)

    def _feed(self, reader: ReaderProcess, now: float, is_drained: bool) -> None:
        usual_s = statistics.median(self._read_times_s)
        if not reader.has_loaded(self._workload):
            reader.load(self._workload, self._load_s)
        elif carton := self._queue.next_for_reader(now, usual_s):
            carton.stage = "being_read"
            call = partial(
                ReaderService.inspect,
                frames=carton.frames,
                job=carton.job,
                now=carton.time if carton.is_clock_trusted else None,
                deadline=carton.deadline - _LAST_STEP_SHARE * usual_s,
            )
            reader.worker.ask(call, self._hang_s, partial(self._finished, carton, now))
        elif is_drained and reader.prepared < len(self._workload.labels):
            # Making hundreds of recipes ready would delay the start, so idle moments do it.
            call_one = partial(ReaderService.prepare, index=reader.prepared)
            reader.prepared += 1
            reader.worker.ask(call_one, PATIENT_S, lambda _: None)
        else:
            reader.worker.ping_if_due(now, self._hang_s)

    def _finished(self, carton: Carton, started: float, answer: Inspection | Failure) -> None:
        if isinstance(answer, Failure):
            carton.give_up(Code.STATION_FAULT, Message("The reader failed: {}", answer.message))
        else:
            self._read_times_s.append(time.monotonic() - started)
            labels = [e.model_copy(update={"recipe_hash": self._hash(e)}) for e in answer.labels]
            carton.recipe_hash = self._hash(answer)
            answer = answer.model_copy(update={"labels": tuple(labels)})
            recipes = {label.recipe.name: label.recipe for label in self._workload.labels}
            # A folder or a video has no scale.
            carton.decide(weighed(answer, recipes, carton.grams) if self._is_live else answer)

    def _hash(self, label: Inspection) -> str | None:
        applied = self._workload.applied.get(label.label_type or "")
        return applied.hash if applied else None
