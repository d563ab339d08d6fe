"""Cartons with views, and trays, from a run to the records, the searches and the exports."""

import csv
import json
import shutil

import cv2
import pytest
import yaml

import labelgate
from edge_app.approval.cases import stored_cases
from edge_app.approval.replay import inspections
from edge_app.approval.reviews import ReviewCarton
from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.learning.stored import cartons_of
from edge_app.maintenance.control import submit
from edge_app.messages.catalogs import translate
from edge_app.records.feed import news_after
from edge_app.records.question import Question
from edge_app.records.reader import Reader
from edge_app.records.search import trace_of
from edge_app.records.verify import verify
from edge_app.settings.config import CONFIG_NAME, Config, load_config
from edge_app.settings.lens import load_lenses, save_lens
from edge_app.settings.recipes import load_recipes, recipe_file
from edge_app.station.read_back import values_read
from edge_app.touchscreen.orders import filed_orders
from tests.drawn import frame
from tests.records.cartons import labelgate as command
from tests.station.test_state_machine import LENS
from tests.test_views import side, tray

VIEWS = ("--view", "left=side", "--view", "right=side")
CARTONS = [(11, 11), (12, 13), (14, None), (11, 11), (15, 15)]
"""Each one's serial on the left and on the right."""


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    fields = {"batch": "K4072-118", "net_weight": "208.5"}
    labelgate.teach(folder, "side", [frame(side())], fields=fields)
    return folder


def station_of(taught, folder, **sections):
    shutil.copytree(taught, folder / "station")
    sections["pictures"] = {"keep_every_nth_pass": 2}
    (folder / "station" / CONFIG_NAME).write_text(yaml.safe_dump(sections))
    return folder / "station"


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), picture)


def run(station, *options):
    result = command(station, "run", "--no-plc", *options)
    assert result.exit_code == 0, result.output
    return station


def details(station):
    with Reader(station) as reader:
        assert verify(reader).problems == []
        return [*reader.stream()]


def said(detail):
    return [why.message for why in detail.record.inspection.reasons]


def found(station, **asked):
    with Reader(station) as reader:
        return {each.detail.record.id: each.doubts for each in trace_of(reader, Question(**asked))}


def rows(folder, pattern):
    with next(folder.rglob(pattern)).open(encoding="utf-8-sig") as file:
        return [*csv.DictReader(file)]


@pytest.fixture(scope="module")
def sides(taught, tmp_path_factory):
    """Each camera has its own folder, and the job is the station's."""
    folder = tmp_path_factory.mktemp("sides")
    cameras = {
        name: {"driver": "folder", "source": str(folder / name)} for name in ("left", "right")
    }
    for number, serials in enumerate(CARTONS, 8):
        for name, serial in zip(cameras, serials, strict=True):
            if serial:
                save(folder / name / f"{number}.png", frame(side(serial)))
    station = station_of(taught, folder, cameras=cameras)
    assert command(station, "job", "start", *VIEWS, "--expect", "batch=K4072-118").exit_code == 0
    return run(station)


