"""Running a compiled TensorRT engine."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge_app.engines.cuda import Buffer, Gpu
from edge_app.engines.engine import Arrays, EngineError
from edge_app.engines.network import Network, Shapes, shapes_of
from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.engines.tensorrt_build import BINDING_ERRORS, TensorRt, checked
from edge_app.errors import raising

# Bytes that make a float NaN and an integer -1.
_POISON = 0xFF


@dataclass(frozen=True)
class _Captured:
    graph: int
    outputs: Shapes
    context: Any
    """A graph holds on to the state of the context that it was captured from."""


class TensorRtEngine:
    """Each bucket of shapes replays a CUDA graph; one more context takes any other shape.

    They run in turn on one stream, so they share their buffers and their scratch memory.
    """

    def __init__(
        self, trt: TensorRt, gpu: Gpu, network: Network, plan: bytes, kernels: bytes | None
    ) -> None:
        """`kernels` are those that TensorRT-RTX compiled for this plan at an earlier start."""
        self._trt, self._gpu, self._network = trt, gpu, network
        self._kernels: Any = None
        self._failure: str | None = None
        with raising(EngineError, BINDING_ERRORS, "the runtime failed: {}"), gpu.turn:
            self._open(plan, kernels)

    def run(self, *inputs: NDArray[Any]) -> Arrays:
        shapes = shapes_of(inputs)
        if not self._network.takes(shapes):
            return self._on_the_cpu.run(*inputs)
        with self._gpu.turn:
            # After a failure, work may still be on the stream, and writing to the buffers.
            if self._failure is not None:
                raise EngineError(f"The {self._network.name} failed before: {self._failure}")
            try:
                return self._run(inputs, shapes)
            except EngineError as error:
                self._failure = str(error)
                raise

    @property
    def kernels(self) -> bytes:
        return b"" if self._kernels is None else bytes(self._kernels.serialize() or b"")

    @cached_property
    def _on_the_cpu(self) -> OnnxRuntimeEngine:
        return OnnxRuntimeEngine(self._network.model)

    def _run(self, inputs: tuple[NDArray[Any], ...], shapes: Shapes) -> Arrays:
        for buffer, array in zip(self._inputs.values(), inputs, strict=True):
            np.copyto(buffer.host(array.shape), array, casting="no")
        captured = self._captured.get(shapes)
        outputs = captured.outputs if captured else self._set_shapes(self._context, shapes)
        results = [b.host(shape) for b, shape in zip(self._outputs.values(), outputs, strict=True)]
        for result in results:
            result.reshape(-1).view(np.uint8).fill(_POISON)
        if captured:
            self._gpu.call("cudaGraphLaunch", captured.graph, self._gpu.stream)
        else:
            self._enqueue(self._context, shapes, outputs)
        self._gpu.call("cudaStreamSynchronize", self._gpu.stream)
        if any(result.dtype.kind == "f" and np.isnan(result).any() for result in results):
            raise EngineError("its output was not written, or is not a number")
        return [result.copy() for result in results]

    def _enqueue(self, context: Any, inputs: Shapes, outputs: Shapes) -> None:
        """Outputs are poisoned first, so that work silently skipped leaves no earlier answer."""
        for buffer, size in _sizes(self._inputs, inputs):
            buffer.upload(size)
        for buffer, size in _sizes(self._outputs, outputs):
            buffer.fill(_POISON, size)
        checked(context.execute_async_v3(int(self._gpu.stream)), "execute_async_v3")
        for buffer, size in _sizes(self._outputs, outputs):
            buffer.download(size)

    def _open(self, plan: bytes, kernels: bytes | None) -> None:
        api, gpu = self._trt.api, self._gpu
        self._runtime = api.Runtime(self._trt.logger)
        engine = checked(self._runtime.deserialize_cuda_engine(plan), "deserialize_cuda_engine")
        self._engine = engine
        names = [engine.get_tensor_name(index) for index in range(engine.num_io_tensors)]
        self._input_names = [
            n for n in names if engine.get_tensor_mode(n) == api.TensorIOMode.INPUT
        ]
        self._output_names = [name for name in names if name not in self._input_names]
        self._scratch = gpu.allocate(engine.device_memory_size_v2, self)
        self._options = self._context_options(kernels)
        self._context = self._new_context()

        def buffers(names: list[str], largest: Shapes) -> dict[str, Buffer]:
            return {
                name: Buffer(gpu, np.dtype(api.nptype(engine.get_tensor_dtype(name))), prod(shape))
                for name, shape in zip(names, largest, strict=True)
            }

        largest = self._network.largest
        self._outputs = buffers(self._output_names, self._set_shapes(self._context, largest))
        self._inputs = buffers(self._input_names, largest)
        for buffer, shape in zip(self._inputs.values(), largest, strict=True):
            buffer.host(shape).fill(0)
        self._bind(self._context)
        self._captured: dict[Shapes, _Captured] = {}
        for shapes in self._network.buckets:
            self._prepare(shapes)

    def _context_options(self, kernels: bytes | None) -> Any:
        api = self._trt.api
        strategy = api.ExecutionContextAllocationStrategy.USER_MANAGED
        if not self._trt.is_rtx:
            return strategy
        options = checked(self._engine.create_runtime_config(), "create_runtime_config")
        options.set_execution_context_allocation_strategy(strategy)
        options.cuda_graph_strategy = api.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE
        if self._network.buckets:
            # Now, and not beside the first cartons. A network with free shapes would stall on each.
            eagerly = api.DynamicShapesKernelSpecializationStrategy.EAGER
            options.dynamic_shapes_kernel_specialization_strategy = eagerly
        self._kernels = checked(options.create_runtime_cache(), "create_runtime_cache")
        if kernels and not self._kernels.deserialize(kernels):
            self._kernels.reset()
        checked(options.set_runtime_cache(self._kernels), "set_runtime_cache")
        return options

    def _new_context(self) -> Any:
        context = self._engine.create_execution_context(self._options)
        checked(context, "create_execution_context")
        context.set_device_memory(self._scratch, self._engine.device_memory_size_v2)
        return context

    def _bind(self, context: Any) -> None:
        for name, buffer in (self._inputs | self._outputs).items():
            checked(context.set_tensor_address(name, buffer.address), "set_tensor_address")

    def _set_shapes(self, context: Any, shapes: Shapes) -> Shapes:
        for name, shape in zip(self._input_names, shapes, strict=True):
            checked(context.set_input_shape(name, shape), "set_input_shape")
        outputs = tuple(tuple(context.get_tensor_shape(name)) for name in self._output_names)
        if any(size < 0 for shape in outputs for size in shape):
            raise EngineError(f"TensorRT cannot tell the outputs' shapes for inputs of {shapes}")
        return outputs

    def _prepare(self, shapes: Shapes) -> None:
        """The first run in a shape is slow, and cannot be captured. RTX makes its own graphs."""
        context = self._context if self._trt.is_rtx else self._new_context()
        self._bind(context)
        outputs = self._set_shapes(context, shapes)
        self._enqueue(context, shapes, outputs)
        self._gpu.call("cudaStreamSynchronize", self._gpu.stream)
        if not self._trt.is_rtx:
            graph = self._gpu.capture(lambda: self._enqueue(context, shapes, outputs), self)
            self._captured[shapes] = _Captured(graph, outputs, context)


def _sizes(buffers: dict[str, Buffer], shapes: Shapes) -> list[tuple[Buffer, int]]:
    pairs = zip(buffers.values(), shapes, strict=True)
    return [(buffer, buffer.host(shape).nbytes) for buffer, shape in pairs]
