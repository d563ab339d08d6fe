import csv
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest
from fastapi.testclient import TestClient

from edge_app.label.reasons import Code
from edge_app.plant.forwarder import Forwarder
from edge_app.plant.forwarding import to_database
from edge_app.records.writer import Writer
from edge_app.station.recipe_edits import accept
from tests.plant.page import plant_page
from tests.records.cartons import add_many, carton, labelgate, latest_audit
from tests.touchscreen.office import PIN, Office
from tests.touchscreen.panel import in_language
from tests.touchscreen.test_access import status_of

pytestmark = pytest.mark.peer
pytest.importorskip("psycopg")

from edge_app.plant import page  # noqa: E402
from edge_app.plant.database import visiting  # noqa: E402
from edge_app.plant.summaries import bring_up_to_date  # noqa: E402
from tests.plant.test_database import forward  # noqa: E402
from tests.records.postgres import query  # noqa: E402


def ago(minutes):
    return datetime.now().astimezone() - timedelta(minutes=minutes)


@pytest.fixture
def lines(tmp_path_factory, url):
    """Both passed the boxes 5 and 6, but the west's PLC put its 6 in the reject bin."""
    with ExitStack() as parts:
        east, west = offices = [Office(tmp_path_factory.mktemp("line")) for _ in range(2)]
        for office, name in zip(offices, ("east", "<b>west"), strict=True):
            parts.enter_context(office.parts)
            office.records.start_run(name)
        east.status = east.status.model_copy(update={"job": east.start_job().job})
        accept(east.records, "carton", 1)
        codes = [None] * 6 + [Code.FADED, Code.FADED, Code.GAP, None]
        add_many(
            east.records,
            [carton(n, None, code, n, ago(104 - 10 * n)) for n, code in enumerate(codes, start=1)],
        )
        east.records.add(carton(11, code=Code.GAP, time=ago(0), is_test=True))
        add_many(west.records, [carton(n, None, None, n, ago(0.5)) for n in (5, 6, 7)])
        west.records.add_outcome(2, "reject_confirmed")
        for office in offices:
            forward(office.station, url)
        yield east, west


@pytest.fixture
def visitor(office, url):
    app = page.create_plant_app(office.setup, url)

    def visitor(name=None):
        client = TestClient(app, base_url="http://localhost:8800")
        if name:
            client.post("/api/session", json={"name": name, "pin": PIN}).raise_for_status()
        return client

    yield visitor
    app.state.parts.reader.close()


def test_nothing_is_shown_without_a_sign_in_even_on_loopback(office, visitor):
    stranger = visitor()
    paths = stranger.get("/openapi.json").json()["paths"]
    routes = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
    closed = [route for route in routes if "/session" not in route]
    secret = labelgate(office.station, "tokens", "add", "mes").stdout.strip()
    stranger.headers["Authorization"] = f"Bearer {secret}"
    assert [status_of(stranger, route) for route in closed] == [401] * 7
    operator = visitor("operator")
    for route in ("GET /api/recall", "POST /api/repeats/acknowledge"):
        assert status_of(operator, route) == 403


