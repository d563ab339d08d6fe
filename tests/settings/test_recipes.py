import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import yaml

from edge_app.errors import UserError
from edge_app.label.recipe import TaughtLabel
from edge_app.label.rules import ExpiryRule, JulianRule, RangeRule, Serial, TareRule
from edge_app.settings.recipes import (
    load_for_job,
    load_recipes,
    load_version,
    peek_recipe,
    picture_file,
    recipe_file,
    save_recipe,
)
from tests.judge.labels import FORMATS, LINKS, recipe_of

RULES = (
    TareRule(gross="gross_weight", net="net_weight", min="0.80"),
    RangeRule(field="box_number", min="0012"),
    ExpiryRule(field="production_date", days=3, rollover="06:00"),
    JulianRule(field="batch", position=2, leap_day=366),
)


def taught(seed=0, **parts):
    parts = {"rules": RULES, "serials": [Serial(source="(21)", within=("(01)",))]} | parts
    reference = np.random.default_rng(seed).integers(0, 256, (30, 40), dtype=np.uint8)
    return TaughtLabel(recipe_of(FORMATS, LINKS, **parts), reference)


def edit(station, old, new):
    path = recipe_file(station, "case")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def version(station):
    return load_recipes(station, "case")[0].recipe.version


@pytest.fixture
def station(tmp_path):
    save_recipe(tmp_path, taught(), None)
    return tmp_path


def test_a_saved_recipe_loads_the_same(tmp_path):
    saved = save_recipe(tmp_path / "new", taught(name="烟箱"), np.zeros((9, 9, 3), np.uint8))
    (loaded,) = load_recipes(tmp_path / "new")
    assert loaded.recipe == saved.recipe == taught(name="烟箱").recipe
    assert np.array_equal(loaded.reference, taught().reference)
    assert picture_file(tmp_path / "new", "烟箱").exists()


def test_teaching_again_makes_the_next_version_and_keeps_the_last(station):
    assert save_recipe(station, taught(seed=1, rules=()), None).recipe.version == 2
    first = load_version(station, "case", 1)
    assert first.recipe.rules == RULES
    assert np.array_equal(first.reference, taught().reference)
    assert np.array_equal(load_recipes(station)[0].reference, taught(seed=1).reference)


def test_an_edit_becomes_a_version_once(station):
    edit(station, "min: '0012'", "min: 0020")
    assert [version(station), version(station)] == [2, 2]
    assert [load_version(station, "case", n).recipe.rules[1].min for n in (1, 2)] == [
        "0012",
        "0020",
    ]


def test_comments_and_line_ends_make_no_version(station):
    edit(station, "\n", "\r\n# checked\r\n")
    assert version(station) == 1


def test_loaders_that_meet_an_edit_together_agree_on_its_version(station):
    edit(station, "days: 3", "days: 4")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(version, [station] * 4)) == {2}


def test_a_deleted_recipe_does_not_free_its_version_numbers(station):
    shutil.rmtree(station / "recipes/case")
    assert load_recipes(station) == []
    assert save_recipe(station, taught(seed=1), None).recipe.version == 2


def test_a_kept_version_that_was_tampered_with_is_never_used(station):
    kept = station / "recipes/.versions/case/1/recipe.yaml"
    kept.chmod(0o644)
    kept.write_text(kept.read_text().replace("days: 3", "days: 4"))
    edit(station, "days: 3", "days: 4")
    assert version(station) == 2
    with pytest.raises(UserError, match="was changed"):
        load_version(station, "case", 1)


def test_teaching_again_loses_no_edit(station):
    edit(station, "days: 3", "days: 4")
    save_recipe(station, taught(), None)
    assert load_version(station, "case", 2).recipe.rules[2].days == 4
    edit(station, "days: 3", "dais: 5")
    save_recipe(station, taught(), None)
    (rescued,) = (station / "recipes/case").glob("faulty-*.yaml")
    assert "dais: 5" in rescued.read_text()


