"""Loading the catalog on the screen, and seeing a carton's row."""

import numpy as np
import pytest

from edge_app.catalog.editions import in_force
from edge_app.judge.catalog import with_lookup
from edge_app.label.match import Lookup
from edge_app.label.recipe import TaughtLabel
from edge_app.settings.recipes import save_recipe
from tests.catalog.tables import PRODUCTS, index_of
from tests.judge.labels import TEXT, code, recipe_of
from tests.records.cartons import carton
from tests.touchscreen.office import PIN
from tests.touchscreen.panel import in_language

TABLE = "Charge;Kunde\nB001;华南食品\nB002;<b>Acme</b>\nB003;=1+1\n"


def upload(browser, text, **options):
    return browser.post("/api/catalog/upload", params={"name": "plan.csv", **options}, content=text)


def approve(browser, edition, **more):
    return browser.post(
        "/api/catalog/approve", json={"edition": edition, "why": "New orders", **more}
    )


def test_a_table_is_in_force_only_once_it_is_tied_and_approved(office):
    office.start_job()
    assert upload(office.browser("operator"), TABLE).status_code == 403
    browser = office.browser("quality")
    proposal = upload(browser, TABLE.encode("gbk"), encoding="gb18030").json()
    assert "none of the columns" in proposal["problem"]
    assert approve(browser, proposal["edition"]).status_code == 409
    assert in_force(office.station) is None

    edition = proposal["edition"] | {"columns": {"Charge": "batch"}}
    assert approve(browser, edition).status_code == 200
    entry = office.reader.audit_trail(1)[0]
    assert (entry.who, entry.action, entry.new["rows"]) == ("quality", "catalog_loaded", 3)

    assert "row 5" in upload(browser, f"{TABLE}B004\n").json()["detail"]
    assert upload(browser, f"{TABLE}B004;x\n").json()["edition"]["columns"] == {"Charge": "batch"}
    assert browser.get("/api/catalog").json()["in_force"]["edition"]["rows"] == 3
    assert approve(browser, None).status_code == 200
    assert in_force(office.station) is None


def test_a_table_that_checks_less_is_approved_only_knowingly(office):
    office.start_job()
    browser = office.browser("quality")
    approve(browser, upload(browser, "batch,x\nB001,1\n").json()["edition"])
    proposal = upload(browser, "batch,x\n,1\n").json()
    assert proposal["lost_checks"] == ["batch"]
    assert approve(browser, proposal["edition"]).status_code == 409
    assert approve(browser, proposal["edition"], accept_fewer=True).status_code == 200


def test_text_that_a_table_leaves_open_is_listed_and_kept_as_the_persons_choice(office):
    recipe = recipe_of({"batch": code("A999"), "allergens": TEXT})
    save_recipe(office.station, TaughtLabel(recipe, np.zeros((40, 120), np.uint8)), None)
    browser = office.browser("quality")
    proposal = upload(browser, "batch,Allergen list\nB001,MILK\n").json()
    assert proposal["unchecked"] == ["The text allergens has no column. Is it 'Allergen list'?"]
    assert approve(browser, proposal["edition"]).status_code == 409
    claimed = proposal["edition"] | {"unchecked": ["allergens", "origin"]}
    assert approve(browser, claimed, accept_fewer=True).status_code == 200
    assert office.reader.audit_trail(1)[0].new["unchecked"] == ["allergens"]
    assert upload(browser, "batch,Allergen list\nB002,EGG\n").json()["unchecked"] == []


def test_columns_are_learned_from_the_cartons_that_passed(office):
    office.start_job()
    for number in (1, 2, 3):
        office.records.add(carton(number, {"batch": f"B00{number}"}))
    proposal = upload(office.browser("quality"), TABLE).json()
    assert (proposal["edition"]["columns"], proposal["problem"]) == ({"Charge": "batch"}, None)


@pytest.mark.browser
@in_language("zh")
def test_on_the_panel(open_panel, office, language):
    job, index = office.start_job(), index_of(PRODUCTS)
    recipe = recipe_of({"batch": code("A999"), "allergens": TEXT}, name="carton")
    save_recipe(office.station, TaughtLabel(recipe, np.zeros((40, 120), np.uint8)), None)
    panel = open_panel(office.serve(), language)

    def add(number, lookup):
        record = carton(number, job_id=job.id)
        inspection = with_lookup(record.inspection, index, lookup)
        office.records.add(record.model_copy(update={"inspection": inspection}))

    panel.sees("Waiting for a carton")
    add(1, index.look_up("case", {"(01)": "04012345678925"}))
    add(2, Lookup(row=index.table.row(0)))
    panel.sees("华南食品", within=".current")
    panel.look("line-matched")
    panel.page.locator(".last-reject").tap()
    panel.sees("Nearest catalog rows")
    panel.look("carton-nearest")
    panel.tap("Close")

    panel.switch_to("quality", PIN)
    panel.go("More")
    panel.sees("Products and orders")
    panel.look("more")
    panel.tap("Catalog")
    panel.sees("No catalog is loaded")
    file = {"name": "plan.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
    panel.page.locator("input[type=file]").set_input_files(file)
    panel.sees("Cannot be used")
    panel.look("catalog-untied")
    panel.tap("Charge", "Batch")
    panel.sees("allergens")
    panel.look("catalog-unchecked")
    panel.tap("Put in force", "New products or orders", "Confirm")
    panel.sees("In force")
    panel.look("catalog")
    assert in_force(office.station).columns == {"Charge": "batch"}

    # The office has no line, which would find this for itself.
    office.status = office.status.model_copy(update={"unchecked": {"carton": ("allergens",)}})
    panel.go("Job")
    panel.sees("allergens")
    panel.look("job-unchecked")
    panel.tap("Run without the check")
    panel.look("job-unchecked-sign")
    with panel.page.expect_response("**/job/accept-unchecked"):
        panel.sign("quality")
    entry = office.reader.audit_trail(1)[0]
    assert (entry.subject, entry.new["texts"]) == (f"job {job.id}", {"carton": ["allergens"]})
    panel.go("More", "Audit trail")
    panel.sees("Unchecked text accepted")
    panel.sees("carton: allergens")
    panel.look("audit-unchecked")
