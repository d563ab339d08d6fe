"""The station's orders.csv: for each order a recipe, and the values that its labels must show."""

from collections.abc import Sequence
from pathlib import Path

from edge_app.catalog.sources import read_table
from edge_app.catalog.table import folded
from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.label.recipe import Recipe
from edge_app.settings.catalog_config import CatalogConfig

FILE_NAME = "orders.csv"
MAX_BYTES = 2_000_000
_OWN_COLUMNS = ("order", "recipe")


class Order(Frozen):
    order: str
    recipe: str
    expected: dict[str, str]
    """As typed in the file. The station checks them when the job starts."""


def load_orders(station: Path) -> list[Order]:
    path = station / FILE_NAME
    if not path.exists():
        return []
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{FILE_NAME}: it is larger than 2 MB; remove the finished orders")
    table = read_table(CatalogConfig(source=FILE_NAME), station, _OWN_COLUMNS)
    if table.columns and not set(_OWN_COLUMNS) <= set(map(folded, table.columns)):
        raise UserError(f"{FILE_NAME}: no row names the columns order and recipe")
    orders: dict[str, Order] = {}
    for row in map(table.row, range(len(table))):
        values = {_spelt_as(name, _OWN_COLUMNS): cell for name, cell in row.cells.items() if cell}
        number, recipe = values.pop("order", None), values.pop("recipe", None)
        if number is None or recipe is None:
            raise UserError(f"{FILE_NAME}: row {row.number} needs an order and a recipe")
        if number in orders:
            raise UserError(f"{FILE_NAME}: row {row.number} repeats order {number}")
        orders[number] = Order(order=number, recipe=recipe, expected=values)
    return list(orders.values())


def in_recipes_words(order: Order, recipes: Sequence[Recipe]) -> Order | None:
    """With "Net Weight" spelt net_weight, and so on. None if its recipe is not taught."""
    name = _spelt_as(order.recipe, [recipe.name for recipe in recipes])
    fields = next((list(recipe.fields) for recipe in recipes if recipe.name == name), None)
    if fields is None:
        return None
    expected = {_spelt_as(key, fields): value for key, value in order.expected.items()}
    return Order(order=order.order, recipe=name, expected=expected)


def _spelt_as(typed: str, names: Sequence[str]) -> str:
    alike = [name for name in names if folded(name) == folded(typed)]
    return alike[0] if len(alike) == 1 else typed