def test_a_save_that_fails_half_way_leaves_the_old_recipe(station, monkeypatch):
    def full_disk(draft, path):
        if path.suffix == ".yaml":
            raise OSError(28, "No space left on device")
        return draft.rename(path)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="No space"):
        patch.setattr(Path, "replace", full_disk)
        save_recipe(station, taught(seed=1), None)
    assert version(station) == 1
    assert np.array_equal(load_recipes(station)[0].reference, taught().reference)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gross: gross_weight", "gross: gros", r"rules\[1\]: there is no field 'gros'"),
        ("kind: tare", "kind: weights", r"rules\[1\]: .*'weights'"),
        ("06:00", "600", r"rules\[3\].rollover: write a time"),
        ("name: case", "name: tray", "name: must be 'case'"),
        ("format_version: 4", "format_version: 5", "format_version"),
        ("format_version: 4", "format_version: 1", "format_version"),
        ("name: case", "name: my case", "name: use only letters, digits"),
        ("placement: null", "placement: {max_shift: 10}", "max_shift: .* 1 "),
        ("room: null", "room: [500, 400, 300, 200]", r"the room of \w+ must be a left, top"),
        ("room: null", "room: 0, 0, 500, 400", "room: expected a list"),
    ],
)
def test_a_faulty_edit_names_the_file_and_the_key(station, old, new, message):
    edit(station, old, new)
    with pytest.raises(UserError, match=f"recipe.yaml.*{message}"):
        load_recipes(station)


def test_a_recipe_that_lost_its_format_version_still_checks_the_fixed_print(station):
    edit(station, "format_version: 4", "")
    assert load_recipes(station)[0].recipe == taught().recipe


def test_a_damaged_reference_is_refused(station):
    (reference,) = (station / "recipes/case").glob("reference-*.png")
    reference.write_bytes(reference.read_bytes()[:-20])
    with pytest.raises(UserError, match="damaged"):
        load_recipes(station)


def test_an_unknown_name_lists_the_known(station):
    with pytest.raises(UserError, match="taught so far: case"):
        load_recipes(station, "../case")
    with pytest.raises(UserError, match="not a recipe name"):
        load_version(station, "../case", 1)


def test_a_job_loads_its_recipe_first_and_is_stopped_by_any_faulty_one(station):
    save_recipe(station, taught(name="tray"), None)
    assert [label.recipe.name for label in load_for_job(station, "tray")] == ["tray", "case"]
    edit(station, "days: 3", "dais: 3")
    with pytest.raises(UserError, match="dais"):
        load_for_job(station, "tray")


def test_a_loaded_label_keeps_its_reference_when_the_recipe_is_retired(station):
    (loaded,) = load_recipes(station)
    shutil.rmtree(station / "recipes/case")
    assert np.array_equal(loaded.reference, taught().reference)


def test_a_peek_shows_an_edit_and_keeps_no_version(station):
    edit(station, "days: 3", "days: 4")
    assert peek_recipe(station, "case").rules[2].days == 4
    with pytest.raises(UserError, match="no version 2"):
        load_version(station, "case", 2)


def test_limits_on_areas_become_scores_that_are_as_strict_or_as_lenient(station):
    content = yaml.safe_load(recipe_file(station, "case").read_text())
    places = [
        {"box": [1, 2, 9, 9], "limit": 80},
        {"check": "colour", "box": [1, 2, 9, 9], "limit": 1},
    ]
    limits = {"changed": 4.5, "doubted": 1, "added": 6, "colour": 0.2}
    old = content | {"format_version": 2, "limits": limits, "tolerances": places}
    recipe_file(station, "case").write_text(yaml.safe_dump(old))
    recipe, usual = load_recipes(station)[0].recipe, taught().recipe.limits
    assert recipe.limits == usual.model_copy(update={"added": usual.added - 1, "colour": 0.2})
    assert [each.limit for each in recipe.tolerances] == [usual.changed + 3, 1]


def test_a_released_recipe_that_lost_its_format_version_has_its_areas_converted(station):
    content = yaml.safe_load(recipe_file(station, "case").read_text())
    del content["format_version"], content["companions"]
    recipe_file(station, "case").write_text(yaml.safe_dump(content | {"limits": {"added": 12}}))
    assert load_recipes(station)[0].recipe.limits == taught().recipe.limits
