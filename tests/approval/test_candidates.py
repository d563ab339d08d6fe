"""The way into service and out again."""

import json
from random import Random

import numpy as np
import onnx
import pytest
import yaml

from edge_app.approval.candidates import files
from edge_app.approval.cases import Case, dataset_cases
from edge_app.approval.defects import field_defects
from edge_app.approval.differences import difference
from edge_app.approval.pictures import keep
from edge_app.engines.weights import OWN_RECOGNIZER, find_weights
from edge_app.evaluation.dataset import Truth
from edge_app.inspector import Inspector
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import TaughtLabel, reference_name
from edge_app.packaged import CALIBRATION
from edge_app.reader.images import encode_jpeg
from edge_app.reader.networks import dictionary_of
from edge_app.reader.template import Template
from edge_app.records.reader import Reader
from edge_app.records.verify import verify
from edge_app.settings.recipes import load_recipes, recipe_file, save_recipe
from tests.approval.gate import note_replay
from tests.records.cartons import NOON, labelgate
from tests.used_station import LAYOUT

MATRIX = "calibration/fusion.json"


def candidates(station, *arguments):
    return labelgate(station, "candidates", *arguments)


def refusal(station, *arguments):
    result = candidates(station, *arguments)
    assert result.exit_code == 2, result.output
    return result.stderr


def add_matrix(station, max_edits):
    matrix = json.loads((CALIBRATION / "fusion.json").read_bytes()) | {"max_edits": max_edits}
    (station / "new.json").write_text(json.dumps(matrix))
    assert candidates(station, "add", "--fusion", station / "new.json").exit_code == 0


def add_recipe(station, edit):
    recipe = yaml.safe_load(recipe_file(station, LAYOUT.name).read_text())
    edit(recipe)
    (station.parent / "edited.yaml").write_text(yaml.safe_dump(recipe))
    return candidates(station, "add", "--recipe", station.parent / "edited.yaml")


def approve(station, number, *options):
    note_replay(station, number)
    result = candidates(station, "approve", number, "--why", "It is better", *options)
    assert result.exit_code == 0, result.output


def test_only_a_current_replay_with_no_new_escape_lets_a_candidate_in(station):
    approval = ("approve", 1, "--why", "It is better")
    assert "no candidate 1" in refusal(station, *approval)
    add_matrix(station, 1)
    assert "not been replayed" in refusal(station, *approval)
    note_replay(station, 1, new_escapes=2)
    assert "2 new escapes" in refusal(station, *approval)
    note_replay(station, 1)
    assert "Ready for approval" in candidates(station, "list").stdout
    for path, cause in (
        (recipe_file(station, LAYOUT.name), "have changed since its replay"),
        (station / "candidates" / "1" / MATRIX, "it has changed since its replay"),
    ):
        path.write_text(path.read_text() + "\n")
        assert cause in refusal(station, *approval)
    assert not (station / MATRIX).exists()
    approve(station, 1)
    assert json.loads((station / MATRIX).read_bytes())["max_edits"] == 1
    assert "already" in refusal(station, *approval)


def test_rollbacks_undo_approvals_in_turn_and_are_audited(station):
    for number in (1, 2):
        add_matrix(station, number)
        approve(station, number)
    assert "roll that back first" in refusal(station, "rollback", 1, "--why", "Worse")
    assert candidates(station, "rollback", "--why", "Worse").exit_code == 0
    assert json.loads((station / MATRIX).read_bytes())["max_edits"] == 1
    assert candidates(station, "rollback", "--why", "Worse").exit_code == 0
    assert not (station / MATRIX).exists()
    assert "No candidate is in service" in refusal(station, "rollback", "--why", "Worse")
    with Reader(station) as reader:
        undone = reader.audit_trail(9, action="candidate_withdrawn")
        assert [(e.subject, e.why) for e in undone] == [(f"candidate {n}", "Worse") for n in (1, 2)]
        assert verify(reader).problems == []


def test_a_rollback_never_puts_a_damaged_file_into_service(station):
    for number in (1, 2):
        add_matrix(station, number)
        approve(station, number)
    for kept in (station / "candidates" / "kept").iterdir():
        kept.write_text("{")
    assert "lost or damaged" in refusal(station, "rollback", "--why", "Worse")
    assert json.loads((station / MATRIX).read_bytes())["max_edits"] == 2


def test_a_recipe_goes_in_and_out_as_new_versions(station):
    [first] = load_recipes(station)
    faulty = add_recipe(station, lambda recipe: recipe.update(barcodes={}))
    assert faulty.exit_code == 2 and "edited.yaml" in faulty.stderr
    assert files.candidate_numbers(station) == []
    add_recipe(station, lambda recipe: recipe["fields"].pop("gross_weight") and recipe.pop("rules"))
    note_replay(station, 1)
    assert "the field gross_weight is removed" in refusal(station, "approve", 1, "--why", "Simpler")
    approve(station, 1, "--yes")
    [second] = load_recipes(station)
    assert second.recipe.version == 2 and "gross_weight" not in second.recipe.fields
    path = recipe_file(station, LAYOUT.name)
    approved = path.read_text()
    path.write_text(approved + "# Edited\n")
    assert "changed since" in refusal(station, "rollback", "--why", "Worse")
    path.write_text(approved)
    assert candidates(station, "rollback", "--why", "Worse").exit_code == 0
    assert load_recipes(station)[0].recipe == first.recipe.model_copy(update={"version": 3})


