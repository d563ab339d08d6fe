"""The GPU, through cuda-bindings, whose calls return a status instead of raising."""

import ctypes
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge_app.engines.engine import EngineError
from edge_app.errors import raising


class Gpu:
    """The first visible device, and the one stream that every engine uses in turn."""

    def __init__(self) -> None:
        lack = "cuda-bindings cannot be imported ({}); install the extra cuda12 or cuda13"
        with raising(EngineError, ImportError, lack):
            self.api = import_module("cuda.bindings.runtime")
        with raising(EngineError, EngineError, "there is no usable NVIDIA GPU: {}"):
            device = self.call("cudaGetDeviceProperties", 0)
        name = bytes(device.name).partition(b"\0")[0].decode(errors="replace")
        self.name = f"{name} (SM {device.major}.{device.minor})"
        self.stream = self.call("cudaStreamCreateWithFlags", self.api.cudaStreamNonBlocking)
        self.turn = threading.Lock()

    def call(self, function: str, *arguments: Any) -> Any:
        try:
            status, *results = getattr(self.api, function)(*arguments)
        except RuntimeError as error:  # The CUDA library itself is absent.
            raise EngineError(f"{function} failed: {error}") from error
        if status != self.api.cudaError_t.cudaSuccess:
            raise EngineError(f"{function} failed: {status.name}")
        return results[0] if results else None

    def allocate(self, size: int, owner: object) -> int:
        """Device memory, for as long as `owner` lives."""
        return self._owned(owner, self.call("cudaMalloc", max(size, 1)), self.api.cudaFree)

    def allocate_pinned(self, size: int, owner: object) -> int:
        return self._owned(owner, self.call("cudaMallocHost", max(size, 1)), self.api.cudaFreeHost)

    def capture(self, work: Callable[[], None], owner: object) -> int:
        """What `work` puts on the stream, as a CUDA graph."""
        mode = self.api.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal
        self.call("cudaStreamBeginCapture", self.stream, mode)
        try:
            work()
        except EngineError:
            with suppress(EngineError):
                self.call("cudaGraphDestroy", self.call("cudaStreamEndCapture", self.stream))
            raise
        graph = self.call("cudaStreamEndCapture", self.stream)
        try:
            runnable = self.call("cudaGraphInstantiate", graph, 0)
        finally:
            self.call("cudaGraphDestroy", graph)
        return self._owned(owner, runnable, self.api.cudaGraphExecDestroy)

    @staticmethod
    def _owned(owner: object, handle: int, release: Callable[[int], object]) -> int:
        # At exit the driver may be gone already, and it frees everything anyway.
        weakref.finalize(owner, release, handle).atexit = False
        return handle


class Buffer:
    """One tensor's room on the device, and its pinned twin on the host."""

    def __init__(self, gpu: Gpu, dtype: np.dtype[Any], capacity: int) -> None:
        self._gpu, self.dtype = gpu, dtype
        size = capacity * dtype.itemsize
        self.address = gpu.allocate(size, self)
        self._host_address = gpu.allocate_pinned(size, self)
        pinned = (ctypes.c_byte * size).from_address(self._host_address)
        self._host: NDArray[Any] = np.ctypeslib.as_array(pinned).view(dtype)

    def host(self, shape: tuple[int, ...]) -> NDArray[Any]:
        count = int(np.prod(shape))
        if min(shape, default=0) < 0 or count > len(self._host):
            raise EngineError(f"a tensor of shape {shape} does not fit its buffer")
        return self._host[:count].reshape(shape)

    def upload(self, size: int) -> None:
        kind = self._gpu.api.cudaMemcpyKind.cudaMemcpyHostToDevice
        self._on_stream("cudaMemcpyAsync", self.address, self._host_address, size, kind)

    def download(self, size: int) -> None:
        kind = self._gpu.api.cudaMemcpyKind.cudaMemcpyDeviceToHost
        self._on_stream("cudaMemcpyAsync", self._host_address, self.address, size, kind)

    def fill(self, byte: int, size: int) -> None:
        self._on_stream("cudaMemsetAsync", self.address, byte, size)

    def _on_stream(self, function: str, *arguments: Any) -> None:
        self._gpu.call(function, *arguments, self._gpu.stream)
