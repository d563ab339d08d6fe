"""Trains models/print_damage.onnx further, from an earlier file. Its card has the command."""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch

from edge_app.reader.ocr.damage import MODEL
from edge_app.training.faces import training_faces
from edge_app.training.muon import orthogonal
from edge_app.training.network import Network, export, losses
from edge_app.training.strips.samples import Sample, make_sample

_BATCH = 96
_FRESH = 10_000
_REPLAYED = 15_000
"""Strips a round: new ones, and old ones drawn by how hard they were when last seen."""
_PRIORITY = (0.02, 1.0)
_TURN = 0.0015
"""How far a step moves a filter, as a share of its length."""
_MOMENTUM = 0.9
_NAMING = 0.2
_WARMING_STEPS, _SLOWING_STEPS = 60, 1500
_RECENCY = 4
"""The weights that are kept are a mean over the steps, chiefly over the last 1 in so many."""


class Learner:
    """Muon for the inner convolutions, which it trains in fewer steps, and Adam for the rest.

    Unlike that of torch, it moves each filter in proportion to its length: an ONNX file has its
    batch normalisation folded in, which leaves the filters at very different scales.
    """

    def __init__(self, start: Path) -> None:
        self.network = network = Network(start)
        self.mean, self._steps = Network(start), 0
        first, *inner, last = network.convolutions[:-2]
        first.requires_grad_(False)
        self._momenta = {layer.weight: torch.zeros_like(layer.weight) for layer in inner}
        rates = {
            0.0005: [*(layer.bias for layer in inner), *last.parameters()],
            0.003: [*network.name.parameters()],
            0.005: [*network.letter.parameters()],
        }
        self._adam = torch.optim.Adam([{"params": p, "rate": rate} for rate, p in rates.items()])

    def step(self, samples: list[Sample]) -> list[float]:
        self._steps += 1
        pace = min(self._steps / _WARMING_STEPS, (1 + self._steps / _SLOWING_STEPS) ** -0.5)
        self.network.zero_grad()
        each, naming = losses(self.network, samples)
        (each.sum() / _BATCH + _NAMING * naming).backward()
        for group in self._adam.param_groups:
            group["lr"] = group["rate"] * pace
        self._adam.step()
        for weight, momentum in self._momenta.items():
            lengths = weight.data.flatten(1).norm(dim=1, keepdim=True)
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            turn = orthogonal(weight.grad.lerp(momentum, _MOMENTUM).flatten(1) * lengths)
            weight.data -= (_TURN * pace * lengths * turn).view(weight.shape)
        for mean, weight in zip(self.mean.parameters(), self.network.parameters(), strict=True):
            mean.data.lerp_(weight.data, _RECENCY / (self._steps + _RECENCY - 1))
        return list(each.tolist())


def _batches(pool: list[Sample], chosen: list[int], random: Random) -> list[list[int]]:
    """Strips of one width go together. Those too few for a batch wait."""
    by_width = defaultdict(list)
    for index in random.sample(chosen, len(chosen)):
        by_width[pool[index].strip.pixels.shape[1]].append(index)
    batches = [
        same[start : start + _BATCH]
        for same in by_width.values()
        for start in range(0, len(same) - _BATCH // 2, _BATCH)
    ]
    return random.sample(batches, len(batches))


def train(start: Path, fonts: Path, seed: int, rounds: int, out: Path) -> None:
    """Nothing depends on the number of rounds, so a run may be stopped after any of them."""
    torch.manual_seed(seed)
    random, faces, learner = Random(seed), training_faces(fonts), Learner(start)
    pool: list[Sample] = []
    last_loss = np.ones(rounds * _FRESH)
    for done in range(rounds):
        fresh = range(len(pool), len(pool) + _FRESH)
        pool += [make_sample(faces, random) for _ in fresh]
        priority = last_loss[: len(pool)].clip(*_PRIORITY).tolist()
        replayed = random.choices(range(len(pool)), priority, k=min(_REPLAYED, len(pool)))
        for batch in _batches(pool, [*fresh, *replayed], random):
            last_loss[batch] = learner.step([pool[index] for index in batch])
        export(learner.mean, pool[-20:], out)
        print(
            f"round {done + 1} of {rounds}: loss {last_loss[fresh].mean():.3f} on the newest "
            f"strips, {time.process_time() / 60:.1f} CPU minutes",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=Path, required=True, help="the weights to start from")
    parser.add_argument("--fonts", type=Path, required=True, help="the unpacked font packages")
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=31)
    parser.add_argument("--out", type=Path, default=MODEL, help="written after every round")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    train(arguments.start, arguments.fonts, arguments.seed, arguments.rounds, arguments.out)


if __name__ == "__main__":
    main()
