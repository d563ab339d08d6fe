"""A picture for each view, and several values of one field. No hashed value changes."""

import sqlalchemy as sa
from alembic import op

from edge_app.records import tables

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("images", sa.Column("view", sa.Text))
    # SQLite cannot change a table's key.
    op.rename_table("field_values", "old_field_values")
    op.create_table(
        "field_values",
        sa.Column("inspection_id", sa.Integer, sa.ForeignKey("inspections.id"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("rank", sa.Integer, primary_key=True, server_default="0"),
        sa.Column("value", sa.Text(collation="NOCASE")),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO field_values SELECT inspection_id, name, 0, value FROM old_field_values"
    )
    op.drop_table("old_field_values")
    op.create_index("ix_field_values_value", "field_values", ["value", "name"])
    op.execute(
        "CREATE INDEX ix_field_values_number ON field_values "
        f"({tables.VALUE_NUMBER}) WHERE {tables.HAS_NUMBER}"
    )
    for change in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER field_values_no_{change} BEFORE {change} ON field_values "
            "BEGIN SELECT RAISE(ABORT, 'records are append-only'); END"
        )
