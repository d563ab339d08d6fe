"""Text that a table leaves unchecked needs a person's choice, once."""

import pytest

from edge_app.catalog.gaps import likely_ties
from edge_app.catalog.shelf import Shelf
from edge_app.errors import UserError
from edge_app.judge.verdict import judge
from edge_app.label.job import Job
from edge_app.settings.catalog_config import CatalogConfig
from tests.catalog.tables import OTHER, RIB, RUMP, index_of, table_of
from tests.judge.labels import NOON, TEXT, clear, codes, decimal, reading_of, recipe_of, symbol

RECIPE = recipe_of({"allergens": TEXT, "net_weight": decimal("12.5")}, {"net_weight": "3101"})


def test_a_column_of_another_name_is_offered(tmp_path):
    data = f"gtin,Allergen list,Net Weight (kg),Customer\n{RUMP},MILK,12.5,Acme\n"
    shelf, table = Shelf(tmp_path, CatalogConfig(), [RECIPE]), table_of(data, recipes=[RECIPE])
    with pytest.raises(UserError, match=r"allergens has no column\. Is it 'Allergen list'\?"):
        shelf.index_of(table, {})
    index = index_of(data, [RECIPE])
    likely = likely_ties(index.table, index.tying)
    assert likely == {"Allergen list": "allergens", "Net Weight (kg)": "net_weight"}
    assert shelf.index_of(table, likely).sources("case") == {"(01)", "allergens", "net_weight"}


def test_an_empty_cell_is_asked_about_once(tmp_path):
    data = f"gtin,allergens\n{RUMP},MILK\n{RIB},\n"
    shelf, table = Shelf(tmp_path, CatalogConfig(), [RECIPE]), table_of(data, recipes=[RECIPE])
    with pytest.raises(UserError, match=r"allergens has an empty cell in row 3\."):
        shelf.index_of(table, {})
    shelf.index_of(table, {}, accept_fewer=True)
    recorded = shelf.keep(table, {}).model_dump(mode="json")
    shelf = Shelf(tmp_path, CatalogConfig(), [RECIPE], recorded)
    shelf.index_of(table_of(f"{data}{OTHER},EGG\n", recipes=[RECIPE]), {})
    with pytest.raises(UserError, match=r"empty cell in row 4\."):
        shelf.index_of(table_of(f"{data}{OTHER},\n", recipes=[RECIPE]), {})


@pytest.mark.parametrize(
    ("look", "reason"),
    [({"is_reflowed": True}, "changed_print"), ({"damage": 0.999}, "damaged_print")],
)
def test_an_empty_cell_confirms_no_text(look, reason):
    index = index_of(f"gtin,allergens\n{RUMP},MILK\n{RIB},\n", [RECIPE])

    def reasons(gtin, text, **expected):
        values = {"allergens": text, "net_weight": "12.5"}
        reading = reading_of(values, symbol(f"01{gtin}3101000125"))
        return codes(judge(reading, RECIPE, Job(expected=expected), NOON, index))

    assert reasons(RUMP, clear("MILK", **look)) == []
    assert reasons(RIB, clear("MILK")) == []
    assert reasons(RIB, clear("MILK", **look), allergens="MILK") == []
    assert reasons(RIB, clear("MILK", **look)) == [reason]
