"""Slips and surprises at the line, by touch: double taps, other people, lost requests."""

import re
from dataclasses import replace

import openpyxl
import pytest
from playwright.sync_api import expect

from edge_app.label.job import AnyLayout, Job
from edge_app.label.reasons import Code
from edge_app.plc.interlock import Stop
from edge_app.settings.recipes import load_recipes, save_recipe
from edge_app.station.quality import challenge
from tests.judge.labels import GTIN, symbol_spec
from tests.records.cartons import carton, labelgate, latest_audit
from tests.touchscreen.office import PIN
from tests.touchscreen.panel import in_language

pytestmark = pytest.mark.browser


def test_a_double_tap_answers_one_question(open_panel, office):
    office.start_job()
    office.alarms.note("overload", "Too fast")
    office.alarms.note("late", "Too late")
    panel = open_panel(office.serve())
    panel.switch_to("admin", PIN)
    panel.double_tap("Acknowledge", within="header")
    assert len(office.alarms.listed) == 1

    panel.go("More", "Users")
    panel.double_tap("operator")
    panel.double_tap("Change role")
    expect(panel.top.locator("h1")).to_have_text("Role")
    panel.tap("Cancel", "operator")
    panel.double_tap("Disable")
    expect(panel.top.locator("h1")).to_have_text("Reason")
    panel.double_tap("Cancel")
    expect(panel.page.locator("dialog")).to_have_count(0)
    assert latest_audit(office.reader, "user_changed") is None

    panel.tap("Add user")
    panel.double_tap("0")
    expect(panel.top.locator("input")).to_have_value("00")


@in_language("en")
def test_a_signature_is_its_signers(open_panel, office, language):
    job = office.start_job()
    stop = Stop(cause="differs_from_job", message="5 rejects in a row")
    office.status = office.status.model_copy(update={"stop": stop})
    office.alarms.follow("stop", stop.message)
    office.alarms.acknowledge("stop")
    office.context.running.reset_stop = lambda who, why: (
        office.records.audit(who, "line_stop", why=why),
        office.alarms.follow("stop", None),
    )
    panel = open_panel(office.serve(), language)
    panel.switch_to("operator", PIN)
    panel.sees("The rejects all differ from the job in the same way. Check the job", "header")
    panel.tap("Reset", within="header")
    panel.sign_in("quality", PIN)
    panel.tap("Job corrected")
    panel.sees("operator", within="header .user")
    assert latest_audit(office.reader, "line_stop").who == "quality"

    panel.go("Job", "Sign")
    for index in range(3):
        panel.double_tap(panel.page.locator(".checklist button").nth(index))
    panel.look("line-clearance")
    panel.sign("operator")
    panel.sees("operator · ", within=".sign-offs")
    office.records.add(carton(1, job_id=job.id))
    panel.sees("Order {order}", order="PO-1")
    panel.look("first-carton")
    panel.tap("Approve", "Not me")
    panel.sign_in("quality", PIN)
    panel.look("first-carton-signature")
    panel.sign("quality")
    panel.sees("Passed")
    steps = office.reader.active_job().steps
    assert [step.who for step in steps.values()] == ["operator", "quality"]

    panel.go("Job", "End job")
    later = office.records.start_job(Job(recipe="carton"), "PLC", "PO-2")
    panel.tap("End job")
    panel.sees("The job has changed in the meantime")
    assert office.reader.active_job().id == later.id


def test_a_kiosk_comes_up_after_a_lost_request(open_panel, office):
    panel = open_panel(office.serve())
    panel.sees("Waiting for a carton")
    for lost in ("api/session", "js/dom.js", "css/base.css"):
        panel.page.route(f"**/{lost}", lambda route: route.abort(), times=1)
        panel.page.reload()
        panel.page.wait_for_event("load")
        panel.sees("Waiting for a carton")
    panel.errors.clear()


