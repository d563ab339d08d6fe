"""The first format."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_production()
    _create_lookups()
    _create_quality()
    _create_keeping()
    for table in set(sa.inspect(op.get_bind()).get_table_names()) - {"alembic_version"}:
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'records are append-only'); END"
            )


def _create_production() -> None:
    _events("runs", *_texts("station", "software_version"))
    _events("sequences", _link("runs"), *_texts("why"))
    _events(
        "jobs",
        *_texts("who", "origin", "job"),
        sa.Column("order", sa.Text),
        sa.Column("number", sa.Integer),
    )
    _events("model_sets", *_texts("hashes"))
    _events(
        "inspections",
        sa.Column("utc_offset_s", sa.Integer, nullable=False),
        _link("sequences"),
        sa.Column("carton_id", sa.Integer, nullable=False),
        _link("jobs", nullable=True),
        sa.Column("model_set_id", sa.Integer, sa.ForeignKey("model_sets.id")),
        *_texts("verdict"),
        sa.Column("kind", sa.Text),
        sa.Column("is_test", sa.Boolean, nullable=False),
        sa.Column("label_type", sa.Text),
        sa.Column("recipe_version", sa.Integer),
        sa.Column("source", sa.Text),
        sa.Column("latency_ms", sa.Float),
        *_texts("inspection"),
        sa.Index("ix_inspections_time", "time"),
        sa.Index("ix_inspections_verdict", "verdict"),
    )
    _events("outcomes", _link("inspections"), *_texts("outcome"))
    _events("images", _link("inspections"), *_texts("path", "sha256"))


def _create_lookups() -> None:
    def inspection() -> sa.Column[int]:
        return sa.Column(
            "inspection_id", sa.Integer, sa.ForeignKey("inspections.id"), primary_key=True
        )

    op.create_table(
        "field_values",
        inspection(),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text(collation="NOCASE")),
        sa.Index("ix_field_values_value", "value", "name"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "reason_codes",
        inspection(),
        sa.Column("code", sa.Text, primary_key=True),
        sa.Index("ix_reason_codes_code", "code"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "serials",
        inspection(),
        sa.Column("scope", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, primary_key=True),
        *_texts("sequence"),
        sa.Column("number", sa.Integer),
        sa.Index("ix_serials_value", "value", "scope"),
        sa.Index("ix_serials_number", "sequence", "number"),
        sa.Index("ix_serials_any_number", "number"),
        sqlite_with_rowid=False,
    )


def _create_quality() -> None:
    _events("reviews", _link("inspections"), *_texts("who", "decision", "why"))
    _events("job_steps", _link("jobs"), *_texts("who", "step"), _link("inspections", nullable=True))
    _events(
        "challenges",
        _link("jobs", nullable=True),
        *_texts("who", "plan"),
        sa.Column("after_id", sa.Integer, nullable=False),
    )
    _events(
        "challenge_checks",
        _link("challenges"),
        *_texts("who", "result"),
        _link("inspections", nullable=True),
    )
    _events(
        "users",
        *_texts("name", "role", "pin_hash"),
        sa.Column("is_active", sa.Boolean, nullable=False),
    )
    _events(
        "audit",
        *_texts("who", "action", "subject", "why"),
        sa.Column("old", sa.Text),
        sa.Column("new", sa.Text),
        sa.Index("ix_audit_subject", "subject"),
        sa.Index("ix_audit_time", "time"),
        sa.Index("ix_audit_action", "action"),
    )


def _create_keeping() -> None:
    _events("exports", *_texts("name", "up_to"))
    _events("holds", *_texts("who", "why", "matching"))
    _events("releases", _link("holds"), *_texts("who", "why"))
    _events("purges", _link("images"), *_texts("why"))
    op.create_table(
        "chain",
        sa.Column("position", sa.Integer, primary_key=True),
        *_texts("source"),
        sa.Column("row_id", sa.Integer, nullable=False),
        *_texts("hash"),
        sa.Index("ix_chain_row", "source", "row_id", unique=True),
        sqlite_autoincrement=True,
    )


def _events(name: str, *columns: sa.Column[Any] | sa.Index) -> None:
    key = sa.Column("id", sa.Integer, primary_key=True)
    op.create_table(name, key, *_texts("time"), *columns, sqlite_autoincrement=True)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _link(table: str, nullable: bool = False) -> sa.Column[int]:
    target = sa.ForeignKey(f"{table}.id")
    return sa.Column(f"{table[:-1]}_id", sa.Integer, target, nullable=nullable, index=True)
