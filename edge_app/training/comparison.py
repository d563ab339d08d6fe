"""Trains models/comparison.onnx. Its card has the command."""

import argparse
import time
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch

from edge_app.reader.compare.network import NETWORK
from edge_app.training.export import write_onnx
from edge_app.training.muon import orthogonal
from edge_app.training.pairs.network import Network, judged, load_onnx, losses
from edge_app.training.pairs.pool import Pool, unpacked

_MOMENTUM = 0.9
_DECAY = 0.03
_RECENCY = 20
"""The weights that are kept are a mean over the steps, chiefly over the last 1 in so many."""
_CHECKPOINTS = 8


class Learner:
    """Muon for the convolutions but the last, and Adam for the rest."""

    def __init__(self, start: Path | None, planes: Any) -> None:
        """It goes on from the ONNX file `start`. The `planes` are a sample of what it will see."""
        self._steps = 0
        self._network = network = Network().to(planes.device, memory_format=torch.channels_last)
        if start:
            load_onnx(network, start, planes)
        self._mean = deepcopy(network).eval()
        self._states = [
            [each for each in n.state_dict().values() if each.is_floating_point()]
            for n in (self._mean, network)
        ]
        filters = [each for each in network.parameters() if each.ndim > 1][:-1]
        self._momenta = {each: torch.zeros_like(each) for each in filters}
        self._adam = torch.optim.Adam(
            [each for each in network.parameters() if each not in self._momenta], fused=True
        )

    def step(self, planes: Any, owners: Any, rate: float) -> Any:
        """Returns each pair's loss."""
        self._steps += 1
        self._network.zero_grad()
        with torch.autocast(planes.device.type, torch.bfloat16):
            answers = self._network(planes)
        each = losses(answers, owners)
        each.mean().backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 5)
        self._adam.param_groups[0]["lr"] = rate / 4
        self._adam.step()
        for weight, momentum in self._momenta.items():
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            turn = orthogonal(weight.grad.lerp(momentum, _MOMENTUM).flatten(1))
            weight.data.mul_(1 - rate * _DECAY).sub_(turn.view(weight.shape), alpha=rate)
        torch._foreach_lerp_(*self._states, _RECENCY / (self._steps + _RECENCY - 1))
        return each

    def save(self, out: Path, planes: Any, owners: Any) -> str:
        """Write the ONNX file. Returns how it does on these pairs."""
        write_onnx(
            deepcopy(self._mean).cpu(),
            [[unpacked(planes[:1, :, :rows]).cpu().contiguous().numpy()] for rows in (160, 96)],
            out / f"{NETWORK}.onnx",
            atol=0.01,
            input_names=["planes"],
            output_names=["answers"],
            dynamic_axes={"planes": {2: "rows", 3: "columns"}, "answers": {2: "down", 3: "across"}},
        )
        with torch.no_grad(), torch.autocast(planes.device.type, torch.bfloat16):
            answers = torch.cat([self._mean(unpacked(some)) for some in planes.split(32)])
        alarms, found, exists = judged(answers, owners)
        misses = (
            f"{(found[exists] < alarms.quantile(1 - share)).float().mean():.2%} at {share:.0%}"
            for share in (0.01, 0.05, 0.3)
        )
        return f"{self._steps} steps: misses {', '.join(misses)} false alarms"


def train(options: argparse.Namespace) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    pool = Pool(options.fonts, options.seed, options.pool, device)
    learner = Learner(options.start, unpacked(pool.checked[0][:256]))
    print(f"At the start, {learner.save(options.out, *pool.checked)}", flush=True)
    start, saved = time.monotonic(), 0
    while saved < _CHECKPOINTS:
        done = min((time.monotonic() - start) / 60 / options.minutes, 1)
        batch, rate = (
            pool.batch(options.batch),
            options.rate * min(done / 0.02, 1.5 * (1.01 - done), 1),
        )
        pool.rate(learner.step(*batch, rate))
        if done * _CHECKPOINTS >= saved + 1:
            saved += 1
            score = learner.save(options.out, *pool.checked)
            print(f"{done:.0%}, {pool.made} pairs, {score}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fonts", type=Path, required=True, help="the unpacked font packages")
    parser.add_argument("--out", type=Path, required=True, help="for the ONNX file")
    parser.add_argument("--start", type=Path, help="an ONNX file to go on from")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=float, default=0.008)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--pool", type=int, default=50_000, help="pairs kept, of 100 kB each")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    train(options)


if __name__ == "__main__":
    main()
