"""The text branch in the product: on unknown labels, in teaching and at the full depth."""

import json

import pytest
from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.errors import UserError
from edge_app.label.reading import FieldReading
from edge_app.label.recipe import TaughtLabel
from edge_app.naming.naming import load_namer
from edge_app.naming.review import tag_lines
from edge_app.packaged import CALIBRATION, MODELS
from edge_app.reader.images import save_image
from edge_app.reader.template import Template
from edge_app.settings.config import ensure_config
from edge_app.settings.recipes import peek_recipe
from edge_app.teaching.survey import survey
from tests.approval.gate import note_replay
from tests.drawn import faults_of, frame, inspect, label, lesson, values_of

NAMED = {
    "batch": "K4072-118",
    "gross_weight": "221.3",
    "net_weight": "208.5",
    "production_date": "2026-05-14",
    "pieces": "6",
}


def labelgate(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unknown")
    save_image(folder / "1.png", frame(label(), turns=2))
    fields = {"lot": "K4072-118", "net_weight": "208.5", "gross_weight": "221.9"}
    (folder / "truth.jsonl").write_text(json.dumps({"image": "1.png", "fields": fields}))
    return folder


@pytest.fixture(scope="module")
def taught(models):
    return lesson(frame(label()), models).taught


def test_an_unknown_label_has_its_fields_named_and_is_rejected(dataset, tmp_path):
    result = labelgate("inspect", dataset / "1.png", "--json", "--station", tmp_path)
    seen = json.loads(result.stdout)
    assert (result.exit_code, seen["label_type"]) == (1, None)
    assert [reason["code"] for reason in seen["reasons"]] == ["unknown_label"]
    assert {name: seen["fields"][name]["value"] for name in NAMED} == NAMED
    agreed = {"text": "batch", "image": "batch", "winner": "both"}
    assert seen["fields"]["batch"]["branches"] == agreed


def test_evaluate_scores_each_branch_and_fuser(dataset, tmp_path):
    options = ("--rename", "lot=batch", "--json", "--station", tmp_path)
    report = json.loads(labelgate("evaluate", dataset, *options).stdout)
    naming = report["naming"]
    rows = [*naming["branches"].values(), *naming["fusers"].values()]
    assert [row["micro_f1"]["value"] for row in rows] == [pytest.approx(2 / 3)] * 12
    assert (report["exact"]["count"], report["exact"]["of"]) == (2, 3)
    assert [each["named"] for each in naming["confusions"]] == ["gross_weight"]


@pytest.mark.slow
def test_a_plant_refits_the_matrix_and_its_station_uses_it(dataset, tmp_path, models):
    ensure_config(tmp_path)
    result = labelgate("calibrate", "fusion", dataset, "--station", tmp_path)
    assert result.exit_code == 0, result.output
    assert load_namer(models, tmp_path).matrix == load_namer(models).matrix
    note_replay(tmp_path, 1)
    labelgate("candidates", "approve", 1, "--why", "Refitted", "--station", tmp_path)
    assert load_namer(models, tmp_path).matrix.pairs == {} != load_namer(models).matrix.pairs
    shown = labelgate("evaluate", dataset, "--station", tmp_path).stdout
    assert "+ decision matrix" in shown and "logistic" in shown


@pytest.mark.slow
def test_teach_proposes_fields_and_replaces_no_recipe_unasked(dataset, tmp_path):
    command = ("teach", "flour", dataset / "1.png", "--station", tmp_path)
    assert "--field net_weight=208.5" in labelgate(*command).stdout
    assert peek_recipe(tmp_path, "flour").fields.keys() == NAMED.keys()
    assert labelgate("inspect", dataset / "1.png", "--station", tmp_path).exit_code == 0
    refused = labelgate(*command)
    assert refused.exit_code == 2 and "--yes" in refused.stderr
    assert peek_recipe(tmp_path, "flour").version == 1


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("calibration/fusion.json", b"{", "Invalid JSON"),
        ("calibration/fusion.json", b'{"max_edits": 4}', "max_edits: .* 3"),
        ("calibration/fusion.json", b'{"max_edits": 1, "back_off": {}}', "back_off"),
        ("models/tagger.onnx", b"junk", "does not work"),
        ("models/tagger.json", b'{"fields": {"a": "code"}, "window": 256}', "another model's"),
    ],
)
def test_a_stations_faulty_file_is_an_error(file, content, cause, tmp_path, models):
    for source in (CALIBRATION / "fusion.json", MODELS / "tagger.onnx", MODELS / "tagger.json"):
        (tmp_path / source.parent.name).mkdir(exist_ok=True)
        (tmp_path / source.parent.name / source.name).write_bytes(source.read_bytes())
    (tmp_path / file).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        load_namer(models, tmp_path)


def test_the_full_depth_records_both_branches_and_the_fast_one_asks_neither(taught, models):
    template, photo = Template(taught), frame(label(net_weight="197.4"))
    full = inspect(photo, template, models, "full")
    assert (full.reasons, values_of(full)["net_weight"]) == ((), "197.4")
    assert {field.branches.winner for field in full.reading.fields.values()} == {"both"}
    assert full.reading.fields["packed"].branches.text == "production_date"
    assert not any(f.branches for f in inspect(photo, template, models).reading.fields.values())


def test_a_conflict_between_the_branches_is_a_reject(taught, models):
    fields = dict(taught.recipe.fields)
    fields["net_weight"] = fields["net_weight"].model_copy(update={"known_as": "gross_weight"})
    recipe = taught.recipe.model_copy(update={"fields": fields})
    template = Template(TaughtLabel(recipe, taught.reference))
    inspection = inspect(frame(label()), template, models, "full")
    assert faults_of(inspection) == {("net_weight", "readings_disagree")}
    assert inspection.reading.fields["net_weight"].branches.winner == "neither"


def test_a_line_that_reads_otherwise_than_its_field_is_a_reject(taught, models):
    seen, spec = survey(frame(label()), models), taught.recipe.fields["net_weight"]
    tagged = tag_lines(seen.lines, seen.flat, models)
    assert tagged.reviewed(FieldReading(value="208.5"), spec, spec.box).flaws == ()
    (flaw,) = tagged.reviewed(FieldReading(value="203.5"), spec, spec.box).flaws
    assert flaw.detail.endswith("and also 208.5")
