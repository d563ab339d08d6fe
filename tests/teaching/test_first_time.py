"""What a newcomer meets, who gives only a photo and its values."""

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.naming.naming import load_namer
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.suggestions import _with_both_marks, suggest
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
