"""A day at the touchscreen, by touch alone, against the real station on the simulated line."""

import re
import shutil
import signal

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from edge_app.label.base import Box
from edge_app.reader.geometry import bounds, box_to_quad, project
from edge_app.reader.images import save_image
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.verify import verify
from edge_app.settings.recipes import load_recipes
from edge_app.simulator.labels import teaching_carton
from edge_app.simulator.printer import LAYOUTS, batch_of
from edge_app.station.channel import send
from edge_app.station.commands import GetStatus
from tests.station.rig import wait_until
from tests.touchscreen.panel import Demo, in_language

pytestmark = [pytest.mark.browser, pytest.mark.timeout(900)]


@pytest.fixture
def demo(tmp_path):
    demo = Demo(tmp_path)
    yield demo
    demo.kill()


@in_language("en")
def test_a_day(open_panel, demo, tmp_path, language):
    label, order = ("case_en", "PO-4102") if language == "en" else ("carton_zh", "PO-4101")
    panel, layout = open_panel(demo.address, language), LAYOUTS[label]
    panel.sees("Ready", within="header")
    with Reader(demo.station) as records:
        teach(panel, demo, layout, tmp_path / "photo.jpg")
        shutil.rmtree(demo.station / "recipes" / label)
        change_over(panel, demo, records, batch_of(layout, 1), order)
        see_a_reject(panel)
        review(panel, demo, records)
        challenge(panel, records)
        search(panel, records)
        print_the_report(panel, records)
        set_up(panel, demo)
        lose_the_connection(panel, demo)
        assert verify(records).problems == []


def upload(panel, photo):
    panel.upload(photo)
    panel.sees("Tap a value")


def teach(panel, demo, layout, photo):
    carton = teaching_carton(layout)
    save_image(photo, carton.frame)
    panel.go("More")
    panel.look("more")
    panel.tap("Teach a label")
    panel.sees("Sign in first")
    panel.look("locked")
    panel.tap("Sign in")
    panel.look("sign-in")
    panel.sign_in("quality", demo.pins["quality"])
    panel.sees("Show the station one good label")
    expect(panel.page.locator("main canvas")).to_have_attribute("width", "1280")
    panel.look("teach-photo")
    upload(panel, photo)
    if layout is LAYOUTS["carton_zh"]:
        panel.look("teach-proposed")
        panel.tap("Use these")
        accepted = panel.page.locator("main .panel button.item .value")
        expect(accepted).to_contain_text(list(carton.printed.values()))
        panel.tap("Back")
        upload(panel, photo)
    words = [word.get_attribute("aria-label") for word in panel.page.locator("rect.word").all()]
    for name in carton.fields:
        printed = carton.printed[name].replace(" ", "")
        index = next(n for n, word in enumerate(words) if word.replace(" ", "").startswith(printed))
        panel.tap_print(words[index])
        panel.tap("Next")
        with panel.page.expect_response("**/teach/format") as format:
            panel.tap(name.replace("_", " ").capitalize())
        for pattern, date in format.value.json()["patterns"].items():
            if date == carton.fields[name]:
                panel.tap(pattern)
        panel.sees(words[index], within="main .panel")
    mark_what_varies(panel, carton)
    panel.look("teach-values")
    panel.tap("Next")
    panel.look("keyboard")
    panel.key_in("mine")
    panel.sees("Must equal the barcode")
    panel.look("teach-parts")
    panel.tap("Rules", "Add rule")
    panel.look("teach-add-rule")
    panel.tap("Within a range", "Net weight")
    panel.look("keypad")
    panel.key_in("0.5")
    panel.key_in("900")
    panel.sees("≤ 900")
    panel.look("teach-rules")
    panel.tap("Try it")
    panel.sees("PASS", within=".card")
    panel.look("teach-trial")
    # The demo knows this label already, and two recipes for one label cannot be told apart.
    panel.tap("I accept what is listed", "Approve", "New label")
    panel.sees("{name}, version {version}", name="mine", version=1)
    panel.tap("OK")
    (taught,) = load_recipes(demo.station, "mine")
    assert taught.recipe.fields["production_date"].format.examples == (
        carton.fields["production_date"],
    )
    assert [rule.max for rule in taught.recipe.rules if rule.kind == "range"] == ["900"]


