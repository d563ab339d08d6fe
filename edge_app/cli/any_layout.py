"""The options for working with no recipe, which inspect, run and job start share."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.label.job import AnyLayout, DateOrder

AnyLayoutOption = Annotated[
    bool, typer.Option("--any-layout", help="Use no recipe: find the fields by their wording.")
]
RequireOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD,FIELD", help="With --any-layout: what every label must show."),
]
DateOrderOption = Annotated[
    Literal["dmy", "mdy", "ymd"] | None,
    typer.Option(help="With --any-layout: how to take a date such as 04/05/26."),
]


def any_layout_of(
    is_wanted: bool, require: list[str] | None, order: "DateOrder | None", recipe: str | None
) -> "AnyLayout | None":
    if not is_wanted:
        if require or order:
            raise UserError("--require and --date-order go with --any-layout")
        return None
    from edge_app.judge.any_layout import make_any_layout_job
    from edge_app.label.job import AnyLayout

    if recipe is not None:
        raise UserError("Name a recipe or --any-layout, not both")
    names = tuple(name for each in require or () for name in each.replace(",", " ").split())
    wanted = AnyLayout(require=names, date_order=order)
    return make_any_layout_job(wanted, {}).any_layout
