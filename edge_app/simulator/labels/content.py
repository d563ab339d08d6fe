"""What a product's labels say: which fields they have, and each carton's values."""

import string
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from edge_app.label.dates import spell_date
from edge_app.label.formats import FieldType
from edge_app.simulator.labels.wording import Wording

BATCH_SHAPES = (
    "A9999-999", "99A999", "AA999999", "9999999", "A99999A", "9999-99", "A99-9999", "999A/99",
    "AAA9999", "A9999",
)  # fmt: skip
DECOYS = ("order", "tare", "time", "grade", "shipped")
_SLOTS = {"9": string.digits, "A": "ABCDEFGHJKLMNPRSTUVWXYZ"}
_FIRST_DAY = date(2025, 1, 1)


@dataclass(frozen=True)
class FieldPlan:
    name: str
    type: FieldType
    form: str = ""
    """A code's shape, a date's pattern or a weight's decimal mark."""
    unit: str = ""
    """Printed after the value, with its leading space if it has one."""

    @property
    def has_fixed_length(self) -> bool:
        return self.type == "code" or (self.type == "date" and "DD" in self.form)


@dataclass(frozen=True)
class Product:
    fields: dict[str, FieldPlan]
    usual_net: float
    usual_tare: float
    decimals: int
    shelf_days: int
    title_case_months: bool


@dataclass(frozen=True)
class Values:
    canonical: dict[str, str]
    printed: dict[str, str]
    decoys: dict[str, str]


def make_product(random: Random, wording: Wording, capitals: bool) -> Product:
    pattern = random.choice(wording.date_patterns)
    mark = "," if random.random() < 0.25 else "."
    unit = random.choice(wording.weight_units)
    unit = unit.upper() if capitals else unit
    plans = [
        FieldPlan("batch", "code", random.choice(BATCH_SHAPES)),
        FieldPlan("box_number", "code", "9" * random.randint(5, 8))
        if random.random() < 0.85
        else FieldPlan("box_number", "integer"),
        FieldPlan("gross_weight", "decimal", mark, unit),
        FieldPlan("net_weight", "decimal", mark, unit),
        FieldPlan("production_date", "date", pattern),
    ]
    if random.random() < 0.3:
        plans.append(FieldPlan("expiry_date", "date", pattern))
    if random.random() < 0.2:
        count_unit = random.choice(wording.count_units)
        plans.append(
            FieldPlan("pieces", "integer", unit=count_unit.upper() if capitals else count_unit)
        )
    # Weights round 10 and 100 gain and lose a digit from one carton to the next.
    net = random.choice([10, 100, random.uniform(4, 30), random.uniform(12, 60), 180])
    return Product(
        fields={plan.name: plan for plan in plans},
        usual_net=net,
        usual_tare=max(net * random.uniform(0.04, 0.08), 0.5),
        decimals=random.choice([1, 1, 1, 2, 2, 3] if net < 90 and mark == "." else [1, 1, 2]),
        shelf_days=random.choice([30, 90, 180, 365]),
        title_case_months=not capitals and random.random() < 0.3,
    )


def draw_values(
    product: Product,
    random: Random,
    box_number: int | None = None,
    batch: str | None = None,
    day: date | None = None,
) -> Values:
    plans, decimals = product.fields, product.decimals
    day = day or _FIRST_DAY + timedelta(days=random.randrange(1000))
    digits = len(plans["box_number"].form)
    if box_number is None:
        box_number = random.randrange(1, 10 ** (digits or random.randint(1, 3)))
    net = round(product.usual_net * random.uniform(0.88, 1.12), decimals)
    tare = round(product.usual_tare * random.uniform(0.9, 1.1), decimals)
    every = {
        "batch": batch or fill_shape(plans["batch"].form, random),
        "box_number": str(box_number).zfill(digits),
        "gross_weight": f"{net + tare:.{decimals}f}",
        "net_weight": f"{net:.{decimals}f}",
        "production_date": day.isoformat(),
        "expiry_date": (day + timedelta(days=product.shelf_days)).isoformat(),
        "pieces": str(random.randint(2, 24)),
    }
    shipped = day + timedelta(days=random.randint(1, 9))
    return Values(
        canonical={name: every[name] for name in plans},
        printed={name: _spell(product, plan, every[name]) for name, plan in plans.items()},
        decoys={
            "order": fill_shape("999999", random),
            "tare": _spell(product, plans["net_weight"], f"{tare:.{decimals}f}"),
            "time": f"{random.randrange(24):02}:{random.randrange(60):02}",
            "grade": fill_shape("A9", random),
            "shipped": _spell(product, plans["production_date"], shipped.isoformat()),
            "line": str(random.randint(25, 48)),
        },
    )


def fill_shape(shape: str, random: Random) -> str:
    return "".join(random.choice(_SLOTS.get(slot, slot)) for slot in shape)


def _spell(product: Product, plan: FieldPlan, value: str) -> str:
    if plan.type == "date":
        return spell_date(plan.form, date.fromisoformat(value), product.title_case_months)
    return value.replace(".", plan.form) if plan.type == "decimal" else value
