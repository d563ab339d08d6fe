import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from edge_app.label.job import Job
from edge_app.label.reasons import Code
from edge_app.records import queries, tables
from edge_app.records.database import Damaged, StorageError
from edge_app.records.history import StoredHistory
from edge_app.records.opening import WriterBusy
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.writer import Writer
from tests.records.cartons import NOON, add_many, box, carton, latest_audit, records_of


@pytest.mark.filterwarnings("ignore:.*expression-based index")
def test_the_migrations_make_the_declared_tables(writer):
    with writer.together() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_range_of_numbers_is_found_by_an_index(writer):
    (clause,) = Filter(numbers=(400, 900)).clauses()
    query = select(tables.inspections.c.id).where(clause)
    with writer.together() as connection:
        text = query.compile(connection, compile_kwargs={"literal_binds": True})
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {text}").all()
    assert not [step for *_, step in plan if step.startswith("SCAN")]


def test_commits_are_synced(writer):
    with writer.together() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_a_record_comes_back_as_it_went_in(writer):
    stored = writer.add(carton(7, {"issuer": "华南\x00厂", "net": None}, Code.FADED, serial=5))
    loaded = writer.reader.record(stored.id)
    assert loaded == stored
    assert loaded.time.isoformat() == NOON.isoformat()


def test_each_record_keeps_its_models_which_are_stored_once_a_change(writer):
    sets = [{"tagger": "aa"}, {"tagger": "aa"}, {}, {"tagger": "bb"}]
    add_many(writer, (carton(1, model_hashes=hashes) for hashes in sets))
    assert [record.model_hashes for record in records_of(writer.reader)] == sets
    assert len(list(writer.reader.rows(tables.model_sets, 0, 9))) == 2


def test_a_file_name_that_is_not_utf8_costs_no_record(writer):
    stored = writer.add(carton(1, {"batch": "\udcff"}, source="caf\udce9.jpg"))
    loaded = writer.reader.record(stored.id)
    assert (loaded.source, '"value":"?"' in loaded.model_dump_json()) == ("caf?.jpg", True)


@pytest.mark.parametrize("change", ["UPDATE inspections SET verdict = 'pass'", "DELETE FROM audit"])
def test_rows_cannot_be_changed(writer, change):
    writer.add(carton(1, code=Code.FADED))
    writer.audit("admin", "looked")
    with pytest.raises(StorageError, match="append-only"), writer.together() as connection:
        connection.exec_driver_sql(change)


def test_a_reader_cannot_write(writer):
    with pytest.raises(StorageError, match="readonly"), writer.reader.reading() as connection:
        connection.exec_driver_sql("CREATE TABLE mine (a)")


def test_there_is_one_writer(writer, tmp_path):
    with pytest.raises(WriterBusy):
        Writer(tmp_path)


def test_threads_take_turns(writer):
    with ThreadPoolExecutor(4) as pool:
        keys = {record.id for record in pool.map(lambda n: writer.add(carton(n)), range(1, 21))}
    assert keys == set(range(1, 21))


def test_a_full_disk_leaves_nothing_behind_and_the_writer_recovers(writer):
    def limit_pages(count):
        with writer.together() as connection:
            connection.exec_driver_sql(f"PRAGMA max_page_count={count}")

    large = carton(1, {"paragraph": "x" * 100_000}, serial=1)
    limit_pages(1)
    with pytest.raises(StorageError, match="full"):
        add_many(writer, [carton(1), large])
    assert writer.reader.count() == 0
    limit_pages(10**6)
    assert writer.add(large).id == 1


def test_a_commit_survives_a_kill(tmp_path):
    script = (
        "import os, pathlib, sys; from edge_app.records.writer import Writer;"
        "writer = Writer(pathlib.Path(sys.argv[1])); writer.audit('admin', 'last_words');"
        "os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -9
    with Writer(tmp_path) as writer:
        assert latest_audit(writer.reader, "last_words").who == "admin"


def test_the_verdict_that_is_stored_is_the_admitted_one(writer):
    refusal = carton(1, code=Code.DUPLICATE_SERIAL).inspection
    writer.add(carton(1), admit=lambda inspection, history: refusal)
    assert writer.reader.count(Filter(verdict="reject", reason=Code.DUPLICATE_SERIAL)) == 1


def test_only_a_production_pass_that_left_holds_its_serial(writer):
    held = writer.add(carton(1, serial=1))
    writer.add(carton(2, serial=2, code=Code.FADED))
    writer.add(carton(3, serial=3, is_test=True))
    writer.add_outcome(writer.add(carton(4, serial=4)).id, "reject_confirmed")
    unanswered = writer.add(carton(5, serial=15))
    writer.add_outcome(unanswered.id, "late")
    with writer.together() as connection:
        history = StoredHistory(connection)
        holders = [history.passed_as(box(number)) for number in (1, 2, 3, 4, 15)]
        assert holders == [f"record {held.id}", None, None, None, f"record {unanswered.id}"]
        assert [history.nearest_seen(box(number)) for number in (0, 3, 9)] == [None, 2, 4]


def test_the_active_job_survives_a_restart_and_changes_are_audited(tmp_path):
    with Writer(tmp_path) as writer:
        writer.start_job(Job(recipe="a"), "operator")
        second = writer.start_job(Job(recipe="b", expected={"batch": "007"}), "operator", "PO-1")
    with Writer(tmp_path) as writer:
        assert writer.reader.active_job() == second
        entry = latest_audit(writer.reader, "job_started")
        assert (entry.old["recipe"], entry.new["recipe"]) == ("a", "b")
        writer.add_job_step(second.id, "ended", "operator")
        assert writer.reader.active_job() is None
        with writer.reader.reading() as connection:
            jobs = queries.jobs(connection, limit=9)
        assert ["ended" in job.steps for job in jobs] == [True, True]


def test_later_events_are_joined_and_the_latest_counts(writer):
    record = writer.add(carton(1, code=Code.FADED))
    writer.add_outcome(record.id, "lost")
    writer.add_outcome(record.id, "reject_confirmed")
    for decision in ("confirmed", "overturned"):
        writer.append(tables.reviews, inspection_id=record.id, who="qa", decision=decision, why="")
    (detail,) = writer.reader.search(Filter(is_reviewed=True), 9)
    assert (detail.outcome, detail.review.decision) == ("reject_confirmed", "overturned")
    assert detail.record == record


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute(statement)


def newer(path):
    execute(path, "UPDATE alembic_version SET version_num = '9999'")


def foreign(path):
    execute(path, "DROP TABLE alembic_version")


def overwritten(path):
    path.write_bytes(b"not a database" * 100)


def scratched(path):
    data = path.read_bytes()
    path.write_bytes(data[:40960] + b"\xff" * 8192 + data[49152:])


@pytest.mark.parametrize(
    ("spoil", "error", "words"),
    [
        (newer, StorageError, "newer Labelgate"),
        (foreign, StorageError, "not a Labelgate database"),
        (overwritten, Damaged, "damaged"),
        (scratched, Damaged, "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(tmp_path, spoil, error, words):
    Writer(tmp_path).close()
    path = tmp_path / "records.db"
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(error, match=words):
        Writer(tmp_path)
    assert path.read_bytes() == before


def test_a_folder_with_url_characters_in_its_name(tmp_path):
    station = tmp_path / "线 #1?50%"
    station.mkdir()
    Writer(station).close()
    with Reader(station) as reader:
        assert reader.count() == 0
