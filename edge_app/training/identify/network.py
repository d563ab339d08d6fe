"""PP-LCNet with DocClassifier's head, and its way out to ONNX."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from edge_app.label.base import Image
from edge_app.reader.embedding import SIDE_PX
from edge_app.training.export import write_onnx

DIMENSIONS = 256
_STEM = 32
# PP-LCNet at half width: channels, kernel, stride, and whether the block squeezes and excites.
# One convolution of stride 4 stands for its stem and first two blocks, which are slow to train.
_BLOCKS = (
    (32, 3, 1, False),
    (64, 3, 2, False),
    (64, 3, 1, False),
    (128, 3, 2, False),
    *[(128, 5, 1, False)] * 5,
    (256, 5, 2, True),
    (256, 5, 1, True),
)
Module: Any = nn.Module


class _Excite(Module):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(
            nn.Conv2d(channels, channels // 4, 1),
            nn.ReLU(),
            nn.Conv2d(channels // 4, channels, 1),
            nn.Hardsigmoid(),
        )

    def forward(self, features: Any) -> Any:
        return features * self.gate(features.mean(dim=(2, 3), keepdim=True))


class _InFloat32(Module):  # type: ignore[misc]
    """A depthwise convolution learns several times as fast this way as in bfloat16."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, features: Any) -> Any:
        with torch.autocast(features.device.type, enabled=False):
            return self.layer(features.float()).to(features.dtype)


class Identifier(Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        layers, width = _convolution(1, _STEM, 7, 4), _STEM
        for channels, kernel, stride, excites in _BLOCKS:
            layers += _convolution(width, width, kernel, stride, groups=width)
            layers += [_Excite(width)] if excites else []
            layers += _convolution(width, channels, 1, 1)
            width = channels
        self.backbone = nn.Sequential(*layers).to(memory_format=torch.channels_last)
        # Flattened, not pooled: where the print lies is what makes a layout.
        self.head = nn.Sequential(
            nn.Flatten(), *_normalised(width * (SIDE_PX // 32) ** 2), *_normalised(DIMENSIONS)
        )

    def forward(self, ink: Any) -> Any:
        vectors = self.head(self.backbone(ink)).float()
        return vectors / (vectors * vectors).sum(dim=1, keepdim=True).sqrt()


def _convolution(inputs: int, outputs: int, kernel: int, stride: int, groups: int = 1) -> list[Any]:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    layer = _InFloat32(convolution) if groups > 1 and (kernel, stride) != (3, 1) else convolution
    return [layer, nn.BatchNorm2d(outputs), nn.Hardswish()]


def _normalised(inputs: int) -> list[Any]:
    linear = nn.Linear(inputs, DIMENSIONS, bias=False)
    return [linear, nn.LayerNorm(DIMENSIONS), nn.BatchNorm1d(DIMENSIONS)]


def export(network: Any, batch: Image, path: Path) -> None:
    """Writes the ONNX file, and fails unless it answers as the network does on `batch`."""
    batches = [[one[None]] for one in batch]
    write_onnx(network, batches, path, atol=1e-3, input_names=["ink"], output_names=["embedding"])
