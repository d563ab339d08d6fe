"""From a network to a TensorRT engine that has proved itself."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from statistics import median
from time import perf_counter
from typing import Literal

from edge_app.engines.choice import EngineChoice, GpuBackend, module_of
from edge_app.engines.cuda import Gpu
from edge_app.engines.engine import Arrays, Engine, EngineError
from edge_app.engines.engine_files import ANY_GPU, EngineFile, one_at_a_time
from edge_app.engines.network import Network
from edge_app.engines.tensorrt_build import TensorRt, in_half_precision
from edge_app.engines.tensorrt_run import TensorRtEngine
from edge_app.errors import raising

GpuPrecision = Literal["fp32", "fp16"]
_PRECISIONS: tuple[GpuPrecision, ...] = ("fp32", "fp16")

# Less of a gain could be noise, and the choice would differ from one start to the next.
_WORTHWHILE_TIME_SHARE = 0.85


@dataclass(frozen=True)
class Proved:
    engine: Engine
    precision: GpuPrecision


class TensorRtBackend:
    def __init__(
        self,
        backend: GpuBackend,
        gpu: Gpu | None,
        choice: EngineChoice,
        announce: Callable[[str], None],
    ) -> None:
        """With no GPU, TensorRT-RTX can still compile."""
        self._trt, self._gpu = TensorRt(backend), gpu
        self._choice, self._announce = choice, announce
        self.title = f"{self._trt.title} on {gpu.name}" if gpu else self._trt.title

    def open(self, network: Network) -> Proved:
        with one_at_a_time(self._choice.station):
            return self._best(network)

    def _best(self, network: Network) -> Proved:
        with raising(EngineError, EngineError, "the {}: {}", network.name):
            full = self._proved(network, "fp32")
        if self._choice.precision == "fp32":
            return Proved(full, "fp32")
        try:
            half = self._proved(network, "fp16")
            share = time_s(half, network.sample) / time_s(full, network.sample)
            if share < _WORTHWHILE_TIME_SHARE:
                return Proved(half, "fp16")
            reason = "it is not faster"
        except EngineError as error:
            reason = str(error)
        self._announce(f"The {network.name} stays in FP32. In FP16, {reason}.")
        return Proved(full, "fp32")

    def compile(self, network: Network) -> None:
        """Make the files that `open` would want, unless they are there, fresh and whole."""
        for precision in _PRECISIONS[: 1 if self._choice.precision == "fp32" else 2]:
            file = self._file(network, precision)
            if file.read() is None:
                with raising(EngineError, EngineError, "the {}: {}", network.name):
                    self._build(network, precision, file)

    def _proved(self, network: Network, precision: GpuPrecision) -> Engine:
        assert self._gpu is not None
        file = self._file(network, precision)
        cache = self._file(network, precision, "kernels")
        engine, kernels = None, cache.read()
        if plan := file.read():
            try:
                engine = TensorRtEngine(self._trt, self._gpu, network, plan, kernels)
            except EngineError as error:  # A new driver may refuse what the key still fits.
                self._announce(f"{file.path.name} no longer loads: {error}")
        if engine is None:
            plan = self._build(network, precision, file)
            engine = TensorRtEngine(self._trt, self._gpu, network, plan, None)
        network.check(engine)
        self._keep(cache, kernels, engine.kernels)
        return engine

    def _build(self, network: Network, precision: GpuPrecision, file: EngineFile) -> bytes:
        if not self._choice.may_build:
            raise EngineError("its engine is absent, stale or damaged: `labelgate engines build`")
        self._announce(f"Compiling {file.path.name} with {self._trt.title}")
        model = in_half_precision(network.model) if precision == "fp16" else network.model
        made_from = {"compiler": self._trt.title, "gpu": self._gpu.name if self._gpu else ANY_GPU}
        cache = EngineFile(self._choice.folder, "timings", made_from, "cache")
        timings = cache.read()
        compiled = self._trt.compile(network, model, self._gpu is not None, timings or b"")
        file.write(compiled.plan)
        self._keep(cache, timings, compiled.timings)
        return compiled.plan

    def _keep(self, cache: EngineFile, old: bytes | None, new: bytes) -> None:
        """A cache only saves time, so one that cannot be written stops nothing."""
        if new and new != old and self._choice.may_build:
            with suppress(EngineError):
                cache.write(new)

    def _file(self, network: Network, precision: GpuPrecision, kind: str = "engine") -> EngineFile:
        made_from = {
            "model_sha256": sha256(network.model).hexdigest(),
            "compiler": self._trt.title,
            "gpu": self._gpu.name if self._gpu else ANY_GPU,
            "precision": precision,
            "shapes": f"{network.smallest} to {network.largest}",
        }
        name = f"{network.name}-{module_of(self._trt.backend)}-{precision}"
        name += "" if kind == "engine" else f"-{kind}"
        return EngineFile(self._choice.folder, name, made_from, kind)


def time_s(engine: Engine, inputs: Arrays, runs: int = 15) -> float:
    times = []
    for _ in range(runs):
        start = perf_counter()
        engine.run(*inputs)
        times.append(perf_counter() - start)
    return median(times)
