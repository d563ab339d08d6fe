from datetime import timedelta

import pytest

from edge_app.records import queries
from edge_app.records.history import StoredHistory
from edge_app.records.queries import Filter
from edge_app.records.writer import Writer
from tests.records.cartons import NOON, add_many, box, carton

RECORDS = 400
LATER = NOON + timedelta(days=1)


@pytest.fixture(scope="module")
def steps_of(tmp_path_factory):
    """Counts SQLite's own instructions, which no load on the machine changes."""

    def count(question):
        steps = []
        with writer.together() as connection:
            file = connection.connection.driver_connection
            file.set_progress_handler(lambda: steps.append(1), 1)
            question(connection)
            file.set_progress_handler(None, 1)
        return len(steps)

    with Writer(tmp_path_factory.mktemp("station")) as writer:
        writer.start_run("line 1")
        add_many(writer, (carton(number, serial=number) for number in range(1, RECORDS + 1)))
        yield count


@pytest.mark.parametrize("newest_first", [True, False])
@pytest.mark.parametrize(
    "matching",
    [
        Filter(job_id=2, verdict="pass", is_test=False),
        Filter(since=LATER, up_to_id=RECORDS),
        Filter(verdict="reject", is_reviewed=False),
        Filter(review="unreviewed"),
        Filter(review="overturned"),
        Filter(made_as="other", verdict="pass"),
        Filter(serial="other", verdict="pass"),
        Filter(reason="faded"),
    ],
)
def test_a_search_does_not_read_every_record(steps_of, matching, newest_first):
    assert steps_of(lambda file: queries.details(file, matching, 1, newest_first)) < RECORDS


def test_the_duplicate_check_does_not_read_every_record(steps_of):
    assert steps_of(lambda file: StoredHistory(file).passed_as(box(9999))) < RECORDS
    assert steps_of(lambda file: StoredHistory(file).nearest_seen(box(9999))) < RECORDS
