import subprocess
from contextlib import closing
from functools import partial

import pytest

from edge_app.errors import UserError
from edge_app.plant import forwarder, mqtt
from edge_app.plant.forwarder import Forwarder
from edge_app.plant.forwarding import to_broker
from edge_app.records import tables
from edge_app.records.feed import news_after
from edge_app.records.writer import Writer
from edge_app.settings.plant_config import MqttConfig
from tests.plant.mosquitto import Broker, Subscriber
from tests.records.cartons import add_many, carton, labelgate
from tests.station.rig import wait_until

pytestmark = pytest.mark.peer


def publisher(station, url, **config):
    config = MqttConfig(url=url, topic="plant/1", **config)
    return closing(Forwarder(station, partial(to_broker, config)))


def publish(station, url, **config):
    with publisher(station, url, **config) as sender:
        while sender.send_some():
            pass


def test_it_publishes_the_feed_that_a_poller_gets_and_each_once(
    writer, tmp_path, broker, monkeypatch
):
    monkeypatch.setattr(forwarder, "LINKS_AT_ONCE", 50)
    with closing(Subscriber(broker, "plant/1")) as mes:
        add_many(writer, map(carton, range(120)))
        publish(tmp_path, broker.url)
        writer.add_outcome(1, "passed_exit")
        writer.append(tables.reviews, inspection_id=2, who="qa", decision="wrong_pass", why="Torn")
        publish(tmp_path, broker.url)
        wait_until(lambda: len(mes.events()) == 122, "the messages")
    news = news_after(writer.reader, 0, 200).model_dump(mode="json", exclude={"follows"})
    polled = [(kind, each) for kind, events in news.items() for each in events]
    assert [each for each in mes.heard if each[0] != "state"] == polled


def test_what_a_killed_broker_had_acknowledged_and_not_saved_is_sent_again(
    writer, tmp_path, broker
):
    Subscriber(broker, "plant/1").close()
    saved = (broker.folder / "mosquitto.db").read_bytes()
    with publisher(tmp_path, broker.url) as sender:
        for number in range(3):
            writer.add(carton(number))
            sender.send_some()
        broker.kill()
        (broker.folder / "mosquitto.db").write_bytes(saved)
        writer.add(carton(3))
        with pytest.raises(UserError):
            sender.send_some()
        broker.start()
        sender.send_some()
    with closing(Subscriber(broker, "plant/1")) as mes:
        wait_until(lambda: len(mes.events()) == 4, "the messages", 10)
    assert [each["record_id"] for _, each in mes.events()] == [1, 2, 3, 4]


def test_the_bookmark_moves_on_while_the_broker_answers(writer, tmp_path, broker, monkeypatch):
    monkeypatch.setattr(mqtt, "TRAIL_S", 0)
    with publisher(tmp_path, broker.url) as sender:
        positions = []
        for number in range(3):
            writer.add(carton(number))
            sender.send_some()
            positions.append(sender.position)
        assert f'"position":{positions[1]},' in (tmp_path / mqtt.BOOKMARK).read_text()


@pytest.mark.parametrize(("bookmark", "sent"), [(None, [2, 3, 4]), ("{torn", [1, 2, 3, 4])])
def test_a_restored_station_skips_nothing(
    writer, tmp_path, tmp_path_factory, broker, bookmark, sent
):
    writer.add(carton(1))
    assert labelgate(tmp_path, "backup", "--out", tmp_path / "b.zip").exit_code == 0
    add_many(writer, [carton(2), carton(3)])
    publish(tmp_path, broker.url)
    spare = tmp_path_factory.mktemp("spare")
    assert labelgate(spare, "restore", tmp_path / "b.zip").exit_code == 0
    (spare / mqtt.BOOKMARK).write_text(bookmark or (tmp_path / mqtt.BOOKMARK).read_text())
    with Writer(spare) as restored, closing(Subscriber(broker, "plant/1")) as mes:
        add_many(restored, [carton(number, {"batch": "after"}) for number in (2, 3, 4)])
        publish(spare, broker.url)
        wait_until(lambda: any(each["record_id"] == 4 for _, each in mes.events()), "the last")
    assert [each["record_id"] for _, each in mes.events()] == sent


def test_the_state_and_its_alarms_are_retained_until_the_last_will(office, broker):
    office.start_job()
    office.alarms.follow("camera", "The camera is gone")
    with publisher(office.station, broker.url) as sender:
        sender.send_some()
        state = broker.retained("plant/1/state")
    assert (state["state"], state["order"]) == ("ready", "PO-1")
    assert [alarm["code"] for alarm in state["alarms"]] == ["camera"]
    wait_until(lambda: broker.retained("plant/1/state")["state"] == "offline", "the will")


def test_tls_a_password_and_a_topic_that_is_refused(writer, tmp_path):
    def run(command):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)

    run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out ca.pem -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    )
    run("mosquitto_passwd -c -b passwords line hunter/2")
    (tmp_path / "acl").write_text("user line\ntopic plant/1/state\ntopic plant/1/cartons\n")
    files = {"certfile": "ca.pem", "keyfile": "key.pem", "password_file": "passwords"}
    settings = [f"{key} {tmp_path / file}" for key, file in (files | {"acl_file": "acl"}).items()]
    writer.add(carton(1))
    with closing(Broker(tmp_path, *settings)) as broker:
        url = f"mqtts://line:hunter%2F2@127.0.0.1:{broker.port}"
        publish(tmp_path, url, ca_certificate="ca.pem")
        bookmark = (tmp_path / mqtt.BOOKMARK).read_text()
        assert writer.reader.mark().hash in bookmark
        writer.add_outcome(1, "passed_exit")
        for wrong, authority, words in [
            (url, "ca.pem", "refuses: Not authorized"),
            (url.replace("%2F", ""), "ca.pem", "refuses: Not authorized"),
            (url, None, "certificate verify failed"),
            (url.replace("127.0.0.1", "localhost"), "ca.pem", "Hostname mismatch"),
            (url, "none.pem", "mqtt.ca_certificate"),
        ]:
            with pytest.raises(UserError, match=words) as refusal:
                publish(tmp_path, wrong, ca_certificate=authority)
            assert "hunter" not in str(refusal.value)
    assert (tmp_path / mqtt.BOOKMARK).read_text() == bookmark
