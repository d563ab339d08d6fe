"""What a station must still know after a restart. Each change is a row of `states`."""

from typing import ClassVar

from pydantic import AwareDatetime, JsonValue

from edge_app.label.base import Frozen
from edge_app.records.rows import Restore


class State(Frozen):
    """The newest row of its name counts. With none, the defaults do."""

    NAME: ClassVar[str]


class Numbering(State):
    """Whose carton IDs the records after `after_record` carry: the PLC's, or the station's own."""

    NAME = "numbering"
    plc_boot_id: int | None = None
    last_id: int = 0
    after_record: int = 0


class CatalogInForce(State):
    NAME = "catalog"
    edition: dict[str, JsonValue] | None = None


class LastNight(State):
    """The latest night whose export is all in place."""

    NAME = "last_night"
    night: AwareDatetime | None = None


class Token(Frozen):
    name: str
    hash: str
    made: AwareDatetime


class Tokens(State):
    """Those that have not been revoked."""

    NAME = "tokens"
    tokens: tuple[Token, ...] = ()


class Restores(State):
    """Newest first, each with its time."""

    NAME = "restores"
    restores: tuple[tuple[AwareDatetime, Restore], ...] = ()
