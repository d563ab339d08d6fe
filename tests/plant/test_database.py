import random
from datetime import timedelta
from importlib.resources import files

import pytest

from edge_app.label.reasons import Code
from edge_app.plant import forwarder
from edge_app.records import tables
from edge_app.records.question import ask
from edge_app.records.search import trace_of
from edge_app.records.state import Token, Tokens
from edge_app.records.writer import Writer
from tests.records.cartons import NOON, add_many, carton, labelgate
from tests.records.test_trace import QUESTIONS, fill, traced

pytestmark = pytest.mark.peer
pytest.importorskip("psycopg")

from edge_app.plant.database import visiting  # noqa: E402
from edge_app.plant.search import plant_trace  # noqa: E402
from edge_app.plant.summaries import bring_up_to_date  # noqa: E402
from tests.records.postgres import query  # noqa: E402


def forward(station, url):
    result = labelgate(station, "forward", "--database", url)
    assert result.exit_code == 0, result.output


def carton_count(url):
    return query(url, "SELECT count(*) FROM labelgate_cartons")[0][0]


def test_trace_answers_there_as_it_does_here(writer, tmp_path, url, monkeypatch):
    monkeypatch.setattr(forwarder, "LINKS_AT_ONCE", 4)
    fill(writer)
    writer.store(Tokens(tokens=[Token(name="mes", hash="secret", made=NOON)]))
    forward(tmp_path, url)
    writer.add_outcome(1, "passed_exit")
    writer.append(tables.reviews, inspection_id=3, who="qa", decision="overturned", why="Fine")
    writer.append(tables.users, name="qa", role="quality", pin_hash="secret", is_active=True)
    for _ in range(2):
        forward(tmp_path, url)
    for options, _ in QUESTIONS:
        assert traced(tmp_path, "--database", url, *options) == traced(tmp_path, *options)
    events = query(url, "SELECT position, content FROM labelgate_events ORDER BY 1")
    assert [position for position, _ in events] == [*range(1, writer.reader.mark().position + 1)]
    assert "secret" not in str(events)


def test_two_stations_of_one_name_and_a_serial_that_passed_on_both(
    writer, tmp_path, tmp_path_factory, url
):
    add_many(writer, [carton(1, serial=1), carton(2, serial=2)])
    with Writer(other := tmp_path_factory.mktemp("other")) as second:
        second.start_run("line 1")
        add_many(second, [carton(1, serial=2), carton(2, serial=3)])
    forward(tmp_path, url)
    forward(other, url)
    (other / "conveyor_config.yaml").write_text(f"plant_database: {{url: '{url}'}}")
    answer = traced(other, "--plant", "--batch", "B007")
    assert (len(answer["cartons"]), answer["gaps"]) == (4, [])
    assert [(each["serial"], each["passed"]) for each in answer["duplicates"]] == [("2", 2)]


def test_either_end_may_be_restored_from_a_backup(writer, tmp_path, tmp_path_factory, url):
    writer.add(carton(1))
    assert labelgate(tmp_path, "backup", "--out", tmp_path / "b.zip").exit_code == 0
    add_many(writer, [carton(2), carton(3)])
    forward(tmp_path, url)
    spare = tmp_path_factory.mktemp("spare")
    assert labelgate(spare, "restore", tmp_path / "b.zip").exit_code == 0
    with Writer(spare) as restored:
        restored.add(carton(2, {"batch": "after"}))
    forward(spare, url)
    assert carton_count(url) == 4
    query(url, "TRUNCATE labelgate_events, labelgate_cartons CASCADE")
    forward(spare, url)
    assert carton_count(url) == 2


def test_errors_name_the_cause_and_never_the_password(writer, tmp_path, url):
    with_password = url.replace("plant@", "plant:hunter2@")
    for wrong, words in [
        (with_password.replace("/plant_", "/none_"), "does not exist"),
        (with_password.replace("hunter2", "hunter2%zz"), "Write the database as"),
    ]:
        result = labelgate(tmp_path, "forward", "--database", wrong)
        assert (result.exit_code, words in result.output) == (2, True), result.output
        assert "hunter2" not in result.output


def as_released(url):
    """The tables as 0.2.0 made them, and a role with the rights that its manual asked for."""
    query(url, files("edge_app.plant").joinpath("records.sql").read_text())
    role = url.split("/")[3].partition("?")[0]
    query(url, f"CREATE ROLE {role} LOGIN")
    query(url, f"GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA public TO {role}")
    query(url, f"GRANT UPDATE ON labelgate_cartons TO {role}")
    return url.replace("plant@", f"{role}@")


def rough_production(chance):
    """Boxes in order, with runs of unread ones, jumps and new batches."""
    box, batch, unread = 100, 0, 0
    for key in range(150):
        box += chance.choice([1] * 12 + [40, -25])
        batch += chance.random() < 0.06
        unread = max(0, unread - 1) or chance.choice([0] * 8 + [1, 2, 7])
        time = NOON + timedelta(seconds=key)
        if unread and chance.random() < 0.8:
            yield carton(key, {"batch": None}, Code.COVERED, time=time)
        else:
            yield carton(key, {"batch": f"B{batch}"}, unread and Code.GAP, box, time)


def test_a_recall_is_the_stations_own_before_and_after_the_upgrade(writer, tmp_path, url):
    chance, narrow = random.Random(30), as_released(url)
    cartons = [*rough_production(chance)]
    questions = [ask(f"B{number}", None, None) for number in range(6)]
    questions += [ask(None, str(number), None) for number in range(90, 330, 11)]
    questions += [ask(None, f"{number}..{number + 4}", None) for number in range(90, 330, 23)]

    def produce(first, last):
        while first < last:  # Each with a new connection, and often in the middle of a run.
            step = min(last - first, chance.randint(1, 9))
            add_many(writer, cartons[first : (first := first + step)])
            forward(tmp_path, narrow)

    def compare():
        doubts = set()
        for question in questions:
            here = [*trace_of(writer.reader, question)]
            assert [*plant_trace(narrow, question)] == here, question
            doubts.update(*(each.doubts for each in here))
        assert "by_neighbours" in doubts

    produce(0, 50)
    assert query(url, "SELECT to_regclass('labelgate_lines')") == [(None,)]
    compare()
    with visiting(url) as plant:
        bring_up_to_date(plant)
    produce(50, 150)
    compare()
    assert query(url, "SELECT sum(cartons) FROM labelgate_minutes") == [(150,)]
    query(url, "TRUNCATE labelgate_spans")  # As if a station of 0.2.0 had sent them.
    compare()