def test_a_recipe_from_another_folder_brings_its_further_references(station, tmp_path_factory):
    [first], bench = load_recipes(station), tmp_path_factory.mktemp("bench")
    jpeg = encode_jpeg(first.reference)
    further = {reference_name(jpeg, ".jpg"): jpeg}
    recipe = first.recipe.model_copy(update={"further_references": tuple(further)})
    save_recipe(bench, TaughtLabel(recipe, first.picture, further), None)
    assert candidates(station, "add", "--recipe", recipe_file(bench, LAYOUT.name)).exit_code == 0
    note_replay(station, 1)
    assert "other good photos" in refusal(station, "approve", 1, "--why", "More photos")
    approve(station, 1, "--yes")
    assert load_recipes(station)[0].further == further


def test_what_a_replay_could_not_show_needs_a_yes(station):
    add_matrix(station, 1)
    note_replay(station, 1, warnings=["Kept pictures are missing"])
    approval = ("approve", 1, "--why", "It is better")
    assert "Kept pictures are missing" in refusal(station, *approval)
    assert candidates(station, *approval, "--yes").exit_code == 0


def inspection(verdict, value="18.6"):
    reasons = () if verdict == "pass" else (Reason(code=Code.MISMATCH, message="It is wrong"),)
    reading = Reading(label_type="case", fields={"net": FieldReading(value=value)})
    return Inspection(reading=reading, reasons=reasons)


@pytest.mark.parametrize(
    ("standing", "before", "after", "kind"),
    [
        ("defective", ("reject", "13.6"), ("pass",), "escape"),
        ("defective", ("pass",), ("pass",), None),
        ("defective", ("pass",), ("reject",), "caught"),
        ("unreviewed", ("reject", "13.6"), ("pass",), "unproved"),
        ("unreviewed", ("pass", "13.6"), ("pass",), "unproved"),
        ("sound", ("reject", "13.6"), ("pass",), "recovered"),
        ("sound", ("pass",), ("pass", "13.6"), "wrong_value"),
        ("sound", ("reject", "13.6"), ("pass", "13.6"), "wrong_value"),
        ("sound", ("pass",), ("reject",), "false_reject"),
        ("sound", ("reject",), ("reject", "13.6"), "reread"),
    ],
)
def test_each_difference_has_its_kind(standing, before, after, kind):
    case = Case("stored", "record 1", np.zeros((1, 1)), Job(), NOON, standing, {"net": "18.6"})
    assert difference(case, inspection(*before), inspection(*after), None) == kind


def test_each_painted_defect_rejects_a_sound_carton_for_that_field(used_station, cartons, models):
    template, carton = Template(load_recipes(used_station)[0]), cartons[0]
    defects = [*field_defects(carton.frame, carton.regions["batch"], "batch", Random(1), models)]
    assert {each.kind for each in defects} >= {"replaced", "erased", "blot", "clipped_top"}
    for each in defects:
        frame = carton.frame.copy()
        each.patch.paint_on(frame)
        found = Inspector([template], models).inspect(frame, Job(expected=carton.expected))
        assert {reason.field for reason in found.reasons} == {"batch"}, each.kind


@pytest.mark.slow
def test_a_recipe_that_forgets_the_barcode_is_shown_to_let_a_reject_through(station):
    def unlink(recipe):
        for field in recipe["fields"].values():
            field.pop("link", None)

    add_recipe(station, unlink)
    labelgate(station, "review", 3, "--faulty", "The data is wrong")
    keep(station, LAYOUT.name, "bad", b"No picture")
    result = candidates(station, "replay", 1, "--layouts", 1, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1 and report["cartons"]["stored"] == 3
    escapes = {each["source"] for each in report["differences"] if each["kind"] == "escape"}
    assert escapes == {"stored", "spoiled"}
    assert ["Kept pictures are missing" in each for each in report["warnings"]] == [True]
    assert any(line.startswith("-") and "link" in line for line in report["recipes"])
    assert "record 3" in (station / "candidates" / "1" / "replay.html").read_text()
    assert "1 new escape" in refusal(station, "approve", 1, "--why", "Fewer rejects")


@pytest.mark.slow
def test_a_recogniser_from_paddleocr_keeps_its_dictionary(tmp_path):
    (tmp_path / "conveyor_config.yaml").touch()
    stock, export = find_weights(None), tmp_path / "export"
    model = onnx.load(stock.recognizer)
    dictionary = dictionary_of(stock.recognizer, model)
    del model.metadata_props[:]
    export.mkdir()
    onnx.save(model, export / "inference.onnx")
    assert "inference.yml" in refusal(tmp_path, "add", "--recognizer", export)
    description = {"PostProcess": {"character_dict": dictionary}}
    (export / "inference.yml").write_text(json.dumps(description, ensure_ascii=False))
    added = candidates(tmp_path, "add", "--recognizer", export, "--detector", stock.detector)
    assert added.exit_code == 0, added.output
    approve(tmp_path, 1)
    own = tmp_path / OWN_RECOGNIZER
    assert dictionary_of(own, onnx.load(own)) == dictionary
    assert str(own) in labelgate(tmp_path, "doctor", "--json").stdout


def test_a_datasets_label_that_is_not_taught_does_not_count_as_good(station):
    recipe, image = load_recipes(station)[0].recipe, next(station.glob("images/*/*/*.jpg"))
    rows = [
        Truth(image=image.name, label_type=name, fields={"batch": "K204"})
        for name in (recipe.name.upper(), "another product")
    ]
    cases = dataset_cases(image.parent, rows, {recipe.name: recipe})
    assert [case.standing for case in cases] == ["sound", "defective"]
