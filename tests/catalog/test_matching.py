"""The verdict with a catalog in force."""

import pytest

from edge_app.catalog.column_learning import learn_columns
from edge_app.errors import UserError
from edge_app.judge.verdict import judge
from edge_app.label.job import Job
from edge_app.label.prose import spelling
from tests.catalog.tables import OTHER, PRODUCTS, RECIPE, RIB, RUMP, index_of, inspect, table_of
from tests.judge.labels import TEXT, clear, code, codes, reading_of, recipe_of

INDEX = index_of(PRODUCTS)


def test_a_good_carton_gets_its_row():
    inspection = inspect(INDEX)
    assert (inspection.verdict, inspection.catalog, inspection.match.number) == (
        "pass",
        "digest",
        2,
    )
    assert inspection.match.cells["Customer"] == "华南食品"


def test_a_code_that_is_not_the_gtins_is_rejected():
    inspection = inspect(INDEX, product_code="007124")
    (reason,) = inspection.reasons
    assert (reason.code, reason.read, reason.expected) == ("catalog_mismatch", "007124", "007123")
    assert (inspection.kind, inspection.match, inspection.nearest[0].number) == ("wrong", None, 2)


@pytest.mark.parametrize("description", ["BEEF RIB BONELESS", "BEEF RUMP BONE IN", "BEEF RUMP"])
def test_a_description_that_is_not_the_gtins_is_rejected(description):
    inspection = inspect(INDEX, description=description)
    assert [(why.code, why.field) for why in inspection.reasons] == [
        ("catalog_mismatch", "description")
    ]
    assert inspection.match.number == 2


def test_a_row_one_digit_away_is_another_product():
    inspection = inspect(index_of(f"gtin\n{RIB}\n1{RUMP[1:]}\n99999999999997\n"))
    assert (codes(inspection), inspection.match) == (["not_in_catalog"], None)
    assert [row.number for row in inspection.nearest] == [3, 2, 4]
    assert f"row 3 (1{RUMP[1:]})" in inspection.reasons[0].message
    assert codes(inspect(INDEX, OTHER)) == ["catalog_mismatch"]


@pytest.mark.parametrize("text", [PRODUCTS, "product code\n007123\n"])
def test_lost_leading_zeros_are_named(text):
    (reason,) = inspect(index_of(text.replace("007123", "7123"))).reasons
    assert reason.message.endswith("dropped leading zeros in row 2")


def test_the_barcodes_batch_picks_the_order():
    orders = index_of(f"Order,EAN,Lot\nPO-1,{RUMP},K203\nPO-2,{RUMP},K204\nPO-3,{RIB},K204\n")
    assert inspect(orders).match.cells["Order"] == "PO-2"
    assert codes(inspect(orders, batch="K205")) == ["catalog_mismatch"]


def test_rows_that_nothing_tells_apart_are_ambiguous():
    inspection = inspect(index_of(f"order,gtin\nPO-1,{RUMP}\nPO-2,{RUMP[1:]}\n"))
    assert (codes(inspection), inspection.match) == (["ambiguous_match"], None)
    assert len(inspection.nearest) == 2


def test_an_empty_cell_expects_nothing_and_excuses_nothing():
    index = index_of(f"gtin,product_code\n{RUMP},\n{RIB},007124\n,007125\n")
    assert inspect(index).verdict == "pass"
    assert inspect(index, OTHER, product_code="007125").verdict == "pass"
    assert inspect(index, RIB, product_code="007125").verdict == "reject"
    assert inspect(index, RUMP, product_code="007124").verdict == "reject"
    assert inspect(index, OTHER).verdict == "reject"


def test_amounts_and_dates_are_compared_by_value():
    index = index_of(f"gtin;NET WEIGHT;packdate\n{RUMP};12,50;2028/3/14\n{RIB};12;14-MAR-28\n")
    assert inspect(index).verdict == "pass"
    assert [why.field for why in inspect(index, RIB).reasons] == ["net_weight"]


@pytest.mark.parametrize(
    ("weight", "day"), [("1,012.5", "14 Mar 2028"), ("1.012,50", "2028年3月14日")]
)
def test_spellings_that_leave_no_doubt(weight, day):
    index = index_of(f"product code;net weight;pack date\n007123;{weight};{day}\n")
    assert codes(inspect(index, net_weight="1012.5")) == ["mismatch"], "only the barcode differs"


def test_a_doubtful_reading_is_neither_repaired_nor_called_wrong():
    assert codes(inspect(INDEX, product_code=clear("007128", confidence=0.3))) == ["uncertain"]
    assert codes(inspect(index_of(f"gtin\n{RUMP}\n"), gtin=None)) == ["barcode_unreadable"]


def test_a_label_that_no_column_fits_is_rejected():
    other = recipe_of({"grade": code("A9")}, name="other")
    index = index_of("grade\nA1\n", (RECIPE, other))
    assert (codes(inspect(index)), index.tying.untied_recipes()) == (["not_in_catalog"], ["case"])


