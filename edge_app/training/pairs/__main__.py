"""Trains models/comparison.onnx and models/glance.onnx. Their card has the command."""

import argparse
import math
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
import torch

from edge_app.training.export import write_onnx
from edge_app.training.faces import training_faces
from edge_app.training.pairs.network import PLANS, Network, judged, loss_of
from edge_app.training.pairs.pairs import make_pairs

_CHUNK = 64
_LEVELS = 31
"""Planes are kept as bytes, with so many levels to 1."""
_MISS_COSTS = {"glance": 4, "glance2": 4, "comparison": 0.7}
_CHECKED = 2048
"""The first pairs are only measured on."""
_CHECKPOINT_S = 60


class _Rendering(torch.utils.data.IterableDataset):  # type: ignore[misc,unused-ignore]
    def __init__(self, fonts: Path, seed: int) -> None:
        self._faces, self._seed = training_faces(fonts), seed

    def __iter__(self) -> Iterator[list[Any]]:
        os.nice(5)
        cv2.setNumThreads(1)
        random = Random(f"{self._seed} {torch.utils.data.get_worker_info().id}")
        while True:
            planes, owners, kinds = map(
                np.stack, zip(*make_pairs(_CHUNK, self._faces, random), strict=True)
            )
            yield [(planes * _LEVELS).round().astype(np.int8), owners, kinds]


class Pool:
    """The newest pairs. Rendering is slower than learning, so each is used several times."""

    def __init__(self, fonts: Path, seed: int, size: int, device: str) -> None:
        workers = max(1, len(os.sched_getaffinity(0)) - 1)
        self._chunks = iter(
            torch.utils.data.DataLoader(_Rendering(fonts, seed), None, num_workers=workers)
        )
        first = zip(*(next(self._chunks) for _ in range(_CHECKED // _CHUNK)), strict=True)
        self.checked = [torch.cat(each).to(device) for each in first]
        self._size, self.made = size // _CHUNK * _CHUNK, 0
        self._parts = [each.new_empty((self._size, *each.shape[1:])) for each in self.checked]
        self._add()
        threading.Thread(target=self._fill, daemon=True).start()

    def _add(self) -> None:
        for part, new in zip(self._parts, next(self._chunks), strict=True):
            part[self.made % self._size :][:_CHUNK] = new
        self.made += _CHUNK

    def _fill(self) -> None:
        while True:
            self._add()

    def batch(self, count: int) -> tuple[Any, Any, Any]:
        """Chiefly of the newer ones, which have been seen least. Some are mirrored or turned."""
        made = self.made
        ages = torch.rand(count, device=self._parts[0].device) ** 1.5 * min(
            made, self._size - 4 * _CHUNK
        )
        planes, owners, kinds = (
            part[(made - 1 - ages.long()) % self._size] for part in self._parts
        )
        eighth = count // 8
        for each in (planes, owners):
            each[: 3 * eighth] = each[: 3 * eighth].flip(-1)
            each[2 * eighth : 4 * eighth] = each[2 * eighth : 4 * eighth].transpose(-1, -2).clone()
        planes = _unpacked(planes)
        gain, grain = torch.randn((2, count, 2, 1, 1), device=planes.device)
        noise = torch.randn_like(planes[:, :2]) * grain * 0.02 * planes[:, 3:]
        planes[:, :2] = planes[:, :2] * (0.08 * gain + 0.15 * gain[:, :1]).exp() + noise
        return planes, owners, kinds


def _unpacked(planes: Any) -> Any:
    return (planes.float() / _LEVELS).contiguous(memory_format=torch.channels_last)


@torch.no_grad()  # type: ignore[untyped-decorator,unused-ignore]
def _score(network: Network, planes: Any, owners: Any) -> str:
    answers = torch.cat([network.eval()(_unpacked(some)) for some in planes.split(_CHUNK)])
    alarms, found, exists = judged(answers, owners)
    network.train()
    misses = (
        f"{(found[exists] < alarms.quantile(1 - share)).float().mean():.2%} at {share:.0%}"
        for share in (0.01, 0.05, 0.3)
    )
    return f"misses {', '.join(misses)} of pairs with a false alarm"


def train(pool: Pool, networks: dict[str, Network], options: argparse.Namespace) -> None:
    groups = [
        {
            "params": [
                p for n in networks.values() for p in n.parameters() if (p.ndim > 1) == is_filter
            ],
            "weight_decay": 0.05 * is_filter,
        }
        for is_filter in (True, False)
    ]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    start, steps, saved = time.monotonic(), 0, 0.0
    while saved < 60 * options.minutes:
        seconds, steps = time.monotonic() - start, steps + 1
        done = min(seconds / 60 / options.minutes, 1)
        for group in adam.param_groups:
            group["lr"] = options.rate * min(
                done / 0.04, 1, 1.01 - math.sqrt(max(0, done - 0.4) / 0.6)
            )
        planes, owners, kinds = pool.batch(options.batch)
        adam.zero_grad()
        for name, network in networks.items():
            with torch.autocast(planes.device.type, torch.bfloat16):
                answers = network(planes)
            loss_of(answers, owners, kinds, _MISS_COSTS[name]).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        adam.step()
        if seconds > saved + _CHECKPOINT_S or done == 1:
            saved = seconds
            torch.save(
                {name: each.state_dict() for name, each in networks.items()},
                options.out / "checkpoint.pt",
            )
            for name, network in networks.items():
                print(
                    f"{seconds:.0f} s, {steps} steps, {pool.made} pairs: the {name}",
                    _score(network, *pool.checked[:2]),
                    flush=True,
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fonts", type=Path, required=True, help="the unpacked font packages")
    parser.add_argument("--out", type=Path, required=True, help="for the checkpoint and networks")
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--minutes", type=float, default=9)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=float, default=0.003)
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--pool", type=int, default=50_000, help="pairs kept, of 100 kB each")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(options.seed)
    torch.backends.cudnn.benchmark = True
    device = "cuda" if torch.cuda.is_available() else "cpu"
    pool = Pool(options.fonts, options.seed, options.pool, device)
    networks = {name: Network(name).to(device, memory_format=torch.channels_last) for name in PLANS}
    for name, network in networks.items() if options.start else ():
        network.load_state_dict(torch.load(options.start, device)[name])
    train(pool, networks, options)
    samples = [
        [_unpacked(pool.checked[0][n : n + 1, :, :side]).cpu().contiguous().numpy()]
        for n, side in enumerate((160, 96))
    ]
    free = {2: "rows", 3: "columns"}
    for name, network in networks.items():
        write_onnx(
            network.cpu(),
            samples,
            options.out / f"{name}.onnx",
            atol=0.01,
            input_names=["planes"],
            output_names=["answers"],
            dynamic_axes={"planes": free, "answers": {2: "answers_down", 3: "answers_across"}},
        )


if __name__ == "__main__":
    main()