@in_language("zh")
def test_a_changeover_by_scanner_and_search(open_panel, office, language):
    office.start_job()
    (label,) = load_recipes(office.station)
    barcodes = {"barcode": symbol_spec(box=(0, 20, 40, 30), elements=("01",))}
    recipe = label.recipe.model_copy(update={"barcodes": barcodes})
    save_recipe(office.station, replace(label, recipe=recipe), None)
    rows = "".join(f"PO-{number},carton,B{number}\n" for number in range(100, 400))
    (office.station / "orders.csv").write_text(f"订单号,配方,批次\n{rows}", encoding="utf-8")
    panel = open_panel(office.serve(), language)
    panel.switch_to("operator", PIN)
    panel.go("Job", "Change over", "carton")
    values, packs = panel.page.locator("main .panel").last, "1"

    panel.scan(f"]C101{GTIN}1728010110K204")
    expect(values.locator(".value")).to_have_text([GTIN, "K204", packs])
    expect(values).not_to_contain_text("(")
    panel.tap("PO-130")
    expect(values.locator(".value")).to_have_text(["B130", packs])
    expect(panel.button("PO-130")).to_be_in_viewport()
    panel.tap("PO-130", "Batch")
    panel.key_in("77")
    expect(panel.top.locator("input")).to_have_value("77")
    expect(panel.top.get_by_role("alert")).to_be_visible()
    panel.look("refused-value")
    panel.tap("Cancel", "Search the orders")
    panel.key_in("B39")
    expect(panel.page.locator(".orders button")).to_have_count(10)
    panel.look("order-search")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_changeover_to_any_layout(open_panel, office, language):
    panel = open_panel(office.serve(), language)
    panel.switch_to("operator", PIN)
    panel.go("Job", "Change over", "Any layout")
    expect(panel.button("Start job")).to_be_disabled()
    panel.tap("Batch", "Production date", within="main .panel:first-child")
    panel.tap("Order of dates", "Day first")
    panel.look("any-layout")
    panel.tap("Start job")
    panel.sees("With no recipe, only these fields and the barcodes are checked.")
    panel.look("any-layout-confirmation")
    with panel.page.expect_request("**/job/start") as sent:
        panel.tap("Start job")
    wanted = {"require": ["batch", "production_date"], "date_order": "dmy"}
    assert sent.value.post_data_json["any_layout"] == wanted


def test_a_chinese_name_is_typed_by_its_sound(open_panel, office):
    panel = open_panel(office.serve(), "zh")
    panel.switch_to("admin", PIN)
    panel.go("More", "Users", "Add user")
    panel.key_in("/")
    expect(panel.top.get_by_role("alert")).not_to_contain_text("name")
    panel.press("Erase", "拼音", *"mai")
    panel.look("pinyin")
    panel.press("买", "#+=", "·", "abc", *"li", "力")
    panel.press(*"kun")
    while not panel.page.locator(".candidates").get_by_text("堃").count():
        panel.press("More")
    panel.press("堃")
    panel.look("pinyin-of-a-name")
    panel.press("OK")
    panel.sees("Role", within="dialog")
    panel.tap("Operator")
    panel.key_in(PIN)
    panel.key_in(PIN)
    panel.sees("买·力堃", within=".accounts")


def test_a_workbooks_sheet_is_picked_and_an_encoding_is_for_one_file(open_panel, office, tmp_path):
    office.start_job()
    book = openpyxl.Workbook()
    for sheet, batch in ((book.active, "B001"), (book.create_sheet("Week 9"), "B009")):
        sheet.append(["批次", "客户"])
        sheet.append([batch, "华南"])
    book.save(tmp_path / "plan.xlsx")
    for encoding in ("gb18030", "utf-8"):
        (tmp_path / f"{encoding}.csv").write_text("批次,客户\nB001,华南\n", encoding=encoding)
    panel = open_panel(office.serve())
    panel.switch_to("quality", PIN)
    panel.go("More", "Catalog", "Encoding", "gb18030")

    def upload(name):
        with panel.page.expect_file_chooser() as chooser:
            panel.tap("Upload a table")
        chooser.value.set_files(tmp_path / name)

    for name in ("gb18030.csv", "utf-8.csv"):
        upload(name)
        expect(panel.button("批次")).to_contain_text("Batch")
        panel.tap("Cancel")
    upload("plan.xlsx")
    panel.tap("Week 9")
    expect(panel.button("批次")).to_contain_text("B009")


@in_language("en")
def test_a_wrong_first_carton_is_fetched_and_a_failed_test_shows_its_carton(
    open_panel, office, language
):
    job = office.start_job()
    office.records.add_job_step(job.id, "line_cleared", "operator")
    office.browser("operator").post("/api/challenge/start", json={"plan": ["mismatch"]})
    office.records.add(carton(7, is_test=True))
    challenge.settle(office.records, is_testing=True)
    office.modes.end_test("station", "It failed")
    panel = open_panel(office.serve(), language)
    panel.switch_to("operator", PIN)
    panel.go("Test")
    panel.sees("The bad carton passed", within="main")
    panel.look("test-failed-by-the-station")

    first = office.records.add(carton(8, job_id=job.id))
    panel.go("Job", "It is wrong: end the job", "The data is wrong")
    panel.sees("Carton {id} is off the line", id=8)
    panel.look("first-carton-refused")
    panel.page.locator(".checklist button").tap()
    panel.sign("operator")
    panel.sees("No job")
    assert office.reader.detail(first.id).review.decision == "wrong_pass"


