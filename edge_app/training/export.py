"""A trained network's way out to ONNX."""

import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from edge_app.engines.engine import Arrays
from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.settings.yaml_file import write_atomically


def write_onnx(
    network: Any,
    batches: Sequence[Arrays],
    path: Path,
    atol: float,
    rtol: float = 1e-7,
    compared: Callable[[Arrays], Any] = lambda batch: ...,
    **naming: Any,
) -> OnnxRuntimeEngine:
    """Writes the file, unless it would answer one of the batches unlike the network.

    `compared` indexes the answers that count, and `naming` goes to torch's exporter.
    """
    file, first = io.BytesIO(), tuple(map(torch.from_numpy, batches[0]))
    with warnings.catch_warnings():
        # The tracer warns that sizes become constants, which they are, and that it is deprecated.
        # Its successor needs a further package.
        warnings.simplefilter("ignore")
        torch.onnx.export(network.eval(), first, file, opset_version=17, dynamo=False, **naming)
    if onnx.load_from_string(file.getvalue()).ir_version > 10:
        raise RuntimeError("ONNX Runtime for Python 3.10 cannot load an IR version above 10")
    engine = OnnxRuntimeEngine(file.getvalue(), threads=1)
    for batch in batches:
        answers, part = network(*map(torch.from_numpy, batch)), compared(batch)
        expected = answers if isinstance(answers, tuple) else (answers,)
        for ours, theirs in zip(engine.run(*batch), expected, strict=True):
            np.testing.assert_allclose(ours[part], theirs.detach().numpy()[part], rtol, atol)
    write_atomically(path, file.getvalue())
    return engine
