import math

import cv2
import numpy as np
import pytest

from edge_app.cameras.follower import CartonFollower
from edge_app.settings.camera_config import MotionConfig
from tests.cameras.belts import belt_video, whole_labels


def follow(frames, **config):
    follower = CartonFollower(MotionConfig(**config))
    return [best for frame in frames for best in follower.see(frame)] + follower.finish()


def assert_each_once(sightings, cartons):
    assert len(sightings) == cartons
    assert all(number in whole_labels(best.image) for number, best in enumerate(sightings))


@pytest.mark.parametrize(
    ("step", "length", "gap"), [(15, 130, 260), (15, 130, 40), (60, 130, 120), (20, 400, 100)]
)
def test_each_carton_is_taken_once_with_its_label_in_view(step, length, gap):
    travel = range(0, 3 * (length + gap) + 400, step)
    assert_each_once(follow(belt_video(travel, 3, length, gap)), 3)


def test_the_sharpest_frame_counts_only_if_the_carton_is_whole_in_it():
    travel = range(0, 500, 20)
    (best,) = follow(belt_video(travel, sharp_at={120, 200, 340}))
    assert travel[best.index] == 200


def test_the_frame_is_given_before_the_carton_has_left():
    follower, travel = CartonFollower(MotionConfig()), range(0, 500, 10)
    (given_at,) = (
        d for d, frame in zip(travel, belt_video(travel), strict=True) if follower.see(frame)
    )
    assert 320 < given_at < 400


@pytest.mark.parametrize("stop", [60, 220, 400])
def test_a_belt_that_stops_and_jogs_gives_each_carton_once(stop):
    travel = [*range(0, stop, 20), *[stop] * 80, stop - 10, stop - 20, *range(stop, 900, 20)]
    assert_each_once(follow(belt_video(travel, 2)), 2)


def test_cleats_that_start_to_move_again_are_no_carton():
    travel = [*range(0, 28, 7), *[28] * 41, *range(35, 140, 7)]
    assert follow(belt_video(travel, 0, light=lambda index: 1 + 0.25 * math.sin(2.1 * index))) == []


@pytest.mark.parametrize(
    "light",
    [
        lambda index: 1 + 0.3 * math.sin(2.1 * index),
        lambda index: 1 if index < 14 else 0.6,
        lambda index: 1 - index / 150,
    ],
    ids=["flicker", "a lamp fails", "dusk"],
)
def test_changing_light_neither_makes_nor_hides_a_carton(light):
    travel = range(0, 900, 15)
    assert follow(belt_video(travel, 0, light=light)) == []
    assert [best.edges_touched for best in follow(belt_video(travel, 2, light=light))] == [0, 0]


@pytest.mark.parametrize(("end", "edges_touched"), [(90, 1), (240, 0), (420, 0)])
def test_a_video_that_ends_in_mid_carton_gives_that_carton_once(end, edges_touched):
    assert [best.edges_touched for best in follow(belt_video(range(0, end, 15)))] == [edges_touched]


def test_a_carton_in_the_first_frame_does_not_haunt_the_belt():
    sightings = follow(belt_video(range(160, 1400, 15), 3))
    assert len(sightings) == 3
    assert [whole_labels(best.image) for best in sightings[1:]] == [[1], [2]]


@pytest.mark.parametrize(
    ("view", "travel"),
    [
        (lambda frame: cv2.flip(frame, 1), "horizontal"),
        (lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), "horizontal"),
        (lambda frame: np.ascontiguousarray(frame.swapaxes(0, 1)), "vertical"),
    ],
    ids=["leftwards", "grey", "downwards"],
)
def test_other_ways_to_mount_the_camera(view, travel):
    frames = map(view, belt_video(range(0, 900, 20), 3, gap=60))
    assert [best.edges_touched for best in follow(frames, travel=travel)] == [0, 0, 0]


@pytest.mark.parametrize(("empty_frames", "cartons"), [(1, 1), (2, 2)])
def test_a_carton_that_is_put_down_and_lifted_off_counts_too(empty_frames, cartons):
    assert len(follow(belt_video([0, 210, 210, *[0] * empty_frames, 210, 0]))) == cartons
