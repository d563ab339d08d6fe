"""What needs neither a broker nor a database."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.errors import UserError
from edge_app.label.reasons import Code
from edge_app.plant.state import LineState
from edge_app.records import tables
from edge_app.records.feed import CartonEvent, OutcomeEvent, ReviewEvent
from edge_app.settings.config import CONFIG_NAME, load_config
from edge_app.station.config_log import log_config
from tests.records.cartons import carton, latest_audit

MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")


def test_a_poller_misses_nothing_whatever_its_limit(office):
    for key in range(1, 13):
        office.records.add(carton(key, code=Code.GAP if key % 3 == 0 else None, serial=key))
        if key > 2:
            office.records.add_outcome(key - 2, "passed_exit")
    office.records.append(tables.reviews, inspection_id=3, who="qa", decision="confirmed", why="x")
    get = office.browser().get

    @settings(derandomize=True, max_examples=4, deadline=None)
    @given(st.lists(st.integers(1, 5), min_size=13, max_size=13))
    def poll(limits):
        cartons, later = [], {}
        for limit in limits:
            last = cartons[-1] if cartons else {"record_id": 0, "hash": ""}
            news = get("/api/cartons", params={"after": last["record_id"], "limit": limit}).json()
            assert news["follows"] == last["hash"] and len(news["cartons"]) <= limit
            cartons += news["cartons"]
            later |= {
                each["hash"]: each["record_id"] for each in news["outcomes"] + news["reviews"]
            }
        assert [each["record_id"] for each in cartons] == [*range(1, 13)]
        assert [*later.values()] == [*range(1, 11), 3]

    poll()
    (third,) = get("/api/cartons?after=2&limit=1").json()["cartons"]
    assert (third["verdict"], third["batch"], third["serials"]) == ("reject", "B007", ["3"])
    assert third["time"] == "2026-03-01T12:00:00+08:00"
    assert get("/api/cartons?after=13").status_code == 409
    assert get("/api/cartons?after=1&verdict=pass").status_code == 422


def test_the_manual_has_each_message_with_all_its_keys():
    examples = map(json.loads, re.findall(r"(?s)```json\n(.*?)```", MANUAL))
    kinds = (CartonEvent, OutcomeEvent, ReviewEvent, LineState)
    for kind, example in zip(kinds, examples, strict=True):
        assert kind.model_validate(example).model_dump(mode="json") == example
        assert [key for key in example if f"`{key}`" not in MANUAL] == []


@pytest.mark.parametrize(
    "section",
    [
        "mqtt: {url: 'http://line:hunter2@broker'}",
        "mqtt: {url: 'mqtt://line:hunter2/x@broker'}",
        "mqtt: {url: 'mqtt://line:hunter2'}",
        "mqtt: 'mqtt://line:hunter2@broker'",
        "mqtt: {url: 'mqtt://line:hunter2@broker', ca_certificate: ca.pem}",
        "mqtt: {url: 'mqtt://line:hunter2@broker', topic: 'plant/#'}",
        "mqtt: {url: 'mqtt://broker', password: hunter2}",
        "plant_database: {url: 'mysql://line:hunter2@plant'}",
    ],
)
def test_a_wrong_section_is_refused_without_its_password(tmp_path, section):
    (tmp_path / CONFIG_NAME).write_text(section)
    with pytest.raises(UserError, match=r"line 1: (mqtt|plant_database)") as refusal:
        load_config(tmp_path)
    assert "hunter" not in str(refusal.value)


def test_the_audit_trail_has_the_broker_and_not_its_password(writer, tmp_path):
    (tmp_path / CONFIG_NAME).write_text("mqtt: {url: 'mqtts://line:hunter2@broker'}")
    log_config(tmp_path, writer)
    assert latest_audit(writer.reader, "config_changed").new == {"mqtt.url": "mqtts://***@broker"}
