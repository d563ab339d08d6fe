"""What a newcomer meets, who gives only a photo and its values."""

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.naming.naming import load_namer
from edge_app.reader.geometry import project, whole
from edge_app.reader.images import decode_image, encode_jpeg
from edge_app.simulator.labels import make_layout, teach_layout
from edge_app.simulator.labels.carton import teaching_carton
from edge_app.teaching.report import describe_parts
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.suggestions import _with_both_marks, decided, suggest
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import teach
from tests.drawn import FONT, VALUE_X, faults_of, frame, label, lesson, row_y, values_of


def sleeve(use_by="24 NOV", note="Keep refrigerated", down=0):
    """With no edge, and with a name that the top of the photo cuts."""
    picture = PIL.Image.new("L", (900, 640), 215)
    pen = PIL.ImageDraw.Draw(picture)
    for x, y, text in (
        (250, -18, "SINGAPORE NOODLES"),
        (150, 300, "Half of a pack"),
        (150, 345, "has 311 kcal"),
        (150, 390, "and little salt"),
        (460, 300, "Use by"),
        (460, 345, use_by),
        (460, 390, note),
    ):
        pen.text((x, y + down), text, 25, FONT)
    return cv2.cvtColor(cv2.GaussianBlur(np.array(picture), (0, 0), 0.7), cv2.COLOR_GRAY2BGR)


def test_an_item_that_runs_out_of_the_photo_is_taught_as_far_as_it_is_seen(models):
    found = survey(sleeve(down=8), models, ["24 NOV"])
    result = teach("noodles", found, [FieldRequest("use_by", "24 NOV")], models)
    assert any("runs out of the photo" in note for note in result.notes)
    inspector = Inspector([result.taught], models)
    other = inspector.inspect(sleeve("03 JAN", down=-40))
    assert (faults_of(other), values_of(other)) == (set(), {"use_by": "--01-03"})
    assert inspector.inspect(sleeve(note="Keep rearigerated")).verdict == "reject"


def test_a_refusal_names_every_value_that_is_not_there(models):
    with pytest.raises(
        UserError, match=r"batch: 'Z9999-000' was not .* net_weight: '777.7' was not"
    ):
        lesson(frame(label()), models, batch="Z9999-000", net_weight="777.7", pieces="6")


def test_values_that_stay_fixed_print_are_listed(models):
    result = lesson(frame(label(title="HARBOUR MILLS 25 kg 880412")), models, batch="K4072-118")
    assert any("are fixed print: 25 kg, 880412" in note for note in result.notes)


@pytest.mark.parametrize(
    ("read", "offered"),
    [("14MAY-25", "14-MAY-25"), ("14/MAY25", "14/MAY/25"), ("14MAY25", "14MAY25")],
)
def test_a_date_that_lost_one_mark_is_offered_with_both(read, offered):
    assert _with_both_marks(read) == offered


def test_a_value_that_would_be_refused_is_not_proposed(models):
    artwork, namer = label(), load_namer(models, None)
    # The printer has clipped the top of the gross weight.
    artwork[row_y("gross_weight") : row_y("gross_weight") + 15, VALUE_X:] = 255
    found = survey(frame(artwork), models)
    suggestions, notes = suggest(namer.examine(found), namer)
    names = {each.request.name for each in suggestions}
    assert "gross_weight" not in names and {"batch", "net_weight"} <= names
    assert "gross_weight was left out: it is not read soundly on this photo." in notes


@pytest.mark.parametrize(
    "touching",
    [((0, 40), (290, 170), (280, 240), (0, 330)), ((90, 60), (380, 60), (380, 260), (90, 260))],
    ids=["a hand", "a sticker"],
)
def test_something_bright_that_touches_the_label_is_no_part_of_it(models, touching):
    photo = frame(label())
    touched = photo.copy()
    cv2.fillPoly(touched, [np.array(touching)], (225, 228, 235))
    touched = np.where(photo.min(axis=2, keepdims=True) < 60, photo, touched)
    clean, found = (survey(each, models) for each in (photo, touched))
    outlines = [project(each.to_photo, whole(each.flat).corners) for each in (clean, found)]
    assert found.has_edge and np.abs(outlines[0] - outlines[1]).max() < 8


def test_the_proposals_of_a_resaved_photo_teach_and_let_the_time_vary(models):
    def carton(time):
        return frame(label(captions={"pieces": "TIME:"}, pieces=time))

    namer = load_namer(models, None)
    found = survey(decode_image(encode_jpeg(carton("14:32"), quality=50)), models)
    requests = [decided(each.request) for each in suggest(namer.examine(found), namer)[0]]
    taught = teach("flour", found, requests, models).taught
    assert [zone.text for zone in taught.recipe.zones_of("variable")] == ["14:32"]
    assert {"batch", "net_weight", "gross_weight"} <= taught.recipe.fields.keys()
    assert faults_of(Inspector([taught], models).inspect(carton("09:57"))) == set()


def test_a_field_that_good_photos_loosened_is_listed(models):
    recipe = lesson(frame(label()), models, batch="K4072-118").taught.recipe
    assert not any("batch" in line for line in describe_parts(recipe))
    spec = recipe.fields["batch"]
    rough = spec.limits.model_copy(update={"damage": 0.9})
    for change, said in (({"limits": rough}, "for damage"), ({"may_reflow": True}, "of lines")):
        loose = recipe.model_copy(update={"fields": {"batch": spec.model_copy(update=change)}})
        assert any(said in line and "batch" in line for line in describe_parts(loose))


def test_a_tap_never_picks_the_same_value_in_another_place(models):
    found = survey(frame(label()), models)
    far = FieldRequest("batch", "K4072-118", near=(VALUE_X, row_y("pieces")))
    with pytest.raises(UserError, match="was not found"):
        teach("flour", found, [far], models)


@pytest.mark.parametrize(
    ("seed", "text"),
    [(390_043, "S28638B"), (400_074, "(17)250806")],
    ids=["dots that only a smaller picture joins", "beside a matrix symbol"],
)
def test_no_line_is_left_out_of_the_survey(models, seed, text):
    carton = teaching_carton(make_layout(seed))
    found = survey(carton.frame, models, [*carton.printed.values()])
    assert text in [line.text for line in found.lines]


def test_a_value_that_is_detected_in_two_parts_is_found(models):
    assert "production_date" in teach_layout(make_layout(390_166), models).recipe.fields
