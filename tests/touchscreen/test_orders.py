import pytest
import yaml

from edge_app.errors import UserError
from edge_app.touchscreen.orders import Order, load_orders

CLEAN = "order,recipe,batch,issuer\nPO-1,case,007,华南\n"


def orders_in(folder, data):
    (folder / "orders.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_orders(folder)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"\ufeff{CLEAN}".replace("\n", "\r\n"),
        "Orders for week 9\n\nsep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("order", "Order"),
        "\n" + CLEAN.replace("\n", ",,\n") + ",,,,,\n",
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    expected = {"batch": "007", "issuer": "华南"}
    assert orders_in(tmp_path, text) == [Order(order="PO-1", recipe="case", expected=expected)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (CLEAN.encode("gbk"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("order,batch\nPO-1,007\n", "order and recipe"),
        ("order,recipe,batch,Batch\n", "named twice"),
        (f"{CLEAN}PO-1,case,008,x\n", "row 3 repeats order PO-1"),
        (f"{CLEAN}PO-2,case,12,5,x\n", "row 3 does not have one value"),
        (f"{CLEAN}PO-2,case\n", "row 3 does not have one value"),
        (f"{CLEAN},case,1,x\n", "row 3 needs an order"),
        pytest.param(CLEAN * 60_000, "larger than 2 MB", id="large"),
    ],
)
def test_a_doubtful_file_is_refused(tmp_path, data, words):
    with pytest.raises(UserError, match=words):
        orders_in(tmp_path, data)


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
    assert scan("0109506000134353").status_code == scan("hello").status_code == 409
