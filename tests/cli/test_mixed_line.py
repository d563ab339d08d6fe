import json
import shutil

import pytest
from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.reader.images import save_image
from edge_app.records.reader import Reader
from tests.drawn import frame, label
from tests.records.cartons import records_of

pytestmark = pytest.mark.slow


def labelgate(station, *arguments):
    return CliRunner().invoke(app, [str(each) for each in (*arguments, "--station", station)])


def teach(station, name, photo):
    result = labelgate(station, "teach", name, photo, "--field", "batch=K4072-118")
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for name in ("fine", "rye"):
        save_image(folder / f"{name}.png", frame(label(title=f"HARBOUR {name.upper()} FLOUR")))
    rows = [
        {"image": "fine.png", "label_type": "fine", "fields": {"batch": "K4072-118"}},
        {"image": "rye.png", "label_type": "fine", "fields": {"batch": "K4072-118"}},
    ]
    (folder / "truth.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


@pytest.fixture(scope="module")
def station(tmp_path_factory, photos):
    folder = tmp_path_factory.mktemp("station")
    for name in ("fine", "rye"):
        assert "cannot be told apart" not in teach(folder, name, photos / f"{name}.png")
    return folder


def test_inspect_names_a_wrong_label(station, photos):
    result = labelgate(station, "inspect", photos, "--recipe", "fine", "--json")
    fine, rye = map(json.loads, result.stdout.splitlines())
    assert (fine["verdict"], rye["verdict"], rye["label_type"]) == ("pass", "reject", "rye")
    [reason] = rye["reasons"]
    assert (reason["code"], reason["read"], reason["expected"]) == ("wrong_label", "rye", "fine")


def test_evaluate_names_a_wrong_label(station, photos):
    result = labelgate(station, "evaluate", photos, "--recipe", "fine", "--json")
    [failure] = json.loads(result.stdout)["failures"]
    assert "The label is rye; the job is for fine" in json.dumps(failure)


def test_a_running_station_names_a_wrong_label(station, photos):
    result = labelgate(station, "run", "--source", photos, "--no-plc", "--recipe", "rye")
    assert result.exit_code == 0, result.output
    with Reader(station) as reader:
        fine, rye = (record.inspection for record in records_of(reader))
    assert rye.verdict == "pass"
    assert [(reason.code.value, reason.read) for reason in fine.reasons] == [
        ("wrong_label", "fine")
    ]


def test_teaching_a_label_under_a_second_name_warns(station, photos, tmp_path):
    copy = shutil.copytree(station, tmp_path / "copy", symlinks=True)
    assert "again and fine cannot be told apart" in teach(copy, "again", photos / "fine.png")
