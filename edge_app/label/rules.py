"""Rules and serials as a recipe states them. docs/rules.md explains each."""

import re
from datetime import time
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from edge_app.label.base import Frozen

MonthEnd = Literal["last_day", "first_of_next", "carry"]
GapPolicy = Literal["report", "reject", "ignore"]


def _time_of_day(typed: object) -> object:
    if isinstance(typed, time):
        return typed
    # pydantic alone would also take a count of seconds, or a zone.
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", str(typed))
    if match is None:
        raise ValueError("write a time of day from 00:00 to 23:59")
    return time(int(match[1]), int(match[2]))


TimeOfDay = Annotated[
    time, BeforeValidator(_time_of_day), PlainSerializer(lambda moment: f"{moment:%H:%M}")
]


class RangeRule(Frozen):
    """Both ends are allowed. They are text because the field may be a number, code or date."""

    kind: Literal["range"] = "range"
    field: str
    min: str | None = None
    max: str | None = None

    @model_validator(mode="after")
    def _bounded(self) -> "RangeRule":
        if self.min is None and self.max is None:
            raise ValueError("a range needs min, max or both")
        return self


class AllowedRule(Frozen):
    kind: Literal["allowed"] = "allowed"
    field: str
    values: tuple[str, ...] = Field(min_length=1)


class TareRule(Frozen):
    """Gross exceeds net, by an amount between `min` and `max` where they are given."""

    kind: Literal["tare"] = "tare"
    gross: str
    net: str
    min: Decimal | None = Field(default=None, ge=0)
    max: Decimal | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _ordered(self) -> "TareRule":
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self


class KgLbRule(Frozen):
    kind: Literal["kg_lb"] = "kg_lb"
    kg: str
    lb: str
    tolerance_lb: Decimal = Field(default=Decimal(0), ge=0)
    """On top of what rounding explains, for a printer that truncates or multiplies by 2.2."""


class ScaleRule(Frozen):
    """The printed weight is what the line's scale gave. `tolerance` and `tare` are in `unit`."""

    kind: Literal["scale"] = "scale"
    field: str
    unit: Literal["kg", "g", "lb", "oz"]
    tolerance: Decimal = Field(default=Decimal(0), ge=0)
    """On top of what rounding explains."""
    tare: Decimal = Field(default=Decimal(0), ge=0)
    """Taken off the scale's weight, where the field is a net weight."""


class DateOrderRule(Frozen):
    kind: Literal["date_order"] = "date_order"
    earlier: str
    later: str
    min_days: int = Field(default=0, ge=0)
    max_days: int | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _ordered(self) -> "DateOrderRule":
        if self.max_days is not None and self.min_days > self.max_days:
            raise ValueError("min_days is above max_days")
        return self


class ClockRule(Frozen):
    """A printed time of day is the station's, give or take."""

    kind: Literal["clock"] = "clock"
    field: str
    within_minutes: int = Field(default=10, ge=1, le=719)


class CalendarRule(Frozen):
    """What the rules that may look at the clock share."""

    kind: str
    field: str
    rollover: TimeOfDay = time(0, 0)
    """When the printer changes its date."""
    rollover_early: bool = False
    """True when it changes to tomorrow's date then, as for a night shift that starts at 22:00."""
    grace_minutes: int = Field(default=10, ge=0, le=720)
    """How long after the rollover the old date still passes."""


class ProductionDayRule(CalendarRule):
    kind: Literal["production_day"] = "production_day"


class ExpiryRule(CalendarRule):
    kind: Literal["expiry"] = "expiry"
    produced: str | None = None
    """The field with the production date. Without one, the clock's production day."""
    months: int = Field(default=0, ge=0, le=1200)
    days: int = Field(default=0, ge=-366, le=36600)
    month_end: MonthEnd = "last_day"
    days_first: bool = False

    @model_validator(mode="after")
    def _has_shelf_life(self) -> "ExpiryRule":
        if self.months == 0 and self.days <= 0:
            raise ValueError("an expiry needs a shelf life in days, months or both")
        return self


class JulianRule(CalendarRule):
    kind: Literal["julian"] = "julian"
    date: str | None = None
    """The field with the date that the code stands for. Without one, the production day."""
    pattern: str = Field(default="JJJ", pattern=r"^(?:(?:Y|YY|YYYY)?JJJ|JJJ(?:Y|YY|YYYY))$")
    position: int = Field(default=1, ge=1)
    """Where the code starts in the field, counting from 1, without spaces."""
    leap_day: Literal[60, 366] = 60


Rule = Annotated[
    RangeRule
    | AllowedRule
    | TareRule
    | KgLbRule
    | ScaleRule
    | DateOrderRule
    | ClockRule
    | ProductionDayRule
    | ExpiryRule
    | JulianRule,
    Field(discriminator="kind"),
]


class Serial(Frozen):
    """A value that no two passed cartons may share.

    `source` and `within` name fields, or GS1 elements in brackets, such as (21).
    """

    source: str
    within: tuple[str, ...] = ()
    per_recipe: bool = False
    """Whether another label type may use the same numbers."""
    gaps: GapPolicy = "report"


def element_named(source: str) -> str | None:
    """The identifier in a source such as (21) or (1T), or None for a field's name."""
    match = re.fullmatch(r"\(([0-9]{2,4}|[0-9]{0,3}[A-Z]|LIC|UOM)\)", source)
    return match[1] if match else None
