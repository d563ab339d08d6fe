"""Everything on a label that is no field must be as it was taught."""

import cv2
import numpy as np
import pytest

from edge_app.errors import Refusal
from edge_app.label.base import Box
from edge_app.label.limits import PlacementLimits
from edge_app.label.recipe import TaughtLabel
from edge_app.reader.annotate import annotate
from edge_app.reader.template import Template
from edge_app.teaching.request import Choices, Pick
from edge_app.teaching.teach import add_photos
from tests.drawn import BOARD, VALUES, faults_of, frame, inspect, label, lesson, values_of

UNITS = {"net_weight": "208.5 kg", "gross_weight": "500g", "pieces": "312 OF 900"}


def printed(**changes):
    return label(**UNITS | changes)


@pytest.fixture(scope="module")
def flour(models):
    fields = {"batch": "K4072-118", "net": "208.5", "size": "{500}g", "box": "312"}
    choices = Choices(varies=(Pick("14-MAY-26"),))
    return Template(lesson(frame(printed()), models, choices=choices, **fields).taught)


def codes(photo, template, models):
    return {code for _, code in faults_of(inspect(photo, template, models))}


def drawn_on(draw):
    artwork = printed()
    draw(artwork)
    return artwork


def test_fixed_print_follows_values_that_grow_and_shrink(flour, models):
    artwork = printed(net_weight="98.5 kg", gross_weight="1250g", pieces="47 OF 900")
    inspection = inspect(frame(artwork), flour, models)
    assert inspection.reasons == ()
    assert values_of(inspection) == {
        "batch": "K4072-118",
        "net": "98.5",
        "size": "1250",
        "box": "47",
    }


@pytest.mark.parametrize(
    "changes",
    [
        {"title": "HARBOUR MILLS PEANUT FLOUR"},
        {"title": "HARBOUR MILLS PINE FLOUR"},
        {"net_weight": "208.5 lb"},
        {"net_weight": "208.5"},
        {"gross_weight": "5009"},
        {"pieces": "312 OF 800"},
        {"pieces": " OF 900"},
        {"packed": ""},
    ],
    ids=lambda changes: next(iter(changes.values())) or "no variable print",
)
def test_clean_print_that_says_something_else_is_rejected(flour, models, changes):
    assert inspect(frame(printed(**changes)), flour, models).verdict == "reject"


@pytest.mark.parametrize(
    ("draw", "code"),
    [
        (lambda a: cv2.putText(a, "NUTS", (560, 400), 0, 1, 25, 2), "added_print"),
        (lambda a: cv2.line(a, (640, 70), (640, 470), 25, 3), "added_print"),
        (lambda a: cv2.line(a, (63, 0), (63, 480), 255, 5), "missing_print"),
        (lambda a: cv2.circle(a, (380, 274), 13, 25, cv2.FILLED), "added_print"),
    ],
    ids=["words", "streak", "dead line", "blot on variable print"],
)
def test_marks_are_found(flour, models, draw, code):
    assert code in codes(frame(drawn_on(draw)), flour, models)


def test_a_torn_corner_with_no_print_on_it_breaks_the_outline(flour, models):
    photo = cv2.fillPoly(frame(printed()), [np.array([(980, 560), (980, 740), (780, 740)])], BOARD)
    assert "broken_outline" in codes(photo, flour, models)


def test_pale_green_stock_is_a_wrong_colour_and_as_warm_a_light_is_not(flour, models):
    assert codes(frame(printed(), stock=(186, 238, 186)), flour, models) == {"wrong_colour"}
    assert codes(frame(printed(), stock=(186, 212, 238)), flour, models) == set()


def test_other_stock_is_a_wrong_colour_but_a_grey_camera_cannot_say(flour, models):
    pink = frame(printed(), stock=(190, 170, 245))
    assert codes(pink, flour, models) == {"wrong_colour"}
    assert codes(cv2.cvtColor(frame(printed()), cv2.COLOR_BGR2GRAY), flour, models) == set()


def test_blur_and_shade_are_the_cameras_doing(flour, models):
    photo = cv2.blur(frame(printed(packed="29-JUN-27")), (7, 1))
    shaded = photo * np.interp(np.arange(photo.shape[1]), (500, 540), (1, 0.6))[:, None]
    assert codes(shaded.astype(np.uint8), flour, models) == set()
    assert "blurred" in codes(cv2.blur(photo, (17, 1)), flour, models)