def test_columns_can_be_tied_and_untied_by_hand():
    text = f"Strichcode,Nr,Description\n{RUMP},007123,Rinderhüfte\n"
    columns = {"strichcode": "gtin", "Nr": "product_code", "Description": None}
    assert inspect(index_of(text, columns=columns)).verdict == "pass"
    assert inspect(index_of(text, columns=columns), product_code="007124").verdict == "reject"
    for wrong, words in (({"Nr.2": "gtin"}, "no column"), ({"Nr": "colour"}, "cannot be tied")):
        with pytest.raises(UserError, match=words):
            index_of(text, columns=wrong)


def test_columns_are_learned_from_a_few_cartons():
    gtins = [RUMP, RIB, OTHER]
    # Each row's successor holds the same codes as its own column, but in other rows.
    rows = [f"00712{(n + 1) % 3},{gtins[n]},00712{n},1{n}.5,x" for n in range(3)]
    table = table_of("\n".join(["Nachfolger,Strichcode,Nr,Gewicht,Lager", *rows]))
    cartons = [
        {"(01)": gtins[n], "product_code": f"00712{n}", "net_weight": f"1{n}.5"} for n in range(3)
    ]
    learned = {"Strichcode": "(01)", "Nr": "product_code", "Gewicht": "net_weight"}
    assert learn_columns(table, cartons, [RECIPE], {}) == learned
    assert learn_columns(table, cartons[:2], [RECIPE], {}) == {}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ACME FOODS LTD.", "Acme Foods Limited"),
        ("SALT & PEPPER", "Salt and pepper"),
        ("CRÈME FRAÎCHE 1,5L", "Crème fraîche 1.5 l"),
        ("NORTHFIELD", "North field"),
        ("云南中烟工业有限责任公司", "云南中烟工业有限公司"),
    ],
)
def test_spellings_of_one_description(first, second):
    assert spelling(first) == spelling(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Farmhouse salted butter", "Farmhouse unsalted butter"),
        ("Farmhouse butter mix", "Farmhouse batter mix"),
        ("Flue-cured leaf C2F", "Flue-cured leaf C3F"),
        ("Orange juice 1.5 l", "Orange juice 15 l"),
        ("Cola cans 6 x 12", "Cola cans 12 x 6"),
        ("Eggs grade A+", "Eggs grade A"),
        ("Cotton work shirt XL", "Cotton work shirt XXL"),
        ("Dry milk", "Dairy milk"),
        ("Crème fraîche", "Creme fraiche"),
        ("60 x 120 g", "60120g"),
        ("贮存于-18℃", "贮存于18℃"),
        ("Sodium bisulphate", "Sodium bisulphite"),
        ("Bone in skin off", "Bone off skin in"),
        ("Acme Ltd", "Acme Inc"),
        ("Juice 1 5 l", "Juice 15 l"),
        ("Juice .5 l", "Juice 5 l"),
        ("Voucher $5", "Voucher €5"),
        ("パン", "バン"),
        ("Organic whole milk", "Whole milk"),
        ("湖南中烟工业有限责任公司", "湖北中烟工业有限责任公司"),
    ],
)
def test_descriptions_that_only_look_alike(first, second):
    assert spelling(first) != spelling(second)
    index = index_of(f'gtin,description\n{RUMP},"{first}"\n')
    assert codes(inspect(index, description=second)) == ["catalog_mismatch"]


MAKERS = """issuer,origin,plant
Northfield Foods Ltd,"12 Mill Road, Leeds",north
Northfield Foods Ltd,"4 Quay Street, Hull",port
湖南中烟工业有限责任公司,长沙,hunan
"""


@pytest.mark.parametrize(
    ("issuer", "origin", "found"),
    [
        ("NORTHFIELD FOODS LTD", "4 QUAY STREET HULL", "port"),
        ("NORTHFELD FOOD", "12 MILL ROAD, LEEDS", "catalog_mismatch"),
        ("NORTHFELD FOOD", "12 MIL ROAD, LEEDS", "not_in_catalog"),
        ("湖南中烟工业有限公司", "长沙", "hunan"),
        ("NORTHFIELD FOODS LTD", "14 QUAY STREET HULL", "catalog_mismatch"),
        ("湖北中烟工业有限责任公司", "武汉", "not_in_catalog"),
    ],
)
def test_a_label_with_no_identifier_is_found_by_its_text(issuer, origin, found):
    recipe = recipe_of({"issuer": TEXT, "origin": TEXT})
    reading = reading_of({"issuer": issuer, "origin": origin})
    inspection = judge(reading, recipe, Job(), None, index_of(MAKERS, [recipe]))
    assert (codes(inspection) or [inspection.match.cells["plant"]]) == [found]
    assert inspection.match or inspection.nearest


def test_an_untaught_label_is_found_by_all_its_print():
    index = index_of(MAKERS, recipes=())
    lines = ["DELIVERY 17", "N0RTHFIELD FOODS", "LTD", "4 Quay Stret,", "Hull", "Net 12.5 kg"]
    assert index.look_up_print(lines, {}).row.number == 3
    assert index.look_up_print(["Southgate Mills", "9 Quay Lane"], {}).row is None
    assert index.look_up_print([], {}).row is None
    assert INDEX.look_up_print(["Beef rump boneless"], {"(01)": OTHER}).row is None
