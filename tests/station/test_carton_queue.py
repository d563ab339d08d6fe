from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.reading import Reading
from edge_app.station.carton_queue import Carton, CartonQueue, Timing, Trace
from edge_app.station.frames import SharedFrame

PASS = Inspection(reading=Reading(label_type="a"), reasons=())
FRAME = SharedFrame.of(np.zeros((2, 2), np.uint8))


def trigger(queue, number, at, cameras=(None,)):
    queue.note_trigger(at)
    carton = Carton(number, at, at + 0.5, datetime.now().astimezone(), Job(), None, Trace())
    carton.views = {name: name for name in cameras}
    queue.add(carton)
    return carton


def code(carton):
    return carton.inspection.reasons[0].code.value


@pytest.fixture
def queue():
    return CartonQueue(capacity=3, picture_window_s=0.2, cameras={None: Timing()})


@pytest.mark.parametrize("taken_at", [0.9, 1.21])
def test_a_picture_outside_the_window_is_not_used(queue, taken_at):
    carton = trigger(queue, 1, 1.0)
    queue.pictured(carton, None, FRAME, taken_at)
    assert code(carton) == "no_image"


def test_a_picture_is_void_once_the_next_carton_turns_out_to_have_been_there(queue):
    first = trigger(queue, 1, 1.0)
    queue.pictured(first, None, FRAME, 1.15)
    trigger(queue, 2, 1.1)
    first.decide(PASS)
    assert code(first) == "no_image"


def test_a_skipped_id_does_not_hide_that_another_carton_came(queue):
    first = trigger(queue, 1, 1.0)
    queue.pictured(first, None, FRAME, 1.15)
    queue.add(replace(first, id=2, stage="decided", pictured_at={}))
    trigger(queue, 3, 1.1)
    assert code(first) == "no_image"


def test_a_wired_frame_that_came_before_its_id_is_taken_back_from_the_carton_ahead():
    queue = CartonQueue(3, 0.2, {None: Timing(lead_s=0.05)})
    first = trigger(queue, 1, 1.0)
    queue.pictured(queue.owner_of(None, 1.17), None, FRAME, 1.17)
    trigger(queue, 2, 1.18)
    assert code(first) == "no_image"


def test_a_lost_frame_does_not_hand_a_carton_its_followers():
    queue = CartonQueue(3, 0.2, {None: Timing(lead_s=0.05)})
    first, second = trigger(queue, 1, 1.0), trigger(queue, 2, 1.18)
    assert queue.owner_of(None, 1.17) is second
    assert queue.owner_of(None, 1.01) is first
    assert queue.owner_of(None, 0.8) is None


def test_overflow_is_rejected_and_comes_out_in_order(queue):
    cartons = [trigger(queue, number, number) for number in range(1, 5)]
    assert code(cartons[3]) == "overload"
    assert queue.take_decided() == []
    queue.expire(99)
    assert queue.take_decided() == cartons


def test_an_answer_after_the_deadline_changes_nothing(queue):
    carton = trigger(queue, 1, 1.0)
    carton.stage = "being_read"
    queue.expire(1.5)
    carton.decide(PASS)
    assert code(carton) == "late"


def test_under_overload_a_hopeless_carton_makes_way(queue):
    cartons = [trigger(queue, 1, 1.0), trigger(queue, 2, 1.3)]
    for carton in cartons:
        queue.pictured(carton, None, FRAME, carton.triggered_at)
    assert queue.next_for_reader(1.35, usual_read_s=0.1) is cartons[0]
    assert queue.next_for_reader(1.35, usual_read_s=9) is cartons[1]
    assert code(cartons[0]) == "overload"


def test_abandoning_takes_back_a_pass(queue):
    carton = trigger(queue, 1, 1.0)
    carton.decide(PASS)
    queue.abandon("The PLC restarted")
    assert (carton.inspection.verdict, carton.is_known_to_plc) == ("reject", False)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0.01, 0.4), st.floats(0, 0.6)), min_size=1, max_size=12))
def test_a_carton_is_only_ever_read_from_a_picture_taken_while_it_was_in_view(timings):
    queue, arrivals, events = CartonQueue(99, 0.2, {None: Timing()}), [0.0], []
    for number, (pitch, camera_delay) in enumerate(timings):
        at = arrivals[-1]
        events += [(at, 0, number), (at + camera_delay, 1, number)]
        arrivals.append(at + pitch)
    arrivals[-1], cartons = float("inf"), {}
    for at, is_picture, number in sorted(events):
        if is_picture:
            queue.pictured(cartons[number], None, FRAME, at)
        else:
            cartons[number] = trigger(queue, number, at)
    for carton in queue.at("awaits_reader"):
        assert arrivals[carton.id] <= carton.pictured_at[None] <= arrivals[carton.id + 1]
    queue.expire(99)
    assert [carton.id for carton in queue.take_decided()] == list(range(len(timings)))


@settings(derandomize=True, deadline=None)
@given(
    st.tuples(*[st.floats(0, 0.9)] * 3),
    st.lists(st.tuples(st.floats(0.05, 0.5), *[st.none() | st.floats(0, 0.4)] * 3), max_size=10),
)
def test_each_camera_lends_no_picture_however_far_along_the_belt_it_is(delays, timings):
    """Each frame is late by its own time, or lost, and is bound by that time alone."""
    cameras = {name: Timing(delay) for name, delay in zip("abc", delays, strict=True)}
    queue, arrivals, events = CartonQueue(99, 0.2, cameras), [0.0], []
    for number, (pitch, *lags) in enumerate(timings):
        at = arrivals[-1]
        events.append((at, "", number))
        events += [
            (at + cameras[name].delay_s + lag, name, number)
            for name, lag in zip(cameras, lags, strict=True)
            if lag is not None
        ]
        arrivals.append(at + pitch)
    arrivals[-1] = float("inf")
    for at, camera, number in sorted(events):
        if not camera:
            trigger(queue, number, at, cameras)
        elif carton := queue.owner_of(camera, at):
            queue.pictured(carton, camera, FRAME, at)
    for carton in queue.at("awaits_reader"):
        for name, (delay, _) in cameras.items():
            seen_at = carton.pictured_at[name]
            assert arrivals[carton.id] + delay <= seen_at <= arrivals[carton.id + 1] + delay
    if all(lag is not None and 0.001 < lag < 0.04 for _, *lags in timings for lag in lags):
        assert len(queue.at("awaits_reader")) == len(timings)
