"""For tests of what follows a replay, which would otherwise each wait for one."""

from edge_app.approval.candidates import files
from edge_app.approval.candidates.commands import NoteReplay
from edge_app.approval.candidates.history import Replayed
from edge_app.maintenance.control import submit


def note_replay(station, number, new_escapes=0, warnings=()):
    folder = files.candidate_folder(station, number)
    outcome = Replayed(
        files=files.digests(folder, files.parts_of(folder)),
        against=files.in_service_digest(station),
        cartons={},
        new_escapes=new_escapes,
        new_false_rejects=0,
        warnings=warnings,
    )
    submit(station, NoteReplay(who="test", number=number, outcome=outcome))
