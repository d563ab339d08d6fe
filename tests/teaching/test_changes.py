import numpy as np
import pytest

from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.teaching.changes import as_audited, changes, describe, with_names

PICTURE = np.zeros((100, 200), np.uint8)
RECIPE = {
    "name": "case",
    "fields": {
        "batch": {
            "format": {"type": "code", "shapes": ["A999"]},
            "box": [0, 0, 40, 10],
            "link": {"barcode": "barcode", "element": "10"},
        },
        "net": {"format": {"type": "decimal", "examples": ["9.5"]}, "box": [0, 20, 40, 30]},
    },
    "barcodes": {"barcode": {"symbology": "Code128", "box": [0, 60, 90, 90], "taught_quality": 3}},
    "zones": [{"kind": "variable", "box": [100, 0, 140, 10], "text": "14:32"}],
    "rules": [{"kind": "range", "field": "net", "min": "9", "max": "11"}],
    "serials": [{"source": "batch"}],
}


def label(path=None, value=None, picture=PICTURE):
    content = inner = Recipe.model_validate(RECIPE).model_dump(mode="json")
    if path:
        *steps, last = (int(each) if each.isdigit() else each for each in path.split("."))
        for step in steps:
            inner = inner[step]
        inner[last] = value
    return TaughtLabel(Recipe.model_validate(content), picture)


@pytest.mark.parametrize(
    ("path", "value", "is_loss"),
    [
        ("fields.batch.link", None, True),
        ("fields.net.link", {"barcode": "barcode", "element": "3101"}, False),
        ("fields.batch.format.shapes", ["A999", "A9999"], True),
        ("fields.batch.limits.confidence", 0.59, True),
        ("fields.batch.limits.confidence", 0.9, False),
        ("fields.batch.limits.damage", 0.999, True),
        ("fields.batch.limits.damage", 0.001, False),
        ("fields.net.format.examples", [], True),
        ("fields.net.box", [0, 20, 20, 30], True),
        ("barcodes.barcode.required", False, True),
        ("barcodes.barcode.min_quality", 0.5, True),
        ("barcodes.barcode.min_quality", 3.5, False),
        ("rules.0.max", "10.5", False),
        ("rules.0.max", "100", True),
        ("rules.0.min", None, True),
        ("rules", [], True),
        ("serials", [], True),
        ("serials.0.gaps", "ignore", True),
        ("zones", [], False),
        ("zones.0.kind", "fixed", False),
        ("zones.0.kind", "ignored", True),
        ("zones.0.optional", True, True),
        ("limits.changed", 50, True),
        ("tolerances", [{"box": [0, 0, 9, 9], "limit": 20}], True),
        ("placement", {"max_skew_deg": 3}, False),
        ("rest", "ignored", True),
        ("text_height_px", 80, True),
    ],
)
def test_each_edit_is_one_change_and_is_known_to_check_less_or_not(path, value, is_loss):
    (change,) = changes(label(), label(path, value))
    old, new = as_audited([change])
    assert change.is_loss == is_loss == ("checks_less" in new)
    assert old[change.path] != new[change.path]
    assert describe(change)


@pytest.mark.parametrize(
    ("limits", "is_loss"),
    [
        ({"max_skew_deg": 2}, False),
        ({"max_shift": 0.1}, False),
        ({"max_skew_deg": 5}, True),
        ({"max_skew_deg": None}, True),
        ({"max_skew_deg": 2, "angle_deg": 90}, True),
    ],
)
def test_a_stricter_limit_on_the_place_is_no_loss(limits, is_loss):
    old = {"max_skew_deg": 3}
    (change,) = changes(label("placement", old), label("placement", old | limits))
    assert change.is_loss == is_loss


def test_a_renamed_field_keeps_its_rules_and_loses_nothing():
    renamed = with_names(label().recipe, {"net": "net_weight", "batch": "lot"})
    assert (renamed.rules[0].field, renamed.serials[0].source) == ("net_weight", "lot")
    found = changes(label(), TaughtLabel(renamed, PICTURE))
    assert [(each.old, each.new, each.is_loss) for each in found] == [
        ("batch", "lot", False),
        ("net", "net_weight", False),
    ]


def test_another_photo_of_the_same_label_loses_only_what_people_had_set():
    again = label(
        "zones.0",
        {"kind": "variable", "box": [204, 1, 280, 22], "text": "09:15"},
        np.zeros((200, 400), np.uint8),
    )
    assert [each.path for each in changes(label(), again)] == ["reference"]
    lost, _ = changes(label("fields.net.limits.confidence", 0.2), again)
    assert (lost.path, lost.is_loss) == ("fields.net.limits.confidence", True)
