"""Defects in what is sent to the printer: the print is clean, and says the wrong thing.

Each function changes the order and returns the field that it spoiled, or None to be tried again.
"""

from decimal import Decimal
from random import Random

from edge_app.simulator.labels.content import FieldPlan, draw_values
from edge_app.simulator.labels.layout import Layout
from edge_app.simulator.labels.printing import Order

JOB_FIELDS = ("batch", "production_date")
CONFUSABLE_PAIRS = (
    "08", "06", "09", "38", "68", "89", "56", "17", "35", "27",
    "8B", "5S", "2Z", "6G", "0D", "4A", "7T",
    "EF", "CG", "PR", "BR", "MN", "UV", "HN", "KX", "VY",
)  # fmt: skip


def fixed_fields(layout: Layout) -> list[str]:
    """Those whose value the job or the barcode also gives."""
    return sorted({*JOB_FIELDS, *(layout.symbol.fields if layout.symbol else ())})


def lose_decimal_point(layout: Layout, order: Order, random: Random) -> str | None:
    plan = random.choice([plan for plan in layout.fields if plan.type == "decimal"])
    text = order.values.printed[plan.name]
    if random.random() < 0.6:
        order.gaps[plan.name] = text.index(plan.form)
    else:
        order.values.printed[plan.name] = text.replace(plan.form, "")
    return plan.name


def drop_digit(layout: Layout, order: Order, random: Random) -> str | None:
    plan, text, index = _some_digit(layout, order, random)
    shorter = text[:index] + text[index + 1 :]
    shows = bool(shorter) and _cannot_be_right(layout, plan, text, shorter)
    if random.random() < 0.5 and (shows or 0 < index < len(text) - 1):
        order.gaps[plan.name] = index
    elif shows:
        order.values.printed[plan.name] = shorter
    else:
        return None
    return plan.name


def double_digit(layout: Layout, order: Order, random: Random) -> str | None:
    plan, text, index = _some_digit(layout, order, random)
    longer = text[: index + 1] + text[index:]
    is_tenfold = plan.type == "decimal" and index < text.index(plan.form)
    if not is_tenfold and not _cannot_be_right(layout, plan, text, longer):
        return None
    order.values.printed[plan.name] = longer
    return plan.name


def confuse_character(layout: Layout, order: Order, random: Random) -> str | None:
    name = random.choice(fixed_fields(layout))
    text = order.values.printed[name]
    index = random.randrange(len(text))
    twins = [pair.replace(text[index], "") for pair in CONFUSABLE_PAIRS if text[index] in pair]
    if not twins:
        return None
    order.values.printed[name] = text[:index] + random.choice(twins) + text[index + 1 :]
    return name


def mismatch_barcode(layout: Layout, order: Order, random: Random) -> str | None:
    """The barcode, and the line under it, carry another carton's value."""
    name = random.choice(layout.symbol.fields if layout.symbol else ())
    own = order.encoded[name]
    other = draw_values(layout.product, random).canonical[name]
    if not name.endswith("_date") and own[-1].isdigit() and random.random() < 0.5:
        other = own[:-1] + str(int(own[-1]) ^ 1)
    order.encoded[name] = other
    return name if other != own else None


def swap_captions(layout: Layout, order: Order, random: Random) -> str | None:
    captions = {run.field: run for run in layout.runs() if run.field and run.role == "caption"}
    likely = random.random() < 0.6
    first, second = ("net_weight", "gross_weight") if likely else random.sample(list(captions), 2)
    one, other = captions[first], captions[second]
    order.wording.update({one: other.text, other: one.text})
    return first


def _some_digit(layout: Layout, order: Order, random: Random) -> tuple[FieldPlan, str, int]:
    plan = random.choice(layout.fields)
    text = order.values.printed[plan.name]
    return plan, text, random.choice([i for i, mark in enumerate(text) if mark.isdigit()])


def _cannot_be_right(layout: Layout, plan: FieldPlan, text: str, changed: str) -> bool:
    """Whether an inspector could tell that text of another length is wrong."""
    if plan.has_fixed_length:
        return True
    if plan.name not in fixed_fields(layout):
        return False
    return plan.type == "date" or Decimal(text.replace(",", ".")) != Decimal(
        changed.replace(",", ".")
    )
