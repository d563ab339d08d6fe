"""Bent labels, through the real models and the whole of `read`."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from edge_app.inspector import Inspector
from edge_app.label.base import Box
from edge_app.label.job import Job
from edge_app.label.reasons import Code
from edge_app.reader.geometry import (
    Pyramid,
    box_to_quad,
    crop,
    project,
    scaling,
    shifting,
    side_lengths,
)
from edge_app.reader.images import to_grey
from edge_app.reader.locate import search
from edge_app.reader.register import unwarp
from edge_app.reader.register.bend import cell_centres
from edge_app.reader.register.docunet import NETWORK, guess_bend
from edge_app.reader.register.flat import Registration, register
from edge_app.reader.register.layout import find_layout
from edge_app.reader.register.pieces import STEPS, Matches, match_pieces
from edge_app.reader.register.smooth import SmoothBend, fit_bend
from edge_app.reader.register.unwarp import unbent
from edge_app.reader.template import Template
from edge_app.simulator.labels import Defect, defects_for, make_layout, render_carton, teach_layout
from edge_app.simulator.labels.bending import Bending, Shape

LAYOUT = make_layout(502)
DRUM = Bending(Shape.DRUM, 0.8)


@pytest.fixture(scope="module")
def taught(models):
    return teach_layout(LAYOUT, models)


@pytest.fixture(scope="module")
def template(taught):
    return Template(taught)


def seen(carton, template):
    return Pyramid(to_grey(carton.frame)), box_to_quad(template.extent, carton.corners)


def layout_of(picture, template):
    return find_layout(Registration(template, Pyramid(picture), np.eye(3), 0))


def moves_at(places, picture, template):
    """By the bend of a picture that lies as the reference does, in the reference's pixels."""
    layout = layout_of(picture, template)
    on_canvas = project(np.linalg.inv(layout.golden.to_label), places)
    return fit_bend(match_pieces(layout)).at(on_canvas) / layout.golden.zoom


def row_of_pieces(offsets):
    """Matches of one line's pieces, each of which is plainly found so far to the right."""
    count = len(offsets)
    across = np.exp(-(((STEPS - np.array(offsets)[:, None]) / 4) ** 2))
    places = np.stack([28.0 * np.arange(count), np.zeros(count)], axis=1)
    none, scores = np.zeros(count, bool), np.exp(-((STEPS / 4) ** 2))[:, None] * across[:, None]
    return Matches(places, none, none, none, none, none, scores)


def test_a_warp_samples_what_the_same_perspective_would():
    image = np.add.outer(np.arange(120), np.arange(130)).astype(np.uint8)
    matrix, box = shifting(7.3, 4.6) @ scaling(0.9), Box(3, 5, 80, 66)
    warped = Pyramid(image, lambda points: project(matrix, points).reshape(points.shape))
    for zoom in (0.4, 1, 2.3):
        expected = Pyramid(image).sample(matrix, box, zoom).astype(int)
        assert np.abs(warped.sample(np.eye(3), box, zoom) - expected).max() <= 1


def test_print_that_bends_out_of_the_picture_is_not_shown():
    frame = Pyramid(np.zeros((100, 100), np.uint8))
    assert frame.shows([(95, 50)])
    assert not frame.through(lambda points: points + 10).shows([(95, 50)])


def test_the_map_is_too_smooth_to_close_a_gap():
    """Even if print on both sides of a missing character, 8 px wide, pulled it shut."""
    offsets = fit_bend(row_of_pieces([0] * 8 + [-8] * 8)).at(np.array([[206.0, 0], [214, 0]]))
    assert 0 < offsets[0, 0] - offsets[1, 0] < 0.35 * 8


def test_a_piece_that_matches_another_word_does_not_pull_the_map():
    matches = row_of_pieces([4] * 5 + [-22] + [4] * 5)
    assert np.abs(fit_bend(matches).at(matches.places) - (4, 0)).max() < 1