def test_whoever_signs_in_to_download_is_signed_out_again(open_panel, office):
    office.records.add(carton(1))
    panel = open_panel(office.serve())
    panel.switch_to("operator", PIN)
    panel.go("Search", "Download")
    with panel.page.expect_download() as download:
        panel.page.locator("dialog button", has_text="quality").tap()
        panel.key_in(PIN)
    assert download.value.suggested_filename.startswith("recall-")
    panel.sees("operator", within="header .user")
    assert latest_audit(office.reader, "recall_downloaded").who == "quality"


def test_a_new_reject_comes_into_an_empty_review(open_panel, office):
    panel = open_panel(office.serve())
    panel.go("Review")
    panel.sees("Every reject has been reviewed")
    office.records.add(carton(1, code=Code.FADED))
    expect(panel.page.locator(".card")).to_have_count(1)


@in_language("zh")
def test_nothing_old_is_shown_as_live(open_panel, office, language):
    job = office.start_job()
    office.records.add(carton(1, code=Code.FADED, job_id=job.id))
    office.records.add(carton(2, job_id=job.id))
    panel = open_panel(office.serve(), language)
    panel.sees("PASS", within=".verdict")
    office.records.start_job(Job(recipe="carton"), "operator")
    for part in (".verdict", ".last-reject"):
        panel.sees("Earlier job", within=part)
    panel.look("earlier-job")

    office.status = office.status.model_copy(
        update={"plc": "down", "from_plc": {"bits": 1}, "to_plc": {"bits": 2}}
    )
    panel.switch_to("quality", PIN)
    panel.go("More", "PLC link")
    panel.sees("PLC link lost", within="main")


def test_a_faulty_order_is_explained_and_a_switch_of_language_keeps_the_form(open_panel, office):
    office.start_job()
    (office.station / "orders.csv").write_text("order,recipe,batch\nPO-7,carton,77\n")
    panel = open_panel(office.serve())
    panel.switch_to("operator", PIN)
    panel.go("Job", "Change over", "carton", "Batch")
    panel.key_in("B123")
    panel.sees("B123", within="main")
    panel.page.get_by_role("button", name="中文").tap()
    panel.language = "zh"
    panel.sees("Start job", within="main")
    panel.sees("B123", within="main")
    panel.scan("PO-7")
    panel.sees("订单 PO-7：批号：'77' 不是形如 A999 的代码", within="dialog")
    panel.look("faulty-order")


@in_language("zh")
def test_a_catalogs_change_is_audited_by_its_rows(open_panel, office, tmp_path, language):
    office.start_job()
    for name, last in (("old.csv", "B002,Oats"), ("new.csv", "B003,Rye")):
        (tmp_path / name).write_text(f"batch,product\nB001,Flour\n{last}\n")
    assert labelgate(office.station, "catalog", "load", tmp_path / "old.csv").exit_code == 0
    panel = open_panel(office.serve(), language)
    panel.switch_to("quality", PIN)
    panel.go("More", "Catalog")
    with panel.page.expect_file_chooser() as chooser:
        panel.tap("Upload a table")
    chooser.value.set_files(tmp_path / "new.csv")
    for _ in range(2):
        panel.sees("new.csv")
        panel.page.locator("header > .square").tap()
    panel.tap("Put in force", "A row was corrected", "Confirm")
    panel.sees("In force")
    assert latest_audit(office.reader, "catalog_loaded").why == "A row was corrected"

    panel.go("More", "Audit trail")
    entry = panel.page.locator(".audit tbody tr", has_text="new.csv")
    for words in ("Rows added: {count}", "(B003, Rye)", "(B002, Oats)", "A row was corrected"):
        expect(entry).to_contain_text(panel.words(words, count=1))
    expect(entry).not_to_contain_text(re.compile("[0-9a-f]{12}|Flour"))
    panel.sees("(command line)", within=".audit")
    panel.look("audit-catalog")


def test_a_test_on_any_layout_has_no_wrong_label(open_panel, office):
    job = Job(any_layout=AnyLayout(require=("batch",)), expected={"batch": "B7"})
    office.records.start_job(job, "operator")
    office.status = office.status.model_copy(update={"job": job})
    panel = open_panel(office.serve())
    panel.switch_to("operator", PIN)
    panel.go("Test")
    panel.sees("Wrong value")
    panel.tap("Start test")
    panel.sign("operator")
    panel.sees("Send: {name}", name="")
    assert office.reader.challenges(1)[0].plan == (
        "wrong_value",
        "good",
        "no_label",
        "damaged_print",
    )