def mark_what_varies(panel, carton):
    """By a box round each, as the demo's other cartons differ there."""
    image = panel.page.locator("svg.flat image")
    flat = Box(0, 0, *(float(image.get_attribute(side)) for side in ("width", "height")))
    to_flat = np.linalg.inv(box_to_quad(flat, carton.corners))
    for kind, pieces in (("Variable", carton.varying), ("Optional", carton.optional)):
        for _, corners in pieces:
            box = bounds(project(to_flat, corners))
            panel.tap("Draw")
            panel.tap_picture(box[:2], box[2:])
            panel.tap(kind)


def change_over(panel, demo, records, batch, order):
    panel.switch_to("operator", demo.pins["operator"])
    panel.go("Job", "Change over")
    panel.sees("Tap a recipe, or scan an order")
    panel.look("changeover-recipes")
    panel.scan(order)
    expect(panel.button(order)).to_have_attribute("aria-pressed", "true")
    panel.look("changeover-order")
    panel.tap("Back", "mine", "Batch")
    panel.key_in(batch)
    panel.sees(batch)
    panel.tap("Start job")
    panel.sees("Start this job?")
    panel.look("changeover-confirm")
    panel.tap("Start job")
    panel.sees("Line clearance needed", within="header")
    panel.look("job")
    job = records.active_job()
    assert (job.job.recipe, job.job.expected, job.who) == ("mine", {"batch": batch}, "operator")
    assert records.count(Filter(job_id=job.id, verdict="pass")) == 0
    panel.tap("Printer (demo)")
    panel.look("printer")
    panel.tap("This job", "Sign")
    expect(panel.top.locator(".signature")).to_be_disabled()
    for index in range(3):
        panel.page.locator(".checklist button").nth(index).tap()
    panel.sign("operator")
    panel.sees("Compare it with your paperwork")
    panel.sees(batch)
    panel.look("first-carton-keyed")
    panel.tap("Approve")
    panel.sign("operator")
    panel.sees("Passed")
    assert set(records.active_job().steps) == {"line_cleared", "first_carton_approved"}


def see_a_reject(panel):
    expect(panel.page.locator(".counts .figure").nth(1)).not_to_have_text("0")
    panel.sees("Last reject")
    expect(panel.page.locator(".last-reject canvas").first).to_be_visible()
    expect(panel.page.locator(".last-reject .remedy")).not_to_be_empty()
    panel.look("line")


def review(panel, demo, records):
    panel.go("Review")
    panel.page.locator(".card").first.wait_for()
    panel.look("review")
    panel.page.locator(".card").last.tap()
    panel.sees("Whole picture")
    panel.look("carton")
    panel.tap("Overturn")
    panel.sees("This needs the role: {roles}", roles=panel.words("Quality"))
    panel.sign_in("quality", demo.pins["quality"])
    panel.look("reason")
    panel.tap("Accepted as a concession")
    panel.sees("Rejects to review")
    (reviewed,) = records.search(Filter(is_reviewed=True), 9)
    assert (reviewed.review.who, reviewed.review.decision) == ("quality", "overturned")
    assert reviewed.record.inspection.verdict == "reject"


def challenge(panel, records):
    panel.go("Test")
    panel.sees("Wrong value")
    panel.look("challenge-plan")
    panel.tap("Start test")
    panel.sees("Has production stopped?")
    panel.sees("The demo has stopped it for you.")
    panel.page.wait_for_timeout(1500)  # As long as a person takes, in which the belt runs empty.
    panel.sign("quality")
    panel.sees("Send: {name}", name="")
    panel.look("challenge-send")
    (test,) = records.challenges(9)
    production = records.count(Filter(is_test=False, after_id=test.after_id))
    for number, kind in enumerate(test.plan, start=1):
        panel.sees("Carton {number} of {count}", number=number, count=len(test.plan))
        panel.tap("Feed it (demo)")
        panel.sees("As intended")
        if number == 1:
            panel.look("challenge-check")
        if number == len(test.plan):
            assert records.count(Filter(is_test=False, after_id=test.after_id)) <= production + 2
        panel.tap("On the line" if kind == "good" else "In the reject bin")
    panel.sees("Take the test cartons off the line and out of the bin.")
    panel.tap("OK")
    assert records.challenges(1)[0].result == "passed"
    assert records.count(Filter(is_test=True)) == len(test.plan) == 8