def test_a_drum_is_read_only_with_unwarping_and_its_corners_are_the_frames(
    template, models, monkeypatch
):
    carton = render_carton(LAYOUT, 1, bending=DRUM)
    inspection = Inspector([template], models).inspect(carton.frame)
    assert inspection.reasons == ()
    for name, field in inspection.reading.fields.items():
        assert field.value == carton.fields[name]
        assert np.abs(np.subtract(field.corners, carton.regions[name])).max() < 7
    monkeypatch.setattr(search, "unbent", lambda layout: layout)
    assert Inspector([template], models).inspect(carton.frame).verdict == "reject"


def test_a_flat_label_is_left_alone(template):
    frame, guess = seen(render_carton(LAYOUT, 5), template)
    flat = find_layout(register(frame, template, guess))
    assert unbent(flat) is flat


def test_matrices_are_solved_on_one_thread(models):
    """With more, unbending takes seconds whenever another core is busy."""
    assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} == {1}


def test_the_network_alone_finds_the_stock_from_a_rough_outline(template, models):
    carton = render_carton(LAYOUT, 5)
    frame, _ = seen(carton, template)
    astray = np.add(carton.corners, [(24, -10), (22, 18), (-13, 21), (-20, -14)])
    guess = box_to_quad(template.extent, astray)
    bend = guess_bend(frame, guess, template.extent, models.own(NETWORK))
    found = bend(project(bend.to_frame, template.extent.corners))
    before, after = (np.linalg.norm(each - carton.corners, axis=1) for each in (astray, found))
    assert after.mean() < 0.5 * before.mean()


def test_a_value_is_not_drawn_toward_the_taught_one(taught, template):
    """The label is its own reference, but for one value that is printed a little to the right."""
    box = template.recipe.fields["batch"].box.grown(2, 2)
    picture = to_grey(taught.reference).copy()
    crop(picture, box)[:] = np.roll(crop(picture, box), round(0.2 * box.height), axis=1)
    assert (
        np.abs(moves_at(cell_centres(box, 1, 9), picture, template)[:, 0]).max() < 0.03 * box.height
    )


def test_a_clipped_value_is_not_stretched_to_its_old_height(taught, template):
    box, picture = template.recipe.fields["batch"].box, to_grey(taught.reference).copy()
    crop(picture, box.grown(2, 2)._replace(bottom=box.top + box.height / 4))[:] = np.median(picture)
    assert (
        side_lengths(box.corners + moves_at(box.corners, picture, template))[1] > 0.97 * box.height
    )


def test_a_map_that_paper_could_not_follow_is_refused(taught, template, monkeypatch):
    flat = layout_of(np.roll(to_grey(taught.reference), 12, axis=1), template)
    assert unbent(flat) is not flat
    places = np.array([[200.0, 100], [200, 130]])
    torn = SmoothBend(places, np.array([[0, 5.0], [0, -5]]), found=1)
    monkeypatch.setattr(unwarp, "fit_bend", lambda _: torn)
    monkeypatch.setattr(unwarp, "find_layout", lambda _: pytest.fail("It was unbent"))
    assert unbent(flat) is flat


@pytest.mark.parametrize("seed", [501, 510, 518])
def test_another_label_is_not_bent_into_fitting(seed, template, models):
    frame, guess = seen(render_carton(make_layout(seed), 1, bending=DRUM), template)
    assert unbent(find_layout(Registration(template, frame, guess, 0))).fit < search.SAME_LABEL


def test_two_bent_labels_are_two_labels(template, models):
    frame = np.hstack([render_carton(LAYOUT, seed, bending=DRUM).frame for seed in (1, 3)])
    assert Code.TWO_LABELS in {
        reason.code for reason in Inspector([template], models).inspect(frame).reasons
    }


@pytest.mark.slow
@pytest.mark.parametrize("shape", Shape)
def test_bending_hides_no_defect(shape, template, models):
    def verdict(seed, defect):
        carton = render_carton(LAYOUT, seed, defect, bending=Bending(shape, 0.5))
        return (
            Inspector([template], models)
            .inspect(carton.frame, Job(expected=carton.expected))
            .verdict
        )

    # Some sound bent cartons are rejected, and a defect on one of those would prove nothing.
    seed = next(seed for seed in (2, 3, 4) if verdict(seed, None) == "pass")
    defects = [defect for defect in defects_for(LAYOUT) if defect is not Defect.TWO_LABELS]
    assert [defect for defect in defects if verdict(seed, defect) == "pass"] == []
