"""All print in view is accounted for, and teaching lets none of it go unseen."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_app.inspector import Inspector
from edge_app.label.base import Box
from edge_app.label.limits import LabelLimits, Tolerance
from edge_app.simulator.labels import make_layout, render_carton, teach_layout
from edge_app.simulator.labels.conditions import Conditions
from edge_app.teaching.request import Choices, FieldRequest, Pick
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import add_photos, teach
from tests import drawn
from tests.drawn import frame, lesson, values_of
from tests.peas import FIELDS, FONT, artwork, nicked, photo


@pytest.fixture(scope="module")
def beans(models):
    return lesson(photo(), models, **FIELDS).taught


def codes(picture, label, models):
    return {reason.code.value for reason in Inspector([label], models).inspect(picture).reasons}


def test_variable_print_is_read_and_the_labels_area_is_accounted_for(beans, models):
    found = Inspector([beans], models).inspect(photo(content="TR88120"))
    assert found.reasons == ()
    assert [line.text for line in found.reading.variable] == ["TR88120"]
    shares = found.reading.coverage
    assert shares.compared + shares.read + shares.unchecked == pytest.approx(1)
    assert shares.compared > 0.6 and shares.read > 0.05 and 0 < shares.unchecked < 0.2


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"matrix_at": (30, 255), "allergen": ""}, "misplaced"),
        ({"under_bars": "TR70482"}, "mismatch"),
        ({"under_bars": "TR7041"}, "mismatch"),
    ],
)
def test_a_barcode_has_its_place_and_its_text(beans, models, changes, code):
    assert code in codes(photo(**changes), beans, models)


@pytest.mark.parametrize(("row", "before"), [(4, "Store at "), (5, "Fibre 2")])
def test_a_lost_sign_or_point_is_seen(beans, models, row, before):
    ink, left = artwork(), 30 + round(FONT.getlength(before))
    ink[22 + 40 * row :][:36, left : left + 7] = 255
    assert codes(frame(ink), beans, models) == {"missing_print"}


def half_printed():
    ink = artwork()
    ink[95:] = 255
    return ink


@pytest.mark.parametrize("other", [drawn.label, half_printed, artwork])
def test_another_label_in_view_is_a_reject(beans, models, other):
    assert codes(frame(artwork(), other()), beans, models) == {"two_labels"}


def test_a_label_that_shows_from_under_it_is_a_reject(beans, models):
    picture = frame(artwork())
    older = np.roll(frame(drawn.label()), -70, axis=0)
    above = (older.min(axis=2) > 200) | (older.max(axis=2) < 90)
    own = cv2.morphologyEx(np.uint8(picture.min(axis=2) > 200), cv2.MORPH_CLOSE, np.ones((99, 99)))
    picture[above & (own == 0)] = older[above & (own == 0)]
    assert "two_labels" in codes(picture, beans, models)


@pytest.mark.slow
def test_a_label_beside_it_on_a_good_photo_is_allowed_and_no_third(beans, models):
    pair = frame(artwork(), drawn.label())
    allowed = add_photos(beans, {"pair": pair}, models).taught
    assert len(allowed.recipe.companions) == 1 and codes(pair, allowed, models) == set()
    assert codes(frame(artwork(), drawn.label(), drawn.label()), allowed, models) == {"two_labels"}


@pytest.mark.slow
def test_blur_switches_no_check_off(models):
    layout = make_layout(350_007)
    carton = render_carton(layout, 3, conditions=Conditions(motion_px=7, glare=True))
    found = Inspector([teach_layout(layout, models)], models).inspect(carton.frame)
    assert found.verdict == "reject" or values_of(found) == carton.fields


def test_a_blurred_value_with_no_point_does_not_pass(beans, models):
    picture = cv2.GaussianBlur(photo(net="NET WEIGHT    9 6 kg"), (0, 0), 1.7)
    assert "net" in {each.field for each in Inspector([beans], models).inspect(picture).reasons}


@pytest.mark.slow
@pytest.mark.parametrize("is_first", [False, True])
def test_a_nick_in_one_photo_is_left_out_and_named(models, is_first):
    first, more = (nicked(), [photo(), photo()]) if is_first else (photo(), [nicked(), photo()])
    result = lesson(first, models, more, **FIELDS)
    assert [zone.text for zone in result.taught.recipe.zones] == ["TR70412"]
    assert any(("first photo has a flaw" if is_first else "2 would be") in n for n in result.notes)
    assert codes(photo(), result.taught, models) == set()
    assert codes(nicked(), result.taught, models)
    assert codes(photo(net="TARE WEIGHT  9.6 kg"), result.taught, models)


def test_a_tolerance_over_the_whole_label_lets_no_other_letter_through(beans, models):
    worn = (Tolerance(box=Box(0, 0, 2000, 2000), limit=40),)
    label = replace(beans, recipe=beans.recipe.model_copy(update={"tolerances": worn}))
    assert codes(photo(title="FENBY FROZEN BEANS 600 g"), label, models) == {"changed_print"}


@pytest.mark.slow
def test_worn_photos_raise_no_limit_on_the_whole_label_or_on_fixed_words(models):
    def worn(seed):
        ink, random = artwork(), np.random.default_rng(seed)
        for x, y in random.integers((30, 25), (380, 50), (25, 2)):
            cv2.circle(ink, (int(x), int(y)), 2, 255, cv2.FILLED)
        return frame(ink)

    choices = Choices(fixed=(Pick("FENBY FROZEN BEANS 500 g"),))
    recipe = lesson(photo(), models, [*map(worn, range(3))], choices, **FIELDS).taught.recipe
    assert recipe.limits == LabelLimits()
    assert not any(each.box.meets(recipe.zones[0].box) for each in recipe.tolerances)


@pytest.mark.slow
def test_a_further_line_from_a_good_photo_may_only_say_the_same(beans, models):
    longer = add_photos(beans, {"three": photo(more="Contains wheat, salt")}, models).taught
    for more in ("", "Contains wheat, salt"):
        assert codes(photo(more=more), longer, models) == set()
    for more in ("Contains wheat, salt, PEANUTS", "Contains PEANUTS"):
        assert codes(photo(more=more), longer, models)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["A9999", None])
def test_no_photo_widens_a_format_that_was_spelled_out(models, pattern):
    requests, other = (
        [FieldRequest("batch", "M3307", None, pattern)],
        photo(batch="Batch:    73307"),
    )
    taught = teach("beans", survey(photo(), models), requests, models, {"other": other}).taught
    assert taught.recipe.fields["batch"].format.shapes == (pattern or "X9999",)
    assert codes(other, taught, models) == ({"format"} if pattern else set())
