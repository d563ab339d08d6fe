"""A carton that several cameras see, or that has several labels: what is due, and what was seen."""

from edge_app.label.base import Frozen
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job

MOST_VIEWS = 4
MOST_LABELS = 48
"""In one view. More would each be too small to be found."""
View = str | None
"""A camera's name, or None for the only camera."""


class CartonJob(Frozen):
    views: dict[View, tuple[str, ...]]
    """The recipes whose labels each view must show."""
    count: int = 1
    """How many labels of each, as a tray has packs."""
    jobs: dict[str, Job]
    """By recipe: the values that its labels must have."""


class Label(Inspection):
    """One label of a carton. Its places are in the picture of its view."""

    view: View = None
    place: tuple[int, int] | None = None
    """Its row and column in a tray, from 1 at the picture's top left."""


class Carton(Inspection):
    """The verdict on all of them. Its fields are those on which they agree."""

    labels: tuple[Label, ...] = ()
