"""The trained network's way out to ONNX."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.settings.yaml_file import write_atomically
from edge_app.training.unwarp.sheets import Sample


class _LastBackwardMap(nn.Module):  # type: ignore[misc]
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Any) -> Any:
        return self.network(pictures)[-1][:, :2]


def export(network: Any, samples: list[Sample], path: Path) -> None:
    """Writes the file, unless it would answer these samples unlike the network."""
    shipped, file = _LastBackwardMap(network).eval(), io.BytesIO()
    pictures = torch.from_numpy(np.stack([sample.picture for sample in samples]))
    with warnings.catch_warnings():
        # About the tracer being deprecated. Its successor needs a further package.
        warnings.simplefilter("ignore")
        names = {"input_names": ["view"], "output_names": ["offsets"]}
        torch.onnx.export(shipped, (pictures[:1],), file, opset_version=17, dynamo=False, **names)
    engine = OnnxRuntimeEngine(file.getvalue(), threads=1)
    exported = np.concatenate([engine.run(sample.picture[None])[0] for sample in samples])
    np.testing.assert_allclose(exported, shipped(pictures).detach().numpy(), atol=1e-4)
    write_atomically(path, file.getvalue())
