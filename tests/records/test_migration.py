"""What format 0001 kept only in its audit trail is still known after the migration."""

import zipfile
from datetime import datetime, timezone
from pathlib import Path

import pytest

from edge_app.approval.candidates.history import Candidates
from edge_app.records import chain, database, tables
from edge_app.records.reader import Reader
from edge_app.records.state import LastNight, Numbering, Restores
from edge_app.station.state import ClockTrust, KnownSetUp, LatchedStop
from tests.records.cartons import labelgate

STOP = {"cause": "air_low", "message": "The rejector's air is low: restore it"}
EDITION = {"digest": "a" * 64, "name": "plan.csv", "rows": 2, "columns": {}}
RESTORE = {"made": "2026-03-01T00:00Z", "head": {}, "has_pictures": True}
FILES = {"models/tagger.onnx": "b" * 64}
REPLAY = {"files": FILES, "against": "c", "cartons": {}, "new_escapes": 0, "new_false_rejects": 0}


@pytest.fixture
def released(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "formats/0001.zip") as bundle:
        bundle.extractall(tmp_path)
    return tmp_path


def audit(station, *entries):
    """Each is an action, a subject, the new value and why."""
    path = station / database.FILE_NAME
    engine = database.connect(path, writable=True)
    with database.transaction(engine, path) as connection:
        for entry in entries:
            row = dict(zip(("action", "subject", "new", "why"), entry, strict=True))
            row |= {"who": "somebody", "time": datetime.now(timezone.utc), "old": {}}
            chain.extend(
                connection, "audit", connection.execute(tables.audit.insert(), row).lastrowid
            )
    engine.dispose()


def test_the_lines_state_is_carried_over(released):
    audit(
        released,
        ("carton_numbering", "", {"plc_boot_id": 7, "last_id": 40, "after_record": 3}, ""),
        ("line_stop", "", STOP, ""),
        ("clock_trusted", "", False, ""),
        ("catalog_loaded", "plan.csv", EDITION, ""),
        ("catalog_loaded", "other.csv", {"name": "other.csv"}, "For this run only, by --catalog"),
        ("nightly_export", "2026-03-02T02:00:00+08:00", {"records": 3}, ""),
        (
            "restored",
            "old.zip",
            RESTORE,
            "",
        ),
        ("candidate_replayed", "candidate 1", REPLAY, ""),
        *(("candidate_approved", f"candidate {number}", FILES, "Better") for number in (1, 2)),
        ("candidate_withdrawn", "candidate 2", {}, "Worse"),
    )
    assert labelgate(released, "verify").exit_code == 0
    with Reader(released) as reader:
        assert reader.state(Numbering) == Numbering(plc_boot_id=7, last_id=40, after_record=3)
        assert reader.state(LatchedStop).stop.cause == "air_low"
        assert not reader.state(ClockTrust).is_trusted
        assert reader.catalog_in_force() == EDITION
        assert reader.state(LastNight).night.isoformat() == "2026-03-02T02:00:00+08:00"
        assert [each.version for each in reader.state(KnownSetUp).recipes.values()] == [1]
        assert [each.made.day for _, each in reader.state(Restores).restores] == [1]
        candidates = reader.state(Candidates)
        assert [(each.number, each.new) for each in candidates.approvals] == [(1, FILES)]
        assert candidates.replays[1].files == FILES
        assert (reader.count(), reader.active_job().order) == (3, "PO-1")
    with database.visit(released / "backups/records-format-0001.db") as copy:
        assert database.stored_revision(copy, released) == "0001"


def test_what_had_been_settled_stays_so(released):
    audit(
        released,
        *(("line_stop", "", stop, "") for stop in (STOP, None)),
        ("clock_trusted", "after record 3", True, ""),
        ("catalog_loaded", "plan.csv", EDITION, ""),
        ("catalog_removed", "plan.csv", None, ""),
    )
    with Reader(released) as reader:
        assert reader.state(LatchedStop).stop is None
        assert reader.state(ClockTrust) == ClockTrust(is_trusted=True, confirmed_after_record=3)
        assert reader.catalog_in_force() is None
