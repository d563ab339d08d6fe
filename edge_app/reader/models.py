"""Loading the networks, and proving them before they are trusted."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from edge_app.engines import batching
from edge_app.engines.choice import ON_THE_CPU, EngineChoice
from edge_app.engines.cuda import Gpu
from edge_app.engines.engine import Engine, EngineError
from edge_app.engines.gpu_backend import TensorRtBackend
from edge_app.engines.network import Network
from edge_app.engines.onnx_runtime import OnnxRuntimeEngine, runtime
from edge_app.engines.weights import Weights, find_weights
from edge_app.errors import UserError
from edge_app.label.base import View
from edge_app.packaged import MODELS
from edge_app.reader.geometry import bounds, crop
from edge_app.reader.lens import Lens, Lenses
from edge_app.reader.networks import Recognition, all_networks, model_files
from edge_app.reader.ocr import damage
from edge_app.reader.ocr.detector import Detector
from edge_app.reader.ocr.recognizer import Recognizer, spell

_KNOWN_TEXT = "LOT 2468-13.75"

Announce = Callable[[str], None]


@dataclass(frozen=True, eq=False)
class Models:
    detector: Detector
    recognizer: Recognizer
    damage: Engine
    pool: Executor
    """For reading lines side by side. On a GPU, those of one `map` go as one batch."""
    own: Callable[[str], Engine]
    """One of the networks in models/, by name."""
    hashes: dict[str, str]
    """The SHA-256 of each network's file."""
    backend: str
    """What runs them, in words."""
    passed_over: tuple[str, ...] = ()
    """Why `auto` did not take each better back end that the box has."""
    lens: Lens | None = None
    """Of the camera whose pictures they read, if it was calibrated."""
    lenses: Lenses = field(default_factory=dict)
    """Those of the named cameras."""

    def through(self, view: View) -> "Models":
        return replace(self, lens=self.lenses[view]) if view and view in self.lenses else self


@dataclass(frozen=True)
class _Engines:
    title: str
    detector: Engine
    recognizer: Engine
    pool: Executor
    own: Callable[[str], Engine]


def _to_standard_error(message: str) -> None:
    print(message, file=sys.stderr)


def load_models(
    source: Path | Weights | None,
    threads: int = 0,
    announce: Announce = _to_standard_error,
    choice: EngineChoice = ON_THE_CPU,
    lenses: Lenses | None = None,
) -> Models:
    runtime()
    # Our matrices are small, and BLAS threads that wait for a busy core turn 1 ms into 200.
    threadpool_limits(1, "blas")
    weights = source if isinstance(source, Weights) else find_weights(source, announce)
    with blaming(weights):
        recognition = Recognition(weights.recognizer)
        engines, passed_over = _on_a_gpu(weights, recognition, choice, announce)
        engines = engines or _on_the_cpu(weights, recognition, threads, choice, announce)
        models = Models(
            Detector(engines.detector),
            Recognizer(engines.recognizer, recognition.classes),
            engines.own(damage.MODEL.stem),
            engines.pool,
            engines.own,
            {name: sha256(p.read_bytes()).hexdigest() for name, p in model_files(weights).items()},
            engines.title,
            tuple(passed_over),
            (lenses or {}).get(None),
            lenses or {},
        )
        _prove(models)
    return models


@contextmanager
def blaming(weights: Weights) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # ONNX Runtime's errors derive from Exception alone.
        raise UserError(
            f"The OCR weights {weights.detector} and {weights.recognizer} do not work: {error}"
        ) from error


def _on_a_gpu(
    weights: Weights, recognition: Recognition, choice: EngineChoice, announce: Announce
) -> tuple[_Engines | None, list[str]]:
    passed_over: list[str] = []
    for name in choice.gpu_backends:
        gpu = None
        try:
            gpu = Gpu()
            backend = TensorRtBackend(name, gpu, choice, announce)
            return _compiled(backend, all_networks(weights, recognition)), passed_over
        except EngineError as error:
            problem = f"The back end {name} does not work: {error}"
            if choice.backend != "auto":
                raise UserError(problem) from error
            passed_over.append(problem)
            if gpu is not None:  # A machine that only compiles need not hear it at every command.
                announce(problem)
    return None, passed_over


def _compiled(backend: TensorRtBackend, networks: list[Network]) -> _Engines:
    proved = {network.name: backend.open(network) for network in networks}
    halved = ", ".join(name for name, each in proved.items() if each.precision == "fp16")
    engines, pool = {name: each.engine for name, each in proved.items()}, batching.BatchingPool()
    for name, buckets in (("recognizer", batching.LINES), (damage.MODEL.stem, batching.STRIPS)):
        engines[name] = pool.batched(engines[name], buckets)
    return _Engines(
        f"{backend.title}, in {f'FP16 for: {halved}' if halved else 'FP32'}",
        engines["detector"],
        engines["recognizer"],
        pool,
        engines.__getitem__,
    )


def _on_the_cpu(
    weights: Weights,
    recognition: Recognition,
    threads: int,
    choice: EngineChoice,
    announce: Announce,
) -> _Engines:
    recognizer, precision = None, "FP32"
    if choice.precision != "fp32":
        try:
            recognizer, precision = recognition.in_int8(), "INT8 for the recogniser"
        except EngineError as error:
            announce(f"The recogniser stays in FP32. In INT8, {error}.")
    return _Engines(
        f"ONNX Runtime {runtime().__version__} on the CPU, in {precision}",
        OnnxRuntimeEngine(weights.detector, threads),
        recognizer or recognition.in_fp32(),
        # Side by side is quicker than sharing each small network run among the cores.
        ThreadPoolExecutor(threads or os.cpu_count()),
        cache(lambda name: OnnxRuntimeEngine(MODELS / f"{name}.onnx", threads=1)),
    )


def _prove(models: Models) -> None:
    picture = np.full((96, 384), 235, np.uint8)
    cv2.putText(picture, _KNOWN_TEXT, (30, 60), cv2.FONT_HERSHEY_SIMPLEX, 1, (20,), 2, cv2.LINE_AA)
    lines = models.detector.find(picture, 384)
    if not lines:
        raise ValueError("the detector finds no text in the self-test picture")
    text = spell(models.recognizer.read(crop(picture, bounds(lines).grown(4, 2))))
    if text.replace(" ", "") != _KNOWN_TEXT.replace(" ", ""):
        raise ValueError(f"the self-test picture says {_KNOWN_TEXT!r} but reads {text!r}")
