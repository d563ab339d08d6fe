"""What the line does about the first carton of a job, and about a job that is wrong."""

import numpy as np
import pytest

from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.label.recipe import TaughtLabel
from edge_app.plc.registers import Verdict
from edge_app.records.reader import Reader
from edge_app.settings.recipes import save_recipe
from edge_app.station.commands import StartJob
from edge_app.station.quality.commands import (
    ApproveFirstCarton,
    RefuseFirstCarton,
    SignLineClearance,
    StartChallenge,
)
from tests.judge.labels import code, reading_of, recipe_of
from tests.station.bench import Bench


@pytest.fixture
def bench(tmp_path, monkeypatch):
    label = TaughtLabel(recipe_of({"batch": code("A9")}), np.zeros((40, 120), np.uint8))
    save_recipe(tmp_path, label, None)
    bench = Bench(tmp_path, monkeypatch)
    bench.start()
    yield bench
    bench.kill()


def start_job(bench, origin):
    bench.send(StartJob(who="Li", job=Job(recipe="case", expected={"batch": "B1"}), origin=origin))
    bench.wait(0.5)
    bench.send(SignLineClearance(who="Li", job_id=bench.status().job_id))
    bench.wait(0.5)


def send(bench, batch, count=1, apart_s=0.0):
    bench.in_view, cartons = reading_of({"batch": batch}), []
    for _ in range(count):
        cartons.append(bench.plc.trigger(bench.now))
        bench.wait(apart_s)
    bench.wait(1)
    return [carton.verdict == Verdict.PASS for carton in cartons]


@pytest.mark.parametrize("apart_s", [0.05, 0.1, 0.15])
def test_no_second_carton_leaves_before_the_first_is_approved(bench, apart_s):
    start_job(bench, "screen")
    assert send(bench, "B1", 3, apart_s) == [True, False, False]
    bench.send(ApproveFirstCarton(who="Li", job_id=bench.status().job_id, record_id=1))
    bench.wait(0.2)
    assert send(bench, "B1", 2, 0.2) == [True, True]


@pytest.mark.parametrize(
    ("batches", "cause"),
    [("B2 B2 B2 B2 B2", "differs_from_job"), ("B2 B2 B3 B2 B2", "rejects_in_a_row")],
)
def test_rejects_that_differ_alike_point_at_the_job(bench, batches, cause):
    start_job(bench, "command_line")
    for batch in batches.split():
        send(bench, batch)
    stop = bench.status().stop
    assert stop.cause == cause
    assert ("reads B2; the job expects B1" in stop.message) == (cause == "differs_from_job")


def test_no_challenge_test_starts_without_a_job_and_a_cleared_line(bench):
    test = StartChallenge(who="Li", plan=["good", "no_label"])
    bench.wait(0.5)
    with pytest.raises(UserError, match="No job"):
        bench.send(test)
    bench.send(StartJob(who="Li", job=Job(recipe="case")))
    with pytest.raises(UserError, match="line clearance"):
        bench.send(test)
    assert send(bench, "B1") == [False]
    bench.send(SignLineClearance(who="Li", job_id=bench.status().job_id))
    bench.send(test)
    bench.wait(0.2)
    assert send(bench, "B1") == [True]


def test_a_refused_first_carton_is_a_wrong_pass_and_ends_the_job(bench, tmp_path):
    start_job(bench, "screen")
    assert send(bench, "B1") == [True]
    bench.send(RefuseFirstCarton(who="Li", job_id=bench.status().job_id, record_id=1, why="Old"))
    assert send(bench, "B1") == [False] and bench.status().hold.code == "no_job"
    with Reader(tmp_path) as reader:
        review = reader.detail(1).review
    assert (review.who, review.decision, review.why) == ("Li", "wrong_pass", "Old")
