import csv
import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.judge.serials import admit
from edge_app.label.job import Job
from edge_app.label.reasons import Code
from edge_app.records.trace import gaps_in
from edge_app.records.writer import Writer
from tests.records.cartons import NOON, carton, labelgate


def fill(writer):
    """Batch B007: 3 is reworked, 4 never passes, 5 and 6 never come, and 7 comes twice."""
    job = writer.start_job(Job(expected={"batch": "B007"}), "operator")
    boxes = [(1, None), (2, None), (3, Code.GAP), (3, None), (4, Code.GAP), (7, None), (7, None)]
    for index, (number, code) in enumerate(boxes, start=1):
        time = NOON + timedelta(hours=index)
        writer.add(carton(index, None, code, number, time, job_id=job.id), admit)
    later = NOON + timedelta(days=1)
    writer.add(carton(8, {"batch": None}, Code.COVERED, time=later, job_id=job.id))
    writer.add(carton(9, {"batch": "=C1", "note": "B007"}, serial=2, time=later))
    writer.add(carton(10, {"net": "1.5"}, gs1="010950600013435210L9\x1d21S1", time=later))
    writer.add(carton(11, {"lot": "批\x00" + "长" * 3000, "kind": "Z5"}, time=later))


QUESTIONS = [
    (["--batch", "b007"], [1, 2, 3, 4, 5, 6, 7, 8]),
    (["--batch", "L9"], [10]),
    (["--batch", "Z5"], [11]),
    (["--serial", "S1"], [10]),
    (["--serial", "2"], [2, 9]),
    (["--batch", "B007", "--serial", "2..4"], [2, 3, 4, 5]),
    (["--serial", "7..8"], [6, 7, 8]),
    (["--record", "3..8", "--review", "unreviewed", "--outcome", "unknown"], [3, 5, 7, 8]),
    (["--verdict", "reject"], [3, 5, 7, 8]),
    (["--since", "2026-03-01T14:00+08:00", "--until", "2026-03-01T16:00+08:00"], [2, 3]),
    (["--batch", "' OR 1=1 --"], []),
]


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    with Writer(tmp_path_factory.mktemp("station")) as writer:
        writer.start_run("line 1")
        fill(writer)
        yield writer.path.parent


def traced(station, *options):
    result = labelgate(station, "trace", "--json", *options)
    answer = json.loads(result.stdout)
    assert result.exit_code == (0 if answer["cartons"] else 1)
    return answer


def keys(answer):
    return [each["record"]["id"] for each in answer["cartons"]]


def gaps(answer):
    return [(gap["first"], gap["last"], gap["kind"]) for gap in answer["gaps"]]


@pytest.mark.parametrize(("options", "found"), QUESTIONS)
def test_it_finds_these_and_no_others(station, options, found):
    assert keys(traced(station, *options)) == found


def test_gaps_and_duplicates_but_not_rework(station):
    answer = traced(station, "--batch", "B007", "--verdict", "pass")
    assert keys(answer) == [1, 2, 4, 6]
    assert gaps(answer) == [(4, 4, "never_passed"), (5, 6, "never_seen")]
    (duplicate,) = answer["duplicates"]
    assert (duplicate["serial"], duplicate["passed"], len(duplicate["cartons"])) == ("7", 1, 2)
    to_the_ends = traced(station, "--batch", "B007", "--serial", "6..9")
    assert gaps(to_the_ends) == [(6, 6, "never_seen"), (8, 9, "never_seen")]
    assert traced(station, "--verdict", "reject")["gaps"] is None


def test_the_table_and_the_csv(station):
    table = labelgate(station, "trace", "--batch", "B007").stdout
    assert "8 cartons: 4 passed, 4 rejected" in table
    assert "Gap in box_number batch=B007: 5 to 6 never seen" in table
    assert "Duplicate 7 in box_number batch=B007: line 1 record 6 (pass), line 1 record 7" in table
    rows = csv.DictReader(labelgate(station, "trace", "--serial", 2, "--csv").stdout.splitlines())
    assert [row["batch"] for row in rows] == ["B007", "'=C1"]


@pytest.mark.parametrize("options", [["--serial", "9..1"], ["--csv", "--json"], ["--plant"]])
def test_a_wrong_call(station, options):
    assert labelgate(station, "trace", *options).exit_code == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(st.integers(1, 20), st.booleans()))
def test_gaps_cover_exactly_the_numbers_that_did_not_pass(has_passed):
    found = gaps_in("box", has_passed, (1, 20))
    listed = [(n, gap.kind) for gap in found for n in range(gap.first, gap.last + 1)]
    kinds = {None: "never_seen", False: "never_passed"}
    assert listed == [(n, kinds[has_passed.get(n)]) for n in range(1, 21) if not has_passed.get(n)]


def test_a_reject_with_a_wild_number_leaves_no_gap():
    found = gaps_in("box", {7: False, 500: True, 900: True, 903: False, 10**6: False}, None)
    unseen = [(gap.first, gap.last) for gap in found if gap.kind == "never_seen"]
    assert unseen == [(501, 899), (901, 902)]
