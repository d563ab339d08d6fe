"""The tables as they are today. A change here needs a migration; a test compares the two."""

import json
from datetime import datetime, timezone
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


def _storable(text: str) -> str:
    """A file name that is not UTF-8 holds lone surrogates, and must not cost a record."""
    return text.encode("utf-8", "replace").decode("utf-8")


class AnyText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else _storable(value)


class Json(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        if value is None:
            return None
        return _storable(json.dumps(value, ensure_ascii=False, separators=(",", ":")))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class Utc(TypeDecorator[datetime]):
    """ISO 8601 in UTC, of fixed width, so that text order is time order. Read as local time."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        if value is None:
            return None
        return value.astimezone(timezone.utc).isoformat(timespec="microseconds")

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value).astimezone()


metadata = MetaData()


def _events(name: str, *columns: Column[Any] | Index) -> Table:
    """Numbered in the order of their commits, which a clock that jumps cannot disturb."""
    key = Column("id", Integer, primary_key=True)
    return Table(name, metadata, key, _needed("time", Utc), *columns, sqlite_autoincrement=True)


def _needed(name: str, type: Any = AnyText) -> Column[Any]:
    return Column(name, type, nullable=False)


def _link(table: str, nullable: bool = False) -> Column[int]:
    return Column(f"{table[:-1]}_id", ForeignKey(f"{table}.id"), nullable=nullable, index=True)


runs = _events("runs", _needed("station"), _needed("software_version"))
sequences = _events("sequences", _link("runs"), _needed("why"))
jobs = _events(
    "jobs",
    _needed("who"),
    _needed("job", Json),
    Column("order", AnyText),
    Column("number", Integer),
    _needed("origin"),
)
model_sets = _events("model_sets", _needed("hashes", Json))
inspections = _events(
    "inspections",
    _needed("utc_offset_s", Integer),
    _link("sequences"),
    _needed("carton_id", Integer),
    _link("jobs", nullable=True),
    Column("model_set_id", ForeignKey("model_sets.id")),
    _needed("verdict"),
    Column("kind", AnyText),
    _needed("is_test", Boolean),
    Column("label_type", AnyText),
    Column("recipe_version", Integer),
    Column("recipe_hash", AnyText),
    Column("source", AnyText),
    Column("latency_ms", Float),
    _needed("inspection", Json),
    Index("ix_inspections_time", "time"),
    Index("ix_inspections_verdict", "verdict"),
)
field_values = Table(
    "field_values",
    metadata,
    Column("inspection_id", ForeignKey("inspections.id"), primary_key=True),
    Column("name", AnyText, primary_key=True),
    Column("rank", Integer, primary_key=True, server_default="0"),
    Column("value", AnyText(collation="NOCASE")),
    Index("ix_field_values_value", "value", "name"),
    sqlite_with_rowid=False,
)
"""A tray has several values of one name, which `rank` numbers from 0."""
_PACKED = "replace(CASE name WHEN '(00)' THEN substr(value, 1, 17) ELSE value END, ' ', '')"
VALUE_NUMBER = (
    f"CAST(substr({_PACKED}, "
    f"max(length(rtrim({_PACKED}, '0123456789')), length({_PACKED}) - 18) + 1) AS INTEGER)"
)
"""As `lookups.number_in` finds it. SQLite uses its index only where a query spells it like this."""
HAS_NUMBER = "(name IN ('box_number', '(21)', '(00)') OR value NOT GLOB '*[^0-9]*')"
reason_codes = Table(
    "reason_codes",
    metadata,
    Column("inspection_id", ForeignKey("inspections.id"), primary_key=True),
    Column("code", AnyText, primary_key=True),
    Index("ix_reason_codes_code", "code"),
    sqlite_with_rowid=False,
)
serials = Table(
    "serials",
    metadata,
    Column("inspection_id", ForeignKey("inspections.id"), primary_key=True),
    Column("scope", AnyText, primary_key=True),
    Column("value", AnyText, primary_key=True),
    _needed("sequence"),
    Column("number", Integer),
    Index("ix_serials_value", "value", "scope"),
    Index("ix_serials_number", "sequence", "number"),
    Index("ix_serials_any_number", "number"),
    sqlite_with_rowid=False,
)
outcomes = _events("outcomes", _link("inspections"), _needed("outcome"))
images = _events(
    "images", _link("inspections"), _needed("path"), _needed("sha256"), Column("view", AnyText)
)
reviews = _events(
    "reviews", _link("inspections"), _needed("who"), _needed("decision"), _needed("why")
)
job_steps = _events(
    "job_steps", _link("jobs"), _needed("who"), _needed("step"), _link("inspections", nullable=True)
)
challenges = _events(
    "challenges",
    _link("jobs", nullable=True),
    _needed("who"),
    _needed("plan", Json),
    _needed("after_id", Integer),
    Column("awaits_plc", Boolean),
)
challenge_checks = _events(
    "challenge_checks",
    _link("challenges"),
    _needed("who"),
    _link("inspections", nullable=True),
    _needed("result"),
)
users = _events(
    "users",
    _needed("name"),
    _needed("role"),
    _needed("pin_hash"),
    _needed("is_active", Boolean),
)
audit = _events(
    "audit",
    _needed("who"),
    _needed("action"),
    _needed("subject"),
    Column("old", Json),
    Column("new", Json),
    _needed("why"),
    Index("ix_audit_subject", "subject"),
    Index("ix_audit_time", "time"),
    Index("ix_audit_action", "action"),
)
states = _events("states", _needed("name"), _needed("value", Json), Index("ix_states_name", "name"))
exports = _events("exports", _needed("name"), _needed("up_to", Json))
holds = _events("holds", _needed("who"), _needed("why"), _needed("matching", Json))
releases = _events("releases", _link("holds"), _needed("who"), _needed("why"))
purges = _events("purges", _link("images"), _needed("why"))

LOOKUPS = (field_values, reason_codes, serials)
"""Derived from the inspections, so `verify` derives them again instead of hashing them."""
EVENTS = {name: table for name, table in metadata.tables.items() if table not in LOOKUPS}

chain = Table(
    "chain",
    metadata,
    Column("position", Integer, primary_key=True),
    _needed("source"),
    _needed("row_id", Integer),
    _needed("hash"),
    Index("ix_chain_row", "source", "row_id", unique=True),
    sqlite_autoincrement=True,
)
