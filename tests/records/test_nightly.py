import json
import shutil
from collections import Counter
from datetime import date, datetime, time, timedelta, timezone
from pathlib import Path
from random import Random

import pytest

from edge_app.errors import UserError
from edge_app.label.reasons import Code
from edge_app.records import tables
from edge_app.records.export import nights
from edge_app.records.export.nightly import catch_up
from edge_app.records.writer import Writer
from edge_app.settings.records_config import ExportConfig
from tests.records.cartons import (
    add_many,
    add_picture,
    beside,
    carton,
    events_of,
    labelgate,
    rows_of,
)

pytestmark = pytest.mark.usefixtures("in_berlin")


def local(day, hour=12):
    return datetime(2026, 3, day, hour).astimezone()


def run_night(writer, due, **settings):
    def note(name, head):
        writer.append(tables.exports, name=name, up_to=head.model_dump())

    config = ExportConfig(**settings)
    folder = config.target(writer.path.parent)
    written = catch_up(writer.reader, config, due, note)
    return [folder / f"{Path(each.files[0].name).stem}.manifest.json" for each in written]


def carton_ids(manifest):
    return [int(row["carton_id"]) for row in rows_of(beside(manifest, ".csv"))]


@pytest.mark.parametrize(
    ("day", "at", "hours"),
    [
        (date(2026, 3, 29), time(0), [24, 23, 24]),
        (date(2026, 10, 25), time(0), [24, 25, 24]),
        (date(2026, 3, 29), time(2, 30), [24, 23, 24]),
        (date(2026, 10, 25), time(2, 30), [24, 25, 24]),
    ],
)
def test_missed_nights_across_a_change_of_the_clocks(writer, day, at, hours):
    start = datetime.combine(day - timedelta(days=1), at).astimezone()
    times = [(start + timedelta(minutes=30 * step)).astimezone() for step in range(150)]
    add_many(writer, (carton(step + 1, time=moment) for step, moment in enumerate(times)))
    manifests = run_night(writer, nights.last_night(times[-1], at), at=at)
    assert [len(carton_ids(each)) / 2 for each in manifests] == hours
    days = [str(day + timedelta(days=step)) for step in (-1, 0, 1)]
    assert [each.name.removeprefix("records-line_1-")[:10] for each in manifests] == days
    rows = [row for each in manifests for row in rows_of(beside(each, ".csv"))]
    sent = times[: 2 * sum(hours)]
    assert [row["inspected_at"] for row in rows] == [t.isoformat("T", "milliseconds") for t in sent]
    offsets = [event["eventTimeZoneOffset"] for each in manifests for event in events_of(each)]
    assert offsets == [moment.isoformat()[-6:] for moment in sent]
    if at == time(0):
        bars = beside(manifests[1], ".html").read_text().count('<rect class="pass"') - 1
        assert bars == hours[1]


@pytest.mark.parametrize("at", [time(0), time(2, 30), time(23, 59)])
@pytest.mark.parametrize("start", [(3, 27), (10, 23)])
def test_one_night_falls_due_a_day(start, at):
    first = datetime(2026, *start, 12, tzinfo=timezone.utc)
    due = [nights.last_night(first + timedelta(minutes=10 * step), at) for step in range(4 * 144)]
    assert due == sorted(due)
    assert len(set(due)) == len({night.date() for night in due}) == 5


def test_midnight_divides_to_the_microsecond(writer):
    midnight = local(2, 0)
    add_many(
        writer, [carton(1, time=midnight - timedelta(microseconds=1)), carton(2, time=midnight)]
    )
    assert list(map(carton_ids, run_night(writer, midnight))) == [[1]]
    assert list(map(carton_ids, run_night(writer, local(3, 0)))) == [[2]]
    assert list(map(carton_ids, run_night(writer, local(9, 0)))) == [[]]


def test_a_clock_that_jumps_neither_skips_nor_repeats(writer):
    random, sent, count = Random(1), [], 0
    for day in range(1, 6):
        for years in [*random.choices([0, 0, -56, 70], k=5), 0]:
            count += 1
            writer.add(carton(count, time=local(day) + timedelta(days=365 * years)))
        sent += [key for each in run_night(writer, local(day + 1, 0)) for key in carton_ids(each)]
    assert sent == list(range(1, count + 1))


