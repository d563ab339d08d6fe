"""CosFace over sampled classes, with distillation from a frozen teacher."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch.nn import functional

from edge_app.label.base import Image
from edge_app.reader.embedding import network_input
from edge_app.training.identify.network import DIMENSIONS, Identifier, export
from edge_app.training.identify.teacher import load_teacher, teacher_features
from edge_app.training.identify.views import make_types, view

BATCH = 64
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_SCALE = 30.0
_MARGIN = 0.35
_SAMPLED_SHARE = 0.3
_CENTRE_STEP = 0.5
"""How far a wholly misplaced view pulls its class's centre."""
_DISTILLATION = 1.0
_RATES = (0.004, 0.002)
_REPORT_STEPS = 500


def cosface(vectors: Any, centres: Any, own: Any, margin: float) -> Any:
    """Each vector must be nearer its `own` centre than any other, by the margin."""
    cosines = vectors @ centres.T
    handicap = torch.zeros_like(cosines).scatter_(1, own[:, None], margin)
    return functional.cross_entropy(_SCALE * (cosines - handicap), own)


def sample_classes(present: Any, count: int) -> tuple[Any, Any]:
    """PartialFC: the batch's classes and a share of the rest; and where the batch's are in that."""
    is_chosen = torch.rand(count, device=present.device) < _SAMPLED_SHARE
    is_chosen[present] = True
    chosen = is_chosen.nonzero()[:, 0]
    return chosen, torch.searchsorted(chosen, present)


class Learner:
    """Muon for the pointwise convolutions, which it trains in fewer steps; AdamW for the rest."""

    def __init__(self, classes: int, taught: Any) -> None:
        """`taught` holds the teacher's features of the first classes."""
        self.network = Identifier().to(_DEVICE)
        self._taught = taught.softmax(dim=1).to(_DEVICE)
        self._to_teacher = torch.nn.Linear(DIMENSIONS, taught.shape[1]).to(_DEVICE)
        self._centres = torch.zeros(classes, DIMENSIONS, device=_DEVICE)
        weights = [*self.network.parameters(), *self._to_teacher.parameters()]
        self._pointwise = [w for w in weights if w.shape[2:] == (1, 1)]
        self._matrices = [w.data.view(len(w), -1) for w in self._pointwise]
        self._weights = weights
        self._optimisers = (
            torch.optim.Muon(self._matrices, weight_decay=0.05),
            torch.optim.AdamW([w for w in weights if w.shape[2:] != (1, 1)], fused=True),
        )

    def step(self, batch: Image, classes: Any, progress: float) -> tuple[float, float]:
        """The CosFace and distillation losses."""
        self.network.train()
        inks = torch.from_numpy(batch).to(_DEVICE, memory_format=torch.channels_last)
        classes = classes.to(_DEVICE)
        with torch.autocast(_DEVICE, torch.bfloat16):
            vectors = self.network(inks)
        is_new = ~self._centres[classes].any(dim=1)
        self._centres[classes[is_new]] = vectors.detach()[is_new]
        chosen, own = sample_classes(classes, int(classes.max()) + 1)
        centres = self._centres[chosen].requires_grad_()
        # The margin would only be noise while the network is still random.
        metric = cosface(vectors, centres, own, _MARGIN * min(1, 4 * progress))
        distilled = self._distillation(vectors, classes)
        for weight in self._weights:
            weight.grad = None
        (metric + _DISTILLATION * distilled).backward()
        for matrix, weight in zip(self._matrices, self._pointwise, strict=True):
            matrix.grad = weight.grad.reshape(matrix.shape)
        pace = min(50 * progress + 0.02, 1, 1.5 * (1 - progress))
        for optimiser, rate in zip(self._optimisers, _RATES, strict=True):
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
        # A class is seen once in many steps, so its centre takes long strides, with no momentum.
        stride = _CENTRE_STEP * len(batch) / _SCALE * (1 - 0.7 * progress)
        self._centres[chosen] = functional.normalize(centres.detach() - stride * centres.grad)
        return metric.item(), distilled.item()

    def _distillation(self, vectors: Any, classes: Any) -> Any:
        known = classes < len(self._taught)
        guess = self._to_teacher(vectors[known] * DIMENSIONS**0.5).log_softmax(dim=1)
        divergence = functional.kl_div(guess, self._taught[classes[known]], reduction="sum")
        return divergence / known.sum().clamp(min=1)


def train_identifier(
    out: Path,
    layouts: int,
    steps: int,
    teacher: str,
    seed: int,
    threads: int,
    report: Callable[[str], None],
) -> None:
    """`out` is rewritten as it goes."""
    torch.set_num_threads(threads)
    cv2.setNumThreads(1)
    model = load_teacher(teacher)
    report(f"Generating {layouts} layouts")
    types = make_types(layouts, seed)
    # The teacher is far larger than its pupil, so it sees some of the classes, once.
    taught = teacher_features(model, types, len(types) // 5)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    learner = Learner(len(types), taught)
    losses = []
    for step in range(1, steps + 1):
        # Classes join by degrees, so that centres keep up while the network changes fastest.
        joined = round(len(types) * min(1, 0.04 + 1.5 * step / steps))
        classes = random.integers(joined, size=BATCH)
        inks = [types.ink(index, int(random.integers(1000))) for index in classes.tolist()]
        batch = network_input(np.stack([view(ink, random) for ink in inks]))
        losses.append(learner.step(batch, torch.from_numpy(classes), (step - 1) / steps))
        if step % _REPORT_STEPS == 0 or step == steps:
            export(deepcopy(learner.network).cpu(), batch[:8], out)
            metric, distilled = np.mean(losses[-_REPORT_STEPS:], axis=0)
            report(f"step {step} of {steps}: CosFace {metric:.2f}, distillation {distilled:.3f}")
