"""What a recipe catches is measured, and nothing is given up without a yes."""

import json
import shutil
from random import Random

import pytest
import yaml

from edge_app.approval import proof as proofs
from edge_app.approval.cases import good_photos
from edge_app.approval.pictures import missing
from edge_app.errors import ConsentNeeded
from edge_app.inspector import Inspector
from edge_app.library import teaching as library
from edge_app.records.reader import Reader
from edge_app.settings.recipes import kept_versions, load_recipes, peek_label, recipe_file
from tests import drawn
from tests.peas import artwork, nicked, photo, saved, teach
from tests.records.cartons import labelgate

pytestmark = pytest.mark.slow
HEAVIER = {"title": "FENBY FROZEN BEANS 600 g"}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    station = tmp_path_factory.mktemp("beans")
    result = teach(station, photo())
    assert result.exit_code == 0 and "It catches" in result.stdout, result.output
    return station


@pytest.fixture
def beans(taught, tmp_path):
    return shutil.copytree(taught, tmp_path / "beans")


def run_on(station, *pictures):
    """Returns each record's reason codes."""
    source = station.parent / f"source{len([*station.parent.glob('source*')])}"
    source.mkdir()
    for picture in pictures:
        saved(source, picture)
    result = labelgate(station, "run", "--source", source, "--no-plc")
    assert result.exit_code == 0, result.output
    with Reader(station) as reader:
        found = [each.record.inspection for each in reader.stream()][-len(pictures) :]
    return [{reason.code.value for reason in each.reasons} for each in found]


def edit(station, change):
    path = recipe_file(station, "beans")
    path.write_text(change(path.read_text()))


def renamed(station, old, new):
    edit(
        station,
        lambda text: text.replace(f"  {old}:", f"  {new}:").replace(f": {old}\n", f": {new}\n"),
    )
    return labelgate(station, "recipes", "approve", "beans", "--why", "A better name")


def test_every_part_is_spoiled_and_each_miss_is_pictured(beans):
    def proved():
        return json.loads(
            labelgate(beans, "recipes", "prove", "beans", "--rounds", 1, "--json").stdout
        )

    sound = proved()
    assert sound["parts"].keys() >= {"field", "word", "bare", "barcode"}
    assert sound["caught"] >= 0.95 * sound["tried"] > 60
    content = yaml.safe_load(recipe_file(beans, "beans").read_text())
    edit(beans, lambda _: yaml.safe_dump(content | {"limits": {"added": 500}}))
    blind = proved()
    assert blind["parts"]["bare"][0] < sound["parts"]["bare"][0] / 2
    assert (beans / "recipes/beans/proof.html").read_text().count("<img") == len(blind["misses"])


def test_defects_that_share_a_picture_fare_as_they_do_alone(taught, models, monkeypatch):
    label = peek_label(taught, "beans")
    limits = label.recipe.limits.model_copy(update={"changed": 30, "doubted": 30})
    label = type(label)(label.recipe.model_copy(update={"limits": limits}), label.picture)

    def misses():
        return {*map(str, proofs.prove((label, models), None, good_photos(taught, label)).misses)}

    shared = misses()
    monkeypatch.setattr(proofs, "_A_PICTURE", 1)
    alone = misses()
    assert len(alone) > 10 and len(alone ^ shared) <= len(alone) / 10


def test_what_a_further_photo_frees_is_listed_and_needs_a_yes_where_nothing_has_run(beans):
    assert teach(beans, photo(content="TR1"), options=["--add"]).exit_code == 0
    refused = teach(beans, photo(allergen="Packed near walnuts"), options=["--add"])
    assert refused.exit_code == 2 and kept_versions(beans, "beans") == [1, 2]
    assert "It would newly miss:\n  a character replaced in 'mustard'" in refused.stdout
    assert "New escapes: 0" not in refused.stdout and not (beans / "records.db").exists()
    accepted = teach(beans, photo(allergen="Packed near walnuts"), options=["--add", "--yes"])
    assert accepted.exit_code == 0 and len([*beans.glob("recipes/beans/good/*")]) == 3


