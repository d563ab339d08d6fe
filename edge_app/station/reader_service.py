"""What runs in the reader's process."""

import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from hashlib import sha256

from edge_app.engines.choice import EngineChoice
from edge_app.engines.engine import EngineError
from edge_app.engines.engine_files import lost_gpu
from edge_app.engines.weights import Weights, with_own
from edge_app.judge.any_layout import STAND_IN
from edge_app.label.base import View
from edge_app.label.inspection import Inspection, not_inspected
from edge_app.label.job import ANY_LAYOUT, AnyLayout, Job
from edge_app.label.reading import Depth
from edge_app.label.reasons import Code
from edge_app.label.recipe import TaughtLabel
from edge_app.messages.message import Message
from edge_app.reader.lens import Lenses
from edge_app.station.frames import SharedFrame
from edge_app.station.open_catalog import CatalogToLoad, OpenCatalog

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    model_hashes: dict[str, str]
    catalog_problem: str | None
    lost_gpu: str | None = None
    settled_by_catalog: dict[str, set[str]] = field(default_factory=dict)


def _identity(weights: Weights) -> list[tuple[int, int]]:
    stats = (path.stat() for path in (weights.detector, weights.recognizer))
    return [(stat.st_ino, stat.st_mtime_ns) for stat in stats]


class ReaderService:
    """The imports are local because the supervisor names this class, and must stay small."""

    def __init__(
        self, weights: Weights, threads: int, depth: Depth, choice: EngineChoice, lenses: Lenses
    ) -> None:
        from edge_app.reader.models import load_models

        self._in_service = partial(with_own, weights, choice.station)
        self._load_models = partial(load_models, threads=threads, choice=choice, lenses=lenses)
        self._depth, self._choice = depth, choice
        self._catalog = OpenCatalog()
        self._open_models()
        self.load([], None)

    def _open_models(self) -> None:
        from edge_app.inspector import Inspector
        from edge_app.naming.naming import load_namer

        weights = self._in_service()
        self._opened = _identity(weights)
        self._models = self._load_models(weights)
        print(
            f"Reading with {self._models.backend}",
            *self._models.passed_over,
            sep="\n",
            file=sys.stderr,
        )
        # No carton should wait for it to open, and a broken file must stop the start.
        load_namer(self._models)
        self._inspector = Inspector([], self._models)

    def load(
        self,
        labels: list[TaughtLabel],
        catalog: CatalogToLoad | None,
        any_layout: bool = False,
        due: int = 0,
    ) -> Loaded:
        """The first `due` labels are the job's."""
        from edge_app.inspector import Inspector
        from edge_app.reader.embedding import NETWORK
        from edge_app.reader.template import Template, on_a_carton

        if _identity(self._in_service()) != self._opened:  # By an approval or a rollback.
            self._open_models()
        # A change of job changes only their order, and what was made for them still holds.
        made = {(t.recipe.name, t.recipe.version): t for t in self._inspector.templates}
        templates = [made.get((e.recipe.name, e.recipe.version)) or Template(e) for e in labels]
        recipes = {label.recipe.name: label.recipe for label in labels}
        self._catalog.load(catalog, recipes | ({ANY_LAYOUT: STAND_IN} if any_layout else {}))
        self._inspector = Inspector(
            templates, self._models, self._depth, self._catalog.index, self._choice.station
        )
        engine = self._models.own(NETWORK)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda template: template.embedding(engine), templates))
        # The first reading pays for lazy set-up, which no carton should wait for.
        for index, label in enumerate(labels[: max(1, due)]):
            self.prepare(index)
            self._inspector.inspect(on_a_carton(label), Job(recipe=label.recipe.name))
        return Loaded(
            self._models.hashes | (self._open_namer() if any_layout else {}),
            self._catalog.problem,
            lost_gpu(self._choice, self._models.passed_over),
            self._catalog.settled,
        )

    def _open_namer(self) -> dict[str, str]:
        """The station's own tagger and matrix, where it has them. Returns their hashes."""
        from edge_app.naming.naming import MATRIX_NAME, fitted_file
        from edge_app.reader.networks import reference_sheet

        station = self._choice.station
        self._models.own("unwarper")
        self._inspector.inspect(reference_sheet(), Job(any_layout=AnyLayout(require=())))
        files = [fitted_file(station, MATRIX_NAME), *station.glob("models/tagger.onnx")]
        return {path.stem: sha256(path.read_bytes()).hexdigest() for path in files}

    def prepare(self, index: int) -> None:
        from edge_app.reader.identify import prepare_rival
        from edge_app.reader.register.golden import golden_of

        template = self._inspector.templates[index]
        if not template.recipe.code and template.fine.boxes:
            golden_of(template)
            prepare_rival(template, self._inspector.templates, self._models)

    def inspect(
        self, frames: dict[View, SharedFrame], job: Job, now: datetime | None, deadline: float
    ) -> Inspection:
        if self._catalog.problem:
            return not_inspected(Code.STATION_FAULT, self._catalog.problem)
        try:
            pixels = {view: frame.pixels() for view, frame in frames.items()}
            return self._inspector.inspect(pixels, job, now, deadline)
        except EngineError:  # A GPU fault outlasts the carton, and only a new process clears it.
            raise
        except Exception as error:  # One odd picture must cost one carton, not a restart.
            log.exception("An inspection failed")
            return not_inspected(Code.STATION_FAULT, Message("The inspection failed: {!r}", error))

    def close(self) -> None:
        """Nothing outlives the process."""
