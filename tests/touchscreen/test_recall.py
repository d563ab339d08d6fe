"""The screen's search, `trace` and the recall's files: one answer, with every carton in it."""

import csv
import io
import json
import time
import zipfile
from datetime import datetime, timedelta
from random import Random

import pytest
from openpyxl import load_workbook

from edge_app.label.inspection import not_inspected
from edge_app.label.job import Job
from edge_app.label.reasons import Code, Reason
from edge_app.records import tables
from edge_app.records.export.columns import csv_cell
from edge_app.records.question import ask
from edge_app.records.search import trace_of
from edge_app.records.trace import Trace
from tests.records.cartons import NOON, add_many, add_picture, carton, labelgate, rows_of


def add(office, job, batch, box, seen="pass", has_rule=True, **more):
    """A carton that truly is this box of this batch, and how the station saw it."""
    number = office.reader.last_id() + 1
    fields = {"batch": batch, "box_number": str(box)}
    fields |= {"blot": {"batch": None}, "smear": {"box_number": "8888"}}.get(seen, {})
    fields |= {"other_label": {"batch": "Z999"}, "no_box": {"box_number": None}}.get(seen, {})
    code, field = {
        "blot": (Code.DAMAGED_PRINT, "batch"),
        "smear": (Code.UNCERTAIN, "box_number"),
        "no_box": (Code.MISSING_FIELD, "box_number"),
        "other_label": (Code.UNEXPECTED_VALUE, "batch"),
        "tare": (Code.TARE, "net_weight"),
    }.get(seen, (None, None))
    serial = box if has_rule and seen in ("pass", "tare", "other_label") else None
    when = NOON + timedelta(minutes=number)
    record = carton(number, fields, None, serial, when, job_id=job and job.id, **more)
    inspection = record.inspection
    if code:
        inspection = inspection.rejected(Reason(code=code, field=field, message="It is wrong"))
    elif seen != "pass":
        inspection = not_inspected(Code(seen), "It was not read")
    return office.records.add(record.model_copy(update={"inspection": inspection}))


def make_history(office, random):
    """Returns each production record's true batch and box."""
    truth = {}
    for _ in range(6):
        batch, first = random.choice(["A1", "B2", "C3"]), random.randrange(1, 40)
        expects, has_rule = random.random() < 0.5, random.random() < 0.5
        job = office.records.start_job(Job(expected={"batch": batch} if expects else {}), "op")
        ways = ["bypassed", "no_label", "blot", "smear", "no_box", "tare"]
        ways += ["other_label"] * expects + ["pass"] * random.randrange(8)
        # With no pass in it, nothing could say what a job's unread cartons were.
        seen = random.choices(ways, k=random.randrange(12))
        seen.insert(random.randrange(len(seen) + 1), "pass")
        for box, way in enumerate(seen, start=first):
            record = add(office, job, batch, box, way, has_rule)
            truth[record.id] = batch, box
            for outcome in random.sample(["passed_exit", "lost"], random.randrange(3)):
                office.records.add_outcome(record.id, outcome)
            if way != "pass":
                for decision in random.sample(["confirmed", "overturned"], random.randrange(3)):
                    review = {"who": "qa", "decision": decision, "why": "Seen"}
                    office.records.append(tables.reviews, inspection_id=record.id, **review)
        if random.random() < 0.5:
            add(office, job, batch, 1, random.choice(["pass", "no_label"]), is_test=True)
    return truth


