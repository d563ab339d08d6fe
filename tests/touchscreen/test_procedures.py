"""Sign-offs, reviews and the challenge test, through the API."""

from datetime import datetime

import pytest

from edge_app.label.reasons import Code
from tests.records.cartons import add_many, carton, latest_audit
from tests.station.rig import wait_until


def hold(office):
    held = office.procedures().sign_off
    return held and held.code


def test_a_job_waits_for_both_signatures(office):
    job, post = office.start_job(), office.browser("operator").post
    assert hold(office) == "line_clearance"
    assert post("/api/job/line-clearance", json={"job_id": job.id + 1}).status_code == 409
    post("/api/job/line-clearance", json={"job_id": job.id})
    reject = office.records.add(carton(1, code=Code.FADED, job_id=job.id))
    office.records.add(carton(2, is_test=True, job_id=job.id))
    assert hold(office) is None
    first = office.records.add(carton(3, job_id=job.id))
    assert hold(office) == "first_carton"
    for record, status in ((reject, 409), (first, 200), (first, 409)):
        approval = {"job_id": job.id, "record_id": record.id}
        assert post("/api/job/first-carton", json=approval).status_code == status
    assert hold(office) is None


def test_a_review_is_added_and_changes_nothing(office):
    passed, reject = add_many(office.records, [carton(1), carton(2, code=Code.FADED)])

    def review(record, decision, why):
        body = {"record_id": record.id, "decision": decision, "why": why}
        return office.browser("quality").post("/api/reviews", json=body).status_code

    assert review(passed, "confirmed", "Looked") == 409
    assert review(reject, "confirmed", " ") == 422
    assert review(reject, "confirmed", "Faint") == review(reject, "overturned", "Legible") == 200
    detail, entry = office.reader.detail(reject.id), latest_audit(office.reader, "reviewed")
    assert (detail.record, detail.review.decision) == (reject, "overturned")
    assert (entry.who, entry.old, entry.new) == ("quality", "confirmed", "overturned")


def start_test(office, *plan):
    reply = office.browser("operator").post("/api/challenge/start", json={"plan": plan})
    assert reply.status_code == 200


def check(office, record, in_bin):
    body = {"record_id": record.id, "in_reject_bin": in_bin}
    return office.browser("operator").post("/api/challenge/check", json=body).status_code


def send_carton(office, code):
    return office.records.add(carton(1, code=code, is_test=True))


def test_a_passed_test_ends_test_mode_and_is_no_longer_due(office):
    office.start_job()
    start_test(office, "no_label", "good")
    assert office.modes.is_testing and office.procedures().test_due
    check(office, send_carton(office, Code.NO_LABEL), in_bin=True)
    check(office, send_carton(office, None), in_bin=False)
    assert office.reader.challenges(1)[0].result == "passed"
    assert not office.modes.is_testing and not office.procedures().test_due


@pytest.mark.parametrize(
    ("kind", "code", "in_bin", "outcome", "result"),
    [
        ("mismatch", None, True, None, "bad_carton_passed"),
        ("mismatch", Code.FADED, True, None, "wrong_reason"),
        ("mismatch", Code.MISMATCH, False, None, "wrong_place"),
        ("mismatch", Code.MISMATCH, True, "reject_failed", "wrong_place"),
        ("good", Code.FADED, True, None, "good_carton_rejected"),
        ("good", None, True, None, "wrong_place"),
    ],
)
def test_any_slip_fails_the_test(office, kind, code, in_bin, outcome, result):
    start_test(office, kind, "no_label")
    record = send_carton(office, code)
    if outcome:
        office.records.add_outcome(record.id, outcome)
    check(office, record, in_bin)
    (test,) = office.reader.challenges(9)
    assert (test.result, test.checks[-1].result) == ("failed", result)


def test_a_failure_cannot_be_hidden(office):
    post = office.browser("operator").post
    start_test(office, "mismatch")
    send_carton(office, None)
    assert check(office, send_carton(office, Code.MISMATCH), in_bin=True) == 409
    post("/api/challenge/abandon", json={})
    assert post("/api/challenge/start", json={"plan": ["mismatch"]}).status_code == 409
    assert post("/api/stop/reset", json={"why": "Mended"}).status_code == 403
    refused = office.browser("admin").post("/api/stop/reset", json={"why": "Mended"})
    assert refused.json()["detail"] == "Only quality may release the line after a failed test"
    office.browser("quality").post("/api/stop/reset", json={"why": "Mended"})
    start_test(office, "mismatch")
    post("/api/challenge/abandon", json={})
    assert [test.result for test in office.reader.challenges(9)] == ["abandoned", "failed"]
    assert office.browser().get("/api/line").json()["test_failed"]


def test_test_cartons_are_not_in_the_rate(office):
    browser, now = office.browser(), datetime.now().astimezone()
    assert browser.get("/api/line").json()["per_minute"] == 0
    add_many(
        office.records, (carton(1, is_test=is_test, time=now) for is_test in (True, True, False))
    )
    seen = wait_until(lambda: (live := browser.get("/api/line").json())["carton"] and live, "it")
    assert seen["per_minute"] == 1
