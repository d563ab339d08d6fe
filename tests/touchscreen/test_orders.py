import pytest
import yaml

from edge_app.judge.jobs import make_job
from edge_app.settings.catalog_config import CatalogConfig
from edge_app.touchscreen.orders import Order, load_orders
from tests.judge.labels import DATE, TEXT, code, decimal, recipe_of

CLEAN = "order,recipe,batch,issuer\nPO-1,case,007,华南\n"
FIRST = Order(order="PO-1", recipe="case", expected={"batch": "007", "issuer": "华南"})
CASE = recipe_of({"batch": code("999"), "issuer": TEXT, "made": DATE, "net": decimal("12.5")})
TRAY = recipe_of({"grade": code("A9")}, name="tray")


def orders_in(folder, data, **config):
    (folder / "orders.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_orders(folder, [CASE, TRAY], CatalogConfig(**config))[:2]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"\ufeff{CLEAN}".replace("\n", "\r\n"),
        "Orders for week 9\n\nsep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("order", "Order"),
        "\n" + CLEAN.replace("\n", ",,\n") + ",,,,,\n",
        CLEAN.replace("batch", "Lot no.") + "\nTotal: 1 order\n",
        "order,recipe,batch,issuer,Remarks,Qty,Planner\nPO-1,case,007,华南,rush,500,Eve\n",
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    assert orders_in(tmp_path, text) == ([FIRST], [])


def test_the_catalogs_encoding_ties_and_spellings_hold(tmp_path):
    for config in ({"encoding": "gbk"}, {"encoding": "cp1252", "orders_encoding": "gbk"}):
        assert orders_in(tmp_path, CLEAN.encode("gbk"), **config) == ([FIRST], [])
    text = "order;recipe;Charge;made;net;Pallet\nPO-1;case;007;2025/12/17;1.168,5;123\n"
    (order,), _ = orders_in(tmp_path, text, columns={"charge": "batch", "Pallet": None})
    expected = {"batch": "007", "made": "2025-12-17", "net": "1168.5"}
    assert make_job([CASE], "case", order.expected).expected == expected


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (CLEAN.encode("gbk"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("order,batch\nPO-1,007\n", "order and recipe"),
        ("order,recipe,batch,Batch\n", "named twice"),
        (f"{CLEAN}PO-1,case,008,x\n", "one of several for order PO-1"),
        (CLEAN.replace("batch", "Charge"), "'Charge' may hold the label's batch"),
        (CLEAN.replace("issuer", "isuer"), "'isuer' may hold the label's issuer"),
        (CLEAN.replace("issuer", "grade"), "no field 'grade'"),
        (CLEAN.replace("batch", "gtin"), "cannot be checked"),
        pytest.param(CLEAN * 60_000, "larger than 2 MB", id="large"),
    ],
)
def test_a_doubtful_order_is_not_offered(tmp_path, data, words):
    orders, problems = orders_in(tmp_path, data)
    assert orders == [] and words in problems[0]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("PO-2,case,12,5,x", "row 2 does not have one value"),
        ("PO-2,case", "row 2 does not have one value"),
        ('PO-2,case,"008,x', "row 2 has a stray quote"),
        (",case,008,x", "row 2 needs an order"),
        ("PO-2,case,8,x", "Order PO-2: batch: '8' is not a code"),
    ],
)
def test_a_faulty_row_is_named_and_hides_no_other(tmp_path, row, words):
    orders, (problem,) = orders_in(tmp_path, CLEAN.replace("\n", f"\n{row}\n", 1))
    assert orders == [FIRST] and words in problem


def test_orders_are_offered_in_their_recipes_words(office):
    office.start_job()
    orders_in(office.station, "Order,Recipe,BATCH\nPO-1,Carton,B007\nPO-2,other,B008\n")
    choices = office.browser().get("/api/choices").json()
    assert choices["orders"] == [
        {"order": "PO-1", "recipe": "carton", "expected": {"batch": "B007"}}
    ]
    assert choices["problems"] == ["Order PO-2: there is no recipe 'other'"]


def test_a_scanned_gs1_code_gives_the_job_its_values(office):
    office.start_job()
    recipe_file = office.station / "recipes" / "carton" / "recipe.yaml"
    recipe = yaml.safe_load(recipe_file.read_text())
    recipe["barcodes"] = {"barcode": {"symbology": "Code128", "box": [0, 0, 9, 9], "is_gs1": True}}
    recipe["fields"]["batch"]["link"] = {"barcode": "barcode", "element": "10"}
    recipe_file.write_text(yaml.safe_dump(recipe))

    def scan(text):
        return office.browser("operator").get(
            "/api/scan", params={"recipe": "carton", "text": text}
        )

    job = scan("]C10109506000134352310200123410B007\x1d2155").json()
    assert job["expected"] == {"(01)": "09506000134352", "batch": "B007"}
    assert scan("]Q1https://example.com/01/09506000134352/10/B007/21/55").json() == job
    assert scan("0109506000134353").status_code == scan("hello").status_code == 409


@pytest.mark.parametrize("cell", ["03/04/2027", "03/04/27", "3/4/2027 0:00"])
def test_an_ambiguous_date_under_another_heading_is_no_remark(tmp_path, cell):
    orders, problems = orders_in(tmp_path, f"order,recipe,Day\nPO-1,case,{cell}\n")
    assert orders == [] and "may hold the label's made" in problems[0]


def test_a_weight_in_another_unit_is_refused(tmp_path):
    orders, problems = orders_in(tmp_path, "order,recipe,net\nPO-1,case,10.7 lb\n")
    assert orders == [] and "is not in kg" in problems[0]
