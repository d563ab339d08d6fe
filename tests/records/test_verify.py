import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.label.reasons import Code
from edge_app.records.loss import MARK_NAME
from edge_app.records.verify import LAST_CARTON_ID, id_problems
from edge_app.records.writer import Writer
from tests.records.cartons import add_many, add_picture, carton, labelgate


def run_verify(station, *options):
    return labelgate(station, "verify", *options)


def test_wrap_around_and_restarts_are_whole(writer, tmp_path):
    add_many(writer, map(carton, [32766, 32767, 1, 2]))
    writer.restart_sequence("The PLC restarted")
    add_many(writer, map(carton, [1, 2]))
    writer.start_run("line 1")
    writer.add(carton(1))
    result = run_verify(tmp_path)
    assert (result.exit_code, "7 cartons" in result.output) == (0, True)


@pytest.mark.parametrize(
    ("carton_ids", "words"),
    [
        ([1, 3], "carton ID 2 is missing"),
        ([32766, 3], "carton IDs 32767 to 2 are missing"),
        ([5, 5], "carton ID 5 is recorded twice"),
        ([50, 1], "carton ID 1 follows 50"),
    ],
)
def test_a_break_in_the_ids_is_named(writer, tmp_path, carton_ids, words):
    add_many(writer, map(carton, carton_ids))
    result = run_verify(tmp_path)
    assert (result.exit_code, words in result.output) == (1, True)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(LAST_CARTON_ID - 60, LAST_CARTON_ID + 5), st.sets(st.integers(1, 48)))
def test_any_loss_is_found_and_nothing_else(start, lost):
    carton_ids = [(start + step) % LAST_CARTON_ID + 1 for step in range(50) if step not in lost]
    assert len(list(id_problems(carton_ids))) == sum(step - 1 not in lost for step in lost)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (
            "DROP TRIGGER inspections_no_delete; DELETE FROM inspections WHERE id = 3",
            "1 of 3 rows of inspections have been removed",
        ),
        ("DROP TRIGGER audit_no_update", "guard of audit has been removed"),
        ("DROP TRIGGER inspections_no_update; UPDATE inspections SET inspection = '{'", "damaged"),
        ("DROP TABLE reviews", "no such table"),
    ],
)
def test_changes_from_outside_are_found(writer, tmp_path, script, words):
    add_many(writer, map(carton, [1, 2, 3]))
    writer.close()
    with closing(sqlite3.connect(writer.path)) as file:
        file.executescript(script)
    result = run_verify(tmp_path)
    assert (result.exit_code, words in result.output) == (1, True)


@pytest.mark.parametrize("kept", [0, 0.01, 0.5])
def test_a_truncated_file_is_not_whole(writer, tmp_path, kept):
    writer.add(carton(1))
    writer.close()
    data = writer.path.read_bytes()
    writer.path.write_bytes(data[: int(len(data) * kept)])
    assert run_verify(tmp_path).exit_code != 0


def tamper(path, change):
    """As a careful forger would: the guards are put back afterwards."""
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        guards = file.execute(
            "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall()
        file.executescript("".join(f"DROP TRIGGER {name};" for name, _ in guards))
        change(file) if callable(change) else file.executescript(change)
        file.executescript("".join(f"{sql};" for _, sql in guards))


def hashes_by_the_book(file):
    """docs/records.md, written out without the product's code."""
    file.row_factory, previous = sqlite3.Row, ""
    for link in file.execute("SELECT * FROM chain ORDER BY position").fetchall():
        row = file.execute(f"SELECT * FROM {link['source']} WHERE id = ?", [link["row_id"]])
        values = {name: value for name, value in dict(row.fetchone()).items() if value is not None}
        text = json.dumps(values, sort_keys=True, separators=(",", ":"))
        previous = hashlib.sha256(f"{previous}\n{link['source']}\n{text}".encode()).hexdigest()
        yield link, previous


@pytest.fixture(scope="module")
def exported_station(tmp_path_factory):
    station = tmp_path_factory.mktemp("station")
    with Writer(station) as writer:
        writer.start_run("line 1")
        writer.add(carton(1, {"issuer": "华南"}, latency_ms=96.2, model_hashes={"tagger": "ab"}))
        add_picture(writer, writer.add(carton(2, code=Code.FADED, serial=2)))
        writer.add_outcome(2, "reject_confirmed")
        writer.audit("qa", "looked", why="first")
        writer.audit("qa", "looked", why="second")
        add_many(writer, [carton(3), carton(4)])
        assert labelgate(station, "export", "--out", station / "out").exit_code == 0
    return station


@pytest.fixture
def history(exported_station, tmp_path):
    return shutil.copytree(exported_station, tmp_path, dirs_exist_ok=True) / "records.db"


def test_the_chain_is_as_documented_and_an_untouched_one_matches_its_manifest(history, tmp_path):
    with closing(sqlite3.connect(history)) as file:
        pairs = [(link["hash"], due) for link, due in hashes_by_the_book(file)]
    assert len(pairs) == 11
    assert [stored for stored, _ in pairs] == [due for _, due in pairs]
    assert run_verify(tmp_path, "--manifest", tmp_path / "out").exit_code == 0


def swap(table, key, one, other):
    return (
        f"UPDATE {table} SET {key} = -{key} WHERE {key} IN ({one}, {other});"
        f"UPDATE {table} SET {key} = {one + other} + {key} WHERE {key} < 0"
    )


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("UPDATE inspections SET verdict = 'pass' WHERE id = 2", "Record 2 has been edited"),
        ("UPDATE inspections SET time = x'00' WHERE id = 4", "Record 4 has been edited"),
        ("UPDATE audit SET who = 'nobody' WHERE id = 1", "Audit entry 1 has been edited"),
        ("UPDATE outcomes SET outcome = 'passed_exit'", "Row 1 of outcomes has been edited"),
        ("UPDATE model_sets SET hashes = '{}'", "Row 1 of model_sets has been edited"),
        ("UPDATE field_values SET value = 'B8' WHERE inspection_id = 3", "3 has been edited in"),
        ("DELETE FROM serials", "Record 2 has been edited in serials"),
        ("DELETE FROM audit WHERE id = 1", "Audit entry 1 has been removed"),
        ("DELETE FROM outcomes; DELETE FROM chain WHERE source = 'outcomes'", "Links 7 to 7"),
        (swap("audit", "id", 1, 2), "Audit entry 1 has been edited or moved"),
        (swap("chain", "position", 10, 11), "Record 3 is out of order"),
        ("INSERT INTO reviews VALUES (1, '', 2, 'qa', 'overturned', '')", "added from outside"),
    ],
)
def test_a_careful_edit_is_found_and_named(history, tmp_path, script, words):
    tamper(history, script)
    result = run_verify(tmp_path)
    assert (result.exit_code, words in result.output) == (1, True), result.output


