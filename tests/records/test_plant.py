import pytest

from edge_app.records import tables
from edge_app.records.writer import Writer
from tests.records.cartons import add_many, carton, labelgate
from tests.records.test_trace import QUESTIONS, fill, traced

pytestmark = pytest.mark.peer
pytest.importorskip("psycopg")

from edge_app.records import plant  # noqa: E402
from tests.records.postgres import query, running_cluster  # noqa: E402


@pytest.fixture(scope="module")
def cluster():
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def url(cluster):
    return cluster.new_database()


def forward(station, url):
    result = labelgate(station, "forward", "--database", url)
    assert result.exit_code == 0, result.output


def carton_count(url):
    return query(url, "SELECT count(*) FROM labelgate_cartons")[0][0]


def test_trace_answers_there_as_it_does_here(writer, tmp_path, url, monkeypatch):
    monkeypatch.setattr(plant, "LINKS_AT_ONCE", 4)
    fill(writer)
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
