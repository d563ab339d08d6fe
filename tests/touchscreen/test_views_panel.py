"""Three cameras at the touchscreen, against the real station on the simulated line."""

import pytest
from playwright.sync_api import expect

from edge_app.records.reader import Reader
from tests.station.rig import wait_until
from tests.touchscreen.panel import Demo, in_language

pytestmark = [pytest.mark.browser, pytest.mark.timeout(600)]


@pytest.fixture
def demo(tmp_path):
    demo = Demo(tmp_path, cameras=3)
    yield demo
    demo.kill()


@in_language("en")
def test_three_views_are_shown_picked_and_given_a_job(open_panel, demo, language):
    panel = open_panel(demo.address, language)
    expect(panel.page.locator(".current .view canvas")).to_have_count(3)
    panel.look("views-line")
    panel.page.locator(".last-reject").tap()
    expect(panel.top.locator(".view.large .badge.tone-reject")).to_have_count(1)
    expect(panel.top.locator(".view canvas")).to_have_count(3)
    panel.look("views-reject")
    panel.tap("top")
    panel.sees("top", within="dialog .view.large")
    panel.tap("Close")

    panel.switch_to("quality", demo.pins["quality"])
    panel.go("More", "Teach a label", "top")
    expect(panel.page.locator("main canvas")).to_have_attribute("width", "640")
    panel.look("views-teach")
    panel.go("More", "Camera set-up")
    panel.sees("The picture is good, and the station reads {name}.", name="date_code")
    panel.look("views-camera")

    panel.go("Job", "Change over")
    panel.tap("case_en", within=".recipes")
    panel.tap("top")
    panel.tap("date_code", within=".recipes")
    panel.look("views-changeover")
    panel.tap("Next")
    panel.look("views-values")
    panel.tap("Start job")
    panel.sees("Not used")
    panel.look("views-confirm")
    panel.tap("Start job", within="dialog")
    with Reader(demo.station) as records:
        wait_until(lambda: records.latest_job().who == "quality", "the job")
        assert records.latest_job().job.views == {"left": ("case_en",), "top": ("date_code",)}
