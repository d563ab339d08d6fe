"""What physically became of each carton: a fact apart from its verdict (rule 11)."""

from functools import partial

from edge_app.label.inspection import Inspection
from edge_app.label.reasons import Code
from edge_app.plc.registers import Disposition, ReasonBit, Verdict
from edge_app.records.rows import Outcome, RecordDetail
from edge_app.records.writer import Writer
from edge_app.station.carton_queue import Trace
from edge_app.station.recorder import Addition, Recorder

TRACKED = 512
"""More cartons than any belt holds between the camera and the exit."""

OUTCOMES: dict[int, Outcome] = {
    Disposition.PASSED_EXIT: "passed_exit",
    Disposition.REJECT_CONFIRMED: "reject_confirmed",
    Disposition.REJECT_FAILED: "reject_failed",
    Disposition.LOST: "lost",
}
_OWN_BITS = {
    Code.NO_IMAGE: ReasonBit.NO_IMAGE,
    Code.OVERLOAD: ReasonBit.OVERLOAD,
    Code.LATE: ReasonBit.LATE,
    Code.MISSED_TRIGGER: ReasonBit.MISSED_TRIGGER,
    Code.NOT_READY: ReasonBit.NOT_READY,
    Code.BYPASSED: ReasonBit(0),
}
_KIND_BITS = {
    "unreadable": ReasonBit.UNREADABLE,
    "wrong": ReasonBit.WRONG,
    "not_inspected": ReasonBit.STATION_FAULT,
}
_VERDICTS = {
    None: Verdict.PASS,
    "wrong": Verdict.FAIL,
    "unreadable": Verdict.UNREADABLE,
    "not_inspected": Verdict.NOT_INSPECTED,
}


def plc_verdict(inspection: Inspection) -> Verdict:
    if [reason.code for reason in inspection.reasons] == [Code.BYPASSED]:
        return Verdict.BYPASSED
    return _VERDICTS[inspection.kind]


def reason_bits(inspection: Inspection) -> int:
    codes = (reason.code for reason in inspection.reasons)
    return sum({int(_OWN_BITS.get(code, _KIND_BITS[code.kind])) for code in codes})


def is_reject(verdict: Verdict) -> bool:
    return verdict not in (Verdict.PASS, Verdict.BYPASSED)


class Outcomes:
    def __init__(self, records: Writer, recorder: Recorder) -> None:
        self._records, self._recorder = records, recorder
        self._traces: dict[int, Trace] = {}

    def recall(self, detail: RecordDetail) -> None:
        """A carton that the previous run may have left on the belt."""
        record = detail.record
        was_rejected = is_reject(plc_verdict(record.inspection))
        self.track(record.carton_id, Trace(record.id, was_rejected, detail.outcome))

    def track(self, carton_id: int, trace: Trace) -> None:
        self._traces.pop(carton_id, None)
        self._traces[carton_id] = trace
        if len(self._traces) > TRACKED:
            del self._traces[next(iter(self._traces))]

    def forget(self) -> None:
        self._traces.clear()

    def of(self, carton_id: int) -> Trace | None:
        return self._traces.get(carton_id)

    def is_news(self, carton_id: int, disposition: int) -> bool:
        """A disposition can still stand in its register after the station restarts (rule 7)."""
        trace, outcome = self.of(carton_id), OUTCOMES.get(disposition)
        return outcome is not None and (trace is None or trace.outcome != outcome)

    def note(self, carton_id: int, outcome: Outcome) -> None:
        if trace := self.of(carton_id):
            trace.outcome = outcome
            self.write(trace)

    def write(self, trace: Trace) -> None:
        """Store the outcome once it and the record's ID are both known. Either may come first."""
        if trace.record_id is not None and trace.outcome is not None:
            note = partial(self._records.add_outcome, trace.record_id, trace.outcome)
            self._recorder.add(Addition(note))
