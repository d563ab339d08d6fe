"""The comparison network, and its loss."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import nn
from torch.nn import functional

from edge_app.training.pairs.pairs import MOST_CHANGES, SOUND

_LEVELS = ((32, 0), (48, 1), (80, 2), (96, 1))
"""Channels and residual blocks, at a half of the picture's size, a quarter, and so on."""
_MISS_COST = 1.0
_MARGIN = 5
_PATIENCE = 0.15
"""Bounds the loss of a miss, since a few changes cannot be seen after all."""


def _convolution(before: int, after: int, kernel: int = 3, stride: int = 1) -> Any:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after))


class _Block(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = (_convolution(channels, channels) for _ in range(2))
        nn.init.constant_(self.second[1].weight, 0.2)

    def forward(self, x: Any) -> Any:
        return (x + self.second(self.first(x).relu())).relu()


class Network(nn.Module):  # type: ignore[misc,unused-ignore]
    """A U-Net. For each square it gives the logit that print differs."""

    def __init__(self) -> None:
        super().__init__()
        widths = [channels for channels, _ in _LEVELS]
        entries = [
            _convolution(4, widths[0], 4, 2),
            *(_convolution(a, b, 3, 2) for a, b in pairwise(widths)),
        ]
        self.down = nn.ModuleList(
            nn.Sequential(entry, nn.ReLU(), *(_Block(channels) for _ in range(blocks)))
            for entry, (channels, blocks) in zip(entries, _LEVELS, strict=True)
        )
        answering = widths[1:]
        self.up = nn.ModuleList(_convolution(b, a, 1) for a, b in pairwise(answering))
        self.answer = nn.Sequential(_Block(answering[0]), nn.Conv2d(answering[0], 1, 1))
        nn.init.constant_(self.answer[-1].bias, -6)

    def forward(self, planes: Any) -> Any:
        seen = [planes]
        for level in self.down:
            seen.append(level(seen[-1]))
        x = seen.pop()
        for up in reversed(self.up):
            x = (seen.pop() + functional.interpolate(up(x), scale_factor=2)).relu()
        return self.answer(x)


def load_onnx(network: Network, path: Path, planes: Any) -> None:
    """Take the weights of an exported file, in which each norm is folded into its convolution.

    The norms are set up again from the `planes`, so that they give the same answers in training.
    """
    graph = onnx.load(path).graph
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    folded = (
        [torch.tensor(stored[name], device=planes.device) for name in node.input[1:]]
        for node in graph.node
        if node.op_type == "Conv"
    )

    def unfold(layer: Any, inputs: Any) -> None:
        weight, bias = next(folded)
        if isinstance(layer, nn.Conv2d):
            layer.weight[:], layer.bias[:] = weight, bias
            return
        convolution, norm = layer
        # Filters of one length learn at one rate.
        lengths = weight.flatten(1).norm(dim=1).clamp(min=1e-6)
        convolution.weight[:] = weight / lengths[:, None, None, None]
        norm.running_var[:], norm.running_mean[:] = torch.var_mean(convolution(*inputs), (0, 2, 3))
        norm.weight[:] = lengths * (norm.running_var + norm.eps).sqrt()
        norm.bias[:] = bias + lengths * norm.running_mean

    pairs = (m for m in network.modules() if isinstance(m, nn.Sequential))
    layers = [*(m for m in pairs if isinstance(m[-1], nn.BatchNorm2d)), network.answer[-1]]
    hooks = [layer.register_forward_pre_hook(unfold) for layer in layers]
    with torch.no_grad():
        network.eval()(planes)
    for hook in hooks:
        hook.remove()
    network.train()


def judged(answers: Any, owners: Any) -> tuple[Any, Any, Any]:
    """Each pair's alarm where it is sound, each change's best logit, and which changes exist."""
    logits, owners = answers[:, 0].flatten(1).float(), owners.flatten(1)
    is_own = owners[:, None] == torch.arange(1, MOST_CHANGES + 1, device=owners.device)[:, None]
    found = torch.where(is_own, logits[:, None], -1e4).amax(dim=2)
    return logits.masked_fill(owners != SOUND, -1e4).logsumexp(dim=1), found, is_own.any(dim=2)


def losses(answers: Any, owners: Any) -> Any:
    """As on the line, one answer finds a change, and one answer anywhere else is a false alarm."""
    alarms, found, exists = judged(answers, owners)
    misses = (1 - torch.exp(_PATIENCE * functional.logsigmoid(found))) / _PATIENCE
    worst = functional.softplus(alarms) + _MISS_COST * (misses * exists).sum(dim=1)
    # Every answer counts a little, so that a finding has the shape of its change.
    numbers, logits = owners.long(), answers[:, 0].float()
    is_changed = (numbers > SOUND) & (numbers <= MOST_CHANGES)
    each = functional.softplus(-logits) * is_changed + functional.softplus(logits) * (
        numbers == SOUND
    )
    # Plain changes are pushed on beyond doubt, which leaves room for a limit.
    doubts = (functional.softplus(_MARGIN - found).clamp(max=_MARGIN) * exists).sum(dim=1)
    return worst + 0.15 * doubts + 24 * each.mean(dim=(1, 2))
