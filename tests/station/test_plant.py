"""A running station, or one with a taught recipe, and the rest of the plant."""

import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from edge_app.approval.reviews import ReviewCarton
from edge_app.records.feed import entries, events
from edge_app.records.reader import Reader
from edge_app.records.writer import Writer
from edge_app.settings.recipes import load_recipes, save_recipe
from edge_app.station.recipe_edits import accept
from tests.plant.conftest import broker, cluster, url  # noqa: F401
from tests.plant.mosquitto import Subscriber
from tests.records.cartons import labelgate, latest_audit
from tests.station.rig import BATCH, wait_until
from tests.touchscreen.office import Office
from tests.touchscreen.test_tokens import with_token

# ruff: noqa: F811


@pytest.mark.peer
def test_every_record_arrives_in_order_through_three_kills(build_rig, broker, cluster, url):
    from tests.records.postgres import query

    with closing(Subscriber(broker, "plant/1")) as mes:
        rig = build_rig(
            line={"stop_after_rejects": None},
            mqtt={"url": broker.url, "topic": "plant/1", "alarm_after_s": 0},
            plant_database={"url": url, "alarm_after_s": 0},
        )
        rig.start()
        rig.wait_for_ready()
        rig.run_belt()
        wait_until(lambda: len(mes.events()) > 3, "the first messages")
        broker.kill()
        cluster.stop()
        wait_until(lambda: {"mqtt", "plant_database"} <= rig.alarms(), "the alarms")
        rig.send(ReviewCarton(who="qa", record_id=3, decision="confirmed", why="It differs"))
        rig.wait_for_a_pass()
        assert rig.status().ready
        broker.start()
        cluster.start()
        wait_until(lambda: "reviews" in dict(mes.events()), "the catching up")
        rig.kill()
        wait_until(lambda: broker.retained("plant/1/state")["state"] == "offline", "the last will")
        rig.start()
        rig.wait_for_ready()
        rig.wait_for_a_pass()
        rig.finish()
        with Reader(rig.station) as reader:
            committed = entries(reader, 0, 10_000)
        here = [(kind, event.model_dump(mode="json")) for kind, event in events(committed)]
        wait_until(lambda: len(mes.events()) >= len(here), "the last messages", 10)
    assert mes.events() == here
    assert [each["carton_id"] for kind, each in here if kind == "cartons"] == [
        each.id for each in rig.left
    ]
    there = query(url, "SELECT hash FROM labelgate_events ORDER BY received, position")
    assert there == [(each.link.hash,) for each in committed]
    assert query(url, "SELECT sum(cartons) FROM labelgate_minutes") == [(len(rig.left),)]


@pytest.mark.peer
def test_a_line_takes_a_published_recipe_through_its_own_approval(stock, tmp_path, url):
    from edge_app.plant.overview import Overview
    from tests.records.postgres import query

    east, west = (
        stock.copy_to(tmp_path / name, name=name, plant_database={"url": url})
        for name in ("east", "west")
    )
    shutil.rmtree(west / "recipes")
    for station in (east, west):
        with Writer(station) as writer:
            writer.start_run(station.name)

    def recipes(station, *arguments):
        return labelgate(station, "recipes", *arguments)

    def in_use():
        assert all(labelgate(station, "forward").exit_code == 0 for station in (east, west))
        (use,) = Overview(url).recipes()
        return use.newest, [(each.station, each.version, each.published) for each in use.lines]

    assert "No line has published" in recipes(west, "take", stock.recipe).output
    for _ in range(2):
        assert "as number 1" in recipes(east, "publish", stock.recipe).output
    taken = recipes(west, "take", stock.recipe)
    assert (taken.exit_code, "in service as version 1" in taken.output) == (0, True), taken.output
    with Reader(west) as reader:
        approval = latest_audit(reader, "recipe_approved")
    assert approval.new["replayed"]["spoiled"] > 0 and "number 1 on east" in approval.why

    label = load_recipes(east)[0]
    lax = label.recipe.model_copy(
        update={
            "limits": label.recipe.limits.model_copy(
                update={"added": 3 * label.recipe.limits.added}
            )
        }
    )
    with Writer(east) as writer:
        accept(
            writer, stock.recipe, save_recipe(east, replace(label, recipe=lax), None).recipe.version
        )
    assert "as number 2" in recipes(east, "publish", stock.recipe).output
    assert "Add --yes" in recipes(west, "take", stock.recipe).output
    assert in_use() == (2, [("east", 2, 2), ("west", 1, 1)])
    query(url, "UPDATE labelgate_recipes SET files[1] = 'other' WHERE version = 2")
    assert "was changed" in recipes(west, "take", stock.recipe, "--yes").output


@pytest.mark.slow
def test_a_token_has_a_picture_inspected_and_nothing_recorded(stock, tmp_path):
    office = Office(stock.copy_to(tmp_path / "station"))
    with office.parts:
        post = with_token(office).post

        def inspected(body, batch=BATCH):
            asked = {"recipe": stock.recipe, "expect": f"batch={batch}"}
            answer = post("/api/inspect", params=asked, content=body).json()
            return answer["verdict"], [reason["code"] for reason in answer["reasons"]]

        good = stock.parcels[0].picture.read_bytes()
        assert inspected(good) == ("pass", [])
        assert inspected(good, "K42-1188") == ("reject", ["unexpected_value"])
        assert inspected(good[:999]) == ("reject", ["bad_image"])
        assert post("/api/inspect?expect=batch", content=good).status_code == 409
        asked = {"view": [f"left={stock.recipe}", f"right={stock.recipe}"]}
        answer = post("/api/inspect", params=asked, files={"left": good, "right": good}).json()
        assert (answer["verdict"], [e["view"] for e in answer["labels"]]) == (
            "pass",
            ["left", "right"],
        )
        answer = post("/api/inspect", params=asked, files={"left": good}).json()
        assert [each["message"] for each in answer["reasons"]] == ["right: There is no picture"]
        for files in ({"top": good}, [("left", good), ("left", good)]):
            assert post("/api/inspect", params=asked, files=files).status_code == 409
        assert post("/api/inspect", params=asked, content=good).status_code == 409
        assert office.reader.last_id() == 0
