"""Training the comparison: its rendered pairs, its loss and its ONNX file."""

from random import Random

import numpy as np
import pytest

from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.packaged import MODELS
from edge_app.simulator.labels.typefaces import shipped_font
from edge_app.training.faces import Faces
from edge_app.training.pairs.pairs import SOUND, UNSURE, make_pairs

FACES = Faces(
    [[[shipped_font("sans")], [shipped_font("bold")]]], [1], [shipped_font("chinese_wide")]
)


@pytest.fixture(scope="module")
def pairs():
    return make_pairs(48, FACES, Random("unseen"))


def test_the_shipped_network_tells_changes_from_all_else_on_unseen_pairs(pairs):
    engine, alarms, found = OnnxRuntimeEngine(MODELS / "comparison.onnx", 1), [], []
    for planes, owners in pairs:
        logits = engine.run(planes[None])[0][0, 0]
        alarms.append(logits[owners == SOUND].max(initial=-9) > 0)
        found += [logits[owners == each].max() > 0 for each in {*owners.flat} - {SOUND, UNSURE}]
    assert len(found) > 50 and np.mean(found) > 0.8 and np.mean(alarms) < 0.25


@pytest.mark.training
def test_a_few_steps_lower_the_loss_and_write_a_network(pairs, tmp_path):
    import torch

    from edge_app.training.comparison import Learner

    planes, owners = (torch.tensor(np.stack(each)) for each in zip(*pairs[:4], strict=True))
    learner = Learner(None, planes)
    losses = [learner.step(planes, owners, 0.01).mean().item() for _ in range(12)]
    assert losses[-1] < 0.7 * losses[0]
    learner.save(tmp_path, (planes * 31).to(torch.int8), owners)
    answers = OnnxRuntimeEngine(tmp_path / "comparison.onnx").run(np.zeros((1, 4, 32, 48), "f"))
    assert answers[0].shape == (1, 1, 8, 12)


@pytest.mark.training
def test_training_goes_on_from_the_shipped_network_as_it_is(pairs):
    import torch

    from edge_app.training.pairs.network import Network, load_onnx

    planes, network = np.stack([pair.planes for pair in pairs[:8]]), Network()
    load_onnx(network, MODELS / "comparison.onnx", torch.tensor(planes))
    engine = OnnxRuntimeEngine(MODELS / "comparison.onnx", 1)
    shipped = np.concatenate([engine.run(each[None])[0] for each in planes])
    assert network.training
    assert np.abs(network(torch.tensor(planes)).detach().numpy() - shipped).max() < 0.1
