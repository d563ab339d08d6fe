"""Changeover, and the orders that it is made from."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field, model_validator

from edge_app.errors import UserError
from edge_app.judge.any_layout import REQUIRABLE
from edge_app.label.base import Frozen, Name
from edge_app.label.formats import FieldType
from edge_app.label.job import Job, Views
from edge_app.label.recipe import Recipe
from edge_app.label.wording import Said
from edge_app.naming.untaught_values import STANDARD_FIELDS
from edge_app.records.rows import Origin
from edge_app.settings.config import WantedJob, load_config
from edge_app.settings.recipes import peek_recipe, recipe_names
from edge_app.simulator.feed import SetPrinter
from edge_app.station.commands import Done, EndJob, StartJob
from edge_app.station.jobs import line_job
from edge_app.station.sent_orders import Order, SetOrder
from edge_app.touchscreen.access import LOOK, Caller, Screen, needs, token_or
from edge_app.touchscreen.orders import check_sent, filed_orders, load_orders
from edge_app.touchscreen.scans import scanned_job

router = APIRouter(prefix="/api", tags=["Changeover"])

Operator = Annotated[Caller, token_or("operate")]
Planner = Annotated[Caller, token_or("teach")]
Number = Annotated[str, Path(min_length=1, max_length=100)]


class Choices(Frozen):
    recipes: list[Recipe]
    orders: list[Order]
    problems: list[Said]
    """Files and orders that cannot be used. The others are still offered."""
    faulty_orders: dict[str, Said]
    """Each one's problem, by its number."""
    any_layout_fields: dict[str, FieldType] = {name: STANDARD_FIELDS[name] for name in REQUIRABLE}
    """What a job with no recipe can require."""


class NewJob(WantedJob):
    """A recipe, views or any_layout, and the values as people type them."""

    recipe: Name | None = None
    order: str | None = Field(default=None, min_length=1, max_length=100)


class JobToStart(NewJob):
    """Or the number of an order alone."""

    @model_validator(mode="after")
    def _of_one_kind(self) -> "JobToStart":
        kinds = sum(map(bool, (self.recipe, self.any_layout, self.views)))
        if kinds > 1 or not (kinds or self.order):
            raise ValueError("a job needs either a recipe or any_layout, or else views")
        return self


class Ending(Frozen):
    job_id: int | None = None
    """The job that is meant. None ends whichever is running."""
    why: str = ""


class NewOrder(Frozen):
    recipe: Name | None = None
    views: Views = {}
    count: int = 1
    expected: dict[str, str] = {}


@router.get("/choices", dependencies=[LOOK])
def read_choices(screen: Screen) -> Choices:
    """The recipes, and the orders: those in orders.csv, and those that were sent."""
    station = screen.setup.station
    recipes, problems = [], []
    for name in recipe_names(station):
        try:
            recipes.append(peek_recipe(station, name))
        except UserError as error:
            problems.append(str(error))
    try:
        orders, faults, faulty = load_orders(station, recipes, load_config(station).catalog)
    except UserError as error:
        orders, faults, faulty = [], [str(error)], {}
    return Choices(recipes=recipes, orders=orders, problems=problems + faults, faulty_orders=faulty)


@router.get("/scan", dependencies=[needs("operate")])
def read_scan(text: Annotated[str, Query(max_length=500)], recipe: str, screen: Screen) -> Job:
    """The values that a GS1 code gives a job for these recipes, less serials and measures."""
    return scanned_job(text, *(peek_recipe(screen.setup.station, e) for e in recipe.split(",")))


@router.post("/job/check", dependencies=[token_or("operate")])
def check_job(job: NewJob, screen: Screen) -> Job:
    """The job as the station would understand it. Changes nothing."""
    station = screen.setup.station
    recipes = [peek_recipe(station, name) for name in job.recipes]
    return line_job(recipes, job.job, load_config(station))


@router.post("/job/start")
def start_job(job: JobToStart, screen: Screen, caller: Operator) -> Done:
    """The line then waits for the line clearance, and again for its first carton's approval."""
    wanted = job.job
    if job.order and (caller.is_token or not (job.recipes or job.any_layout)):
        wanted = _as_ordered(wanted, job.order, read_choices(screen))
    origin: Origin = "token" if caller.is_token else "screen"
    return screen.send(StartJob(who=caller.name, job=wanted, order=job.order, origin=origin))


def _as_ordered(wanted: Job, number: str, choices: Choices) -> Job:
    """A job that bears an order's number must not check less than that order asks for."""
    if problem := choices.faulty_orders.get(number):
        raise UserError(problem)
    order = next((each for each in choices.orders if each.order == number), None)
    if order is None:
        if not (wanted.recipes or wanted.any_layout):
            raise UserError("There is no order {}", number)
        return wanted
    ordered = order.job
    if wanted not in (Job(), ordered.model_copy(update={"expected": {}}), ordered):
        raise UserError("The job differs from order {}", number)
    return ordered


@router.post("/job/end")
def end_job(ending: Ending, screen: Screen, caller: Operator) -> Done:
    """A token may end a job that has already ended, which changes nothing."""
    try:
        return screen.send(EndJob(who=caller.name, **dict(ending)))
    except UserError:
        active = screen.reader.active_job()
        is_over = active is None or (ending.job_id or active.id) < active.id
        if caller.is_token and is_over:
            return Done()
        raise


@router.put("/orders/{number:path}")
def send_order(number: Number, new: NewOrder, screen: Screen, caller: Planner) -> Done:
    """Offer an order at the changeover, in place of any that was sent under this number."""
    station, order = screen.setup.station, Order(order=number, **dict(new))
    recipes = [peek_recipe(station, name) for name in order.job.recipes]
    check_sent(order, recipes, filed_orders(station, recipes, load_config(station).catalog))
    return screen.send(SetOrder(who=caller.name, number=number, order=order))


@router.delete("/orders/{number:path}")
def withdraw_order(number: Number, screen: Screen, caller: Planner) -> Done:
    """Withdraw an order that was sent. A job that was started from it goes on."""
    return screen.send(SetOrder(who=caller.name, number=number, order=None))


@router.post("/job/printer", dependencies=[needs("operate")])
def set_printer(job: NewJob, screen: Screen) -> Done:
    """Load the demo's printer with this layout and data. A real line refuses it."""
    return screen.send(SetPrinter(job=check_job(job, screen)))
