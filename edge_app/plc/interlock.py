"""When the line must stop (rule 11). A stop is latched until somebody resets it. No I/O."""

from collections import Counter
from typing import Literal

from edge_app.errors import UserError
from edge_app.label.reasons import Code
from edge_app.label.wording import Worded
from edge_app.messages.catalogs import NAMES
from edge_app.messages.message import Message
from edge_app.plc.registers import Disposition, PlcBit, Verdict

StopCause = Literal[
    "rejects_in_a_row", "reject_failed", "reject_unconfirmed", "bad_carton_at_exit",
    "bin_full", "air_low", "test_failed", "differs_from_job",
]  # fmt: skip


class Stop(Worded):
    cause: StopCause
    reason: Code | None = None
    """What most of the rejects in a row had as their likeliest cause, if they agree."""
    remedy: str | None = None


_SIGNALLED = {
    PlcBit.BIN_FULL: Stop(
        cause="bin_full", message="The reject bin is full or open: empty or close it"
    ),
    PlcBit.AIR_LOW: Stop(cause="air_low", message="The rejector's air is low: restore it"),
}


class Interlock:
    def __init__(
        self, most_rejects: int | None, confirm_within_s: float | None, stop: Stop | None = None
    ) -> None:
        self.stop = stop
        self.rejects_in_a_row = 0
        self._most_rejects, self._confirm_within_s = most_rejects, confirm_within_s
        self._unconfirmed: dict[int, float] = {}
        self._differences: list[frozenset[str]] = []
        self._causes: Counter[Code | None] = Counter()
        self._running_s = 0.0
        self._signalled: Stop | None = None

    def judged(
        self, verdict: Verdict, differences: frozenset[str] = frozenset(), cause: Code | None = None
    ) -> None:
        """`differences` say how its label differs from the job.

        A carton that was not inspected says nothing about the printer, and is not counted.
        """
        if verdict == Verdict.PASS:
            self.rejects_in_a_row = 0
        elif verdict in (Verdict.FAIL, Verdict.UNREADABLE):
            if not self.rejects_in_a_row:
                self._differences, self._causes = [], Counter()
            self._causes[cause] += 1
            # A label that could not be read speaks neither for the job nor against it.
            if differences or verdict == Verdict.FAIL:
                self._differences.append(differences)
            self.rejects_in_a_row += 1
            if self._most_rejects and self.rejects_in_a_row >= self._most_rejects:
                self._stop_for_rejects(self.rejects_in_a_row)

    def _stop_for_rejects(self, count: int) -> None:
        read = len(self._differences)
        alike = frozenset.intersection(*self._differences) if 2 * read > count else ()
        ((cause, times),) = self._causes.most_common(1)
        if how := min(alike, default=None):
            message = Message(
                "{} rejects in a row differ in the same way, so check the job. {}", read, how
            )
            self._latch("differs_from_job", message)
        elif cause and 2 * times > count:
            name, remedy = NAMES["reason"][cause.value], cause.remedy
            message = Message("{} rejects in a row. {}: {}", count, name, remedy)
            stop = Stop(cause="rejects_in_a_row", message=message, reason=cause, remedy=remedy)
            self.stop = self.stop or stop
        else:
            self._latch(
                "rejects_in_a_row", Message("{} rejects in a row: check the printer", count)
            )

    def expect_reject(self, carton_id: int) -> None:
        if self._confirm_within_s is not None:
            self._unconfirmed[carton_id] = self._running_s + self._confirm_within_s

    def disposed(self, carton_id: int, disposition: int, was_rejected: bool) -> None:
        self._unconfirmed.pop(carton_id, None)
        if disposition == Disposition.REJECT_FAILED:
            self._latch(
                "reject_failed", Message("Rejected carton {} missed the bin: find it", carton_id)
            )
        elif disposition == Disposition.PASSED_EXIT and was_rejected:
            message = Message("Rejected carton {} left with the good ones: find it", carton_id)
            self._latch("bad_carton_at_exit", message)

    def forget_carton(self, carton_id: int) -> None:
        self._unconfirmed.pop(carton_id, None)

    def forget_cartons(self) -> None:
        """The PLC has purged its tracking, and will confirm none of them."""
        self._unconfirmed.clear()

    def watch(self, plc_bits: int, elapsed_s: float) -> None:
        """A carton on a standing belt cannot reach the bin, so only running time counts."""
        self._signalled = next((stop for bit, stop in _SIGNALLED.items() if plc_bits & bit), None)
        self.stop = self.stop or self._signalled
        self._running_s += elapsed_s if plc_bits & PlcBit.LINE_RUNNING else 0
        for carton_id, due in list(self._unconfirmed.items()):
            if self._running_s > due:
                del self._unconfirmed[carton_id]
                message = Message(
                    "The PLC has not confirmed the reject of carton {}: find it", carton_id
                )
                self._latch("reject_unconfirmed", message)

    def reset(self) -> None:
        if self._signalled is not None:
            raise UserError("{}, then reset the stop", self._signalled.message)
        self.stop, self.rejects_in_a_row = None, 0

    def _latch(self, cause: StopCause, message: str) -> None:
        self.stop = self.stop or Stop(cause=cause, message=message)
