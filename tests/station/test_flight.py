from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.reading import Reading
from edge_app.station.flight import Carton, Flight, Trace
from edge_app.station.frames import SharedFrame

PASS = Inspection(reading=Reading(label_type="a"), reasons=())
FRAME = SharedFrame.of(np.zeros((2, 2), np.uint8))


def trigger(flight, number, at):
    flight.note_trigger(at)
    carton = Carton(number, at, at + 0.5, datetime.now().astimezone(), Job(), None, Trace())
    flight.add(carton)
    return carton


def code(carton):
    return carton.inspection.reasons[0].code.value


@pytest.fixture
def flight():
    return Flight(capacity=3, picture_window_s=0.2)


@pytest.mark.parametrize("taken_at", [0.9, 1.21])
def test_a_picture_outside_the_window_is_not_used(flight, taken_at):
    carton = trigger(flight, 1, 1.0)
    flight.pictured(carton, FRAME, taken_at)
    assert code(carton) == "no_image"


def test_a_picture_is_void_once_the_next_carton_turns_out_to_have_been_there(flight):
    first = trigger(flight, 1, 1.0)
    flight.pictured(first, FRAME, 1.15)
    trigger(flight, 2, 1.1)
    first.decide(PASS)
    assert code(first) == "no_image"


def test_a_skipped_id_does_not_hide_that_another_carton_came(flight):
    first = trigger(flight, 1, 1.0)
    flight.pictured(first, FRAME, 1.15)
    flight.add(replace(first, id=2, stage="decided", pictured_at=0))
    trigger(flight, 3, 1.1)
    assert code(first) == "no_image"


def test_a_wired_frame_that_came_before_its_id_is_taken_back_from_the_carton_ahead():
    flight = Flight(3, 0.2, is_wired=True)
    first = trigger(flight, 1, 1.0)
    flight.pictured(flight.owner_of(1.17), FRAME, 1.17)
    trigger(flight, 2, 1.18)
    assert code(first) == "no_image"


def test_a_lost_frame_does_not_hand_a_carton_its_followers():
    flight = Flight(3, 0.2, is_wired=True)
    first, second = trigger(flight, 1, 1.0), trigger(flight, 2, 1.18)
    assert flight.owner_of(1.17) is second
    assert flight.owner_of(1.01) is first
    assert flight.owner_of(0.8) is None


def test_overflow_is_rejected_and_comes_out_in_order(flight):
    cartons = [trigger(flight, number, number) for number in range(1, 5)]
    assert code(cartons[3]) == "overload"
    assert flight.take_decided() == []
    flight.expire(99)
    assert flight.take_decided() == cartons


def test_an_answer_after_the_deadline_changes_nothing(flight):
    carton = trigger(flight, 1, 1.0)
    carton.stage = "being_read"
    flight.expire(1.5)
    carton.decide(PASS)
    assert code(carton) == "late"


def test_under_overload_a_hopeless_carton_makes_way(flight):
    cartons = [trigger(flight, 1, 1.0), trigger(flight, 2, 1.3)]
    for carton in cartons:
        flight.pictured(carton, FRAME, carton.triggered_at)
    assert flight.next_for_reader(1.35, usual_read_s=0.1) is cartons[0]
    assert flight.next_for_reader(1.35, usual_read_s=9) is cartons[1]
    assert code(cartons[0]) == "overload"


def test_abandoning_takes_back_a_pass(flight):
    carton = trigger(flight, 1, 1.0)
    carton.decide(PASS)
    flight.abandon("The PLC restarted")
    assert (carton.inspection.verdict, carton.is_known_to_plc) == ("reject", False)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0.01, 0.4), st.floats(0, 0.6)), min_size=1, max_size=12))
def test_a_carton_is_only_ever_read_from_a_picture_taken_while_it_was_in_view(timings):
    flight, arrivals, events = Flight(99, 0.2), [0.0], []
    for number, (pitch, camera_delay) in enumerate(timings):
        at = arrivals[-1]
        events += [(at, 0, number), (at + camera_delay, 1, number)]
        arrivals.append(at + pitch)
    arrivals[-1], cartons = float("inf"), {}
    for at, is_picture, number in sorted(events):
        if is_picture:
            flight.pictured(cartons[number], FRAME, at)
        else:
            cartons[number] = trigger(flight, number, at)
    for carton in flight.at("awaits_reader"):
        assert arrivals[carton.id] <= carton.pictured_at <= arrivals[carton.id + 1]
    flight.expire(99)
    assert [carton.id for carton in flight.take_decided()] == list(range(len(timings)))
