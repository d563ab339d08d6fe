"""The rendered pairs that are learned from, made by other processes while learning goes on."""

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

from edge_app.training.faces import training_faces
from edge_app.training.pairs.pairs import make_pairs

_CHUNK = 64
_LEVELS = 31
"""Planes are kept as bytes, with so many levels to 1."""
_CHECKED = 1536
_LEAST_USES = 4
"""On a small machine, rendering more than one pair for so many would only slow the learning."""
_PRIORITY = (0.7, 2.5)


class _Rendering(torch.utils.data.IterableDataset):  # type: ignore[misc,unused-ignore]
    def __init__(self, fonts: Path, seed: int) -> None:
        self._faces, self._seed = training_faces(fonts), seed

    def __iter__(self) -> Iterator[list[Any]]:
        os.nice(3)
        cv2.setNumThreads(1)
        random = Random(f"{self._seed} {torch.utils.data.get_worker_info().id}")
        while True:
            planes, owners = zip(*make_pairs(_CHUNK, self._faces, random), strict=True)
            yield [(np.stack(planes) * _LEVELS).round().astype(np.int8), np.stack(owners)]


class Pool:
    """The newest pairs. Each is drawn by how hard it was when last seen, and new ones most."""

    def __init__(self, fonts: Path, seed: int, size: int, device: str) -> None:
        workers = max(1, len(os.sched_getaffinity(0)) - 1)
        self._chunks = iter(
            torch.utils.data.DataLoader(_Rendering(fonts, seed), None, num_workers=workers)
        )
        first = zip(*(next(self._chunks) for _ in range(_CHECKED // _CHUNK)), strict=True)
        self.checked = [torch.cat(each).to(device) for each in first]
        """These are only measured on."""
        self._size, self.made, self._used = size // _CHUNK * _CHUNK, 0, 0
        self._parts = [each.new_empty((self._size, *each.shape[1:])) for each in self.checked]
        self._priority, self._lock = torch.zeros(self._size, device=device), threading.Lock()
        self._add()
        threading.Thread(target=self._fill, daemon=True).start()

    def _add(self) -> None:
        chunk = next(self._chunks)
        with self._lock:
            for part, new in zip(
                (*self._parts, self._priority), (*chunk, 10 * _PRIORITY[1]), strict=True
            ):
                part[self.made % self._size :][:_CHUNK] = new
        self.made += _CHUNK

    def _fill(self) -> None:
        while True:
            if self.made > _CHECKED + self._used / _LEAST_USES:
                time.sleep(0.1)
            else:
                self._add()

    def batch(self, count: int) -> tuple[Any, Any]:
        """Planes and owners. Some are mirrored or turned, and all get new gain and noise."""
        with self._lock:
            self._drawn = torch.multinomial(self._priority, count, replacement=True)
            planes, owners = (part[self._drawn] for part in self._parts)
        self._used, eighth = self._used + count, count // 8
        for each in (planes, owners):
            each[: 3 * eighth] = each[: 3 * eighth].flip(-1)
            each[2 * eighth : 4 * eighth] = each[2 * eighth : 4 * eighth].transpose(-1, -2).clone()
        planes = unpacked(planes)
        gain, grain = torch.randn((2, count, 2, 1, 1), device=planes.device)
        noise = torch.randn_like(planes[:, :2]) * grain * 0.02 * planes[:, 3:]
        planes[:, :2] = planes[:, :2] * (0.1 * gain + 0.15 * gain[:, :1]).exp() + noise
        return planes, owners

    def rate(self, losses: Any) -> None:
        """Take note of how hard the last batch's pairs were."""
        self._priority[self._drawn] = losses.detach().clamp(*_PRIORITY)


def unpacked(planes: Any) -> Any:
    return (planes.float() / _LEVELS).contiguous(memory_format=torch.channels_last)
