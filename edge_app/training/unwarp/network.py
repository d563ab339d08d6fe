"""DocUNet (Ma and others, 2018), made small: two stacked U-Nets that each give the map."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from edge_app.training.export import write_onnx
from edge_app.training.unwarp.sheets import Sample

_WIDTHS = (24, 48, 80, 112)
_OFFSET_UNIT = 0.05
_SHIFT_ALLOWANCE = 0.1


def _layer(before: int, after: int, stride: int = 1, kernel: int = 3) -> Any:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _UNet(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        super().__init__()
        steps = list(pairwise(_WIDTHS))
        self.first = _layer(channels, _WIDTHS[0])
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, 2), _layer(coarse, coarse)) for fine, coarse in steps
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.up = nn.ModuleList(_layer(2 * fine, fine) for fine, _ in steps)

    def forward(self, features: Any) -> Any:
        levels = [self.first(features)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            larger = functional.interpolate(narrow(features), scale_factor=2.0, mode="bilinear")
            features = up(torch.cat([larger, levels.pop()], dim=1))
        return features


class DocUNet(nn.Module):  # type: ignore[misc]
    """Each stage gives four planes: x and y of the backward map, then of the forward one."""

    def __init__(self, cells: int) -> None:
        super().__init__()
        width = _WIDTHS[0]
        self.stem = nn.Sequential(_layer(2, 16, 2, kernel=4), _layer(16, width, 2, kernel=4))
        # An offset depends on where an edge is, which convolutions alone cannot tell.
        self.places = nn.Parameter(torch.zeros(width, cells, cells))
        steps = torch.linspace(-2, 2, cells)
        self.places.data[:4], self.places.data[4:8] = steps, steps[:, None]
        self.rough, self.refiner = _UNet(width), _UNet(2 * width + 4)
        self.heads = nn.ModuleList(nn.Conv2d(width, 4, 1) for _ in range(2))
        for head in self.heads:
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)

    def forward(self, pictures: Any) -> tuple[Any, Any]:
        seen = self.stem(pictures)
        seen = seen + self.places.to(seen.dtype)
        features = self.rough(seen)
        rough = self.heads[0](features)
        refined = rough + self.heads[1](self.refiner(torch.cat([seen, features, rough], dim=1)))
        return _OFFSET_UNIT * rough.float(), _OFFSET_UNIT * refined.float()


def map_loss(predicted: Any, true: Any, on_sheet: Any) -> Any:
    """The paper's L1 loss: each element's error, less a tenth of the error that they share."""
    errors = (predicted - true) * on_sheet[:, None]
    count = on_sheet.sum(dim=(1, 2))[:, None]
    element_wise, shared = errors.abs().sum(dim=(2, 3)), errors.sum(dim=(2, 3)).abs()
    return ((element_wise - _SHIFT_ALLOWANCE * shared) / count).mean()


class _LastBackwardMap(nn.Module):  # type: ignore[misc]
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Any) -> Any:
        return self.network(pictures)[-1][:, :2]


def export(network: Any, samples: list[Sample], path: Path) -> None:
    """Writes the file, unless it would answer these samples unlike the network."""
    shipped, batches = _LastBackwardMap(network), [[sample.picture[None]] for sample in samples]
    write_onnx(shipped, batches, path, atol=1e-4, input_names=["view"], output_names=["offsets"])
