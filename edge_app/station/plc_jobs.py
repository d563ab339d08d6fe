"""The PLC's changes of job, also those that the station was not there to see."""

from collections.abc import Mapping
from functools import partial

from edge_app.errors import UserError
from edge_app.messages.message import Message
from edge_app.plc.handshake import Commanded
from edge_app.plc.registers import PlcCommand, next_id
from edge_app.station.commands import StartJob
from edge_app.station.jobs import Jobs, end_job, start_job
from edge_app.station.shared import Shared
from edge_app.station.state import LastPlcCommand

PLC = "PLC"
"""Its name in the audit trail."""
_NO_VALUE = "-"


class PlcJobs:
    """Once the PLC may have moved on to another product, the old job must not judge it."""

    def __init__(self, shared: Shared, jobs: Jobs) -> None:
        self._run, self._records, self._recorder = shared.run, shared.records, shared.recorder
        self._jobs, self._last = jobs, shared.records.reader.state(LastPlcCommand)

    def load(self, number: int, given: Mapping[str, str]) -> None:
        try:
            numbered = self._run.config.jobs.get(number)
            if numbered is None:
                raise UserError("the config has no job {}", number)
            expected = numbered.expected | self._values(given)
            job = numbered.job.model_copy(update={"expected": expected})
            command = StartJob(who=PLC, job=job, origin="plc", number=number)
            start_job(self._run.folder, self._records, command)
        except UserError as error:
            self._jobs.refuse(PLC, Message("Job {} could not be loaded: {}", number, error))
            raise

    def _values(self, given: Mapping[str, str]) -> dict[str, str]:
        """An empty one is more likely a slip than a wish to check less."""
        for name in self._run.config.plc.expected:
            if not given.get(name):
                raise UserError(
                    "the PLC gave no {}; it writes {} where there is none", name, _NO_VALUE
                )
        return {name: value for name, value in given.items() if value != _NO_VALUE}

    def end(self) -> None:
        try:
            end_job(self._records, PLC, "")
        except UserError:
            self._jobs.refuse(PLC, self._jobs.problem or "The PLC has ended the job")
            raise

    def account_for(self, event: Commanded, boot_id: int) -> None:
        """Call for every command, after it was obeyed or refused."""
        seen = LastPlcCommand(boot_id=boot_id, sequence=event.sequence)
        if seen == self._last:
            return
        if missed := self._missed_change(event):
            self._jobs.refuse(
                PLC, Message("{} while the station was not listening: start the job", missed)
            )
        self._last = seen
        self._recorder.add(partial(self._records.store, seen))

    def _missed_change(self, event: Commanded) -> str | None:
        stored = self._jobs.stored
        if event.command == PlcCommand.LOAD_JOB:
            # The same number may have come with other values.
            has_values = bool(self._run.config.plc.expected)
            is_same = stored and stored.number == event.argument and not has_values
            is_settled = not event.was_standing or is_same
            return None if is_settled else Message("The PLC asked for job {}", event.argument)
        if event.command == PlcCommand.END_JOB:
            return "The PLC ended the job" if event.was_standing else None
        last = self._last
        follows_on = event.sequence in (1, last.sequence, next_id(last.sequence))
        is_known = last.boot_id is None or (follows_on and event.command)
        return None if is_known or not self._run.config.jobs else "The PLC may have changed the job"
