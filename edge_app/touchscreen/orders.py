"""Orders, in orders.csv or sent: each a recipe, and the values that its labels must show."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from edge_app.catalog.delimited import read_delimited
from edge_app.catalog.sources import read_file
from edge_app.catalog.table import Table, folded
from edge_app.catalog.ties import element_of, field_named
from edge_app.errors import UserError
from edge_app.judge.carton_jobs import job_of
from edge_app.judge.gs1 import is_known
from edge_app.judge.spellings import written_value
from edge_app.label.dates import candidate_patterns
from edge_app.label.formats import FieldFormat, normalise
from edge_app.label.job import Job
from edge_app.label.recipe import FieldSpec, Recipe
from edge_app.messages.message import Message
from edge_app.settings.catalog_config import CatalogConfig, Columns
from edge_app.station.sent_orders import Order, sent_orders

FILE_NAME = "orders.csv"
MAX_BYTES = 2_000_000
_OWN_COLUMNS = ("order", "recipe")
_COUNT = "packs_in_view"
_IN_CHINESE = {
    "订单": "order",
    "订单号": "order",
    "工单": "order",
    "工单号": "order",
    "配方": "recipe",
}
_LONGEST_ORDER = 100
_NOT_ON_A_LABEL = re.compile(
    "remark|note|comment|customer|quantity|qty|^due|deliver|ship|status|备注|客户|数量|交货"
)
_TIME_OF_DAY = re.compile("[ T][0-9]{1,2}:.*")
_LIKE_A_FIELD = 80
"""Of 100, for a heading that may be a field's name with a slip or a further word."""


class Orders(NamedTuple):
    sound: list[Order]
    problems: list[str]
    """What is wrong with the others, or with the file."""
    faulty: dict[str, str]
    """The same by order, where the row has a number."""


def load_orders(station: Path, recipes: Sequence[Recipe], config: CatalogConfig) -> Orders:
    """A sent order is checked again, as its recipe may have changed."""
    filed = filed_orders(station, recipes, config)
    try:
        sent = sent_orders(station)
    except UserError as error:
        return filed._replace(problems=[*filed.problems, str(error)])
    faulty = {}
    for number, order in sent.items():
        try:
            check_sent(order, recipes, filed)
        except UserError as error:
            faulty[number] = Message("Order {}: {}", number, error)
    sound = [each for each in (*filed.sound, *sent.values()) if each.order not in faulty]
    return Orders(sound, [*filed.problems, *faulty.values()], filed.faulty | faulty)


def check_sent(order: Order, recipes: Sequence[Recipe], filed: Orders) -> None:
    if order.order in filed.faulty or any(each.order == order.order for each in filed.sound):
        raise UserError("{} has an order of that number too", FILE_NAME)
    for name in order.job.recipes or [""]:
        if all(recipe.name != name for recipe in recipes):
            raise UserError("there is no recipe {!r}", name)
    job_of(recipes, order.job)


def filed_orders(station: Path, recipes: Sequence[Recipe], config: CatalogConfig) -> Orders:
    try:
        table = _read(station / FILE_NAME, config.orders_encoding or config.encoding)
    except UserError as error:
        return Orders([], [str(error)], {})
    problems: list[str] = [Message("{}: {}", FILE_NAME, fault) for _, fault in table.faults]
    names = {heading: _own_name(heading) for heading in table.columns}
    rows = {
        row.number: {names[heading]: cell for heading, cell in row.cells.items() if cell}
        for row in map(table.row, range(len(table)))
    }
    counts, orders, faulty = Counter(cells.get("order") for cells in rows.values()), [], {}
    for place, cells in rows.items():
        number, recipe = cells.pop("order", ""), cells.pop("recipe", None)
        if not number or recipe is None or len(number) > _LONGEST_ORDER:
            problem = Message("{}: row {} needs an order's number and a recipe", FILE_NAME, place)
        elif counts[number] > 1:
            problem = Message("{}: row {} is one of several for order {}", FILE_NAME, place, number)
        else:
            try:
                orders.append(_order(number, recipe, cells, recipes, config.columns))
                continue
            except UserError as error:
                problem = Message("Order {}: {}", number, error)
        problems.append(problem)
        faulty[number] = problem
    return Orders(orders, problems, {**faulty})