@pytest.fixture(scope="module")
def trays(taught, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trays")
    for number, (a, b, c, d) in enumerate(
        [(4, 2, 3, 1), (5, 6, 7, 0), (9, 10, 11, 12), (13, 2, 14, 15)]
    ):
        last = [side(c), side(d)] if d else [side(c), None]
        save(folder / "trays" / f"{number}.png", tray([side(a), side(b)], last))
    options = ("--source", folder / "trays", "--recipe", "side", "--count", "4")
    return run(station_of(taught, folder), *options)


@pytest.mark.slow
def test_a_carton_has_one_record_and_a_lost_picture_shifts_no_other(sides):
    records = details(sides)
    assert [*map(said, records)] == [
        [],
        ["(21) is 12 on left, and 13 on right"],
        ["right: The camera gave no picture"],
        ["left: The GS1 serial 11 already passed, as record 1"],
        [],
    ]
    assert translate(said(records[2])[0], "zh") == "right：相机没有给出图像"
    assert [[*each.pictures] for each in records[:2]] == [["left", "right"]] * 2
    assert records[1].of_view("right").image == "images/rejects/0/2.right.jpg"
    assert records[4].of_view("right").small_image == "images/labels/0/5.right.jpg"
    assert values_read(records[1].record.inspection).keys() == {"batch", "net_weight", "(01)"}
    assert found(sides, serial="13")[2] == ()
    with Reader(sides) as reader:
        event = news_after(reader, 0, 1).cartons[0]
    assert [(each.view, each.recipe_version) for each in event.labels] == [
        ("left", 1),
        ("right", 1),
    ]


@pytest.mark.slow
def test_the_export_and_a_recall_have_every_view(sides, tmp_path):
    assert command(sides, "export", "--pictures", "--out", tmp_path / "out").exit_code == 0
    labels = rows(tmp_path, "*.labels.csv")
    assert [(each["record_id"], each["label:view"], each["verdict"]) for each in labels[:4]] == [
        ("1", "left", "pass"),
        ("1", "right", "pass"),
        ("2", "left", "reject"),
        ("2", "right", "reject"),
    ]
    assert {"2.left.jpg", "2.right.jpg"} <= {each.name for each in tmp_path.rglob("*.jpg")}
    assert labels[3]["barcodes"].endswith("(21)13") and labels[3]["recipe_hash"]
    events = json.loads(next(tmp_path.rglob("*.jsonld")).read_text())["epcisBody"]["eventList"]
    assert events[0]["epcList"] == ["https://id.gs1.org/01/09506000134352/21/11"]
    assert "/record/" in events[1]["epcList"][0]
    assert command(sides, "verify", "--manifest", tmp_path / "out").exit_code == 0
    command(sides, "trace", "--serial", "15", "--out", tmp_path / "recall")
    assert {each.name for each in (tmp_path / "recall/pictures").iterdir()} >= {
        "5.left.jpg",
        "5.right.jpg",
    }


@pytest.mark.slow
def test_verify_knows_each_labels_recipe_and_a_wrong_pass_keeps_its_view(sides, tmp_path):
    station = shutil.copytree(sides, tmp_path / "copy")
    review = {"who": "test", "record_id": 1, "decision": "wrong_pass", "why": "Torn"}
    submit(station, ReviewCarton(**review, view="right"))
    kept = recipe_file(station, "side").parent / "bad/record-1.jpg"
    assert kept.samefile(station / "images/passes/0/1.right.jpg")
    shutil.rmtree(station / "recipes/.versions")
    with Reader(station) as reader:
        assert verify(reader).problems == [
            "Version 1 of recipe side, which judged record 1, is missing"
        ]


@pytest.mark.slow
def test_each_pack_of_a_tray_is_admitted_and_found(trays, tmp_path):
    first, short, third, repeat = details(trays)
    assert (said(first), first.record.inspection.gaps) == ([], ())
    assert said(short) == ["Labels of side in view: 3, and not 4"]
    assert [(gap.first, gap.last) for gap in third.record.inspection.gaps] == [(8, 8)]
    assert said(repeat) == ["Row 1, column 2: The GS1 serial 2 already passed, as record 1"]
    assert found(trays, serial="3") == {1: ()}
    assert found(trays, serial="8") == {2: ("by_neighbours",)}
    assert found(trays, numbers=(12, 13)) == {3: (), 4: ()}
    command(trays, "export", "--out", tmp_path)
    events = json.loads(next(tmp_path.rglob("*.jsonld")).read_text())["epcisBody"]["eventList"]
    assert [uri.rpartition("/")[2] for uri in events[0]["epcList"]] == ["4", "2", "3", "1"]


@pytest.mark.slow
def test_a_replay_judges_each_stored_label_alone(sides, trays, models):
    for station, count in ((sides, 4), (trays, 8)):
        with Reader(station) as reader:
            stored = cartons_of(station, reader, "side", "pass", 99)
        inspector = Inspector(load_recipes(station), models)
        again = [inspections(inspector, case)[0] for case in stored_cases(station, stored)]
        assert [each.verdict for each in again] == ["pass"] * count
        assert [e.serials for e in again] == [e.record.inspection.serials for e in stored]


@pytest.mark.slow
def test_a_source_may_hold_a_folder_for_each_carton(taught, tmp_path):
    for name in ("left", "right"):
        save(tmp_path / "cartons/a" / f"{name}.png", frame(side()))
    station = run(station_of(taught, tmp_path), "--source", tmp_path / "cartons", *VIEWS)
    assert [(each.record.source, said(each)) for each in details(station)] == [("a", [])]


@pytest.mark.parametrize(
    ("cameras", "options", "words"),
    [
        ({}, VIEWS, "no camera 'left'"),
        ({"left": {}, "top": {}}, VIEWS, "among these: left, top"),
        ({"left": {}, "top": {}}, ("side",), "among these: left, top"),
    ],
)
def test_a_job_must_fit_the_cameras(taught, tmp_path, cameras, options, words):
    result = command(station_of(taught, tmp_path, cameras=cameras), "job", "start", *options)
    assert result.exit_code and words in " ".join(result.output.split())


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"camera": {"gain": 1}, "cameras": {"a": {}}}, "either camera or cameras"),
        ({"cameras": {name: {} for name in "abcde"}}, "at most 4"),
        ({"cameras": {"a": {}, "A": {}}}, "only in their case"),
        ({"cameras": {"a": {}, "b": {"trigger": "motion"}}}, "plc or hardware"),
        ({"cameras": {"a": {}, "b": {"delay_ms": 400}}}, "end by deadline_ms"),
        ({"jobs": {1: {"recipe": "a", "views": {"a": "b"}}}}, "either a recipe"),
    ],
)
def test_cameras_that_cannot_work_together_are_refused(sections, words):
    with pytest.raises(ValueError, match=words):
        Config(**sections)


