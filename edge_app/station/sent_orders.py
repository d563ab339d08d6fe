"""The orders that other programs have sent, and not yet withdrawn."""

from pathlib import Path

from pydantic import TypeAdapter

from edge_app.errors import UserError, raising, reading, writing
from edge_app.label.base import Frozen, unless
from edge_app.label.job import Job, Views
from edge_app.settings.yaml_file import write_atomically
from edge_app.station.command_context import CommandContext
from edge_app.station.commands import Change, Done

FILE_NAME = "sent-orders.json"
MOST_ORDERS = 1000


class Order(Frozen):
    order: str
    recipe: str | None
    expected: dict[str, str]
    """As they were typed or sent, by the recipe's own names."""
    views: Views = unless({})
    count: int = unless(1)

    @property
    def job(self) -> Job:
        return Job(**self.model_dump(exclude={"order"}))


class SetOrder(Change[Done]):
    """One that changes nothing is not audited, so that it may be repeated."""

    number: str
    order: Order | None
    """None withdraws it."""


_STORED = TypeAdapter(dict[str, Order])


def sent_orders(station: Path) -> dict[str, Order]:
    path = station / FILE_NAME
    damaged = "{} is damaged. Delete it, and send the orders again: {}"
    with reading(path), raising(UserError, ValueError, damaged, FILE_NAME):
        return _STORED.validate_json(path.read_bytes()) if path.exists() else {}


def set_order(context: CommandContext, command: SetOrder) -> None:
    orders, new, path = sent_orders(context.folder), command.order, context.folder / FILE_NAME
    old = orders.pop(command.number, None)
    if new == old:
        return
    if new:
        if len(orders) >= MOST_ORDERS:
            raise UserError("The station holds {} orders. Withdraw the finished ones", MOST_ORDERS)
        orders[command.number] = new
    before, after = (each and each.model_dump(exclude={"order"}) for each in (old, new))
    # Together, so that a change that fails leaves no entry.
    with context.records.together(), writing(path):
        action = "order_sent" if new else "order_withdrawn"
        context.records.audit(command.who, action, command.number, before, after, command.why)
        write_atomically(path, _STORED.dump_json(orders))
