"""Compiling ONNX with TensorRT 10, 11 or TensorRT-RTX.

The three share one route: a strongly typed network, whose precision is that of the ONNX file.
"""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import onnx

from edge_app.engines.choice import GpuBackend, module_of
from edge_app.engines.cores import check_cores
from edge_app.engines.engine import EngineError
from edge_app.engines.network import Network, shapes_of
from edge_app.errors import raising

BINDING_ERRORS = (RuntimeError, TypeError, ValueError)

_OLDEST = (10, 3)
# A Jetson's GPU shares its memory with the rest of the station.
_WORKSPACE_BYTES = 2**30
# Layer norm, spelled out or not, overflows in FP16; and confidences need their digits.
_KEPT_IN_FP32 = (
    *("LayerNormalization", "ReduceMean", "GlobalAveragePool", "Sub", "Pow", "Sqrt", "Div"),
    *("Softmax", "ReduceMax", "TopK", "GatherElements"),
)


class Compiled(NamedTuple):
    plan: bytes
    timings: bytes


class TensorRt:
    def __init__(self, backend: GpuBackend) -> None:
        lack = "{} cannot be imported ({}); see docs/installing.md"
        with raising(EngineError, (ImportError, OSError), lack, backend):
            self.api: Any = import_module(module_of(backend))
        self.backend, self.is_rtx = backend, backend == "tensorrt-rtx"
        self.version: str = self.api.__version__
        self.title = f"{'TensorRT-RTX' if self.is_rtx else 'TensorRT'} {self.version}"
        if not self.is_rtx and tuple(map(int, self.version.split(".")[:2])) < _OLDEST:
            raise EngineError(f"{self.title} is too old: 10.3 (JetPack 6.1) is the oldest")
        self.logger = _logger(self.api)

    @raising(EngineError, BINDING_ERRORS, "the builder failed: {}")
    def compile(self, network: Network, model: bytes, has_gpu: bool, timings: bytes) -> Compiled:
        """`timings` of kernels, from earlier builds, spare it measuring them again."""
        api = self.api
        builder = api.Builder(self.logger)
        strongly_typed = 1 << int(api.NetworkDefinitionCreationFlag.STRONGLY_TYPED)
        definition = checked(builder.create_network(strongly_typed), "create_network")
        parser = api.OnnxParser(definition, self.logger)
        if not parser.parse(model):
            errors = "; ".join(str(parser.get_error(i)) for i in range(parser.num_errors))
            raise EngineError(f"its ONNX does not parse: {errors}")
        config = checked(builder.create_builder_config(), "create_builder_config")
        config.set_memory_pool_limit(api.MemoryPoolType.WORKSPACE, _WORKSPACE_BYTES)
        # TF32 would round an FP32 engine to 10 bits.
        config.clear_flag(api.BuilderFlag.TF32)
        if self.is_rtx and has_gpu:  # A portable engine leaves Turing out.
            config.num_compute_capabilities = 1
            current = config.set_compute_capability(api.ComputeCapability.CURRENT, 0)
            checked(current, "set_compute_capability")
        inputs = [definition.get_input(index) for index in range(definition.num_inputs)]
        if any(-1 in tuple(tensor.shape) for tensor in inputs):
            profile = checked(builder.create_optimization_profile(), "create_optimization_profile")
            ranges = zip(network.smallest, shapes_of(network.sample), network.largest, strict=True)
            for tensor, shapes in zip(inputs, ranges, strict=True):
                profile.set_shape(tensor.name, *shapes)
            checked(config.add_optimization_profile(profile) >= 0, "add_optimization_profile")
        cache = None if self.is_rtx else _attach_timings(config, timings)  # RTX times nothing.
        plan = builder.build_serialized_network(definition, config)
        plan = bytes(checked(plan, "build_serialized_network"))
        return Compiled(plan, b"" if cache is None else bytes(cache.serialize() or b""))


def _attach_timings(config: Any, timings: bytes) -> Any:
    """A cache from another device or driver is refused, and then a new one is begun."""
    for content in (timings, b""):
        cache = config.create_timing_cache(content)
        if cache is not None and config.set_timing_cache(cache, False):
            return cache
    return None


def checked(result: Any, call: str) -> Any:
    """Most of TensorRT's calls fail by returning None or False."""
    if result is None or result is False:
        raise EngineError(f"TensorRT's {call} failed")
    return result


def in_half_precision(model: bytes) -> bytes:
    """Inputs and outputs stay as they are."""
    check_cores()
    from onnxruntime.transformers import float16

    converted = float16.convert_float_to_float16(
        onnx.load_from_string(model),
        keep_io_types=True,
        op_block_list=[*float16.DEFAULT_OP_BLOCK_LIST, *_KEPT_IN_FP32],
    )
    return bytes(converted.SerializeToString())


@cache
def _logger(api: Any) -> Any:
    """TensorRT wants one logger, which outlives everything."""
    return api.Logger(api.Logger.ERROR)
