"""A small product table, and judging a case label against it."""

from edge_app.catalog.index import Index
from edge_app.catalog.sources import parse_table
from edge_app.catalog.ties import Tying, known_names
from edge_app.judge.verdict import judge
from edge_app.label.job import Job
from edge_app.settings.catalog_config import CatalogConfig
from tests.judge.labels import DATE, NOON, TEXT, code, decimal, reading_of, recipe_of, symbol

RUMP, RIB, OTHER = "04012345678901", "04012345678918", "04012345678925"
FORMATS = {
    "product_code": code("999999"),
    "description": TEXT,
    "net_weight": decimal("12.5"),
    "pack_date": DATE,
}
RECIPE = recipe_of(FORMATS, {"net_weight": "3101"})
VALUES = {
    "product_code": "007123",
    "description": "BEEF RUMP BONELESS",
    "net_weight": "12.5",
    "pack_date": "2028-03-14",
}
PRODUCTS = f"""GTIN,Product Code,Description,Customer
{RUMP},007123,Beef rump boneless,华南食品
{RIB},007124,Beef rib boneless,"Acme, Inc."
"""


def table_of(data, name="products.csv", recipes=(RECIPE,), **options):
    data = data if isinstance(data, bytes) else data.encode()
    return parse_table(name, data, CatalogConfig(**options), known_names(recipes, []))


def index_of(data, recipes=(RECIPE,), columns=None, **options):
    table = table_of(data, recipes=recipes, **options)
    return Index(table, Tying(list(table.columns), recipes, columns or {}), "digest")


def inspect(index, gtin=RUMP, batch="K204", **changes):
    barcodes = [symbol(f"01{gtin}310100012510{batch}")] if gtin else []
    reading = reading_of(VALUES | changes, *barcodes)
    inspection = judge(reading, RECIPE, Job(), NOON, index)
    assert inspection.reading == reading
    return inspection
