"""A recall, the audit trail and the shift report, by touch."""

import zipfile

import pytest
from playwright.sync_api import expect

from edge_app.label.job import Job
from edge_app.records import tables
from edge_app.records.picture_files import small_path
from edge_app.simulator.labels import make_layout, render_carton
from edge_app.station.pictures import small_picture
from tests.records.cartons import rows_of
from tests.touchscreen.office import PIN
from tests.touchscreen.test_recall import a_batch_with_a_bypass

pytestmark = [pytest.mark.browser, pytest.mark.parametrize("language", ["en", "zh"])]


def downloaded(panel):
    with panel.page.expect_download() as download:
        panel.tap("Download")
    return download.value.path()


def test_a_recall(open_panel, office, language):
    records = a_batch_with_a_bypass(office)
    path = small_path(office.station, records[-1].id)
    path.parent.mkdir(parents=True)
    path.write_bytes(small_picture(render_carton(make_layout(1, "thermal", "en"), 0).frame, None))
    office.records.add_image(records[-1].id, str(path.relative_to(office.station)), "")
    panel = open_panel(office.serve(), language)
    cards = panel.page.locator(".card")

    panel.go("Review")
    expect(cards).to_have_count(1)
    cards.tap()
    panel.sees("Overturn")
    first = {"who": "Li", "decision": "overturned", "why": "Readable"}
    office.records.append(tables.reviews, inspection_id=6, **first)
    panel.double_tap("Confirm reject")
    panel.sign_in("quality", PIN)
    panel.sees("It has been reviewed already")
    panel.sees("Li")
    panel.look("reviewed-already")
    panel.tap("Cancel", "Close")

    panel.go("Search", "Batch")
    panel.key_in("B7")
    panel.sees("{count} uncertain", count=3)
    expect(cards).to_have_count(7)
    expect(cards.first.locator("img")).not_to_have_js_property("naturalWidth", 0)
    expect(cards.nth(1)).to_contain_text(panel.words("Reject overturned"))
    expect(cards.last).to_contain_text(panel.words("No picture was kept"))
    panel.look("recall")
    cards.nth(1).tap()
    panel.sees("It was not read, and came next to cartons that belong")
    panel.look("recall-carton")
    panel.double_tap("Close")
    panel.tap("Serial")
    panel.key_in("9..1")
    panel.sees("Write a number, or a rising range of numbers such as 400..900")
    panel.tap("Cancel", "Serial")
    panel.key_in("401-403")
    panel.sees("Write a range with two dots: 400..900")
    panel.tap("Serial")
    panel.retype("401..403")
    expect(cards).to_have_count(3)
    panel.look("recall-range")
    refusal = {"detail": "Too many cartons to download"}
    panel.page.route("**/api/recall?*", lambda r: r.fulfill(status=409, json=refusal), times=1)
    panel.tap("Download")
    expect(panel.top).to_contain_text(refusal["detail"])
    panel.page.locator("dialog .primary").tap()
    with zipfile.ZipFile(downloaded(panel)) as recall:
        headings, *rows = recall.read("recall.csv").decode("utf-8-sig").splitlines()
    assert (len(rows), headings.isascii()) == (3, language == "en")
    panel.tap("Clear", "Review", "Reject overturned")
    expect(cards).to_have_count(1)
    panel.tap("Clear", "Outcome", "No word from the PLC", "Record")
    panel.key_in("2..3")
    expect(cards).to_have_count(2)


def test_the_audit_trail_and_the_report(open_panel, office, language):
    a_batch_with_a_bypass(office)
    job = office.records.start_job(Job(recipe="carton", expected={"batch": "B9"}), "Li", "PO-77")
    office.records.add_job_step(job.id, "line_cleared", "Li")
    stop = {"cause": "bin_full", "message": "The reject bin is full or open: empty or close it"}
    office.records.audit("station", "line_stop", new=stop)
    office.records.audit("Li", "alarm_acknowledged", "disk_low")
    office.records.audit("Li", "line_stop", old=stop, why="Emptied")
    office.records.audit("Li", "reviewed", "record 6", "confirmed", "overturned", "Readable")
    office.records.audit("eve", "sign_in_refused", new={"user": "unknown"})
    panel = open_panel(office.serve(), language)

    panel.go("More", "Shift report", "Whole day")
    expect(panel.button("Whole day")).to_have_attribute("aria-pressed", "true")
    paper = panel.page.locator(".paper")
    expect(paper.locator("section:has(td) tr", has_text="carton · PO-77")).to_contain_text("Li")
    for words in ("Line stop", "Stop reset", "Disk nearly full"):
        expect(paper.get_by_text(panel.words(words), exact=True)).to_have_count(1)
    assert "_" not in paper.text_content()
    paper.locator(".signatures").scroll_into_view_if_needed()
    panel.look("report-changes")

    panel.switch_to("quality", PIN)
    panel.go("More", "Audit trail")
    panel.sees("No such user")
    panel.look("audit-all")
    panel.double_tap("Who")
    panel.double_tap("Li")
    panel.tap("Time", "Last hour", "What", "Reject reviewed")
    expect(panel.page.locator(".audit tbody tr")).to_have_count(1)
    heading, subject = {"en": ("subject", "record 6"), "zh": ("对象", "记录 6")}[language]
    assert [row[heading] for row in rows_of(downloaded(panel))] == [subject]
    panel.page.get_by_role("button", name=panel.words("Record {id}", id=6)).tap()
    panel.sees("Carton {id}", id=6)