def search(panel, records):
    wanted = records.search(Filter(verdict="pass", is_test=False), 1)[0].record
    box_number = wanted.inspection.reading.fields["box_number"].value
    panel.go("Search", "Time")
    panel.look("search-time")
    panel.tap("Last hour")
    expect(panel.page.locator(".card")).to_have_count(8)
    panel.look("search")
    panel.tap("Reason")
    panel.look("search-reason")
    panel.tap("Duplicate serial")
    expect(panel.page.locator(".card")).to_have_count(
        records.count(Filter(reason="duplicate_serial"))
    )
    panel.tap("Clear", "Verdict", "Passed", "Serial")
    panel.key_in(box_number)
    certain = ".card:not(:has(.marks .tone-warning))"
    expect(panel.page.locator(certain, has_not_text=box_number)).to_have_count(0)
    panel.page.locator(".card", has_text=box_number).first.tap()
    panel.sees("Carton {id}", id=wanted.carton_id)
    expect(panel.top.locator("canvas")).to_be_visible()
    panel.tap("Close")


def print_the_report(panel, records):
    panel.go("Job", "End job")
    panel.sees("End the job?")
    panel.tap("End job")
    panel.sees("No job")
    wait_until(lambda: not send(records.path.parent, GetStatus()).queue_depth, "the last verdict")
    panel.go("More", "Shift report", "Whole day")
    expect(panel.button("Whole day")).to_have_attribute("aria-pressed", "true")
    total = records.count()
    panel.sees(
        "The counts reconcile: {triggers} triggers, {recorded} records.",
        triggers=total,
        recorded=total,
    )
    panel.sees("Test passed")
    panel.look("report")
    panel.page.evaluate("addEventListener('beforeprint', () => (document.title = 'printed'))")
    panel.tap("Print")
    expect(panel.page).to_have_title("printed")
    panel.page.emulate_media(media="print")
    expect(panel.page.locator("nav")).to_be_hidden()
    expect(panel.page.locator(".signatures")).to_be_visible()
    panel.page.emulate_media(media="null")


def set_up(panel, demo):
    panel.go("More", "Camera set-up")
    panel.sees("Character height")
    panel.look("camera")
    panel.go("More", "PLC link")
    heartbeat = panel.page.locator("tr", has_text="heartbeat").first
    expect(heartbeat).not_to_have_text(heartbeat.text_content())
    panel.look("plc")
    panel.go("More", "Audit trail")
    panel.sees("Recipe approved")
    panel.look("audit")
    panel.go("More", "Users")
    panel.sees("This needs the role: {roles}", roles=panel.words("Admin"))
    panel.switch_to("admin", demo.pins["admin"])
    panel.tap("Add user")
    panel.key_in("night")
    # The list behind the dialog has an operator too.
    expect(panel.page.locator("dialog h1").last).to_have_text(panel.words("Role"))
    panel.tap("Operator")
    panel.look("pin")
    panel.key_in("246810")
    panel.key_in("246810")
    panel.sees("night")
    panel.look("users")
    panel.switch_to("night", "246810")


def lose_the_connection(panel, demo):
    panel.go("Line")
    cover = panel.page.locator("#stale")
    panel.context.set_offline(True)
    (web,) = (
        child
        for child in psutil.Process(demo.process.pid).children()
        if child.nice() > psutil.Process().nice() and child.net_connections("tcp")
    )
    web.send_signal(signal.SIGKILL)
    expect(cover).to_contain_text(re.compile(r"\d"))
    panel.sees("No connection to the station", within="#stale")
    panel.look("stale")
    panel.context.set_offline(False)
    expect(cover).to_be_hidden()
    panel.sees("Sign in", within="header .user")