def test_a_change_that_rejects_a_kept_picture_needs_a_yes(beans):
    assert teach(beans, photo(net="NET WEIGHT    8.1 kg"), options=["--add"]).exit_code == 0
    edit(
        beans, lambda text: text.replace("rules: []", "rules: [{kind: range, field: net, min: 9}]")
    )
    refused = labelgate(beans, "recipes", "approve", "beans", "--why", "Stricter")
    assert refused.exit_code == 2 and "Good, and now rejected: 1\n  beans/good/" in refused.stdout


def test_a_change_that_no_picture_can_compare_needs_a_yes_unless_it_reads_alike(beans):
    def approve(*options):
        return labelgate(beans, "recipes", "approve", "beans", "--why", "Stricter", *options)

    def tighten(limit):
        content = yaml.safe_load(recipe_file(beans, "beans").read_text())
        limits = content["limits"] | {"added": content["limits"]["added"] * limit}
        edit(beans, lambda _: yaml.safe_dump(content | {"limits": limits}))

    tighten(0.99)
    assert approve().exit_code == 0
    edit(beans, lambda t: t.replace("rules: []", "rules: [{kind: range, field: net, min: 20}]"))
    load_recipes(beans)  # In service, it passes none of its good pictures.
    edit(beans, lambda t: t.replace("net, min: 20", "mass, min: 21").replace("  net:", "  mass:"))
    assert approve().exit_code == 0
    tighten(0.99)
    refused = approve()
    assert refused.exit_code == 2 and "No good picture passes both" in refused.stdout
    assert "lose" not in refused.stdout and kept_versions(beans, "beans") == [1, 2, 3, 4]
    assert approve("--yes").exit_code == 0


def test_a_kept_picture_that_is_gone_or_unreadable_is_listed_and_needs_a_yes(beans):
    bad, folder = saved(beans, photo(**HEAVIER)), recipe_file(beans, "beans").parent
    for quality in ("--good", "--bad"):  # To change its side is not to lose it.
        assert labelgate(beans, "recipes", "keep", "beans", bad, quality).exit_code == 0
    assert renamed(beans, "box_number", "carton").exit_code == 0
    (good,), (bad,) = folder.glob("good/*"), folder.glob("bad/*")
    shutil.rmtree(bad.parent)
    good.write_bytes(b"")
    listed = f"were not replayed: bad/{bad.name}, good/{good.name}"
    with pytest.raises(ConsentNeeded, match=listed):
        library.teach(beans, "beans", photo(content="TR1"), add=True)
    proved = labelgate(beans, "recipes", "prove", "beans", "--rounds", 1, "--json").stdout
    assert len(json.loads(proved)["missing_pictures"]) == 2

    good.unlink()
    refused = renamed(beans, "carton", "case")
    assert refused.exit_code == 2 and listed in refused.stdout
    assert kept_versions(beans, "beans") == [1, 2]
    assert labelgate(beans, "recipes", "approve", "beans", "--why", "Gone", "--yes").exit_code == 0
    assert renamed(beans, "case", "carton").exit_code == 0


def test_a_retired_label_is_taught_again_without_its_pictures(beans):
    shutil.rmtree(recipe_file(beans, "beans").parent)
    assert teach(beans, photo(content="TR1")).exit_code == 0
    assert renamed(beans, "box_number", "carton").exit_code == 0


def test_a_widening_that_passes_a_kept_bad_picture_is_refused(beans):
    bad = saved(beans, photo(**HEAVIER))
    assert labelgate(beans, "recipes", "keep", "beans", bad, "--bad").exit_code == 0
    refused = teach(beans, photo(title="FENBY FROZEN BEANS 750 g"), options=["--add", "--yes"])
    assert refused.exit_code == 1 and "beans/bad/" in refused.stdout