def test_what_happens_later_goes_out_later_and_once(writer):
    good, bad = add_many(writer, [carton(1, time=local(1)), carton(2, None, Code.GAP, 2, local(1))])
    (first,) = run_night(writer, local(2, 0))
    writer.add_outcome(good.id, "passed_exit")
    writer.append(tables.reviews, inspection_id=bad.id, who="qa", decision="overturned", why="Fine")
    writer.append(tables.audit, time=local(2), who="qa", action="reviewed", subject="", why="")
    add_picture(writer, bad)
    (second,), (third,) = run_night(writer, local(3, 0)), run_night(writer, local(4, 0))
    updates = rows_of(beside(second, ".updates.csv"))
    assert [(row["record_id"], row["event"], row["value"], row["who"]) for row in updates] == [
        ("1", "outcome", "passed_exit", ""),
        ("2", "image", "images/rejects/0/2.jpg", ""),
        ("2", "review", "overturned", "qa"),
    ]
    assert (beside(second, ".pictures") / "2.jpg").is_file()
    assert [row["action"] for row in rows_of(beside(second, ".audit.csv"))] == ["reviewed"]
    (observed, _), (commissioned,) = events_of(first), events_of(second)
    assert (observed["action"], commissioned["action"]) == ("OBSERVE", "ADD")
    assert observed["eventID"] != commissioned["eventID"]
    assert [rows_of(path) for path in third.parent.glob(beside(third, "*.csv").name)] == [[]] * 3
    before, after = (json.loads(each.read_text()) for each in (first, second))
    assert after["follows"] == before["chain_head"]


class Crash(BaseException):
    pass


@pytest.mark.parametrize(
    ("crashes_in", "step"), [("note", 0), ("note", 1), ("rename", 0), ("rename", 3), ("rename", 7)]
)
def test_a_crash_repeats_nothing_though_the_receiver_takes_files_away(
    writer, tmp_path, monkeypatch, crashes_in, step
):
    add_many(writer, (carton(day, time=local(day)) for day in (1, 2)))
    owner, name = (writer, "append") if crashes_in == "note" else (Path, "replace")
    usual, left, received = getattr(owner, name), iter(range(step)), Counter()

    def receive():
        for path in (tmp_path / "exports").glob("records-*"):
            if path.suffixes == [".csv"]:
                received.update(row["carton_id"] for row in rows_of(path))
            path.unlink()

    def until_the_crash(*arguments, **values):
        if next(left, None) is None:
            raise Crash
        return usual(*arguments, **values)

    with monkeypatch.context() as patches, pytest.raises(Crash):
        patches.setattr(owner, name, until_the_crash)
        run_night(writer, local(3, 0))
    receive()
    run_night(writer, local(3, 0))
    receive()
    assert received == {"1": 1, "2": 1}
    assert list((tmp_path / "exports").iterdir()) == []


def test_a_share_that_is_not_mounted_is_not_made_up(writer, tmp_path_factory):
    share = tmp_path_factory.mktemp("mount") / "labelgate"
    writer.add(carton(1, time=local(1)))
    with pytest.raises(UserError, match=f"Cannot export to {share}"):
        run_night(writer, local(2, 0), folder=share)
    share.mkdir()
    assert list(map(carton_ids, run_night(writer, local(2, 0), folder=share))) == [[1]]


@pytest.mark.parametrize("is_sent_before_the_loss", [True, False])
def test_a_restored_station_goes_on_without_doubles(
    writer, tmp_path, tmp_path_factory, is_sent_before_the_loss
):
    share, spare = tmp_path_factory.mktemp("share"), tmp_path_factory.mktemp("spare")
    add_many(writer, (carton(day, time=local(day)) for day in (1, 2)))
    run_night(writer, local(2, 0), folder=share)
    assert labelgate(tmp_path, "backup", "--out", tmp_path / "b.zip").exit_code == 0
    if is_sent_before_the_loss:
        writer.add(carton(3, time=local(2)))
        run_night(writer, local(3, 0), folder=share)
    assert labelgate(spare, "restore", tmp_path / "b.zip").exit_code == 0
    with Writer(spare) as restored:
        restored.add(carton(4, time=local(3)))
        run_night(restored, local(4, 0), folder=share)
    sent = sorted(key for each in share.glob("*.manifest.json") for key in carton_ids(each))
    assert sent == ([1, 2, 3, 4] if is_sent_before_the_loss else [1, 2, 4])


def test_by_command_it_sends_only_what_is_new(writer, tmp_path):
    writer.add(carton(1, time=datetime.now().astimezone()))
    writer.close()
    assert "Wrote 1 records" in labelgate(tmp_path, "export", "--new").output
    assert "Wrote 0 records" in labelgate(tmp_path, "export", "--new").output
    assert labelgate(tmp_path, "verify", "--manifest", tmp_path / "exports").exit_code == 0


def test_it_does_not_take_the_last_room_from_the_records(writer, monkeypatch):
    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=400 * 10**6))
    with pytest.raises(UserError, match="room is needed"):
        run_night(writer, local(2, 0))
