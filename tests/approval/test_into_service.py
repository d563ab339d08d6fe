"""One way into service, at the command line and for an edited file."""

from dataclasses import replace

import pytest
import yaml
from sqlalchemy import event

from edge_app.approval.commands import RetireRecipe
from edge_app.approval.into_service import assess
from edge_app.cli.approval import approve
from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.label.rules import RangeRule
from edge_app.maintenance.control import carry_out
from edge_app.reader.images import save_image
from edge_app.records.database import StorageError
from edge_app.records.reader import Reader
from edge_app.records.writer import Writer
from edge_app.settings.config import CONFIG_NAME
from edge_app.settings.recipes import (
    kept_versions,
    load_recipes,
    peek_label,
    recipe_file,
    recipe_names,
)
from edge_app.station.command_context import CommandContext
from edge_app.station.recipe_edits import take_up_edits
from edge_app.station.set_up import SetUp
from edge_app.teaching.changes import with_names
from edge_app.teaching.edits import (
    AddField,
    Mark,
    SetFormat,
    SetLimit,
    SetLink,
    TappedField,
    edited,
)
from edge_app.teaching.widen import taught_lines
from tests import drawn
from tests.records.cartons import labelgate
from tests.used_station import LAYOUT

NAME = LAYOUT.name


def edit_file(station, edit):
    path = recipe_file(station, NAME)
    recipe = yaml.safe_load(path.read_text())
    edit(recipe)
    path.write_text(yaml.safe_dump(recipe))


def unlink(recipe):
    for field in recipe["fields"].values():
        field["link"] = None


def entries(station, action):
    with Reader(station) as reader:
        return reader.audit_trail(9, action=action)


def start(station):
    """What the line makes of the recipes as it starts."""
    with Writer(station) as records:
        return SetUp(station, records, Job(recipe=NAME))


def changed(station, **parts):
    label = peek_label(station, NAME)
    return replace(label, recipe=label.recipe.model_copy(update=parts))


def test_an_edit_that_checks_less_holds_the_line_and_a_stricter_one_does_not(station):
    assert start(station).doubt is None
    edit_file(
        station, lambda r: r["rules"].append({"kind": "range", "field": "net_weight", "max": "900"})
    )
    assert start(station).doubt is None
    assert "900" in str(entries(station, "recipe_taken_up")[0].new)

    edit_file(station, unlink)
    for _ in range(2):
        assert "may check less" in start(station).doubt
    (held,) = entries(station, "recipe_held")
    assert held.old["fields.net_weight.link"]["barcode"] == "barcode"
    assert (
        held.new["fields.net_weight.link"] is None
        and "fields.net_weight.link" in held.new["checks_less"]
    )
    assert "not approved" in labelgate(station, "recipes", "list").stdout
    assert "link of net_weight is removed" in labelgate(station, "recipes", "diff", NAME).stdout

    recipe_file(station, NAME).unlink()
    with Writer(station) as records:
        SetUp(station, records, Job())
    assert entries(station, "recipe_retired")[0].old == {"version": 2}


@pytest.mark.slow
def test_an_edit_is_replayed_approved_and_rolled_back(station):
    start(station)
    edit_file(station, unlink)
    approval = ("recipes", "approve", NAME, "--why", "No barcode")
    refused = labelgate(station, *approval)
    assert refused.exit_code == 2 and "--yes" in refused.stderr
    assert refused.stdout.index("lose") < refused.stdout.index("It would newly miss")
    assert "a character replaced in the field" in refused.stdout and kept_versions(
        station, NAME
    ) == [1]
    assert labelgate(station, *approval, "--yes").exit_code == 0
    assert start(station).doubt is None and not entries(station, "recipe_held")
    (entry,) = entries(station, "recipe_approved")
    assert entry.why == "No barcode" and entry.new["replayed"]["new_escapes"] > 0

    assert labelgate(station, "recipes", "rollback", NAME, 9, "--why", "Worse").exit_code == 2
    assert labelgate(station, "recipes", "rollback", NAME, 1, "--why", "Worse").exit_code == 0
    assert load_recipes(station)[0].recipe.fields["net_weight"].link
    assert "Nothing differs" in labelgate(station, "recipes", "diff", NAME, 1, 3).stdout
    shown = labelgate(station, "recipes", "show", NAME).stdout
    assert "Worse, in service" in shown and "Sensitivity" in shown


@pytest.mark.slow
def test_a_change_is_held_against_its_photo_the_job_and_the_catalog(station, cartons, models):
    def objections(label):
        return " ".join(assess(station, label, "edited", models).objections)

    batch = cartons[0].fields["batch"]
    narrow = changed(station, rules=(RangeRule(field="net_weight", max="0.1"),))
    assert "reject its own photo" in objections(narrow)
    label = peek_label(station, NAME)
    renamed = replace(label, recipe=with_names(label.recipe, {"batch": "code"}))
    assessment = assess(station, renamed, "edited", models)
    assert not (assessment.objections or assessment.to_accept)
    assert labelgate(station, "job", "start", NAME, "--expect", f"batch={batch}").exit_code == 0
    assert "running job could not continue" in objections(renamed)
    (station / "recipes/other").mkdir()
    (station / "recipes/other/recipe.yaml").write_text("rulez: []")
    assert "line would stop" in assess(station, label, "edited", models).warnings[0]
    (station / "recipes/other/recipe.yaml").unlink()
    labelgate(station, "job", "end")
    (station / "plan.csv").write_text(f"box_number\n{cartons[0].fields['box_number']}\n")
    assert labelgate(station, "catalog", "load", station / "plan.csv").exit_code == 0
    renamed = replace(label, recipe=with_names(label.recipe, {"box_number": "code"}))
    assert "catalog cannot be used" in objections(renamed)