def test_a_pass_that_is_marked_wrong_is_kept_as_bad_and_its_variable_print_is_stored(beans):
    assert run_on(beans, photo(content="TR555")) == [set()]
    assert labelgate(beans, "review", 1, "--faulty", "The wrong product").exit_code == 0
    with Reader(beans) as reader:
        detail = reader.detail(1)
    assert detail.review.decision == "wrong_pass"
    assert [each.text for each in detail.record.inspection.reading.variable] == ["TR555"]
    shutil.rmtree(beans / "images")
    listed = teach(beans, photo(), options=["--add"]).stdout
    assert "Known to be bad, and still passed: beans/bad/record-1.jpg" in listed
    assert labelgate(beans, "review", 1, "--sound").exit_code == 0
    assert not [*beans.glob("recipes/beans/bad/*")] and not missing(beans, "beans")


def test_a_renamed_field_keeps_its_serials_there_and_back(beans):
    second = photo(box="Box:    41808")
    assert run_on(beans, photo()) == [set()]
    assert renamed(beans, "box_number", "case_number").exit_code == 0
    assert run_on(beans, photo(), second) == [{"duplicate_serial"}, set()]
    assert labelgate(beans, "recipes", "rollback", "beans", 1, "--why", "As before").exit_code == 0
    assert "box_number" in load_recipes(beans)[0].recipe.fields
    assert run_on(beans, second) == [{"duplicate_serial"}]
    edit(beans, lambda text: text.replace("box_number", "carton_number"))  # With no approval.
    assert run_on(beans, photo(), second) == [{"duplicate_serial"}] * 2


def as_format_1(station):
    """With only what that format knew."""
    content = yaml.safe_load(recipe_file(station, "beans").read_text())
    kept = {key: content[key] for key in ("name", "fields", "barcodes", "serials", "reference")}
    shutil.rmtree(station / "recipes/.versions")
    edit(station, lambda _: yaml.safe_dump(kept))


@pytest.mark.timeout(900)
@pytest.mark.parametrize("seed", range(3))
def test_with_no_yes_a_defect_that_was_rejected_never_passes(beans, models, seed):
    random = Random(seed)
    defects = {
        "600 g": photo(**HEAVIER),
        "tare": photo(net="TARE WEIGHT  9.6 kg"),
        "peanuts": photo(more="Contains PEANUTS"),
        "no allergen": photo(allergen=""),
        "other text": photo(under_bars="TR99412"),
        "other shape": photo(batch="Batch:    33307"),
        "nick": nicked(),
        "two": drawn.frame(artwork(), drawn.label()),
    }
    pictures = [
        *defects.values(),
        photo(),
        photo(content="TR31"),
        photo(net="NET WEIGHT    8.1 kg"),
    ]

    def rename():
        (old,) = [name for name in peek_label(beans, "beans").recipe.fields if name[:3] == "box"]
        return renamed(beans, old, f"box_{random.randrange(99)}")

    def widen():
        run_on(beans, random.choice(pictures))
        with Reader(beans) as reader:
            labelgate(beans, "review", reader.mark().inspections, "--sound")
        return labelgate(beans, "recipes", "widen", "beans")

    def rollback():
        version = random.choice(kept_versions(beans, "beans"))
        return labelgate(beans, "recipes", "rollback", "beans", version, "--why", "Back")

    steps = [
        lambda: teach(beans, *random.sample(pictures, random.randint(1, 2))),
        lambda: teach(beans, random.choice(pictures), options=["--add"]),
        lambda: labelgate(beans, "recipes", "upgrade"),
        rename,
        widen,
        rollback,
    ]
    if seed == 0:
        as_format_1(beans)
        assert labelgate(beans, "recipes", "upgrade").exit_code == 0
    elif seed == 1:  # There is a looser version to go back to.
        teach(beans, defects["600 g"], options=["--add", "--yes"])
        labelgate(beans, "recipes", "rollback", "beans", 1, "--why", "Back", "--yes")
    first = len(kept_versions(beans, "beans"))
    for step in random.sample(steps, len(steps)) + random.sample(steps, 3):
        result = step()
        assert result.exception is None or isinstance(result.exception, SystemExit), result.output
        inspector = Inspector(load_recipes(beans), models)
        passed = [name for name, each in defects.items() if not inspector.inspect(each).reasons]
        assert passed == [], result.output
    assert len(kept_versions(beans, "beans")) > first
    assert inspector.inspect(photo()).verdict == "pass"
