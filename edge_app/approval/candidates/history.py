"""Each candidate's last replay, and the approvals that stand."""

from datetime import datetime
from pathlib import Path

from edge_app.approval.candidates import files
from edge_app.approval.candidates.files import Digests
from edge_app.label.base import Frozen
from edge_app.learning.stored import records_of
from edge_app.records.state import State


class Replayed(Frozen):
    files: dict[str, str | None]
    """The candidate's digests."""
    against: str
    """The digest of what was in service."""
    cartons: dict[str, int]
    """How many came from each source."""
    new_escapes: int
    new_false_rejects: int
    new_misses: tuple[str, ...] = ()
    """The painted defects that would now pass, which a person may accept."""
    warnings: tuple[str, ...] = ()
    """What could not be replayed or compared, which a person may accept too."""


class Approval(Frozen):
    number: int
    time: datetime
    who: str
    why: str
    old: dict[str, str | None]
    new: dict[str, str | None]


class Candidates(State):
    NAME = "candidates"
    replays: dict[int, Replayed] = {}
    approvals: tuple[Approval, ...] = ()
    """Those that were not rolled back, oldest first."""

    def approval_of(self, number: int) -> Approval | None:
        return next((each for each in self.approvals if each.number == number), None)


def objection_to(replay: Replayed | None, candidate: Digests, in_service: str) -> str | None:
    if replay is None:
        return "it has not been replayed"
    if replay.files != candidate:
        return "it has changed since its replay"
    if replay.against != in_service:
        return "the station's models, recipes, calibration or config have changed since its replay"
    if replay.new_escapes:
        return f"its replay found {replay.new_escapes} new escape{'s' * (replay.new_escapes > 1)}"
    return None


def describe_candidates(station: Path) -> list[str]:
    """A line for each: what it holds, and where it stands."""
    numbers = files.candidate_numbers(station)
    with records_of(station) as reader:
        known = reader.state(Candidates) if reader else Candidates()
    in_service, lines = files.in_service_digest(station), []
    for number in numbers:
        folder = files.candidate_folder(station, number)
        own = files.digests(folder, files.parts_of(folder))
        if entry := known.approval_of(number):
            state = (
                f"Approved by {entry.who}, {entry.time.astimezone():%Y-%m-%d %H:%M}: {entry.why}"
            )
            if files.digests(station, list(own)) != own:
                state += ". Replaced since"
        else:
            objection = objection_to(known.replays.get(number), own, in_service)
            state = f"Waiting: {objection}" if objection else "Ready for approval"
        parts = ", ".join(part for part in own if not part.endswith((".png", ".jpg")))
        lines.append(f"Candidate {number}: {parts}. {state}")
    return lines