def test_a_finding_has_its_place_its_score_and_a_picture(flour, models):
    photo = frame(printed(title="HARBOUR MILLS PINE FLOUR"))
    inspection = inspect(photo, flour, models)
    [reason] = inspection.reasons
    assert reason.score > reason.limit
    assert Box(520, 220, 600, 280).contains(np.mean(reason.corners, axis=0))
    assert len(annotate(photo, inspection, flour.taught.reference)) > len(
        annotate(photo, inspection)
    )


def test_the_angle_is_always_measured_and_limited_on_request(flour, models):
    assert inspect(frame(printed()), flour, models).reading.in_picture.angle_deg == pytest.approx(
        2.7, abs=0.5
    )
    for most, expected in ((5, set()), (1, {"misplaced"})):
        recipe = flour.recipe.model_copy(update={"placement": PlacementLimits(max_skew_deg=most)})
        limited = Template(TaughtLabel(recipe, flour.taught.reference))
        assert codes(frame(printed()), limited, models) == expected


def test_a_good_photo_shows_what_varies_and_nothing_else_is_let_go(flour, models):
    photos = {"rye": frame(printed(title="HARBOUR MILLS FINE BRAN"))}
    widened = Template(add_photos(flour.taught, photos, models).taught)
    assert [zone.text for zone in widened.recipe.zones] == ["14-MAY-26", "FLOUR"]
    assert codes(frame(printed(title="HARBOUR MILLS FINE MEAL")), widened, models) == set()
    assert codes(frame(printed(title="HARBOUR HILLS FINE FLOUR")), widened, models)


@pytest.mark.slow
def test_a_good_photo_shows_an_optional_line_that_closes_up(models):
    def closed(**values):
        artwork = label(**values)
        artwork[192:420], artwork[366:420] = artwork[246:474].copy()[:228], artwork[420:474].copy()
        artwork[420:] = 255
        return frame(artwork)

    result = lesson(frame(label()), models, more=[closed()], batch="K4072-118", pieces="6")
    assert any(zone.optional and zone.closes_up_px for zone in result.taught.recipe.zones)
    for photo in (closed(pieces="8"), frame(label(pieces="8"))):
        assert codes(photo, Template(result.taught), models) == set()


@pytest.mark.slow
def test_a_photo_that_differs_from_its_barcode_is_refused_unless_unlinked(models):
    symbol = "[01]09506000134352[10]K4072-118"
    good, bad = frame(label(symbol)), frame(label(symbol, batch="K4072-113"))
    with pytest.raises(Refusal, match="--unlink batch"):
        lesson(bad, models, batch="K4072-113")
    with pytest.raises(Refusal, match=r"^2 differs.*--unlink batch"):
        lesson(good, models, more=[bad], **VALUES)
    unlinked = lesson(good, models, [bad], Choices(unlinked=("batch",)), **VALUES)
    assert unlinked.taught.recipe.fields["batch"].link is None


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["dark stock", "fills the picture", "turned field", "two lines"])
def test_other_kinds_of_label_are_taught_and_checked(kind, models):
    def photo(batch="K4072-118", **changes):
        artwork = label(batch=batch, **changes)
        if kind == "turned field":
            artwork[100:320, 640:690], artwork[85:135, 310:530] = (
                np.rot90(artwork[85:135, 310:530]),
                255,
            )
        if kind == "dark stock":
            return 255 - frame(artwork)
        return (
            cv2.GaussianBlur(artwork, (0, 0), 0.7)
            if kind == "fills the picture"
            else frame(artwork)
        )

    lines = kind == "two lines"
    taught = lesson(photo(), models, batch="K4072-118" + "\n208.5" * lines).taught
    inspection = inspect(photo("B5183-240"), Template(taught), models)
    assert (inspection.reasons, values_of(inspection)) == (
        (),
        {"batch": "B5183-240" + " 208.5" * lines},
    )
    assert codes(photo(title="HARBOUR MILLS RYE FLOUR"), Template(taught), models)


@pytest.mark.slow
def test_a_good_photo_with_a_sticker_on_it_does_not_widen_the_recipe_to_pass_stickers(
    flour, models
):
    stuck = frame(drawn_on(lambda artwork: cv2.rectangle(artwork, (520, 300), (580, 350), 0, -1)))
    result = add_photos(flour.taught, {"stuck.jpg": stuck}, models)
    assert any(note.startswith("stuck.jpg would be rejected") for note in result.notes)
    assert "added_print" in codes(stuck, Template(result.taught), models)
