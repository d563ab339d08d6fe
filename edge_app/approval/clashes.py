"""What a changed recipe would break in the catalog, and in the PLC's numbered jobs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edge_app.approval.commands import conflict_with
from edge_app.catalog import editions
from edge_app.catalog.index import Index
from edge_app.catalog.shelf import Shelf
from edge_app.errors import UserError
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message
from edge_app.settings import recipes
from edge_app.settings.config import Config


def numbered_jobs(config: Config, old: Recipe | None, new: Recipe) -> Iterator[str]:
    for number, each in config.jobs.items():
        if conflict := conflict_with(each.job, old, new):
            yield Message("The PLC's job {} could not be loaded: {}", number, conflict)
    for name in (*config.plc.expected, *config.plc.read_back):
        if old and name in old.fields and name not in new.fields:
            yield Message("The PLC's link names the field {}", name)


class CatalogCheck:
    """The catalog in force, tied to the recipes as they are and as they would be."""

    def __init__(
        self,
        station: Path,
        config: Config,
        recorded: editions.Recorded,
        old: Recipe | None,
        new: Recipe,
    ) -> None:
        self.objections: list[str] = []
        self.warnings: list[str] = []
        self.indexes: tuple[Index | None, Index | None] = None, None
        edition = None
        with suppress(UserError):  # A lost catalog has its own alarm.
            edition = editions.check_in_force(station, recorded)
        if edition is None:
            return
        others = []
        for name in recipes.recipe_names(station):
            with suppress(UserError):
                others += [recipes.peek_recipe(station, name)] * (name != new.name)
        before = None
        with suppress(UserError):  # A change may be what mends it.
            before = Shelf(station, config.catalog, [*others, *filter(None, [old])]).open(edition)
        try:
            after = Shelf(station, config.catalog, [*others, new]).open(edition)
        except UserError as error:
            # A first recipe must be taught before a catalog's columns can be tied to it.
            faults = self.objections if before and (old or others) else self.warnings
            faults.append(Message("The catalog cannot be used. {}", error))
            return
        self.indexes = before, after
        was, now = (
            {tie.column for tie in index.tying.by_recipe.get(new.name, ())} if index else set()
            for index in self.indexes
        )
        if not now:
            faults = self.objections if was else self.warnings
            faults.append("No column of the catalog fits this label, so it would be rejected")
        elif lost := ", ".join(sorted(was - now)):
            self.warnings.append(
                Message("It would no longer be compared with the catalog's {}", lost)
            )
