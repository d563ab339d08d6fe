import json
import tempfile

import pytest
from typer.testing import CliRunner

from edge_app.cli.common import printable
from edge_app.cli.main import app
from edge_app.reader.images import load_image, save_image
from tests.drawn import VALUE_X, frame, label, row_y


def labelgate(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("照片")
    save_image(folder / "1.jpg", frame(label()))
    (folder / "2.jpg").touch()
    save_image(folder / "10 é.png", frame(label(batch="M1188-204"))[..., 1])
    (folder / "notes.txt").write_text("not an image")
    return folder


@pytest.fixture(scope="module")
def station(tmp_path_factory, photos):
    folder = tmp_path_factory.mktemp("stations") / "new"
    fields = ["--field", "batch=K4072-118", "--field", "packed:date=14-MAY-26"]
    result = labelgate("teach", "flour", photos / "1.jpg", *fields, "--station", folder)
    assert result.exit_code == 0, result.output
    return folder


def test_teach_makes_a_station_with_a_picture_of_what_it_learned(station):
    assert (station / "conveyor_config.yaml").is_file()
    assert load_image(station / "recipes/flour/learned.png").size


def test_a_refusal_names_a_picture_of_the_place(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    artwork, photo, folder = label(), tmp_path / "clipped.png", tmp_path / "new"
    artwork[row_y("gross_weight") : row_y("gross_weight") + 15, VALUE_X:] = 255
    save_image(photo, frame(artwork))
    result = labelgate("teach", "flour", photo, "--field", "gross=221.3", "--station", folder)
    (picture,) = tmp_path.glob("labelgate-refused-*.jpg")
    assert result.exit_code == 1 and str(picture) in result.output
    assert load_image(picture).size and not folder.exists()


def test_json_is_one_line_an_image_and_a_bad_file_stops_nothing(station, photos):
    result = labelgate("inspect", photos, "--json", "--station", station)
    good, empty, grey = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert (good["image"], good["verdict"], good["label_type"]) == ("1.jpg", "pass", "flour")
    assert (good["reasons"], good["barcodes"], good["match"]) == ([], [], None)
    assert good["fields"]["packed"].items() >= {"value": "2026-05-14", "text": "14-MAY-26"}.items()
    assert good["timings_ms"]["total"] > 0
    assert (empty["verdict"], empty["reasons"][0]["code"]) == ("reject", "bad_image")
    assert (grey["verdict"], grey["fields"]["batch"]["value"]) == ("pass", "M1188-204")
    assert not list(station.glob("*.db"))


@pytest.mark.parametrize(("expected", "status"), [("2026-05-14", 0), ("15-may-26", 1)])
def test_expected_values_set_the_exit_status(station, photos, tmp_path, expected, status):
    options = ["--expect", f"packed={expected}", "--annotate", tmp_path, "--station", station]
    result = labelgate("inspect", photos / "1.jpg", *options)
    assert result.exit_code == status
    assert "K4072-118" in result.stdout
    assert load_image(tmp_path / "1.jpg.annotated.jpg").size


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--recipe", "sugar"], "no recipe 'sugar'"),
        (["--expect", "colour=red"], "no field 'colour'"),
        (["--expect", "batch"], "NAME=VALUE"),
        (["absent.jpg"], "does not exist"),
    ],
)
def test_a_wrong_call_exits_2_with_its_cause(station, photos, options, cause):
    result = labelgate("inspect", photos / "1.jpg", *options, "--json", "--station", station)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_an_empty_station_rejects_and_stays_empty(photos, tmp_path):
    result = labelgate("inspect", photos / "1.jpg", "--json", "--station", tmp_path)
    assert (result.exit_code, json.loads(result.stdout)["label_type"]) == (1, None)
    assert not list(tmp_path.iterdir())


def test_a_barcode_cannot_command_the_terminal():
    assert printable("批\x1b[2J\x1d") == r"批\x1b[2J\x1d"
