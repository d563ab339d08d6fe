import pytest

from edge_app.errors import UserError
from edge_app.label.reasons import Code
from edge_app.plc.interlock import Interlock
from edge_app.plc.registers import Disposition, PlcBit, Verdict


def test_only_inspected_rejects_in_a_row_latch_a_stop():
    interlock = Interlock(3, None)
    for name in ("FAIL", "FAIL", "PASS", "FAIL", "NOT_INSPECTED", "UNREADABLE", "BYPASSED"):
        interlock.judged(Verdict[name])
    assert interlock.stop is None
    interlock.judged(Verdict.FAIL)
    interlock.judged(Verdict.PASS)
    assert interlock.stop.cause == "rejects_in_a_row"
    interlock.reset()
    assert (interlock.stop, interlock.rejects_in_a_row) == (None, 0)


@pytest.mark.parametrize(
    ("disposition", "was_rejected", "cause"),
    [
        (Disposition.PASSED_EXIT, False, None),
        (Disposition.PASSED_EXIT, True, "bad_carton_at_exit"),
        (Disposition.REJECT_CONFIRMED, True, None),
        (Disposition.REJECT_FAILED, False, "reject_failed"),
    ],
)
def test_dispositions(disposition, was_rejected, cause):
    interlock = Interlock(None, None)
    interlock.disposed(1, disposition, was_rejected)
    assert (interlock.stop and interlock.stop.cause) == cause


def test_a_reject_must_be_confirmed_within_running_time():
    interlock = Interlock(None, 10)
    interlock.expect_reject(1)
    interlock.expect_reject(2)
    interlock.disposed(1, Disposition.REJECT_CONFIRMED, True)
    interlock.watch(0, 1000)
    interlock.watch(PlcBit.LINE_RUNNING, 9)
    assert interlock.stop is None
    interlock.watch(PlcBit.LINE_RUNNING, 2)
    assert interlock.stop.cause == "reject_unconfirmed"
    assert "carton 2" in interlock.stop.message


@pytest.mark.parametrize("bit", [PlcBit.BIN_FULL, PlcBit.AIR_LOW])
def test_a_stop_cannot_be_reset_while_its_cause_lasts(bit):
    interlock = Interlock(None, None)
    interlock.watch(bit, 0)
    with pytest.raises(UserError, match="then reset"):
        interlock.reset()
    interlock.watch(0, 0)
    assert interlock.stop.cause == bit.name.lower()
    interlock.reset()
    assert interlock.stop is None


@pytest.mark.parametrize(("unread", "cause"), [(1, "differs_from_job"), (3, "rejects_in_a_row")])
@pytest.mark.parametrize("step", [1, -1])
def test_a_few_unread_rejects_do_not_hide_a_wrong_job(unread, cause, step):
    interlock, wrong = Interlock(5, None), (Verdict.FAIL, frozenset({"batch reads B2"}))
    for reject in ([(Verdict.UNREADABLE,)] * unread + [wrong] * (5 - unread))[::step]:
        interlock.judged(*reject)
    assert interlock.stop.cause == cause


@pytest.mark.parametrize(("blurred", "reason"), [(3, Code.BLURRED), (2, None)])
def test_a_stop_names_the_cause_that_most_of_its_rejects_share(blurred, reason):
    interlock = Interlock(5, None)
    interlock.judged(Verdict.UNREADABLE, cause=Code.BLURRED)
    interlock.judged(Verdict.PASS)
    for cause in ([Code.BLURRED] * blurred + [Code.GAP, Code.FADED, Code.GAP])[:5]:
        interlock.judged(Verdict.UNREADABLE, cause=cause)
    assert (interlock.stop.cause, interlock.stop.reason) == ("rejects_in_a_row", reason)
    assert interlock.stop.message.endswith(reason.remedy if reason else "check the printer")
