"""What a day does not bring, in the browser, on made-up records."""

from datetime import date

import httpx2
import psutil
import pytest
from playwright.sync_api import expect

from edge_app.errors import UserError
from edge_app.label.inspection import not_inspected
from edge_app.label.reasons import Code, Reason
from edge_app.messages.message import Message
from edge_app.settings.screen_config import ScreenConfig
from edge_app.touchscreen.process import serving
from tests.records.cartons import carton, latest_audit
from tests.touchscreen.office import PIN

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="document.title=1">{name}'


def add(office, carton_id, *reasons, **more):
    record = carton(carton_id, job_id=office.reader.active_job().id, **more)
    inspection = record.inspection.rejected(*reasons)
    office.records.add(record.model_copy(update={"inspection": inspection}))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_line_view_holds_every_reason_and_alarm(open_panel, office, language):
    job = office.start_job()
    office.records.add_job_step(job.id, "line_cleared", "operator")
    office.records.add_job_step(job.id, "first_carton_approved", "operator")
    panel = open_panel(office.serve(), language)
    panel.sees("Waiting for a carton")
    panel.look("line-empty")
    for number in range(60):
        add(office, number + 1, contrast=0.8 - 0.008 * number)
    panel.sees("Print is fading", within="header")
    longest = {code.kind: code for code in sorted(Code, key=lambda code: len(code.remedy))}
    for kind, word in (("wrong", "REJECT"), ("unreadable", "NO READ"), ("not_inspected", "FAULT")):
        values = {"field": "production_date", "read": "2026-03-01", "expected": "2026-03-07"}
        add(office, 32767, Reason(code=longest[kind], message="It is wrong", **values))
        panel.sees(word, within=".verdict")
        panel.sees(word, within=".last-reject")
        panel.look(f"line-{kind}")

    office.alarms.follow("camera", Message("The {} is down: {}", "camera", "it gave no picture"))
    office.alarms.note("overload", "Too fast")
    panel.sees("Camera fault", within="header")
    panel.look("alarm")
    panel.page.locator(".banner .notice").tap()
    panel.sees("图像" if language == "zh" else "no picture")
    panel.look("alarms")
    panel.tap("Close")
    office.alarms.follow("camera", None)
    expect(panel.page.locator(".banner.tone-warning.flashing")).to_contain_text(
        panel.words("Camera fault")
    )
    panel.tap("Acknowledge", within="header")
    panel.sign_in("operator", PIN)
    panel.sees("Overload", within="header")
    assert latest_audit(office.reader, "alarm_acknowledged").who == "operator"


def test_label_text_is_only_text(open_panel, office):
    office.start_job()
    reason = Reason(code=Code.MISMATCH, field="batch", message=MARKUP, read=MARKUP, expected="B7")
    add(office, 1, reason, fields={"batch": MARKUP})
    panel = open_panel(office.serve())
    expect(panel.page.locator(".last-reject")).to_contain_text(MARKUP)
    panel.page.locator(".last-reject").tap()
    expect(panel.top.locator("table")).to_contain_text(MARKUP)
    expect(panel.page.locator("img[src=x]")).to_have_count(0)


def test_behind_a_host_name_nothing_shows_before_a_sign_in(open_panel, open_office):
    office = open_office(host_names=["line1.plant"], idle_lock_minutes=0.1)
    late = carton(7).model_copy(update={"inspection": not_inspected(Code.LATE, "Too late")})
    office.records.add(late)
    panel = open_panel(office.serve())
    panel.sees("Sign in first")
    panel.tap("Sign in")
    panel.key_in("quality")
    panel.key_in("000000")
    panel.sees("Wrong name or PIN")
    panel.look("wrong-pin")
    panel.key_in(PIN)
    panel.sees("Carton 7")
    # Left alone, it locks, and goes on showing the line.
    panel.sees("Sign in", within="header .user")
    panel.sees("Carton 7")


def test_the_api_reference_needs_nothing_from_outside(open_panel, office):
    panel = open_panel(office.serve())
    panel.page.goto(f"{panel.page.url}docs")
    panel.page.get_by_text("/api/cartons", exact=True).tap()
    expect(panel.page.get_by_text("batch (query)").first).to_be_visible()


def test_a_taken_port_is_named_and_no_process_is_left(office):
    before = {child.pid for child in psutil.Process().children()}
    with serving(office.station, ScreenConfig(port=0)) as address:
        assert httpx2.get(f"{address}health", timeout=90, trust_env=False).json()["healthy"]
        taken = ScreenConfig(port=httpx2.URL(address).port)
        with (
            pytest.raises(UserError, match=r"another screen\.host or screen\.port"),
            serving(office.station, taken),
        ):
            pass
    left = [child.cmdline() for child in psutil.Process().children() if child.pid not in before]
    assert not any("spawn_main" in " ".join(call) for call in left)


def test_the_whole_day_of_a_night_shift_is_today(open_panel, open_office):
    # The one shift begins a minute before midnight, so the present one began yesterday.
    office = open_office(shifts=["23:59"])
    office.start_job()
    add(office, 1)
    panel = open_panel(office.serve())
    panel.go("More", "Shift report", "Whole day")
    expect(panel.button("Whole day")).to_have_attribute("aria-pressed", "true")
    panel.sees(f"{date.today()} 00:00 –")