def test_a_camera_that_a_job_leaves_out_is_named(taught, tmp_path):
    station = station_of(taught, tmp_path, cameras={"left": {}, "right": {}, "top": {}})
    assert "no label for top" in " ".join(command(station, "job", "start", *VIEWS).output.split())


def test_one_camera_cannot_have_two_names(taught, tmp_path):
    station = station_of(
        taught, tmp_path, cameras={"left": {"source": "0"}, "right": {"source": "0"}}
    )
    assert "a source of its own" in " ".join(command(station, "doctor").output.split())


def test_no_lens_is_dropped_when_the_cameras_get_names(tmp_path):
    save_lens(tmp_path, LENS, "top")
    assert load_lenses(tmp_path, ["left", "top"]) == {"left": None, "top": LENS}
    assert load_lenses(tmp_path, ["top"])[None] == LENS
    save_lens(tmp_path, LENS)
    with pytest.raises(UserError, match="rename"):
        load_lenses(tmp_path, ["left", "top"])


def test_an_order_may_name_views_and_a_count(taught, tmp_path):
    (tmp_path / "orders.csv").write_text(
        "order,recipe,Packs in view,batch\n"
        "1,left = Side; right=side,,K4072-118\n2,side,6,\n3,left=side left=side,,\n4,side,six,\n"
        "5,side,4.0,\n6,side,4.5,\n"
    )
    recipes = [each.recipe for each in load_recipes(taught)]
    orders = filed_orders(tmp_path, recipes, load_config(tmp_path).catalog)
    assert [(each.views, each.count, each.expected) for each in orders.sound] == [
        ({"left": ("side",), "right": ("side",)}, 1, {"batch": "K4072-118"}),
        ({}, 6, {}),
        ({}, 4, {}),
    ]
    assert [*orders.faulty] == ["3", "4", "6"]
