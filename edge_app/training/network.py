"""The print-damage network, its loss, and its way out to ONNX."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from edge_app.reader.ocr.damage import KINDS, LETTERS, STRIDE, network_input
from edge_app.reader.ocr.spelling import BLANK
from edge_app.training.export import write_onnx
from edge_app.training.strips.samples import Sample

# Channels, kernel, stride, padding and dilation. The strip's 32 rows come down to one.
_LOOKING = (
    (16, (4, 4), (2, 2), (1, 1), 1),
    (32, (3, 3), (1, 1), (1, 1), 1),
    (48, (3, 3), (2, 2), (1, 1), 1),
    (48, (3, 3), (1, 1), (1, 1), 1),
    (64, (3, 3), (2, 1), (1, 1), 1),
    (128, (4, 3), (1, 1), (0, 1), 1),
)
_CHANNELS = _LOOKING[-1][0]
_COMPARING = ((192, (1, 3), (1, 1), (0, 1), 1), (_CHANNELS, (1, 1), (1, 1), (0, 0), 1))
# These look three characters either way, to compare a character with its neighbours.
_JUDGING = ((128, (1, 3), (1, 1), (0, 2), 2), (96, (1, 3), (1, 1), (0, 4), 4))
_NAMING = ((128, (1, 3), (1, 1), (0, 1), 1),)
_LOCAL_KINDS = ("blot", "void", "cut_off")
_CLEAR_ANSWERS = 5
"""How far from local damage the print counts as sound."""
_FALSE_ALARM_COST = 1.4
_MISREAD = 0.6
_PATIENCE = 0.25
"""Bounds the loss of a miss, since some damage leaves another flawless character."""


def _stack(width: int, plan: Sequence[tuple[int, Any, Any, Any, int]]) -> list[Any]:
    layers = []
    for channels, kernel, stride, padding, dilation in plan:
        convolution = nn.Conv2d(width, channels, kernel, stride, padding, (1, dilation))
        layers += [convolution, nn.ReLU(inplace=True)]
        width = channels
    return layers


class Network(nn.Module):  # type: ignore[misc,unused-ignore]
    """Gives, for each column, the logit of damage and then one for each kind, and the logits of
    the character that is there, which do not depend on the letters that it is told."""

    def __init__(self, start: Path) -> None:
        """With the weights of an ONNX file. Letters that it lacks start as its unknown one."""
        super().__init__()
        self.look = nn.Sequential(*_stack(2, _LOOKING))
        self.letter = nn.Embedding(len(LETTERS), 2 * _CHANNELS)
        self.compare = nn.Sequential(*_stack(_CHANNELS, _COMPARING)[:-1])
        self.judge = nn.Sequential(*_stack(_CHANNELS, _JUDGING), nn.Conv2d(96, 1 + len(KINDS), 1))
        self.name = nn.Sequential(*_stack(_CHANNELS, _NAMING), nn.Conv2d(128, BLANK + 1, 1))
        nn.init.zeros_(self.name[-1].weight)
        graph = onnx.load(start).graph
        stored = {w.name: torch.tensor(onnx.numpy_helper.to_array(w)) for w in graph.initializer}
        nodes = [node for node in graph.node if node.op_type == "Conv"]
        self.convolutions = [layer for layer in self.modules() if isinstance(layer, nn.Conv2d)]
        # The first release's file lacks the last two, which name the characters.
        for layer, node in zip(self.convolutions, nodes, strict=False):
            layer.load_state_dict({"weight": stored[node.input[1]], "bias": stored[node.input[2]]})
        known = stored["letter.weight"]
        self.letter.weight.data[:] = known[0]
        self.letter.weight.data[: len(known)] = known
        self.to(memory_format=torch.channels_last)

    def forward(self, strip: Any, letters: Any) -> Any:
        seen = self.look(strip)
        return self.answer(seen, letters), self.name(seen)

    def answer(self, seen: Any, letters: Any) -> Any:
        told = self.letter(letters).to(seen.dtype).transpose(1, 2).unsqueeze(2)
        scale, shift = told[:, :_CHANNELS], told[:, _CHANNELS:]
        return self.judge(seen + self.compare(seen * (1 + scale) + shift))


def losses(network: Network, samples: list[Sample]) -> tuple[Any, Any]:
    """That of judging each sample, by its worst column as on the line, and that of naming."""
    batch, letters = map(torch.from_numpy, network_input([sample.strip for sample in samples]))
    with torch.autocast("cpu", torch.bfloat16):
        seen = network.look(batch.contiguous(memory_format=torch.channels_last))
        names = network.name(seen)[:, :, 0]
        answers = network.answer(seen, _misread(names, letters, samples))
    answers = answers[:, :, 0].float()
    logits = answers[:, 0]
    damaged, sound = map(torch.from_numpy, _targets(samples, logits.shape[1]))
    best, where = logits.masked_fill(~damaged, -1e4).max(dim=1)
    miss = (1 - torch.exp(_PATIENCE * functional.logsigmoid(best))) / _PATIENCE
    kinds = torch.tensor([KINDS.index(sample.kind or KINDS[0]) for sample in samples])
    named = answers[torch.arange(len(samples)), 1:, where]
    misnamed = functional.cross_entropy(named, kinds, reduction="none")
    alarm = functional.softplus(logits.masked_fill(~sound, -1e4).logsumexp(dim=1))
    judging = (miss + 0.1 * misnamed) * damaged.any(dim=1) + _FALSE_ALARM_COST * alarm
    return judging, _naming_loss(names.float().log_softmax(dim=1), samples)


def _naming_loss(names: Any, samples: list[Sample]) -> Any:
    """Each whole character is named at its middle, and each sound value is spelt out by CTC."""
    whole = [(row, *pair) for row, sample in enumerate(samples) for pair in sample.whole]
    rows, places, numbers = torch.tensor(whole).T
    is_sound = torch.tensor([sample.kind is None for sample in samples])
    loss = functional.nll_loss(names[rows, :, places], numbers)
    if lengths := [len(sample.whole) for sample in samples if sample.kind is None]:
        loss += functional.ctc_loss(
            names[is_sound].permute(2, 0, 1),
            numbers[is_sound[rows]],
            [names.shape[2]] * len(lengths),
            lengths,
            BLANK,
            zero_infinity=True,
        )
    return loss


def _misread(names: Any, letters: Any, samples: list[Sample]) -> Any:
    """A spoiled character is often read as the one that it now looks most like. That is the case
    that matters, and the network must not learn to trust it."""
    spoiled = [(row, over) for row, sample in enumerate(samples) for over in sample.spoiled]
    if not spoiled:
        return letters
    rows, middles = torch.tensor([(row, (o.start + o.stop) // 2) for row, o in spoiled]).T
    likest = names[rows, :BLANK, middles].argmax(dim=1).tolist()
    for (row, over), number, luck in zip(spoiled, likest, torch.rand(len(spoiled)), strict=True):
        if luck < _MISREAD:
            letters[row, over] = number
    return letters


def _targets(samples: list[Sample], count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The answers of which one must say damage, and those of which none may."""
    damaged, sound = np.zeros((2, len(samples), count), bool)
    for index, (strip, kind, span, *_) in enumerate(samples):
        judged = strip.judged
        sound[index, judged] = kind is None or kind in _LOCAL_KINDS
        if kind:
            first, last = (min(max(int(x / STRIDE), judged.start), judged.stop - 1) for x in span)
            damaged[index, first : last + 1] = True
            sound[index, max(first - _CLEAR_ANSWERS, 0) : last + 1 + _CLEAR_ANSWERS] = False
    return damaged, sound


def export(network: Network, samples: list[Sample], path: Path) -> None:
    """Writes the ONNX file, and fails unless it answers as the network does."""
    batches = [list(network_input([sample.strip])) for sample in samples]
    free = {0: "strips", 3: "columns"}
    write_onnx(
        network,
        batches,
        path,
        atol=1e-3,
        rtol=1e-4,
        input_names=["strip", "letters"],
        output_names=["answers", "names"],
        dynamic_axes={
            "strip": free,
            "letters": {0: "strips", 1: "places"},
            "answers": {**free, 3: "places"},
            "names": {**free, 3: "places"},
        },
    )
