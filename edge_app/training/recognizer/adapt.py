"""Fitting the last layers to a plant's crops, while rendered lines hold the rest in place."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from random import Random

import torch
from torch.nn import functional

from edge_app.errors import UserError
from edge_app.label.base import Image
from edge_app.learning.crops import Crop, packed
from edge_app.training.progress import Track, silently
from edge_app.training.recognizer.layers import Layers
from edge_app.training.recognizer.rehearsal import rehearsed_line
from edge_app.training.recognizer.variations import Letter, Typecase, cut_apart, scaled, varied

_BATCH = 16
_RATE = 1e-3
_FIRST_ROUND_SHARE = 0.2
_SAME_ANSWERS_WEIGHT = 8.0
_SAME_FEATURES_WEIGHT = 2.0
_RIVALS = 3


@dataclass(frozen=True)
class Effort:
    steps: int = 1250
    varied: int = 700
    spliced: int = 1600
    rehearsed: int = 4500

    def times(self, factor: float) -> "Effort":
        return Effort(*(max(2, round(factor * count)) for count in vars(self).values()))


@dataclass(frozen=True)
class _Line:
    features: torch.Tensor
    target: torch.Tensor
    """A crop's classes; for a rehearsed line, what the layers gave before they were changed."""


def adapt(
    recognizer: Path, crops: Sequence[Crop], effort: Effort, seed: int, track: Track = silently
) -> bytes:
    """The adapted ONNX file, with its dictionary inside."""
    layers, random = Layers(recognizer), Random(seed)
    numbers = {character: number for number, character in enumerate(layers.classes)}
    if foreign := sorted({c for crop in crops for c in packed(crop.text)} - numbers.keys()):
        raise UserError(f"The recogniser has no class for {''.join(foreign)!r}, which a crop holds")

    def taught(crop: Crop) -> _Line:
        classes = torch.tensor([numbers[character] for character in packed(crop.text)])
        return _Line(layers.features(varied(crop.picture, random)), classes)

    def rehearsed(picture: Image) -> _Line:
        features = layers.features(scaled(picture))
        with torch.no_grad():
            return _Line(features, layers(features))

    old = [rehearsed(rehearsed_line(random)) for _ in track(range(effort.rehearsed), "Rendering")]
    count = max(effort.varied, len(crops))
    new = [taught(crops[index % len(crops)]) for index in track(range(count), "Varying")]
    # A first, short round finds each character's place, even in print that was misread before.
    first_steps = max(1, round(_FIRST_ROUND_SHARE * effort.steps))
    _fit(layers, new, old, track(range(first_steps), "First round"), first_steps, random)
    if lines := [letters for crop in crops if (letters := _letters(layers, crop))]:
        typecase = Typecase(lines)
        new += [taught(typecase.line(random)) for _ in track(range(effort.spliced), "Splicing")]
    _fit(layers, new, old, track(range(effort.steps), "Second round"), effort.steps, random)
    return layers.to_bytes()


def _letters(layers: Layers, crop: Crop) -> list[Letter]:
    """None, unless it is read as its text."""
    line = scaled(crop.picture)
    with torch.no_grad():
        scores = layers(layers.features(line))[0] @ layers.head + layers.head_bias
    best, step_px = scores.argmax(dim=1).tolist(), line.shape[1] / len(scores)
    runs = [(number, list(run)) for number, run in groupby(range(len(best)), best.__getitem__)]
    found = [(layers.classes[n], run) for n, run in runs if layers.classes[n].strip()]
    text = "".join(character for character, _ in found)
    middles = [(run[0] + run[-1] + 1) / 2 * step_px for _, run in found]
    return cut_apart(line, text, middles) if text == packed(crop.text) else []


def _fit(
    layers: Layers,
    new: Sequence[_Line],
    old: Sequence[_Line],
    steps: Iterable[int],
    step_count: int,
    random: Random,
) -> None:
    classes = _classes_in_play(layers, new, old)
    head, bias = layers.head[:, classes], layers.head_bias[classes]
    draw_new, draw_old = _batches(new, random), _batches(old, random)
    optimiser = torch.optim.Adam(layers.weights.values(), _RATE, fused=True)
    for step in steps:
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 30, 1 - step / step_count)
        taught, rehearsed = draw_new(), draw_old()
        scores = layers(torch.cat([line.features for line in taught])) @ head + bias
        loss = _misreading(scores, [torch.searchsorted(classes, line.target) for line in taught])
        now = layers(torch.cat([line.features for line in rehearsed]))
        before = torch.cat([line.target for line in rehearsed])
        answers = [(each @ head + bias).log_softmax(dim=2) for each in (now, before)]
        divergence = functional.kl_div(*answers, reduction="batchmean", log_target=True)
        # The features stand for the thousands of classes that no line here shows.
        drift = functional.mse_loss(now, before)
        optimiser.zero_grad()
        (loss + _SAME_ANSWERS_WEIGHT * divergence + _SAME_FEATURES_WEIGHT * drift).backward()
        torch.nn.utils.clip_grad_norm_(layers.weights.values(), 5)
        optimiser.step()


def _classes_in_play(layers: Layers, new: Sequence[_Line], old: Sequence[_Line]) -> torch.Tensor:
    """In order, from the blank to the space. The whole head would be most of each step's cost."""
    found = [torch.tensor([0, len(layers.classes) - 1]), *(line.target for line in new)]
    with torch.no_grad():
        outputs = [layers(line.features) for line in new[:200]] + [o.target for o in old[:400]]
        for output in outputs:
            best = (output @ layers.head + layers.head_bias).softmax(dim=2).topk(_RIVALS)
            found.append(best.indices[best.values > 1e-3])
    return torch.cat(found).unique()


def _misreading(scores: torch.Tensor, targets: Sequence[torch.Tensor]) -> torch.Tensor:
    """The CTC loss, in which a space counts as a blank: a crop's text does not settle them."""
    chances = scores.log_softmax(dim=2)
    blank = torch.logaddexp(chances[..., :1], chances[..., -1:])
    merged = torch.cat([blank, chances[..., 1:-1]], dim=2).transpose(0, 1)
    steps, lengths = [len(merged)] * len(targets), [len(target) for target in targets]
    losses = functional.ctc_loss(
        merged, torch.cat(list(targets)), steps, lengths, reduction="none", zero_infinity=True
    )
    return losses.mean()


def _batches(lines: Sequence[_Line], random: Random) -> Callable[[], list[_Line]]:
    by_width = defaultdict(list)
    for line in lines:
        by_width[line.features.shape[-1]].append(line)

    def draw() -> list[_Line]:
        alike = by_width[random.choice(lines).features.shape[-1]]
        return random.sample(alike, min(_BATCH, len(alike)))

    return draw
