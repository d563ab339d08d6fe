"""Adapting the recogniser. benchmarks/adapt.py measures it at full size."""

from random import Random

import numpy as np
import pytest

from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.engines.weights import find_weights, with_own
from edge_app.learning.crops import CropRow, save_crops
from edge_app.reader.models import load_models
from edge_app.reader.networks import reference_lines
from edge_app.reader.ocr.recognizer import line_input
from edge_app.simulator.labels.typefaces import shipped_font
from edge_app.training.recognizer.rehearsal import label_value, printed_line
from edge_app.training.recognizer.variations import Typecase, cut_apart, scaled
from tests.odd_faces import Stencil
from tests.records.cartons import labelgate


def test_spliced_lines_say_what_their_text_does(models):
    random, lines = Random(1), []
    for text in ("B5286-4", "173.9KE"):
        line = scaled(printed_line(shipped_font("mono"), text, random).picture)
        middles = [g.x for g in models.recognizer.read(line) if g.character != " "]
        lines.append(cut_apart(line, text, middles))
    spliced = [Typecase(lines).line(random) for _ in range(20)]
    assert len({crop.text for crop in spliced}) > 15
    assert sum(crop.is_read_by(models.recognizer) for crop in spliced) >= 16


@pytest.mark.training
def test_the_last_layers_in_torch_answer_as_the_file_does():
    from edge_app.training.recognizer.layers import Layers

    path, line = find_weights(None).recognizer, reference_lines()[0]
    layers = Layers(path)
    ours = (layers(layers.features(line)) @ layers.head + layers.head_bias).softmax(dim=2)
    [theirs] = OnnxRuntimeEngine(path, threads=1).run(line_input(line).repeat(3, axis=1))
    assert np.abs(ours.detach().numpy() - theirs).mean(axis=1).max() < 0.03


@pytest.mark.training
def test_a_short_training_reads_a_new_style_better_and_is_only_a_candidate(tmp_path, models):
    random = Random(2)
    crops = [printed_line(Stencil(), label_value(random).upper(), random) for _ in range(140)]
    rows = [(CropRow(image=f"{n}.png", text=c.text), c.picture) for n, c in enumerate(crops[:80])]
    save_crops(tmp_path, rows)
    result = labelgate(tmp_path / "plant", "train", "recognizer", tmp_path, "--effort", 0.06)
    assert result.exit_code == 0, result.output
    stock = find_weights(None)
    assert with_own(stock, tmp_path / "plant") == stock
    adapted = load_models(with_own(stock, tmp_path / "plant" / "candidates" / "1"), threads=1)
    before, after = (
        sum(not crop.is_read_by(each.recognizer) for crop in crops[80:])
        for each in (models, adapted)
    )
    assert after < 0.7 * before
