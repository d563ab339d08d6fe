"""A catalog from a real PostgreSQL."""

import pytest

from edge_app.catalog.sources import read_table
from edge_app.errors import UserError
from edge_app.settings.catalog_config import CatalogConfig

pytestmark = pytest.mark.peer


def test_a_view_is_read_by_value_and_the_password_stays_unsaid(tmp_path):
    from tests.records.postgres import query, running_cluster

    with running_cluster() as cluster:
        url = cluster.new_database().replace("plant@", "plant:secret@")
        columns = "4012345678901 gtin, 12.50 net, date '2028-03-14' packed, NULL note, '华南' maker"
        query(url, f"CREATE SCHEMA erp; CREATE VIEW erp.items AS SELECT {columns}")
        config = CatalogConfig(source=url, table="erp.items")
        table = read_table(config, tmp_path, ())
        photo = "repeat('x', 3000)::bytea photo"
        query(url, f"CREATE VIEW short AS SELECT 1 batch, {photo}, repeat('华', 2000) note")
        query(url, "CREATE VIEW long AS SELECT 1 batch, repeat('华', 2001) note")
        assert len(read_table(CatalogConfig(source=url, table="short"), tmp_path, ())) == 1
        with pytest.raises(UserError, match="row 1 has a cell of more than 2,000"):
            read_table(CatalogConfig(source=url, table="long"), tmp_path, ())
    assert table.name == "erp.items (postgresql)"
    assert [*table.row(0).cells.values()] == ["4012345678901", "12.50", "2028-03-14", "", "华南"]
    with pytest.raises(UserError, match="cannot be read") as refusal:
        read_table(config, tmp_path, ())
    assert "secret" not in str(refusal.value)
