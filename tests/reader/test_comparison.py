"""The learned comparison ignores light and dirt, and sees other print."""

import cv2
import numpy as np
import pytest

from edge_app.label.limits import LabelLimits
from edge_app.reader.compare import alignment, network
from edge_app.reader.compare.planes import change_between, logarithm, planes_of
from edge_app.reader.template import Template
from tests.drawn import faults_of, frame, inspect, label, lesson, values_of

Y, X = np.mgrid[:900, :1300]


@pytest.fixture(scope="module")
def flour(models):
    return Template(lesson(frame(label()), models).taught)


def codes(photo, template, models):
    return {code for _, code in faults_of(inspect(photo, template, models))}


def lit(photo, gain=1, added=0):
    return (photo * np.atleast_3d(gain) + np.atleast_3d(added)).clip(0, 255).astype(np.uint8)


def dusty(artwork):
    for x, y in np.random.default_rng(3).integers((500, 80), (690, 400), (25, 2)).tolist():
        cv2.circle(artwork, (x, y), 1, 40, -1)
    return artwork


NUISANCES = {
    "a hard shadow": lambda a: lit(frame(a), 0.75 - 0.25 * np.tanh((380 - X + (Y - 400) / 5) / 4)),
    "streaks of glare": lambda a: lit(
        frame(a), 0.55, 110 * np.exp(-(((X - 860) / 50) ** 2)) * np.sin(X / 5 + Y / 60) ** 2
    ),
    "dust": lambda a: frame(dusty(a)),
}


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_light_and_dirt_are_no_print_and_hide_no_other_letter(nuisance, flour, models):
    shot = NUISANCES[nuisance]
    assert codes(shot(label()), flour, models) == set()
    other = label(title="HARBOUR MILLS PINE FLOUR")
    assert codes(shot(other), flour, models) & {"changed_print", "added_print"}


def test_print_that_glare_hides_is_a_reject_that_names_the_light(flour, models):
    spot = 400 * np.exp(-((((X - 400) / 70) ** 2 + ((Y - 240) / 40) ** 2) ** 2))
    assert "glare" in codes(lit(frame(label()), 0.6, spot), flour, models)


def test_values_that_drift_together_are_found_and_a_blank_one_takes_no_other_row(models):
    def overprinted(down, lines=("14 MAY", "K4072")):
        artwork = label()
        artwork[70:400] = 255
        for text, scale, y in zip(lines, (1.9, 0.8), (230, 275), strict=True):
            cv2.putText(artwork, text, (250, y + down), 0, scale, 25, 3, cv2.LINE_AA)
        return frame(artwork)

    template = Template(lesson(overprinted(0), models, batch="K4072", day="14 MAY").taught)
    for down in (-44, -24, 24, 44):
        inspection = inspect(overprinted(down), template, models)
        assert (inspection.reasons, values_of(inspection)["batch"]) == ((), "K4072")
    blank = inspect(overprinted(24, ("14 MAY", "")), template, models)
    assert ("batch", "missing_field") in faults_of(blank)


def test_text_beyond_a_paragraph_is_no_caption_that_holds_a_value_to_its_row(models):
    def overprinted(down):
        artwork = label()
        artwork[70:400] = 255
        cv2.putText(artwork, "Per pack", (20, 226), 0, 0.8, 25, 2, cv2.LINE_AA)
        cv2.circle(artwork, (250, 215), 70, 25, 3, cv2.LINE_AA)
        for text, scale, y in (("14 MAY", 1.6, 230), ("K4072", 1, 275)):
            cv2.putText(artwork, text, (420, y + down), 0, scale, 25, 3, cv2.LINE_AA)
        return frame(artwork)

    template = Template(lesson(overprinted(0), models, batch="K4072", day="14 MAY").taught)
    inspection = inspect(overprinted(44), template, models)
    assert (inspection.reasons, values_of(inspection)["batch"]) == ((), "K4072")


def test_an_overprint_that_runs_into_fixed_print_is_a_reject(models):
    def overprinted(down):
        artwork = label()
        artwork[70:400] = 255
        cv2.putText(artwork, "K4072", (60, 402 + down), 0, 1.6, 25, 3, cv2.LINE_AA)
        return frame(artwork)

    template = Template(lesson(overprinted(0), models, batch="K4072").taught)
    assert codes(overprinted(12), template, models) == set()
    assert "misplaced" in codes(overprinted(34), template, models)


@pytest.mark.parametrize(
    ("taught", "seen", "change"),
    [((-1, 0), (0, -1), "changed"), ((-1, 0), (-1, -1), "added"), ((-1, 0), (-0.8, 0), "missing")],
)
def test_only_ink_both_lost_and_gained_is_other_print(taught, seen, change):
    """Teaching frees a word that has changed, so a faint nick must not count as that."""
    assert change_between(np.array(taught), np.array(seen), is_light_print=False) == change


def pair(width=1400):
    expected = np.full((320, width), 200, np.uint8)
    for y in range(40, 300, 30):
        cv2.putText(expected, "Keep dry and cool " * 12, (5, y), 0, 0.6, 30, 1, cv2.LINE_AA)
    return expected, expected.copy()


def compared(expected, seen, engine):
    mask, strokes = np.ones_like(seen), np.flatnonzero(expected < 100)
    return network.compare(planes_of(logarithm(expected), logarithm(seen), mask, strokes), engine)


class Watched:
    def __init__(self, engine):
        self.engine, self.shapes = engine, []

    def run(self, planes):
        self.shapes.append(planes.shape[2:])
        return self.engine.run(planes)


def test_the_network_sees_only_doubtful_places_in_windows_that_a_gpu_takes(models):
    engine, (expected, seen) = Watched(models.own(network.NETWORK)), pair(1408)
    assert compared(expected, seen // 2, engine).max() == 0 and not engine.shapes
    seen[85:105] = 200
    scores = compared(expected, seen, engine)
    assert max(map(max, engine.shapes)) <= 1024 and not np.any(np.array(engine.shapes) % 16)
    assert (scores[21:27].reshape(6, 11, -1).max(axis=(0, 2)) > LabelLimits().added).all()
    assert scores[:15].max() == scores[35:].max() == 0


def test_an_answer_that_is_no_number_is_a_change():
    class Broken:
        def run(self, planes):
            return [np.full((1, 1, *np.array(planes.shape[2:]) // 4), np.nan, np.float32)]

    expected, seen = pair(320)
    seen[85:105, 100:130] = 200
    assert compared(expected, seen, Broken()).max() > 50


def test_print_that_lies_elsewhere_is_not_taken_for_blur():
    sharp = 255 - cv2.GaussianBlur(pair(320)[0], (0, 0), 0.7).astype(np.float32)
    moved, soft = np.roll(sharp, (2, 2), (0, 1)), cv2.GaussianBlur(sharp, (0, 0), 1.5)
    of_moved, of_soft = (alignment._blur(each, sharp, (1, 1)).max() for each in (moved, soft))
    assert of_moved < 1 < of_soft


@pytest.mark.parametrize("side", [30, 60, 110, 170])
@pytest.mark.parametrize("grey", [0, 60])
def test_a_wide_blot_is_no_shadow(side, grey, flour, models):
    blotted = cv2.rectangle(label(), (540, 200), (540 + side, 200 + side), grey, -1)
    assert "added_print" in codes(frame(blotted), flour, models)
