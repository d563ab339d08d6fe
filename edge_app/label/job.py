"""What is being produced now."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from edge_app.label.base import Frozen, View, unless

ANY_LAYOUT = "(any layout)"
"""The label type of a carton that was read with no recipe."""
MOST_VIEWS = 4
MOST_LABELS = 48
"""In one view. More would each be too small to be found."""
DateOrder = Literal["dmy", "mdy", "ymd"]


def _split(names: Any) -> Any:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


Views = dict[str, Annotated[tuple[str, ...], BeforeValidator(_split)]]
"""By camera, the recipes whose labels it must show. They may be given as one text with commas."""


class AnyLayout(Frozen):
    """What stands in for a recipe where labels are not taught."""

    require: tuple[str, ...]
    date_order: DateOrder | None = None
    """For a date such as 04/05/2026. None rejects one that the label itself does not settle."""


class Job(Frozen):
    recipe: str | None = None
    """None lets every taught label type through, each against its own recipe."""
    expected: dict[str, str] = {}
    """Field name, or a GS1 element in brackets such as (01), to canonical value."""
    any_layout: AnyLayout | None = None
    """With this, no recipe is used."""
    views: Views = unless({})
    """In place of a recipe."""
    count: int = unless(1)
    """How many labels of each recipe a view shows, as a tray has packs."""

    @model_validator(mode="after")
    def _of_one_kind(self) -> "Job":
        if self.recipe and self.any_layout:
            raise ValueError("a job is for a recipe or for any layout, not both")
        return self

    @property
    def due(self) -> dict[View, tuple[str, ...]]:
        """The recipes of each view. Empty where a carton has one picture, of one label."""
        if self.views or self.count == 1:
            return dict(self.views.items())
        return {None: (self.recipe,) if self.recipe else ()}

    @property
    def recipes(self) -> tuple[str, ...]:
        """Those that it names."""
        names = (self.recipe, *(name for names in self.views.values() for name in names))
        return tuple(dict.fromkeys(filter(None, names)))

    def admits(self, recipe: str) -> bool:
        return recipe in (self.recipes or (recipe,))
