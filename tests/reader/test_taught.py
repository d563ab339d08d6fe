"""A value's characters against their taught pictures."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_app.inspector import Inspector
from edge_app.reader import code_only
from edge_app.reader.taught import held_to_taught
from edge_app.reader.template import Template
from edge_app.simulator.labels import make_layout, render_carton, teach_layout
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.teach import teach_code


def capsule(dose="500", light=1.0):
    photo = np.full((300, 520), 70, np.uint8)
    for index, digit in enumerate(dose):
        cv2.putText(photo, digit, (150 + 76 * index, 190), 2, 3, 210, 9, cv2.LINE_AA)
    return cv2.convertScaleAbs(cv2.GaussianBlur(photo, (0, 0), 1), alpha=light)


def scratched(photo):
    for x in range(226, 268, 13):
        cv2.line(photo, (x, 105), (x + 14, 170), 80, 4, cv2.LINE_AA)
    return photo


@pytest.fixture(scope="module")
def damage_of(models):
    taught = teach_code("dose", {"photo": capsule()}, [FieldRequest("dose", "500")], models).taught

    def damage(photo):
        """Of a value that the damage network has only a slight doubt of."""

        def doubted(field, *rest):
            return held_to_taught(replace(field, damage=replace(field.damage, logit=-6)), *rest)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(code_only, "held_to_taught", doubted)
            return code_only.read_code(photo, Template(taught), models)["dose"].damage

    return damage


@pytest.mark.parametrize("photo", [capsule(light=0.6), capsule("550"), capsule("470")])
def test_sound_characters_taught_or_not_gain_no_damage(photo, damage_of):
    assert 0 < damage_of(photo) < 0.01


def test_a_picture_with_a_piece_of_its_neighbour_is_not_held_against_a_value(models):
    layout = make_layout(390_156)
    inspector = Inspector([teach_layout(layout, models)], models)
    assert inspector.inspect(render_carton(layout, 4).frame).reasons == ()


@pytest.mark.xfail(
    cv2.__version__ < "5",
    reason="in OpenCV 4's thinner font, the comparison scores these scratches too low",
    strict=True,
    raises=AssertionError,
)
def test_a_scratched_character_is_unlike_its_picture(damage_of):
    assert damage_of(scratched(capsule())) > 0.5