def test_a_changed_config_is_logged_once_and_without_its_secrets(station):
    start(station)
    config = {
        "line": {"stop_after_rejects": 50},
        "screen": {"metrics_token": "hunter2" * 3},
        "plant_database": {"url": "postgresql://line:hunter2@plant/db?password=hunter2"},
    }
    (station / CONFIG_NAME).write_text(yaml.safe_dump(config))
    start(station)
    start(station)
    (entry,) = entries(station, "config_changed")
    assert (entry.old["line.stop_after_rejects"], entry.new["line.stop_after_rejects"]) == (5, 50)
    assert len(entry.new) == 3
    assert not any(b"hunter2" in path.read_bytes() for path in station.glob("records.db*"))


@pytest.mark.slow
def test_widening_is_logged_and_what_it_lets_through_needs_a_yes(tmp_path, models):
    def teach(*arguments, **values):
        save_image(tmp_path / "photo.png", drawn.frame(drawn.label(**values)))
        return labelgate(tmp_path, "teach", "flour", tmp_path / "photo.png", *arguments)

    def verdict(label, **values):
        return drawn.inspect(drawn.frame(drawn.label(**values)), label, models).verdict

    assert teach("--field", "batch=K4072-118", "--field", "net=208.5").exit_code == 0
    assert labelgate(tmp_path, "job", "start", "flour").exit_code == 0
    refused = teach("--add", batch="74072-118")
    assert refused.exit_code == 2 and "X9999-999" in refused.stdout
    assert kept_versions(tmp_path, "flour") == [1] and not entries(tmp_path, "recipe_approved")
    assert verdict(load_recipes(tmp_path)[0], batch="74072-118") == "reject"
    widened = teach("--add", "--yes", "--why", "A new plant code", batch="74072-118")
    assert widened.exit_code == 0 and "New escapes: 0" in widened.stdout
    (entry,) = entries(tmp_path, "recipe_approved")
    assert entry.new["fields.batch.format.shapes"] == ["X9999-999"]
    assert entry.new["replayed"]["spoiled"] >= 8

    label = peek_label(tmp_path, "flour")
    for key in ("changed", "doubted", "added"):
        label = edited(label, SetLimit(key=key, value=500), [], [], models)
    assert len(assess(tmp_path, label, "widened", models).proof.new_misses) > 20
    with pytest.raises(UserError, match="Add --yes"):
        approve(tmp_path, label, "widened", models, "Blind", yes=False)
    assert kept_versions(tmp_path, "flour") == [1, 2]
    assert len(entries(tmp_path, "recipe_approved")) == 1
    both = label, load_recipes(tmp_path)[0]
    assert [verdict(each, title="HARBOUR MILLS FINE FLOOR") for each in both] == ["pass", "reject"]
    refused = teach("--field", "batch=K4072-118")
    assert refused.exit_code == 2 and "the field net is removed" in refused.stdout


def test_a_part_changes_its_kind_and_the_rest_stays(models):
    photo = drawn.frame(drawn.label(barcode="(01)09312345678907(10)K4072-118"))
    first = drawn.lesson(photo, models, net_weight="208.5", gross_weight="221.3").taught
    lines = taught_lines(first, models)

    def edit(label, change):
        return edited(label, change, lines, [], models)

    label = edit(first, AddField(field=TappedField(name="batch", text="K4072-118")))
    assert label.recipe.fields["batch"].link.element == "10"
    unlinked = edit(label, SetLink(field="batch", is_linked=False))
    assert edit(unlinked, SetLink(field="batch", is_linked=True)).recipe == label.recipe
    label = edit(label, SetFormat(field="batch", type="code", pattern="X9999-999"))
    assert label.recipe.fields["batch"].format.shapes == ("X9999-999",)
    label = edit(label, Mark(kind="variable", box=first.recipe.fields["gross_weight"].box))
    assert (list(label.recipe.fields), label.recipe.rules) == (["net_weight", "batch"], ())
    assert label.recipe.fields["net_weight"] == first.recipe.fields["net_weight"]
    label = edit(label, Mark(kind="ignored", box=first.recipe.barcodes["barcode"].box))
    assert (label.recipe.barcodes, label.recipe.fields["batch"].link) == ({}, None)


def test_a_retirement_that_is_not_committed_leaves_the_recipe(station):
    def fail(connection):
        raise StorageError("The disk is full")

    with Writer(station) as records:
        event.listen(records._engine, "commit", fail)
        with pytest.raises(StorageError):
            carry_out(CommandContext(station, records), RetireRecipe(who="Li", name=NAME))
    assert NAME in recipe_names(station) and not entries(station, "recipe_retired")


def test_a_recipe_is_retired_once_and_can_be_brought_back(station):
    retire = ("recipes", "retire", NAME, "--why", "No longer made")
    assert labelgate(station, "job", "start", NAME).exit_code == 0
    assert "End it first" in labelgate(station, *retire).output
    labelgate(station, "job", "end")
    assert labelgate(station, *retire).exit_code == 0
    assert NAME not in recipe_names(station)
    with Writer(station) as records:
        take_up_edits(station, records, load_recipes(station))
    assert [each.why for each in entries(station, "recipe_retired")] == ["No longer made"]
    assert "There is no recipe" in labelgate(station, *retire).output
    back = labelgate(station, "recipes", "rollback", NAME, "1", "--why", "Made again", "--yes")
    assert back.exit_code == 0 and NAME in recipe_names(station), back.output
