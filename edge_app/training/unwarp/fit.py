"""The training loop, and the measurement that chose between the two maps."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator

from edge_app.label.base import Image
from edge_app.reader.register.docunet import MAP_CELLS, MARGIN
from edge_app.training.unwarp.network import DocUNet, export, map_loss
from edge_app.training.unwarp.sheets import (
    CELLS,
    Sample,
    inverted,
    make_pages,
    make_sample,
    on_sheet,
)

_BATCH = 24
_RATES = (0.006, 0.003)
_WARMING_STEPS = 30
_COOLING_FROM = 0.6
_REPORT_STEPS = 110
_HELD_OUT_LAYOUTS = range(900, 920)
_HELD_OUT_PICTURES = 400


def train_unwarper(
    out: Path, steps: int, layouts: int, seed: int, threads: int, say: Callable[[str], None]
) -> None:
    torch.set_num_threads(threads)
    cv2.setNumThreads(1)
    network = fit(seed, steps, layouts, say)
    random, pages = np.random.default_rng([0, 1]), make_pages(_HELD_OUT_LAYOUTS)
    samples = [make_sample(pages, random) for _ in range(min(_HELD_OUT_PICTURES, steps * _BATCH))]
    export(network, samples[:8], out)
    say(f"Mean error on {len(samples)} unseen pictures, in widths of the sheet:")
    for name, error in measure(network, samples).items():
        say(f"  {name:28} {error:.2%}")


def fit(seed: int, steps: int, layouts: int, say: Callable[[str], None]) -> Any:
    """Two thirds of the steps at nearly the full rate, and the rest to cool down."""
    torch.manual_seed(seed)
    network = DocUNet(MAP_CELLS).to(memory_format=torch.channels_last)
    pages, cooling = make_pages(range(layouts)), steps // 3
    phases = (
        np.linspace(1, _COOLING_FROM, steps - cooling, endpoint=False),
        np.linspace(_COOLING_FROM, 0, cooling, endpoint=False),
    )
    losses = []
    for phase, paces in enumerate(phases):
        for loss in descend(network, pages, np.random.default_rng(seed + phase), paces):
            losses.append(loss)
            if len(losses) % _REPORT_STEPS == 0:
                say(f"Step {len(losses)} of {steps}: loss {np.mean(losses[-_REPORT_STEPS:]):.4f}")
    return network.eval()


def descend(network: Any, pages: list[Image], random: Generator, paces: Any) -> Iterator[float]:
    """A step for each pace, on pictures that are new and are seen once. Yields the losses."""
    inner = [p for p in network.parameters() if p.ndim == 4 and min(p.shape[:2]) > 4]
    others = [p for p in network.parameters() if all(p is not weight for weight in inner)]
    # Muon takes matrices. These are views of the weights, which channels-last storage allows.
    matrices = [weight.data.permute(0, 2, 3, 1).flatten(1) for weight in inner]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=0.02, ns_steps=4),
        torch.optim.AdamW(others, weight_decay=0),
    )
    for step, pace in enumerate(paces.tolist(), 1):
        network.train().zero_grad()
        loss = _loss(network, [make_sample(pages, random) for _ in range(_BATCH)])
        loss.backward()
        for matrix, weight in zip(matrices, inner, strict=True):
            matrix.grad = weight.grad.permute(0, 2, 3, 1).flatten(1)
        for optimiser, rate in zip(optimisers, _RATES, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(step / _WARMING_STEPS, pace)
            optimiser.step()
        yield loss.item()


def _loss(network: Any, samples: list[Sample]) -> Any:
    """Both stages are supervised, on both maps."""
    pictures, backward, forward = (np.stack(part) for part in zip(*samples, strict=True))
    with torch.autocast("cpu", torch.bfloat16):
        stages = network(torch.from_numpy(pictures).contiguous(memory_format=torch.channels_last))
    truths = ((backward, np.broadcast_to(CELLS, forward.shape)), (forward, CELLS + forward))
    return sum(
        map_loss(
            predicted,
            torch.from_numpy(true).permute(0, 3, 1, 2),
            torch.from_numpy(on_sheet(flat_places)),
        )
        for stage in stages
        for predicted, (true, flat_places) in zip(stage.split(2, dim=1), truths, strict=True)
    )


def measure(network: Any, samples: list[Sample]) -> dict[str, float]:
    """The mean distance of a point of the sheet from its true place, in widths of the sheet."""
    with torch.no_grad():
        stages = network.eval()(torch.from_numpy(np.stack([s.picture for s in samples])))
    rough, refined = (np.ascontiguousarray(stage.permute(0, 2, 3, 1)) for stage in stages)
    true = np.stack([sample.backward for sample in samples])
    answers = {
        "no unwarping": np.zeros_like(true),
        "first U-Net, backward map": rough[..., :2],
        "first U-Net, forward map": np.stack([inverted(each[..., 2:].copy()) for each in rough]),
        "backward map": refined[..., :2],
        "forward map": np.stack([inverted(each[..., 2:].copy()) for each in refined]),
    }
    return {
        name: float(np.linalg.norm(answer - true, axis=3)[:, on_sheet(CELLS)].mean())
        * (1 + 2 * MARGIN)
        for name, answer in answers.items()
    }
