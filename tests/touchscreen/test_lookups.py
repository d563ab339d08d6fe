"""The line view's figures, search and the report."""

import asyncio
from datetime import timedelta

import pytest

from edge_app.label.reasons import Code
from edge_app.label.recipe import Limits
from edge_app.records.counts import Tally
from edge_app.touchscreen.feed import Feed
from edge_app.touchscreen.live import Follower
from edge_app.touchscreen.trends import Trends
from tests.records.cartons import NOON, add_many, carton

SHIFT = {"since": NOON.isoformat(), "before": (NOON + timedelta(hours=8)).isoformat()}


def a_mixed_job(office, job):
    return add_many(
        office.records,
        [
            carton(32766, {"batch": "B1", "box_number": "7"}, job_id=job.id),
            carton(32767, {"batch": "B1"}, Code.MISMATCH, job_id=job.id),
            carton(1, {"batch": "B2"}, Code.FADED, job_id=job.id, serial=900),
            carton(2, code=Code.LATE, job_id=job.id),
            carton(3, code=Code.NO_LABEL, job_id=job.id, is_test=True),
        ],
    )


def test_following_and_counting_afresh_agree(office):
    job, follower = office.start_job(), Follower(office.setup, office.reader)
    assert follower.look().counts == Tally()
    a_mixed_job(office, job)
    for live in (follower.look(), Follower(office.setup, office.reader).look()):
        assert live.counts == Tally(passed=1, wrong=1, unreadable=1, not_inspected=1, test=1)
        assert [each.carton_id for each in live.rejects] == [2, 1, 32767]
        assert (live.carton.carton_id, live.reject_rate.points[-1]) == (3, 75)
    office.start_job()
    assert follower.look().counts == Tally()


def test_a_browser_that_stops_reading_holds_up_no_other(office):
    follower = Follower(office.setup, office.reader)

    async def scenario():
        feed = Feed(follower.look)
        dead, alive = (feed.events(lambda: True) for _ in range(2))
        await anext(dead)
        office.records.add(carton(4242))
        return [await anext(alive) for _ in range(3)][-1], await anext(dead)

    assert all('"carton_id":4242' in event for event in asyncio.run(scenario()))


@pytest.mark.parametrize(
    ("query", "carton_ids"),
    [
        ({"batch": "b1"}, [32767, 32766]),
        ({"batch": "B1", "serial": "7"}, [32766]),
        ({"serial": "900"}, [1]),
        ({"verdict": "reject", "is_test": False}, [2, 1, 32767]),
        ({"reason": "faded"}, [1]),
        ({"before": NOON.isoformat()}, []),
        ({**SHIFT, "limit": 2, "up_to_id": 3}, [1, 32767]),
        ({"batch": "%' OR '1'='1"}, []),
    ],
)
def test_search(office, query, carton_ids):
    a_mixed_job(office, office.start_job())
    found = office.browser().get("/api/cartons", params=query).json()
    assert [each["carton_id"] for each in found["cartons"]] == carton_ids


def test_wrong_queries_are_refused_in_words(office):
    for path in (
        "/api/cartons?since=0001-01-01T00:00",
        f"/api/cartons?up_to_id={2**70}",
        f"/api/cartons/{2**70}",
        "/api/cartons/5/picture",
        "/api/recipes/%2E%2E/picture",
        "/api/report?since=2026-01-01T00:00&before=2027-01-01T00:00",
    ):
        reply = office.browser().get(path)
        assert reply.is_client_error and isinstance(reply.json()["detail"], str), path


def test_the_report_reconciles_and_notices_a_missing_record(office):
    records = a_mixed_job(office, office.start_job())
    office.records.add_outcome(records[1].id, "reject_confirmed")
    report = office.browser().get("/api/report", params=SHIFT).json()
    assert (report["triggers"], report["reconciles"]) == (5, True)
    assert report["reasons"] == {"mismatch": 1, "faded": 1, "late": 1}
    assert report["reject_outcomes"] == {"unknown": 2, "reject_confirmed": 1}
    assert [each["counts"] for each in report["jobs"]] == [report["counts"]]
    office.records.add(carton(6))
    report = office.browser().get("/api/report", params=SHIFT).json()
    assert (report["triggers"], report["reconciles"]) == (8, False)


def new_trends():
    return Trends(lambda name, version: {"batch": Limits(contrast=0.3)}, reject_limit_percent=2)


def test_fading_print_is_warned_of_well_before_it_rejects():
    trends, warned_at = new_trends(), []
    for step in range(250):
        contrast = 0.8 - 0.002 * step
        trends.add(carton(1, contrast=contrast).inspection)
        warned_at += [contrast] if trends.print_quality().warning else []
    assert 0.5 < warned_at[0] < 0.65


def test_one_faint_label_or_early_reject_is_no_trend():
    trends = new_trends()
    for step in range(40):
        odd = step % 20 == 5
        trends.add(carton(1, code=odd and Code.FADED, contrast=0.2 if odd else 0.8).inspection)
        assert not (trends.print_quality().warning or trends.reject_rate().warning)
    trends.add(carton(1, code=Code.FADED).inspection)
    assert trends.reject_rate().warning