def some_conditions(random, records):
    low, key = random.randrange(1, 45), random.randrange(1, records)
    named = {
        "batch": random.choice(["A1", "b2", "C3"]),
        "serial": random.choice([str(low), f"{low}..{low + random.randrange(8)}"]),
    }
    others = {
        "record": f"{key}..{key + random.randrange(30)}",
        "since": (NOON + timedelta(minutes=key // 2)).isoformat(),
        "verdict": random.choice(["pass", "reject"]),
        "outcome": random.choice(["passed_exit", "lost", "unknown"]),
        "review": random.choice(["confirmed", "overturned", "unreviewed"]),
    }
    some = random.sample(list(named.items()), random.choice([0, 1, 1, 1, 2]))
    return dict(some + random.sample(list(others.items()), random.choice([0, 0, 1, 2])))


def on_the_screen(browser, conditions):
    listed, paging = [], {}
    while True:
        page = browser.get("/api/cartons", params=conditions | paging | {"limit": 9}).json()
        if not page["cartons"]:
            assert page["total"] == len(listed)
            assert page["uncertain"] == sum(bool(doubts) for _, doubts in listed)
            return listed[::-1]
        listed += [(each["id"], " ".join(each["doubts"])) for each in page["cartons"]]
        paging = {"up_to_id": listed[-1][0] - 1}


def in_rows(rows):
    return [(int(row["record_id"]), row["uncertain"] or "") for row in rows]


def in_sheet(path):
    headings, *rows = load_workbook(path)["Cartons"].values
    return in_rows(dict(zip(headings, row, strict=True)) for row in rows)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]
)
def test_every_way_of_asking_agrees_and_misses_no_carton(office, tmp_path_factory, seed):
    random, browser = Random(seed), office.browser("quality")
    truth = make_history(office, random)
    everything = list(office.reader.stream())
    for _ in range(8):
        conditions, out = some_conditions(random, len(truth)), tmp_path_factory.mktemp("recall")
        # With no index to go by: every record is looked at.
        question = ask(**dict.fromkeys(("batch", "serial", "record")) | conditions)
        right = [(f.detail.record.id, " ".join(f.doubts)) for f in Trace(question, everything)]
        options = [f"--{name}={value}" for name, value in conditions.items()]
        traced = labelgate(office.station, "trace", *options, "--json", "--out", out)
        cartons = json.loads(traced.stdout)["cartons"]
        download = zipfile.ZipFile(
            io.BytesIO(browser.get("/api/recall", params=conditions).content)
        )
        assert [(each["record"]["id"], " ".join(each["uncertain"])) for each in cartons] == right
        assert on_the_screen(browser, conditions) == right, conditions
        assert in_rows(rows_of(out / "recall.csv")) == in_sheet(out / "recall.xlsx") == right
        assert download.read("recall.csv") == (out / "recall.csv").read_bytes()
    for batch, box in set(truth.values()):
        for asked in ({"batch": batch}, {"serial": f"{box}..{box}"}, {"serial": str(box)}):
            question = ask(**dict.fromkeys(("batch", "serial", "record")) | asked)
            found = {f.detail.record.id: f.doubts for f in trace_of(office.reader, question)}
            place, value = (0, batch) if "batch" in asked else (1, box)
            belong = {key for key, true in truth.items() if true[place] == value}
            certain = {key for key, doubts in found.items() if not doubts and key in truth}
            assert certain <= belong <= found.keys(), asked


def a_batch_with_a_bypass(office, has_rule=True):
    """Its job names no batch. Boxes 402 and 403 are bypassed, and 405's batch is blotted."""
    job = office.records.start_job(Job(), "operator")
    seen = ["pass", "pass", "bypassed", "bypassed", "pass", "blot", "pass"]
    records = [add(office, job, "B7", 400 + n, way, has_rule) for n, way in enumerate(seen)]
    for box, way in enumerate(["pass", "bypassed", "pass"], start=900):
        add(office, job, "C8", box, way, has_rule)
    return records


@pytest.mark.parametrize("has_rule", [True, False])
def test_unread_cartons_are_placed_by_their_neighbours(office, has_rule):
    a_batch_with_a_bypass(office, has_rule)
    browser, near = office.browser(), "by_neighbours"
    batch = on_the_screen(browser, {"batch": "B7"})
    assert batch == list(enumerate(["", "", near, near, "", near, ""], start=1))
    assert on_the_screen(browser, {"serial": "402..403"}) == [(3, near), (4, near)]
    assert on_the_screen(browser, {"serial": "404..500"}) == [(5, ""), (6, ""), (7, "")]
    assert on_the_screen(browser, {"review": "unreviewed"}) == [(6, "")]
    table = labelgate(office.station, "trace", "--serial", "404..406").stdout
    assert "405 never passed" in table and "never seen" not in table


def test_a_range_is_found_on_a_label_that_names_its_box_otherwise(office):
    add_many(office.records, [carton(1, {"case_no": "17"}), carton(2, {"case_no": "30"})])
    assert on_the_screen(office.browser(), {"serial": "10..20"}) == [(1, "other_field")]


