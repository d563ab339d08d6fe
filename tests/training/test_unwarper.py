"""Training the unwarper: its pictures, its loss and its ONNX file."""

import cv2
import numpy as np
import onnx
import pytest
from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.packaged import MODELS
from edge_app.training.unwarp.sheets import CELLS, make_pages, make_sample, on_sheet


@pytest.fixture(scope="module")
def samples():
    pages, random = make_pages(range(950, 952)), np.random.default_rng(5)
    return [make_sample(pages, random) for _ in range(24)]


def test_the_two_maps_undo_each_other(samples):
    for _, backward, forward in samples:
        cells = (CELLS + backward) * len(CELLS) - 0.5
        back = cv2.remap(forward, cells, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        assert np.abs(backward + back)[on_sheet(CELLS)].mean() < 0.001


def test_the_shipped_network_more_than_halves_the_error_on_unseen_sheets(samples):
    path = MODELS / "unwarper.onnx"
    assert path.stat().st_size < 15_000_000 and onnx.load(path).ir_version <= 10
    engine = OnnxRuntimeEngine(path, threads=1)
    true = np.stack([sample.backward for sample in samples])
    guessed = np.concatenate([engine.run(sample.picture[None])[0] for sample in samples])
    before, after = (
        np.linalg.norm(error, axis=3)[:, on_sheet(CELLS)].mean()
        for error in (true, true - guessed.transpose(0, 2, 3, 1))
    )
    assert after < 0.5 * before


@pytest.mark.training
def test_an_error_that_all_points_share_costs_a_tenth_less():
    torch = pytest.importorskip("torch")
    from edge_app.training.unwarp.network import map_loss

    true, counted = torch.zeros(1, 2, 2, 3), torch.tensor([[[True, True, False]] * 2])
    shifted, torn = torch.ones_like(true), torch.ones_like(true)
    shifted[..., 2], torn[..., 0] = 50, -1
    assert map_loss(shifted, true, counted).item() == pytest.approx(0.9)
    assert map_loss(torn, true, counted).item() == pytest.approx(1)


@pytest.mark.training
def test_the_onnx_file_answers_as_the_network_does(samples, tmp_path):
    torch = pytest.importorskip("torch")
    from edge_app.training.unwarp.network import DocUNet, export

    torch.manual_seed(0)
    network = DocUNet(len(CELLS))
    for head in network.heads:
        torch.nn.init.normal_(head.weight)
    export(network, samples[:1], tmp_path / "unwarper.onnx")
    picture = samples[1].picture[None]
    expected = network(torch.from_numpy(picture))[-1][:, :2].detach().numpy()
    found = OnnxRuntimeEngine(tmp_path / "unwarper.onnx").run(picture)[0]
    assert expected.std() > 0.01
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.training
def test_one_seed_gives_one_file(tmp_path):
    files = [tmp_path / "first.onnx", tmp_path / "second.onnx"]
    for file in files:
        options = ["--steps", "2", "--layouts", "1", "--out", str(file)]
        result = CliRunner().invoke(app, ["train", "unwarp", *options])
        assert result.exit_code == 0, result.output
        assert "forward map" in result.output
    assert files[0].read_bytes() == files[1].read_bytes()
