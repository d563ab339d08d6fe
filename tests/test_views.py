"""Cartons under several cameras, and trays, through the library and the command line."""

import json

import cv2
import numpy as np
import pytest

import labelgate
from tests.drawn import frame, label
from tests.records.cartons import labelgate as command

SIDES = {"left": "side", "right": "side"}


def side(serial=17, **values):
    return label(barcode=f"(01)09506000134352(21){serial}", **values)


def tray(*rows):
    return np.vstack([frame(*row)[150:780] for row in rows])


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    folder = tmp_path_factory.mktemp("station")
    fields = {"batch": "K4072-118", "net_weight": "208.5"}
    labelgate.teach(folder, "side", [frame(side())], fields=fields)
    return folder


@pytest.fixture(scope="module")
def inspector(station):
    with labelgate.Inspector(station) as opened:
        yield opened


def said(result):
    return [(reason.code.value, reason.message) for reason in result.reasons]


def test_two_sides_that_agree_are_one_carton_with_one_serial(inspector):
    both = {"left": frame(side()), "right": frame(side(), turns=2)}
    result = inspector.inspect(both, views=SIDES, expect={"batch": "K4072-118"})
    assert (result.verdict, [each.view for each in result.labels]) == ("pass", ["left", "right"])
    assert result.fields["net_weight"].value == "208.5"
    assert [serial.value for serial in result.serials] == ["17"]


@pytest.mark.parametrize(
    ("right", "reason"),
    [
        (
            [side(net_weight="209.5")],
            ("labels_disagree", "Net weight is 208.5 on left, and 209.5 on right"),
        ),
        ([side(18)], ("labels_disagree", "(21) is 17 on left, and 18 on right")),
        (
            [label(barcode="(01)09506000134369(21)17")],
            ("labels_disagree", "(01) is 09506000134352 on left, and 09506000134369 on right"),
        ),
        ([], ("no_label", "right: No label is in view")),
        ([side(), side()], ("two_labels", "right: More than one whole label is in view")),
        (None, ("no_image", "right: There is no picture")),
    ],
)
def test_a_fault_in_one_view_rejects_the_carton(inspector, right, reason):
    frames = {"left": frame(side())} | ({} if right is None else {"right": frame(*right)})
    assert said(inspector.inspect(frames, views=SIDES)) == [reason]


def test_each_pack_of_a_tray_has_its_own_values_and_place(inspector):
    picture = tray([side(1), side(2, net_weight="207.0")], [side(3), side(4)])
    result = inspector.inspect(picture, "side", count=4)
    assert said(result) == [] and [*result.fields] == ["batch"]
    places = [(each.place, each.serials[0].value) for each in result.labels]
    assert places == [((1, 1), "1"), ((1, 2), "2"), ((2, 1), "3"), ((2, 2), "4")]
    assert said(inspector.inspect(picture, "side", count=3)) == [
        ("two_labels", "Labels of side in view: 4, and not 3")
    ]
    assert said(inspector.inspect(picture, "side", count=5)) == [
        ("no_label", "Labels of side in view: 4, and not 5")
    ]


def test_a_reject_names_the_pack(inspector):
    picture = tray([side(1), side(2)], [side(3, batch="K4072-119"), side(2)])
    result = inspector.inspect(picture, "side", {"batch": "K4072-118"}, count=4)
    assert [message for _, message in said(result)] == [
        "Row 1, column 2: The serial 2 is also in row 2, column 2",
        "Row 2, column 1: Batch reads K4072-119; the job expects K4072-118",
        "Row 2, column 2: The serial 2 is also in row 1, column 2",
    ]


def test_an_untaught_label_beside_a_whole_tray_rejects_it_once(inspector):
    stranger = np.full_like(label(), 255)
    for row, text in enumerate(("RETURN TO", "SENDER 4471", "DO NOT SHIP"), 1):
        cv2.putText(stranger, text, (40, 130 * row), cv2.FONT_HERSHEY_DUPLEX, 2.6, 25, 5)
    result = inspector.inspect(tray([side(1), side(2)], [side(3), stranger]), "side", count=3)
    assert [code for code, _ in said(result)] == ["two_labels"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"views": SIDES, "recipe": "side"}, "not both"),
        ({"views": {"left": "top"}}, "no recipe 'top'"),
        ({"views": {"left": "side,side"}}, "once"),
        ({"views": {"le ft": "side"}}, "camera name"),
        ({"views": dict.fromkeys("abcde", "side")}, "at most 4 views"),
        ({"views": SIDES}, "a picture for each of these views"),
        ({"views": SIDES, "expect": {"lot": "1"}}, "no field 'lot'"),
        ({"count": 2}, "Name the recipe"),
        ({"count": 0, "recipe": "side"}, "from 1 to 48"),
        ({"count": 2, "require": ["batch"]}, "need recipes"),
    ],
)
def test_a_job_that_no_carton_could_meet_is_refused(inspector, asked, words):
    with pytest.raises(labelgate.UserError, match=words):
        inspector.inspect(np.zeros((99, 99), np.uint8), **asked)


def test_the_command_takes_a_folder_for_each_carton(station, tmp_path):
    folders = {"good": ("left.png", "RIGHT.jpg"), "twice": ("left.png", "left.jpg", "right.png")}
    for name, files in folders.items():
        (tmp_path / name).mkdir()
        for file in files:
            cv2.imwrite(str(tmp_path / name / file), frame(side()))
    options = ("--view", "left=side", "--view", "right=side", "--annotate", tmp_path / "marked")
    result = command(station, "inspect", *(tmp_path / name for name in folders), *options, "--json")
    good, twice = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, good["verdict"], good["fields"]["batch"]["value"]) == (
        1,
        "pass",
        "K4072-118",
    )
    assert [(each["view"], each["verdict"]) for each in good["labels"]] == [
        ("left", "pass"),
        ("right", "pass"),
    ]
    assert [each["code"] for each in twice["reasons"]] == ["bad_image"]
    assert (tmp_path / "marked" / "good.right.annotated.jpg").exists()
    assert (
        "is no folder" in command(station, "inspect", tmp_path / "good/left.png", *options).output
    )