def test_a_recall_has_the_pictures_and_says_where_there_is_none(office, tmp_path_factory):
    records, out = a_batch_with_a_bypass(office), tmp_path_factory.mktemp("stick") / "recall"
    folders = {0: "passes", 1: "labels", 4: "labels", 5: "rejects", 6: "passes"}
    paths = [add_picture(office.records, records[n], folder) for n, folder in folders.items()]
    paths[2].unlink()
    paths[4].write_bytes(b"another")
    result = labelgate(office.station, "trace", "--batch", "B7", "--out", out)
    assert "Wrote 7 cartons" in result.output and "3 uncertain, 3 with no picture" in result.output
    rows = rows_of(out / "recall.csv")
    assert [row["picture_note"] for row in rows] == [
        *("the whole frame", "the label, flattened", "none was kept", "none was kept"),
        *("purged or lost", "the whole frame", "CHANGED since it was kept"),
    ]
    assert (out / rows[1]["picture"]).read_bytes() == b"picture 2"
    reply = office.browser("quality").get("/api/recall", params={"batch": "B7"})
    files = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    assert set(zipfile.ZipFile(io.BytesIO(reply.content)).namelist()) == files
    assert office.browser().get("/api/cartons/2/label").content == b"picture 2"
    assert labelgate(office.station, "trace", "--batch", "C8", "--out", out).exit_code == 2


def test_the_audit_trail_is_filtered_and_downloaded(office):
    for who, action, days in (
        ("=Eve", "reviewed", 0),
        ("=Eve", "hold_placed", 1),
        ("Bo", "reviewed", 1),
    ):
        entry = {"who": who, "action": action, "subject": "", "why": "因为"}
        office.records.append(tables.audit, time=NOON + timedelta(days=days), **entry)
    browser, last = office.browser("quality"), office.reader.mark().audit
    for conditions, keys in (
        ({"who": "=Eve"}, [last - 2, last - 1]),
        ({"action": "reviewed", "since": (NOON + timedelta(hours=1)).isoformat()}, [last]),
        ({"before": (NOON + timedelta(hours=1)).isoformat()}, [last - 2]),
    ):
        listed = browser.get("/api/audit", params=conditions).json()
        text = browser.get("/api/audit/download", params=conditions).content.decode("utf-8-sig")
        rows = list(csv.DictReader(text.splitlines()))
        assert [each["id"] for each in listed][::-1] == [int(r["entry_id"]) for r in rows] == keys
    assert (rows[0]["who"], rows[0]["why"]) == ("'=Eve", "因为")


@pytest.mark.parametrize("named", [{}, {"batch": "B7"}])
def test_a_recall_of_what_passed_holds_the_bypassed_cartons(office, named):
    a_batch_with_a_bypass(office)

    def verdicts(verdict):
        asked = named | {"verdict": verdict, "record": "1..7"}
        recall = office.browser("quality").get("/api/recall", params=asked).content
        lines = zipfile.ZipFile(io.BytesIO(recall)).read("recall.csv").decode("utf-8-sig")
        return [row["verdict"] for row in csv.DictReader(lines.splitlines())]

    assert verdicts("pass") == ["pass", "pass", "bypassed", "bypassed", "pass", "pass"]
    assert verdicts("reject") == ["reject"]
    noted = office.reader.audit_trail(1)[0]
    assert (noted.who, noted.action) == ("quality", "recall_downloaded")
    assert noted.new == named | {"verdict": "reject", "record": "1..7"}


@pytest.mark.parametrize("text", [";=1+1", 'a;"@SUM(A1)"', "a; +1;＝1"])
def test_no_part_of_a_cell_is_a_formula_where_excel_splits_at_semicolons(text):
    assert all(part.startswith("'") for part in csv_cell(text).split(";")[1:])
    assert csv_cell("dry; -18") == "dry;' -18" and csv_cell("a;b;-18") == "a;b;-18"


@pytest.mark.parametrize(("typed", "found"), [("1140", [1]), ("001140", [1]), ("A1140", [2])])
def test_a_number_is_found_without_its_leading_zeros(office, typed, found):
    add_many(office.records, [carton(1, {"box_number": box}) for box in ("01140", "A1140")])
    assert [key for key, _ in on_the_screen(office.browser(), {"serial": typed})] == found


def test_a_range_with_a_dash_gets_a_hint(office):
    add_many(office.records, [carton(1, {"box_number": "01140"})])
    traced = labelgate(office.station, "trace", "--serial", "1140-1190")
    assert (traced.exit_code, "two dots" in traced.output) == (1, True)


def test_a_span_holds_both_of_an_hour_that_comes_twice(office):
    first = datetime.fromisoformat("2027-10-31T02:10+02:00")
    add_many(office.records, [carton(1, time=first + timedelta(hours=n)) for n in range(3)])
    since, until = "2027-10-31T02:00", "2027-10-31T02:30"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        shown = on_the_screen(office.browser(), {"since": since, "before": until})
        traced = labelgate(office.station, "trace", "--since", since, "--until", until).stdout
    time.tzset()
    assert len(shown) == 2 and "2 cartons" in traced
