"""What the line waits for from people: two signatures, a challenge test, and its release."""

from dataclasses import dataclass

from edge_app.plc.interlock import Stop
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.rows import RecordDetail, StoredJob
from edge_app.station.quality import challenge
from edge_app.station.status import Hold

_NO_JOB = Hold(code="no_job", message="Every job needs a sign-off here: start one")
FIRST_CARTON = Hold(code="first_carton", message="Approve the first carton at the screen")
_TEST_FAILED = Stop(
    cause="test_failed",
    message="The challenge test failed: quality must release the line",
)


@dataclass(frozen=True)
class Procedures:
    sign_off: Hold | None = None
    stop: Stop | None = None
    test_due: bool = False
    has_all_test_cartons: bool = False
    awaits_first_carton: bool = False


def first_carton(reader: Reader, job_id: int) -> RecordDetail | None:
    """The job's first production carton that passed."""
    passes = Filter(job_id=job_id, verdict="pass", is_test=False)
    return next(iter(reader.search(passes, 1, newest_first=False)), None)


def read_procedures(reader: Reader, job: StoredJob | None, signs_all: bool = False) -> Procedures:
    last, test = reader.last_completed_challenge(), challenge.open_challenge(reader)
    has_failed = last is not None and last.result == "failed"
    is_untested = job is not None and job.needs_sign_off and (not last or last.job_id != job.id)
    steps = job.steps if job and (signs_all or job.needs_sign_off) else {}
    return Procedures(
        awaits_first_carton="line_cleared" in steps and "first_carton_approved" not in steps,
        sign_off=_sign_off(reader, job, signs_all),
        stop=_TEST_FAILED if has_failed and challenge.unreleased_failure(reader) else None,
        test_due=has_failed or is_untested,
        has_all_test_cartons=test is not None
        and len(test.checks) + len(challenge.unchecked(reader, test)) == len(test.plan),
    )


def _sign_off(reader: Reader, job: StoredJob | None, signs_all: bool) -> Hold | None:
    if job is None:
        return _NO_JOB if signs_all else None
    if not (signs_all or job.needs_sign_off):
        return None
    if "line_cleared" not in job.steps:
        return Hold(code="line_clearance", message="Sign the line clearance at the screen")
    if "first_carton_approved" not in job.steps and first_carton(reader, job.id):
        return FIRST_CARTON
    return None
