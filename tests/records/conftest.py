import shutil
import time

import pytest

from edge_app.records.writer import Writer


@pytest.fixture
def writer(tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path)
    with Writer(tmp_path) as writer:
        writer.start_run("line 1")
        yield writer


@pytest.fixture
def in_berlin(monkeypatch):
    """In 2026 its clocks skip 02:00 to 03:00 on 29 March, and repeat that hour on 25 October."""
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()
