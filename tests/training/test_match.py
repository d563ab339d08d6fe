"""Training the learned matcher, with a tiny encoder that is made on the spot."""

import json
import string
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from typer.testing import CliRunner

from edge_app.catalog.alignment import load_alignment
from edge_app.catalog.editions import matcher_file
from edge_app.catalog.shelf import Shelf
from edge_app.cli.main import app
from edge_app.settings.catalog_config import CatalogConfig
from edge_app.training.match.pairs import is_found, pair_of
from tests.catalog.tables import index_of

pytestmark = pytest.mark.training

NAMES = ["Northfield", "Southgate", "Eastwick", "Westbury", "Highmoor", "Lowndes"]
MAKERS = [(f"{name} {trade}", f"{name} Road") for name, trade in product(NAMES, ["Foods", "Mills"])]
TABLE = "maker,street\n" + "".join(f"{maker},{street}\n" for maker, street in MAKERS)


@pytest.fixture(scope="module")
def encoder_folder(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    characters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *characters, *(f"##{c}" for c in characters)]
    (folder / "vocab.txt").write_text("\n".join(tokens))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder


def test_it_learns_which_span_names_the_row_and_numpy_agrees(encoder_folder):
    import torch

    from edge_app.training.encoder import Encoder
    from edge_app.training.match.fit import fit

    index = index_of(TABLE, recipes=())
    # Each label first names a sister firm, which fuzzy matching takes for the maker.
    pairs = [
        pair_of(index, [f"Deliver to {MAKERS[row ^ 1][0]}", f"Made by {maker}", street], row)
        for row, (maker, street) in enumerate(MAKERS)
    ]
    network = fit(index, pairs[:8], Encoder(str(encoder_folder)), epochs=12, seed=0)
    alignment = network.exported()
    assert not any(is_found(pair, None) for pair in pairs[8:])
    assert all(is_found(pair, alignment) for pair in pairs[8:])
    found = index.candidates([*pairs[0].lines, *(f"Line {number}" for number in range(30))])
    scores = network.vote(*network.place(found), torch.from_numpy(found.evidence).float())
    ours = alignment.scores(found.spans, found.texts, found.evidence)
    assert np.allclose(ours, scores.detach().numpy(), atol=1e-3)


def test_the_command_writes_a_matcher_that_is_used_only_if_better(encoder_folder, tmp_path):
    truths = []
    for number, (maker, street) in enumerate(MAKERS[:4]):
        picture = Image.new("L", (480, 200), 255)
        text = f"{maker}\n{street}"
        ImageDraw.Draw(picture).text((40, 50), text, 0, ImageFont.load_default(36), spacing=20)
        picture.save(tmp_path / f"{number}.png")
        truths.append(json.dumps({"image": f"{number}.png", "fields": {"Maker": maker.upper()}}))
    (tmp_path / "truth.jsonl").write_text("\n".join(truths))
    (tmp_path / "makers.csv").write_text(TABLE)
    options = ["--catalog", tmp_path / "makers.csv", "--station", tmp_path]
    call = ["train", "match", tmp_path, "--encoder", encoder_folder, "--epochs", 1, *options]
    result = CliRunner().invoke(app, list(map(str, call)))
    assert (result.exit_code, "4 of 4 images" in result.stdout) == (0, True), result.output

    def is_used(matcher):
        config = CatalogConfig(source="makers.csv", matcher=matcher)
        return Shelf(tmp_path, config, []).current(pytest.fail).alignment is not None

    assert [is_used(matcher) for matcher in ("auto", "learned")] == [False, True]
    path = matcher_file(tmp_path)
    replace(load_alignment(path), top_1=np.array([0.9, 0.8])).save(path)
    assert [is_used(matcher) for matcher in ("auto", "fuzzy")] == [True, False]
    result = CliRunner().invoke(
        app, list(map(str, ["inspect", tmp_path / "1.png", "--json", *options]))
    )
    seen = json.loads(result.stdout)
    assert (seen["verdict"], seen["match"]["maker"]) == ("reject", MAKERS[1][0])
