"""A station that an earlier release made gains what that release did not check."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from edge_app.label.job import Job
from edge_app.maintenance.doctor import check_recipes
from edge_app.reader.images import save_image
from edge_app.records.writer import Writer
from edge_app.settings.config import load_config
from edge_app.settings.recipes import load_recipes
from edge_app.simulator.labels import Defect, make_layout, render_carton
from edge_app.station.set_up import SetUp
from edge_app.teaching.upgrade import upgraded, with_what_often_varies
from tests.drawn import inspect, lesson
from tests.peas import FIELDS, photo
from tests.records.cartons import labelgate

pytestmark = pytest.mark.slow
FORMATS = Path(__file__).parents[1] / "records/formats"


def test_a_recipe_of_format_1_passes_nothing_until_it_is_upgraded(tmp_path):
    station, layout = tmp_path / "station", make_layout(1, "thermal", "en")
    station.mkdir()
    labelgate(station, "restore", FORMATS / "0001.zip")

    def reasons(seed, defect=None):
        save_image(tmp_path / "carton.png", render_carton(layout, seed, defect).frame)
        found = json.loads(labelgate(station, "inspect", tmp_path / "carton.png", "--json").stdout)
        return [reason["message"] for reason in found["reasons"]]

    assert "recipes upgrade" in reasons(0)[0]
    assert "recipes upgrade" in check_recipes(station, load_config(station)).remedy
    with Writer(station) as records:
        assert "recipes upgrade" in SetUp(station, records, Job(recipe=layout.name)).problem

    result = labelgate(station, "recipes", "upgrade")
    assert result.exit_code == 0 and "Record 1 would be rejected" in result.stdout
    # Its "Ref" line varies and its address is optional. One stored pass cannot free either.
    for seed in (0, 2, 4):
        if reasons(seed):
            labelgate(station, "teach", layout.name, tmp_path / "carton.png", "--add", "--yes")
    assert [reasons(seed) for seed in (0, 2, 3, 5)] == [[]] * 4
    assert reasons(2, Defect.ADDED_WORDS) and reasons(0, Defect.MISSING_CAPTION)
    assert not check_recipes(station, load_config(station)).remedy
    assert labelgate(
        station, "recipes", "rollback", layout.name, 1, "--why", "x", "--yes"
    ).exit_code
    assert labelgate(station, "verify").exit_code == 0


def test_an_upgrade_learns_what_often_varies_and_not_an_escape(models):
    taught = lesson(photo(), models, **FIELDS).taught
    old = replace(taught, recipe=taught.recipe.model_copy(update={"rest": "ignored", "zones": ()}))
    heavier = photo(title="FENBY FROZEN BEANS 600 g")
    passes = {near: photo(allergen=f"Packed near {near}") for near in ("celery", "sesame", "lupin")}
    result = with_what_often_varies(upgraded(old, models), passes | {"600": heavier}, models)
    assert inspect(photo(allergen="Packed near soya"), result.taught, models).reasons == ()
    assert inspect(heavier, result.taught, models).verdict == "reject"
    assert [note.split()[0] for note in result.notes] == ["600"] and not result.photos


def test_a_recipe_of_format_2_holds_its_text_lines_to_the_barcode_and_knows_its_units(tmp_path):
    labelgate(tmp_path, "restore", FORMATS / "0002.zip")
    recipe = load_recipes(tmp_path)[0].recipe
    assert (recipe.version, recipe.fields["net_weight"].format.unit) == (1, "kg")
    assert "part_of_barcode" in {zone.reads for zone in recipe.zones}
    assert labelgate(tmp_path, "recipes", "upgrade").exit_code == 0
    assert load_recipes(tmp_path)[0].recipe.fields["gross_weight"].format.unit == "kg"
    assert "No recipe needs it" in labelgate(tmp_path, "recipes", "upgrade").stdout
