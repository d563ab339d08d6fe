"""labelgate crops and review, and what train recognizer refuses."""

import json

import pytest

from edge_app.learning.crops import load_crops
from edge_app.records.picture_files import find_picture
from tests.records.cartons import labelgate
from tests.used_station import LAYOUT


def rows_in(folder):
    return [json.loads(line) for line in (folder / "truth.jsonl").read_text().splitlines()]


def test_confirmed_fields_become_a_dataset_in_both_formats(station, cartons, models, tmp_path):
    out = tmp_path / "crops"
    result = labelgate(station, "crops", "--out", out, "--detector")
    assert result.exit_code == 0, result.output
    rows = rows_in(out)
    linked = {(record, name) for record in (1, 2, 3) for name in LAYOUT.symbol.fields}
    assert {(row["record"], row["field"]) for row in rows} == linked - {(3, cartons[2].spoiled)}
    for row, crop in zip(rows, load_crops(out), strict=True):
        assert cartons[row["record"] - 1].printed[row["field"]] in row["text"]
        assert crop.is_read_by(models.recognizer)

    def listed(*names):
        lines = [line for name in names for line in (out / name).read_text().splitlines()]
        return dict(line.split("\t") for line in lines)

    assert listed("train_list.txt", "val_list.txt") == {r["image"]: r["text"] for r in rows}
    boxes = json.loads(listed("det_train_list.txt", "det_val_list.txt")["labels/1.png"])
    said = " ".join(box["transcription"] for box in boxes)
    assert "###" in said and all(row["text"] in said for row in rows if row["record"] == 1)
    assert "not empty" in labelgate(station, "crops", "--out", out).stderr


def test_a_review_adds_a_field_and_a_changed_picture_gives_none(station, cartons, tmp_path):
    name = next(name for name in cartons[0].printed if name not in LAYOUT.symbol.fields)
    typed = f"{name}={cartons[0].printed[name]}"
    assert labelgate(station, "review", 1, "--field", typed).exit_code == 0
    assert labelgate(station, "review", 3, "--faulty", "The data is wrong").exit_code == 0
    find_picture(station, 2).write_bytes(find_picture(station, 1).read_bytes())
    labelgate(station, "crops", "--out", tmp_path / "crops")
    rows = rows_in(tmp_path / "crops")
    assert {row["record"] for row in rows} == {1}
    assert [row["field"] for row in rows if row["confirmed_by"] == "reviewer"] == [name]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("review", 9, "--sound"), "no record 9"),
        (("review", 1, "--sound"), "Only a reject"),
        (("review", 3, "--sound", "--faulty", "torn"), "or else --faulty"),
        (("review", 3, "--field", "colour=red"), "no field 'colour'"),
        (("review", 3, "--field", "net_weight=heavy"), "not a decimal"),
        (("train", "recognizer"), "10 different texts"),
        (("train", "recognizer", "--recipe", "other"), "No stored picture"),
        (("train", "recognizer", "absent"), "truth.jsonl cannot be read"),
    ],
)
def test_a_wrong_call_names_its_cause(station, arguments, cause):
    result = labelgate(station, *arguments)
    assert result.exit_code == 2 and cause in result.stderr
