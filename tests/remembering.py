"""Doing the same work once. Both functions are pure, so what is remembered is their real result."""

from hashlib import sha256
from pathlib import Path

import numpy as np

from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.reader.pipeline import read_all

_MOST_BYTES = 400_000_000
_readings = {}


def _digest(array):
    return array.shape, array.dtype.str, sha256(np.ascontiguousarray(array)).digest()


class RememberingEngine(OnnxRuntimeEngine):
    """Runs once on each input: most tests teach from one of a few photos."""

    _outputs, _held_bytes = {}, 0

    def __init__(self, model, threads=0):
        super().__init__(model, threads)
        self._model = sha256(model.read_bytes() if isinstance(model, Path) else model).digest()

    def run(self, *inputs):
        key, shared = (self._model, *map(_digest, inputs)), RememberingEngine
        if (found := self._outputs.get(key)) is None:
            if shared._held_bytes > _MOST_BYTES:
                shared._outputs, shared._held_bytes = {}, 0
            found = self._outputs[key] = super().run(*inputs)
            shared._held_bytes += sum(each.nbytes for each in found)
        return [each.copy() for each in found]


def read_once(frame, templates, models, *rest):
    """Every change of a recipe is proved on the same painted defects."""
    labels = [
        (each.recipe.model_dump_json(exclude={"version"}), _digest(each.taught.reference))
        for each in templates
    ]
    key = _digest(frame), *labels, *models.hashes.values(), repr(models.lens), *rest
    if key not in _readings:
        _readings[key] = read_all(frame, templates, models, *rest)
    return _readings[key]
