"""The station's orders.csv: for each order a recipe, and the values that its labels must show."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.label.formats import normalise
from edge_app.label.recipe import Recipe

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
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("it is larger than 2 MB; remove the finished orders")
        return _parse(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise UserError(f"{FILE_NAME}: save it as CSV UTF-8") from None
    except (OSError, ValueError, csv.Error) as error:
        raise UserError(f"{FILE_NAME}: {error}") from error


def in_recipes_words(order: Order, recipes: Sequence[Recipe]) -> Order | None:
    """With "Net Weight" spelt net_weight, and so on. None if its recipe is not taught."""
    name = _spelt_as(order.recipe, [recipe.name for recipe in recipes])
    fields = next((list(recipe.fields) for recipe in recipes if recipe.name == name), None)
    if fields is None:
        return None
    expected = {_spelt_as(key, fields): value for key, value in order.expected.items()}
    return Order(order=order.order, recipe=name, expected=expected)


def _folded(name: str) -> str:
    return re.sub("[ -]", "_", normalise(name).casefold())


def _spelt_as(typed: str, names: Sequence[str]) -> str:
    alike = [name for name in names if _folded(name) == _folded(typed)]
    return alike[0] if len(alike) == 1 else typed


def _parse(text: str) -> list[Order]:
    if not text.strip():
        return []
    headings, rows = _table(text)
    orders: dict[str, Order] = {}
    for line, cells in rows:
        values = {name: cell for name, cell in zip_longest(headings, cells, fillvalue="") if cell}
        if "" in values or any(headings[len(cells) :]):
            raise ValueError(f"line {line} does not have one value for each column")
        number, recipe = values.pop("order", None), values.pop("recipe", None)
        if number is None or recipe is None:
            raise ValueError(f"line {line} needs an order and a recipe")
        if number in orders:
            raise ValueError(f"line {line} repeats order {number}")
        orders[number] = Order(order=number, recipe=recipe, expected=values)
    return list(orders.values())


def _table(text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The headings, wherever a title has pushed them, and the numbered rows below them."""
    for delimiter in ",;\t":
        table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ((table.line_num, [cell.strip() for cell in row]) for row in table)
        for _, cells in rows:
            headings = [_spelt_as(cell, _OWN_COLUMNS) for cell in cells]
            if set(_OWN_COLUMNS) <= set(headings):
                named = [_folded(heading) for heading in headings if heading]
                if len(set(named)) < len(named):
                    raise ValueError("a column is named twice")
                return headings, [(line, row) for line, row in rows if any(row)]
    raise ValueError("no line names the columns order and recipe")
