"""Every screen in both languages, with long but usual content: nothing is cut off or stale."""

import re
from base64 import b64encode
from typing import get_args

import numpy as np
import pytest
from playwright.sync_api import expect

from edge_app.label.job import Job
from edge_app.label.reasons import Code, Reason
from edge_app.plc.interlock import Interlock, StopCause
from edge_app.plc.registers import Verdict
from edge_app.reader.images import encode_jpeg
from edge_app.station.status import AlarmCode, Trend
from edge_app.touchscreen.app import STATIC
from edge_app.touchscreen.picture_quality import Limits
from edge_app.touchscreen.routes.set_up import CameraView
from tests.records.cartons import carton
from tests.touchscreen.office import PIN
from tests.touchscreen.panel import LAYOUT_FAULTS, SMALL

pytestmark = pytest.mark.browser

SCREENS = re.findall(r"(\w+): \{ draw:", (STATIC / "js/main.js").read_text(encoding="utf-8"))
EXPECTED = {"batch": "E14-5306", "production_date": "2026-03-01", "expiry_date": "2027-03-01"}
LONGEST = sorted(Code, key=lambda code: -len(code.remedy))[:3]
LOADED = {
    "line": ".current .facts",
    "review": ".card",
    "search": ".card",
    "challenge": ".choices button",
    "camera": ".meter",
    "plc": "td",
}
# From the station each would take a quarter of a second, so the page draws them from one view.
EACH_BANNER = """async (cases) => {
  const [{ live }, { banner }] = [await import("./js/live.js"), await import("./js/banner.js")];
  const { stop, alarms } = live.status;
  const draw = (status) => {
    Object.assign(live.status, status);
    document.querySelector("header > .slot").replaceWith(banner());
  };
  const faults = cases.flatMap(([code, stop]) => {
    draw({ stop, alarms: [{ ...alarms[0], code }] });
    return (FAULTS)().map((fault) => `${stop?.reason ?? stop?.cause ?? code}: ${fault}`);
  });
  draw({ stop, alarms });
  return faults;
}""".replace("FAULTS", LAYOUT_FAULTS)


def a_busy_line(office):
    office.start_job()
    job = office.records.start_job(Job(recipe="carton", expected=EXPECTED), "operator", "PO-4101")
    trend = Trend(points=[3.8, 2.4], limit=2.8, warning=True)
    registers = {"from_plc": {"bits": 1}, "to_plc": {"bits": 2}, "plc": "ok", "camera": "ok"}
    update = {"job": job.job, "barcode_quality": trend, **registers}
    office.status = office.status.model_copy(update=update)
    for number, code in enumerate([None, Code.WRONG_WEIGHT, *LONGEST], start=32760):
        record = carton(number, job_id=job.id)
        values = {"field": "production_date", "read": "2026-03-01", "expected": "2026-03-07"}
        reasons = [Reason(code=code, message="It is wrong", **values)] if code else []
        inspection = record.inspection.rejected(*reasons)
        office.records.add(record.model_copy(update={"inspection": inspection}))
    return job


def visit(panel, screen):
    panel.page.evaluate(
        """(name) => new Promise((drawn) => {
          addEventListener("hashchange", drawn, { once: true });
          location.hash = name;
        })""",
        screen,
    )


def in_both_languages(panel):
    for language in ("zh", "en"):
        yield
        panel.page.locator("header > .square").dispatch_event("click")
        panel.language = language
        panel.sees("Search", within="nav")


def a_poor_picture():
    """As the camera's screen gets it, without the wait for the models."""
    jpeg = b64encode(encode_jpeg(np.zeros((64, 64), np.uint8))).decode()
    picture = {"width": 5472, "height": 3648, "jpeg": jpeg, "is_live": False, "label_type": None}
    figures = {"sharpness": 35, "motion": 1.2, "glare_percent": 12.5, "brightness": 255}
    advice = {"advice": ["glare", "blurred"], "unread": [], "limits": Limits()}
    return CameraView(**picture, **figures, **advice, character_height_px=120).model_dump()


def test_no_screen_is_cut_off_or_stale(open_panel, office):
    job = a_busy_line(office)
    panel = open_panel(office.serve())
    panel.page.route("**/api/camera", lambda route: route.fulfill(json=a_poor_picture()))
    panel.switch_to("quality", PIN)
    assert len(SCREENS) >= 15
    for screen in sorted(SCREENS, key=lambda name: name == "users"):
        if screen == "users":
            panel.switch_to("admin", PIN)
        visit(panel, screen)
        for _ in in_both_languages(panel):
            expect(
                panel.page.locator(f"main {LOADED.get(screen, 'button:visible')}").first
            ).to_be_visible()
            expect(panel.top).not_to_contain_text(panel.words("Sign in first"))
            panel.look(f"every-{screen}", [SMALL])

    visit(panel, "review")
    cards = panel.page.locator(".card")
    expect(cards).to_have_count(4)
    office.records.add(carton(1, code=Code.FADED, job_id=job.id))
    panel.tap("Show new rejects")
    expect(cards).to_have_count(5)
    visit(panel, "search")
    expect(cards).to_have_count(6)
    office.records.add(carton(2, job_id=job.id))
    panel.go("Search")
    expect(cards).to_have_count(7)
    office.records.audit("Li", "hold_placed")
    for screen in ("audit", "report"):
        visit(panel, screen)
        panel.sees("Hold placed")


def test_every_stop_and_alarm_is_whole_in_the_banner(open_panel, office):
    a_busy_line(office)
    panel = open_panel(office.serve())
    panel.switch_to("operator", PIN)
    interlock = Interlock(5, None)
    for code in (Code.BLURRED, Code.FADED, Code.BLURRED, Code.BLURRED, Code.GAP):
        interlock.judged(Verdict.UNREADABLE, cause=code)
    office.status = office.status.model_copy(update={"stop": interlock.stop})
    office.alarms.follow("stop", interlock.stop.message)
    stops = [{"cause": cause} for cause in get_args(StopCause)]
    stops += [{"cause": "rejects_in_a_row", "reason": c, "remedy": c.remedy} for c in LONGEST]
    cases = [("stop", stop) for stop in stops] + [(code, None) for code in get_args(AlarmCode)]
    for _ in in_both_languages(panel):
        panel.sees("Picture blurred", within=".banner")
        panel.sees(Code.BLURRED.remedy, within=".banner")
        panel.sees("Last reject")
        panel.look("stop-with-its-cause", [SMALL])
        panel.errors += panel.page.evaluate(EACH_BANNER, cases)
