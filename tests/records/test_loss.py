"""A database that is deleted, emptied or put back to an older copy."""

import shutil
import stat

import pytest

from edge_app.label.job import Job
from edge_app.records import database
from edge_app.records.loss import MARK_NAME, RecordsLost
from edge_app.records.picture_files import find_picture, kept_path
from edge_app.records.reader import Reader
from edge_app.records.writer import Writer
from tests.records.cartons import add_many, carton, labelgate, latest_audit


def delete(station):
    for path in station.glob("records.db*"):
        path.unlink()


def empty(station):
    (station / "records.db").write_bytes(b"")


def put_back(station):
    delete(station)
    shutil.copy(station / "older.db", station / "records.db")


def delete_with_the_mark(station):
    delete(station)
    (station / MARK_NAME).unlink()


def three_cartons(station):
    """The first of them is also in an older copy."""
    writer = Writer(station)
    writer.start_run("test")
    writer.start_job(Job(recipe="a"), "operator")
    writer.add(carton(1))
    database.snapshot(writer.path, station / "older.db")
    add_many(writer, [carton(2), carton(3)])
    picture = kept_path(station, 2, is_reject=True)
    picture.parent.mkdir(parents=True)
    picture.write_bytes(b"the second carton")
    return writer


def accept(station):
    return labelgate(station, "line", "accept-lost-records", "--why", "Deleted by mistake")


@pytest.mark.parametrize(
    ("lose", "left"), [(delete, 0), (empty, 0), (put_back, 1), (delete_with_the_mark, 0)]
)
def test_a_loss_stops_all_writing_until_somebody_accepts_it(tmp_path, lose, left):
    three_cartons(tmp_path).close()
    assert "No records are lost" in accept(tmp_path).output
    lose(tmp_path)
    for _ in range(2):
        with pytest.raises(RecordsLost, match="accept-lost-records"):
            Writer(tmp_path)
    assert labelgate(tmp_path, "verify").exit_code == (1 if left else 2)

    assert f"from {left} records" in accept(tmp_path).output
    with Writer(tmp_path) as writer:
        assert writer.reader.active_job() is None
        assert latest_audit(writer.reader, "records_lost").why == "Deleted by mistake"
    assert find_picture(tmp_path, 2) is None
    assert [path.read_bytes() for path in tmp_path.rglob("2.jpg")] == [b"the second carton"]


@pytest.mark.parametrize("lose", [delete, put_back])
def test_files_that_go_while_open_take_no_commit_and_are_rescued(tmp_path, lose):
    with three_cartons(tmp_path) as writer:
        lose(tmp_path)
        with pytest.raises(RecordsLost):
            writer.add(carton(4))
    assert "from 3 records" in accept(tmp_path).output
    assert labelgate(tmp_path, "verify").exit_code == 0
    assert find_picture(tmp_path, 2)


@pytest.mark.parametrize("name", ["records.db", "records.db-wal", ".records.db.lock"])
def test_a_file_that_is_moved_back_is_written_to_again(tmp_path, name):
    with three_cartons(tmp_path) as writer:
        (tmp_path / name).rename(tmp_path / "away")
        with pytest.raises(RecordsLost, match=name):
            writer.add(carton(4))
        (tmp_path / "away").rename(tmp_path / name)
        writer.add(carton(4))
    with Reader(tmp_path) as reader:
        assert reader.count() == 4


def test_only_the_owner_may_read_the_pin_hashes(tmp_path):
    def modes():
        with Writer(tmp_path):
            return [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("records.db*")]

    assert modes() == [0o600] * 3
    (tmp_path / "records.db").chmod(0o644)
    assert modes() == [0o600] * 3


def test_somebodys_own_photos_are_no_sign_of_a_loss(tmp_path):
    (tmp_path / "images/samples").mkdir(parents=True)
    (tmp_path / "images/samples/1.jpg").touch()
    with Writer(tmp_path) as writer:
        assert writer.reader.count() == 0