def cut_off_the_tail(file):
    file.executescript(
        "DELETE FROM field_values WHERE inspection_id = 4; DELETE FROM inspections WHERE id = 4;"
        "DELETE FROM chain WHERE position = 11;"
        "UPDATE sqlite_sequence SET seq = seq - 1 WHERE name IN ('chain', 'inspections')"
    )


def edit_and_hash_again(file):
    file.execute("UPDATE audit SET who = 'nobody'")
    for link, due in list(hashes_by_the_book(file)):
        file.execute("UPDATE chain SET hash = ? WHERE position = ?", (due, link["position"]))


@pytest.mark.parametrize(
    ("forge", "words"), [(cut_off_the_tail, "cut off"), (edit_and_hash_again, "rewritten")]
)
def test_only_a_manifest_shows_a_perfect_forgery(history, tmp_path, forge, words):
    tamper(history, forge)
    assert "records are lost" in run_verify(tmp_path).output
    (tmp_path / MARK_NAME).unlink()
    assert run_verify(tmp_path).exit_code == 0
    (manifest,) = (tmp_path / "out").glob("*.manifest.json")
    result = run_verify(tmp_path, "--manifest", manifest)
    assert (result.exit_code, words in result.output) == (1, True)


def test_changed_pictures_and_exports_and_wrong_manifests_are_named(history, tmp_path):
    picture, page = tmp_path / "images/rejects/0/2.jpg", next((tmp_path / "out").glob("*.html"))
    picture.write_bytes(b"another")
    assert "2.jpg, has been changed" in run_verify(tmp_path).output
    picture.unlink()
    assert "2.jpg, is missing" in run_verify(tmp_path).output
    assert run_verify(tmp_path, "--no-pictures").exit_code == 0
    page.write_text("All was well")
    assert f"{page} has been changed" in run_verify(tmp_path, "--manifest", page.parent).output
    for wrong in (page, tmp_path / "images", tmp_path / "nowhere"):
        assert run_verify(tmp_path, "--manifest", wrong).exit_code == 2


def test_a_manifest_vouches_for_every_file_and_picture_beside_it(history, tmp_path):
    out = tmp_path / "sent"
    assert labelgate(tmp_path, "export", "--out", out, "--pictures").exit_code == 0
    assert run_verify(tmp_path, "--manifest", out).exit_code == 0
    picture, workbook = next(out.glob("*.pictures/*")), next(out.glob("*.xlsx"))
    picture.unlink()
    picture.write_bytes(b"another")
    workbook.unlink()
    result = run_verify(tmp_path, "--manifest", out)
    assert result.exit_code == 1
    assert f"{picture} has been changed" in result.output
    assert f"{workbook} was exported, and is missing" in result.output
    (tmp_path / "alone").mkdir()
    alone = shutil.copy(next(out.glob("*.manifest.json")), tmp_path / "alone")
    assert run_verify(tmp_path, "--manifest", alone).exit_code == 0