def test_lines_trends_and_a_recall(lines, visitor, url, office, monkeypatch):
    get = visitor("quality").get
    query(
        url, "UPDATE labelgate_lines SET heard = now() + interval '1 hour' WHERE station = 'east'"
    )
    query(url, "UPDATE labelgate_lines SET heard = now() - interval '6 s' WHERE station <> 'east'")
    shown = {line["state"]["station"]: line for line in get("/api/plant").json()["lines"]}
    east, west = shown["east"], shown["<b>west"]
    assert (east["state"]["order"], east["cartons"], east["rejects"]) == ("PO-1", 6, 3)
    assert (east["silent_s"], west["silent_s"] >= 6, west["state"]["per_minute"]) == (None, True, 3)

    trends = get("/api/trends?hours=2&line=east").json()
    totals = [(reason, sum(counts)) for reason, counts in trends["rejects"].items()]
    assert (totals, sum(trends["cartons"])) == ([("faded", 2), ("gap", 1)], 10)
    assert trends["rejects"]["gap"].index(1) > trends["rejects"]["faded"].index(1)

    found = get("/api/cartons?serial=5").json()
    assert [each["station"] for each in found["cartons"]] == ["<b>west", "east"]
    assert found["findings"][0].startswith("Duplicate 5")
    with zipfile.ZipFile(io.BytesIO(get("/api/recall?batch=B007").content)) as recall:
        assert len([*csv.DictReader(io.StringIO(recall.read("recall.csv").decode()))]) == 14
    assert latest_audit(office.reader, "recall_downloaded").who == "quality"
    monkeypatch.setattr(page, "LARGEST_DOWNLOAD", 13)
    assert get("/api/recall").status_code == get("/api/cartons").status_code == 409


def test_a_serial_that_passed_twice_alarms_until_acknowledged_and_again(lines, visitor, url):
    overview, quality = page.Overview(url), visitor("quality")
    (repeat,) = overview.look().repeats
    assert (repeat.serial, [each.station for each in repeat.passes]) == ("5", ["east", "<b>west"])
    quality.post("/api/repeats/acknowledge", json={"keys": [str(repeat.key)]}).raise_for_status()
    assert overview.look().repeats == []
    lines[1].records.add(carton(4, serial=5))
    forward(lines[1].station, url)
    assert [len(each.passes) for each in overview.look().repeats] == [3]


def test_lines_that_send_the_same_serials_at_once_are_both_seen(tmp_path_factory, url):
    with visiting(url) as plant:
        bring_up_to_date(plant)
    senders = []
    for name, numbers in (("east", range(60)), ("west", reversed(range(60)))):
        with Writer(folder := tmp_path_factory.mktemp(name)) as writer:
            writer.start_run(name)
            add_many(writer, [carton(number, serial=number) for number in numbers])
        senders.append(Forwarder(folder, lambda reader: to_database(url, reader)))
    with ThreadPoolExecutor() as pool:
        [*pool.map(Forwarder.send_some, senders)]
    for sender in senders:
        sender.close()
    assert len(page.Overview(url).look().repeats) == 60


@pytest.mark.browser
@in_language("zh")
def test_the_page_in_a_browser(lines, url, cluster, open_panel, language):
    east, _ = lines
    east.alarms.follow("camera", "The camera is gone")
    assert labelgate(east.station, "recipes", "publish", "carton", "--database", url).exit_code == 0
    forward(east.station, url)
    query(
        url, "UPDATE labelgate_lines SET heard = now() + interval '1 hour' WHERE station = 'east'"
    )
    with plant_page(url) as client:
        panel = open_panel(str(client.base_url), language)
        panel.tap("Sign in")
        panel.retype("quality")
        panel.key_in(PIN)
        for text in ("<b>west", "PO-1", "Camera fault", "Silent"):
            panel.sees(text)
        panel.look("plant-lines")
        panel.tap("Open", within="header")
        panel.sees("box_number batch=B007")
        panel.look("plant-repeats")
        panel.tap("Acknowledge")
        panel.sees("Silent lines: {silent} of {total}", within="header", silent=1, total=2)
        panel.go("Trends")
        panel.sees("Faded print")
        panel.look("plant-trends")
        panel.go("Search", "Batch")
        panel.retype("B007")
        panel.sees("{first}–{last} of {total}", first=1, last=14, total=14)
        panel.look("plant-search")
        with panel.page.expect_download():
            panel.tap("Download")
        panel.go("Recipes")
        panel.sees("No. {number}", within="td .badge", number=1)
        panel.look("plant-recipes")
        cluster.stop()
        try:
            panel.sees("No connection to the plant database", within="#stale")
        finally:
            cluster.start()
        panel.page.locator("#stale").wait_for(state="hidden")
