"""A reading and the verdict on it."""

from typing import Literal, TypeVar

from pydantic import Field

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Frozen, View, unless
from edge_app.label.job import AnyLayout
from edge_app.label.match import CatalogRow
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Code, Kind, Reason
from edge_app.label.rules import GapPolicy

Verdict = Literal["pass", "reject"]
_Own = TypeVar("_Own", bound="Inspection")


class SerialNumber(Frozen):
    """One carton's serial. Two are the same when `scope` and `value` are."""

    source: str
    scope: str
    value: str
    sequence: str
    """The scope, and whatever stands before the counted digits."""
    number: int | None = None
    """Its place in that sequence, or None if it does not count."""
    gaps: GapPolicy = "report"
    formerly: tuple["SerialNumber", ...] = Field(default=(), exclude=True)
    """The same under its fields' former names, as older records have it."""


class SerialGap(Frozen):
    """Numbers that were skipped before this carton, both ends included."""

    source: str
    scope: str
    first: int
    last: int


class Inspection(Frozen):
    reading: Reading
    reasons: tuple[Reason, ...]
    recipe_version: int | None = None
    any_layout: AnyLayout | None = None
    """What was asked of it, if no recipe was."""
    serials: tuple[SerialNumber, ...] = ()
    """Only those that were read beyond doubt."""
    gaps: tuple[SerialGap, ...] = ()
    catalog: str | None = None
    """The SHA-256 of the catalog that it was held against."""
    match: CatalogRow | None = None
    nearest: tuple[CatalogRow, ...] = ()
    scale_grams: int | None = None
    """What the PLC said that the carton weighs."""
    views: tuple[str, ...] = unless(())
    """The cameras that were to see the carton, if they have names."""
    labels: tuple["Label", ...] = unless(())
    """Of a carton with views, or of a tray. Its own fields are then those on which they agree."""

    @property
    def parts(self) -> tuple["Label", ...]:
        """Its labels, or itself as the only one."""
        return self.labels or (Label(**dict(self)),)

    @property
    def is_tray(self) -> bool:
        return any(each.place for each in self.labels)

    @property
    def main_view(self) -> View:
        """The first that is at fault, or else the first."""
        at_fault = (reason.view for reason in self.reasons)
        return next(filter(None, (*at_fault, *self.views)), None)

    @property
    def verdict(self) -> Verdict:
        return "reject" if self.reasons or self.reading.label_type is None else "pass"

    @property
    def label_type(self) -> str | None:
        """The recipe's name, or None if the label is of none."""
        return self.reading.label_type

    @property
    def fields(self) -> dict[str, FieldReading]:
        return self.reading.fields

    @property
    def barcodes(self) -> tuple[BarcodeReading, ...]:
        return self.reading.barcodes

    @property
    def kind(self) -> Kind | None:
        """The kind of reject. A label is called wrong only when nothing about it is in doubt."""
        if self.verdict == "pass":
            return None
        kinds = {reason.code.kind for reason in self.reasons}
        if "not_inspected" in kinds:
            return "not_inspected"
        return "wrong" if kinds == {"wrong"} else "unreadable"

    def rejected(self: _Own, *reasons: Reason) -> _Own:
        return self.model_copy(update={"reasons": (*self.reasons, *reasons)})


class Label(Inspection):
    """One label of a carton. Its corners are in the picture of its view."""

    view: View = None
    place: tuple[int, int] | None = None
    """Its row and column in a tray, from 1 at the picture's top left."""
    recipe_hash: str | None = None
    """In a record: of the kept version of the recipe that judged it."""


Inspection.model_rebuild()


def not_inspected(code: Code, message: str, view: View = None) -> Inspection:
    """The reject for a carton that was never read."""
    return Inspection(reading=Reading(), reasons=(Reason(code=code, message=message).of(view),))
