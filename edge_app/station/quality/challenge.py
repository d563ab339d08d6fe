"""The challenge test: known bad cartons must be rejected, each for the intended reason."""

from collections.abc import Sequence
from typing import Literal

from edge_app.errors import UserError
from edge_app.label.reasons import Code
from edge_app.records import tables
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.rows import Challenge, CheckResult, RecordDetail, is_misplaced
from edge_app.records.writer import Writer
from edge_app.station.modes import STATION
from edge_app.station.state import ReleasedTest

TestCarton = Literal[
    "good", "wrong_value", "mismatch", "no_label", "damaged_print", "dead_barcode", "wrong_label",
    "duplicate",
]  # fmt: skip

_PRINT_FAULTS = {
    Code.DAMAGED_PRINT, Code.GAP, Code.CLIPPED, Code.FADED, Code.COVERED, Code.UNREADABLE,
    Code.UNCERTAIN, Code.READINGS_DISAGREE,
}  # fmt: skip
INTENDED: dict[str, set[Code]] = {
    "wrong_value": {Code.UNEXPECTED_VALUE},
    "mismatch": {Code.MISMATCH},
    # The station cannot tell a bare carton with other print on it from a label it never learned.
    "no_label": {Code.NO_LABEL, Code.UNKNOWN_LABEL},
    "damaged_print": _PRINT_FAULTS,
    "dead_barcode": {Code.BARCODE_UNREADABLE},
    "wrong_label": {Code.WRONG_LABEL, Code.UNKNOWN_LABEL},
    "duplicate": {Code.DUPLICATE_SERIAL},
}


def verdict_result(kind: str, carton: RecordDetail) -> CheckResult:
    """Whether the station judged a test carton as it should."""
    inspection = carton.record.inspection
    if kind == "good":
        return "ok" if inspection.verdict == "pass" else "good_carton_rejected"
    if inspection.verdict == "pass":
        return "bad_carton_passed"
    return "ok" if INTENDED[kind] & {each.code for each in inspection.reasons} else "wrong_reason"


def check_result(kind: str, carton: RecordDetail, in_reject_bin: bool | None) -> CheckResult:
    """The verdict, and where the person and the PLC say that the carton went, must all be right."""
    result = verdict_result(kind, carton)
    is_astray = in_reject_bin not in (None, kind != "good") or is_misplaced(kind, carton.outcome)
    return "wrong_place" if result == "ok" and is_astray else result


def open_challenge(reader: Reader) -> Challenge | None:
    """The test that still waits for cartons or answers."""
    latest = (each for each in reader.challenges(1) if each.result == "unfinished")
    return next((each for each in latest if len(each.checks) < len(each.plan)), None)


def unchecked(reader: Reader, test: Challenge) -> list[RecordDetail]:
    """The test cartons since the last check, in order, so that nobody can try until one suits."""
    after_id = test.checks[-1].inspection_id if test.checks else test.after_id
    left = len(test.plan) - len(test.checks)
    return reader.search(Filter(after_id=after_id, is_test=True), left, newest_first=False)


def add_checks(
    records: Writer, test: Challenge, who: str, checks: Sequence[tuple[int | None, CheckResult]]
) -> None:
    """Each is a record and its result."""
    with records.together():
        for kind, (record_id, result) in zip(test.plan[len(test.checks) :], checks, strict=False):
            check = {"challenge_id": test.id, "inspection_id": record_id, "result": result}
            records.append(tables.challenge_checks, who=who, **check)
            new = {"carton": kind, "record": record_id, "result": result}
            records.audit(who, "challenge_checked", f"test {test.id}", new=new)


def settle(records: Writer, is_testing: bool, who: str = STATION) -> bool:
    """Fail the open test at its first misjudged carton, or abandon it once test mode is off.

    Nobody need answer for that, so walking away hides nothing. Returns whether it stays open.
    """
    test = open_challenge(records.reader)
    if test is None:
        return False
    checks: list[tuple[int | None, CheckResult]] = []
    due = test.plan[len(test.checks) :]
    for kind, carton in zip(due, unchecked(records.reader, test), strict=False):
        result = check_result(kind, carton, None)
        checks.append((carton.record.id, result))
        was_cut_short = not is_testing and carton.record.inspection.kind == "not_inspected"
        if result != "ok" and not was_cut_short:
            add_checks(records, test, STATION, checks)
            return False
    if not is_testing:
        add_checks(records, test, who, [(None, "abandoned")])
    return is_testing


def unreleased_failure(reader: Reader) -> Challenge | None:
    """No other test can start until it is released, so it is always the latest."""
    last = reader.last_completed_challenge()
    has_failed = last is not None and last.result == "failed"
    return (
        last if last and has_failed and last.id > reader.state(ReleasedTest).challenge_id else None
    )


def release(records: Writer, who: str, why: str) -> None:
    failed = unreleased_failure(records.reader)
    if failed is None:
        raise UserError("The line is not stopped")
    if any(user.name == who and user.role != "quality" for user in records.reader.users()):
        raise UserError("Only quality may release the line after a failed test")
    with records.together():
        records.audit(who, "challenge_released", f"test {failed.id}", why=why)
        records.store(ReleasedTest(challenge_id=failed.id))