def _read(path: Path, encoding: str) -> Table:
    if not path.exists():
        return Table(FILE_NAME, {}, [])
    if path.stat().st_size > MAX_BYTES:
        raise UserError("{}: it is larger than 2 MB; remove the finished orders", FILE_NAME)
    table = read_delimited(FILE_NAME, read_file(path), encoding, [*_OWN_COLUMNS, *_IN_CHINESE])
    if table.columns and not set(_OWN_COLUMNS) <= set(map(_own_name, table.columns)):
        raise UserError("{}: no row names the columns order and recipe", FILE_NAME)
    if len(set(map(_own_name, table.columns))) < len(table.columns):
        raise UserError("{}: two columns name the order, or the recipe", FILE_NAME)
    return table


def _own_name(heading: str) -> str:
    return _spelt_as(heading, (*_OWN_COLUMNS, _COUNT)) or _IN_CHINESE.get(folded(heading), heading)


def _order(
    number: str, named: str, cells: dict[str, str], recipes: Sequence[Recipe], by_hand: Columns
) -> Order:
    kind = _kind(named, cells, [recipe.name for recipe in recipes])
    fields = {k: v for each in recipes if kind.admits(each.name) for k, v in each.fields.items()}
    expected: dict[str, str] = {}
    untied = {}
    for heading, cell in cells.items():
        tied = by_hand.get(_spelt_as(heading, by_hand) or heading, heading)
        if tied and (source := _source(tied, fields, recipes)):
            if expected.setdefault(source, cell) != cell:
                raise UserError("two columns give {}", source)
        elif tied:
            untied[heading] = cell
    for heading, cell in untied.items():
        for field, spec in fields.items():
            if field not in expected and _may_be_meant(heading, cell, field, spec.format):
                raise UserError(
                    "the column {!r} may hold the label's {}. Rename it, or tie or untie it "
                    "under catalog.columns in the config",
                    heading,
                    field,
                )
    order = Order(
        order=number, recipe=kind.recipe, views=kind.views, count=kind.count, expected=expected
    )
    job_of(recipes, order.job)
    return order


def _kind(named: str, cells: dict[str, str], taught: Sequence[str]) -> Job:
    """A recipe, or views as in `left=side top=lot,code`. It takes the count out of the cells."""

    def spelt(typed: str) -> str:
        if (name := _spelt_as(typed, taught)) is None:
            raise UserError("there is no recipe {!r}", typed)
        return name

    # A column with gaps is often saved as decimals.
    count = normalise(cells.pop(_COUNT, "1")).removesuffix(".0")
    if not re.fullmatch("[0-9]{1,4}", count):
        raise UserError("{} must be a whole number", _COUNT)
    tight = re.sub(r"\s*([=,])\s*", r"\1", normalise(named))
    if "=" not in tight:
        return Job(recipe=spelt(named), count=int(count))
    pairs = [each.partition("=") for each in re.findall(r"[^\s;]+", tight)]
    views = {view: tuple(map(spelt, names.split(","))) for view, _, names in pairs}
    if len(views) < len(pairs):
        raise UserError("it names a camera twice")
    return Job(views=views, count=int(count))


def _source(name: str, fields: Mapping[str, FieldSpec], recipes: Sequence[Recipe]) -> str | None:
    """The field or GS1 element that a heading names. The job refuses another recipe's field."""
    if field := _spelt_as(name, fields) or field_named(name, fields):
        return field
    if name.casefold() == "gtin" or is_known(name):
        return name
    if element := element_of(name):
        return next((field for field in fields if element_of(field) == element), element)
    return _spelt_as(name, {field for each in recipes for field in each.fields})


def _may_be_meant(heading: str, cell: str, field: str, format: FieldFormat) -> bool:
    """Taking a misnamed column for a remark would drop its check without a word."""
    if _NOT_ON_A_LABEL.search(folded(heading)):
        return False
    if format.type == "date" and candidate_patterns(_TIME_OF_DAY.sub("", normalise(cell).upper())):
        return True
    if format.type in ("code", "date"):
        with suppress(ValueError):
            return bool(written_value(format, cell))
    return fuzz.partial_ratio(folded(heading), folded(field)) >= _LIKE_A_FIELD


def _spelt_as(typed: str, names: Iterable[str]) -> str | None:
    alike = [name for name in names if folded(name) == folded(typed)]
    return typed if typed in alike else alike[0] if len(alike) == 1 else None
